"""Resolve, compare and match paths, without reading the disk."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

from dvc_iso_lineage.model.content import is_absolute, is_url, parents

# --- Resolve paths and find overlapping ones, in the way that DVC does.

Item = TypeVar("Item")


@lru_cache(maxsize=2**16)
def resolve(wdir: str, path: str) -> str:
    """Make a path relative to the project root. Backslashes separate too, as in a Windows lock."""
    if is_url(path):
        return path if "?" in path else path.rstrip("/")
    path = path.replace("\\", "/")
    return posixpath.normpath(path if is_absolute(path) else f"{wdir}/{path}")


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def join(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def within(folder: str, path: str) -> str:
    """Give a path from a folder, or an empty string if it is not inside that folder."""
    if folder == ".":
        return path
    return path[len(folder) + 1 :] if path.startswith(f"{folder}/") else ""


def folded(
    paths: Iterable[str], is_one: Callable[[str, list[str]], bool], depths: range
) -> dict[str, list[str]]:
    """Group paths under each folder that `is_one` with what it holds, the deepest folders first."""
    groups = {path: [path] for path in paths}
    for depth in reversed(depths[: max((path.count("/") for path in groups), default=0)]):
        below = defaultdict(list)
        for path in groups:
            if len(parts := path.split("/", depth)) > depth:
                below[path[: -len(parts[-1]) - 1]].append(path)
        for folder, inside in below.items():
            if is_one(folder, inside):
                groups[folder] = [file for path in inside for file in groups.pop(path)]
    return groups


class _HasPath(Protocol):
    @property
    def path(self) -> str: ...


Placed = TypeVar("Placed", bound=_HasPath)


class PathIndex(Generic[Item]):
    """Items indexed by path, to find those at, above or inside a given path."""

    def __init__(self, items: Iterable[tuple[str, Item]]) -> None:
        self._at: dict[str, list[Item]] = defaultdict(list)
        self._below: dict[str, list[Item]] = defaultdict(list)
        for path, item in items:
            self._at[path].append(item)
            for folder in parents(path):
                self._below[folder].append(item)

    @staticmethod
    def of(paths: Iterable[str]) -> "PathIndex[str]":
        return PathIndex((path, path) for path in paths)

    @staticmethod
    def by_path(items: Iterable[Placed]) -> "PathIndex[Placed]":
        return PathIndex((item.path, item) for item in items)

    def at(self, path: str) -> list[Item]:
        return self._at.get(path, [])

    def holding(self, path: str) -> list[Item]:
        """Return the items at the path, or at a directory that contains it."""
        return [item for above in (path, *parents(path)) for item in self._at.get(above, ())]

    def within(self, path: str) -> list[Item]:
        return self._below.get(path, [])

    def overlapping(self, path: str) -> list[Item]:
        return self.holding(path) + self.within(path)


# --- Find which of many paths and wildcards match a path, without trying each.

_WILD = re.compile(r"[*?]|\[.*\]", re.DOTALL)


class Wildcards:
    """Each wildcard is indexed by its rarest fixed piece, which any path that it matches holds."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._places = {pattern: place for place, pattern in enumerate(patterns)}
        pieces = {place: _WILD.split(place) for place in self._places if _WILD.search(place)}
        counts = Counter(piece for group in pieces.values() for piece in group)
        self._by_piece = defaultdict[str, list[str]](list)
        for pattern, group in pieces.items():
            self._by_piece[min(group, key=counts.__getitem__)].append(pattern)
        self._lengths = {*map(len, self._by_piece)}

    def matching(self, path: str) -> list[str]:
        """List the patterns that match, in their order, except that the path itself is last."""
        parts = {path[at : at + n] for n in self._lengths for at in range(len(path) - n + 1)}
        likely = (pattern for part in parts for pattern in self._by_piece.get(part, ()))
        matches = [pattern for pattern in likely if pattern != path and fnmatchcase(path, pattern)]
        return sorted(matches, key=self._places.__getitem__) + (
            [path] if path in self._places else []
        )
