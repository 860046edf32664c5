"""An entry of the lock says what no recorded run did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Recorded
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.graph.roles import is_software
from dvc_iso_lineage.graph.runs import agree, identical
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.content import Entry, same_content
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.receipt import Basis, Change, ChangeKind, Receipt
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.text.findings import found, repro, unchecked
from dvc_iso_lineage.text.language import say


def of_step(step: Step, recorded: Recorded) -> Iterator[Finding]:
    snapshot = recorded.snapshot
    stage, definition = snapshot.stages[step.id], snapshot.definitions[step.id]
    if step.reproduced:
        return
    if step.receipt and step.receipt.basis != Basis.OBSERVED:
        if step.receipt.changes:
            yield _witnessed(definition, step.receipt, snapshot.config)
        return
    original = _first_outputs(step, recorded)
    if original and not definition.fetches and not agree(original, stage.outs):
        # A stage that is not deterministic has had several results. Name that of its last run.
        ran = [r.outs for r in recorded.runs.on_same_inputs(stage) if r.basis == Basis.MEASURED]
        last = next((outs for outs in ran[::-1] if not agree(outs, stage.outs)), original)
        yield _other_output(definition, last, stage.outs)
    elif stage.wrapped:
        paths = (out.path for out in stage.outs)
        yield _found(definition, "wrapped", paths, receipts=layout.RECEIPTS)


def _first_outputs(step: Step, recorded: Recorded) -> tuple[Entry, ...] | None:
    """Give the outputs that the same inputs first had, to compare the present ones with.

    There are none for a step from before adoption, when an honest rerun would have gone unseen.
    """
    stage = recorded.snapshot.stages[step.id]
    if recorded.history.was_adopted(stage):
        return None
    if first := next(iter(recorded.runs.on_same_inputs(stage)), None):
        return first.replaced or first.outs
    return None if step.before_adoption else recorded.history.first_outputs(stage)


def _witnessed(stage: Definition, receipt: Receipt, config: Config) -> Finding:
    """Judge what the plugin saw: an entry locked with no run, or a run whose files changed."""
    moved = {(each.kind, each.old) for each in receipt.changes if not each.new}

    def is_grave(change: Change) -> bool:
        """A path that is only renamed, or no longer declared, has no other content."""
        if change.kind in (ChangeKind.COMMAND, ChangeKind.PARAMS):
            return change.kind == ChangeKind.PARAMS
        if not change.new or (not change.old and (change.kind, change.new) in moved):
            return False
        return change.kind == ChangeKind.OUT or not is_software(change.path, config)

    grave = [*filter(is_grave, receipt.changes)]
    outputs = [each for each in grave if each.kind == ChangeKind.OUT]
    if receipt.basis == Basis.LOCKED:
        case = "locked_output" if outputs else "locked" if grave else "locked_code"
    else:
        case = "persist" if outputs else "during" if grave else "during_code"
    about = (each.path for each in outputs or grave or receipt.changes if each.path)
    changes = _told(grave or receipt.changes)
    finding = _found(
        stage, case, about, changes=changes, frozen=say("frozen.locked") * stage.frozen
    )
    return structs.replace(finding, is_minor=not grave)


def _told(changes: Iterable[Change]) -> str:
    def case(change: Change) -> str:
        if change.kind in (ChangeKind.COMMAND, ChangeKind.PARAMS):
            return "variable" if change.path.startswith("${") else change.kind.value
        return "dropped" if not change.new else "went" if change.old else "new"

    return "; ".join(
        say(f"unrecorded-change.{case(c)}", path=c.path, old=c.old, new=c.new and c.new.value)
        for c in changes
    )


def of_clone(clone: Clone) -> Iterator[Result]:
    """Check the new results that have no receipt against their lock's earlier versions."""
    judged = {f.subject for f in clone.lineage.findings if f.code == Code.UNRECORDED_CHANGE}
    by_pipeline = defaultdict(list)
    for step in clone.lineage.steps:
        is_settled = step.receipts or step.before_adoption or step.id in judged
        if not (is_settled or clone.snapshot.definitions[step.id].fetches):
            by_pipeline[step.pipeline].append(step)
    for pipeline, steps in by_pipeline.items():
        yield from _in_history(clone, pipeline, steps)


def _in_history(clone: Clone, pipeline: str, steps: list[Step]) -> Iterator[Result]:
    past = clone.past(pipeline)
    by_signature = defaultdict(list)
    for stage in reversed(past.stages):
        by_signature[stage.signature].append(stage)
    for step in steps:
        now = clone.snapshot.stages[step.id]
        first = next((e for e in by_signature[now.signature] if identical(e.deps, now.deps)), now)
        if not agree(first.outs, now.outs):
            yield _other_output(clone.snapshot.definitions[step.id], first.outs, now.outs)
        elif clone.disk.git_refusal:
            yield NotChecked(Code.UNRECORDED_CHANGE, step.id, clone.disk.git_refusal)
        elif not past.is_complete:
            yield unchecked(Code.UNRECORDED_CHANGE, step.id, "history")


def _other_output(stage: Definition, before: tuple[Entry, ...], now: tuple[Entry, ...]) -> Finding:
    changes = [
        Change(ChangeKind.OUT, new.path, old.hash, new.hash)
        for old, new in zip(before, now, strict=False)
        if same_content(old.hash, new.hash) is False
    ]
    return _found(stage, "output", (each.path for each in changes), changes=_told(changes))


def _found(stage: Definition, case: str, about: Iterable[str], **values: Any) -> Finding:
    paths, rerun = tuple(about), repro([stage], force=True)
    # A rerun would build on an edit to these.
    if kept := [path for path in paths if path in stage.persist]:
        rerun = say("remedy.deleted", commands=rerun, files=kept)
    return found(
        Code.UNRECORDED_CHANGE, stage.id, case, step=stage.id, paths=paths, repro=rerun, **values
    )
