"""A stage's command, paths or parameters have changed since it ran."""

import json
from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone, Recorded
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.model.commands import same_to_the_shell
from dvc_iso_lineage.model.content import Values, flat
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.snapshot import Definition, same_value
from dvc_iso_lineage.text.findings import found
from dvc_iso_lineage.text.language import say


def of_step(step: Step, recorded: Recorded) -> Iterator[Finding]:
    stage, definition = recorded.snapshot.stages[step.id], recorded.snapshot.definitions[step.id]
    case = "command.template" if definition.template else "command"
    changes = [] if same_to_the_shell(stage.commands, definition.commands) else [_say(case)]
    for kind, locked, defined in (
        ("deps", {dep.path for dep in stage.deps}, {*definition.deps}),
        ("outs", {out.path for out in stage.outs}, {*definition.outs}),
        ("params", {*stage.params}, {*definition.params}),
    ):
        if locked != defined:
            changes += [_say(f"added.{kind}", path=path) for path in sorted(defined - locked)]
            changes += [_say(f"removed.{kind}", path=path) for path in sorted(locked - defined)]
    current = recorded.snapshot.current_params.get(step.id, {})
    yield from _found(definition, [*changes, *_changed_params(step, current)])


def of_clone(clone: Clone) -> Iterator[Result]:
    """Compare the params files that not every clone has. These findings stay out of the XML."""
    for step in clone.lineage.steps:
        definition = clone.snapshot.definitions[step.id]
        yield from _found(definition, _changed_params(step, clone.params[step.id]))
        for file in sorted(definition.params):
            if file in clone.params_faults:
                yield NotChecked(Code.DEFINITION_CHANGED, step.id, clone.params_faults[file])


def _changed_params(step: Step, current: Values) -> list[str]:
    changes = []
    for file, values in current.items():
        if step.params.get(file, values) != values:
            locked, now = flat(step.params[file]), flat(values)
            for key in sorted({*locked, *now}):
                if key not in now or key not in locked:
                    changes.append(
                        _say("added.key" if key in now else "removed.key", key=key, file=file)
                    )
                elif not same_value(locked[key], now[key]):
                    changes.append(_changed_value(file, key, locked[key], now[key]))
    return changes


def _changed_value(file: str, key: str, *values: object) -> str:
    old, new = (json.dumps(value, ensure_ascii=False) for value in values)
    is_long = len(old + new) > 120 or isinstance(values[0], list)
    return _say("long_value" if is_long else "value", file=file, key=key, old=old, new=new)


def _say(case: str, /, **values: str) -> str:
    return say(f"{Code.DEFINITION_CHANGED}.{case}", **values)


def _found(stage: Definition, changes: list[str]) -> Iterator[Finding]:
    if changes:
        yield found(
            Code.DEFINITION_CHANGED,
            stage.id,
            step=stage.id,
            rerun=[stage],
            changes="; ".join(changes),
        )
