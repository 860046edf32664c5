"""Decide what evidence goes into Git."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import atomic, store
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.receipt import Basis, Commit, Locking, Receipt, Result
from dvc_iso_lineage.model.snapshot import Stage, digest
from dvc_iso_lineage.project import opening, receipts
from dvc_iso_lineage.project.history import LockHistory, result_of
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.receipts import Kept
from dvc_iso_lineage.trust.evidence import Runs

# --- Store what is known of the entries that have no receipt, so that every clone knows it.


def adopt(project: Project) -> Project:
    """Note which entries are from before our stage. This is stored even if there are none."""
    whole = project.local.whole
    stages, groups = whole.snapshot.stages, dict[Commit | None, list[Result]]()
    for step in whole.lineage.steps:
        if not step.receipt:
            groups.setdefault(step.locked_in, []).append(result_of(stages[step.id]))
    if stashed := _stashed(whole):
        groups.setdefault(None, []).extend(stashed)
    lockings = tuple(
        Locking(commit=commit, adopted=True, results=(*results,))
        for commit, results in (groups or {None: []}).items()
    )
    return store_history(project.replacing(unstored=lockings))


def _stashed(project: Project) -> list[Result]:
    """Give the runs that are put aside. Git forgets a stash once it is taken back."""
    snapshot, results = project.snapshot, set[Result]()
    with project.if_git_refuses("Stashed runs were not noted as from before our stage."):
        if not snapshot.is_adopted and git.is_repository(project.root):
            for pipeline in {stage.pipeline for stage in snapshot.definitions.values()}:
                results |= LockHistory(project.root, snapshot, pipeline).stashed()
    return sorted(results.difference(map(result_of, snapshot.stages.values())), key=repr)


def store_history(project: Project) -> Project:
    snapshot = project.snapshot
    if not snapshot.unstored:
        return project
    masked = project.mask(snapshot.unstored)
    names = (
        path.rpartition("/")[2] for path in opening.add_metadata(project, layout.HISTORY, masked)
    )
    stored = snapshot.history | dict(zip(names, masked, strict=True))
    return project.replacing(history=stored, unstored=())


# --- Note which runs went into each version of a `persist` output. The lock names only the last.
# The lock does not change when a run fails, so its successor begins from bytes that the lock lacks.
# These notes tell that from an edit, and lead back to every run whose rows the output still holds.

# A run that was killed may have left anything.
_ANYTHING = b"*"


class Persisting:
    def __init__(self, root: Path) -> None:
        self._unfinished = root / ".dvc/tmp/lineage-unfinished"
        self._kept = Kept(root).folder
        self._versions = self._kept.with_name("lineage-versions")

    def _leftover(self, path: str) -> Path:
        return self._unfinished / digest(path)[:20]

    def is_leftover(self, path: str, md5: str) -> bool:
        file = self._leftover(path)
        return file.exists() and file.read_bytes() in (_ANYTHING, md5.encode())

    def begin(self, paths: Iterable[str]) -> None:
        for path in paths:
            atomic.write(self._leftover(path), _ANYTHING)

    def fail(self, path: str, md5: str) -> None:
        if self._leftover(path).exists():
            atomic.write(self._leftover(path), md5.encode())

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._leftover(path).unlink(missing_ok=True)

    def _version(self, path: str, md5: str) -> Path:
        return self._versions / digest([path, md5])[:20]

    def knows(self, path: str, md5: str) -> bool:
        return self._version(path, md5).exists()

    def note(self, path: str, before: str, after: str, receipt: str) -> None:
        """`receipt` is the run's file in the kept folder. `before` is empty for a new output."""
        if after and after != before and not self.knows(path, after):
            atomic.write(self._version(path, after), f"{receipt} {before}".encode())

    def earlier_runs(self, out: Entry) -> Iterator[tuple[str, Receipt]]:
        """Yield the name and the receipt of each run before the one that wrote this version."""
        md5, seen = out.digest or "", set[str]()
        while md5 and md5 not in seen and self.knows(out.path, md5):
            seen.add(md5)
            file, _, before = self._version(out.path, md5).read_text().partition(" ")
            with suppress(InputError):
                if md5 != out.digest:
                    yield Path(file).name, store.read(Workspace(self._kept), file, Receipt)
            md5 = before


# --- Decide which receipts go into Git. Every receipt is first kept in DVC's ignored folder, which
# belongs to this clone. Those that a lock cites are shared by copying them to metadata/receipts. If
# the lock moves on before such a copy is committed, the copy is withdrawn. It is shared again if
# DVC restores that run from its run cache.


def keep(root: Path, receipt: Receipt) -> str:
    """Store a receipt for this clone, in the folder of its signature. Give its file's name."""
    folder = Kept(root).folder
    [path] = store.add(folder, receipt.signature, [receipt])
    os.utime(folder)  # By this the plugin knows that there is something new.
    return Path(path).name


def share(root: Path, receipt: Receipt, name: str) -> None:
    kept = Kept(root).folder / receipt.signature / name
    atomic.write(root / layout.RECEIPTS / name, kept.read_bytes())


def add(project: Project, written: Iterable[Receipt]) -> Project:
    """Keep and share receipts that the locks cite."""
    new = {keep(project.root, receipt): receipt for receipt in written}
    for name, receipt in new.items():
        share(project.root, receipt, name)
    return project.with_(receipts.holding(project.snapshot, new))


