"""Spell out values in the same way in every language and format."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from dvc_iso_lineage.model.content import Values

# Control characters, what XML cannot hold, and what would break or reorder a line.
_INVISIBLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


def visible(text: str) -> str:
    """Spell out what cannot be seen, so that a user's text cannot pose as a line of ours."""
    if text.isprintable():
        return text
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def prose(text: str) -> str:
    return " ".join(text.split())


def value(data: Any) -> str:
    """Write a parameter as JSON, which tells 1 from "1" and shows where it ends."""
    return str(data) if type(data) is int else _json(data)


def moment(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def settings(values: Values) -> Iterator[str]:
    for file in sorted(values):
        for key, data in sorted(values[file].items()):
            yield f"{file}:{key} = {value(data)}"
