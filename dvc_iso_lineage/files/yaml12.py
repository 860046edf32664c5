"""Read YAML as DVC does: by the rules of 1.2, and refusing duplicate keys.

The values are built straight from libyaml's events. PyYAML's own constructor follows 1.1, takes
several times as long, and cannot enforce size or depth limits while it builds.
"""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import yaml
from yaml.reader import ReaderError

from dvc_iso_lineage.errors import InputError

MAX_DEPTH = 64
MAX_ALIAS_EXPANSION = 16 * 2**20  # Characters.

_TOO_DEEP = f"is nested more than {MAX_DEPTH} deep", "Flatten it."
_CONFLICT = re.compile(rb"^(?:<{7}|>{7})(?:\s|$)", re.MULTILINE)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_BOOLEANS = dict.fromkeys(("true", "True", "TRUE"), True) | dict.fromkeys(
    ("false", "False", "FALSE"), False
)
# As in DVC's parser, numbers may contain underscores, and a leading zero does not mean octal.
_DECIMAL = re.compile(r"[-+]?[0-9][0-9_]*|[-+][0-9_]+")
_BASED = re.compile(r"[-+]?0(?:b[01_]+|o[0-7_]+|x[0-9a-fA-F_]+)")
_FLOAT = re.compile(
    r"[-+]?(?:[0-9][0-9_]*+(?:\.[0-9_]*)?(?:[eE][-+]?[0-9]+)?|\.[0-9_]+(?:[eE][-+][0-9]+)?)"
)
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_NUMBER_TAGS = ("tag:yaml.org,2002:int", "tag:yaml.org,2002:float", "tag:yaml.org,2002:bool")


def load(
    content: bytes, file: str, typed: bool | str = True, lines: dict[Any, int] | None = None
) -> Any:
    """Parse one document.

    Scalars stay strings unless `typed` is True. If `typed` is a key, only the scalars under that
    key are converted. `lines` is filled with the line of each key in the top two levels.
    """
    if b"<<<<<<<" in content or b">>>>>>>" in content:
        _refuse_conflict(content, file)
    try:
        return _Builder(content, file, {} if lines is None else lines).document(typed)
    except yaml.MarkedYAMLError as error:
        # A key's colon is missed only on the line after it.
        mark = error.context_mark if "simple key" in str(error.context) else error.problem_mark
        line = mark.line + 1 if mark else None
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and has a limit too.
            raise InputError(file, *_TOO_DEEP, line) from None
        if "Unicode character escape" in str(error.problem):  # DVC copies these from JSON params.
            cause = r"has an escape that is no whole character, such as \ud83d"
            remedy = "Type the character itself. For a lock, mend the parameter and rerun."
            raise InputError(file, cause, remedy, line) from None
        cause = " ".join(filter(None, ("is not valid YAML:", error.problem, error.context)))
        remedy = (
            "Indent with spaces, put a space after the colon of each key, and quote any value "
            "that holds a colon or a backslash."
        )
        if any(b":\xc2\xa0" in line for line in content.splitlines()[: line or 0][-2:]):
            remedy = "A colon has a no-break space after it: type an ordinary one."
        raise InputError(file, cause, remedy, line) from None
    except ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        cause = f"is not UTF-8 text ({error.reason})"
        raise InputError(file, cause, "Save it as UTF-8.", line) from None


def _refuse_conflict(content: bytes, file: str) -> None:
    if marker := _CONFLICT.search(content):
        remedy = "Keep one side of it; for a lock, then run `dvc repro`."
        line = content.count(b"\n", 0, marker.start()) + 1
        raise InputError(file, "has an unresolved merge conflict", remedy, line)


@lru_cache(maxsize=2**12)
def _typed(text: str) -> Any:
    if text[:1].isalpha():
        return _BOOLEANS.get(text, text)
    with suppress(ValueError):
        if _DECIMAL.fullmatch(text):
            return int(text.replace("_", ""))
        if _BASED.fullmatch(text) and len(text) < 1000:
            return int(text.replace("_", ""), 0)
        if _FLOAT.fullmatch(text):
            return float(text.replace("_", ""))
        if _NOT_FINITE.fullmatch(text):
            return float(text.replace(".", ""))
    return text


class _Builder:
    def __init__(self, content: bytes, file: str, lines: dict[Any, int]) -> None:
        self.next: Any = yaml.CBaseLoader(content).get_event
        self.file, self.lines = file, lines
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.expansion = 0

    def refuse(self, event: Any, cause: str, remedy: str) -> InputError:
        return InputError(self.file, cause, remedy, event.start_mark.line + 1)

    def document(self, typed: bool | str) -> Any:
        self.next()
        if type(self.next()) is yaml.StreamEndEvent:
            return None
        value = self.node(self.next(), typed, 1)
        self.next()
        if type(event := self.next()) is not yaml.StreamEndEvent:
            raise self.refuse(event, "holds a second YAML document", "Remove the `---`.")
        return value

    def node(self, event: Any, typed: bool | str, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            value = event.value
            if event.implicit[0] or event.tag in _NUMBER_TAGS:
                value = None if value in _NULLS else _typed(value) if typed is True else value
            if event.anchor:
                self.anchors[event.anchor] = value, len(event.value) + 1
            return value
        if kind is yaml.AliasEvent:
            return self.alias(event)
        if depth > MAX_DEPTH:
            raise self.refuse(event, *_TOO_DEEP)
        before = self.expansion
        build = self.mapping if kind is yaml.MappingStartEvent else self.sequence
        value, end = build(typed, depth + 1)
        if event.anchor:
            length = end.start_mark.index - event.start_mark.index
            self.anchors[event.anchor] = value, length + self.expansion - before
        return value

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            remedy = "Quote a value that starts with `*`."
            raise self.refuse(event, "has an alias with no complete anchor before it", remedy)
        value, length = self.anchors[event.anchor]
        self.expansion += length
        if self.expansion > MAX_ALIAS_EXPANSION:
            cause = f"has aliases that expand to more than {MAX_ALIAS_EXPANSION:,} characters"
            raise self.refuse(event, cause, "Use fewer aliases.")
        return value

    def sequence(self, typed: bool | str, depth: int) -> tuple[Any, Any]:
        items = []
        while type(event := self.next()) is not yaml.SequenceEndEvent:
            items.append(self.node(event, typed, depth))
        return items, event

    def mapping(self, typed: bool | str, depth: int) -> tuple[Any, Any]:
        items: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        while type(event := self.next()) is not yaml.MappingEndEvent:
            if typed is not True and type(event) is yaml.ScalarEvent and not event.anchor:
                key = event.value  # A fast path for most keys of a lock.
            elif isinstance(key := self.node(event, typed, depth), (list, dict)):
                raise self.refuse(event, "has a list or a map as a key", "Quote it.")
            if depth <= 3:
                self.lines[key] = event.start_mark.line + 1
            value = self.node(self.next(), key == typed or typed, depth)
            if key == "<<" and not getattr(event, "style", None):
                merged = self.merge(event, value) | merged
            elif key in items:
                raise self.refuse(event, f"has the duplicate key `{key}`", "Keep one of the two.")
            else:
                items[key] = value
        return merged | items if merged else items, event

    def merge(self, event: Any, value: Any) -> dict[Any, Any]:
        merged: dict[Any, Any] = {}
        for other in value if isinstance(value, list) else [value]:
            if not isinstance(other, dict):
                raise self.refuse(event, "merges something that is not a map", "Correct the `<<`.")
            merged |= {key: item for key, item in other.items() if key not in merged}
        return merged
