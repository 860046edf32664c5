"""Parse a lock's text. Most of it is lists of files, and parameters that many stages repeat.

Where DVC's own layout leaves no doubt, those blocks are cut out and read apart, which is three
times as fast. The values and the errors are those of `yaml12.load`.
"""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import yaml12
from dvc_iso_lineage.project.dvcfiles.entries import RawEntry

_ITEM = b"\n    - path: "
_FILE = (
    rb"(?!(?:null|Null|NULL)\n)[\w./][\w./@+=-]*+(?:\n      hash: md5)?"
    rb"\n      md5: [0-9a-f]{32}(?:\.dir)?"
    rb"(?:\n      size: (?:0|[1-9]\d{0,17}))?(?:\n      nfiles: (?:0|[1-9]\d{0,17}))?"
)
# Printable ASCII without & and *, since an anchor ties a block to the rest of the lock.
_PARAMS_LINE = rb"\n      [ -%'-)+-~]*+"
_BLOCK = re.compile(
    rb"\n    (?:(deps|outs):(?:%b%b)+|(params):(?:%b)+)(?=\n {0,4}\w|\n\Z)"
    % (_ITEM, _FILE, _PARAMS_LINE)
)
_MARK = "block-5f0c1e7a-"


def load(content: bytes, file: str, lines: dict[Any, int]) -> Any:
    """Give the lock as data for `msgspec.convert`, and fill `lines` with the line of each stage."""
    # What only looked like a block, as in a long command, leaves its mark in the wrong place.
    with suppress(InputError, LookupError, TypeError, AttributeError):
        return _in_blocks(content, file, lines)
    lines.clear()
    return _whole(content, file, lines)


def _whole(content: bytes, file: str, lines: dict[Any, int] | None = None) -> Any:
    # Parse types only under `params`. A hash that is all digits must stay text.
    return yaml12.load(content, file, typed="params", lines=lines)


def _in_blocks(content: bytes, file: str, lines: dict[Any, int]) -> Any:
    blocks: dict[str, bytes] = {}

    def cut(match: re.Match[bytes]) -> bytes:
        mark, key = f"{_MARK}{len(blocks)}", match[1] or match[2]
        blocks[mark] = block = match[0]
        return b"\n    %b: %b%b" % (key, mark.encode(), b"\n" * (block.count(b"\n") - 1))

    @cache
    def params(block: bytes) -> Any:
        return _whole(b"stages:\n  name:%b\n" % block, file)["stages"]["name"]["params"]

    entry = cache(_entry)
    data = _whole(_BLOCK.sub(cut, content), file, lines)
    for stage in data["stages"].values() if blocks else ():
        for key in ("deps", "outs"):
            if type(stage.get(key)) is str:
                stage[key] = [*map(entry, blocks.pop(stage[key]).split(_ITEM)[1:])]
        if type(stage.get("params")) is str:
            stage["params"] = params(blocks.pop(stage["params"]))
    if blocks:
        raise LookupError
    return data


def _entry(text: bytes) -> RawEntry:
    path, *words = text.decode().split()
    fields = dict(zip(words[::2], words[1::2], strict=True))
    size, nfiles = fields.get("size:"), fields.get("nfiles:")
    return RawEntry(
        path,
        hash=fields.get("hash:"),
        md5=fields["md5:"],
        size=int(size) if size else None,
        nfiles=int(nfiles) if nfiles else None,
    )
