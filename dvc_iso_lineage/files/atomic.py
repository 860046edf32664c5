"""Replace a file in one step, so that a kill or a full disk leaves the old one whole."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from dvc_iso_lineage.errors import LineageError

_CACHED = re.compile(r"[0-9a-f]{30}")


def target_of(path: Path) -> Path:
    """Give the file that `write` replaces. It writes through a link, but never into DVC's cache."""
    target = Path(os.path.realpath(path))
    is_cached = _CACHED.fullmatch(target.name)
    return Path(os.path.realpath(path.parent), path.name) if is_cached else target


def write(path: Path, content: bytes) -> bool:
    """Return whether the file changed. One that already has this content is left alone."""
    target = target_of(path)
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    if path.is_dir():
        raise LineageError(f"{path}: is a folder. Name a file.")
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(content)
            return True
        if target.exists() and target.read_bytes() == content:
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists() and not target.is_symlink():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise LineageError(
            f"{path}: cannot be written ({error.strerror}), and was left as it was. "
            "Check the folder's permissions and the free space."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return True
