"""Find the files of an output's locked version, in DVC's cache, in the workspace or in Git."""

import posixpath
import stat
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dvc_iso_lineage import git
from dvc_iso_lineage.diff import revisions
from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.geodata import files
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, can_hash, in_project
from dvc_iso_lineage.project import checkouts
from dvc_iso_lineage.project.dvcfiles import dvc_internals, hashing


class File(NamedTuple):
    """A locked file. `output` is the entry that it is, or that holds it."""

    entry: Entry
    output: Entry
    # None for the workspace.
    commit: str | None


class Versions:
    """`stack` holds the scratch folder and the open commits."""

    def __init__(self, root: Path, stack: ExitStack, progress: hashing.Progress | None) -> None:
        self._root, self._cache, self._progress = root, hashing.Cache(root), progress
        self._scratch = stack.enter_context(TemporaryDirectory())
        self._open = stack.enter_context(ExitStack())
        self._trees: dict[str | None, Tree | None] = {}
        # The files whose bytes we have hashed, by that hash.
        self._hashed: dict[str | None, Path] = {}
        self._sought: set[tuple[Entry, str | None]] = set()

    def files(self, output: Entry, commit: str | None) -> dict[str, File] | None:
        """List an output's files by their paths, unless its list of them is not here."""
        if not output.is_directory:
            return {output.path: File(output, output, commit)}
        md5s = {file.path: file.digest or "" for file in output.files} or (
            self._cache.listing(output)
        )
        if md5s is None and (md5s := self._seek(output, commit)) is None:
            return None
        kind = HashKind.LEGACY_MD5 if hashing.like(output).legacy else HashKind.MD5
        entries = (Entry(f"{output.path}/{name}", Hash(kind, md5)) for name, md5 in md5s.items())
        return {entry.path: File(entry, output, commit) for entry in entries}

    def place(self, file: File) -> Path | None:
        """Find a file's bytes. Like DVC, we trust a file in the cache that is write-protected."""
        entry = file.entry
        if entry.digest not in self._hashed and (cached := self._cache.file_of(entry)):
            about = cached.stat()
            if stat.S_IMODE(about.st_mode) == 0o444 and entry.size in (None, about.st_size):
                return cached
            self._hash([cached], entry)
        if entry.digest not in self._hashed and can_hash(entry):
            if (own := self._root / entry.path).is_file():
                self._hash([own], entry)
            if entry.digest not in self._hashed and (file.output, file.commit) not in self._sought:
                self._in_git(file.output, file.commit)
        return self._hashed.get(entry.digest)

    def is_sound(self, file: File, place: Path) -> bool:
        digest = file.entry.digest
        return self._hashed.get(digest) == place or self._hash([place], file.entry)[place] == digest

    def is_left_to_git(self, output: Entry, commit: str | None) -> bool:
        return bool((tree := self._tree(commit)) and tree.exists(output.path))

    def _hash(self, places: list[Path], like: Entry) -> dict[Path, str]:
        requests = [hashing.like(like)._replace(path=str(place)) for place in places]
        entries = hashing.hash_all(self._root, requests, self._progress).values()
        md5s = {Path(entry.path): entry.digest or "" for entry in entries}
        self._hashed |= {md5: place for place, md5 in md5s.items()}
        return md5s

    def _seek(self, directory: Entry, commit: str | None) -> dict[str, str] | None:
        """Give the md5 of each file of a directory that the cache does not list."""
        if not can_hash(directory):
            return None
        if (folder := self._root / directory.path).is_dir():
            places = [*map(Path, dvc_internals.file_finder(self._root)(folder))]
            if directory.nfiles in (None, len(places)):
                by_place = self._hash(places, directory).items()
                md5s = {place.relative_to(folder).as_posix(): md5 for place, md5 in by_place}
                if dvc_internals.directory_md5(md5s.items()) == directory.digest:
                    return md5s
        return self._in_git(directory, commit)

    def _tree(self, commit: str | None) -> Tree | None:
        """Open a commit, or HEAD for the workspace. Each takes a process, so few stay open."""
        if commit not in self._trees:
            if len(self._trees) > 2:
                self._open.close()
                self._trees.clear()
            self._trees[commit] = None
            if known := commit or git.commit_of(self._root, "HEAD"):
                present, _ = revisions.find_submodules(self._root, known)
                opening = revisions.with_submodules(self._root, known, present, ())
                self._trees[commit] = self._open.enter_context(opening)
        return self._trees[commit]

    def _in_git(self, output: Entry, commit: str | None) -> dict[str, str] | None:
        """Copy an output out of Git, which may have changed its line endings."""
        self._sought.add((output, commit))
        listings: list[dict[str, str]] = [{}, {}, {}]
        try:
            tree = self._tree(commit)
            for path, content in trees.contents(tree, output.path) if tree else ():
                md5s = checkouts.md5s(content)
                (copy := Path(self._scratch, md5s[0])).write_bytes(content)
                for listing, md5 in zip(listings, md5s, strict=True):
                    listing[path[len(output.path) + 1 :]] = md5
                    self._hashed.setdefault(md5, copy)
        except InputError:  # A file is too large, and Git's answer is left half read.
            del self._trees[commit]
        for listing in filter(None, listings) if output.is_directory else ():
            if dvc_internals.directory_md5(listing.items()) == output.digest:
                return listing
        return None


def link(places: dict[str, Path], folder: str) -> list[str]:
    """Give files their names in a folder, as the cache knows them only by their hashes."""
    if not all(in_project(posixpath.normpath(name)) for name in places):
        raise ValueError("DVC's list of its files names one outside it")
    for name, place in places.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        files.link(str(place), Path(folder, name))
    return [str(Path(folder, name)) for name in places]
