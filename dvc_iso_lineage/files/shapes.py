"""Turn parsed YAML into typed values, or say which line does not fit."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
import yaml

from dvc_iso_lineage.errors import InputError

Shape = TypeVar("Shape")

_STEP = re.compile(r"\.(\w+)|\[(\d+)\]|\[\.\.\.\]")
_TYPES = {
    "str": "text",
    "array": "a list",
    "object": "a map",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
}
_WORDS = {
    "Object missing required field": "lacks the key",
    "Invalid enum value": "cannot be",
    "Expected": "should be",
    ", got": ", not",
}


def convert(data: Any, shape: type[Shape], content: bytes, file: str, remedy: str) -> Shape:
    try:
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        cause, path, shape_there = _locate(data, shape, str(error))
    cause, path, hint = _explain(cause, path, shape_there)
    place = ".".join(map(str, path))
    cause = f"`{place}` {cause}" if place else cause
    raise InputError(file, cause, hint or remedy, line_of(content, path))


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


def _locate(data: Any, shape: Any, message: str) -> tuple[str, list[Any], Any]:
    """Find the value that failed to convert. msgspec's error path omits the keys of maps."""
    cause, _, place = message.partition(" - at `")
    path: list[Any] = []
    for field, index in _STEP.findall(place.partition("$")[2]):
        inner = _alternatives(shape)
        if field:
            struct = next(each for each in inner if hasattr(each, "__struct_fields__"))
            step: Any = field
            shape = next(f.type for f in msgspec.structs.fields(struct) if f.encode_name == field)
        else:
            containers = (dict,) if isinstance(data, dict) else (list, tuple)
            holder = next(each for each in inner if getattr(each, "__origin__", 0) in containers)
            shape = holder.__args__[1 if isinstance(data, dict) else 0]
            step = int(index) if index else next(_misfits(data, shape))
        path.append(step)
        data = data[step]
    if place.startswith("key`"):
        maps = (each.__args__[0] for each in _alternatives(shape) if hasattr(each, "__args__"))
        shape = next(maps, str)
        path.append(next(_misfits({key: key for key in data}, shape)))
    return cause, path, shape


def _alternatives(shape: Any) -> list[Any]:
    if hasattr(shape, "__metadata__"):
        return _alternatives(shape.__origin__)
    if getattr(shape, "__origin__", None) in (dict, list, tuple) or not hasattr(shape, "__args__"):
        return [shape]
    return [each for member in shape.__args__ for each in _alternatives(member)]


def _misfits(data: dict[Any, Any], shape: Any) -> Iterator[Any]:
    for key, value in data.items():
        try:
            msgspec.convert(value, shape, strict=False)
        except msgspec.ValidationError:
            yield key


def _explain(cause: str, path: list[Any], shape: Any) -> tuple[str, list[Any], str | None]:
    from difflib import get_close_matches

    known = [
        str(name)
        for each in _alternatives(shape)
        for name in getattr(each, "__struct_encode_fields__", None)
        or getattr(each, "_value2member_map_", ())
    ]
    hint = f"Use one of: {', '.join(known)}." if cause.startswith("Invalid enum") else None
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        close = get_close_matches(unknown[1].lower(), known, 1)
        hint = f"Did you mean `{close[0]}`?" if close else f"The keys are: {', '.join(known)}."
        if "\xa0" in unknown[1]:
            hint = "It has a no-break space in it: type an ordinary one."
        return "is not a known key", [*path, unknown[1]], hint
    if cause.startswith("Expected"):
        cause = re.sub(r"`([a-z |]+)`", _in_words, cause)
    for word, plain in _WORDS.items():
        cause = cause.replace(word, plain)
    return cause, path, hint


def _in_words(types: re.Match[str]) -> str:
    return " or ".join(_TYPES[name] for name in types[1].split(" | ") if name in _TYPES) or "empty"
