"""Map a dataset's description to a whole ISO record. All dialects share this mapping."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from dvc_iso_lineage.iso import distribution
from dvc_iso_lineage.iso import lineage as mapping
from dvc_iso_lineage.iso.tree import UNKNOWN, Code, Literal, Node
from dvc_iso_lineage.iso.words import UTF8, Mask, Words, language, linked, locale
from dvc_iso_lineage.model import vocabularies
from dvc_iso_lineage.model.geodata import Box, Geodata, Resolution
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.record_config import (
    Conformity,
    Contact,
    Period,
    RecordConfig,
    Vocabulary,
)
from dvc_iso_lineage.text.language import Language
from dvc_iso_lineage.text.wording import visible

_OTHER = Code("MD_RestrictionCode", "otherRestrictions")
_REGISTERS = {
    "EPSG": "http://www.opengis.net/def/crs/EPSG/0/",
    "OGC": "http://www.opengis.net/def/crs/OGC/1.3/",
}


def tree(
    about: RecordConfig,
    geodata: Geodata,
    lineage: Lineage,
    places: Iterable[dict[str, Any]],
    standard: tuple[str, str],
    mask: Mask,
) -> Node:
    """Build a record's tree from a judged config and a masked lineage. Addresses are not masked."""
    words, level = Words(about, mask), Code("MD_ScopeCode", about.level or "dataset")
    reports = [_conformity(each, words) for each in about.conformity or ()]
    history = mapping.tree(lineage, places, level=level, statement=words.statement(lineage))
    quality = Node("Quality", {"level": level, "report": reports, "lineage": history})
    locales = [locale(code, id) for code, id in words.ids.items()]
    parent = visible(about.parent or "")
    dates = {"creation": about.metadata_created, "revision": about.metadata_date}
    distributors = (_party(e, words) for e in about.parties or () if e.role == "distributor")
    properties = {
        "identifier": visible(about.identifier or "") or UNKNOWN,
        "language": language(about.language),
        "locale": locale(about.language, words.ids.get(words.main)),
        "locales": locales,
        "otherLocale": locales[1:],
        "characterSet": UTF8,
        "parent": parent,
        "parentMetadata": parent and _parent(parent, words.line(about.series)),
        "level": level,
        "levelName": about.level == "series" and about.level,
        "contact": _party(about.contact or Contact(), words),
        "stamp": moment(about.metadata_date) if about.metadata_date else UNKNOWN,
        "dateInfo": [dated(time, event) for event, time in dates.items() if time] or UNKNOWN,
        "standard": standard[0],
        "edition": standard[1],
        "referenceSystemInfo": [_reference_system(crs, mask) for crs in geodata.crs],
        "identificationInfo": _identification(about, geodata, words),
        "distributionInfo": distribution.tree(about, geodata, words, next(distributors, UNKNOWN)),
        # ISO 19115-3 has the lineage beside the quality section, which then needs a report.
        "quality": quality,
        "reports": reports and quality,
        "lineage": history,
    }
    return Node("Record", properties)


def place(geodata: Geodata, mask: Mask) -> dict[str, Any]:
    """Return the properties that locate a source. ISO allows a source one reference system."""
    return {
        "sourceReferenceSystem": len(geodata.crs) == 1 and _reference_system(geodata.crs[0], mask),
        "level": geodata.bbox and Code("MD_ScopeCode", "dataset"),
        "extent": _extent(geodata.bbox, None),
    }


def moment(text: str) -> Literal:
    return Literal("gco:DateTime" if "T" in text else "gco:Date", text)


def dated(text: str, event: str) -> Node:
    return Node("Date", {"date": moment(text), "dateType": Code("CI_DateTypeCode", event)})


def _identification(about: RecordConfig, geodata: Geodata, words: Words) -> Node:
    events = {"creation": about.created, "publication": about.published, "revision": about.revised}
    cited = {
        "uri": visible(about.uri or ""),
        "edition": words.line(about.edition),
        "series": words.line(about.series),
    }
    # CKAN reads a licence only from here, and knows it by its bare address.
    terms = visible(about.licence_url or "") or _terms(about.licence, vocabularies.USE, words)
    properties = {
        "citation": _citation(words.of("title"), events, cited),
        "abstract": words.of("abstract") or UNKNOWN,
        "purpose": words.of("purpose"),
        "pointOfContact": [_party(each, words) for each in about.parties or ()],
        "frequency": about.frequency and Code("MD_MaintenanceFrequencyCode", about.frequency),
        "thumbnail": visible(about.thumbnail or ""),
        "descriptiveKeywords": _keywords(about, words),
        "resourceConstraints": _constraints(about, words),
        "limitation": terms and Node("Limitation", {"useLimitation": terms}),
        "spatialRepresentationType": [
            Code("MD_SpatialRepresentationTypeCode", kind) for kind in geodata.representations
        ],
        "spatialResolution": [_resolution(each) for each in geodata.resolutions],
        "language": language(about.language),
        "locale": locale(about.language),
        "topicCategory": [Node("Topic", {"code": code}) for code in about.topics or ()],
        "extent": _extent(geodata.bbox, about.period),
    }
    return Node("Identification", properties)


