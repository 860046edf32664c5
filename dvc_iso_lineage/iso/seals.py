"""Seal what a merge writes, so that the next merge can tell whether it was edited.

The seal is a digest in the `uuid` attribute, which every ISO object may have and no reader sees.
"""

import hashlib
import uuid
from collections.abc import Iterable

from lxml.etree import _Element as Element

# This tells a seal from a UUID that an editor gave. Stored records hold it.
_START = "d7c1501e"


def put(element: Element, texts: Iterable[str]) -> None:
    if element.get("uuid", _START).startswith(_START):
        element.set("uuid", _seal(texts))


def is_intact(element: Element, texts: Iterable[str]) -> bool | None:
    """Say whether the texts are those that were sealed. The answer is None if there is no seal."""
    found = element.get("uuid", "")
    return found == _seal(texts) if found.startswith(_START) else None


def _seal(texts: Iterable[str]) -> str:
    # White space is left out, because catalogues and editors wrap, join and indent lines.
    digest = hashlib.sha256("".join("".join(texts).split()).encode()).hexdigest()
    return str(uuid.UUID(_START + digest[:24], version=4))
