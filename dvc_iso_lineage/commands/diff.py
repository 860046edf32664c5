"""Compare revisions of a project, with no checkout and no data."""

from pathlib import Path

from dvc_iso_lineage import git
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
    old: str = "HEAD", new: str | None = None, *, path: str | None = None, folder: Folder = "."
) -> Changes:
    """Compare two revisions, or one with the workspace. `old` may also be A..B or A...B."""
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
            wanted = history.path(path)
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
    base = git.ask(root, "merge-base", first, second) if "..." in old else first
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