def _citation(
    title: Any, events: dict[str, str | None], more: dict[str, str] | None = None
) -> Node:
    dates = [dated(day, event) for event, day in events.items() if day]
    properties = {"title": title or UNKNOWN, "date": dates, "undated": not dates and UNKNOWN}
    return Node("DatedCitation", properties | (more or {}))


def _parent(identifier: str, title: str) -> Node:
    """GeoNetwork links a record to its parent by `uuidref`, and other readers by the citation."""
    return Node("DatedCitation", {"title": title or identifier, "uri": identifier}, uuid=identifier)


def _party(who: Contact, words: Words) -> Node:
    role = Code("CI_RoleCode", who.role) if who.role else UNKNOWN
    properties = {"organisation": words.line(who.organisation), "role": role}
    return Node("Responsibility", properties | {"email": visible(who.email or "")})


def _keywords(about: RecordConfig, words: Words) -> Iterator[Node]:
    given = about.keywords or ()
    themes = Vocabulary(*vocabularies.THEMES, about.themes or ())
    for group in (themes, *(each for each in given if isinstance(each, Vocabulary))):
        cited = _citation(words.line(group.vocabulary), {"publication": group.published})
        if listed := [words.line(word) for word in group.keywords]:
            yield Node("Keywords", {"keyword": listed, "thesaurusName": cited})
    if free := [*words.keywords([each for each in given if isinstance(each, str)])]:
        yield Node("Keywords", {"keyword": free})


def _constraints(about: RecordConfig, words: Words) -> Iterator[Node]:
    """Yield access and use constraints as separate elements, as INSPIRE requires."""
    for kind, text, link, codes in (
        ("accessConstraints", about.access, None, vocabularies.ACCESS),
        ("useConstraints", about.licence, about.licence_url, vocabularies.USE),
    ):
        if text:
            terms = _terms(text, codes, words, codes.get(text, link))
            yield Node("Constraints", {kind: _OTHER, "otherConstraints": terms})


def _terms(text: str | None, codes: dict[str, str], words: Words, link: str | None = None) -> Any:
    if text and text in codes:
        return words.ours(partial(_meaning, text), link)
    return linked(words.lines(text), link)


def _meaning(code: str, language: Language) -> str:
    start, letter = code[:-1], code[-1]
    key = "terms.article_13" if start == vocabularies.ARTICLE_13 else f"terms.{code}"
    return language.say(key, letter=letter)


def _conformity(given: Conformity, words: Words) -> Node:
    title, verdict = words.line(given.specification), str(given.conforms).lower()
    properties = {
        "specification": _citation(title, {"publication": given.published}),
        "explanation": words.lines(given.explanation) or UNKNOWN,
        "pass": UNKNOWN if given.conforms is None else Literal("gco:Boolean", verdict),
    }
    return Node("Conformity", properties)


def _reference_system(crs: str, mask: Mask) -> Node:
    """Give the system's URI as plain text, because CKAN does not read an anchor."""
    authority, _, code = crs.partition(":")
    if authority in _REGISTERS:
        crs = _REGISTERS[authority] + code
    is_wkt = re.match(r"\w+\[", crs)  # The names in WKT are free text, so mask them.
    return Node("ReferenceSystem", {"code": visible(mask(crs) if is_wkt else crs)})


def _number(value: float, decimals: int = 0) -> str:
    """Write a number in full, because xs:decimal forbids an exponent."""
    whole, _, fraction = f"{Decimal(repr(value)):f}".partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(decimals, '0')}".rstrip(".")


def _resolution(size: Resolution) -> Node:
    if size.unit == "scale":
        return Node("Resolution", {"scale": Literal("gco:Integer", _number(size.value))})
    distance = Node("Distance", {"unit": size.unit, "value": _number(size.value)})
    return Node("Resolution", {"distance": distance})


def _extent(box: Box | None, period: Period | None) -> Node | None:
    properties = {}
    if box:  # INSPIRE asks for two decimals.
        edges = {k: Literal("gco:Decimal", _number(v, 2)) for k, v in box._asdict().items()}
        properties["box"] = Node("Box", edges)
    if period:
        end = None if period.end == "now" else period.end
        ends = {"start": period.start, "open": not period.start and "unknown"}
        ends |= {"end": end, "unended": not end and (period.end or "unknown")}
        properties["period"] = Node("Period", ends, "period")
    return Node("Extent", properties) if properties else None
