"""Findings that follow from the DVC files, the config and the receipts alone."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage.audit import pins
from dvc_iso_lineage.graph.runs import Runs, agree
from dvc_iso_lineage.graph.selection import outputs_of
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Values, leaves, matches, same_content
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.receipt import Basis
from dvc_iso_lineage.model.snapshot import Definition, Project, Stage, same_value


def findings(project: Project, lineage: Lineage) -> Iterator[Finding]:
    runs = Runs(project.receipts)
    for step in lineage.steps:
        stage, definition = project.stages[step.id], project.definitions[step.id]
        yield from _broken_links(step)
        yield from _unrecorded_change(step, stage, definition, runs)
        yield from _definition_changed(stage, definition)
        yield from changed_params(step, project.current_params.get(step.id, {}))
        yield from pins.findings(step, definition, project.config.require)
    yield from _unmatched_stages(project)
    yield from _stale_sources(project, lineage)
    yield from _path_collisions(lineage)
    if project.config.deliverables:
        outputs = outputs_of(lineage.steps)
        yield from (orphan(p) for p in project.config.deliverables if not outputs.overlapping(p))


def orphan(path: str) -> Finding:
    remedy = "Define the stage that makes it, then run `dvc-iso-lineage backfill` on that stage."
    return Finding(Code.ORPHAN_OUTPUT, path, f"no stage produced {path}", remedy)


def stale_input(step: str, used: Entry, now: str) -> Finding:
    message = f"{step} used {used.path} with {used.hash}, but {now}"
    remedy = "Run `dvc repro`; for a frozen stage, `dvc unfreeze` first."
    return Finding(Code.STALE_INPUT, step, message, remedy, step=step, paths=(used.path,))


def _broken_links(step: Step) -> Iterator[Finding]:
    for link in step.links:
        if link.status == LinkStatus.BROKEN:
            now = link.output.hash if link.output.path == link.input.path else "another version"
            yield stale_input(step.id, link.input, f"{link.producer} now records {now}")


def _stale_sources(project: Project, lineage: Lineage) -> Iterator[Finding]:
    tracked = PathIndex((each.entry.path, each) for each in project.tracked)
    for source in lineage.sources:
        for each in tracked.holding(source.path):
            if matches(each.entry, source.entry) is False:
                now = f"{each.file} now records {each.entry.hash}"
                yield from (stale_input(step, source.entry, now) for step in source.used_by)


def changed_output(step: Step, before: tuple[Entry, ...]) -> Finding:
    pairs = zip(before, step.outputs, strict=True)
    changed = [(old, new) for old, new in pairs if same_content(old.hash, new.hash) is False]
    changes = "; ".join(f"{new.path} went from {old.hash} to {new.digest}" for old, new in changed)
    return Finding(
        Code.UNRECORDED_CHANGE,
        step.id,
        f"{changes}, although {step.id} has the same command, inputs and parameters",
        f"If it was edited by hand, disclose that, or undo it with {_rerun(step)}. "
        "If the stage gives other bytes each time, wrap its command in `dvc-iso-lineage run --`.",
        step=step.id,
        paths=tuple(new.path for _, new in changed),
    )


def _rerun(step: Step) -> str:
    return f"`dvc repro -f -s {shlex.quote(step.id)}` and then `dvc repro`"


def _unrecorded_change(
    step: Step, stage: Stage, definition: Definition, runs: Runs
) -> Iterator[Finding]:
    if step.reproduced or (step.receipt and step.receipt.basis == Basis.MEASURED):
        return
    first = next(iter(runs.on_same_inputs(stage)), None)
    original = (first.replaced or first.outs) if first else stage.outs
    if not definition.fetches and not agree(original, stage.outs):
        yield changed_output(step, original)
    elif stage.wrapped:
        yield Finding(
            Code.UNRECORDED_CHANGE,
            step.id,
            f"{step.id} is wrapped, but no measured run wrote the outputs that its lock entry has",
            f"Commit {layout.RECEIPTS}/ where it ran, or run {_rerun(step)}. "
            "The wrapper must be around the last command that writes an output.",
            step=step.id,
            paths=tuple(out.path for out in stage.outs),
        )


def _moved_on(step: str, changes: list[str]) -> Iterator[Finding]:
    if changes:
        message = f"{step} has changed since it ran: {'; '.join(changes)}"
        yield Finding(Code.DEFINITION_CHANGED, step, message, "Run `dvc repro`.", step=step)


def _definition_changed(stage: Stage, definition: Definition) -> Iterator[Finding]:
    changes = [] if stage.commands == definition.commands else ["dvc.yaml gives another command"]
    for kind, locked, defined in (
        ("dependency", {dep.path for dep in stage.deps}, {*definition.deps}),
        ("output", {out.path for out in stage.outs}, {*definition.outs}),
        ("params file", {*stage.params}, {*definition.params}),
    ):
        if locked != defined:
            changes += [f"the {kind} {path} was added" for path in sorted(defined - locked)]
            changes += [f"the {kind} {path} was removed" for path in sorted(locked - defined)]
    return _moved_on(stage.id, changes)


def changed_params(step: Step, current: Values) -> Iterator[Finding]:
    changes = []
    for file, values in current.items():
        if step.params.get(file, values) != values:
            locked, now = dict(leaves(step.params[file])), dict(leaves(values))
            for key in sorted({*locked, *now}):
                if key not in now or key not in locked:
                    changes.append(
                        f"{key} is {'now' if key in now else 'no longer'} read from {file}"
                    )
                elif not same_value(locked[key], now[key]):
                    changes.append(_changed_value(file, key, locked[key], now[key]))
    return _moved_on(step.id, changes)


def _changed_value(file: str, key: str, *values: object) -> str:
    old, new = (json.dumps(value, ensure_ascii=False) for value in values)
    if len(old + new) > 120 or isinstance(values[0], list):
        return f"{file} now gives another {key}"
    return f"it ran with {key} = {old} and {file} now gives {key} = {new}"


def _unmatched_stages(project: Project) -> Iterator[Finding]:
    for id in sorted(project.definitions.keys() - project.stages.keys()):
        definition = project.definitions[id]
        message = f"{id} is defined but is not in {layout.lock_of(definition.pipeline)}"
        yield Finding(Code.NEVER_RUN, id, message, "Run `dvc repro`.", paths=definition.outs)
    for id in sorted(project.stages.keys() - project.definitions.keys()):
        lock = layout.lock_of(project.stages[id].pipeline)
        message = f"{id} is in {lock} but is no longer defined, so it is left out"
        paths = tuple(out.path for out in project.stages[id].outs)
        yield Finding(
            Code.STALE_LOCK_ENTRY, id, message, f"Delete its entry in {lock}.", paths=paths
        )


def _path_collisions(lineage: Lineage) -> Iterator[Finding]:
    contents: dict[str, dict[str, tuple[Entry, str]]] = defaultdict(dict)
    for source in lineage.sources:
        if source.entry.hash:
            contents[source.path][source.entry.hash.value] = source.entry, source.used_by[0]
    for path, versions in contents.items():
        # Two kinds of hash can differ for one content.
        kinds = [entry.hash.kind for entry, _ in versions.values() if entry.hash]
        if len(set(kinds)) < len(kinds):
            uses = ", ".join(f"{entry.hash} by {step}" for entry, step in versions.values())
            message = f"{path} was used with {len(versions)} contents: {uses}"
            remedy = "Run `dvc repro`, or give each version a path of its own."
            yield Finding(Code.PATH_COLLISION, path, message, remedy)
