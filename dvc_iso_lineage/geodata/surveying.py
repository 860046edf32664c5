"""Store what GDAL reads from the data by content hash, so that a clone without data can use it."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage.files import store
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.geodata import files
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, can_hash
from dvc_iso_lineage.model.geodata import Geodata, Survey, combined, unplaced
from dvc_iso_lineage.project import storing
from dvc_iso_lineage.project.dvcfiles import dvc_internals, hashing
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import path_of

_DIRECTORIES = (HashKind.DIRECTORY, HashKind.LEGACY_DIRECTORY)


class Item(NamedTuple):
    """A unit of data to read: a file with its locked sidecars, a directory, or a part of one."""

    entries: tuple[Entry, ...]
    within: str = ""

    @property
    def path(self) -> str:
        return "/".join(filter(None, (self.entries[0].path, self.within)))

    @property
    def content(self) -> tuple[Hash, ...]:
        return tuple(entry.hash for entry in self.entries if entry.hash)

    @property
    def is_directory(self) -> bool:
        return any(each.kind in _DIRECTORIES for each in self.content)

    @property
    def may_be_geodata(self) -> bool:
        """Whether the item may be geodata, so that a box that leaves it out could be too small."""
        return files.is_geodata_by_name(self.path) or (
            self.is_directory and not os.path.splitext(self.within)[1]
        )


def item(entry: Entry, beside: dict[str, Entry]) -> Item:
    sidecars = (beside[path] for path in files.sidecars(entry.path) if path in beside)
    return Item((entry, *sidecars))


def _unread(suffix: str) -> Geodata:
    return unplaced(f"is in a format that is not read ({suffix})")


class Surveys:
    def __init__(self, project: Project, progress: hashing.Progress | None = None) -> None:
        self._project, self._progress = project, progress
        self._tried: set[Item] = set()
        self.written: list[str] = []

    @cached_property
    def _known(self) -> dict[tuple[tuple[Hash, ...], str], Geodata]:
        # Two branches may have read the same bytes with different GDAL versions. The stored file
        # whose name sorts last wins.
        stored = store.read_all(Workspace(self._project.root), layout.GEODATA, Survey)
        return {(each.content, each.within): each.found for each in stored.values()}

    def of(self, each: Item) -> Geodata | None:
        if suffix := files.unread_by_name(each.path):
            return _unread(suffix)
        return self._known.get((each.content, each.within))

    def take(self, items: Iterable[Item], note_absence: bool) -> None:
        """Read and store each item that is not yet known, if its bytes on disk match the lock.

        With `note_absence`, also hash a directory with no geodata, and store that it has none.
        """
        new = (each for each in items if each not in self._tried and self.of(each) is None)
        groups = {each: self._datasets(each) for each in new if all(map(can_hash, each.entries))}
        wanted = [e for e in groups if groups[e] or (note_absence and e.is_directory)]
        self._tried.update(wanted)
        requests = [hashing.like(entry) for each in wanted for entry in each.entries]
        here = hashing.hash_all(self._project.root, requests, self._progress) if requests else {}
        for each in wanted:
            now = [here.get(hashing.like(entry)) for entry in each.entries]
            is_locked = [e and e.digest for e in now] == [e.digest for e in each.entries]
            if is_locked and self.of(each) is None:
                self._keep(each, groups[each])

    def _datasets(self, each: Item) -> list[list[str]]:
        """List each of the item's geodata files that is on disk, with its sidecars."""
        if not (each.is_directory or files.format_of(each.path) or files.is_parquet(each.path)):
            return []
        root = self._project.root
        paths = [os.path.normpath(root / entry.path) for entry in each.entries]
        if each.is_directory and os.path.isdir(paths[0]):
            paths = sorted(dvc_internals.file_finder(root)(root / paths[0]))
        part, hashed = os.path.normpath(root / each.path), set(paths)
        return [
            [path, *(sidecar for sidecar in files.sidecars(path) if sidecar in hashed)]
            for path in paths
            if path == part or path.startswith(part + os.sep)
            if os.path.isfile(path) and (files.unread(path) or files.is_geodata(path))
        ]

    def _keep(self, each: Item, datasets: list[list[str]]) -> None:
        try:
            found = combined([*self._read(datasets)])
        except ValueError as error:
            self._project.warn(str(error))
            return
        masked = (self._project.mask.text(crs) if "[" in crs else crs for crs in found.crs)
        found = structs.replace(found, crs=tuple(masked))
        survey = Survey(content=each.content, within=each.within, found=found)
        self.written += storing.add(self._project, layout.GEODATA, [survey])
        self._known[each.content, each.within] = found

    def _read(self, datasets: list[list[str]]) -> Iterator[Geodata]:
        for paths in datasets:
            if suffix := files.unread(paths[0]):
                yield _unread(suffix)
                continue
            from dvc_iso_lineage.geodata import gdal

            try:
                yield gdal.read(paths)
            except ValueError as error:
                raise ValueError(
                    f"{path_of(self._project, paths[0])} was not read: {error}"
                ) from None
