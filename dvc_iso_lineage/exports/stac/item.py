"""Write the dataset as a STAC 1.1 Item."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.exports.deposit import Deposit, Json, address_of, known, licence_link
from dvc_iso_lineage.exports.stac import lineage
from dvc_iso_lineage.exports.stac.lineage import commonmark
from dvc_iso_lineage.model.config import Contact, Distribution, Period, RecordConfig
from dvc_iso_lineage.model.content import in_project, is_url
from dvc_iso_lineage.model.geodata import Box, Geodata
from dvc_iso_lineage.records import values
from dvc_iso_lineage.reports import as_json
from dvc_iso_lineage.text import editions, wording

# ISO's roles that are also STAC's. A party with another role is a provider with none.
_ROLES = {"owner": "licensor", "originator": "producer", "processor": "processor"}
# What the file extension's schema takes as a `file:local_path`.
_LOCAL_PATH = re.compile(r"""[^\r\n\t\\:'"]+""")


def render(deposit: Deposit) -> str:
    about, geodata = deposit.read({"identifier", "bbox"})
    period = _period(deposit, about, geodata)
    collection, membership = _collection(deposit, about)
    deposit.description.refuse()
    ours = lineage.properties(deposit, about)
    seals = {lineage.SEALS: {key: lineage.seal(value) for key, value in ours.items()}}
    links = [*membership, *_links(deposit, about), *lineage.links(deposit)]
    assets = dict(_assets(deposit, about))
    properties = {"datetime": None, **period, **_about(deposit, about), **ours, **seals}
    return as_json.dumps(
        {
            "type": "Feature",
            "stac_version": "1.1.0",
            "stac_extensions": lineage.extensions(properties, [*links, *assets.values()]),
            "id": wording.visible(about.identifier or ""),
            "geometry": geodata.bbox and geometry(geodata.bbox),
            **known({"bbox": geodata.bbox}),
            "properties": properties,
            "links": links,
            "assets": assets,
            **known({"collection": collection}),
        }
    )


def _collection(deposit: Deposit, about: RecordConfig) -> tuple[str, list[Json]]:
    """Give the collection's id and its link. STAC allows neither without the other."""

    def href(place: str) -> str:
        if is_url(place):
            return addresses.of_url(values.url(place))
        return addresses.of_path(deposit.from_here(place))

    if not (given := about.collection):
        return "", []
    id = deposit.judge.value("collection.id", given.id, values.identifier, "the collection's id")
    link = deposit.judge.value("collection.url", given.url, href, "its address or its path")
    return wording.visible(id or ""), [
        {"rel": "collection", "href": link, "type": "application/json"}
    ]


def _period(deposit: Deposit, about: RecordConfig, geodata: Geodata) -> Json:
    """An Item needs both ends. One that the config leaves open comes from the data's time axis."""
    given, (first, last) = about.period or Period(), geodata.period or (None, None)
    start, end = given.start or first, last if given.end in (None, "now") else given.end
    typed = deposit.dataset.about.period
    if start and end and start[: len(end)] <= end:
        if typed and (start, end) != (given.start, given.end):
            deposit.notes.append(
                f"`{deposit.dataset.section}.period` is open, which an Item's time cannot be. "
                f"With the data's time axis, it runs from {start} to {end}."
            )
        return {
            "start_datetime": f"{(start + '-01-01')[:10]}T00:00:00Z",
            "end_datetime": f"{_last_day(end)}T23:59:59Z",
        }
    if not typed:
        remedy = "Give the `start` and the `end` of the time that the data is about."
        deposit.judge.missing("period", remedy, "and an Item must have a time")
    for key, day in (("start", given.start), ("end", given.end)) if typed else ():
        if day in (None, "now"):
            deposit.judge.fault(f"period.{key}", "must be a date, as an Item's time is never open.")
    return {}


def _last_day(date: str) -> str:
    year, month = map(int, f"{date}-12".split("-")[:2])
    return f"{year:04}-{month:02}-{date[8:] or calendar.monthrange(year, month)[1]}"


def geometry(box: Box) -> Json:
    """Draw a box, cut in two at the antimeridian and anticlockwise, as RFC 7946 asks."""
    west, south, east, north = box
    spans = [(west, east)] if west <= east else [(west, 180), (-180, east)]
    spans = [(left, right) for left, right in spans if left < right] or spans[:1]
    # A polygon with no area is invalid, and some catalogues refuse it.
    shapes: list[object]
    if spans[0][0] < spans[0][1] and south < north:
        kind = "Polygon"
        shapes = [[[(w, south), (e, south), (e, north), (w, north), (w, south)]] for w, e in spans]
    elif spans[0][0] < spans[0][1] or south < north:
        kind, shapes = "LineString", [[(w, south), (e, north)] for w, e in spans]
    else:
        kind, shapes = "Point", [(west, south)]
    if shapes[1:]:
        return {"type": f"Multi{kind}", "coordinates": shapes}
    return {"type": kind, "coordinates": shapes[0]}


def _about(deposit: Deposit, about: RecordConfig) -> Json:
    texts = filter(None, map(deposit.lines, (about.abstract, about.purpose)))
    licence = about.licence and _spdx(about.licence)
    if licence == "other" and not licence_link(about):
        deposit.notes.append(
            "The licence is not an SPDX identifier and has no link, which in STAC grants no right "
            f"to use the data. Set `{deposit.dataset.section}.licence_url`."
        )
    release = deposit.dataset.release
    return known(
        {
            "title": deposit.line(about.title),
            "description": commonmark("\n\n".join(texts)),
            "keywords": deposit.keywords(about),
            "version": deposit.line(about.edition),
            "deprecated": True if release and release.later else None,
            "lineage:edition": release and editions.sentences(release),
            "license": licence,
            "lineage:licence": deposit.lines(about.licence) if licence == "other" else None,
            "providers": _providers(deposit, about),
        }
    )


def _spdx(licence: str) -> str:
    """Recognise an SPDX identifier, also with spaces for its hyphens, as in `CC BY 4.0`."""
    with suppress(InvalidLicenseExpression):
        expression = canonicalize_license_expression("-".join(licence.split()))
        if re.fullmatch(r"[\w.+-]+", expression):
            return expression
    return "other"


def _providers(deposit: Deposit, about: RecordConfig) -> list[Json]:
    parties = [*(about.parties or ())]
    if who := deposit.project.config.processor:
        parties.insert(0, Contact(who.organisation, role="processor"))
    roles: dict[str, set[str]] = {}
    for party in parties:
        role = _ROLES.get(party.role or "")
        roles.setdefault(deposit.line(party.organisation), set()).update(filter(None, [role]))
    return [known({"name": name, "roles": sorted(roles[name])}) for name in roles]


def _links(deposit: Deposit, about: RecordConfig) -> Iterator[Json]:
    if link := licence_link(about):
        yield {"rel": "license", "href": link, "title": deposit.line(about.licence)}
    if about.uri and re.match("(?i)https?://", about.uri):
        yield {"rel": "cite-as", "href": addresses.of_url(about.uri)}
    if release := deposit.dataset.release:
        for rel, other in (("predecessor", release.earlier), ("successor", release.later)):
            if other:
                href = address_of(other, release.edition)
                yield {"rel": f"{rel}-version", "href": href, "title": f"Edition {other.name}"}
    for distribution in about.links:
        if distribution.function != "download":
            yield {"rel": "related", **_distribution(deposit, distribution)}


def _assets(deposit: Deposit, about: RecordConfig) -> Iterator[tuple[str, Json]]:
    """A file's key is its path. The other keys get a `/`, which ends no path, if that is taken."""
    paths = {entry.path for entry in deposit.files}
    for entry, (kind, _, _) in deposit.files.items():
        is_local = in_project(entry.path) and _LOCAL_PATH.fullmatch(entry.path)
        more = {"type": kind, "roles": ["data"], "file:local_path": entry.path if is_local else ""}
        yield entry.path, known(lineage.file(deposit, entry) | more)
    downloads = (link for link in about.links if link.function == "download")
    others = {
        f"download-{number}": _distribution(deposit, distribution) | {"roles": ["data"]}
        for number, distribution in enumerate(downloads, 1)
    }
    if link := about.thumbnail:
        picture = {"href": addresses.of_url(link), "type": addresses.type_of_file(link)}
        others["thumbnail"] = known(picture | {"roles": ["thumbnail"]})
    yield from ((f"{key}/" if key in paths else key, asset) for key, asset in others.items())


def _distribution(deposit: Deposit, given: Distribution) -> Json:
    kind = addresses.type_of_format(deposit.line(given.format))
    return known(
        {
            "href": addresses.of_url(given.url or ""),
            "type": kind,
            "title": deposit.line(given.name),
            "description": commonmark(deposit.lines(given.description)),
        }
    )
