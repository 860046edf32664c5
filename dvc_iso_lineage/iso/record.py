"""Map a dataset's description to a whole ISO record."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from dvc_iso_lineage.iso import captions
from dvc_iso_lineage.iso import lineage as mapping
from dvc_iso_lineage.iso.captions import Captions
from dvc_iso_lineage.iso.encode import (
    UNKNOWN,
    CodeListValue,
    Literal,
    Node,
    Translated,
    dated,
    moment,
)
from dvc_iso_lineage.model import vocabularies
from dvc_iso_lineage.model.config import (
    Conformity,
    Contact,
    Distribution,
    Keyword,
    Period,
    RecordConfig,
    Translation,
)
from dvc_iso_lineage.model.geodata import Box, Geodata, Resolution
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.text import grammar, languages, statement, wording
from dvc_iso_lineage.text.language import Language, named
from dvc_iso_lineage.text.wording import visible

# --- The texts of a whole record: the publisher's own, masked, and ours, each in its languages.

Mask = Callable[[str], str]

UTF8 = CodeListValue("MD_CharacterSetCode", "utf8")


def language(code: str | None) -> Any:
    properties = {"list": "http://www.loc.gov/standards/iso639-2/", "code": code}
    return Node("Language", properties) if code else UNKNOWN


def locale(code: str | None, id: str | None = None) -> Node:
    return Node("Locale", {"language": language(code), "characterEncoding": UTF8}, id)


def locale_id(code: str) -> str:
    """GeoNetwork gives a locale this id, and GeoDCAT-AP reads the language from it."""
    return grammar.two_letters(code).upper()


def linked(text: str, link: str | None) -> Node | str:
    return Node("Anchor", {"text": text, "link": wording.visible(link)}) if link else text


class Words:
    def __init__(self, about: RecordConfig, mask: Mask) -> None:
        self._about, self._mask = about, mask
        self.main = about.language or "eng"
        self._translations = about.translations or {}
        codes = [self.main, *self._translations]
        # Our text is English where we lack the record's language, and a locale must say so.
        codes += [] if self.main in languages.FILES else ["eng"]
        # By language. A record in one language declares no locale.
        self.ids = {code: locale_id(code) for code in codes} if len(codes) > 1 else {}

    def line(self, text: str | None) -> str:
        return wording.line(self._mask(text or ""))

    def lines(self, text: str | None) -> str:
        return wording.lines(self._mask(text or ""))

    def of(self, key: str) -> Any:
        """Give the title, the abstract or the purpose, with its translations."""
        clean = self.line if key == "title" else self.lines
        text = clean(getattr(self._about, key))
        return self._translated(text, {c: clean(getattr(self._given(c), key)) for c in self.ids})

    def keywords(self, free: Sequence[Keyword]) -> Iterator[Any]:
        """Pair translations with the keywords by position, if there is one for each."""
        lists = {code: translation.keywords for code, translation in self._translations.items()}
        paired = {code: words for code, words in lists.items() if len(words) == len(free)}
        for n, given in enumerate(free):
            word = self.line(given.keyword)
            others = {code: self.line(words[n]) for code, words in paired.items()}
            yield self._translated(linked(word, given.uri), {self.main: word} | others)
        for code, words in lists.items():
            for word in () if code in paired else map(self.line, words):
                yield self._translated(word, {code: word})

    def ours(self, say: Callable[[Language], str], link: str | None) -> Any:
        """Give a sentence of ours in each of the record's languages that we can write."""
        copies = {code: say(named(code)) for code in self.ids if code in languages.FILES}
        return self._translated(linked(say(named(self.main)), link), copies)

    def statement(self, lineage: Lineage, translated: Mapping[str, Captions]) -> Any:
        """Put the publisher's own statement before ours, in each language."""

        def theirs(code: str) -> str:
            return self.lines(self._given(code).statement)

        def both(code: str) -> str:
            title = self.line(self._given(code).title or self._about.title)
            told = captions.applied(lineage, translated.get(code, {}))
            ours = statement.text(told, named(code), title)
            return "\n\n".join(filter(None, (theirs(code), ours)))

        copies = {
            code: both(code) if code in languages.FILES else theirs(code) for code in self.ids
        }
        if self.main not in languages.FILES:
            # GeoNetwork would put this copy, which lacks our text, in place of the whole.
            del copies[self.main]
        return self._translated(copies.get(self.main) or both(self.main), copies)

    def _given(self, code: str) -> RecordConfig | Translation:
        return self._about if code == self.main else self._translations.get(code, Translation())

    def _translated(self, value: Any, copies: dict[str, str]) -> Any:
        """Add a text's copies, if it has a translation. GeoNetwork expects the main one too."""
        if not any(text for code, text in copies.items() if code != self.main):
            return value
        return Translated(value, {self.ids[code]: text for code, text in copies.items() if text})


# --- Map the ways to get a dataset, so that each link keeps its own format in a catalogue.


def formats(about: RecordConfig, geodata: Geodata) -> tuple[str, ...]:
    """Name every format in which the dataset is offered."""
    offered = [name for link in about.links for name in _link_formats(link, geodata)]
    own = geodata.formats if about.format or not offered else ()
    return tuple(dict.fromkeys([*own, *offered]))


def _link_formats(link: Distribution, geodata: Geodata) -> tuple[str, ...]:
    if link.format:
        return (link.format,)
    return geodata.formats if link.function == "download" else ()


