"""Recognise what a Git checkout does to files that nobody has changed."""

import functools
import math
from contextlib import suppress
from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.files.trees import Tree, Workspace
from dvc_iso_lineage.model.content import Entry, Hash, HashKind
from dvc_iso_lineage.model.paths import PathIndex, within
from dvc_iso_lineage.project.dvcfiles import discovery, dvc_internals, hashing
from dvc_iso_lineage.project.dvcfiles.hashing import Cache

# The most bytes that are read again to see whether only line endings differ.
MAX_TEXT = 64 * 2**20

_PLACEHOLDERS = (".gitkeep", ".keep", ".gitignore", ".placeholder", ".empty", ".dvc", "readme")
LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Checkout:
    def __init__(self, root: Path, in_git: PathIndex[str] | None) -> None:
        self._root, self._in_git = root, in_git or PathIndex[str](())
        self._finder = functools.cache(lambda: dvc_internals.file_finder(root))

    def _files(self, path: str) -> list[Path]:
        place = self._root / path
        return (
            [*filter(Path.is_file, map(Path, self._finder()(place)))] if place.is_dir() else [place]
        )

    def lacks_submodule(self, path: str) -> bool:
        """A submodule that was not fetched is an empty folder, and one name in Git's index."""
        places = (self._root / file for file in self._in_git.overlapping(path))
        return any(place.is_dir() and not any(place.iterdir()) for place in places)

    def is_stand_in(self, locked: Entry, now: Entry) -> bool:
        """Say whether what is on disk only keeps the place of data that was not fetched."""
        files = self._files(now.path)
        has_fewer = now.nfiles is not None and now.nfiles < (locked.nfiles or math.inf)
        is_bare = has_fewer and all(map(_is_placeholder, files))
        return is_bare or any(map(_is_lfs_pointer, files))

    def lacks_ignored_files(self, locked: Entry, now: Entry) -> bool:
        """Say whether a folder in Git may have been hashed with files that Git ignores.

        It then has fewer files than the lock counts, and Git has each as it is on disk.
        """
        if (now.nfiles or 0) >= (locked.nfiles or 0) or not self._in_git.within(now.path):
            return False
        may_ignore = discovery.may_ignore_in(Workspace(self._root), now.path)
        if not may_ignore or git.unstaged(self._root, [now.path]):
            return False
        # If Git ever had more files there, the lock may simply be older than their removal.
        return not git.deleted(self._root, [f":(literal){now.path}"])

    def is_partly_pulled(self, locked: Entry, now: Entry, cache: Cache) -> bool:
        """Say whether a directory has only locked files, and lacks some that were never pulled."""
        if now.nfiles is None or not (listing := cache.listing(locked)):
            return False
        if now.nfiles >= len(listing):  # Nothing is lacking, so spare a second walk.
            return False
        place = self._root / now.path
        here = {file.relative_to(place).as_posix() for file in self._files(now.path)}
        partial_md5 = dvc_internals.directory_md5(
            pair for pair in listing.items() if pair[0] in here
        )
        rest = (Entry(name, Hash(HashKind.MD5, listing[name])) for name in listing.keys() - here)
        return partial_md5 == now.digest and not all(map(cache.file_of, rest))

    def has_converted(self, locked: Entry, now: Entry) -> bool:
        """Say whether Git's files would give the locked hash with one kind of line ending."""
        if not self._in_git.overlapping(now.path) or (now.size or 0) > MAX_TEXT:
            return False
        place = self._root / now.path
        files = self._files(now.path)
        contents = {file.relative_to(place).as_posix(): file.read_bytes() for file in files}
        return locked.digest in _digests(contents)


def _is_placeholder(file: Path) -> bool:
    name = file.name.lower()
    return name.endswith(_PLACEHOLDERS) or name.startswith("readme.")


def _is_lfs_pointer(file: Path) -> bool:
    return 100 < file.stat().st_size < 1024 and file.read_bytes().startswith(LFS_POINTER)


def md5s(content: bytes) -> tuple[str, ...]:
    """Hash a file as it is, and as Git would check it out with LF and with CRLF."""
    if b"\0" in content:  # Git converts only text.
        return (hashing.md5_of(content),) * 3
    with_lf = content.replace(b"\r\n", b"\n")
    return (*map(hashing.md5_of, (content, with_lf, with_lf.replace(b"\n", b"\r\n"))),)


def _digests(contents: dict[str, bytes]) -> tuple[str, ...]:
    """Give the `md5s` of a directory from its files, or of one file that is named `.`."""
    if "." in contents:
        return md5s(contents["."])
    forms = zip(*map(md5s, contents.values()), strict=True)
    return tuple(dvc_internals.directory_md5(zip(contents, form, strict=True)) for form in forms)


def is_in(tree: Tree, entry: Entry) -> bool:
    """Say whether a revision has a file or a directory with the recorded content."""
    with suppress(InputError):  # A file is too large to tell.
        files = trees.contents(tree, entry.path)
        return entry.digest in _digests({within(entry.path, p) or ".": data for p, data in files})
    return False
