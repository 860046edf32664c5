"""Read YAML that people type by hand into typed values."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec
import yaml

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import yaml12

# --- Load a YAML file that people type by hand, as they meant it.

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
    cuts = {}
    tokens: list[Any] = [*yaml.scan(content, yaml.CBaseLoader)]
    for first, comma, second, end in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
        is_cut = isinstance(comma, yaml.FlowEntryToken) and not isinstance(end, yaml.ValueToken)
        if is_cut and getattr(first, "plain", False) and getattr(second, "plain", False):
            is_spaced = comma.end_mark.index < second.start_mark.index
            cuts[first.value, second.value] = ", " if is_spaced else ","
    return cuts


def _as_meant(value: Any, cuts: dict[tuple[Any, Any], str]) -> Any:
    """Mend what YAML cut or ran together, and drop the empty keys that commenting out leaves."""
    if isinstance(value, list):
        return [_as_meant(item, cuts) for item in value]
    if not isinstance(value, dict):
        return value
    meant: dict[Any, Any] = {}
    last = piece = None
    for key, item in value.items():
        if item not in (None, ""):
            meant[key], last = _as_meant(item, cuts), key
            piece = item if isinstance(item, str) else None
        # A comma with no space is part of an address, as in ?layers=roads,city:parks.
        elif cuts.get((piece, key)) != "," and (pair := _UNSPACED.fullmatch(str(key))):
            meant[pair[1]], last, piece = pair[2], pair[1], key
        elif (piece, key) in cuts:
            meant[last] += cuts[piece, key] + key
            piece = key
    return meant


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


# --- Turn parsed YAML into typed values, or say which line does not fit.

Shape = TypeVar("Shape")
Path = tuple[Any, ...]

_TYPES = {
    "str": "text",
    "array": "a list",
    "object": "a map",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
}
_WORDS = {
    "Invalid enum value": "cannot be",
    "Expected": "should be",
    ", got": ", not",
}

UNKNOWN = "is not a known key"


class Misfit(NamedTuple):
    path: Path
    cause: str
    hint: str | None = None
    # For a mistyped key, the one that was probably meant.
    meant: str | None = None

    def error(self, content: bytes, file: str, remedy: str) -> InputError:
        place = ".".join(map(str, self.path))
        cause = f"`{place}` {self.cause}" if place else self.cause
        return InputError(file, cause, self.hint or remedy, line_of(content, [*self.path]))


def convert(data: Any, shape: type[Shape], content: bytes, file: str, remedy: str) -> Shape:
    try:
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError:
        raise next(misfits(data, shape)).error(content, file, remedy) from None


def misfits(data: Any, shape: Any, path: Path = ()) -> Iterator[Misfit]:
    """Yield every part that does not fit. msgspec stops at the first, and omits a map's keys."""
    try:
        msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        inner = (misfit for one in _alternatives(shape) for misfit in _within(data, one, path))
        yield next(inner, None) or _misfit(str(error).partition(" - at `")[0], shape, path)
        yield from inner


def _within(data: Any, shape: Any, path: Path) -> Iterator[Misfit]:
    holder = getattr(shape, "__origin__", None)
    if isinstance(data, list) and holder in (list, tuple):
        for index, item in enumerate(data):
            yield from misfits(item, shape.__args__[0], (*path, index))
    elif isinstance(data, dict) and holder is dict:
        for key, item in data.items():
            yield from misfits(key, shape.__args__[0], (*path, key))
            yield from misfits(item, shape.__args__[1], (*path, key))
    elif isinstance(data, dict) and hasattr(shape, "__struct_fields__"):
        yield from _in_struct(data, shape, path)


def _in_struct(data: dict[Any, Any], shape: Any, path: Path) -> Iterator[Misfit]:
    fields = {field.encode_name: field for field in msgspec.structs.fields(shape)}
    for key, item in data.items():
        if key in fields:
            yield from misfits(item, fields[key].type, (*path, key))
        elif shape.__struct_config__.forbid_unknown_fields:
            yield _unknown(key, [*fields], path)
    for name, field in fields.items():
        if field.required and name not in data:
            yield Misfit(path, f"lacks the key `{name}`")


def line_of(content: bytes, path: list[Any]) -> int | None:
    """Find the line of a nested key, or of as much of the path as is there."""
    try:
        node, line = yaml.compose(content, yaml.CBaseLoader), 0
    except yaml.YAMLError:  # PyYAML refuses an anchor that is defined twice, which YAML allows.
        return None
    for step in path:
        if isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == str(step):
                    node, line = value, key.start_mark.line
                    break
    return line + 1


def _alternatives(shape: Any) -> list[Any]:
    if hasattr(shape, "__metadata__"):
        return _alternatives(shape.__origin__)
    if getattr(shape, "__origin__", None) in (dict, list, tuple) or not hasattr(shape, "__args__"):
        return [shape]
    return [alternative for member in shape.__args__ for alternative in _alternatives(member)]


def places(shape: Any, key: object, path: Path = ()) -> Iterator[Path]:
    """Yield the path of each section that has a key. NAME stands for any key of a map."""
    for one in _alternatives(shape):
        if hasattr(one, "__struct_fields__"):
            for field in msgspec.structs.fields(one):
                yield from [path] if field.encode_name == key else ()
                yield from places(field.type, key, (*path, field.encode_name))
        elif (holder := getattr(one, "__origin__", None)) is dict:
            yield from places(one.__args__[1], key, (*path, "NAME"))
        elif holder:
            yield from places(one.__args__[0], key, path)


def _unknown(key: object, known: list[str], path: Path) -> Misfit:
    from difflib import get_close_matches

    meant = next(iter(get_close_matches(str(key).lower(), known, 1, 0.7)), None)
    hint = f"Did you mean `{meant}`?" if meant else f"The keys are: {', '.join(known)}."
    if "\xa0" in str(key):
        hint = "It has a no-break space in it: type an ordinary one."
    return Misfit((*path, key), UNKNOWN, hint, meant)


def _misfit(cause: str, shape: Any, path: Path) -> Misfit:
    known = [
        name
        for alternative in _alternatives(shape)
        for name in getattr(alternative, "_value2member_map_", ())
    ]
    hint = f"Use one of: {', '.join(known)}." if cause.startswith("Invalid enum") else None
    if cause.startswith("Expected `array"):
        hint = "Write it like [a, b], or start the line of each item with `- `."
    elif cause.startswith("Expected `object") and (keys := _keys(shape)):
        hint = f"Give it keys of its own: {', '.join(keys)}."
    if cause.startswith("Expected"):
        cause = re.sub(r"`([a-z |]+)`", _in_words, cause)
    for word, plain in _WORDS.items():
        cause = cause.replace(word, plain)
    return Misfit(path, cause, hint)


def _keys(shape: Any) -> list[str]:
    """List the keys of a part of our config. Those of DVC's files get DVC's own remedy."""
    strict = (
        alternative
        for alternative in _alternatives(shape)
        if hasattr(alternative, "__struct_fields__")
    )
    return [
        key
        for struct in strict
        if struct.__struct_config__.forbid_unknown_fields
        for key in struct.__struct_fields__
    ]


def _in_words(types: re.Match[str]) -> str:
    return " or ".join(_TYPES[name] for name in types[1].split(" | ") if name in _TYPES) or "empty"
