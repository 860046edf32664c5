"""Send a record to a catalogue, and make sure that it arrived."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.catalogue import records
from dvc_iso_lineage.commands import against_lock, arguments, check, validate
from dvc_iso_lineage.commands.arguments import Name, Names
from dvc_iso_lineage.errors import LineageError, log, needs_extra
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.geodata.surveying import Surveys
from dvc_iso_lineage.iso import generated, host
from dvc_iso_lineage.model.config import RecordConfig
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.edition import Edition
from dvc_iso_lineage.model.finding import Validation
from dvc_iso_lineage.model.outcomes import Publication
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import path_of, scope_of
from dvc_iso_lineage.records import datasets
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.records.draft import Draft
from dvc_iso_lineage.validation import bundle


def publish(
    file: Name,
    csw: str,
    *,
    profiles: Names = (),
    targets: Names = (),
    dry_run: bool = False,
    force: bool = False,
    timeout: float = 60,
    folder: Folder = ".",
    progress: hashing.Progress | None = None,
) -> Publication:
    """Validate a record, `check` the project, send the record, and read it back.

    Credentials come from CSW_USERNAME and CSW_PASSWORD, or from CSW_TOKEN.

    Args:
        file: The record.
        csw: The address of a CSW catalogue.
        profiles: Profiles that the record must pass, besides those in the config.
        targets: What `check` is limited to. The record must cover them.
        dry_run: Validate and check, but open no connection.
        force: Replace a record in the catalogue even if it may be newer, or about other data
            or other results.
        timeout: The seconds to wait for each request.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The outcome. Its `failure` says why the record was not sent, or was not kept as sent.

    Raises:
        LineageError: A file cannot be read, or the catalogue cannot be reached.
    """
    with needs_extra("csw"):
        from dvc_iso_lineage.catalogue.endpoint import Endpoint
        from dvc_iso_lineage.commands import sending

    profiles, targets = arguments.several(profiles), arguments.several(targets)
    endpoint = Endpoint("csw", csw, timeout)
    # Read the file once, so that the record that is sent is the one that was validated.
    record = validate.read(Path(file))
    with opened(folder) as project:
        validation = _validate(project, Path(file), record, profiles, targets)
        done = Publication(
            catalogue=endpoint.name, identifier=host.identifier(record), validation=validation
        )
        if not validation.valid:
            return structs.replace(done, failure="The record has errors, so nothing was sent.")
        scope = scope_of(project.whole, targets, orphans=True)
        sent = path_of(project, os.path.realpath(file))
        verdict = project.mask(check.judge(project, scope, progress, sent)[1])
        _warn_of_old_copy(project, sent, record)
        known = sending.Known(
            _results(project, sent, record),
            any(edition.identifier == done.identifier for edition in project.editions),
            _earlier(project, done.identifier),
        )
    done = structs.replace(done, verdict=verdict)
    if not verdict.passes():
        return structs.replace(done, failure="`check` failed, so nothing was sent.")
    if dry_run:
        return done
    done = sending.send(endpoint, record, done, force, known)
    return done if done.failure else sending.supersede(endpoint, record, done, known.earlier)


def _validate(
    project: Project,
    path: Path,
    record: etree._Element,
    profiles: Sequence[str],
    targets: Sequence[str],
) -> Validation:
    names = dict.fromkeys([*project.config.profiles, *profiles])
    checks = [validate.profile_check(name) for name in names]
    if targets or generated.elements(record):
        # `check` covers only the files that the project keeps, and this may not be one of them.
        checks.append(against_lock.check_for(project, targets, whole=False))
    else:
        log.warning("The lineage was not written from dvc.lock, and is not compared with it.")
    validation = validate.Judge(checks).record(path, record, str(path))
    if validation.error:
        raise LineageError(validation.error)
    problems = (*records.unpublishable(record), *validation.problems)
    return structs.replace(validation, problems=problems)


def _described_by(project: Project, path: str, record: etree._Element) -> Iterator[Dataset]:
    for dataset in datasets.configured(project.local):
        names = (dataset.about.identifier, *(edition.identifier for edition in dataset.editions))
        if host.identifier(record) in names or path in (dataset.output, dataset.into):
            yield dataset


def _results(project: Project, path: str, record: etree._Element) -> set[str]:
    """Give the hashes of the results that a record describes, which by default are the last."""
    default = Dataset(project.local, "record", RecordConfig())
    dataset = next(_described_by(project, path, record), default)
    return records.hashes(record).intersection(entry.digest for entry in dataset.outputs)


def _earlier(project: Project, identifier: str) -> list[Edition]:
    """List the editions that this record's edition supersedes, the newest first."""
    chain = [edition for edition in project.editions if edition.identifier == identifier][-1:]
    for edition in reversed(project.editions):
        if any(newer.follows(edition) for newer in chain):
            chain.append(edition)
    # Two clones that had not met may have given their editions one identifier.
    return [edition for edition in chain if edition.identifier != identifier]


def _warn_of_old_copy(project: Project, path: str, record: etree._Element) -> None:
    """A record written with -o is not kept fresh, and its licence or its access may be old."""
    edition = bundle.edition(record)
    for dataset in _described_by(project, path, record):
        if not dataset.into and dataset.output != path:
            now = b""
            with suppress(LineageError, ValueError):  # We could not have written it, then.
                now = Draft(dataset, Surveys(project)).whole(Dialect(edition), project.root / path)
            if not now or _canonical(xml.parse(now, path).getroot()) != _canonical(record):
                project.warn(
                    f"{path} is not what `dvc-iso-lineage record` would write now for "
                    f"`{dataset.section}`. Only its lineage is compared with the project."
                )


def _canonical(root: etree._Element) -> str:
    return str(etree.canonicalize(root, strip_text=True))
