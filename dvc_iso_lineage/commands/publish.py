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
from dvc_iso_lineage.errors import LineageError, RejectedError, log, needs_extra
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.geodata.surveying import Surveys
from dvc_iso_lineage.iso import editions, generated, host, responses
from dvc_iso_lineage.model.config import RecordConfig
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.edition import Edition
from dvc_iso_lineage.model.finding import Validation
from dvc_iso_lineage.model.outcomes import Publication
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import path_of, scope_of
from dvc_iso_lineage.records import datasets, dating
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.records.draft import Draft
from dvc_iso_lineage.text.wording import moment
from dvc_iso_lineage.validation import bundle

with needs_extra("csw"):
    from dvc_iso_lineage.catalogue import csw as catalogue
    from dvc_iso_lineage.catalogue.endpoint import Endpoint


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
        results, earlier = _results(project, sent, record), _earlier(project, done.identifier)
    done = structs.replace(done, verdict=verdict)
    if not verdict.passes():
        return structs.replace(done, failure="`check` failed, so nothing was sent.")
    if dry_run:
        return done
    done = _send(endpoint, record, done, force, results)
    return done if done.failure else _supersede(endpoint, record, done, earlier)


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


def _objection(
    endpoint: Endpoint, record: etree._Element, before: etree._Element, results: set[str]
) -> str | None:
    """Give the reason, if any, why replacing the catalogue's record could lose someone's work."""
    ours, theirs = host.date(record), host.date(before)
    if not records.is_same_dataset(record, before):
        return (
            "The catalogue's record with this identifier may be about another dataset, "
            f"`{endpoint.safe(records.title(before))}`, so nothing was sent. If you only changed "
            "the title, keep the identifier. Otherwise give this record one of its own."
        )
    if not (ours and theirs):
        return "A record's date cannot be read, so either may be the newer, and nothing was sent."
    if theirs > ours:
        return (
            f"The catalogue's record is dated {moment(theirs)} and this one {moment(ours)}, so "
            "nothing was sent. Pull the newer work, or merge into the catalogue's record with "
            "`record --into`. If you brought an old record back with Git, set `metadata_date` to "
            "the present time and write the record again, so that harvesters notice the change."
        )
    return _other_results(endpoint, record, before, results)


def _other_results(
    endpoint: Endpoint, record: etree._Element, before: etree._Element, results: set[str]
) -> str | None:
    """An edition stands for one set of bytes, and so does a DOI that has no editions."""
    ours, theirs, known = records.edition(record), records.edition(before), records.hashes(before)
    if not known or results <= known or ours not in ("", theirs):
        return None
    dois = sorted(records.dois(record) & records.dois(before))
    if not (name := f"edition {theirs}" if theirs else dois and f"the DOI {dois[0]}"):
        return None
    return (
        f"The catalogue has other results under {endpoint.safe(name)}, so nothing was sent. Make "
        "these a new edition with `dvc-iso-lineage release EDITION -o FOLDER --reason TEXT`, or "
        "give the record a new `edition` yourself."
    )


def _send(
    endpoint: Endpoint,
    record: etree._Element,
    done: Publication,
    force: bool,
    results: set[str],
) -> Publication:
    try:
        before = catalogue.fetch(endpoint, record)
    except records.DialectRejectedError as error:
        said = f"{error}. It does not serve this dialect, so nothing was sent. Have that turned on,"
        return structs.replace(done, failure=f"{said} or write the record with another --dialect.")
    except RejectedError:
        before = None  # Some report an unknown identifier so. Any other error will recur below.
    update = before is not None
    if before is not None and not force and (why := _objection(endpoint, record, before, results)):
        return structs.replace(done, failure=f"{why} To replace it all the same, add --force.")
    try:
        catalogue.store(endpoint, record, update)
    except RejectedError as error:
        return structs.replace(done, failure=str(error))
    done = structs.replace(done, action="updated" if update else "inserted")
    if before is not None and records.title(before) != records.title(record):
        done = structs.replace(done, replaced_title=endpoint.safe(records.title(before)))
    missing = f"The catalogue says that it {done.action} the record, but does not return it."
    try:
        stored = catalogue.fetch(endpoint, record)
    except RejectedError as error:
        return structs.replace(done, failure=f"{missing} {error}")
    except LineageError as error:
        raise LineageError(f"The record was {done.action}, but not read back: {error}") from None
    failure = missing if stored is None else records.lineage_lost(record, stored)
    return structs.replace(done, failure=failure)


def _supersede(
    endpoint: Endpoint,
    record: etree._Element,
    done: Publication,
    earlier: list[Edition],
) -> Publication:
    """Mark the catalogue's own copies of the earlier editions' records, and change nothing else."""
    for edition in earlier:
        old = None
        with suppress(RejectedError):  # It may never have been published.
            old = catalogue.fetch(endpoint, record, edition.identifier)
        if old is None:
            continue
        old = responses.alone(old, endpoint.name)
        is_ours = records.hashes(old).issuperset(entry.digest for entry in edition.results)
        if editions.is_superseded(old) or not (is_ours or records.is_same_dataset(record, old)):
            continue
        try:
            editions.supersede(old, dating.after(host.date(old)))
            catalogue.store(endpoint, old, True)
            stored = catalogue.fetch(endpoint, old)
            if stored is None or not editions.is_superseded(stored):
                raise RejectedError("The catalogue does not return it with that status.")
        except (LineageError, host.HostError) as error:
            failure = f"The record was {done.action}, but that of edition {edition.name} was not "
            failure += f"marked as superseded. {error} Publish again to try once more."
            return structs.replace(done, failure=failure)
        done = structs.replace(done, superseded=(*done.superseded, edition.identifier))
    return done
