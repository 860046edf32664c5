"""Write whole records, or put the lineage into a record that exists."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage.commands import documents
from dvc_iso_lineage.errors import LineageError, RejectedError
from dvc_iso_lineage.files import store
from dvc_iso_lineage.geodata.surveying import Surveys
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.project import overwriting
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder, Opened, log, opened
from dvc_iso_lineage.records import datasets
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.records.draft import Draft
from dvc_iso_lineage.text.wording import counted, listed


def record_xml(
    targets: Iterable[str] = (),
    *,
    into: Folder | None = None,
    replace: bool = False,
    dialect: str | None = None,
    folder: Folder = ".",
    progress: Progress | None = None,
) -> bytes:
    """Give one validated record. What had to be read from the data is kept in metadata/geodata."""
    with opened(folder) as project:
        chosen = _choose(project, targets, only_one=True)
        return _render(chosen, into, replace, dialect, progress)[0]


def record(
    targets: Iterable[str] = (),
    *,
    output: Folder | None = None,
    into: Folder | None = None,
    replace: bool = False,
    dialect: str | None = None,
    folder: Folder = ".",
    progress: Progress | None = None,
) -> list[Path]:
    """Write the record of the targets, or each record of the config, and return the paths."""
    with opened(folder) as project:
        named = output or into
        chosen = _choose(project, targets, only_one=bool(named))
        for each in () if named else chosen:
            _refuse_to_displace(each)
            overwriting.guard_record(project, each.output, each.into)
        paths = [Path(named)] if named else [project.root / each.output for each in chosen]
        contents = _render(chosen, into, replace, dialect, progress)
        for each, path, content in zip(chosen, paths, contents, strict=True):
            documents.write(project, path, content, each.lineage)
        for each in chosen:
            documents.warn_of_breaks(project, each.lineage)
        return paths


def keep_fresh(project: Opened, ran: Lineage) -> None:
    """Write the records that the config wants from the lineage stage of the steps that `ran`."""
    steps = {step.id for step in ran.steps}
    due = [e for e in datasets.configured(project) if e.about.keep_fresh and _is_due(e, steps)]
    for each in due:
        overwriting.guard_record(project, each.output, each.into)
    for each, content in zip(due, _render(due), strict=True):
        documents.write(project, project.root / each.output, content, each.lineage)
    store.keep_in_experiment(project.root, [each.output for each in due])


def _is_due(dataset: Dataset, steps: set[str]) -> bool:
    if len(dataset.project.project.wirings) == 1:
        return True
    try:
        return any(step.id in steps for step in dataset.lineage.steps)
    except LineageError as error:  # Its own pipeline may have yet to run.
        dataset.project.warn(f"{dataset.output} was not written: {error}")
        return False


def _choose(project: Opened, targets: Iterable[str], only_one: bool) -> list[Dataset]:
    chosen = datasets.chosen(project, [*targets])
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
            "Or name a file with -o, which gets the identifier and description of `record`."
        )


def _warn_of_config(dataset: Dataset) -> None:
    """Say where the config is not used as its author may think."""
    warn = dataset.project.warn
    if not dataset.into:
        dataset.project.warn_of_masking(dataset.prose())
    if not dataset.is_described and (dataset.into or dataset.about.identifier):
        warn(
            f"The identifier and description are those of `record`, which is not about "
            f"{listed(dataset.about.targets)}. A catalogue would replace that record with this "
            "one. Give it an entry under `records` before you publish it."
        )
    given = [key for key, value in structs.asdict(dataset.own).items() if value]
    unused = [f"`{key}`" for key in given if key not in ("targets", "output", "into", "keep_fresh")]
    if dataset.into and unused:
        warn(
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
    """Give every record, or else the faults of them all."""
    if not chosen:
        return []
    project, edition = chosen[0].project, documents.dialect_named(dialect)
    surveys = Surveys(project, progress)
    project.warn_of_masking(typed.in_lineage(project.project.config))
    for each in chosen:
        _refuse_options(bool(into or each.into), replace, dialect)
        if not into:
            _warn_of_config(each)
        _survey(each, surveys, bool(into or each.into))
    if surveys.written:
        log.info("Wrote %s to %s.", counted(len(surveys.written), "file"), layout.GEODATA)
    contents, errors = [], []
    for each in chosen:
        draft = Draft(each, surveys)
        try:
            if name := into or each.into:
                file = Path(into) if into else project.root / name
                contents.append(draft.merged(file, os.fspath(name), replace))
            else:
                contents.append(draft.whole(edition))
        except LineageError as error:
            errors.append(error)
        for note in draft.notes:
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
    data = [] if is_merge else dataset.data
    for items, is_data in ((data, True), (dataset.sources, False)):
        try:
            surveys.take(items, note_absence=is_data)
        except LineageError as error:
            # The record can do without GDAL if the config places the data.
            is_optional = not is_data or dataset.about.bbox
            if not (is_optional and isinstance(error.__cause__, ModuleNotFoundError)):
                raise
            dataset.project.warn(f"Nothing was read from the geodata. {error}")
            return
