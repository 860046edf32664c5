"""Hash a path as another repository has it at a revision, without fetching its data."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.content import Hash, HashKind
from dvc_iso_lineage.model.paths import PathIndex, within
from dvc_iso_lineage.project.checkouts import LFS_POINTER, LINE_ENDINGS, converted_md5
from dvc_iso_lineage.project.dvcfiles import dvc_internals, hashing


class _File(NamedTuple):
    path: str
    # As it is stored, with LF and with CRLF, since Git may convert it. Empty if it is not known.
    md5s: tuple[str, ...]
    is_legacy: bool = False


class Held:
    def __init__(self, tree: Tree, listing: Callable[[], dict[str, tuple[str, bool] | None]]):
        """`listing` is what `Imported.files` gives. It is asked only if Git cannot answer."""
        self._tree, self._listing = tree, listing

    def hash(self, path: str, expected: Hash | None) -> Hash | None:
        """Give `expected` if the path has that content, or else its hash if that can be known."""
        is_in_git = self._tree.exists(path) and not any(self._tree.list(path))
        files = [self._in_git(path)] if is_in_git else self._files.overlapping(path)
        if not (files and all(each.md5s for each in files)):
            return None
        is_legacy = any(each.is_legacy for each in files)
        if files[0].path == path:
            values, kind = files[0].md5s, HashKind.LEGACY_MD5 if is_legacy else HashKind.MD5
        else:
            names = [within(path, each.path) for each in files]
            forms = dict.fromkeys(zip(*(each.md5s for each in files), strict=True))
            values = tuple(dvc_internals.directory_md5(zip(names, e, strict=True)) for e in forms)
            kind = HashKind.LEGACY_DIRECTORY if is_legacy else HashKind.DIRECTORY
        return expected if expected and expected.value in values else Hash(kind, values[0])

    @cached_property
    def _files(self) -> PathIndex[_File]:
        return PathIndex(
            (path, _File(path, (known[0],) * 3, known[1]) if known else self._in_git(path))
            for path, known in self._listing().items()
        )

    def _in_git(self, path: str) -> _File:
        try:
            content = self._tree.read(path)
        except InputError:  # It is too large.
            content = None
        if content is None or content.startswith(LFS_POINTER):
            return _File(path, ())
        converted = (converted_md5(content, ending) for ending in LINE_ENDINGS)
        return _File(path, (hashing.md5_of(content), *converted))
