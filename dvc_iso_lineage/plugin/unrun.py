"""Write a receipt for an entry that DVC locks without a run, unless only its form is new."""

from msgspec import structs

from dvc_iso_lineage.files import store
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, brief, parts
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.receipt import Basis, Locking, Receipt
from dvc_iso_lineage.model.snapshot import Definition, Stage
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.history import result_of
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.receipts import Known
from dvc_iso_lineage.runs import ledger
from dvc_iso_lineage.runs.receipts import Clerk
from dvc_iso_lineage.trust import changes as differences
from dvc_iso_lineage.trust.evidence import Records

Entries = tuple[Entry, ...]


def _still_undeclared(receipt: Receipt, entry: Stage) -> Receipt:
    declared = PathIndex.by_path((*entry.deps, *entry.outs))
    read, written = (
        tuple(item for item in items if not declared.holding(item.path))
        for items in (receipt.read, receipt.written)
    )
    return structs.replace(receipt, read=read, written=written)


class Unrun:
    def __init__(self, project: Project, clerk: Clerk, known: Known) -> None:
        self._project, self._clerk, self._known = project, clerk, known

    def record(self, entry: Stage, definition: Definition, held: list[Stage]) -> None:
        for brought_forward in (self._rehashed, self._declared):
            if (old := differences.before(entry, held)) and (
                same := brought_forward(old, entry)
            ) != old:
                self._carry_over(old, same)
                held = [same if other is old else other for other in held]
        new = differences.changes(entry, held, definition)
        earlier = self._known.judging(differences.before(entry, held)) if new else None
        if changes := new and differences.since_last_run(earlier, new):
            known = self._known.kept.of(entry.signature).values()
            replaced = differences.replaced(entry, held, known)
            # The outputs still come from what the last run read.
            uses = {"read": earlier.read, "written": earlier.written} if earlier else {}
            receipt = self._clerk.begin(
                Basis.LOCKED, definition, changes=changes, replaced=replaced, **uses
            )
            receipt = self._clerk.finish(_still_undeclared(receipt, entry), entry, definition)
            ledger.keep(self._project.root, receipt)

    def _declared(self, old: Stage, new: Stage) -> Stage:
        """Add to an entry the new paths that its run used, if their bytes are still the same."""
        known = {item.path for item in (*old.deps, *old.outs)}
        is_longer = any(item.path not in known for item in (*new.deps, *new.outs))
        if not (receipt := is_longer and self._known.judging(old)):
            return old

        def with_used(had: Entries, has: Entries, used: Entries) -> Entries:
            index = PathIndex.by_path(used)
            added = (item for item in has if item.path not in known)
            same = (item for item in added if self._is_as_used(item, index.overlapping(item.path)))
            return (*sorted((*had, *same), key=lambda item: item.path),)

        deps = with_used(old.deps, new.deps, receipt.read)
        return structs.replace(old, deps=deps, outs=with_used(old.outs, new.outs, receipt.written))

    def _is_as_used(self, declared: Entry, used: list[Entry]) -> bool:
        if [(item.path, item.hash) for item in used] == [(declared.path, declared.hash)]:
            return True
        files = {file for item in used for file in parts(item)}
        return bool(files) and files == hashing.unchanged(self._project.root, files)

    def _rehashed(self, old: Stage, new: Stage) -> Stage:
        """Give an entry of DVC 2 the new hashes of its files that are the same.

        The old hash of text with CRLF differs from the new one, so only the file can tell.
        """
        now = {item.path: item for item in (*new.deps, *new.outs)}
        legacy = (item for item in (*old.deps, *old.outs) if item.hash and item.hash.is_legacy)
        doubted = [
            item for item in legacy if item.path in now and now[item.path].digest != item.digest
        ]
        same = {item: now[item.path] for item in hashing.unchanged(self._project.root, doubted)}
        deps, outs = (
            tuple(same.get(item, item) for item in items) for items in (old.deps, old.outs)
        )
        return structs.replace(old, deps=deps, outs=outs)

    def _carry_over(self, old: Stage, new: Stage) -> None:
        """Let what is known of an entry follow it to its new hashes or paths."""
        project = self._project
        if receipt := self._known.judging(old):
            deps, outs = project.mask((brief(new.deps), brief(new.outs)))
            moved = structs.replace(receipt, signature=new.signature, deps=deps, outs=outs)
            ledger.keep(project.root, _still_undeclared(moved, new))
        stored = store.read_all(Workspace(project.root), layout.HISTORY, Locking)
        lockings = Records(structs.replace(project.snapshot, history=stored)).lockings(old)
        dated = tuple(structs.replace(locking, results=(result_of(new),)) for locking in lockings)
        ledger.store_history(project.replacing(unstored=dated))
