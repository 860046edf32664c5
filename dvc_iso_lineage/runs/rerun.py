"""Rerun a stage apart from the project."""

import filecmp
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model.content import Entry, can_hash, in_project, is_absolute, is_url
from dvc_iso_lineage.model.paths import PathIndex, folder_of
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.model.snapshot import Definition, Stage, same_value
from dvc_iso_lineage.model.wiring import unwrapped
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.dvcfiles.hashing import Cache
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs import wrapper

# --- Keep what a stage's real outputs held before a rerun, in case its script finds its way to
# them. Nothing is ever put back. A change may just as well come from the user or from DVC, and we
# cannot tell who made it.

# DVC never searches its own folder. This is not in .dvc/tmp, which people clear without looking.
FOLDER = ".dvc/before-backfill"


@contextmanager
def safekeeping(root: Path, paths: Iterable[str], spare: Path) -> Iterator[list[str]]:
    """Give a list that afterwards says which outputs changed, and where their old files are."""
    files = {path: _keep_spare(root, path, spare) for path in paths}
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


def _keep_spare(root: Path, path: str, spare: Path) -> list[Path]:
    paths = (root / path, *(root / path).rglob("*"))
    names = [file.relative_to(root) for file in paths if file.is_file()]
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


# --- Lay out a stage's code and pinned inputs in a folder of their own.


def lay_out(
    root: Path, scratch: Path, stages: list[Stage], wdirs: list[str], code: list[str]
) -> Path:
    """Copy, never link, as a command may write to anything. Return the copy's root.

    The copy has none of the stages' outputs.
    """
    outs = [out.path for stage in stages for out in stage.outs]
    made = PathIndex.of(outs)
    paths = [path for stage in stages for path in (*(d.path for d in stage.deps), *stage.params)]
    relative = [path for path in paths if not is_url(path) and not is_absolute(path)]
    above = max(path.split("/").count("..") for path in (*wdirs, *relative))
    copy = scratch.joinpath(*root.parts[-above - 1 :][-len(root.parts) + 1 :])
    for path in dict.fromkeys([*code, *relative]):
        if not made.holding(path):
            _copy(root / path, Path(os.path.normpath(copy / path)))
    for path in outs:
        _remove(copy / path)
    for folder in (*wdirs, ".dvc", *map(folder_of, outs)):
        if not made.holding(folder):  # A script may expect to make its own directory.
            (copy / folder).mkdir(parents=True, exist_ok=True)
    return copy


def environment(root: Path, copy: Path, commands: tuple[str, ...]) -> dict[str, str]:
    """Point the command at the copy, also where the project's code is installed as a package."""
    for config in root.glob("*/pyvenv.cfg"):
        name = config.parent.name
        if any(f"{name}/" in command for command in commands) and not (copy / name).exists():
            (copy / name).symlink_to(config.parent, target_is_directory=True)
    given = os.environ.get("PYTHONPATH", "").replace(str(root), str(copy))
    packages = [str(folder) for folder in (copy, copy / "src") if any(folder.glob("*/__init__.py"))]
    paths = os.pathsep.join(filter(None, (given, *packages)))
    return {"DVC_ROOT": str(copy)} | ({"PYTHONPATH": paths} if paths else {})


def restore(cache: Cache, copy: Path, entry: Entry) -> None:
    """Put the locked version of a file in place, if DVC's cache still has it."""
    if not entry.is_directory and (stored := cache.file_of(entry)):
        _copy(stored, copy / entry.path)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, copy_function=_copy_file, dirs_exist_ok=True)
    elif source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        _copy_file(source, target)


def _copy_file(source: str | Path, target: str | Path) -> None:
    shutil.copyfile(source, target)
    os.chmod(target, os.stat(source).st_mode | 0o200)  # DVC's cache is read-only.


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


# --- Rerun a stage in a scratch copy, and compare its files with the lock.


def measure(project: Project, receipt: Receipt, copy: Path, stage: Stage, wdir: str) -> Receipt:
    commands = unwrapped(stage.commands)
    env = environment(project.root, copy, commands)
    receipt, _ = wrapper.measure(
        project,
        receipt,
        commands,
        structs.replace(stage.as_definition(), wdir=wdir),
        copy / wdir,
        env={**os.environ, **env, "DVC_STAGE": stage.id},
        shell=True,
        executable=None if os.name == "nt" else os.environ.get("SHELL"),  # As DVC does.
        stdout=sys.__stderr__,
    )
    return receipt


def refuse_unsafe(root: Path, stage: Stage) -> None:
    if not stage.outs or not all(map(can_hash, stage.outs)):
        raise LineageError(f"{stage.id} has no hashed outputs that a rerun could be compared with.")
    text = " ".join([*stage.commands, repr(stage.params)])
    # An interpreter in the project's own environment is read, not written.
    reaches_in = re.search(rf"{re.escape(str(root))}(?![\w.-])(?!\S*/bin/)", text)
    if reaches_in or not all(in_project(out.path) for out in stage.outs):
        raise LineageError(
            f"{stage.id} has an output outside the project, or names the project by its absolute "
            "path, so a rerun could change your data. Give it relative paths."
        )


def unpinned(
    root: Path, copy: Path, deps: Iterable[Entry], progress: hashing.Progress | None
) -> list[str]:
    """Say which inputs of the copy are not the locked ones, after trying DVC's cache for them."""
    pairs = hashing.on_disk(copy, filter(can_hash, deps), progress).items()
    wrong, cache = [dep for dep, now in pairs if not now or now.digest != dep.digest], Cache(root)
    for dep in (dep for dep in wrong if not is_absolute(dep.path)):
        restore(cache, copy, dep)
    return differences(copy, wrong, progress)


def other_params(copy: Path, stage: Stage, definition: Definition) -> list[str]:
    now = ParamsFiles(Workspace(copy)).values(definition.params)
    return (
        [] if same_value(now, stage.params) else ["the parameters are no longer those in the lock"]
    )


def differences(
    root: Path, entries: Iterable[Entry], progress: hashing.Progress | None
) -> list[str]:
    return [
        f"{entry.path} has {now.hash}, not {entry.digest}" if now else f"{entry.path} is missing"
        for entry, now in hashing.on_disk(root, entries, progress).items()
        if not now or now.digest != entry.digest
    ]
