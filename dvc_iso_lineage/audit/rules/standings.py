"""Put the judge's standings into words. Nothing here decides whether an entry is trusted."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Recorded
from dvc_iso_lineage.graph.own import rewriting
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Command, Finding, NotChecked
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.paths import folder_of
from dvc_iso_lineage.model.receipt import Change, ChangeKind
from dvc_iso_lineage.model.snapshot import digest
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.text.verdicts import new_finding, repro, unchecked
from dvc_iso_lineage.trust.judge import Evidence, Standing


def untrusted(step: Step, recorded: Recorded) -> Iterator[Finding]:
    judgement, stage = recorded.judgements[step.id], recorded.snapshot.definitions[step.id]
    evidence, outputs = judgement.evidence, (out.path for out in step.outputs)
    if judgement.standing == Standing.UNWITNESSED:
        rerun = repro([stage], force=True, deleting=stage.persist)
        yield new_finding(Code.UNWITNESSED, step.id, step=step.id, paths=(*outputs,), repro=rerun)
    elif judgement.standing in (Standing.CHANGED, Standing.REWORDED):
        changes = evidence.data_changes or evidence.changes or evidence.other_outputs
        written = [change for change in changes if change.kind == ChangeKind.OUT]
        is_minor = judgement.standing == Standing.REWORDED
        about = changes if is_minor else written or changes
        paths = (*(change.path for change in about if change.path),) if changes else (*outputs,)
        rerun = repro([stage], force=True, deleting=[p for p in paths if p in stage.persist])
        values: dict[str, Any] = {
            "changes": _told(changes),
            "frozen": say("frozen.locked") if stage.frozen else "",
        }
        finding = new_finding(
            Code.UNRECORDED_CHANGE,
            step.id,
            _case(evidence, bool(written), is_minor),
            step=step.id,
            paths=paths,
            repro=rerun,
            receipts=layout.RECEIPTS,
            **values,
        )
        yield structs.replace(finding, is_minor=is_minor)


def _case(evidence: Evidence, is_of_output: bool, is_minor: bool) -> str:
    if not (evidence.changes or evidence.data_changes):
        return "output" if evidence.other_outputs else "wrapped"
    if evidence.is_measured:
        return "during_code" if is_minor else "persist" if is_of_output else "during"
    return "locked_code" if is_minor else "locked_output" if is_of_output else "locked"


def _told(changes: Iterable[Change]) -> str:
    def case(change: Change) -> str:
        if change.kind in (ChangeKind.COMMAND, ChangeKind.PARAMS):
            return "variable" if change.path.startswith("${") else change.kind.value
        return "dropped" if not change.new else "went" if change.old else "new"

    return "; ".join(
        say(f"unrecorded-change.{case(c)}", path=c.path, old=c.old, new=c.new and c.new.value)
        for c in changes
    )


def with_standing(clone: Clone, standing: Standing) -> list[Step]:
    """List the steps of a standing that have no receipt."""
    steps = (step for step in clone.lineage.steps if not step.receipts)
    return [step for step in steps if clone.judgements[step.id].standing == standing]


def unread_history(clone: Clone) -> Iterator[NotChecked]:
    """A version of the lock that was out of reach might have had other outputs."""
    snapshot = clone.snapshot
    for step in with_standing(clone, Standing.UNWITNESSED):
        if snapshot.definitions[step.id].fetches:
            continue
        if refusal := clone.disk.git_refusal or snapshot.unread_history.get(step.pipeline):
            yield NotChecked(Code.UNRECORDED_CHANGE, step.id, refusal)
        elif step.pipeline in snapshot.unread_history or clone.disk.in_git is None:
            yield unchecked(Code.UNRECORDED_CHANGE, step.id, "history")


def before_adoption(clone: Clone) -> Iterator[Finding]:
    """Steps ran before their runs were recorded. That is no fault, and it is said once."""
    if early := with_standing(clone, Standing.BEFORE_ADOPTION):
        case = "found" if clone.snapshot.wirings else "unwired"
        yield new_finding(
            Code.BEFORE_ADOPTION, layout.lock_of(early[0].pipeline), case, count=len(early)
        )


def deleted_evidence(clone: Clone) -> Iterator[Finding]:
    if paths := sorted(clone.deleted):
        commit = clone.deleted[paths[0]]
        folders = {folder_of(path) for path in paths if clone.deleted[path] == commit}
        restore = Command(("git", "checkout", commit[:12], "--", *sorted(folders)))
        finding = new_finding(
            Code.DELETED_EVIDENCE, layout.FOLDER, count=len(paths), restore=restore
        )
        # A disclosure covers these files only.
        yield structs.replace(finding, paths=(*paths,), found=digest(paths)[:32])


def unshared_receipts(clone: Clone) -> Iterator[Finding]:
    """Only this clone's own folder shows that a step is sound, as after `git stash`."""
    elsewhere = {
        step.id: clone.committed_judgements[step.id].standing
        for step in clone.lineage.steps
        if step.receipt and step.receipt.id in clone.snapshot.kept_runs
        if clone.judgements[step.id].standing == Standing.SOUND
    }
    trusted = (Standing.SOUND, Standing.BEFORE_ADOPTION)
    if steps := sorted(id for id, standing in elsewhere.items() if standing not in trusted):
        command = Command(rewriting(clone.snapshot.wirings, ""))
        finding = new_finding(
            Code.UNCOMMITTED_RECEIPT, layout.RECEIPTS, "kept", steps=steps, command=command
        )
        # It fails the check only if other clones would fail.
        is_minor = Standing.CHANGED not in elsewhere.values()
        yield structs.replace(finding, needs_repro=True, is_minor=is_minor)
