"""Read only the receipts that a project's entries need. Years of use leave thousands of others."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import atomic, store
from dvc_iso_lineage.files.trees import Tree, Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, is_url
from dvc_iso_lineage.model.receipt import Basis, Change, ChangeKind, Receipt
from dvc_iso_lineage.model.snapshot import Snapshot, Stage
from dvc_iso_lineage.trust.evidence import Records, Runs

# Says which inputs each file is about. A file is named by its content, so no line goes stale.
_INDEX = ".dvc/tmp/lineage-index"
# It is written again once it lacks this many files.
_MOST_UNINDEXED = 100
# This ends the key of a receipt that shows an edit to an output.
_EDIT = "!"


class _Inputs(Struct, gc=False):
    signature: str
    deps: tuple[Entry, ...] = ()
    changes: tuple[Change, ...] = ()


_decode_inputs = msgspec.json.Decoder(_Inputs).decode


def _key(signature: str, digests: Iterable[str | None]) -> str:
    """Two kinds of inputs may share a key. That only has one more receipt read."""
    return f"{signature[:8]}{zlib.crc32(ascii([*digests]).encode()):x}"


def _keys(entry: Stage) -> Iterator[str]:
    yield _key(entry.signature, (dep.digest for dep in entry.deps))
    if any(is_url(dep.path) for dep in entry.deps):  # The `run` wrapper does not hash those.
        yield _key(entry.signature, (None if is_url(d.path) else d.digest for d in entry.deps))


class Shared:
    """The receipts in metadata/receipts."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        words = (Workspace(tree.root).read(_INDEX) or b"").decode(errors="replace").split()
        self._index = dict(zip(words[::2], words[1::2], strict=False))
        self._known = set[str]()
        self._unparsed: dict[str, bytes] = {}
        self._parsed: dict[str, Receipt] = {}
        self._unindexed = 0
        self.add(tree)

    def add(self, tree: Tree) -> None:
        """Take in the further receipts of another revision."""
        new = set(store.names(tree, layout.RECEIPTS)) - self._known
        self._known |= new
        for name in new - self._index.keys() if tree is self._tree else new:
            path = f"{layout.RECEIPTS}/{name}"
            # Another DVC command may have withdrawn it since the folder was listed.
            if (content := tree.read(path)) is None:
                continue
            try:
                inputs: _Inputs | Receipt = _decode_inputs(content)
            except ValueError:  # The full reader knows more spellings, and explains a fault.
                inputs = store.parse(content, path, Receipt)
            key = _key(inputs.signature, (dep.digest for dep in inputs.deps))
            is_edit = any(change.kind == ChangeKind.OUT for change in inputs.changes)
            self._index[name] = key + _EDIT if is_edit else key
            self._unparsed[name], self._unindexed = content, self._unindexed + 1

    def of(self, entries: Iterable[Stage]) -> dict[str, Receipt]:
        """Give the receipts that bear on some entries, by their files' names."""
        if not self._known:
            return {}
        entries = list(entries)
        keys = {key for entry in entries for key in _keys(entry)}
        alike = (name for name, key in self._index.items() if key.rstrip(_EDIT) in keys)
        receipts = self._read(self._known.intersection(alike))
        return receipts | self._on_edited_bytes(entries, receipts.values())

    def _on_edited_bytes(
        self, entries: list[Stage], alike: Iterable[Receipt]
    ) -> dict[str, Receipt]:
        """If an entry that no plugin saw holds an edit, give all receipts that have those bytes."""
        names = self._known.intersection(n for n, key in self._index.items() if key[-1] == _EDIT)
        if not names:
            return {}
        runs = Runs(receipt for receipt in alike if receipt.basis != Basis.NOTICED)
        unseen = {(o.path, o.digest) for e in entries if not runs.all_of(e) for o in e.outs}
        edits = self._read(names).values() if unseen else ()
        held = unseen & {(out.path, out.digest) for edit in edits for out in edit.unexplained_outs}
        return {
            name: receipt
            for name, receipt in (self.every().items() if held else ())
            if any((out.path, out.digest) in held for out in receipt.outs)
        }

    def every(self) -> dict[str, Receipt]:
        return self._read(self._known)

    def _read(self, names: Iterable[str]) -> dict[str, Receipt]:
        receipts = {}
        for name in sorted(names):
            path = f"{layout.RECEIPTS}/{name}"
            if name not in self._parsed:
                if (content := self._unparsed.pop(name, None) or self._tree.read(path)) is None:
                    continue
                self._parsed[name] = store.parse(content, path, Receipt)
            receipts[name] = self._parsed[name]
        return receipts

    def save_index(self) -> None:
        if self._unindexed >= _MOST_UNINDEXED:
            lines = (f"{name} {key}\n" for name, key in self._index.items() if " " not in name)
            atomic.write(self._tree.root / _INDEX, "".join(lines).encode())


