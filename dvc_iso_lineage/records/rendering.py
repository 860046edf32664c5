"""Read the data of some datasets and render their records, with every fault in one error."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage.errors import LineageError, RejectedError
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.geodata.surveying import Surveys
from dvc_iso_lineage.iso import host, responses
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder
from dvc_iso_lineage.project.targets import path_of
from dvc_iso_lineage.records import datasets
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.records.draft import Draft
from dvc_iso_lineage.text.language import listed


def render(
    chosen: Sequence[Dataset],
    into: Folder | None = None,
    replace: bool = False,
    dialect: Dialect | None = None,
    progress: Progress | None = None,
) -> list[bytes]:
    """Render every record. If any fail, raise one error that lists all their faults."""
    if not chosen:
        return []
    project = chosen[0].project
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
                contents.append(one.whole(dialect))
        except LineageError as error:
            errors.append(error)
        for note in one.notes:
            project.warn(note)
    if errors:
        is_verdict = all(isinstance(error, RejectedError) for error in errors)
        raise (RejectedError if is_verdict else LineageError)("\n".join(map(str, errors)))
    return contents


def _refuse_options(is_merge: bool, replace: bool, dialect: Dialect | None) -> None:
    if dialect and is_merge:
        raise LineageError("A merge is written in the record's own dialect. Drop --dialect.")
    if replace and not is_merge:
        raise LineageError("--replace drops the lineage of an existing record. Add --into.")


def _refuse_to_borrow(dataset: Dataset, into: Folder | None) -> None:
    """A merge keeps a record's identifier, so it must not use the record of another dataset."""
    project = dataset.project
    name = path_of(project, os.path.abspath(into)) if into else dataset.into
    if dataset.is_described or not name:
        return
    known = datasets.configured(project)
    files = {path for each in known for path in (each.into, each.output)}
    root = xml.parse(xml.read(project.root / name), name).getroot()
    identifier = host.identifier(responses.record_in(root, name))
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
            f"not used: {listed(unused, 30)}. Edit that file instead. Keep the keys if you export "
            "STAC or RO-Crate, which still read them."
        )


def _survey(dataset: Dataset, surveys: Surveys, is_merge: bool) -> None:
    """GDAL is needed only for the dataset's own box, and only if the config gives none."""
    data = [] if is_merge else dataset.data
    note = surveys.try_to_take(data, note_absence=True, needed=not dataset.about.bbox)
    if note := note or surveys.try_to_take(dataset.sources, note_absence=False, needed=False):
        dataset.project.warn(note)
