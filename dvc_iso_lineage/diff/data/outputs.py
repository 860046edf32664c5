"""Compare the datasets in changed outputs, and say which could not be compared and why."""

import errno
import os
import posixpath
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dvc_iso_lineage.diff.causes import Side
from dvc_iso_lineage.diff.data import datasets
from dvc_iso_lineage.diff.data.contents import Contents, Table
from dvc_iso_lineage.diff.data.versions import File, Versions, link
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files.trees import MAX_FILE_SIZE
from dvc_iso_lineage.geodata import files, formats
from dvc_iso_lineage.geodata.progress import Meter
from dvc_iso_lineage.graph import sidecars
from dvc_iso_lineage.model.changes import DataChange
from dvc_iso_lineage.model.content import Entry, can_hash, parents
from dvc_iso_lineage.model.finding import Command
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.text.language import say

# The files of one version of a dataset, by their paths.
Members = dict[str, File]


class _NotCompared(Exception):
    """Its arguments are the reason, and the command that would help."""


class _Pair(NamedTuple):
    # The main file, or the folder of a store.
    path: str
    old: Members
    new: Members

    @property
    def changed(self) -> list[str]:
        was, now = ({(p, f.entry.digest) for p, f in side.items()} for side in (self.old, self.new))
        return sorted({path for path, _ in was ^ now})


def _datasets(members: Members) -> dict[str, Members]:
    """Group files by their names: a store with all that it holds, and a file with its sidecars."""
    stores = files.stores(members)
    groups: dict[str, Members] = defaultdict(dict)
    for path, file in members.items():
        within = (folder for folder in parents(path) if len(folder) >= len(file.output.path))
        store = min(stores.keys() & within, key=len, default=None)
        groups[store or path][path] = file
    attached: set[str] = set()
    for path in groups.keys() & members.keys():
        if formats.suffix_of(path) not in sidecars.SUFFIXES:
            beside = {one: members[one] for one in datasets.sidecars(path) if one in members}
            groups[path] |= beside
            attached |= beside.keys()
    return {path: group for path, group in groups.items() if path not in attached}


