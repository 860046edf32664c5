"""Tell what an unfinished run left in a `persist` output from an edit.

The lock does not change when a run fails, so its successor begins from bytes that the lock lacks.
"""

from collections.abc import Iterable
from pathlib import Path

from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.model.snapshot import digest

# A run that was killed may have left anything.
_ANYTHING = b"*"


class Leftovers:
    def __init__(self, root: Path) -> None:
        self._folder = root / ".dvc/tmp/lineage-unfinished"

    def _file(self, path: str) -> Path:
        return self._folder / digest(path)[:20]

    def explain(self, path: str, md5: str) -> bool:
        file = self._file(path)
        return file.exists() and file.read_bytes() in (_ANYTHING, md5.encode())

    def begin(self, paths: Iterable[str]) -> None:
        for path in paths:
            atomic.write(self._file(path), _ANYTHING)

    def fail(self, path: str, md5: str) -> None:
        if self._file(path).exists():
            atomic.write(self._file(path), md5.encode())

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._file(path).unlink(missing_ok=True)
