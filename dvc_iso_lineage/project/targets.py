"""Work out which paths and stages the targets of a command name."""

import os
from collections.abc import Iterable
from pathlib import Path

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import is_url
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.model.snapshot import Wiring
from dvc_iso_lineage.project.opening import Project


def path_of(project: Project, given: str, folder: Path | None = None) -> str:
    """Turn a path from `folder`, or from where the command was started, into one from the root."""
    if is_url(given):
        return resolve(".", given)
    # Links are followed above the root only, because DVC knows a linked file by the link's name.
    full = Path(os.path.abspath((folder or project.folder) / given))
    top = next((above for above in (full, *full.parents) if above.resolve() == project.root), None)
    if top is None and os.path.isabs(given):
        return resolve(".", given)
    return resolve(".", os.path.relpath(full, top or project.root))


def stages_of(project: Project, target: str, folder: Path | None = None) -> set[str]:
    """Find a stage, or the members of a group, by its address from the folder or from the root."""
    file, name = layout.parts_of(target)
    for address in (layout.address(path_of(project, file, folder), name), target):
        if ids := project.stages_by_name.get(address):
            return {*ids}
    return set()


def scope_of(
    project: Project, targets: Iterable[str], folder: Path | None = None, orphans: bool = False
) -> Scope | None:
    """Resolve targets. The result is None if there are none, which means the whole project.

    A path that no stage produces is an error, unless `orphans` is true.
    """
    stages, pipelines, paths = set(), set(), []
    known = {definition.pipeline for definition in project.snapshot.definitions.values()}
    for target in targets:
        path = path_of(project, target, folder)
        pipeline = path.removesuffix("lock") + "yaml" if path.endswith("dvc.lock") else path
        made = {step.id for step, _ in project.outputs.overlapping(path)}
        if pipeline in known:
            pipelines.add(pipeline)
        elif not project.outputs.holding(path) and (named := stages_of(project, target, folder)):
            stages |= named
        elif made or orphans:
            stages |= made or {step.id for step, _ in project.written.at(path)}
            paths.append(path)
        else:
            raise LineageError(_unknown(project, target))
    if not (stages or pipelines or paths):
        return None
    return Scope(frozenset(stages), frozenset(pipelines), tuple(dict.fromkeys(paths)))


def lineage_of(project: Project, scope: Scope | None = None) -> Lineage:
    """Give the part of the lineage that is upstream of a scope. Raise if none of it has run."""
    lineage = (
        selection.select(project.snapshot, project.lineage, scope) if scope else project.lineage
    )
    if not lineage.steps:
        raise LineageError(_why_empty(project))
    return lineage


def _why_empty(project: Project) -> str:
    if project.lineage.steps:
        return "The stages asked for are not in dvc.lock. Run `dvc repro` first."
    if not project.snapshot.pipelines:
        remedy = "Go to a DVC project or name one with -C, and run `dvc repro` there first."
        return f"No dvc.lock with a stage was found in {project.root}. {remedy}"
    lock = layout.lock_of(next(iter(project.snapshot.pipelines.values())))
    state = "records no stage of dvc.yaml" if (project.root / lock).exists() else "is missing"
    return f"{lock}: {state}, so there is no run to describe. Run `dvc repro` first."


def _unknown(project: Project, target: str) -> str:
    from difflib import get_close_matches

    outputs = [out.path for step in lineage_of(project).steps for out in step.outputs]
    close = get_close_matches(target, [*project.snapshot.definitions, *outputs], 1)
    hint = f"Did you mean `{close[0]}`?" if close else "`dvc stage list --all` shows them."
    return f"`{target}` is not a stage, a dvc.yaml or an output in dvc.lock. {hint}"


def wired_lineage(project: Project, wiring: Wiring) -> Lineage:
    """Give the lineage that a stage of ours writes.

    It may be empty or lack a target. Without the plugin, DVC may run our stage before the others.
    """
    snapshot = project.snapshot
    if not wiring.targets and wiring.pipeline not in snapshot.pipelines.values():
        return Lineage((), (), title=project.config.title)
    scope = scope_of(project, wiring.targets, project.root / wiring.wdir, snapshot.has_unrun_stages)
    return selection.select(
        snapshot, project.lineage, scope or Scope(pipelines=frozenset([wiring.pipeline]))
    )
