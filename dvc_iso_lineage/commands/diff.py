"""Compare revisions of a project, or list an output's versions, with no checkout."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.commands import arguments
from dvc_iso_lineage.commands.arguments import Name, Names
from dvc_iso_lineage.diff import revisions
from dvc_iso_lineage.diff.causes import Side
from dvc_iso_lineage.diff.history import (
    Sides,
    compared,
    hash_at,
    mask_of,
    outputs_at,
    upstream_of,
)
from dvc_iso_lineage.diff.revisions import DEEPEN, require_git
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.changes import Changes, Version
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.history import GitHistory
from dvc_iso_lineage.project.opening import Folder, reading
from dvc_iso_lineage.text.language import listed

# --- Compare revisions of a project, with no checkout.


def diff(
    old: str = "HEAD",
    new: str | None = None,
    *,
    path: Name | None = None,
    data: bool = False,
    key: Names = (),
    folder: Folder = ".",
    progress: hashing.Progress | None = None,
) -> Changes:
    """Say why outputs changed between two Git revisions or DVC experiments.

    Args:
        old: A revision or an experiment's name, or a range written as A..B or A...B.
        new: A revision or an experiment's name. By default, the workspace.
        path: An output. Only what is upstream of it is compared.
        data: Also compare the cells and rows of the changed outputs, and give values from them.
        key: The columns that identify a row. By default, unique ones are sought.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while comparing data, with the bytes just read and the bytes in all.

    Returns:
        The changed outputs and metrics, each tied to its causes.

    Raises:
        GitError: Git refuses to answer.
        LineageError: A revision is unknown, ambiguous or has no lock, or no stage makes `path`.
    """
    if (columns := arguments.several(key)) and not data:
        raise LineageError("A key is used only to compare data. Add --data.")
    with reading(folder) as (root, start, config):
        reader = Sides(root, start, config)
        before, after = revisions.pair(root, old, new, reader.warn)
        reader.history = GitHistory(root, after.commit or "HEAD")
        sides = reader.at(before, after)
        unread = ", ".join(
            sorted({submodule for side in sides for submodule in side.missing_submodules})
        )
        lacking = f" This clone lacks a commit of the submodule {unread}." if unread else ""
        for side in sides:
            if not side.lineage.steps:
                raise LineageError(
                    f"At `{side.revision.name}` there is no dvc.lock with a stage. Choose a "
                    "revision at which the pipeline had run; `git log -- '*dvc.lock'` lists them."
                    + lacking
                )
        if path is not None:
            wanted = reader.path(arguments.one(path))
            if not any(hash_at(side, wanted) for side in sides):
                raise LineageError(
                    f"No stage makes `{path}` on either side. Give an output's path.{lacking}"
                )
            sides = upstream_of(sides, wanted)
        was, now = sides
        if not data:
            return compared(was, now)
        from dvc_iso_lineage.diff.data import outputs

        with outputs.opened(root, start, progress) as comparer:
            only = [_leading_to(side, wanted) for side in sides] if path is not None else sides
            return compared(was, now, comparer.compare(only[0], only[1], columns))


def _leading_to(side: Side, path: str) -> Side:
    """Keep the outputs that are the path, its sidecars, or what a step behind it reads."""
    from dvc_iso_lineage.diff.data import datasets

    read = [link.output.path for step in side.lineage.steps for link in step.links]
    wanted = PathIndex.of(p for one in (path, *read) for p in (one, *datasets.sidecars(one)))
    steps = (
        structs.replace(step, outputs=(*(o for o in step.outputs if wanted.overlapping(o.path)),))
        for step in side.lineage.steps
    )
    return side._replace(lineage=structs.replace(side.lineage, steps=(*steps,)))


# --- List the versions of an output, each with its causes.


def log(
    path: Name,
    *,
    where: Mapping[str, object] | None = None,
    limit: int | None = None,
    folder: Folder = ".",
    progress: hashing.Progress | None = None,
) -> list[Version]:
    """List the versions of an output, following the first parent of each merge.

    Args:
        path: The output.
        where: The values that a row of the table has, by column. Only the versions that changed
            that row, or that could not be read, are then listed.
        limit: The most versions to list.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while reading a table, with the bytes just read and the bytes in all.

    Returns:
        The versions, newest first, each with the causes that led to it.

    Raises:
        GitError: Git refuses to answer.
        LineageError: The clone is shallow, no stage ever made `path`, or no row matches.
    """
    with reading(folder) as (root, start, config):
        require_git(root)
        if git.is_shallow(root):
            raise LineageError(f"The history of `{path}` is not all here. {DEEPEN}")
        reader = Sides(root, start, config)
        wanted = reader.path(arguments.one(path))
        versions: Iterator[Version]
        if where:
            values = {column: str(value) for column, value in where.items()}
            versions = _of_row(root, start, reader, wanted, values, progress)
        else:
            versions = (_version(root, reader, wanted, *pair) for pair in reader.versions(wanted))
        if latest := list(islice(versions, limit)):
            return latest
        raise LineageError(f"No stage ever made `{path}`. Give an output's path.")


def _of_row(
    root: Path,
    start: Path,
    reader: Sides,
    path: str,
    where: dict[str, str],
    progress: hashing.Progress | None,
) -> Iterator[Version]:
    from dvc_iso_lineage.diff.data import datasets, outputs

    verdicts = set()
    with outputs.opened(root, start, progress) as comparer:
        for side, before in reader.versions(path, datasets.sidecars(path)):
            data = comparer.follow(path, before, side, where)
            verdicts.add(data.same_data)
            if not data.same_data:
                mask = mask_of(side, before or side)
                yield structs.replace(_version(root, reader, path, side, before), data=mask(data))
    if verdicts == {True}:
        lacking = sorted(where.keys() - comparer.columns)
        if lacking and comparer.columns:
            known = listed(sorted(comparer.columns), 20)
            raise LineageError(f"`{path}` never had the column `{lacking[0]}`. It had {known}.")
        raise LineageError(f"No version of `{path}` has such a row. Spell each value as it does.")


def _version(root: Path, reader: Sides, path: str, side: Side, before: Side | None) -> Version:
    commit = side.revision.commit
    date, subject = git.date_and_subject(root, commit) if commit else ("", "")
    mask = mask_of(side)
    version = Version(commit, date or None, mask.text(subject) or None, hash_at(side, path))
    if before is None or not outputs_at(before, path):
        return version
    if before.missing_submodules.keys() != side.missing_submodules.keys():
        before, side = reader.at(before.revision, side.revision)
    was, now = upstream_of([before, side], path)
    changes = compared(was, now)
    outs = (out for side in (before, side) for _, out in outputs_at(side, path))
    made = PathIndex((mask.text(out.path), out) for out in outs)
    effects = tuple(effect for effect in changes.effects if made.holding(effect.path))
    return structs.replace(version, changes=structs.replace(changes, effects=effects))
