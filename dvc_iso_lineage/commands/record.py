"""Write whole records, or put the lineage into a record that exists."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage.catalogue import records
from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import LineageError, RejectedError
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.geodata.surveying import Surveys
from dvc_iso_lineage.iso import responses
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.project import overwriting, storing
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import path_of
from dvc_iso_lineage.records import datasets, draft
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.records.draft import Draft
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
        chosen = choose(project.dated, targets, only_one=True)
        return _render(chosen, into, replace, dialect, progress)[0]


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
        chosen = choose(project.dated, targets, only_one=bool(named))
        for each in () if named else chosen:
            _refuse_to_displace(each)
            overwriting.guard_record(project, each.output, each.into)
        paths = [Path(named)] if named else [project.root / each.output for each in chosen]
        contents = _render(chosen, into, replace, dialect, progress)
        for each, path, content in zip(chosen, paths, contents, strict=True):
            documents.write(each.project, path, content, each.lineage)
        for each in chosen:
            documents.warn_of_breaks(project, each.lineage)
        return paths


def keep_fresh(project: Project, ran: Lineage) -> None:
    """Write the `keep_fresh` records that are due after the lineage stage for `ran` has run."""
    steps, stages = {step.id for step in ran.steps}, project.snapshot.stages
    pipelines = {step.pipeline for step in ran.steps}
    defined = project.snapshot.definitions.values()
    if not steps or any(each.pipeline in pipelines and each.id not in stages for each in defined):
        # Without the plugin, DVC may run our stage early. It comes back once the lock has changed.
        project.warn(
            "No record was written, as some stages have yet to run. Run `dvc repro` again."
        )
        return
    due = [e for e in datasets.configured(project) if e.about.keep_fresh and _is_due(e, steps)]
    for each in due:
        overwriting.guard_record(project, each.output, each.into)
    for each, content in zip(due, _render(due), strict=True):
        documents.write(project, project.root / each.output, content, each.lineage)
    storing.keep_in_experiment(project, [each.output for each in due])


def _is_due(dataset: Dataset, steps: set[str]) -> bool:
    if len(dataset.project.snapshot.wirings) == 1:
        return True
    try:
        return any(step.id in steps for step in dataset.lineage.steps)
    except LineageError as error:  # The dataset's pipeline may not have run yet.
        dataset.project.warn(f"{dataset.output} was not written: {error}")
        return False


def choose(project: Project, targets: Names, only_one: bool) -> list[Dataset]:
    chosen = datasets.chosen(project, arguments.several(targets))
    if only_one and len(chosen) > 1:
        names = listed([each.name for each in chosen])
        raise LineageError(f"{layout.CONFIG} has the records {names}. Name one as the target.")
    return chosen


def _refuse_to_displace(dataset: Dataset) -> None:
    taken = {each.output for each in datasets.configured(dataset.project)}
    if dataset.output in taken and not dataset.is_described:
        raise LineageError(
            f"{dataset.output} is the record of another dataset than "
            f"{listed(dataset.about.targets)}, so it was not written. Give this one an entry under "
            f"`records` in {layout.CONFIG}, with its own `targets`, `identifier` and description. "
            "Or name a file with -o, which gets an identifier of its own."
        )


def _refuse_to_borrow(dataset: Dataset, into: Folder | None) -> None:
    """A merge keeps a record's identifier, so it must not use the record of another dataset."""
    project = dataset.project
    name = path_of(project, os.path.abspath(into)) if into else dataset.into
    if dataset.is_described or not name:
        return
    known = datasets.configured(project)
    files = {path for each in known for path in (each.into, each.output)}
    root = xml.parse(xml.read(project.root / name), name).getroot()
    identifier = records.identifier(responses.record_in(root, name))
    if name in files or identifier in {each.about.identifier for each in known}:
        raise LineageError(
            f"{name} is the record of another dataset than {listed(dataset.about.targets)}, so "
            "nothing was written. Name this dataset's own record with --into, or give it an entry "
            f"under `records` in {layout.CONFIG}."
        )


def _warn_of_config(dataset: Dataset) -> None:
    """Warn where the config has an effect that its author may not expect."""
    if not dataset.into:
        dataset.project.warn_of_masking(dataset.prose())
    given = [key for key, value in structs.asdict(dataset.own).items() if value]
    unused = [f"`{key}`" for key in given if key not in ("targets", "output", "into", "keep_fresh")]
    if dataset.into and unused:
        dataset.project.warn(
            f"`{dataset.section}.into` adds only the lineage to {dataset.into}, so these keys are "
            f"not used: {listed(unused, 30)}. Edit that file instead."
        )


def _render(
    chosen: Sequence[Dataset],
    into: Folder | None = None,
    replace: bool = False,
    dialect: str | None = None,
    progress: Progress | None = None,
) -> list[bytes]:
    """Render every record. If any fail, raise one error that lists all their faults."""
    if not chosen:
        return []
    project, edition = chosen[0].project, arguments.dialect(dialect)
    surveys = Surveys(project, progress)
    project.warn_of_masking(typed.in_lineage(project.config))
    for each in chosen:
        _refuse_options(bool(into or each.into), replace, dialect)
        _refuse_to_borrow(each, into)
        if not into:
            _warn_of_config(each)
        _survey(each, surveys, bool(into or each.into))
    surveys.log_written()
    contents, errors = [], []
    for each in chosen:
        one = Draft(each, surveys)
        try:
            if name := into or each.into:
                file = Path(into) if into else project.root / name
                contents.append(one.merged(file, os.fspath(name), replace))
            else:
                contents.append(one.whole(edition))
        except LineageError as error:
            errors.append(error)
        for note in one.notes:
            project.warn(note)
    if errors:
        is_verdict = all(isinstance(error, RejectedError) for error in errors)
        raise (RejectedError if is_verdict else LineageError)("\n".join(map(str, errors)))
    return contents


def _refuse_options(is_merge: bool, replace: bool, dialect: str | None) -> None:
    if dialect and is_merge:
        raise LineageError("A merge is written in the record's own dialect. Drop --dialect.")
    if replace and not is_merge:
        raise LineageError("--replace drops the lineage of an existing record. Add --into.")


def _survey(dataset: Dataset, surveys: Surveys, is_merge: bool) -> None:
    """GDAL is needed only for the dataset's own box, and only if the config gives none."""
    data = [] if is_merge else dataset.data
    note = surveys.try_to_take(data, note_absence=True, needed=not dataset.about.bbox)
    if note := note or surveys.try_to_take(dataset.sources, note_absence=False, needed=False):
        dataset.project.warn(note)
