"""Store what is read from the data by content hash, so that a clone without data can use it."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage.errors import LineageError, log
from dvc_iso_lineage.files import store
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.geodata import files, formats
from dvc_iso_lineage.geodata.progress import Meter
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, can_hash
from dvc_iso_lineage.model.geodata import Geodata, Survey, combined, unread
from dvc_iso_lineage.project import opening
from dvc_iso_lineage.project.dvcfiles import dvc_internals, hashing
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import path_of
from dvc_iso_lineage.text.language import say

_DIRECTORIES = (HashKind.DIRECTORY, HashKind.LEGACY_DIRECTORY)
# Above this many bytes, we go by DVC's saved hash, which holds while size and file time do.
_LARGE = 2**28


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
        return any(content.kind in _DIRECTORIES for content in self.content)

    @property
    def may_be_geodata(self) -> bool:
        """Whether the item may be geodata, so that a box that leaves it out could be too small."""
        return self.is_likely_geodata or len(self.entries) > 1 or not formats.is_plain(self.path)

    @property
    def is_likely_geodata(self) -> bool:
        has_sidecars = len(self.entries) > 1 and bool(formats.candidates(self.path))
        return (
            formats.is_read_by_name(self.path)
            or has_sidecars
            or (self.is_directory and not os.path.splitext(self.within)[1])
        )


def item(entry: Entry, beside: dict[str, Entry]) -> Item:
    sidecars = (beside[path] for path in files.sidecars(entry.path) if path in beside)
    return Item((entry, *sidecars))


class Surveys:
    def __init__(self, project: Project, progress: hashing.Progress | None = None) -> None:
        self._project, self._progress = project, progress
        self._tried: set[Item] = set()
        # The items that are on disk as the lock has them, and yet could not be read.
        self.damaged: set[Item] = set()
        self._written = 0

    @cached_property
    def _known(self) -> dict[tuple[tuple[Hash, ...], str], Survey]:
        # The newest format wins. Two branches may also have read the same bytes with different GDAL
        # versions, and then the file whose name sorts last wins.
        stored = store.read_all(Workspace(self._project.root), layout.GEODATA, Survey).values()
        return {
            (survey.content, survey.within): survey
            for survey in sorted(stored, key=lambda s: s.version)
        }

    def of(self, item: Item) -> Geodata | None:
        if survey := self._known.get((item.content, item.within)):
            return survey.found
        # A header beside it may make it a format that is read.
        kind = None if item.entries[1:] else formats.unread_by_name(item.path)
        return formats.not_read(kind) if kind else None

    def is_outdated(self, item: Item) -> bool:
        """Say whether its facts are from a reader that could be wrong."""
        survey = self._known.get((item.content, item.within))
        return bool(survey and survey.version < Survey.FORMAT)

    def _is_due(self, item: Item) -> bool:
        return (item.content, item.within) not in self._known or self.is_outdated(item)

    def take(self, items: Sequence[Item], note_absence: bool) -> None:
        """Read and store each item that is not yet known, if its bytes on disk match the lock.

        With `note_absence`, also store that an item has no geodata, if a clone without the data
        would otherwise have to doubt the box of the rest.
        """
        new = (item for item in items if item not in self._tried and self._is_due(item))
        groups = {item: self._datasets(item) for item in new if all(map(can_hash, item.entries))}
        has_geodata = any(groups.values()) or bool({*map(self.of, items)} - {None, Geodata()})

        def is_wanted(item: Item) -> bool:
            if self.of(item):  # By an older reader, or by the name of a format that is not read.
                return self.is_outdated(item) or any(dataset.form for dataset in groups[item])
            is_in_doubt = item.is_directory or (has_geodata and item.may_be_geodata)
            return bool(groups[item]) or (note_absence and is_in_doubt)

        wanted = [*filter(is_wanted, groups)]
        self._tried.update(wanted)
        unchanged = self._unchanged([entry for item in wanted for entry in item.entries])
        # Those without geodata come first, as they need no library that may be missing.
        for item in sorted(wanted, key=lambda item: bool(groups[item])):
            if unchanged.issuperset(item.entries) and self._is_due(item):
                self._keep(item, groups[item])

    def try_to_take(self, items: Sequence[Item], note_absence: bool, needed: bool) -> str | None:
        """As `take`, but if the `geo` extra is absent and not `needed`, return a warning."""
        try:
            self.take(items, note_absence)
        except LineageError as error:
            is_known = all(self.of(item) for item in items if item in self._tried)
            if (needed and not is_known) or not isinstance(error.__cause__, ModuleNotFoundError):
                raise
            return f"Nothing was read from the geodata. {error}"
        return None

    def log_written(self) -> None:
        if self._written:
            log.info("Wrote %s to %s.", say("count.file", count=self._written), layout.GEODATA)

    def _unchanged(self, entries: list[Entry]) -> set[Entry]:
        """Find the entries that are on disk as they are in the lock."""
        root, has_dvc = self._project.root, (self._project.root / ".dvc").is_dir()
        large = [entry for entry in entries if has_dvc and (entry.size or 0) > _LARGE]
        saved = dvc_internals.saved_hashes(root, map(hashing.like, large)) if large else {}
        unchanged = {entry for entry in large if saved.get(entry.path) == entry.digest}
        others = [entry for entry in entries if entry.path not in saved]
        here = hashing.hash_all(root, map(hashing.like, others), self._progress) if others else {}
        pairs = ((entry, here.get(hashing.like(entry))) for entry in others)
        return unchanged | {entry for entry, now in pairs if now and now.digest == entry.digest}

    def _datasets(self, item: Item) -> list[files.Dataset]:
        """List the item's geodata that is on disk."""
        root = self._project.root
        paths = [os.path.normpath(root / entry.path) for entry in item.entries]
        if item.is_directory and os.path.isdir(paths[0]):
            paths = sorted(dvc_internals.file_finder(root)(root / paths[0]))
        return [*files.datasets(paths, os.path.normpath(root / item.path))]

    def _keep(self, item: Item, datasets: list[files.Dataset]) -> None:
        try:
            geodata = combined([*self._read(datasets)])
        except ValueError as error:
            self._project.warn(str(error))
            self.damaged.add(item)
            # It is tried again next time, unless a clone would then go by its name or by old facts.
            if item.may_be_geodata and not self.is_outdated(item):
                return
            geodata = unread("could not be read")
        masked = (self._project.mask.text(crs) if "[" in crs else crs for crs in geodata.crs)
        geodata = structs.replace(geodata, crs=tuple(masked))
        survey = Survey(content=item.content, within=item.within, found=geodata)
        opening.add_metadata(self._project, layout.GEODATA, [survey])
        self._written += 1
        self._known[item.content, item.within] = survey

    def _read(self, datasets: list[files.Dataset]) -> Iterator[Geodata]:
        sizes = [os.path.getsize(dataset.paths[0]) or 1 for dataset in datasets]
        meter = Meter(self._progress, sum(sizes))
        with meter.part(sum(sizes)):  # So the bar ends, even if a dataset cannot be read.
            for dataset, size in zip(datasets, sizes, strict=True):
                try:
                    with meter.part(size) as advance:
                        yield files.read(dataset, advance)
                except ValueError as error:
                    path = path_of(self._project, dataset.paths[0])
                    raise ValueError(f"{path} was not read: {error}") from None
