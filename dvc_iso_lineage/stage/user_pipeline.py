"""Put our one stage into the user's dvc.yaml, and leave all their other text as it is."""

import posixpath
import re
from contextlib import suppress
from itertools import pairwise

import yaml

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import yaml12
from dvc_iso_lineage.model.paths import folder_of

NAME = "lineage"

_COMMAND = "echo The lineage is up to date."
_COMMENT = re.compile(r"(?:^|\s)(#.*)")


def with_stage(content: bytes, pipeline: str, anchor: str, replacing: list[str]) -> bytes:
    """Add the stage that ties ours in, and take out the stages that it replaces."""
    dep = posixpath.relpath(f"/{anchor}", f"/{folder_of(pipeline)}")
    expected = yaml12.load(content, pipeline)
    kept = {name: body for name, body in expected["stages"].items() if name not in replacing}
    expected["stages"] = kept | {NAME: {"cmd": _COMMAND, "deps": [dep]}}
    # Last is best. After a `|` block with no final newline, though, it would change the block.
    for add in (_appended, _prepended):
        with suppress(InputError, UnicodeDecodeError, yaml.YAMLError):
            text = content.decode("utf-8-sig")
            # Adding first keeps `stages` a map, even if every other stage goes.
            edited = _without(add(text, dep), replacing)
            result = content[: len(content) - len(text.encode())] + edited.encode()
            if _same(yaml12.load(result, pipeline), expected):
                return result
    raise InputError(
        pipeline,
        "is laid out in a way that cannot be edited safely",
        f"Add the stage `{NAME}: {{cmd: {_COMMAND}, deps: [{dep}]}}` yourself, then rerun init.",
    )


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
        f"{inner}cmd: {_COMMAND}",
        f"{inner}deps: [{dep}]",
    )
    return "".join(f"{' ' * column}{line}{_newline(text)}" for line in lines)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _inserted(text: str, line: int, indent: int, block: str) -> str:
    lines = text.splitlines(keepends=True)
    at = _end(lines, line, indent)
    return "".join([*lines[:at], block, *lines[at:]])


def _appended(text: str, dep: str) -> str:
    stages, outer = _stages(text)
    if stages.end_mark.index < len(text):
        return _inserted(text, stages.end_mark.line, outer, _block(text, dep))
    return text + ("" if text.endswith("\n") else _newline(text)) + _block(text, dep)


def _prepended(text: str, dep: str) -> str:
    stages, _ = _stages(text)
    if not stages.flow_style:
        first = stages.value[0][0].start_mark
        return _inserted(text, first.line, first.column, _block(text, dep))
    at = text.index("{", stages.start_mark.index) + 1
    return f'{text[:at]}"{NAME}": {{"cmd": "{_COMMAND}", "deps": ["{dep}"]}}, {text[at:]}'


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
