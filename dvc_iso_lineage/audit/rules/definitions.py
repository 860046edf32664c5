"""Stages whose definition and entry differ, or whose definition leaves something open."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Recorded, Result
from dvc_iso_lineage.graph.build import scripts
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Require
from dvc_iso_lineage.model.content import (
    Values,
    flat,
    leaves,
)
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked
from dvc_iso_lineage.model.layout import group_of
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Definition, same_value
from dvc_iso_lineage.model.wiring import same_to_the_shell
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.text.verdicts import new_finding


def never_run(recorded: Recorded) -> Iterator[Finding]:
    """A stage is defined, but the lock has no entry for it."""
    definitions = recorded.snapshot.definitions
    for id in sorted(definitions.keys() - recorded.snapshot.stages.keys()):
        lock = layout.lock_of(definitions[id].pipeline)
        yield new_finding(
            Code.NEVER_RUN, id, paths=definitions[id].outs, rerun=[definitions[id]], lock=lock
        )


def stale_lock_entry(recorded: Recorded) -> Iterator[Finding]:
    """The lock has an entry for a stage that is no longer defined."""
    stages = recorded.snapshot.stages
    for id in sorted(stages.keys() - recorded.snapshot.definitions.keys()):
        paths = tuple(out.path for out in stages[id].outs)
        yield new_finding(
            Code.STALE_LOCK_ENTRY, id, paths=paths, lock=layout.lock_of(stages[id].pipeline)
        )


def definition_changed(step: Step, recorded: Recorded) -> Iterator[Finding]:
    """A stage's command, paths or parameters have changed since it ran."""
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
    yield from _changed(definition, [*changes, *_changed_params(step, current)])


def local_params_changed(clone: Clone) -> Iterator[Result]:
    """Compare the params files that not every clone has. These findings stay out of the XML."""
    for step in clone.lineage.steps:
        definition = clone.snapshot.definitions[step.id]
        yield from _changed(definition, _changed_params(step, clone.params[step.id]))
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


def _say(case: str, /, **values: object) -> str:
    return say(f"{Code.DEFINITION_CHANGED}.{case}", **values)


def _changed(stage: Definition, changes: list[str]) -> Iterator[Finding]:
    if more := changes[_MOST_CHANGES + 1 :]:
        changes = [*changes[:_MOST_CHANGES], _say("more", count=len(more) + 1)]
    if changes:
        yield new_finding(
            Code.DEFINITION_CHANGED,
            stage.id,
            step=stage.id,
            rerun=[stage],
            changes="; ".join(changes),
        )


_FLOATING = re.compile(r"latest|default|newest|.*[:@/]latest", re.IGNORECASE)
# A required pin may not be one of these either: a branch, a range or a wildcard.
_MOVING = re.compile(
    r"(?:.*@)?(?:head|main|master|trunk)|[<>^~].*|.*(?:[<>~!]=|\*).*|", re.IGNORECASE
)
_MOST_CHANGES = 3
_LATEST_IN_COMMAND = re.compile(r"[:@=/ ]latest(?![\w.-])")


def unpinned(step: Step, recorded: Recorded) -> Iterator[Finding]:
    """A step has an input, code, tool or value that could change without the lineage showing it."""
    if gaps := list(_gaps(step)):
        yield new_finding(Code.UNPINNED, step.id, step=step.id, gaps="; ".join(gaps))
    definition, require = recorded.snapshot.definitions[step.id], recorded.snapshot.config.require
    if require != Require():
        candidates = [
            r if r and r.basis != Basis.LOCKED else None for r in (step.receipt, step.reproduced)
        ]
        missing = min(
            (lacking_pins(definition, step.params, r, require) for r in candidates), key=len
        )
        if missing:
            finding = new_finding(
                Code.UNPINNED, step.id, "required", step=step.id, pins=", ".join(missing)
            )
            yield structs.replace(finding, required=True)


def _gaps(step: Step) -> Iterator[str]:
    if unhashed := [dep.path for dep in step.deps if not (dep.hash or dep.undeclared)]:
        yield say("unpinned.no_hash", path=", ".join(unhashed))
    if weak := [entry.path for entry in step.inputs if entry.hash and entry.hash.is_weak]:
        yield say("unpinned.weak", path=", ".join(weak))
    receipts = [receipt for receipt in step.receipts if receipt.basis != Basis.LOCKED]
    is_versioned = step.software or any(receipt.has_committed_code for receipt in receipts)
    if receipts and not is_versioned and scripts(step.commands):
        yield say("unpinned.script")
    for values in step.params.values():
        floating = ((key, value) for key, value in leaves(values) if _floats(value))
        yield from (say("unpinned.value", key=key, value=value) for key, value in floating)
    if any("latest" in command and _LATEST_IN_COMMAND.search(command) for command in step.commands):
        yield say("unpinned.latest")
    if any(receipt.container and not receipt.has_container_digest for receipt in receipts):
        yield say("unpinned.container")


def _floats(value: Any) -> bool:
    return isinstance(value, str) and len(value) > 5 and bool(_FLOATING.fullmatch(value))


def _is_fixed(value: Any) -> bool:
    if isinstance(value, list | dict):
        return bool(value) and all(
            map(_is_fixed, value.values() if isinstance(value, dict) else value)
        )
    return not (value is None or _floats(value) or _MOVING.fullmatch(str(value).strip()))


def lacking_pins(
    definition: Definition, params: Values, receipt: Receipt | None, require: Require
) -> list[str]:
    """Return the required pins that a run lacks, or would lack if it started."""
    names = (definition.id, group_of(definition.id))
    if not any(map(require.stage_patterns.matching, names)):
        return []
    missing = []
    if require.container and not (receipt and receipt.has_container_digest):
        missing.append(say("unpinned.pin.container"))
    if require.commit and not (receipt and receipt.has_committed_code):
        missing.append(say("unpinned.pin.commit"))
    values = [leaf for group in (*params.values(), definition.variables) for leaf in leaves(group)]
    for name in require.params:
        given = [value for key, value in values if f".{name}." in f".{key}."]
        if not given or not all(map(_is_fixed, given)):
            missing.append(say("unpinned.pin.parameter", name=name))
    return missing
