"""A part of a text that is to be masked."""

import re
from typing import NamedTuple


class Found(NamedTuple):
    start: int
    end: int
    # The name that it had, or what kind of thing it is. The config can exempt either.
    name: str


def in_match(match: re.Match[str], name: str) -> Found:
    """Take the named group that matched last."""
    return Found(*match.span(match.lastgroup or 0), name)
