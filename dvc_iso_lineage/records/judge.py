"""Validate a record's config, collecting every fault, and convert values to ISO's spelling."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from dvc_iso_lineage.model import typed, vocabularies
from dvc_iso_lineage.model.config import SourceConfig
from dvc_iso_lineage.model.geodata import Box, Geodata, Resolution
from dvc_iso_lineage.model.record_config import (
    Conformity,
    Contact,
    Period,
    RecordConfig,
    Vocabulary,
)
from dvc_iso_lineage.records import dates, language_codes

Value = TypeVar("Value")

_UNITS = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), ("m", 1.0)),
    **dict.fromkeys(("deg", "degree", "degrees", "°"), ("deg", 1.0)),
    "km": ("m", 1000.0),
    "cm": ("m", 0.01),
}
_CRS = re.compile(
    r"(?i)(?:https?://www\.opengis\.net/def/crs/|urn:ogc:def:crs:)?"
    r"(?:(\w+)[:/ ]+(?:[\d.]+[:/])?)?(\w+)"
)


class Kind(Enum):
    MISSING = auto()
    WRONG = auto()


class Fault(NamedTuple):
    key: str
    kind: Kind
    # The rest of the message, which is printed after the key.
    detail: str


class Judge:
    """Validates one record's section of the config, and collects `faults` by config key."""

    def __init__(self, section: str) -> None:
        self.section = section
        self.faults: dict[str, Fault] = {}

    def fault(self, key: str, detail: str, kind: Kind = Kind.WRONG) -> None:
        key = key if key.startswith("sources.") else f"{self.section}.{key}"
        self.faults.setdefault(key, Fault(key, kind, detail))

    def missing(self, key: str, remedy: str, why: str = "") -> None:
        self.fault(key, f"is missing{why and f', {why}'}. {remedy}", Kind.MISSING)

    def value(
        self, key: str, given: Any, read: Callable[[Any], Value], needed: str = ""
    ) -> Value | None:
        """Parse one value with `read`. For a required value, `needed` says what to supply."""
        if given is None:
            if needed:
                self.missing(key, f"Give {needed}.")
            return None
        given = given.strip() if isinstance(given, str) else given
        try:
            if isinstance(given, str) and typed.is_placeholder(given):
                raise ValueError(f"`{given}` is a placeholder. Give the real value.")
            return read(given)
        except ValueError as error:
            self.fault(key, str(error))
            return None

    def each(self, key: str, given: Any, read: Callable[[Any], Value]) -> tuple[Value, ...]:
        found = (self.value(f"{key}.{n}", item, read) for n, item in enumerate(given or ()))
        return tuple(dict.fromkeys(item for item in found if item))

    def record(self, given: RecordConfig, needs_date: bool) -> RecordConfig:
        fields: list[tuple[str, Callable[[str], str], str]] = [
            ("identifier", str, "a name for the record that never changes, such as a UUID"),
            ("title", str, "the name of the dataset"),
            ("abstract", str, "a summary of the dataset"),
            ("language", _language, "three letters, such as eng"),
            *((key, str, "") for key in ("uri", "purpose", "licence", "access", "format_version")),
            *((key, dates.iso, "") for key in ("created", "published", "revised", "metadata_date")),
            *((key, _url, "") for key in ("url", "licence_url")),
        ]
        texts: dict[str, Any] = {
            key: self.value(key, getattr(given, key), read, needed) for key, read, needed in fields
        }
        if needs_date and not (given.created or given.published or given.revised):
            self.missing("published", "Give it, or `created` or `revised`, as YYYY-MM-DD.")
        if given.licence_url and not given.licence:
            self.missing("licence", "Name the licence that `licence_url` leads to.")
        parties, keywords = enumerate(given.parties or ()), enumerate(given.keywords or ())
        reports = enumerate(given.conformity or ())
        contact = given.contact or Contact()
        return structs.replace(
            given,
            **texts,
            contact=self._party("contact", contact, contact.role or "pointOfContact"),
            parties=tuple(self._party(f"parties.{n}", each, each.role) for n, each in parties),
            keywords=tuple(filter(None, (self._keyword(f"keywords.{n}", k) for n, k in keywords))),
            themes=self.each("themes", given.themes, _theme),
            topics=self.each("topics", given.topics, partial(_one_of, vocabularies.TOPICS)),
            conformity=tuple(self._conformity(f"conformity.{n}", each) for n, each in reports),
            period=self._period(given.period or Period()),
        )

    def geodata(self, given: RecordConfig, found: Geodata) -> Geodata:
        """Let the config overrule what was read from the data."""
        kind = partial(_one_of, vocabularies.REPRESENTATIONS)
        size = self.value("resolution", given.resolution, _resolution)
        form = self.value("format", given.format, str)
        representation = self.value("representation", given.representation, kind)
        if given.format_version and not form and len(found.formats) != 1:
            self.missing("format", "Name the format that `format_version` is of.")
        return structs.replace(
            self.place("", given, found),
            resolutions=(size,) if size else found.resolutions,
            formats=(form,) if form else found.formats,
            representations=(representation,) if representation else found.representations,
        )

    def place(self, prefix: str, given: RecordConfig | SourceConfig, found: Geodata) -> Geodata:
        crs = self.value(f"{prefix}crs", given.crs, _crs)
        box = self.value(f"{prefix}bbox", given.bbox, _box)
        return structs.replace(found, crs=(crs,) if crs else found.crs, bbox=box or found.bbox)

    def _party(self, key: str, given: Contact, role: str | None) -> Contact:
        roles = partial(_one_of, vocabularies.ROLES)
        return Contact(
            self.value(f"{key}.organisation", given.organisation, str, "the organisation's name"),
            self.value(f"{key}.email", given.email, _email, "its e-mail address"),
            self.value(f"{key}.role", role, roles, "its role, such as owner or publisher"),
        )

    def _keyword(self, key: str, given: str | Vocabulary) -> str | Vocabulary | None:
        if isinstance(given, str):
            return self.value(key, given, str)
        if not given.keywords:
            self.missing(f"{key}.keywords", "List the words from this vocabulary.")
        return Vocabulary(
            self.value(f"{key}.vocabulary", given.vocabulary, str, "its title"),
            self.value(f"{key}.published", given.published, dates.iso, "the vocabulary's date"),
            self.each(f"{key}.keywords", given.keywords, str),
        )

    def _conformity(self, key: str, given: Conformity) -> Conformity:
        title, day = given.specification, given.published
        if title and title.lower() == "inspire":
            title, day = vocabularies.INSPIRE
        return Conformity(
            self.value(f"{key}.specification", title, str, "its title, or `inspire`"),
            self.value(f"{key}.published", day, dates.iso, "the specification's date"),
            given.conforms,
            self.value(f"{key}.explanation", given.explanation, str),
        )

    def _period(self, given: Period) -> Period | None:
        start = self.value("period.start", given.start, dates.iso)
        end = "now" if given.end == "now" else self.value("period.end", given.end, dates.iso)
        if start and end and start[: len(end)] > end:
            self.fault("period", f"ends on {end}, before it starts on {start}.")
        return Period(start, end) if start or end else None


