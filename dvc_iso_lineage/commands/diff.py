"""Compare revisions of a project, with no checkout and no data."""

from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.commands import arguments
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.diff.history import (
    DEEPEN,
    WORKSPACE,
    History,
    compared,
    hash_at,
    require_git,
    upstream_of,
)
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.changes import Changes
from dvc_iso_lineage.project.opening import Folder, reading


def diff(
    old: str = "HEAD", new: str | None = None, *, path: Name | None = None, folder: Folder = "."
) -> Changes:
    """Say why outputs changed between two Git revisions.

    Args:
        old: A revision, or a range written as A..B or A...B.
        new: A revision. By default, the workspace.
        path: An output. Only what is upstream of it is compared.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        The changed outputs and metrics, each tied to its causes.

    Raises:
        GitError: Git refuses to answer.
        LineageError: A revision is unknown or has no lock, or no stage makes `path`.
    """
    with reading(folder) as (root, start, config):
        history = History(root, start, config)
        sides = [history.side(name, commit) for name, commit in _revisions(root, old, new)]
        for side in sides:
            if not side.lineage.steps:
                raise LineageError(
                    f"At `{side.name}` there is no dvc.lock with a stage. Choose a revision at "
                    "which the pipeline had run; `git log -- '*dvc.lock'` lists them."
                )
        if path is not None:
            wanted = history.path(arguments.one(path))
            if not any(hash_at(side, wanted) for side in sides):
                raise LineageError(
                    f"No stage makes `{path}` on either side. Give an output's path."
                )
            sides = upstream_of(sides, wanted)
        return compared(*sides)


def _revisions(root: Path, old: str, new: str | None) -> list[tuple[str, str | None]]:
    require_git(root)
    if new is not None or ".." not in old:
        return [(old, _commit(root, old)), (new, _commit(root, new)) if new else (WORKSPACE, None)]
    names = [name or "HEAD" for name in old.split("..." if "..." in old else "..", 1)]
    first, second = (_commit(root, name) for name in names)
    base = git.merge_base(root, first, second) if "..." in old else first
    if not base:
        remedy = DEEPEN if git.is_shallow(root) else "Compare them as OLD NEW."
        raise LineageError(f"`{names[0]}` and `{names[1]}` have no commit in common here. {remedy}")
    return [(names[0], base), (names[1], second)]


def _commit(root: Path, name: str) -> str:
    if commit := git.commit_of(root, name):
        return commit
    remedy = "Check the name with `git log --oneline --all`, or run `git fetch`."
    raise LineageError(
        f"Git knows no revision `{name}`. {DEEPEN if git.is_shallow(root) else remedy}"
    )
