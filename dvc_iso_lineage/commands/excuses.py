"""Do not call honest work a fault when this clone knows better than the committed files."""

from msgspec import structs

from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.commands import freshness
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs import ledger
from dvc_iso_lineage.text.findings import found

UNSEEN = (Code.UNWITNESSED, Code.UNRECORDED_CHANGE)


def applied(project: Project, results: list[Result]) -> list[Result]:
    if not project.snapshot.wirings:
        return results
    return _with_failed_runs(project, _with_kept_runs(project, _without_older(project, results)))


def _without_older(project: Project, results: list[Result]) -> list[Result]:
    """Pass an entry that is back from before adoption. Our stage has only to store that."""
    if not any(each.code in UNSEEN for each in results):
        return results
    older = {s.id for s in project.dated.lineage.steps if s.before_adoption}
    older -= {each.subject for each in project.dated.lineage.findings if each.code in UNSEEN}
    return [each for each in results if not (each.code in UNSEEN and each.subject in older)]


def _with_kept_runs(project: Project, results: list[Result]) -> list[Result]:
    """Do not ask for a rerun of what the plugin did see. Its receipt only has to be shared."""
    snapshot = project.snapshot
    unseen = [each for each in results if each.code in UNSEEN]
    if not unseen:
        return results
    if not (kept := ledger.unshared(snapshot, project.root, {each.subject for each in unseen})):
        return results
    command = freshness.rewriting(snapshot.wirings, "")
    finding = found(
        Code.UNCOMMITTED_RECEIPT, layout.RECEIPTS, "kept", steps=sorted(kept), command=command
    )
    others = (each for each in results if not (each.code in UNSEEN and each.subject in kept))
    # It fails the check only in place of a finding that would have.
    is_minor = not any(e.subject in kept and isinstance(e, Finding) and e.is_break for e in unseen)
    return [*others, structs.replace(finding, needs_repro=True, is_minor=is_minor)]


def _with_failed_runs(project: Project, results: list[Result]) -> list[Result]:
    """Tell what a failed run left in its outputs from an edit."""

    def differs(each: Result) -> bool:
        is_made = isinstance(each, Finding) and each.case in ("output", "in_git")
        return is_made and each.code == Code.HASH_MISMATCH

    if not any(map(differs, results)):
        return results
    by_time = sorted(ledger.every(project.root).values(), key=lambda each: each.time)
    last = {each.stage: each for each in by_time}

    def retold(each: Result) -> Result:
        if not (isinstance(each, Finding) and differs(each)):
            return each
        step = each.step or ""
        if not ((run := last.get(project.mask.name(step))) and run.failed):
            return each
        place = project.root / each.subject
        if any(e.lstat().st_mtime > run.time.timestamp() for e in (place, *place.rglob("*"))):
            return each  # It was changed after the run had ended.
        stage = project.snapshot.definitions[step]
        finding = found(each.code, each.subject, "failed", step=step, maker=step, rerun=[stage])
        return structs.replace(finding, found=each.found)

    return [*map(retold, results)]
