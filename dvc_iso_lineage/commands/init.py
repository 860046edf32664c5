"""Add our stage to a pipeline, upgrade it, or take it out."""

import logging

from dvc_iso_lineage import git
from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.errors import LineageError, log
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.runs import ledger
from dvc_iso_lineage.stage import setting_up, wiring
from dvc_iso_lineage.stage.setting_up import Plan

# The section of Git's config in which format 2 kept a merge driver.
_DRIVER = "merge.dvc-iso-lineage"


def init(pipeline: Name | None = None, *, remove: bool = False, folder: Folder = ".") -> list[str]:
    """Add the lineage stage to a pipeline. It is safe to repeat.

    It also upgrades the stages that an earlier release added, in every pipeline.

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
        former = wiring.former_pipelines(project)
        if former and pipeline is None and not remove:
            changed = _add(project, former)
        else:
            chosen = wiring.choose(project, None if pipeline is None else arguments.one(pipeline))
            others = [other for other in former if other != chosen]
            changed = (
                _remove(project, chosen, others) if remove else _add(project, [*others, chosen])
            )
        with project.if_git_refuses(f"Git's config may still have `{_DRIVER}`."):
            if git.is_repository(project.root) and git.setting(project.root, f"{_DRIVER}.driver"):
                git.remove_settings(project.root, _DRIVER)
        return changed


def _add(project: Project, pipelines: list[str]) -> list[str]:
    changed = setting_up.apply(project.root, _adding(project, pipelines))
    if not (project.snapshot.wirings and project.snapshot.is_adopted):
        stored = ledger.adopt(project).snapshot.history.keys() - project.snapshot.history.keys()
        changed += [f"{layout.HISTORY}/{name}" for name in sorted(stored)]
    with opened(project.root) as wired:
        setting_up.warn_of_ignored(project, (w.output for w in wired.snapshot.wirings.values()))
    return changed


def _adding(project: Project, pipelines: list[str]) -> Plan:
    setting_up.refuse_shared_folder(project)
    has_plugin = setting_up.has_plugin(project.root, pipelines)
    plan: Plan = {}
    outputs: list[str] = []
    for pipeline in pipelines:
        edits, written = wiring.adding(project, pipeline, has_plugin)
        plan, outputs = plan | edits, outputs + written
    plan = setting_up.adding(project, outputs) | plan | wiring.former_files(project)
    log.log(logging.INFO if has_plugin else logging.WARNING, setting_up.about_plugin(has_plugin))
    return plan


def _remove(project: Project, pipeline: str, former: list[str]) -> list[str]:
    root, plan = project.root, wiring.removing(project, pipeline)
    edited, wirings = [*plan], project.snapshot.wirings.values()
    is_last = all(wiring.pipeline == pipeline for wiring in wirings)
    ours = [wiring.output for wiring in wirings if wiring.pipeline == pipeline]
    ours += [layout.RECEIPTS, layout.HISTORY, layout.GEODATA] if is_last else []
    plan |= _adding(project, former) if former else wiring.former_files(project)
    plan |= setting_up.removing(project) if is_last else {}
    staged, consequence = [], "Git's index may still have the stage."
    with project.if_git_refuses(consequence):
        if edited and git.is_repository(root):
            staged = sorted({*git.staged(root, edited)} - {*git.unstaged(root, edited)})
    changed = setting_up.apply(root, plan)
    # With core.autostage, DVC has put our entry and our files into the index.
    with project.if_git_refuses(consequence):
        if staged:
            git.add(root, staged)
        if edited and git.is_repository(root):
            git.unstage(root, [*ours, *(path for path in changed if path not in edited)])
    with opened(root) as left:  # Without the stage, the statement is worded otherwise.
        return changed + documents.refresh(left, only=layout.LINEAGE)
