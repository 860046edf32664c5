"""Send a record to a catalogue, and make sure that it arrived."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.catalogue import records
from dvc_iso_lineage.commands import check, validate
from dvc_iso_lineage.errors import LineageError, RejectedError, needs_extra
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.iso import host
from dvc_iso_lineage.model.outcomes import Publication
from dvc_iso_lineage.model.problem import Validation
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.opening import Folder, log, opened
from dvc_iso_lineage.text.wording import moment
from dvc_iso_lineage.validation import lock

if TYPE_CHECKING:
    from dvc_iso_lineage.catalogue.csw import Catalogue


def publish(
    file: validate.File,
    csw: str,
    *,
    profiles: Sequence[str] = (),
    targets: Sequence[str] = (),
    dry_run: bool = False,
    force: bool = False,
    timeout: float = 60,
    folder: Folder = ".",
    progress: hashing.Progress | None = None,
) -> Publication:
    """Validate a record, `check` the project, insert or update the record, and read it back.

    Credentials come from CSW_USERNAME and CSW_PASSWORD, or from CSW_TOKEN. A dry run opens no
    connection. `targets` limits `check`, and the record must then cover them. A record in the
    catalogue with a later date is replaced only with `force`.
    """
    with needs_extra("csw"):
        from dvc_iso_lineage.catalogue.csw import Catalogue
        from dvc_iso_lineage.catalogue.endpoint import Endpoint

    endpoint = Endpoint(csw, timeout, xml.MAX_BYTES)
    # Read once, so that what is sent is what was judged.
    record = xml.parse(xml.read(Path(file)), str(file)).getroot()
    validation = _validate(Path(file), record, profiles, targets, folder)
    done = Publication(
        catalogue=endpoint.name, identifier=records.identifier(record), validation=validation
    )
    if not validation.valid:
        return structs.replace(done, failure="The record has errors, so nothing was sent.")
    verdict = check.check(targets, folder=folder, progress=progress)
    done = structs.replace(done, verdict=verdict)
    if not verdict.passes():
        return structs.replace(done, failure="`check` failed, so nothing was sent.")
    return done if dry_run else _send(Catalogue(endpoint, xml.parse), record, done, force)


def _validate(
    path: Path,
    record: etree._Element,
    profiles: Sequence[str],
    targets: Sequence[str],
    folder: Folder,
) -> Validation:
    with opened(folder) as project:
        names = dict.fromkeys([*project.project.config.profiles, *profiles])
        checks = [validate.profile_check(name) for name in names]
        if targets or lock.generated(record):
            # `check` knows only the files that the project keeps, and this may be another.
            checks.append(validate.lock_check(project, targets, whole=False))
        else:
            log.warning("The lineage was not written from dvc.lock, and is not compared with it.")
    validation = validate.judge(path, record, checks, iso_decides=True)
    if validation.error:
        raise LineageError(validation.error)
    problems = (*records.unpublishable(record), *validation.problems)
    return structs.replace(validation, problems=problems)


def _rollback(record: etree._Element, before: etree._Element) -> str | None:
    ours, theirs = host.date(record), host.date(before)
    if not (ours and theirs):
        log.warning("A record's date cannot be read, so it was not checked which is the newer.")
    elif theirs > ours:
        return (
            f"The catalogue's record is dated {moment(theirs)} and this one {moment(ours)}, so "
            "nothing was sent. Pull the newer work, or merge into the catalogue's record with "
            "`record --into`. To replace it all the same, add --force."
        )
    return None


def _send(
    catalogue: Catalogue, record: etree._Element, done: Publication, force: bool
) -> Publication:
    before = catalogue.existing(record)
    update = before is not None
    if before is not None and not force and (failure := _rollback(record, before)):
        return structs.replace(done, failure=failure)
    try:
        catalogue.store(record, update)
    except RejectedError as error:
        return structs.replace(done, failure=str(error))
    done = structs.replace(done, action="updated" if update else "inserted")
    if before is not None and records.title(before) != records.title(record):
        done = structs.replace(done, replaced_title=catalogue.title(before))
    missing = f"The catalogue says that it {done.action} the record, but does not return it."
    try:
        stored = catalogue.fetch(record)
    except RejectedError as error:
        return structs.replace(done, failure=f"{missing} {error}")
    except LineageError as error:
        raise LineageError(f"The record was {done.action}, but not read back: {error}") from None
    failure = missing if stored is None else records.lineage_lost(record, stored)
    return structs.replace(done, failure=failure)
