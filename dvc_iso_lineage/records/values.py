"""Read single values of a record's config, in the forms that people type."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from difflib import get_close_matches

from dvc_iso_lineage.model import vocabularies
from dvc_iso_lineage.model.geodata import Box, Resolution
from dvc_iso_lineage.text import languages, wording

# --- Parse dates in the forms that people type.

_SPELLINGS = [
    spelling.replace("%m", month)
    for spelling in ("%Y %m %d", "%d %m %Y", "%m %d %Y")
    for month in ("%m", "%B", "%b")
]


def iso_date(text: str) -> str:
    """Return a year, a month or a day in ISO 8601. Raise ValueError if it is unclear or invalid."""
    if re.fullmatch(r"[12][0-9]{3}(-(0[1-9]|1[0-2]))?", text):
        return text
    with suppress(ValueError):
        return datetime.fromisoformat(text).date().isoformat()
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[-/.,]", " ", text).strip()
    days = sorted({day.isoformat() for spelling in _SPELLINGS if (day := _read(words, spelling))})
    if len(days) > 1:
        raise ValueError(f"`{text}` could be {days[0]} or {days[1]}. Write the one that you mean.")
    if not days:
        raise ValueError(f"`{text}` is not a date. Write it as YYYY-MM-DD.")
    return days[0]


def iso_time(text: str) -> str:
    """Return a time in ISO 8601, with its zone if it has one. A date alone stays a date."""
    if ":" not in text:
        return iso_date(text)
    try:
        moment = datetime.fromisoformat(re.sub(r"(?i) ?(UTC|Z)$", "Z", text))
        return wording.moment(moment) if moment.tzinfo else moment.isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        raise ValueError(f"`{text}` is not a time. Write it like 2026-03-01T09:30:00Z.") from None


def _read(words: str, spelling: str) -> date | None:
    try:
        return datetime.strptime(words, spelling).replace(tzinfo=UTC).date()
    except ValueError:
        return None


# --- Read single values of a record's config. Each raises a ValueError that says what to write.

_UNITS = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), ("m", 1.0)),
    **dict.fromkeys(("deg", "degree", "degrees", "°"), ("deg", 1.0)),
    "km": ("m", 1000.0),
    "cm": ("m", 0.01),
}
_SYNONYMS = {"yearly": "annually", "annual": "annually", "raster": "grid"}
_CRS = re.compile(
    r"(?i)(?:https?://www\.opengis\.net/def/crs/|urn:ogc:def:crs:)?"
    r"(?:(\w+)[:/ ]+(?:[\d.]+[:/])?)?(\w+)"
)


def one_of(known: Sequence[str], text: str) -> str:
    plain = {_letters(name): name for name in known}
    plain |= {other: name for other, name in _SYNONYMS.items() if name in known}
    if _letters(text) in plain:
        return plain[_letters(text)]
    close = get_close_matches(_letters(text), plain, 1)
    hint = f"Did you mean `{plain[close[0]]}`?" if close else f"Use one of: {', '.join(known)}."
    raise ValueError(f"cannot be `{text}`. {hint}")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def theme(text: str) -> str:
    """Return a theme's English name, given that or its URI."""
    names = {uri: name for name, uri in vocabularies.THEME_URIS.items()}
    uri = text.replace("https:", "http:").rstrip("/")
    try:
        return names.get(uri) or one_of(vocabularies.THEME_NAMES, text)
    except ValueError as error:
        title, day = vocabularies.THEMES
        raise ValueError(
            f"{error} Other words go under `keywords`, and so do themes in another language: "
            f'{{vocabulary: "{title}", published: {day}, '
            "keywords: [{keyword: ..., uri: ...}]}."
        ) from None


def language(text: str) -> str:
    if vocabularies.is_code(text.lower()):
        return text.lower()
    if code := vocabularies.BIBLIOGRAPHIC.get(text.lower()):
        raise ValueError(f"`{text}` is of ISO 639-2/T, and catalogues use 639-2/B. Write `{code}`.")
    meant = languages.code_of(text)
    remedy = f"Write `{meant}`" if meant else "Give its three letters from there, as in eng or nor"
    raise ValueError(f"`{text}` is not a language in ISO 639-2. {remedy}.")


def identifier(text: str) -> str:
    if text[0] in "\u201c\u201e\u2018\xab":
        raise ValueError("is in curly quotes, which YAML keeps as text. Take them out.")
    return text


def email(text: str) -> str:
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", text):
        raise ValueError("is not an e-mail address.")
    return text


def url(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w+.-]*://[^\s\[\]#]+(#[^\s#]*)?", text) or re.search(
        r"%(?![0-9A-Fa-f]{2})", text
    ):
        raise ValueError("is not a whole URL. Start it with https://, and write a space as %20.")
    return text


def uri(text: str) -> str:
    return text if re.fullmatch(r"(?i)urn:[\w-]+:[^\s%\[\]#]+", text) else url(text)


def box(numbers: tuple[float, ...]) -> Box:
    if len(numbers) == 4:
        west, south, east, north = numbers
        if abs(west) <= 180 and abs(east) <= 180 and -90 <= south <= north <= 90:
            return Box(*numbers)
    raise ValueError("should be [west, south, east, north], in degrees of WGS 84.")


def resolution(text: str) -> Resolution:
    if scale := re.fullmatch(r"1 *: *([1-9]\d{0,2}(?:[ ,.]?\d{3})*)", text):
        return Resolution("scale", int(re.sub(r"\D", "", scale[1])))
    if re.match(r"[1-9]\d{0,2}\.\d00\b", text):
        raise ValueError(
            f"`{text}` could have a decimal point or not. Write it like 1.5 m or 1500 m."
        )
    size = re.fullmatch(r"(\d*\.?\d+) *(\D+)", text.lower())
    if not size or size[2] not in _UNITS or not float(size[1]):
        raise ValueError(f"cannot be `{text}`. Write it like 30 m, 0.25 deg or 1:25000.")
    unit, factor = _UNITS[size[2]]
    return Resolution(unit, round(float(size[1]) * factor, 12))


def crs(text: str) -> str:
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    parts = _CRS.fullmatch(text)
    if not parts and "://" in text:  # A URI in a register that PROJ does not know.
        return url(text)
    code = f"{parts[1] or 'EPSG'}:{parts[2]}".upper() if parts else ""
    try:
        CRS.from_authority(*code.partition(":")[::2])
    except CRSError:
        raise ValueError(f"`{text}` is not a known code. Write it like EPSG:3035.") from None
    return code
