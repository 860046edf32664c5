"""DVC's cache of file contents, where it is in its default place."""

from pathlib import Path

from dvc_iso_lineage.model.content import Entry


def file_of(root: Path, entry: Entry) -> Path | None:
    """Find a file by its hash. The caller checks the bytes."""
    md5 = entry.digest or ""
    folders = (".dvc/cache/files/md5", ".dvc/cache") if md5.isalnum() else ()
    return next(filter(Path.is_file, (root / each / md5[:2] / md5[2:] for each in folders)), None)
