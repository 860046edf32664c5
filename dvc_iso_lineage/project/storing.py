"""Add files to the project's metadata folder, so that an experiment keeps them too."""

import os
from collections.abc import Iterable

from msgspec import Struct

from dvc_iso_lineage import git
from dvc_iso_lineage.files import store
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.project.opening import Project


def add(project: Project, folder: str, items: Iterable[Struct]) -> list[str]:
    paths = store.add(project.root, folder, items)
    keep_in_experiment(project, paths if len(paths) < 100 else [folder])
    return paths


def keep_in_experiment(project: Project, paths: list[str]) -> None:
    """Add files to Git's index if an experiment is running. It keeps only what Git tracks."""
    if paths and layout.IN_EXPERIMENT in os.environ:
        with project.if_git_refuses("The experiment will lack files that its lineage cites."):
            git.add(project.root, paths)
