"""Note what a directory held, where one stage writes or reads all of it and another only a part.

The lock has one hash for the directory and one for the part. Nothing in it ties the two together.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from dvc_iso_lineage.model.content import Entry, Hash, HashKind, parents
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Snapshot, Stage
from dvc_iso_lineage.project.dvcfiles import dvc_internals
from dvc_iso_lineage.project.dvcfiles.cache import Cache


class Directories:
    def __init__(self, root: Path, snapshot: Snapshot) -> None:
        self._cache = Cache(root)
        self._listing = cache(self._read_listing)
        self._outputs: dict[str, Entry] = {}
        for stage in snapshot.stages.values():
            if stage.id in snapshot.definitions:
                self.locked(stage)
        paths = {path for each in snapshot.definitions.values() for path in each.deps}
        self._read = PathIndex((path, path) for path in sorted(paths))
        paths = {path for each in snapshot.definitions.values() for path in each.outs}
        self._written = PathIndex((path, path) for path in sorted(paths))

    def locked(self, stage: Stage) -> None:
        self._outputs |= {out.path: out for out in stage.outs}

    def of(self, stage: Stage, used: Mapping[str, Iterable[tuple[str, str]]]) -> tuple[Entry, ...]:
        """`used` lists the files of the stage's own directories, which DVC has yet to cache."""
        own = cache(lambda path: _indexed(used[path]))
        parts = {out.path: [*self._read.within(out.path)] for out in stage.outs}
        for dep in stage.deps:
            for folder in (each for each in parents(dep.path) if each in self._outputs):
                parts.setdefault(folder, []).append(dep.path)
        outputs = (self._outputs[path] for path in sorted(parts) if parts[path])
        written = used.keys() & {out.path for out in stage.outs}
        found = [
            _with(e, parts[e.path], own(e.path) if e.path in written else self._listing(e))
            for e in outputs
        ]
        for dep in (each for each in stage.deps if each.path in used):
            if inside := [path for path in self._written.within(dep.path) if path != dep.path]:
                found.append(_with(dep, inside, own(dep.path)))
        return tuple(found)

    def _read_listing(self, directory: Entry) -> PathIndex[tuple[str, str]]:
        """DVC keeps the list of a directory's files in its cache, unless that is turned off."""
        is_current = directory.hash and directory.hash.kind == HashKind.DIRECTORY
        found = self._cache.listing(directory) if is_current else None
        return _indexed((found or {}).items())


def _indexed(files: Iterable[tuple[str, str]]) -> PathIndex[tuple[str, str]]:
    return PathIndex((name, (name, md5)) for name, md5 in files)


def _with(directory: Entry, parts: list[str], listing: PathIndex[tuple[str, str]]) -> Entry:
    names = (part.removeprefix(f"{directory.path}/") for part in parts)
    files = (Entry(name, found) for name in names if (found := _hash_in(listing, name)))
    return Entry(directory.path, directory.hash, files=(*files,))


def _hash_in(listing: PathIndex[tuple[str, str]], name: str) -> Hash | None:
    if inside := listing.within(name):
        files = ((path.removeprefix(f"{name}/"), md5) for path, md5 in inside)
        return Hash(HashKind.DIRECTORY, dvc_internals.directory_md5(files))
    return next((Hash(HashKind.MD5, md5) for _, md5 in listing.holding(name)), None)