def _one_of(known: Sequence[str], text: str) -> str:
    plain = {_letters(name): name for name in known}
    if _letters(text) in plain:
        return plain[_letters(text)]
    close = get_close_matches(_letters(text), plain, 1)
    hint = f"Did you mean `{plain[close[0]]}`?" if close else f"Use one of: {', '.join(known)}."
    raise ValueError(f"cannot be `{text}`. {hint}")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _theme(text: str) -> str:
    try:
        return _one_of(vocabularies.THEME_NAMES, text)
    except ValueError as error:
        title, day = vocabularies.THEMES
        raise ValueError(
            f"{error} Other words go under `keywords`, and so do themes in another language: "
            f'{{vocabulary: "{title}", published: {day}, keywords: [...]}}.'
        ) from None


def _language(text: str) -> str:
    if code := language_codes.BIBLIOGRAPHIC.get(text.lower()):
        raise ValueError(f"`{text}` is of ISO 639-2/T, and catalogues use 639-2/B. Write `{code}`.")
    if not language_codes.is_code(text.lower()):
        raise ValueError(f"`{text}` is not a three-letter code of ISO 639-2, such as eng or nor.")
    return text.lower()


def _email(text: str) -> str:
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", text):
        raise ValueError("is not an e-mail address.")
    return text


def _url(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w+.-]*://[^\s\[\]#]+(#[^\s#]*)?", text) or re.search(
        r"%(?![0-9A-Fa-f]{2})", text
    ):
        raise ValueError("is not a whole URL. Start it with https://, and write a space as %20.")
    return text


def _box(numbers: tuple[float, ...]) -> Box:
    if len(numbers) == 4:
        west, south, east, north = numbers
        if abs(west) <= 180 and abs(east) <= 180 and -90 <= south <= north <= 90:
            return Box(*numbers)
    raise ValueError("should be [west, south, east, north], in degrees of WGS 84.")


def _resolution(text: str) -> Resolution:
    if scale := re.fullmatch(r"1 *: *([1-9]\d{0,2}(?:[ ,.]?\d{3})*)", text):
        return Resolution("scale", int(re.sub(r"\D", "", scale[1])))
    size = re.fullmatch(r"(\d*\.?\d+) *(\D+)", text.lower())
    if not size or size[2] not in _UNITS or not float(size[1]):
        raise ValueError(f"cannot be `{text}`. Write it like 30 m, 0.25 deg or 1:25000.")
    unit, factor = _UNITS[size[2]]
    return Resolution(unit, round(float(size[1]) * factor, 12))


def _crs(text: str) -> str:
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    parts = _CRS.fullmatch(text)
    if not parts and "://" in text:  # A URI in a register that PROJ does not know.
        return _url(text)
    code = f"{parts[1] or 'EPSG'}:{parts[2]}".upper() if parts else ""
    try:
        CRS.from_authority(*code.partition(":")[::2])
    except CRSError:
        raise ValueError(f"`{text}` is not a known code. Write it like EPSG:3035.") from None
    return code
