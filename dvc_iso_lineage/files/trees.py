"""Read a project's files from the workspace or from a Git revision, through one interface."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import GitError, InputError, LineageError
from dvc_iso_lineage.model.paths import folder_of, resolve

MAX_FILE_SIZE = 64 * 2**20
# The most names to read from data directories in search of DVC files. Then Git's index is used.
MAX_DATA_NAMES = 5000


class Listing(NamedTuple):
    folders: list[str]
    files: list[str]


class Tree(Protocol):
    root: Path

    def read(self, path: str) -> bytes | None: ...

    def exists(self, path: str) -> bool: ...

    def list(self, folder: str, holds_data: bool = False) -> Listing:
        """List a folder, sorted by name. If it `holds_data`, the list may have only DVC files."""


def find_root(start: Path) -> Path:
    start = start.resolve()
    return next((each for each in (start, *start.parents) if (each / ".dvc").is_dir()), start)


def find_project(start: Path) -> Path:
    """Find the root. At the top of a repository, where hooks run, look for it below too."""
    root = find_root(start)
    is_one = any((root / name).exists() for name in (".dvc", "dvc.yaml", "dvc.lock"))
    if is_one or not (root / ".git").exists():
        return root
    found = [path.removesuffix("/.dvc/config") for path in git.tracked_files(root, "*/.dvc/config")]
    if found[1:]:
        raise LineageError(f"There are DVC projects in {', '.join(found)}. Name one with -C.")
    return root.joinpath(*found)


def refuse_size(path: str, size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise InputError(path, f"is larger than {MAX_FILE_SIZE >> 20} MiB", "Split it.")


def _listings(paths: Iterable[str]) -> dict[str, Listing]:
    found: dict[str, Listing] = defaultdict(lambda: Listing([], []))
    for path in sorted(paths):
        folder = folder_of(path)
        is_new = folder not in found
        found[folder].files.append(path.rpartition("/")[2])
        while is_new and folder != ".":
            folder, name = folder_of(folder), folder.rpartition("/")[2]
            is_new = folder not in found
            found[folder].folders.append(name)
    return dict(found)


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root, self._root = root, str(root)
        self._allowance = MAX_DATA_NAMES

    def read(self, path: str) -> bytes | None:
        try:  # Unbuffered, which halves the system calls for each of thousands of receipts.
            with open(os.path.join(self._root, path), "rb", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                refuse_size(path, size)
                return file.read(size)
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError, ValueError):
            return None

    def exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self._root, path))

    def list(self, folder: str, holds_data: bool = False) -> Listing:
        try:
            with os.scandir(self.root / folder) as scan:
                entries = [*islice(scan, self._allowance if holds_data else None)]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return Listing([], [])
        if holds_data:
            self._allowance -= len(entries)
            if not self._allowance:
                indexed = self._indexed
                return (
                    self.list(folder) if indexed is None else indexed.get(folder, Listing([], []))
                )
        return Listing(
            sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False)),
            sorted(entry.name for entry in entries if not entry.is_dir()),
        )

    @cached_property
    def _indexed(self) -> dict[str, Listing] | None:
        """The DVC files that Git tracks. None if Git fails, and then the data has to be walked."""
        with suppress(GitError):
            return _listings(git.tracked_files(self.root, "*.dvc", "*dvc.yaml", "*ignore"))
        return None


class Revision:
    def __init__(self, root: Path, blobs: dict[str, str], read_blob: git.ReadBlob) -> None:
        self.root, self._blobs, self._read_blob = root, blobs, read_blob
        self._listings = _listings(blobs)

    def read(self, path: str) -> bytes | None:
        if path not in self._blobs:
            return None
        content = self._read_blob(self._blobs[path], partial(refuse_size, path))
        if content is None:
            raise InputError(path, "is missing from Git's objects", "Run `git fetch`.")
        return content

    def exists(self, path: str) -> bool:
        return path in self._blobs or path in self._listings

    def list(self, folder: str, holds_data: bool = False) -> Listing:
        return self._listings.get(folder, Listing([], []))


@contextmanager
def revision(root: Path, commit: str) -> Iterator[Revision]:
    """Open a commit without checking it out."""
    files = git.files_at(root, commit)
    blobs = {path: name for path, (mode, name) in files.items() if mode.startswith("100")}
    with git.blobs(root) as read_blob:
        for path, (mode, name) in files.items():
            if mode == "120000":  # A link, such as a params.yaml that pipelines share.
                link = read_blob(name, partial(refuse_size, path)) or b""
                if target := blobs.get(resolve(folder_of(path), os.fsdecode(link))):
                    blobs[path] = target
        yield Revision(root, blobs, read_blob)