def settle(project: Project) -> Project:
    """Share the kept receipts that the locks need, and withdraw those that they do not."""
    project = _without_private_metrics(project)
    root, kept, new = project.root, Kept(project.root), {}
    for name, (receipt, is_once) in to_share(project).items():
        # The config may have been unreadable when it was kept, or have a new pattern by now.
        masked = project.mask(receipts.without_private_metrics(receipt, project.snapshot))
        if masked != receipt:
            unmasked, name = kept.folder / receipt.signature / name, keep(root, masked)
            unmasked.unlink()
        share(root, masked, name)
        new[name] = masked
        if is_once:
            kept.mark(receipt.signature, name).touch()
    if new:
        project = project.with_(receipts.holding(project.snapshot, new))
    if not (spare := to_withdraw(project)):
        return project
    for name in spare:
        (root / layout.RECEIPTS / name).unlink(missing_ok=True)
    snapshot = project.snapshot
    left = (r for r in snapshot.receipts if snapshot.receipt_files[r.id] not in spare)
    return project.replacing(receipts=(*left,))


def _without_private_metrics(project: Project) -> Project:
    """Replace the receipts that hold private values, as long as no commit has them."""
    root, snapshot = project.root, project.snapshot
    if not snapshot.withheld_runs:
        return project
    files = dict(snapshot.receipt_files)
    with project.if_git_refuses(f"{layout.RECEIPTS} may hold the values of private metrics."):
        uncommitted = _uncommitted(root, git.new_files(root, layout.RECEIPTS))
        for receipt in (r for r in snapshot.receipts if r.id in snapshot.withheld_runs):
            if (old := files[receipt.id]) in uncommitted:
                files[receipt.id] = keep(root, receipt)
                share(root, receipt, files[receipt.id])
                (root / layout.RECEIPTS / old).unlink(missing_ok=True)
                (Kept(root).folder / receipt.signature / old).unlink(missing_ok=True)
    return project.replacing(receipt_files=files, withheld_runs=frozenset())


def _uncommitted(root: Path, paths: set[str]) -> set[str]:
    """Give the names of those receipts that are in no commit which is checked out or merged."""
    names = {path.rpartition("/")[2] for path in paths}
    for head in git.HEADS if names else ():
        if commit := git.commit_of(root, head):
            names -= git.names_at(root, commit, layout.RECEIPTS)
    return names


def to_share(project: Project) -> dict[str, tuple[Receipt, bool]]:
    """Find the kept receipts that the locks need, each with whether it is shared only once."""
    folder = project.root / layout.RECEIPTS
    built_on = _built_on(project).items()
    lacking = {name: (receipt, False) for name, receipt in built_on if not (folder / name).exists()}
    return lacking | Kept(project.root).better(project.snapshot)


def _built_on(project: Project) -> dict[str, Receipt]:
    """Find the earlier runs whose rows the `persist` outputs still hold."""
    snapshot, persisting = project.whole.snapshot, Persisting(project.root)
    return {
        name: receipt
        for entry in snapshot.entries
        for out in entry.outs
        if out.path in snapshot.definitions[entry.id].persist
        for name, receipt in persisting.earlier_runs(out)
    }


def to_withdraw(project: Project) -> set[str]:
    """Name the copies that this clone made, that no lock needs and that no commit holds."""
    root, snapshot, tree = project.root, project.snapshot, Workspace(project.root)
    runs = Runs(snapshot.receipts, project.config.require)
    cited = (receipt for entry in snapshot.entries for receipt in runs.cited(entry) if receipt)
    needed = {f"{layout.RECEIPTS}/{snapshot.receipt_files[receipt.id]}" for receipt in cited}
    with project.if_git_refuses(f"Receipts that no lock cites were left in {layout.RECEIPTS}."):
        if (root / layout.RECEIPTS).is_dir() and (
            new := git.new_files(root, layout.RECEIPTS) - needed
        ):
            spare = _uncommitted(root, new)
            return {name for name in spare if _is_copy(tree, name)} - _built_on(project).keys()
    return set()


def _is_copy(tree: Workspace, name: str) -> bool:
    with suppress(InputError):
        receipt = store.read(tree, f"{layout.RECEIPTS}/{name}", Receipt)
        return (Kept(tree.root).folder / receipt.signature / name).exists()
    return False


def is_news(project: Project, receipt: Receipt, entry: Stage, shared: dict[str, Receipt]) -> bool:
    """Say whether a receipt would be cited in place of the shared ones."""
    alike = sorted(shared.values(), key=lambda known: known.time)
    return Runs([*alike, receipt], project.config.require).cited(entry)[0] is receipt


def taken_over(root: Path, receipt: Receipt, entry: Stage) -> Receipt:
    """Merge in the receipt of a `run` wrapper that could not see the plugin, as in a container."""
    kept = Kept(root)
    for name, theirs in kept.of(entry.signature).items():
        if theirs.basis == Basis.MEASURED and receipt.started and theirs.time >= receipt.started:
            tools, container = theirs.tools | receipt.tools, theirs.container or receipt.container
            receipt = structs.replace(receipt, id=theirs.id, tools=tools, container=container)
            receipt = receipt.with_uses_of(theirs) if theirs.coverage else receipt
            (root / layout.RECEIPTS / name).unlink(missing_ok=True)
            (kept.folder / entry.signature / name).unlink()
    return receipt
