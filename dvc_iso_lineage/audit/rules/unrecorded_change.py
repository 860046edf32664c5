"""An output changed, and no recorded run explains it."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone, Recorded
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.graph.runs import agree, identical
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, same_content
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.receipt import Basis
from dvc_iso_lineage.text.findings import found, unchecked
from dvc_iso_lineage.text.language import say


def of_step(step: Step, recorded: Recorded) -> Iterator[Finding]:
    if step.reproduced or (step.receipt and step.receipt.basis == Basis.MEASURED):
        return
    stage, definition = recorded.snapshot.stages[step.id], recorded.snapshot.definitions[step.id]
    first = next(iter(recorded.runs.on_same_inputs(stage)), None)
    original = (first.replaced or first.outs) if first else stage.outs
    if not definition.fetches and not agree(original, stage.outs):
        yield _changed_output(step, original)
    elif stage.wrapped:
        yield _found(step, "wrapped", stage.outs, receipts=layout.RECEIPTS)


def of_clone(clone: Clone) -> Iterator[Result]:
    """Check the steps that have no receipt against earlier entries in their lock's Git history."""
    judged = {f.subject for f in clone.lineage.findings if f.code == Code.UNRECORDED_CHANGE}
    by_pipeline = defaultdict(list)
    for step in clone.lineage.steps:
        if not (step.receipts or step.id in judged or clone.snapshot.definitions[step.id].fetches):
            by_pipeline[step.pipeline].append(step)
    for pipeline, steps in by_pipeline.items():
        yield from _in_history(clone, pipeline, steps)


def _in_history(clone: Clone, pipeline: str, steps: list[Step]) -> Iterator[Result]:
    past = clone.past(pipeline)
    by_id = defaultdict(list)
    for stage in reversed(past.stages):
        by_id[stage.id].append(stage)
    for step in steps:
        now = clone.snapshot.stages[step.id]
        alike = (old for old in by_id[step.id] if identical(old.deps, now.deps))
        first = next((old for old in alike if old.signature == now.signature), now)
        if not agree(first.outs, now.outs):
            yield _changed_output(step, first.outs)
        elif clone.disk.git_refusal:
            yield NotChecked(Code.UNRECORDED_CHANGE, step.id, clone.disk.git_refusal)
        elif not past.is_complete:
            yield unchecked(Code.UNRECORDED_CHANGE, step.id, "history")


def _changed_output(step: Step, before: tuple[Entry, ...]) -> Finding:
    pairs = zip(before, step.outputs, strict=True)
    changed = {new: old for old, new in pairs if same_content(old.hash, new.hash) is False}
    changes = (
        say("unrecorded-change.went", path=new.path, old=old.hash, new=new.digest)
        for new, old in changed.items()
    )
    return _found(step, "output", tuple(changed), changes="; ".join(changes))


def _found(step: Step, case: str, about: tuple[Entry, ...], **values: object) -> Finding:
    paths = tuple(each.path for each in about)
    values["quoted"] = shlex.quote(step.id)
    return found(Code.UNRECORDED_CHANGE, step.id, case, step=step.id, paths=paths, **values)
