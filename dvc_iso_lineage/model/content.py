"""Paths and the hashes that DVC records for them."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Any

from msgspec import Struct, structs, to_builtins

# {file: {key: value}}, for parameters and metrics. Values are what JSON can hold.
Values = dict[str, dict[str, Any]]

# The text that replaces a secret.
MASK = "***"


class HashKind(StrEnum):
    """How a hash was computed, or which other kind of version identifier it is."""

    MD5 = "md5"
    # DVC 1 and 2 turned CRLF into LF before hashing text.
    LEGACY_MD5 = "legacy md5"
    DIRECTORY = "directory md5"
    LEGACY_DIRECTORY = "legacy directory md5"
    # Of a remote directory's tags, or of those files in a folder that a run read undeclared.
    LISTING = "listing md5"
    ETAG = "ETag"
    # A server may give the same weak ETag to different bytes (RFC 9110, section 8.8.1).
    WEAK_ETAG = "weak ETag"
    CHECKSUM = "checksum"
    VERSION_ID = "version id"
    REVISION = "Git revision"
    DATASET_VERSION = "dataset version"


class Hash(Struct, frozen=True, order=True, gc=False):
    """A hash or other version identifier, with its kind."""

    kind: HashKind
    value: str

    def __str__(self) -> str:
        return f"{self.kind} {self.value}"

    @property
    def is_weak(self) -> bool:
        return self.kind == HashKind.WEAK_ETAG

    @property
    def is_legacy(self) -> bool:
        return self.kind in (HashKind.LEGACY_MD5, HashKind.LEGACY_DIRECTORY)


class Sight(StrEnum):
    """How it is known that a run used something that dvc.yaml does not declare."""

    # A process of the stage opened it.
    SEEN = "seen"
    # Something opened it during the run, and the command or its code names it.
    INFERRED = "inferred"


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """A dependency or an output. `path` is relative to the project root, absolute, or a URL."""

    path: str
    hash: Hash | None = None
    size: int | None = None
    nfiles: int | None = None
    # Cloud-versioned directories list their files, by path; others keep that list in the cache.
    files: tuple["Entry", ...] = ()
    undeclared: Sight | None = None

    @property
    def digest(self) -> str | None:
        return self.hash.value if self.hash else None

    @property
    def is_directory(self) -> bool:
        return self.nfiles is not None or bool(self.files) or (self.digest or "").endswith(".dir")


def brief(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Keep only the paths and hashes, which is all that we store of an entry."""
    return tuple(Entry(entry.path, entry.hash) for entry in entries)


def parts(entry: Entry) -> list[Entry]:
    """Give the files that a run read of a folder if they are listed, and else the entry itself."""
    files = (structs.replace(file, path=f"{entry.path}/{file.path}") for file in entry.files)
    return [structs.replace(file, undeclared=entry.undeclared) for file in files] or [entry]


def with_files(directory: Entry, files: Iterable[Entry]) -> Entry:
    """Give a directory a listing, in the order that `matches` relies on."""
    return structs.replace(directory, files=(*sorted(files, key=lambda file: file.path),))


def same_content(one: Hash | None, other: Hash | None) -> bool | None:
    """Return whether two hashes are of the same content, or None if they cannot be compared."""
    if one is None or other is None:
        return None
    if one.value == other.value:
        return True
    return False if one.kind == other.kind else None


def is_url(path: str) -> bool:
    return "://" in path


def is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def in_project(path: str) -> bool:
    return not (is_url(path) or is_absolute(path) or path.partition("/")[0] == "..")


def parents(path: str) -> tuple[str, ...]:
    """Give the folders above a path, nearest first. For a path in the project, the last is `.`."""
    return () if path in (".", "..") else _folders(path[: path.rfind("/") + 1])


@lru_cache(maxsize=2**12)  # Many files share a folder.
def _folders(start: str) -> tuple[str, ...]:
    folders, top = [], ["."] if in_project(start) else []
    while start := start.rpartition("/")[0]:
        folders.append(start)
    return (*folders, *top)


def matches(one: Entry, other: Entry) -> bool | None:
    """Compare two entries with the same path, or a file with its entry in a directory's listing."""
    if one.path == other.path:
        return same_content(one.hash, other.hash)
    outer, inner = (one, other) if len(one.path) < len(other.path) else (other, one)
    name = inner.path.removeprefix(f"{outer.path}/")
    at = bisect_left(outer.files, name, key=lambda file: file.path)
    listed = next((file.hash for file in outer.files[at : at + 1] if file.path == name), None)
    return same_content(listed, inner.hash)


def leaves(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield nested values under dotted keys, as DVC names them. A list is one value."""
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def flat(values: dict[str, Any]) -> dict[str, Any]:
    """Give each leaf once. A key `a.b` beside a group `a` may share its name, and is numbered."""
    if dict not in map(type, values.values()):
        return values
    by_key: dict[str, Any] = {}
    for key, value in leaves(values):
        name, number = key, 1
        while name in by_key and repr(by_key[name]) != repr(value):
            number += 1
            name = f"{key} ({number})"
        by_key[name] = value
    return by_key


def encodable(value: Any) -> Any:
    r"""Spell out each lone surrogate in plain data, as in `\udcff`, because UTF-8 has none.

    JSON may hold one, and Python gives one for each byte of an argument that is not UTF-8.
    """
    if isinstance(value, dict):
        return {encodable(key): encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(encodable, value))
    is_odd = isinstance(value, str) and not value.isascii()
    return value.encode(errors="backslashreplace").decode() if is_odd else value


def strict_json(value: Any) -> Any:
    """Give plain data in which NaN and the infinities are text, as JSON has no number for them."""
    # Not msgspec's encoder, which would write them as null.
    return json.loads(json.dumps(to_builtins(value)), parse_constant=str)


_OF_CONTENT = (HashKind.MD5, HashKind.LEGACY_MD5, HashKind.DIRECTORY, HashKind.LEGACY_DIRECTORY)


def can_hash(entry: Entry) -> bool:
    """Say whether hashing a local path could confirm the entry."""
    return bool(entry.hash and entry.hash.kind in _OF_CONTENT and not is_url(entry.path))
