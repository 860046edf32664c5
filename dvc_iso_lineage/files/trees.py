"""One view of a project's files, with two sides: the workspace and a Git revision."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple, Protocol

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.model.paths import folder_of, resolve

MAX_FILE_SIZE = 64 * 2**20
# How many names are read from directories that stages depend on, in search of DVC files.
MAX_DATA_NAMES = 5000


class Listing(NamedTuple):
    folders: list[str]
    files: list[str]


class Tree(Protocol):
    def read(self, path: str) -> bytes | None: ...

    def exists(self, path: str) -> bool: ...

    def list(self, folder: str, holds_data: bool = False) -> Listing:
        """List a folder by name. One that `holds_data` may be listed for its DVC files alone."""


def find_root(start: Path) -> Path:
    start = start.resolve()
    return next((each for each in (start, *start.parents) if (each / ".dvc").is_dir()), start)


def _refuse_size(path: str, size: int) -> None:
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
                _refuse_size(path, size)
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
                return self._indexed.get(folder, Listing([], []))
        return Listing(
            sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False)),
            sorted(entry.name for entry in entries if not entry.is_dir()),
        )

    @cached_property
    def _indexed(self) -> dict[str, Listing]:
        return _listings(git.tracked_files(self.root, "*.dvc", "*dvc.yaml", "*ignore"))


class Revision:
    def __init__(self, blobs: dict[str, str], requests: IO[bytes], answers: IO[bytes]) -> None:
        self._blobs, self._requests, self._answers = blobs, requests, answers
        self._listings = _listings(blobs)

    def read(self, path: str) -> bytes | None:
        if path not in self._blobs:
            return None
        self._requests.write(f"{self._blobs[path]}\n".encode())
        self._requests.flush()
        header = self._answers.readline().split()
        if header[1:2] != [b"blob"]:
            raise InputError(path, "is missing from Git's objects", "Run `git fetch`.")
        size = int(header[2])
        _refuse_size(path, size)
        return self._answers.read(size + 1)[:-1]

    def exists(self, path: str) -> bool:
        return path in self._blobs or path in self._listings

    def list(self, folder: str, holds_data: bool = False) -> Listing:
        return self._listings.get(folder, Listing([], []))


@contextmanager
def revision(root: Path, commit: str) -> Iterator[Revision]:
    """Open a commit, with no checkout."""
    table = git.ask(root, "ls-tree", "-r", "-z", commit)
    if table is None:
        raise LineageError(f"Git cannot read the commit {commit}. Run `git fetch`.")
    rows = (row.split("\t", 1) for row in table.split("\0")[:-1])
    about = {path: facts.split() for facts, path in rows}
    blobs = {path: name for path, (mode, _, name) in about.items() if mode.startswith("100")}
    pipe = subprocess.PIPE
    with subprocess.Popen(["git", "cat-file", "--batch"], cwd=root, stdin=pipe, stdout=pipe) as cat:
        assert cat.stdin
        assert cat.stdout
        for path, (mode, _, name) in about.items():
            if mode == "120000":  # A link, such as a params.yaml that pipelines share.
                link = Revision({path: name}, cat.stdin, cat.stdout).read(path) or b""
                if target := blobs.get(resolve(folder_of(path), os.fsdecode(link))):
                    blobs[path] = target
        yield Revision(blobs, cat.stdin, cat.stdout)
