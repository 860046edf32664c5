"""Rerun stages apart from the project, to see whether they give the recorded bytes."""

import tempfile
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import LineageError, log
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.graph.build import is_software
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Sight, can_hash, is_url, parts
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.outcomes import Backfill, Replay
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Definition, Stage
from dvc_iso_lineage.project import opening
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import lineage_of, scope_of, stages_of
from dvc_iso_lineage.runs import receipts, rerun
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import listed


def backfill(
    stage: str,
    *,
    container: str | None = None,
    folder: Folder = ".",
    progress: hashing.Progress | None = None,
) -> Backfill:
    """Rerun a stage in a scratch copy, and add a receipt if it gives identical bytes.

    We never write to the project's data or lock. If a real output changes meanwhile, its earlier
    bytes are kept, and `differences` says where.

    Args:
        stage: The stage's name or address.
        container: The image that the command runs in, as NAME@sha256:DIGEST.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The outcome. Its `differences` are empty if the stage was reproduced.

    Raises:
        LineageError: There is no such stage, or rerunning it could change your data.
    """
    with opened(folder) as project, tempfile.TemporaryDirectory() as temporary:
        definition = _one(project, stage)
        is_locked = definition.id in project.snapshot.stages
        locked = project.snapshot.stages.get(definition.id) or _on_disk(
            project, definition, progress
        )
        copy = _copy_for(project, Path(temporary), [locked])
        clerk = receipts.Clerk(project)
        receipt = clerk.begin(Basis.REPRODUCED, definition, container=container or None)
        deps = (*locked.deps, *_undeclared_data(project, [locked]))
        wrong = rerun.unpinned(project.root, copy, deps, progress)
        differences = [
            f"it was not rerun, as {difference}; restore that with Git or DVC"
            for difference in wrong + rerun.other_params(copy, locked, definition)
        ]
        if not differences:
            receipt, differences = _rerun(project, copy, locked, receipt, progress)
        name = project.mask.name(locked.id)
        if differences:
            return Backfill(name, [*map(project.mask.text, differences)], [], is_locked)
        written = opening.add_metadata(
            project, layout.RECEIPTS, [clerk.finish(receipt, locked, definition)]
        )
    with opened(folder) as project:
        return Backfill(
            name, [], written + (documents.refresh(project) if is_locked else []), is_locked
        )


def replay(
    targets: Names, *, folder: Folder = ".", progress: hashing.Progress | None = None
) -> Replay:
    """Make results again from their sources in a scratch copy, and compare every step's bytes.

    This runs the project's commands. Nothing is recorded.

    Args:
        targets: Outputs, stages or dvc.yaml files.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The steps that gave their recorded bytes, and the first that did not.

    Raises:
        LineageError: A target is unknown, a source or a script is not here as it was locked, or
            rerunning a stage could change your data.
    """
    with opened(folder) as stored, tempfile.TemporaryDirectory() as temporary:
        project, mask = stored.whole, stored.mask
        lineage = lineage_of(project, scope_of(project, arguments.several(targets)))
        # A stage with no output, such as an upload, makes nothing to compare.
        stages = [project.snapshot.stages[step.id] for step in lineage.steps if step.outputs]
        if not stages:
            raise LineageError("The target has no outputs that a rerun could be compared with.")
        copy = _copy_for(project, Path(temporary), stages)
        made = PathIndex.by_path(out for stage in stages for out in stage.outs)
        deps = [
            *(dep for stage in stages for dep in stage.deps),
            *_undeclared_data(project, stages),
        ]
        given = (dep for dep in deps if not made.overlapping(dep.path))
        if wrong := rerun.unpinned(project.root, copy, given, progress):
            raise LineageError(
                f"Nothing was run, as {listed(wrong)}. Run `dvc pull`, or restore that with Git."
            )
        clerk, done = receipts.Clerk(project), list[str]()
        for stage in stages:
            definition = project.snapshot.definitions[stage.id]
            log.info("Running %s", wording.visible(mask.name(stage.id)))
            # DVC's cache is not tried for these, as they must come from the steps before.
            wrong = rerun.differences(copy, filter(can_hash, stage.deps), progress)
            wrong += rerun.other_params(copy, stage, definition)
            differences = [f"it was not run, as {difference}" for difference in wrong]
            if not differences:
                receipt = clerk.begin(Basis.REPRODUCED, definition)
                _, differences = _rerun(project, copy, stage, receipt, progress)
            if differences:
                return Replay((*done,), mask.name(stage.id), (*map(mask.text, differences),))
            done.append(mask.name(stage.id))
        return Replay((*done,))


