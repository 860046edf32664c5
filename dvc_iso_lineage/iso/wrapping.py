"""Read text whose lines a catalogue or an editor may have wrapped, joined or indented."""

import re
from itertools import chain, pairwise, repeat

from dvc_iso_lineage.text.wording import prose

# XML cannot hold this character.
_BREAK = "\0"


def loose(text: str) -> str:
    """Make a pattern for a text whose lines may have been wrapped, also after a hyphen."""
    return r"\s+".join(map(re.escape, text.split())).replace(r"\-", r"\-\s*")


def unwrapped(text: str) -> str:
    return prose(re.sub(r"(?<=\w-)\n\s*", "", text))


def pieces(text: str, now: str, gap: re.Pattern[str]) -> list[str]:
    """Split a text around the lines of `now`, at each `gap`, and at each typed line break."""
    current = sorted({*map(prose, now.split("\n"))} - {""}, key=len, reverse=True)
    # A break within a line that we know is a wrap, however short its row is.
    known = "|".join(re.escape(line).replace(r"\ ", f" (?:{_BREAK} )?") for line in current)
    found: list[str] = []
    for n, part in enumerate(re.split(rf"(?<!\S)({known or '(?!)'})(?!\S)", _flat(text, gap))):
        found += [part.replace(f"{_BREAK} ", "")] if n % 2 else gap.sub(_BREAK, part).split(_BREAK)
    return [each.strip() for each in found if each.strip()]


def _flat(text: str, gap: re.Pattern[str]) -> str:
    """Put a text on one line, with `_BREAK` for each line break that wrapping does not explain."""
    rows = [row.strip() for row in text.strip().split("\n")]
    width = max(map(len, rows))
    # An editor breaks a row only where the next word does not fit. If it has joined our lines,
    # indentation may shorten any row, and a tag or a mark may take most of the first.
    widths = chain([0], repeat(width * 2 // 3)) if any(map(gap.search, rows)) else repeat(width)
    parts = rows[:1]
    for (row, following), room in zip(pairwise(rows), widths, strict=False):
        is_wrap = len(row) + len(following.partition(" ")[0]) >= room
        parts += ["\n" if is_wrap else f" {_BREAK} ", following]
    return unwrapped("".join(parts))
