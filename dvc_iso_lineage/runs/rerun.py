"""Rerun a stage in a scratch copy, and compare its files with the lock."""

import os
import re
import sys
from pathlib import Path

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model.commands import unwrapped
from dvc_iso_lineage.model.content import Entry, can_hash, in_project, is_absolute
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.model.snapshot import Definition, Stage, same_value
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.dvcfiles.cache import Cache
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs import processes, scratch


def measure(project: Project, receipt: Receipt, copy: Path, stage: Stage, wdir: str) -> Receipt:
    commands = unwrapped(stage.commands)
    env = scratch.environment(project.root, copy, commands)
    return processes.measure(
        project,
        receipt,
        commands,
        wdir,
        env={**os.environ, **env, "DVC_STAGE": stage.id},
        cwd=copy / wdir,
        shell=True,
        executable=None if os.name == "nt" else os.environ.get("SHELL"),  # As DVC does.
        stdout=sys.__stderr__,
    )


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
    root: Path, copy: Path, stage: Stage, definition: Definition, progress: hashing.Progress | None
) -> list[str]:
    """Say which inputs of the copy are not the locked ones, after trying DVC's cache for them."""
    deps = tuple(filter(can_hash, stage.deps))
    wrong = [dep for dep in deps if differences(copy, (dep,), progress)]
    cache = Cache(root)
    for dep in (dep for dep in wrong if not is_absolute(dep.path)):
        scratch.restore(cache, copy, dep)
    found = differences(copy, tuple(wrong), progress)
    now = ParamsFiles(Workspace(copy)).values(definition.params)
    if not same_value(now, stage.params):
        found.append("the parameters are no longer those in the lock")
    return [f"it was not rerun, as {each}; restore that with Git or DVC" for each in found]


def differences(
    root: Path, entries: tuple[Entry, ...], progress: hashing.Progress | None
) -> list[str]:
    found = hashing.hash_all(root, map(hashing.like, entries), progress)
    pairs = ((entry, found.get(hashing.like(entry))) for entry in entries)
    return [
        f"{entry.path} has {now.hash}, not {entry.digest}" if now else f"{entry.path} is missing"
        for entry, now in pairs
        if not now or now.digest != entry.digest
    ]