def _copy_for(project: Project, temporary: Path, stages: list[Stage]) -> Path:
    for stage in stages:
        rerun.refuse_unsafe(project.root, stage)
    # A script may import or read files that DVC was not told of. Git's files are a fair guess.
    code = []
    with project.if_git_refuses("The rerun gets only the stage's own dependencies."):
        code = git.tracked_files(project.root)
    wdirs = [project.snapshot.definitions[stage.id].wdir for stage in stages]
    steps = {step.id: step for step in project.lineage.steps}
    as_run = [_with_undeclared(stage, steps.get(stage.id)) for stage in stages]
    return rerun.lay_out(project.root, temporary, as_run, wdirs, code)


def _undeclared_data(project: Project, stages: list[Stage]) -> list[Entry]:
    """List the data that the stages were seen to read, and that no run rewrites undeclared."""
    steps, ids = project.lineage.steps, {stage.id for stage in stages}
    written = PathIndex.by_path(out for step in steps for out in step.written)
    read = (entry for step in steps if step.id in ids for entry in step.read)
    data = (
        e for e in read if e.undeclared == Sight.SEEN and not is_software(e.path, project.config)
    )
    return [file for entry in data for file in parts(entry) if not written.overlapping(file.path)]


def _with_undeclared(stage: Stage, step: Step | None) -> Stage:
    """The copy needs what the run was seen to read, and must lack what it wrote for later steps."""
    if not step:
        return stage
    read = (file for entry in step.read for file in parts(entry) if file.path != ".")
    return structs.replace(stage, deps=(*stage.deps, *read), outs=step.outputs)


def _rerun(
    project: Project, copy: Path, stage: Stage, receipt: Receipt, progress: hashing.Progress | None
) -> tuple[Receipt, list[str]]:
    """Run a stage in the copy. Give its receipt, and how the run differs from the lock."""
    outs, wdir = [out.path for out in stage.outs], project.snapshot.definitions[stage.id].wdir
    with (
        tempfile.TemporaryDirectory() as spare,
        rerun.safekeeping(project.root, outs, Path(spare)) as differences,
    ):
        receipt = rerun.measure(project, receipt, copy, stage, wdir)
    if receipt.failed:
        differences.append(f"the command exited with status {receipt.exit_status}")
    return receipt, differences or rerun.differences(copy, stage.outs, progress)


def _one(project: Project, stage: str) -> Definition:
    ids = sorted(stages_of(project, stage))
    if len(ids) != 1:
        hint = f"Name one of {listed(ids)}." if ids else "`dvc stage list --all` shows them."
        raise LineageError(f"`{stage}` is not the name of one stage. {hint}")
    return project.snapshot.definitions[ids[0]]


def _on_disk(project: Project, definition: Definition, progress: hashing.Progress | None) -> Stage:
    """Make an entry from the files on disk, for a stage that was defined after they were made."""
    paths = (*definition.deps, *definition.outs)
    hashed = {
        entry.path: entry
        for entry in hashing.hash_all(project.root, map(hashing.Request, paths), progress).values()
    }
    if absent := [path for path in paths if path not in hashed and not is_url(path)]:
        raise LineageError(
            f"{definition.id} has not run, and {listed(absent)} is not here to compare with."
        )
    deps, outs = (
        tuple(hashed.get(p, Entry(p)) for p in paths)
        for paths in (definition.deps, definition.outs)
    )
    params = ParamsFiles(Workspace(project.root)).values(definition.params)
    return Stage(definition.id, definition.pipeline, definition.commands, deps, outs, params)
