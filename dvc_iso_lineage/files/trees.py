"""Read a project's files from the workspace or from a Git revision, through one interface."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Protocol

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import GitError, InputError, LineageError
from dvc_iso_lineage.model.content import in_project
from dvc_iso_lineage.model.paths import folder_of, join, resolve

MAX_FILE_SIZE = 64 * 2**20
# The most names to read from data directories in search of DVC files. Then Git's index is used.
MAX_DATA_NAMES = 5000
# The mode of a folder in one of Git's trees.
_FOLDER = "40000"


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
    return next((folder for folder in (start, *start.parents) if (folder / ".dvc").is_dir()), start)


def find_project(start: Path) -> Path:
    """Find the root. At the top of a repository, where hooks run, look for it below too."""
    root = find_root(start)
    is_one = any((root / name).exists() for name in (".dvc", "dvc.yaml", "dvc.lock"))
    if is_one or not (root / ".git").exists():
        return root
    below = [path.removesuffix("/.dvc/config") for path in git.tracked_files(root, "*/.dvc/config")]
    if below[1:]:
        raise LineageError(f"There are DVC projects in {', '.join(below)}. Name one with -C.")
    return root.joinpath(*below)


def contents(tree: Tree, path: str) -> Iterator[tuple[str, bytes]]:
    """Yield a file, or each file below a folder, with its path."""
    if (content := tree.read(path)) is not None:
        yield path, content
    else:
        for name in chain(*tree.list(path)):
            yield from contents(tree, f"{path}/{name}")


def links_in(folder: str) -> Iterator[str]:
    """Yield the links at any depth in a folder on disk. This walks through the data."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                yield entry.path
            elif entry.is_dir():
                yield from links_in(entry.path)


def refuse_size(path: str, size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise InputError(path, f"is larger than {MAX_FILE_SIZE >> 20} MiB", "Split it.")


def _listings(paths: Iterable[str]) -> dict[str, Listing]:
    listings: dict[str, Listing] = defaultdict(lambda: Listing([], []))
    for path in sorted(paths):
        folder = folder_of(path)
        is_new = folder not in listings
        listings[folder].files.append(path.rpartition("/")[2])
        while is_new and folder != ".":
            folder, name = folder_of(folder), folder.rpartition("/")[2]
            is_new = folder not in listings
            listings[folder].folders.append(name)
    return dict(listings)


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
    """A commit. A folder is listed only when it is asked for, as metadata/receipts may be large."""

    def __init__(self, root: Path, commit: str, read_object: git.ReadBlob) -> None:
        self.root, self._read_object = root, read_object
        self._folders: dict[str, dict[str, tuple[str, str]]] = {}
        self._top = f"{commit}:{git.prefix(root)}"
        # An object's name has as many digits as the commit's, and half as many bytes in a tree.
        self._row = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(commit) // 2), re.DOTALL)

    def _rows(self, folder: str) -> dict[str, tuple[str, str]]:
        """Map each name in a folder to its mode and its object."""
        if folder not in self._folders:
            mode, name = (_FOLDER, self._top) if folder == "." else self._row_of(folder)
            content = self._read_object(name, None) if mode == _FOLDER else b""
            if content is None and folder != ".":  # The project's folder may be newer than this.
                raise InputError(folder, "is missing from Git's objects", "Run `git fetch`.")
            self._folders[folder] = {
                os.fsdecode(file): (kind.decode(), id.hex())
                for kind, file, id in self._row.findall(content or b"")
            }
        return self._folders[folder]

    def _row_of(self, path: str) -> tuple[str, str]:
        if not in_project(path):
            return "", ""
        return self._rows(folder_of(path)).get(path.rpartition("/")[2], ("", ""))

    def _blob(self, path: str) -> str | None:
        mode, name = self._row_of(path)
        if mode == "120000":  # A link, such as a params.yaml that pipelines share.
            link = self._read_object(name, partial(refuse_size, path)) or b""
            mode, name = self._row_of(resolve(folder_of(path), os.fsdecode(link)))
        return name if mode.startswith("100") else None

    def read(self, path: str) -> bytes | None:
        if not (name := self._blob(path)):
            return None
        content = self._read_object(name, partial(refuse_size, path))
        if content is None:
            raise InputError(path, "is missing from Git's objects", "Run `git fetch`.")
        return content

    def exists(self, path: str) -> bool:
        return path == "." or self._row_of(path)[0] == _FOLDER or bool(self._blob(path))

    def list(self, folder: str, holds_data: bool = False) -> Listing:
        rows = self._rows(folder).items()
        files = (n for n, (mode, _) in rows if mode[:3] == "100" or self._blob(join(folder, n)))
        return Listing(sorted(name for name, (mode, _) in rows if mode == _FOLDER), sorted(files))


@contextmanager
def revision(root: Path, commit: str) -> Iterator[Revision]:
    """Open a commit, by its full id, without checking it out."""
    with git.blobs(root) as read_object:
        yield Revision(root, commit, read_object)


@contextmanager
def committed(root: Path) -> Iterator[Callable[[str, str], bytes]]:
    """Give a function that reads a file by its commit and its path. An absent one is empty."""
    with git.blobs(root) as read_blob:
        yield (
            lambda commit, path: read_blob(f"{commit}:./{path}", partial(refuse_size, path)) or b""
        )
