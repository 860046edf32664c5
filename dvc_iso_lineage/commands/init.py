"""Add our stage to a pipeline, mend it, or take it out."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dvc_iso_lineage.commands import arguments
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.paths import folder_of
from dvc_iso_lineage.project.opening import Folder, Project, log, opened
from dvc_iso_lineage.runs import adoption
from dvc_iso_lineage.stage import dvc_program, merging, own_pipeline, user_pipeline, wiring


def init(pipeline: Name | None = None, *, remove: bool = False, folder: Folder = ".") -> list[str]:
    """Add the lineage stage to a pipeline. It is safe to repeat.

    It also brings older wiring up to date, and mends our files after a merge conflict in them.

    Args:
        pipeline: A dvc.yaml, or its folder. By default, the one in `folder`.
        remove: Take the stage out instead. Receipts, disclosures and the XML stay.
        folder: A folder in the project, as with `-C`.

    Returns:
        The files that were written or deleted, from the project's root.

    Raises:
        LineageError: The pipeline cannot be edited, or DVC fails on it. No file was changed.
    """
    with opened(folder) as project:
        if not (project.root / ".dvc").is_dir():
            raise LineageError(f"{project.root} is not in a DVC project. Run `dvc init` first.")
        chosen = wiring.choose(project, None if pipeline is None else arguments.one(pipeline))
        return _remove(project, chosen) if remove else _add(project, chosen)


def _add(project: Project, pipeline: str) -> list[str]:
    root, wirings = project.root, project.snapshot.wirings
    wiring.refuse_clashes(project, pipeline)
    generated = [
        *map(own_pipeline.digest_file, wirings),
        *(each.output for each in wirings.values()),
    ]
    generated.append(layout.lock_of(layout.PIPELINE))
    needs_mending = any(wiring.has_conflict(root / path) for path in generated)
    plan = wiring.adding(project, pipeline)
    with _applied(root, plan, [layout.lock_of(pipeline), *generated]) as changed:
        # Lock it now, or the first `dvc repro` would change the user's lock after we have read it.
        tie_in = f"dvc.yaml:{user_pipeline.NAME}"
        before = wiring.read(lock := root / layout.lock_of(pipeline))
        has_plugin = dvc_program.reproduce(root / folder_of(pipeline), tie_in)
        if before and (after := wiring.read(lock)):
            atomic.write(lock, user_pipeline.with_entry(before, after, layout.lock_of(pipeline)))
        if needs_mending:
            dvc_program.reproduce(root, "--force", *(f"{layout.PIPELINE}:{n}" for n in wirings))
    if not (wirings and project.snapshot.is_adopted):
        stored = adoption.adopt(project).snapshot.history.keys() - project.snapshot.history.keys()
        changed += [f"{layout.HISTORY}/{name}" for name in sorted(stored)]
    merging.add_driver(project)
    wiring.warn_of_ignored(project)
    log.log(logging.INFO if has_plugin else logging.WARNING, dvc_program.about_plugin(has_plugin))
    return changed


def _remove(project: Project, pipeline: str) -> list[str]:
    with _applied(project.root, wiring.removing(project, pipeline), []) as changed:
        pass
    if all(each.pipeline == pipeline for each in project.snapshot.wirings.values()):
        merging.remove_driver(project)
    return changed


@contextmanager
def _applied(root: Path, plan: wiring.Plan, others: list[str]) -> Iterator[list[str]]:
    """Apply a plan, and undo it if the block fails. The list then has the files that changed.

    `others` are files that the block may change.
    """
    before = {path: wiring.read(root / path) for path in (*plan, *others)}
    changed: list[str] = []
    try:
        for path, content in plan.items():
            old = before[path]
            if content not in (old, old and old.replace(b"\r\n", b"\n")):  # Git may have added CRs.
                _put(root / path, content)
        yield changed
    except BaseException:
        for path, content in reversed(before.items()):
            _put(root / path, content)
        raise
    changed += [path for path, old in before.items() if wiring.read(root / path) != old]


def _put(file: Path, content: bytes | None) -> None:
    if content is not None:
        atomic.write(file, content)
    elif file.is_file():
        file.unlink()
        if layout.FOLDER in file.parts[-3:-1] and not any(file.parent.iterdir()):
            file.parent.rmdir()
