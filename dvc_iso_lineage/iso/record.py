"""Map a dataset's description to a whole ISO record. All dialects share this mapping."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from dvc_iso_lineage.iso.tree import UNKNOWN, Code, Literal, Node
from dvc_iso_lineage.model import vocabularies
from dvc_iso_lineage.model.geodata import Box, Geodata, Resolution
from dvc_iso_lineage.model.record_config import (
    Conformity,
    Contact,
    Period,
    RecordConfig,
    Vocabulary,
)
from dvc_iso_lineage.text.language import named
from dvc_iso_lineage.text.wording import prose, visible

Mask = Callable[[str], str]

DATASET = Code("MD_ScopeCode", "dataset")
_UTF8 = Code("MD_CharacterSetCode", "utf8")
_OTHER = Code("MD_RestrictionCode", "otherRestrictions")
_REGISTERS = {
    "EPSG": "http://www.opengis.net/def/crs/EPSG/0/",
    "OGC": "http://www.opengis.net/def/crs/OGC/1.3/",
}


def tree(
    about: RecordConfig, geodata: Geodata, lineage: Node, standard: tuple[str, str], mask: Mask
) -> Node:
    """Build a record's tree from a validated config. Addresses and identifiers are not masked."""
    words = _Words(mask)
    reports = [words.conformity(each) for each in about.conformity or ()]
    lineage = Node("Lineage", lineage.properties | {"level": DATASET})
    quality = Node("Quality", {"level": DATASET, "report": reports, "lineage": lineage})
    properties = {
        "identifier": visible(about.identifier or "") or UNKNOWN,
        **_language(about.language),
        "characterSet": _UTF8,
        "level": DATASET,
        "contact": words.party(about.contact or Contact()),
        "stamp": moment(about.metadata_date) if about.metadata_date else UNKNOWN,
        "dateInfo": dated(about.metadata_date, "revision") if about.metadata_date else UNKNOWN,
        "standard": standard[0],
        "edition": standard[1],
        "referenceSystemInfo": [_reference_system(crs, mask) for crs in geodata.crs],
        "identificationInfo": words.identification(about, geodata),
        "distributionInfo": words.distribution(about, geodata),
        # ISO 19115-3 has the lineage beside the quality section, which then needs a report.
        "quality": quality,
        "reports": reports and quality,
        "lineage": lineage,
    }
    return Node("Record", properties)


def place(geodata: Geodata, mask: Mask) -> dict[str, Any]:
    """Return the properties that locate a source. ISO allows a source one reference system."""
    return {
        "sourceReferenceSystem": len(geodata.crs) == 1 and _reference_system(geodata.crs[0], mask),
        "level": geodata.bbox and DATASET,
        "extent": _extent(geodata.bbox, None),
    }


def moment(text: str) -> Literal:
    return Literal("gco:DateTime" if "T" in text else "gco:Date", text)


def dated(text: str, event: str) -> Node:
    return Node("Date", {"date": moment(text), "dateType": Code("CI_DateTypeCode", event)})


