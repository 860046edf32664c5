"""Rerun a stage apart from the project, to see whether it gives the recorded bytes."""

import tempfile
from pathlib import Path

from dvc_iso_lineage.commands import documents
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model.content import Entry, is_url
from dvc_iso_lineage.model.outcomes import Backfill
from dvc_iso_lineage.model.receipt import Basis
from dvc_iso_lineage.model.snapshot import Definition, Stage
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles
from dvc_iso_lineage.project.opening import Folder, Opened, opened
from dvc_iso_lineage.runs import receipts, rerun, scratch
from dvc_iso_lineage.text.wording import listed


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
        rerun.refuse_unsafe(project.root, locked)
        copy = scratch.lay_out(project.root, Path(temporary, "copy"), locked, definition.wdir)
        clerk = receipts.Clerk(project)
        receipt = clerk.begin(Basis.REPRODUCED, definition, container=container or None)
        differences = rerun.unpinned(project.root, copy, locked, definition, progress)
        if not differences:
            outs = [out.path for out in locked.outs]
            with scratch.guarding(project.root, outs, Path(temporary, "spare")) as touched:
                receipt = rerun.measure(receipt, project.root, copy, locked, definition.wdir)
            differences = [f"it wrote to the real {path}, which was put back" for path in touched]
            if receipt.failed:
                differences.append(f"the command exited with status {receipt.exit_status}")
            differences = differences or rerun.differences(copy, locked.outs, progress)
        name = project.mask.name(locked.id)
        if differences:
            return Backfill(name, [*map(project.mask.text, differences)], [], is_locked)
        written = clerk.store([clerk.finish(receipt, locked, definition)])
    with opened(folder) as project:
        return Backfill(
            name, [], written + (documents.refresh(project) if is_locked else []), is_locked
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