class Outputs:
    def __init__(
        self, root: Path, start: Path, stack: ExitStack, progress: hashing.Progress | None
    ) -> None:
        self._root, self._start, self._progress = root, start, progress
        self._versions = Versions(root, stack, progress)
        # The columns of every version in which rows were sought.
        self.columns: set[str] = set()
        self._matches: dict[object, dict[str, Table]] = {}

    def compare(self, old: Side, new: Side, key: Sequence[str]) -> dict[str, DataChange]:
        """Compare each output that changed. One that came or went has nothing to compare with."""
        before, after = (_outputs(side) for side in (old, new))
        same = {
            path
            for path in before.keys() & after.keys()
            if before[path].digest == after[path].digest
        }
        results: dict[str, DataChange] = {}
        sides: list[Members] = [{}, {}]
        for path in sorted({*before, *after}):
            outs = before.get(path), after.get(path)
            if (outs[0] or after[path]).is_directory and (path in same or not all(outs)):
                continue
            try:
                listed = [
                    self._files(out, side) for out, side in zip(outs, (old, new), strict=True)
                ]
            except _NotCompared as error:
                results[path] = _not_compared(path, error)
                continue
            for members, more in zip(sides, listed, strict=True):
                members.update(more)
        were, are = map(_datasets, sides)
        pairs = [
            _Pair(path, were.get(path, {}), are.get(path, {})) for path in sorted({*were, *are})
        ]
        pairs = [pair for pair in pairs if pair.changed]
        compared = self._compare_all([pair for pair in pairs if pair.old and pair.new], key)
        by_file = PathIndex((path, pair) for pair in pairs for path in pair.changed)
        for path in {*before, *after} - same - results.keys():
            inside = {pair.path: pair for pair in by_file.overlapping(path)}
            own = [compared[name] for name in inside if name in compared]
            is_folder = (before.get(path) or after[path]).is_directory and path not in compared
            if path in before and path in after and (is_folder or not own):
                results[path] = _summed(path, [*inside.values()], compared)
            elif own:  # A sidecar may belong to several files.
                results[path] = min(own, key=lambda one: (False, None, True).index(one.same_data))
        return results

    def _compare_all(self, pairs: list[_Pair], key: Sequence[str]) -> dict[str, DataChange]:
        results, placed = {}, {}
        for pair in pairs:
            try:
                placed[pair.path] = [self._places(pair.path, side) for side in pair[1:]]
            except _NotCompared as error:
                results[pair.path] = _not_compared(pair.path, error)
        sizes = {path: sum(map(_size, sides)) for path, sides in placed.items()}
        meter = Meter(self._progress, sum(sizes.values()))
        for pair in (pair for pair in pairs if pair.path in placed):
            was, now = placed[pair.path]
            try:
                with (
                    meter.part(sizes[pair.path]) as advance,
                    self._opened(pair.path, was) as old,
                    self._opened(pair.path, now) as new,
                ):
                    results[pair.path] = datasets.compare(pair.path, old, new, key, advance)
            except _NotCompared as error:
                results[pair.path] = _not_compared(pair.path, error)
        # An edit through a hard link changes the cache, and two versions may then look alike.
        for pair in (pair for pair in pairs if results[pair.path].same_data):
            sides = zip(pair[1:], placed[pair.path], strict=True)
            if not all(
                self._versions.is_sound(file, places[name])
                for members, places in sides
                for name, file in members.items()
            ):
                damaged = _NotCompared(say("data.unread.damaged"))
                results[pair.path] = _not_compared(pair.path, damaged)
        return results

    def follow(self, path: str, old: Side | None, new: Side, where: dict[str, str]) -> DataChange:
        """Compare only the rows that have some values."""
        try:
            pair = _Pair(path, self._members(path, old), self._members(path, new))
            was, now = (
                self._matching(path, side, where) if pair.changed else {} for side in pair[1:]
            )
        except _NotCompared as error:
            return _not_compared(path, error)
        # A table that is gone, or has no such row, is the other one without its rows.
        empty = {name: t._replace(batches=lambda: iter(())) for name, t in (was | now).items()}
        before, after = Contents({**empty, **was}, {}), Contents({**empty, **now}, {})
        is_one_row = all(table.length == 1 for table in (*was.values(), *now.values()))
        key = [*where] if is_one_row else []
        return datasets.compare(path, before, after, key, lambda _: None)

    def _members(self, path: str, side: Side | None) -> Members:
        members: Members = {}
        if side:
            for out in _outputs(side).values():
                if not out.is_directory or out.path in (path, *parents(path)):
                    members |= self._files(out, side)
        groups = _datasets(members)
        if path not in groups and any(name.startswith(f"{path}/") for name in members):
            raise LineageError(f"`{path}` is a directory. Give the table in it.")
        if path in members.keys() - groups.keys():
            raise LineageError(f"`{path}` only accompanies another file. Give that one.")
        return groups.get(path, {})

    def _matching(self, path: str, members: Members, where: dict[str, str]) -> dict[str, Table]:
        version = tuple(file.entry.digest for file in members.values())
        if members and version not in self._matches:
            places = self._places(path, members)
            meter = Meter(self._progress, size := _size(places))
            with meter.part(size) as advance, self._opened(path, places) as contents:
                tables = {n: t for n, t in contents.layers.items() if isinstance(t, Table)}
                if not tables:
                    raise LineageError(f"`{path}` is not a table, so --where finds no row in it.")
                from dvc_iso_lineage.diff.data import rows

                self.columns.update(name for t in tables.values() for name in rows.types_of(t))
                matches = {name: rows.matching(t, where, advance) for name, t in tables.items()}
            self._matches[version] = {name: t for name, t in matches.items() if t.length}
        return self._matches.get(version, {})

    def _files(self, output: Entry | None, side: Side) -> Members:
        members = self._versions.files(output, side.revision.commit) if output else {}
        if members is None:
            assert output
            raise self._absent(output, side.revision.commit, {output.path})
        return members

    def _places(self, path: str, members: Members) -> dict[str, Path]:
        if [*members] == [path] and not datasets.may_be_data(path):
            raise _NotCompared(say("data.unread.format"))
        places = {}
        for name, file in members.items():
            if not (place := self._versions.place(file)):
                beside = {one.output.path for one in members.values()}
                raise self._absent(file.output, file.commit, beside)
            places[name] = place
        return places

    def _absent(self, output: Entry, commit: str | None, beside: set[str]) -> _NotCompared:
        if not can_hash(output):
            return _NotCompared(say("data.unread.unhashed"))
        version = (output.digest or "")[:7]
        if self._versions.is_left_to_git(output, commit):
            return _NotCompared(say("data.unread.git", version=version, most=MAX_FILE_SIZE >> 20))
        paths = (os.path.relpath(self._root / path, self._start) for path in sorted(beside))
        options = ["--all-commits"] if commit else []
        command = Command(("dvc", "fetch", *options, *paths))
        return _NotCompared(say("data.unread.absent", version=version), command)

    @contextmanager
    def _opened(self, path: str, places: dict[str, Path]) -> Iterator[Contents]:
        start = len(path) - len(posixpath.basename(path))
        with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            try:
                links = link({name[start:]: place for name, place in places.items()}, folder)
                with datasets.opened(os.path.join(folder, path[start:]), links) as contents:
                    yield contents
            except (ValueError, OSError) as error:
                is_full = getattr(error, "errno", None) == errno.ENOSPC
                remedy = ", so set TMPDIR to a folder with more room" if is_full else ""
                raise _NotCompared(str(error).replace(folder + os.sep, "") + remedy) from error


@contextmanager
def opened(root: Path, start: Path, progress: hashing.Progress | None) -> Iterator[Outputs]:
    with ExitStack() as stack:
        yield Outputs(root, start, stack, progress)


def _outputs(side: Side) -> dict[str, Entry]:
    return {out.path: out for step in side.lineage.steps for out in step.outputs}


def _size(places: dict[str, Path]) -> int:
    return sum(place.stat().st_size for place in places.values())


def _not_compared(path: str, error: _NotCompared) -> DataChange:
    reason, *command = error.args
    return DataChange(path, not_compared=(reason,), fetch=next(iter(command), None))


def _summed(path: str, pairs: list[_Pair], compared: dict[str, DataChange]) -> DataChange:
    inside = tuple(compared[pair.path] for pair in pairs if pair.path in compared)
    added = tuple(pair.path for pair in pairs if not pair.old)
    removed = tuple(pair.path for pair in pairs if not pair.new)
    verdicts = {change.same_data for change in inside}
    same = False if added or removed or False in verdicts else None if None in verdicts else True
    return DataChange(path, same, files=inside, added=added, removed=removed)
