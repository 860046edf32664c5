"""Load a YAML file that people type by hand, as they meant it."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from dvc_iso_lineage.files import yaml12

# YAML takes `{format:CSV}` for one key that has no value.
_UNSPACED = re.compile(r"([a-z_]+):(?!//)(.+)")


def load(content: bytes, file: str) -> Any:
    """Load scalars as text, so that `NO`, `1.10` and `2024` stay as they were typed."""
    data = yaml12.load(content, file, typed=False) or {}
    return _as_meant(data, _after_commas(content) if b"{" in content else {})


def _after_commas(content: bytes) -> dict[tuple[Any, Any], str]:
    """Find where YAML cuts `{name: Example, Inc.}` into a value and a key with no colon.

    Each pair of such neighbours maps to what stood between them.
    """
    found = {}
    tokens: list[Any] = [*yaml.scan(content, yaml.CBaseLoader)]
    for first, comma, second, end in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
        is_cut = isinstance(comma, yaml.FlowEntryToken) and not isinstance(end, yaml.ValueToken)
        if is_cut and getattr(first, "plain", False) and getattr(second, "plain", False):
            is_spaced = comma.end_mark.index < second.start_mark.index
            found[first.value, second.value] = ", " if is_spaced else ","
    return found


def _as_meant(value: Any, cuts: dict[tuple[Any, Any], str]) -> Any:
    """Mend what YAML cut or ran together, and drop the empty keys that commenting out leaves."""
    if isinstance(value, list):
        return [_as_meant(each, cuts) for each in value]
    if not isinstance(value, dict):
        return value
    found: dict[Any, Any] = {}
    last = piece = None
    for key, item in value.items():
        if item not in (None, ""):
            found[key], last = _as_meant(item, cuts), key
            piece = item if isinstance(item, str) else None
        # A comma with no space is part of an address, as in ?layers=roads,city:parks.
        elif cuts.get((piece, key)) != "," and (pair := _UNSPACED.fullmatch(str(key))):
            found[pair[1]], last, piece = pair[2], pair[1], key
        elif (piece, key) in cuts:
            found[last] += cuts[piece, key] + key
            piece = key
    return found


def cut_by_comments(content: bytes) -> Iterator[tuple[int, str]]:
    """Yield the line and the rest of each unquoted value that goes on as in `plot #3`.

    People type a space after the # of a comment, so this was probably meant as text.
    """
    if re.search(rb"\S #[^\s#]", content):
        lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", content.decode("utf-8-sig", "replace"))
        plain = (t for t in yaml.scan(content, yaml.CBaseLoader) if getattr(t, "plain", False))
        for end in filter(None, (token.end_mark for token in plain)):
            rest = lines[end.line][end.column :]
            if re.match(r" #[^\s#]", rest):
                yield end.line + 1, rest.split()[0]
