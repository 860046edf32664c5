"""Parse dates in the forms that people type."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from dvc_iso_lineage.text import wording

_SPELLINGS = [
    spelling.replace("%m", month)
    for spelling in ("%Y %m %d", "%d %m %Y", "%m %d %Y")
    for month in ("%m", "%B", "%b")
]


def iso(text: str) -> str:
    """Return a year, a month or a day in ISO 8601. Raise ValueError if it is unclear or invalid."""
    if re.fullmatch(r"[12][0-9]{3}(-(0[1-9]|1[0-2]))?", text):
        return text
    with suppress(ValueError):
        return datetime.fromisoformat(text).date().isoformat()
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[-/.,]", " ", text).strip()
    days = sorted({day.isoformat() for each in _SPELLINGS if (day := _read(words, each))})
    if len(days) > 1:
        raise ValueError(f"`{text}` could be {days[0]} or {days[1]}. Write the one that you mean.")
    if not days:
        raise ValueError(f"`{text}` is not a date. Write it as YYYY-MM-DD.")
    return days[0]


def time(text: str) -> str:
    """Return a time in ISO 8601, with its zone if it has one. A date alone stays a date."""
    if ":" not in text:
        return iso(text)
    try:
        found = datetime.fromisoformat(re.sub(r"(?i) ?(UTC|Z)$", "Z", text))
        return wording.moment(found) if found.tzinfo else found.isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        raise ValueError(f"`{text}` is not a time. Write it like 2026-03-01T09:30:00Z.") from None


def _read(words: str, spelling: str) -> date | None:
    try:
        return datetime.strptime(words, spelling).replace(tzinfo=UTC).date()
    except ValueError:
        return None
