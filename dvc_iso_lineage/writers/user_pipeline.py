"""Put our one stage into the user's dvc.yaml, and leave all their other text as it is."""

import posixpath
import re
from itertools import pairwise

import yaml

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.model.paths import folder_of
from dvc_iso_lineage.readers import yaml12

NAME = "lineage"

_COMMAND = "echo The lineage is up to date."
_COMMENT = re.compile(r"(?:^|\s)(#.*)")


def with_stage(content: bytes, pipeline: str, anchor: str, replacing: list[str]) -> bytes:
    """Add the stage that ties ours in, and take out the stages that it replaces."""
    dep = posixpath.relpath(f"/{anchor}", f"/{folder_of(pipeline)}")
    expected = yaml12.load(content, pipeline)
    kept = {name: body for name, body in expected["stages"].items() if name not in replacing}
    expected["stages"] = kept | {NAME: {"cmd": _COMMAND, "deps": [dep]}}
    try:
        text = content.decode("utf-8-sig")
        # Adding first keeps `stages` a map, even if every other stage goes.
        edited = _without(_added(text, dep), replacing)
        result = content[: len(content) - len(text.encode())] + edited.encode()
        if _same(yaml12.load(result, pipeline), expected):
            return result
    except (InputError, UnicodeDecodeError, yaml.YAMLError):
        pass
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
    while (text := lines[line - 1].lstrip()) == "" or (
        text.startswith("#") and len(lines[line - 1]) - len(text) <= indent
    ):
        line -= 1
    return line


def _added(text: str, dep: str) -> str:
    stages, outer = _stages(text)
    if stages.flow_style:
        at = text.index("{", stages.start_mark.index) + 1
        return f'{text[:at]}"{NAME}": {{"cmd": "{_COMMAND}", "deps": ["{dep}"]}}, {text[at:]}'
    newline = "\r\n" if "\r\n" in text else "\n"
    column = stages.value[0][0].start_mark.column
    indent, step = " " * column, " " * (column - outer)
    block = (
        f"{indent}{NAME}:  # Makes `dvc repro` refresh the lineage in metadata/.{newline}"
        f"{indent}{step}cmd: {_COMMAND}{newline}"
        f"{indent}{step}deps: [{dep}]{newline}"
    )
    if stages.end_mark.index >= len(text):
        return text + ("" if text.endswith("\n") else newline) + block
    lines = text.splitlines(keepends=True)
    at = _end(lines, stages.end_mark.line, outer)
    return "".join([*lines[:at], block, *lines[at:]])


def _without(text: str, names: list[str]) -> str:
    stages, _ = _stages(text)
    lines = text.splitlines(keepends=True)
    keys = [key for key, _ in stages.value]
    for key, following in reversed(list(pairwise(keys))):
        if key.value in names:
            start, column = key.start_mark.line, key.start_mark.column
            end = _end(lines, following.start_mark.line, column)
            comments = [found for line in lines[start:end] if (found := _COMMENT.search(line))]
            lines[start:end] = [f"{' ' * column}{found[1]}\n" for found in comments]
    return "".join(lines)
