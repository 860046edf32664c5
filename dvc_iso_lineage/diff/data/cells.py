"""Count the cells that differ between two versions of a grid, a block at a time."""

import math
from collections.abc import Iterator
from itertools import product, starmap, zip_longest
from operator import eq
from typing import Any

import numpy as np

from dvc_iso_lineage.diff.data.contents import Grid, Index
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.changes import Cells

# A block grows to about the first number of cells, and is cut if its chunks have over the second.
BLOCK, LARGEST_BLOCK = 2**19, 2**21
# NumPy's letters for the kinds of number.
_NUMBERS = "biufc"


def compare(old: Grid, new: Grid, progress: Progress) -> Cells:
    total, done = math.prod(new.shape), 0
    changed = to_nodata = from_nodata = 0
    largest, summed = None, 0.0
    first, last = [*new.shape], [0] * len(new.shape)
    may_skip = old.properties == new.properties
    for block in _blocks(old, new):
        progress(done / total)
        done += math.prod(part.stop - part.start for part in block)
        if may_skip and _is_stored_alike(old, new, block):
            continue
        (before, was_nodata), (after, is_nodata) = old.read(block), new.read(block)
        was, now = old.packing(block), new.packing(block)
        are_numbers = {before.dtype.kind, after.dtype.kind} <= {*_NUMBERS}
        if are_numbers and not np.array_equal(was, now):
            differs = _unpacked(before, was) != _unpacked(after, now)
        else:
            differs = _unequal(before, after)
        differs &= ~(was_nodata | is_nodata)
        flipped = was_nodata ^ is_nodata
        if not (touched := differs | flipped).any():
            continue
        changed += int(np.count_nonzero(differs))
        to_nodata += int(np.count_nonzero(flipped & is_nodata))
        from_nodata += int(np.count_nonzero(flipped & was_nodata))
        for axis, part in enumerate(block):
            others = tuple(other for other in range(len(block)) if other != axis)
            places = part.start + np.flatnonzero(touched.any(axis=others))
            first[axis], last[axis] = min(first[axis], places[0]), max(last[axis], places[-1])
        if are_numbers and (where := np.flatnonzero(differs)).size:
            sizes = abs(_unpacked(after, now, where) - _unpacked(before, was, where))
            largest, summed = max(largest or 0, float(sizes.max())), summed + float(sizes.sum())
    if not (changed or to_nodata or from_nodata):
        return Cells(total)
    mean = None if largest is None else summed / changed
    window, box = new.locate(
        (*(slice(int(a), int(z) + 1) for a, z in zip(first, last, strict=True)),)
    )
    return Cells(total, changed, to_nodata, from_nodata, largest, mean, window, box)


def _blocks(old: Grid, new: Grid) -> Iterator[Index]:
    """Cut along the chunks of both versions, so that few are decompressed twice."""
    if not all(new.shape):
        return
    steps = [*map(min, map(max, old.chunk, new.chunk), new.shape)]
    for axis in reversed(range(len(steps))):
        steps[axis] = min(steps[axis] * max(BLOCK // math.prod(steps), 1), new.shape[axis])
    for axis in range(len(steps)):
        steps[axis] = max(steps[axis] // math.ceil(math.prod(steps) / LARGEST_BLOCK), 1)
    yield from product(
        *(
            [slice(start, min(start + step, size)) for start in range(0, size, step)]
            for size, step in zip(new.shape, steps, strict=True)
        )
    )


def _is_stored_alike(old: Grid, new: Grid, block: Index) -> bool:
    if not (old.compressed and new.compressed):
        return False
    return all(starmap(eq, zip_longest(old.compressed(block), new.compressed(block))))


def _unequal(old: Any, new: Any) -> Any:
    """Compare exactly: -0.0 is not 0.0, and a value that is not a number equals itself."""
    if old.dtype == new.dtype and old.dtype.kind in "fcmM" and old.itemsize <= 8:
        return old.view(f"u{old.itemsize}") != new.view(f"u{new.itemsize}")
    kinds = {old.dtype.kind, new.dtype.kind}
    if kinds <= {*_NUMBERS} or (old.dtype == new.dtype and kinds <= {*"SUT"}):
        return old != new
    as_text = np.frompyfunc(lambda value: repr(np.asarray(value).tolist()), 1, 1)
    return as_text(old) != as_text(new)


def _unpacked(stored: Any, packing: Any, where: Any = None) -> Any:
    """`where` picks cells by their places in a flat list."""
    # A double cannot tell all long integers apart.
    is_long = stored.dtype.kind in "iu" and stored.itemsize == 8
    values = stored if where is None else stored.take(where)
    values = values.astype(np.longdouble if is_long else np.result_type(stored, float))
    for apply, numbers in zip((np.multiply, np.add), packing, strict=True):
        if np.any(numbers != apply.identity):
            spread = np.broadcast_to(numbers, stored.shape)
            apply(values, spread if where is None else spread.take(where), out=values)
    return values
