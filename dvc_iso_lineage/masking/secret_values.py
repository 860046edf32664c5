"""Judge a value by its shape, and weigh that together with its name."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import Any

from dvc_iso_lineage.masking.secret_names import Rank, rank


class Shape(IntEnum):
    # A switch, a reference to a variable, or a file's path.
    HARMLESS = 0
    # Words, numbers, dates and codes, such as `visit_date` or `T31UFU`.
    PLAIN = 1
    # What a person makes up, such as `Otter1978`.
    INVENTED = 2
    RANDOM = 3


_VOCABULARY = frozenset(
    """adc anon anonymous ascending auto azure_cli basic bearer browser cache changeme cloud default
    descending digest disabled enabled env environment false gcloud google_default iam keyring
    kerberos negotiate netrc no none ntlm null oauth oauth2 off on optional prompt required sigv4
    true yes backward forward second single double""".split()
)
# Most projects need none of these patterns, so `re` compiles each when it is first used.
_HARMLESS = r"""(?sx)(?:(?i:bearer|basic|token)\ )?(?:\w+:)?(?:
        \$(?:[A-Z_][A-Z0-9_]*|[a-z][a-z_]*|\d)(?:[:/].*)? | \$env:\w+ | \$[({].* | %\w+%
        | `.* | \{\{.*
        | (?:os\.environ|os\.getenv|Sys\.getenv|getenv|getpass|process\.env)\b.*
    )
    | (?:id|name|src|type)=.+
    | (?:env|file|fd|vault|keyring|secret|ssm|op|arn):.+ | @[\w./~-]+ | (?i:your|my)[_-][A-Za-z_-]+
    | <[\w|/ -]*> | \[\w*\] | [\W_]* | -?\d{1,3} | -?\d*\.\d+ | [xX]{3,}"""
_FILE = r"(?:[\w+]+://|[A-Z]:)?[\w./\\~=${}-]*\.[a-z][a-z0-9]{1,7}"
_SEPARATORS = r"[\s_\-./\\:,=~]+"
_WORDS = r"(?:[A-Z]{1,5}(?=[A-Z][a-z]{2})|[a-z]{1,24}+)?(?:[A-Z][a-z]{1,20}+){0,5}+"
_PLAIN = r"[^\W\d_]+|\d+|[a-z\d]{1,5}|[A-Z\d]{1,10}|[A-Z]?\d+[A-Z]\d*Z?|[a-z]\d+[a-z]\d+|\d+[a-z]+"
_INVENTED = rf"\d{{0,4}}(?:{_WORDS}|[A-Z]+)\d{{1,8}}(?:[A-Z]?[a-z]{{3,}})?"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Letters that are no word: six consonants in a row, or a case that keeps changing.
_GIBBERISH = r"(?i:[b-df-hj-np-tv-xz]{6})|(?:[a-z]{1,2}[A-Z]+){3}|[A-Za-z]{32}"


def shape(value: str) -> Shape:
    if value.lower() in _VOCABULARY or re.fullmatch(_HARMLESS, value):
        return Shape.HARMLESS
    found = max(map(_of_piece, re.split(_SEPARATORS, value)))
    has_folder = "/" in value and "://" not in value
    is_file = re.fullmatch(_FILE, value) and (has_folder or found < Shape.RANDOM)
    if is_file or (has_folder and found == Shape.PLAIN):
        return Shape.HARMLESS
    return Shape.RANDOM if re.search(_UUID, value) else found


def _of_piece(piece: str) -> Shape:
    if not piece or (
        re.fullmatch(_PLAIN, piece) and not (len(piece) > 7 and re.search(_GIBBERISH, piece))
    ):
        return Shape.PLAIN
    is_invented = len(piece) < 6 or (
        re.fullmatch(_INVENTED, piece) and not re.search(_GIBBERISH, piece)
    )
    # Brackets and wildcards alone make a pattern or an expression.
    is_pattern = re.fullmatch(r"[A-Za-z*?()\[\]{}<>|+'\"]+", piece) and not piece.isalpha()
    return Shape.PLAIN if is_pattern else Shape.INVENTED if is_invented else Shape.RANDOM


def as_written(value: str, quote: str) -> str:
    """Keep `'$X'` from passing for a variable. A shell expands none in single quotes."""
    return value[1:] if quote == "'" and re.fullmatch(r"\$\w+", value) else value


def weigh(name: Rank, value: str) -> bool:
    """The surer the name, the less the value has to look like a secret."""
    return name > Rank.INNOCENT and name + shape(value) > Rank.CERTAIN


@lru_cache(maxsize=2**12)
def is_secret(name: str, value: str) -> bool:
    # A satellite's pass and a text's token are numbers, codes, or words that are short or known.
    least = {"pass": 6, "token": 10}.get(name.lower().lstrip("-").rpartition(".")[2])
    is_phrase = (
        least and len(value) >= least and re.fullmatch("[a-z][a-z-]*(?:-[a-z]+-\\d+)?", value)
    )
    return weigh(Rank.CERTAIN if is_phrase else rank(name), value)


def named_items(key: str, items: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    """Pair each item with its name, which may be the `--option` before it or the `name` by it."""
    if isinstance(items, dict):
        label = items.get("name", items.get("key"))
        for name, item in items.items():
            last = label if name == "value" and isinstance(label, str) else name
            yield f"{key}.{last}" if key else last, item
    else:
        for before, item in zip([None, *items], items, strict=False):
            yield before if isinstance(before, str) and before.startswith("--") else key, item


def is_secret_parameter(key: str, value: Any, exempt: frozenset[str]) -> bool:
    """Judge one value by its dotted key. The config can exempt the key, its end or the value."""
    if type(value) not in (str, int, float) or not is_secret(key, str(value)):
        return False
    return exempt.isdisjoint((key, key.rpartition(".")[2], str(value)))
