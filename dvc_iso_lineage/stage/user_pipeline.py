"""Put our one stage into the user's dvc.yaml, and leave all their other text as it is."""

import posixpath
import re
from contextlib import suppress
from itertools import pairwise

import yaml

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import yaml12
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.paths import folder_of

NAME = "lineage"

_COMMENT = re.compile(r"(?:^|\s)(#.*)")


def with_stage(content: bytes, pipeline: str, anchor: str, replacing: list[str]) -> bytes:
    """Add the stage that ties ours in, and take out the stages that it replaces."""
    dep = posixpath.relpath(f"/{anchor}", f"/{folder_of(pipeline)}")
    expected = yaml12.load(content, pipeline)
    kept = {name: body for name, body in expected["stages"].items() if name not in replacing}
    expected["stages"] = kept | {NAME: {"cmd": layout.ECHO, "deps": [dep]}}
    # The stage goes last if it can. After a `|` block with no final newline, it would change that.
    for add in (lambda text, dep: _appended(text, _block(text, dep)), _prepended):
        with suppress(InputError, UnicodeDecodeError, yaml.YAMLError):
            text = content.decode("utf-8-sig")
            # Add before removing, so that `stages` stays a map even if every other stage goes.
            edited = _without(add(text, dep), replacing)
            result = content[: len(content) - len(text.encode())] + edited.encode()
            if _same(yaml12.load(result, pipeline), expected):
                return result
    raise InputError(
        pipeline,
        "is laid out in a way that cannot be edited safely",
        f"Add the stage `{NAME}: {{cmd: {layout.ECHO}, deps: [{dep}]}}` yourself, then rerun init.",
    )


def with_entry(before: bytes, after: bytes, file: str) -> bytes:
    """Give a lock's text from before DVC added our entry, with that entry.

    DVC writes the whole lock anew, and may wrap or quote the user's lines in another way. It also
    puts the entry last, where it would conflict with any open branch that changed the last output.
    """
    with suppress(InputError, UnicodeDecodeError, yaml.YAMLError, StopIteration, LookupError):
        old, new = before.decode(), after.decode()
        start, end = _span(new, NAME)
        block = new[start:end].replace("\r\n", "\n").replace("\n", _newline(old))
        result = _first(old, block).encode()
        for each in (before, result):
            if _same(*(yaml12.load(text, file, typed="params") for text in (each, after))):
                return each
    return after


def without_stage(content: bytes, file: str, name: str) -> bytes | None:
    """Take a stage out of a dvc.yaml or a lock. Give None if nothing else was in it."""
    expected = yaml12.load(content, file)
    if name not in ((expected or {}).get("stages") or {}):
        return content
    del expected["stages"][name]
    if not expected["stages"] and expected.keys() <= {"schema", "stages"}:
        return None
    with suppress(InputError, UnicodeDecodeError, yaml.YAMLError):
        text = content.decode("utf-8-sig")
        start, end = _span(text, name)
        rest = (text[:start] + text[end:]).encode()
        result = content[: len(content) - len(text.encode())] + rest
        if _same(yaml12.load(result, file), expected):
            return result
    remedy = f"Delete the stage `{name}` yourself, then run this again."
    raise InputError(file, "is laid out in a way that cannot be edited safely", remedy)


def _span(text: str, name: str) -> tuple[int, int]:
    """Find where a stage's text starts and ends, with its line break or comma."""
    stages, _ = _stages(text)
    key, last = next(pair for pair in stages.value if pair[0].value == name)
    if stages.flow_style:
        after = text[last.end_mark.index :]
        return key.start_mark.index, len(text) - len(after.removeprefix(",").lstrip(" "))
    # A block's own end mark lies past the comments that follow it.
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    start, end = key.start_mark.index - key.start_mark.column, text.find("\n", last.end_mark.index)
    return (start, end + 1) if end >= 0 else (start - len(_newline(text)), len(text))


def _same(one: object, other: object) -> bool:
    return yaml.safe_dump(one) == yaml.safe_dump(other)  # Unlike ==, this holds for NaN.


def _stages(text: str) -> tuple[yaml.MappingNode, int]:
    """Find the map of stages, and its own indentation."""
    document = yaml.compose(text, yaml.BaseLoader)
    assert document
    key, stages = next(pair for pair in document.value if pair[0].value == "stages")
    return stages, key.start_mark.column


def _end(lines: list[str], line: int, indent: int) -> int:
    """Step back over the blank lines and comments that belong with what starts on a line."""
    aside = re.compile(rf"\s*$| {{0,{indent}}}#")
    while line and aside.match(lines[line - 1]):
        line -= 1
    return line


def _block(text: str, dep: str) -> str:
    """Write our stage with the file's own indentation and line ending."""
    stages, outer = _stages(text)
    column = stages.value[0][0].start_mark.column
    inner = " " * (column - outer)
    lines = (
        f"{NAME}:  # Makes `dvc repro` refresh the lineage in metadata/.",
        f"{inner}cmd: {layout.ECHO}",
        f"{inner}deps: [{dep}]",
    )
    return "".join(f"{' ' * column}{line}{_newline(text)}" for line in lines)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _inserted(text: str, line: int, indent: int, block: str) -> str:
    lines = text.splitlines(keepends=True)
    at = _end(lines, line, indent)
    return "".join([*lines[:at], block, *lines[at:]])


def _appended(text: str, block: str) -> str:
    stages, outer = _stages(text)
    if stages.end_mark.index < len(text):
        return _inserted(text, stages.end_mark.line, outer, block)
    # A file with no final newline keeps that, so that `without_stage` gives back the same bytes.
    return text + (block if text.endswith("\n") else _newline(text) + block.rstrip())


def _first(text: str, block: str) -> str:
    first = _stages(text)[0].value[0][0].start_mark
    return _inserted(text, first.line, first.column, block)


def _prepended(text: str, dep: str) -> str:
    stages, _ = _stages(text)
    if not stages.flow_style:
        return _first(text, _block(text, dep))
    at = text.index("{", stages.start_mark.index) + 1
    return f'{text[:at]}"{NAME}": {{"cmd": "{layout.ECHO}", "deps": ["{dep}"]}}, {text[at:]}'


def _without(text: str, names: list[str]) -> str:
    stages, _ = _stages(text)
    lines = text.splitlines(keepends=True)
    keys = [key for key, _ in stages.value]
    for key, following in reversed(list(pairwise(keys))):
        if key.value in names:
            start, column = key.start_mark.line, key.start_mark.column
            end = _end(lines, following.start_mark.line, column)
            comments = [found for line in lines[start:end] if (found := _COMMENT.search(line))]
            lines[start:end] = [
                f"{' ' * column}{found[1].rstrip()}{_newline(text)}" for found in comments
            ]
    return "".join(lines)
