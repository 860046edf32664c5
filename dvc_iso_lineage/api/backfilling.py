"""Rerun a stage apart from the project, to see whether it gives the recorded bytes."""

import os
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from dvc_iso_lineage.api import documents, processes, receipts
from dvc_iso_lineage.api.loading import Folder, Opened, opened
from dvc_iso_lineage.audit import workspace
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.commands import unwrapped
from dvc_iso_lineage.model.content import Entry, in_project, is_absolute, is_url
from dvc_iso_lineage.model.project import Definition, Stage, same_value
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.publication.wording import listed
from dvc_iso_lineage.readers import hashing, toolchain
from dvc_iso_lineage.readers.params import ParamsFiles
from dvc_iso_lineage.readers.trees import Workspace
from dvc_iso_lineage.writers import scratch


class Backfill(NamedTuple):
    stage: str
    # Why the stage was not reproduced. With none, it was.
    differences: list[str]
    changed_files: list[str]
    # False for a stage that was defined after the fact.
    is_locked: bool


def backfill(
    stage: str,
    *,
    container: str | None = None,
    folder: Folder = ".",
    progress: hashing.Progress | None = None,
) -> Backfill:
    """Add a receipt if a rerun gives identical bytes. The data and the lock are never changed."""
    with opened(folder) as project, tempfile.TemporaryDirectory() as temporary:
        definition = _one(project, stage)
        is_locked = definition.id in project.project.stages
        locked = project.project.stages.get(definition.id) or _on_disk(
            project, definition, progress
        )
        _refuse_unsafe(project.root, locked)
        copy = scratch.lay_out(project.root, Path(temporary, "copy"), locked, definition.wdir)
        clerk = receipts.Clerk(project)
        receipt = clerk.begin(Basis.REPRODUCED, definition, container=container or None)
        differences = _unpinned(project.root, copy, locked, definition, progress)
        if not differences:
            outs = [out.path for out in locked.outs]
            with scratch.guarding(project.root, outs, Path(temporary, "spare")) as touched:
                receipt = _rerun(receipt, project.root, copy, locked, definition.wdir)
            differences = [f"it wrote to the real {path}, which was put back" for path in touched]
            if receipt.failed:
                differences.append(f"the command exited with status {receipt.exit_status}")
            differences = differences or _differences(copy, locked.outs, progress)
        name = project.mask.name(locked.id)
        if differences:
            return Backfill(name, [*map(project.mask.text, differences)], [], is_locked)
        written = clerk.store([clerk.finish(receipt, locked, definition)])
    with opened(folder) as project:
        return Backfill(
            name, [], written + (documents.refresh(project) if is_locked else []), is_locked
        )


def _rerun(receipt: Receipt, root: Path, copy: Path, stage: Stage, wdir: str) -> Receipt:
    commands = unwrapped(stage.commands)
    env = scratch.environment(root, copy, commands)
    return processes.measure(
        receipt,
        commands,
        toolchain.programs(commands),
        root,
        wdir,
        env={**os.environ, **env, "DVC_STAGE": stage.id},
        cwd=copy / wdir,
        shell=True,
        executable=None if os.name == "nt" else os.environ.get("SHELL"),  # As DVC does.
        stdout=sys.__stderr__,
    )


def _one(project: Opened, stage: str) -> Definition:
    found = sorted(project.stages(stage))
    if len(found) != 1:
        hint = f"Name one of {listed(found)}." if found else "`dvc stage list --all` shows them."
        raise LineageError(f"`{stage}` is not the name of one stage. {hint}")
    return project.project.definitions[found[0]]


def _on_disk(project: Opened, definition: Definition, progress: hashing.Progress | None) -> Stage:
    """Take the files that are here as the record of a stage that was defined after the fact."""
    paths = (*definition.deps, *definition.outs)
    found = {
        e.path: e
        for e in hashing.hash_all(project.root, map(hashing.Request, paths), progress).values()
    }
    if absent := [path for path in paths if path not in found and not is_url(path)]:
        raise LineageError(
            f"{definition.id} has not run, and {listed(absent)} is not here to compare with."
        )
    deps, outs = (
        tuple(found.get(p, Entry(p)) for p in each) for each in (definition.deps, definition.outs)
    )
    params = ParamsFiles(Workspace(project.root)).values(definition.params)
    return Stage(definition.id, definition.pipeline, definition.commands, deps, outs, params)


def _refuse_unsafe(root: Path, stage: Stage) -> None:
    if not stage.outs or not all(map(workspace.can_hash, stage.outs)):
        raise LineageError(f"{stage.id} has no hashed outputs that a rerun could be compared with.")
    text = " ".join([*stage.commands, repr(stage.params)])
    # An interpreter in the project's own environment is read, not written.
    reaches_in = re.search(rf"{re.escape(str(root))}(?![\w.-])(?!\S*/bin/)", text)
    if reaches_in or not all(in_project(out.path) for out in stage.outs):
        raise LineageError(
            f"{stage.id} has an output outside the project, or names the project by its absolute "
            "path, so a rerun could change your data. Give it relative paths."
        )


def _unpinned(
    root: Path, copy: Path, stage: Stage, definition: Definition, progress: hashing.Progress | None
) -> list[str]:
    """Say which inputs of the copy are not the locked ones, after trying DVC's cache for them."""
    deps = tuple(filter(workspace.can_hash, stage.deps))
    wrong = [dep for dep in deps if _differences(copy, (dep,), progress)]
    for dep in (dep for dep in wrong if not is_absolute(dep.path)):
        scratch.restore(root, copy, dep)
    found = _differences(copy, tuple(wrong), progress)
    now = ParamsFiles(Workspace(copy)).values(definition.params)
    if not same_value(now, stage.params):
        found.append("the parameters are no longer those in the lock")
    return [f"it was not rerun, as {each}; restore that with Git or DVC" for each in found]


def _differences(
    root: Path, entries: tuple[Entry, ...], progress: hashing.Progress | None
) -> list[str]:
    found = hashing.hash_all(root, map(hashing.like, entries), progress)
    pairs = ((entry, found.get(hashing.like(entry))) for entry in entries)
    return [
        f"{entry.path} has {now.hash}, not {entry.digest}" if now else f"{entry.path} is missing"
        for entry, now in pairs
        if not now or now.digest != entry.digest
    ]
