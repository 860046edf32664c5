"""Keep what a stage's real outputs held before a rerun, in case its script finds its way to them.

Nothing is ever put back. A change may just as well come from the user or from DVC, and we cannot
tell who made it.
"""

import filecmp
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# DVC never searches its own folder. This is not in .dvc/tmp, which people clear without looking.
FOLDER = ".dvc/before-backfill"


@contextmanager
def watching(root: Path, paths: Iterable[str], spare: Path) -> Iterator[list[str]]:
    """Give a list that afterwards says which outputs changed, and where their old files are."""
    files = {path: _copy(root, path, spare) for path in paths}
    changes: list[str] = []
    try:
        yield changes
    finally:
        for path, names in files.items():
            if lost := [name for name in names if not _is_same(root / name, spare / name)]:
                kept = _keep(root, lost, spare)
                changes.append(
                    f"the real {path} was changed during the rerun, by the script or by someone "
                    f"else; it was left as it is, and the earlier bytes are in {kept}/{path}"
                )


def _copy(root: Path, path: str, spare: Path) -> list[Path]:
    found = (root / path, *(root / path).rglob("*"))
    names = [file.relative_to(root) for file in found if file.is_file()]
    for name in names:
        (spare / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(root / name, spare / name)
    return names


def _is_same(file: Path, copy: Path) -> bool:
    with suppress(OSError):
        return filecmp.cmp(file, copy, shallow=False)
    return False


def _keep(root: Path, names: list[Path], spare: Path) -> str:
    (root / FOLDER).mkdir(parents=True, exist_ok=True)
    (root / FOLDER / ".gitignore").write_text("*\n")
    kept = Path(tempfile.mkdtemp(prefix="", dir=root / FOLDER))
    for name in names:
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(spare / name, kept / name)
    return f"{FOLDER}/{kept.name}"
