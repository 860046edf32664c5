"""Word a changed value so that the change is in view, however long the value is."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import Any

from dvc_iso_lineage.model.changes import changed_values
from dvc_iso_lineage.model.snapshot import comparable
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import say

# The most characters of one value, and how many of them stand before the first difference.
WIDTH, CONTEXT = 70, 20


def pair(old: Any, new: Any, width: int = WIDTH) -> tuple[str, str]:
    """Format two values. Strings are unquoted, unless the two would then look the same."""
    one, other = bare(old), bare(new)
    if one == other and old != new:
        one, other = wording.value(old), wording.value(new)
    if len(one) + len(other) <= 2 * width:
        return one, other
    start = sum(takewhile(bool, map(eq, one, other))) - min(CONTEXT, width // 2)
    if start > len("..."):
        one, other = f"...{one[start:]}", f"...{other[start:]}"
    return cut(one, width), cut(other, width)


def items(old: list[Any], new: list[Any]) -> str:
    """Name the items of a list that were replaced, or else those added and removed."""
    before, after = [*map(comparable, old)], [*map(comparable, new)]
    if before == after:
        return say("diff.list.masked")
    (added, kept_after), (removed, kept_before) = _surplus(after, before), _surplus(before, after)
    if len(old) == len(new):
        places = [at for at in range(len(old)) if before[at] != after[at]]
        # More places than this differ if the items only shifted. A swap is still shown by place.
        if len(places) <= max(len(added), 2):
            return _first([line for at in places for line in _replaced(at, old[at], new[at])], 2)
    parts = [
        say(key, items=_first([cut(wording.value(values[at]), WIDTH // 2) for at in places]))
        for key, values, places in (
            ("diff.list.added", new, added),
            ("diff.list.removed", old, removed),
        )
        if places
    ]
    if kept_before != kept_after:
        parts.append(say("diff.list.reordered"))
    return "; ".join(parts)


def _surplus(ones: list[str], others: list[str]) -> tuple[list[int], list[str]]:
    """Give the places of the items that `others` lacks, and the items that it has too."""
    left, places, kept = Counter(others), [], []
    for at, item in enumerate(ones):
        left[item] -= 1
        if left[item] < 0:
            places.append(at)
        else:
            kept.append(item)
    return places, kept


def _replaced(at: int, old: Any, new: Any) -> Iterator[str]:
    for name, before, after in changed_values({f"[{at}]": old}, {f"[{at}]": new}):
        if isinstance(before, list) and isinstance(after, list):
            yield f"{name} ({items(before, after)})"
        else:
            yield f"{name} {' -> '.join(pair(before, after, WIDTH // 2))}"


def _first(texts: list[str], widths: int = 1) -> str:
    """Join as many texts as fit, and count the rest."""
    count, room = 1, widths * (WIDTH - CONTEXT)
    while count < len(texts) and len(", ".join(texts[: count + 1])) <= room:
        count += 1
    rest = [say("list.more", count=len(texts) - count)] if texts[count:] else []
    return ", ".join([*texts[:count], *rest])


def bare(value: Any) -> str:
    is_plain = isinstance(value, str) and value.strip() == value != ""
    return say("diff.none") if value is None else value if is_plain else wording.value(value)


def cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
