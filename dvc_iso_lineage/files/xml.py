"""Parse untrusted XML without reading other files, opening connections or expanding entities."""

from __future__ import annotations

import re
import sys
from contextlib import nullcontext
from pathlib import Path

from lxml import etree

from dvc_iso_lineage.errors import InputError

# A lineage of 10,000 stages takes up to 150 MB. libxml2 adds limits of its own:
# 256 levels of nesting and 10 MB for one text.
MAX_BYTES = 500_000_000

_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)
# Our side, the base if merge.conflictStyle shows it, and their side.
_LINES = rb"(?:(?![<|=>]{7}[ \r\n]).*\n)*+"
_CONFLICT = re.compile(
    rb"^<{7} .*\n(%s)(?:\|{7}.*\n%s)?={7}\r?\n(%s)>{7} .*\n?" % ((_LINES,) * 3), re.MULTILINE
)

_NO_ENTITIES = "Remove the DOCTYPE and write out what its entities stand for."


def read(path: Path) -> bytes:
    """Read a file, or standard input for "-". Stop once past the size that `parse` refuses."""
    piped = str(path) == "-"
    try:
        _check_size(size := 0 if piped else path.stat().st_size, str(path))
        if size:  # A pipe has none.
            return path.read_bytes()
        content = bytearray()
        with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file:
            while len(content) <= MAX_BYTES and (chunk := file.read(1 << 20)):
                content += chunk
        return bytes(content)
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise InputError(str(path), cause, "Give the path of an XML file.") from error


def parse(content: bytes, name: str) -> etree._ElementTree:
    """Parse a document, keeping its comments. `name` is for messages."""
    _check_size(len(content), name)
    if not content or content.isspace():
        raise InputError(name, "is empty", "Give an XML file.")
    parser = etree.XMLParser(
        no_network=True, resolve_entities=False, load_dtd=False, strip_cdata=False
    )
    try:
        tree = etree.fromstring(content, parser).getroottree()
    except etree.XMLSyntaxError as error:
        raise _explain(error, content, name) from error
    dtd = tree.docinfo.internalDTD
    if tree.docinfo.system_url or (dtd is not None and dtd.entities()):
        raise InputError(name, "has entities or an external DTD, which are not read", _NO_ENTITIES)
    return tree


def sides_of_conflict(content: bytes) -> list[bytes]:
    """Give a file with all of Git's conflicts settled for our side, and then for theirs."""
    return (
        [_CONFLICT.sub(side, content) for side in (rb"\1", rb"\2")]
        if _MARKER.search(content)
        else []
    )


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        cause = f"is larger than the limit of {MAX_BYTES // 1_000_000} MB"
        raise InputError(name, cause, "Describe one dataset in each file.")


def _explain(error: etree.XMLSyntaxError, content: bytes, name: str) -> InputError:
    if b"<!ENTITY" in content:
        return InputError(name, "has entities, which are not read", _NO_ENTITIES)
    if marker := _MARKER.search(content):
        line = content.count(b"\n", 0, marker.start()) + 1
        return InputError(name, "has Git's conflict markers", "Resolve the merge.", line)
    # Drop libxml2's advice on lifting its limits, which is for programmers, and the position, which
    # is reported separately.
    cause = re.sub(r",? *(use|try) XML_PARSE_HUGE.*|, line \d+, column \d+", "", error.msg)
    cause = f"cannot be read as XML: {' '.join(cause.split())}"
    return InputError(name, cause, "Mend it there, or write the file again.", error.lineno)