class _Words:
    """Build the parts of a record that hold the publisher's own text, and mask that text."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask

    def line(self, text: str | None) -> str:
        return visible(prose(self.mask(text or "")))

    def lines(self, text: str | None) -> str:
        return "\n".join(map(visible, self.mask(text or "").expandtabs().splitlines()))

    def identification(self, about: RecordConfig, geodata: Geodata) -> Node:
        events = {"creation": about.created, "publication": about.published}
        citation = self.citation(about.title, about.uri, **events, revision=about.revised)
        kinds = geodata.representations
        properties = {
            "citation": citation,
            "abstract": self.lines(about.abstract) or UNKNOWN,
            "purpose": self.lines(about.purpose),
            "pointOfContact": [self.party(each) for each in about.parties or ()],
            "descriptiveKeywords": self.keywords(about),
            "resourceConstraints": self.constraints(about),
            "spatialRepresentationType": [
                Code("MD_SpatialRepresentationTypeCode", kind) for kind in kinds
            ],
            "spatialResolution": [_resolution(each) for each in geodata.resolutions],
            **_language(about.language),
            "topicCategory": [Node("Topic", {"code": code}) for code in about.topics or ()],
            "extent": _extent(geodata.bbox, about.period),
        }
        return Node("Identification", properties)

    def citation(self, title: str | None, uri: str | None = None, **events: str | None) -> Node:
        dates = [dated(day, event) for event, day in events.items() if day]
        properties = {"title": self.line(title) or UNKNOWN, "uri": visible(uri or "")}
        return Node("DatedCitation", properties | {"date": dates, "undated": not dates and UNKNOWN})

    def party(self, who: Contact) -> Node:
        role = Code("CI_RoleCode", who.role) if who.role else UNKNOWN
        properties = {"organisation": self.line(who.organisation), "role": role}
        return Node("Responsibility", properties | {"email": visible(who.email or "")})

    def keywords(self, about: RecordConfig) -> Iterator[Node]:
        given = about.keywords or ()
        themes = Vocabulary(*vocabularies.THEMES, about.themes or ())
        free = Vocabulary(keywords=tuple(each for each in given if isinstance(each, str)))
        for group in (themes, *(each for each in given if isinstance(each, Vocabulary)), free):
            cited = group.vocabulary and self.citation(
                group.vocabulary, publication=group.published
            )
            if words := [self.line(word) for word in group.keywords]:
                yield Node("Keywords", {"keyword": words, "thesaurusName": cited})

    def constraints(self, about: RecordConfig) -> Iterator[Node]:
        """Yield access and use constraints as separate elements, as INSPIRE requires."""
        for kind, text, link, codes in (
            ("accessConstraints", about.access, None, vocabularies.ACCESS),
            ("useConstraints", about.licence, about.licence_url, vocabularies.USE),
        ):
            if text:
                words = _terms(text, about.language) if text in codes else self.lines(text)
                link = codes.get(text, link)
                yield Node("Constraints", {kind: _OTHER, "otherConstraints": _linked(words, link)})

    def distribution(self, about: RecordConfig, geodata: Geodata) -> Node | None:
        version = self.line(about.format_version)
        edition = {"version": version, "unversioned": not version and UNKNOWN}
        formats = [Node("Format", {"name": self.line(name)} | edition) for name in geodata.formats]
        properties = {"distributionFormat": formats, "url": visible(about.url or "")}
        return Node("Distribution", properties) if formats or about.url else None

    def conformity(self, given: Conformity) -> Node:
        verdict = Literal("gco:Boolean", str(given.conforms).lower())
        properties = {
            "specification": self.citation(given.specification, publication=given.published),
            "explanation": self.lines(given.explanation) or UNKNOWN,
            "pass": UNKNOWN if given.conforms is None else verdict,
        }
        return Node("Conformity", properties)


def _terms(code: str, language: str | None) -> str:
    start, letter = code[:-1], code[-1]
    key = "terms.article_13" if start == vocabularies.ARTICLE_13 else f"terms.{code}"
    return named(language).say(key, letter=letter)


def _language(code: str | None) -> dict[str, Any]:
    properties = {"list": "http://www.loc.gov/standards/iso639-2/", "code": code}
    language = Node("Language", properties) if code else UNKNOWN
    locale = Node("Locale", {"language": language, "characterEncoding": _UTF8})
    return {"language": language, "locale": locale}


def _linked(text: str, link: str | None) -> Node | str:
    return Node("Anchor", {"text": text, "link": visible(link)}) if link else text


def _reference_system(crs: str, mask: Mask) -> Node:
    authority, _, code = crs.partition(":")
    link = _REGISTERS[authority] + code if authority in _REGISTERS else None
    is_wkt = re.match(r"\w+\[", crs)  # The names in WKT are free text, so mask them.
    return Node("ReferenceSystem", {"code": _linked(visible(mask(crs) if is_wkt else crs), link)})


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
