"""Put a record into a catalogue without losing what is there, and supersede earlier editions."""

from contextlib import suppress
from typing import NamedTuple

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.catalogue import csw as catalogue
from dvc_iso_lineage.catalogue import records
from dvc_iso_lineage.catalogue.endpoint import Endpoint
from dvc_iso_lineage.errors import LineageError, RejectedError
from dvc_iso_lineage.iso import editions, host, responses
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.edition import Edition
from dvc_iso_lineage.model.outcomes import Publication
from dvc_iso_lineage.records import dating
from dvc_iso_lineage.text.wording import moment


class Known(NamedTuple):
    """What the project knows of a record."""

    # The hashes of the results that it describes.
    results: set[str]
    # Whether its identifier is that of a released edition, which need not have those results.
    is_released: bool
    # The editions that it supersedes, the newest first.
    earlier: list[Edition]


def _objection(
    endpoint: Endpoint, record: etree._Element, before: etree._Element, known: Known
) -> str | None:
    """Give the reason, if any, why replacing the catalogue's record could lose someone's work."""
    ours, theirs = host.date(record), host.date(before)
    if not records.is_same_dataset(record, before):
        return (
            "The catalogue's record with this identifier may be about another dataset, "
            f"`{endpoint.safe(records.title(before))}`, so nothing was sent. If it is, give "
            "this record an identifier of its own. If you only changed the title, it is safe to "
            "replace."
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
    if why := _other_results(endpoint, record, before, known):
        return why
    if editions.is_superseded(before) and not editions.is_superseded(record):
        return (
            "The catalogue marks this record as superseded, and yours does not, so nothing was "
            f"sent. Bring in the later edition's file in {layout.RELEASES}/, and write it again."
        )
    return None


def _other_results(
    endpoint: Endpoint, record: etree._Element, before: etree._Element, known: Known
) -> str | None:
    """An edition stands for one set of bytes, and so does a DOI that has no editions."""
    ours, theirs, held = records.edition(record), records.edition(before), records.hashes(before)
    is_renamed = ours not in ("", theirs) and not known.is_released
    if not held or known.results <= held or is_renamed:
        return None
    dois = sorted(records.dois(record) & records.dois(before))
    if not (name := f"edition {theirs}" if theirs else dois and f"the DOI {dois[0]}"):
        return None
    otherwise = (
        "If you have released them under that name, take that back and fetch the other first."
        if known.is_released
        else "Or give the record a new `edition` yourself."
    )
    return (
        f"The catalogue has other results under {endpoint.safe(name)}, so nothing was sent. Make "
        "these a new edition with `dvc-iso-lineage release EDITION -o FOLDER --reason TEXT`. "
        f"{otherwise}"
    )


def send(
    endpoint: Endpoint,
    record: etree._Element,
    done: Publication,
    force: bool,
    known: Known,
) -> Publication:
    try:
        before = catalogue.fetch(endpoint, record)
    except records.DialectRejectedError as error:
        said = f"{error}. It does not serve this dialect, so nothing was sent. Have that turned on,"
        return structs.replace(done, failure=f"{said} or write the record with another --dialect.")
    except RejectedError:
        before = None  # Some report an unknown identifier so. Any other error will recur below.
    update = before is not None
    if before is not None and not force and (why := _objection(endpoint, record, before, known)):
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


def supersede(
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
