"""Write whole records, or put the lineage into a record that exists."""

from pathlib import Path

from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.project import opening, usage
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.records import datasets, draft
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.text.language import listed


def record_xml(
    targets: Names = (),
    *,
    into: Folder | None = None,
    replace: bool = False,
    dialect: str | None = None,
    folder: Folder = ".",
    progress: Progress | None = None,
) -> bytes:
    """Return a whole ISO record, without writing it.

    Facts that are read from the data are still stored in metadata/geodata.

    Args:
        targets: Outputs, stages, or names from the config's `records`.
        into: An existing record to put the lineage into, instead of building one.
        replace: With `into`, drop the lineage that the record already has.
        dialect: "19139", "19115-2" or "19115-3". By default, the one in the config.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The validated record.

    Raises:
        RejectedError: The record would fail ISO's schemas or a profile.
        LineageError: The config lacks something that a record needs, or a file cannot be read.
    """
    with opened(folder, None if into else draft.faults) as project:
        chosen = datasets.chosen(project.local, arguments.several(targets), only_one=True)
        return draft.render_records(chosen, into, replace, arguments.dialect(dialect), progress)[0]


def record(
    targets: Names = (),
    *,
    output: Folder | None = None,
    into: Folder | None = None,
    replace: bool = False,
    dialect: str | None = None,
    folder: Folder = ".",
    progress: Progress | None = None,
) -> list[Path]:
    """Write the record of the targets, or every record in the config.

    Args:
        targets: Outputs, stages, or names from the config's `records`.
        output: The file to write. By default `into`, or else the one in the config.
        into: An existing record to put the lineage into, instead of building one.
        replace: With `into`, drop the lineage that the record already has.
        dialect: "19139", "19115-2" or "19115-3". By default, the one in the config.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The paths of the records.

    Raises:
        RejectedError: The record would fail ISO's schemas or a profile.
        LineageError: The config lacks something that a record needs, or a file cannot be read.
    """
    with opened(folder, None if into else draft.faults) as project:
        named = output or into
        chosen = datasets.chosen(project.local, arguments.several(targets), only_one=bool(named))
        for dataset in () if named else chosen:
            _refuse_to_displace(dataset)
            usage.guard_record(project, dataset.output, dataset.into)
        paths = [Path(named)] if named else [project.root / dataset.output for dataset in chosen]
        contents = draft.render_records(
            chosen, into, replace, arguments.dialect(dialect), progress, paths
        )
        for dataset, path, content in zip(chosen, paths, contents, strict=True):
            documents.write(dataset.project, path, content, dataset.lineage)
        for dataset in chosen:
            documents.warn_of_gaps(project, dataset.lineage)
        return paths


def keep_fresh(project: Project, ran: Lineage) -> None:
    """Write the `keep_fresh` records that are due after the lineage stage for `ran` has run."""
    if not _is_complete(project, ran):
        # Without the plugin, DVC may run our stage early. It comes back once the lock has changed.
        project.warn(
            "No record was written, as some stages have yet to run. Run `dvc repro` again."
        )
    chosen = due(project, ran)
    for dataset in chosen:
        usage.guard_record(project, dataset.output, dataset.into)
    paths = [project.root / dataset.output for dataset in chosen]
    contents = draft.render_records(chosen, outputs=paths)
    for dataset, path, content in zip(chosen, paths, contents, strict=True):
        documents.write(project, path, content, dataset.lineage)
    opening.keep_in_experiment(project, [dataset.output for dataset in chosen])


def due(project: Project, ran: Lineage) -> list[Dataset]:
    """List the records that the lineage stage for `ran` keeps fresh."""
    steps = {step.id for step in ran.steps}
    known = datasets.configured(project) if _is_complete(project, ran) else []
    return [dataset for dataset in known if dataset.about.keep_fresh and _is_due(dataset, steps)]


def _is_complete(project: Project, ran: Lineage) -> bool:
    pipelines, snapshot = {step.pipeline for step in ran.steps}, project.snapshot
    defined = (stage for stage in snapshot.definitions.values() if stage.pipeline in pipelines)
    return bool(pipelines) and all(stage.id in snapshot.stages for stage in defined)


def _is_due(dataset: Dataset, steps: set[str]) -> bool:
    if len(dataset.project.snapshot.wirings) == 1:
        return True
    try:
        return any(step.id in steps for step in dataset.lineage.steps)
    except LineageError as error:  # The dataset's pipeline may not have run yet.
        dataset.project.warn(f"{dataset.output} was not written: {error}")
        return False


def _refuse_to_displace(dataset: Dataset) -> None:
    taken = {dataset.output for dataset in datasets.configured(dataset.project)}
    if dataset.output in taken and not dataset.is_described:
        raise LineageError(
            f"{dataset.output} is the record of another dataset than "
            f"{listed(dataset.about.targets)}, so it was not written. Give this one an entry under "
            f"`records` in {layout.CONFIG}, with its own `targets`, `identifier` and description. "
            "Or name a file with -o, which gets an identifier of its own."
        )
