"""DVC's cache of file contents."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.project.dvcfiles import dvc_internals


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
