"""Git has a lock or an XML, but not a file that it rests on. Every other clone will miss that."""

from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone
from dvc_iso_lineage.graph.history import History
from dvc_iso_lineage.graph.runs import Runs
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.paths import folder_of
from dvc_iso_lineage.text.findings import found


def of_clone(clone: Clone) -> Iterator[Finding]:
    if not (in_git := clone.disk.in_git):
        return
    by_folder = defaultdict(list)
    for path in dict.fromkeys([*_of_documents(clone), *_of_locks(clone)]):
        if not in_git.holding(path):
            by_folder[folder_of(path)].append(path)
    for folder, paths in by_folder.items():
        yield found(Code.UNCOMMITTED_RECEIPT, folder, paths=(*paths,), count=len(paths))


def _of_documents(clone: Clone) -> Iterator[str]:
    """Yield what each XML was written from, if Git has that XML as it is."""
    for each in clone.documents or ():
        yield from each.cites if each.is_current and each.path in clone.staged else ()


def _of_locks(clone: Clone) -> Iterator[str]:
    """Yield the receipts without which an entry that Git has would be unaccounted for."""
    snapshot, in_git = clone.snapshot, clone.disk.in_git
    files = {id: f"{layout.RECEIPTS}/{name}" for id, name in snapshot.receipt_files.items()}
    shared = Runs(each for each in snapshot.receipts if in_git and in_git.holding(files[each.id]))
    history = History(snapshot)
    for step in clone.lineage.steps:
        stage = snapshot.stages[step.id]
        is_expected = stage.wrapped or (history.has_adoption and not history.has(stage))
        is_committed = layout.lock_of(step.pipeline) in clone.staged
        if step.receipt and is_expected and is_committed and not shared.all_of(stage):
            yield files[step.receipt.id]
