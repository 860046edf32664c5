"""What we write and store: the XML, the receipts that it rests on, and followed imports."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Recorded, Result
from dvc_iso_lineage.audit.rules.standings import with_standing
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import same_content
from dvc_iso_lineage.model.finding import Code, Command, Finding
from dvc_iso_lineage.model.paths import PathIndex, folder_of
from dvc_iso_lineage.text.language import listed
from dvc_iso_lineage.text.verdicts import new_finding, unchecked
from dvc_iso_lineage.trust.evidence import Records, Runs
from dvc_iso_lineage.trust.judge import Standing


def outdated_xml(clone: Clone) -> Iterator[Result]:
    """A lineage or record differs from what would be written now."""
    if clone.documents is None:
        yield unchecked(Code.OUTDATED_XML, layout.LINEAGE, "none")
    unseen = [step.id for step in with_standing(clone, Standing.UNWITNESSED)]
    for document in clone.documents or ():
        if document.error:
            case = "fails" if document.exists else "missing_and_fails"
            yield new_finding(Code.OUTDATED_XML, document.path, case, error=document.error)
        elif not document.is_current:
            case = "missing" if not document.exists else "unwitnessed" if unseen else "differs"
            values: dict[str, Any] = {
                "command": Command(document.command),
                "steps": listed(unseen, 3),
            }
            finding = new_finding(Code.OUTDATED_XML, document.path, case, **values)
            yield structs.replace(finding, needs_repro=document.command[0] == "dvc")


def uncommitted_receipt(clone: Clone) -> Iterator[Finding]:
    """Git has a lock or an XML, but not a file that it rests on. Other clones will miss that."""
    if not (in_git := clone.disk.in_git):
        return
    by_folder = defaultdict(list)
    for path in dict.fromkeys([*_of_documents(clone), *_of_locks(clone)]):
        if not in_git.holding(path):
            by_folder[folder_of(path)].append(path)
    for folder, paths in by_folder.items():
        yield new_finding(Code.UNCOMMITTED_RECEIPT, folder, paths=(*paths,), count=len(paths))


def _of_documents(clone: Clone) -> Iterator[str]:
    """Yield what each XML was written from, if Git has that XML as it is."""
    for document in clone.documents or ():
        yield from document.cites if document.is_current and document.path in clone.staged else ()


def _of_locks(clone: Clone) -> Iterator[str]:
    """Yield the receipts without which an entry that Git has would be unaccounted for."""
    snapshot, in_git = clone.committed, clone.disk.in_git
    names = {id: f"{layout.RECEIPTS}/{name}" for id, name in snapshot.receipt_files.items()}
    shared = Runs(r for r in snapshot.receipts if in_git and in_git.holding(names[r.id]))
    records = Records(snapshot)
    for step in clone.lineage.steps:
        stage, receipt = snapshot.stages[step.id], step.receipt
        if receipt and receipt.id in names and layout.lock_of(step.pipeline) in clone.staged:
            is_expected = stage.wrapped or (records.is_watching and not records.lockings(stage))
            if is_expected and not shared.all_of(stage):
                yield names[receipt.id]


def import_mismatch(recorded: Recorded) -> Iterator[Finding]:
    """An import has another hash than its repository has at the locked revision."""
    if not (borders := grafting.borders(recorded.snapshot)):
        return
    used = defaultdict(list)
    for source in recorded.lineage.sources:
        for file in source.tracked_by:
            used[file].append(source.path)
    for border in borders:
        here, part = border.entry, border.part
        if part and same_content(part.entry.hash, here.hash) is False:
            update = Command(("dvc", "update", "--rev", part.commit, border.file))
            values: dict[str, Any] = {
                "file": border.file,
                "here": here.hash,
                "there": part.entry.hash,
            }
            # The finding is on what the steps read, because that is where a trace meets it.
            for path in dict.fromkeys(used[border.file] or [here.path]):
                yield new_finding(Code.IMPORT_MISMATCH, path, update=update, **values)


def lapsed_import(clone: Clone) -> Iterator[Finding]:
    """What `follow` stored is for another version, or for an import or a source that is gone."""
    snapshot = clone.snapshot
    if not (stored := grafting.stored(snapshot.parts)):
        return
    bound = grafting.bound(snapshot, clone.lineage.sources)
    needed = {stored.get(binding) for binding, _ in bound}
    unfollowed = {path for binding, path in bound if binding not in stored}
    used = PathIndex.by_path(clone.lineage.sources)
    is_whole = len(clone.lineage.steps) == len(snapshot.stages.keys() & snapshot.definitions)
    idle = {name: part.imported_as for name, part in snapshot.parts.items() if name not in needed}
    cases = {idle[n]: "events" if snapshot.parts[n].is_from_events else "found" for n in idle}
    for path in sorted(unfollowed & cases.keys()):
        if is_whole or used.overlapping(path):
            yield new_finding(Code.LAPSED_IMPORT, path, cases[path])
    for name, path in idle.items():
        if is_whole and path not in unfollowed:
            yield new_finding(Code.LAPSED_IMPORT, f"{layout.IMPORTS}/{name}", "unneeded")