def without_private_metrics(receipt: Receipt, snapshot: Snapshot) -> Receipt:
    """Earlier releases stored the values of every metrics file, and a file can become private."""
    if not receipt.metrics or snapshot.open_metrics.issuperset(receipt.metrics):
        return receipt
    files = (file for file in receipt.metrics if file in snapshot.open_metrics)
    return structs.replace(receipt, metrics={file: receipt.metrics[file] for file in files})


def holding(snapshot: Snapshot, more: dict[str, Receipt]) -> Snapshot:
    """Add receipts to a snapshot. Those of format 1 are noted as older than the plugin."""
    if not more:
        return snapshot
    added = (without_private_metrics(receipt, snapshot) for receipt in more.values())
    receipts = {receipt.id: receipt for receipt in (*added, *snapshot.receipts)}
    return structs.replace(
        snapshot,
        receipts=tuple(sorted(receipts.values(), key=lambda receipt: receipt.time)),
        receipt_files={receipt.id: name for name, receipt in more.items()} | snapshot.receipt_files,
        withheld_runs=snapshot.withheld_runs
        | {r.id for r in more.values() if not snapshot.open_metrics.issuperset(r.metrics)},
        early_runs=snapshot.early_runs | {r.id for r in more.values() if r.version == 1},
    )


class Kept:
    """The receipts in this clone's own folder, which has all its runs, by signature."""

    def __init__(self, root: Path) -> None:
        # A temporary experiment runs in a copy below .dvc/tmp, and uses its parent's folder.
        above = (path for path in reversed(root.parents) if path.parts[-2:] == (".dvc", "tmp"))
        self.folder = next((path.parents[1] for path in above), root) / layout.KEPT
        self._tree = Workspace(self.folder)

    def of(self, signature: str) -> dict[str, Receipt]:
        """Give the receipts with a signature by their files' names, oldest first."""
        receipts = {}
        for name in store.names(self._tree, signature):
            with suppress(InputError):  # Nobody can restore a damaged one, so it must stop nothing.
                receipts[name] = store.read(self._tree, f"{signature}/{name}", Receipt)
        return dict(sorted(receipts.items(), key=lambda pair: pair[1].time))

    def every(self) -> dict[str, Receipt]:
        signatures = self._tree.list(".").folders
        return {name: r for signature in signatures for name, r in self.of(signature).items()}

    def mark(self, signature: str, name: str) -> Path:
        """Give the empty file which says that a receipt must not be shared a second time."""
        return self.folder / signature / f"{name}.shared"

    def better(self, snapshot: Snapshot) -> dict[str, tuple[Receipt, bool]]:
        """Find the receipts that have fewer flaws than those which a snapshot's entries cite.

        Each comes with whether its entry is from before adoption, and so needs no receipt. Such a
        one counts only once. Otherwise it would follow the user to every branch that has the
        entry, and stand in the way of a merge.
        """
        records, better = Records(snapshot), {}
        flaws = records.runs.flaws
        for entry in snapshot.entries if self.folder.is_dir() else ():
            shared, _ = records.runs.cited(entry)
            if (shared and not any(flaws(shared))) or not (kept := self.of(entry.signature)):
                continue
            is_early = shared.id in snapshot.early_runs if shared else records.of(entry).is_adopted
            if is_early:
                kept = {n: r for n, r in kept.items() if not self.mark(entry.signature, n).exists()}
            best, _ = Runs(kept.values(), snapshot.config.require).cited(entry)
            if best and not (shared and flaws(best) >= flaws(shared)):
                better[next(name for name in kept if kept[name] is best)] = best, is_early
        return better

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        if not (more := {name: receipt for name, (receipt, _) in self.better(snapshot).items()}):
            return snapshot
        ids = frozenset(receipt.id for receipt in more.values())
        return structs.replace(holding(snapshot, more), kept_runs=ids)


class Known:
    """The shared receipts and this clone's own, of which the first are read only when needed."""

    def __init__(self, root: Path) -> None:
        self._root, self.kept = root, Kept(root)

    @cached_property
    def shared(self) -> Shared:
        return Shared(Workspace(self._root))

    def judging(self, entry: Stage | None) -> Receipt | None:
        """Give the receipt that an entry is judged by, unless `backfill` has cleared it."""
        if not entry:
            return None
        known = self.shared.of([entry]) | self.kept.of(entry.signature)
        receipt, reproduced = Runs(sorted(known.values(), key=lambda r: r.time)).cited(entry)
        return None if reproduced else receipt


def every(root: Path) -> dict[str, Receipt]:
    """Give all receipts that this clone has, also those of failed and superseded runs."""
    return Kept(root).every() | Shared(Workspace(root)).every()