def _distribution(
    about: RecordConfig, geodata: Geodata, words: Words, distributor: Any
) -> Node | None:
    every, version = formats(about, geodata), words.line(about.format_version)

    def form(name: str) -> Node:
        edition = version if name in geodata.formats else ""
        properties = {"version": edition, "unversioned": not edition and UNKNOWN}
        return Node("Format", properties | {"name": words.line(name)})

    # In ISO 19139 a link has a format of its own only within a distributor. CKAN reads those
    # links only if there are no others, so either all go there or none does.
    differ = any(_link_formats(link, geodata) not in ((), every) for link in about.links)
    transfers, distributors = [], []
    for link in about.links:
        own = [form(name) for name in _link_formats(link, geodata) if differ]
        transfers.append(
            transfer := Node("Transfer", {"onLine": _link(link, words), "format": own})
        )
        parts = {"contact": distributor, "format": own, "transfer": transfer}
        distributors.append(Node("Distributor", parts))
    properties = {
        "distributionFormat": [*map(form, every)],
        "distributor": differ and distributors,
        "transferOptions": not differ and transfers,
        "everyTransfer": transfers,
    }
    return Node("Distribution", properties) if every or transfers else None


def _link(link: Distribution, words: Words) -> Node:
    properties = {
        "url": visible(link.url or ""),
        "protocol": words.line(link.protocol),
        "name": words.line(link.name),
        "description": words.lines(link.description),
        "function": link.function and CodeListValue("CI_OnLineFunctionCode", link.function),
    }
    return Node("Link", properties)


# --- Map a dataset's description to a whole ISO record. All dialects share this mapping.

_OTHER = CodeListValue("MD_RestrictionCode", "otherRestrictions")


def tree(
    about: RecordConfig,
    geodata: Geodata,
    lineage: Lineage,
    places: Iterable[dict[str, Any]],
    standard: tuple[str, str],
    mask: Mask,
    translated: Mapping[str, Captions],
) -> Node:
    """Build a record's tree from a judged config and a masked lineage. Addresses are not masked."""
    words, level = Words(about, mask), CodeListValue("MD_ScopeCode", about.level or "dataset")
    reports = [_conformity(conformity, words) for conformity in about.conformity or ()]
    told = words.statement(lineage, translated)
    history = mapping.tree(lineage, places, level=level, statement=told)
    quality = Node("Quality", {"level": level, "report": reports, "lineage": history})
    locales = [locale(code, id) for code, id in words.ids.items()]
    parent = visible(about.parent or "")
    dates = {"creation": about.metadata_created, "revision": about.metadata_date}
    distributors = (
        _party(party, words) for party in about.parties or () if party.role == "distributor"
    )
    properties = {
        "identifier": visible(about.identifier or "") or UNKNOWN,
        "language": language(about.language),
        "locale": locale(about.language, words.ids.get(words.main)),
        "locales": locales,
        "otherLocale": locales[1:],
        "characterSet": UTF8,
        "parent": parent,
        "parentMetadata": parent and cited_record(parent, words.line(about.series)),
        "level": level,
        "levelName": about.level == "series" and about.level,
        "contact": _party(about.contact or Contact(), words),
        "stamp": moment(about.metadata_date) if about.metadata_date else UNKNOWN,
        "dateInfo": [dated(time, event) for event, time in dates.items() if time] or UNKNOWN,
        "standard": standard[0],
        "edition": standard[1],
        "referenceSystemInfo": [_reference_system(crs, mask) for crs in geodata.crs],
        "identificationInfo": _identification(about, geodata, words),
        "distributionInfo": _distribution(about, geodata, words, next(distributors, UNKNOWN)),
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
        "level": geodata.bbox and CodeListValue("MD_ScopeCode", "dataset"),
        "extent": _extent(geodata.bbox, None),
    }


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
        "pointOfContact": [_party(party, words) for party in about.parties or ()],
        "frequency": about.frequency
        and CodeListValue("MD_MaintenanceFrequencyCode", about.frequency),
        "thumbnail": visible(about.thumbnail or ""),
        "descriptiveKeywords": _keywords(about, words),
        "resourceConstraints": _constraints(about, words),
        "limitation": terms and Node("Limitation", {"useLimitation": terms}),
        "spatialRepresentationType": [
            CodeListValue("MD_SpatialRepresentationTypeCode", kind)
            for kind in geodata.representations
        ],
        "spatialResolution": [_resolution(resolution) for resolution in geodata.resolutions],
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


def cited_record(identifier: str, title: str) -> Node:
    """GeoNetwork links a record to another by `uuidref`, and other readers by the citation."""
    return Node("DatedCitation", {"title": title or identifier, "uri": identifier}, uuid=identifier)


def _party(who: Contact, words: Words) -> Node:
    role = CodeListValue("CI_RoleCode", who.role) if who.role else UNKNOWN
    properties = {"organisation": words.line(who.organisation), "role": role}
    return Node("Responsibility", properties | {"email": visible(who.email or "")})


def _keywords(about: RecordConfig, words: Words) -> Iterator[Node]:
    groups = about.keyword_groups
    for group in groups:
        if group.vocabulary and group.words:
            title = linked(words.line(group.vocabulary), group.uri)
            listed = [linked(words.line(word.keyword), word.uri) for word in group.words]
            cited = _citation(title, {"publication": group.published})
            yield Node("Keywords", {"keyword": listed, "thesaurusName": cited})
    plain = [word for group in groups if not group.vocabulary for word in group.words]
    if free := [*words.keywords(plain)]:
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
    if authority in vocabularies.REGISTERS:
        crs = vocabularies.REGISTERS[authority] + code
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
