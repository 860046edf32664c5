"""Hash the workspace, and find contents in DVC's cache."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from dvc_iso_lineage.model.content import Entry, Hash, HashKind, can_hash, is_url
from dvc_iso_lineage.project.dvcfiles import dvc_internals

# --- DVC's cache of file contents.


class _Listed(msgspec.Struct):
    relpath: str
    md5: str


class Cache:
    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _folder(self) -> Path:
        """The cache folder in DVC's settings. This follows dvc/cachemgr.py, and takes 0.15 s."""
        settings = dvc_internals.config(self._root)
        remote = settings["remote"].get(settings["cache"].get("local"), {})
        return Path(remote.get("url") or settings["cache"].get("dir") or self._root / ".dvc/cache")

    def file_of(self, entry: Entry) -> Path | None:
        """Find a file by its hash. The caller checks the bytes."""
        md5 = entry.digest or ""
        if not md5.removesuffix(".dir").isalnum():
            return None
        name = f"{md5[:2]}/{md5[2:]}"
        # Try the default folder first, which usually avoids loading DVC's settings.
        return _find(self._root / ".dvc/cache", name) or _find(self._folder, name)

    def listing(self, directory: Entry) -> dict[str, str] | None:
        """Give the md5 of each file in a directory, unless the cache lacks a sound list of them."""
        with suppress(msgspec.DecodeError):
            if file := self.file_of(directory):
                rows = msgspec.json.decode(file.read_bytes(), type=list[_Listed])
                return {row.relpath: row.md5 for row in rows}
        return None

    def is_in_use(self) -> bool:
        """Say whether DVC has ever put data into this clone."""
        # A cache elsewhere may be shared, so it counts only once DVC has run in this clone.
        has_run = (self._root / ".dvc/tmp").is_dir()
        return (self._root / ".dvc/cache").is_dir() or (has_run and self._folder.is_dir())


def _find(folder: Path, name: str) -> Path | None:
    """Look in the layout of DVC 3, then in that of DVC 2."""
    return next(filter(Path.is_file, (folder / "files/md5" / name, folder / name)), None)


# --- Hash the workspace as DVC does, but always read the bytes. DVC's shortcut trusts file times.

# Called with the bytes just read and the total bytes to read. Several threads may call it.
Progress = Callable[[int, int], None]

# Smaller files are hashed serially, because threads would cost more than they gain.
LARGE_FILE = 2**20


class Request(NamedTuple):
    path: str
    legacy: bool = False


def like(entry: Entry) -> Request:
    """Build a request for the entry's path, with the same kind of hash as the entry has."""
    return Request(entry.path, bool(entry.hash and entry.hash.is_legacy))


def md5_of(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def hash_all(
    root: Path, requests: Iterable[Request], progress: Progress | None = None
) -> dict[Request, Entry]:
    """Hash files and directories, reading each file once. Absent and remote paths are left out."""
    finder = cache(lambda: dvc_internals.file_finder(root))
    members: dict[Request, list[str]] = {}
    places = {
        request: os.path.normpath(root / request.path)
        for request in requests
        if not is_url(request.path)
    }
    for request, place in places.items():
        if os.path.isdir(place):
            members[request] = [file for file in finder()(Path(place)) if os.path.isfile(file)]
        elif os.path.isfile(place):
            members[request] = [place]
    sizes = {(f, r.legacy): os.path.getsize(f) for r, files in members.items() for f in files}
    md5s = _md5s(sizes, progress)

    def entry(request: Request, files: list[str]) -> Entry:
        place, legacy = places[request], request.legacy
        size = sum(sizes[file, legacy] for file in files)
        if files == [place]:
            kind = HashKind.LEGACY_MD5 if legacy else HashKind.MD5
            return Entry(request.path, Hash(kind, md5s[place, legacy]), size)
        listing = ((f[len(place) + 1 :].replace(os.sep, "/"), md5s[f, legacy]) for f in files)
        kind = HashKind.LEGACY_DIRECTORY if legacy else HashKind.DIRECTORY
        return Entry(
            request.path, Hash(kind, dvc_internals.directory_md5(listing)), size, len(files)
        )

    return {request: entry(request, files) for request, files in members.items()}


def on_disk(
    root: Path, entries: Iterable[Entry], progress: Progress | None = None
) -> dict[Entry, Entry | None]:
    """Give what each entry's path holds now, by the entry's own kind of hash."""
    requests = {entry: like(entry) for entry in entries}
    hashed = hash_all(root, requests.values(), progress)
    return {entry: hashed.get(request) for entry, request in requests.items()}


def unchanged(root: Path, entries: Iterable[Entry]) -> set[Entry]:
    pairs = on_disk(root, filter(can_hash, entries)).items()
    return {entry for entry, now in pairs if now and now.digest == entry.digest}


def _md5s(
    sizes: dict[tuple[str, bool], int], progress: Progress | None
) -> dict[tuple[str, bool], str]:
    total = sum(sizes.values())

    def report(count: int) -> None:
        if progress and count:
            progress(count, total)

    def md5(job: tuple[str, bool]) -> str:
        path, legacy = job
        with open(path, "rb", buffering=-1 if legacy else 0) as file:
            if not legacy:
                return md5_in(file, sizes[job], report)
            of_dvc_2 = dvc_internals.legacy_md5(file)
        report(sizes[job])
        return of_dvc_2

    small = {job: md5(job) for job, size in sizes.items() if size < LARGE_FILE}
    large = [job for job in sizes if job not in small]
    from concurrent.futures import ThreadPoolExecutor  # `emit` never gets here.

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return small | dict(zip(large, pool.map(md5, large), strict=True))


def md5_in(file: Any, size: int, report: Callable[[int], None] = lambda _: None) -> str:
    """Compute DVC 3's plain MD5. Importing DVC's code would add a quarter of a second."""
    md5 = hashlib.md5(usedforsecurity=False)
    buffer = memoryview(bytearray(min(size + 1, 2**18)))  # Small enough to stay in the CPU's cache.
    while count := file.readinto(buffer):
        md5.update(buffer[:count])
        report(count)
    return md5.hexdigest()
