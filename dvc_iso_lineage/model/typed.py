"""Find the free text that a publisher typed into the config, and detect placeholders in it."""

import re
from collections.abc import Iterator

from msgspec import Struct, structs

from dvc_iso_lineage.model.config import Config

Key = tuple[str | int, ...]

# The pattern must not match real text, such as "Todo el territorio" or TBD for tick-borne diseases.
_PLACEHOLDER = r"""(?xm) \A[\s.?!_~*…-]*\Z
    | (?i: \A\W*(todo|tbd|tbc|fixme|change[ _-]?me|x{3,}|null|placeholder)\W*\Z )
    | (?i: \A\W*((todo|tbd|x{3,})\s*[:@] | (fixme|changeme)\b | lorem\ ipsum) )
    | \b(FIXME|CHANGEME)\b | \bTODO(\s*:|\W*\Z) | (:|\bis)\s+TBD\W*\Z
    | (^|[.!?]\s|[(\[])\s*TODO\b(?!\s+[A-ZÁÉÍÓÚÑ]+\b)
    | \A\s*<[^<>@/]*>\s*\Z | (?i: [<\[](your|insert|enter)[\ _-][^<>\[\]]*[>\]] )"""


def is_placeholder(text: str) -> bool:
    return bool(re.search(_PLACEHOLDER, text))


def texts(value: object, *key: str | int) -> Iterator[tuple[Key, str]]:
    """Yield each string in a part of the config, with its key."""
    if isinstance(value, Struct):
        value = structs.asdict(value)
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict | tuple):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts(item, *key, name)


def in_lineage(config: Config) -> Iterator[tuple[Key, str]]:
    """Yield the config's strings that appear in every format, and not only in a record."""
    for name in ("title", "processor", "sources"):
        yield from texts(getattr(config, name), name)


def dotted(key: Key) -> str:
    return ".".join(map(str, key))


def key_of(text: str) -> Key:
    return tuple(int(part) if part.isdecimal() else part for part in text.split("."))
