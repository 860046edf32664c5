"""Bring Arrow's columns into a few plain types, and compare, hash and show their values."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow
from pyarrow import compute, types

UNNAMED = "(unnamed)"
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_ZONED = r":.*[-+Z]"
# How WKB starts a polygon or several, with or without heights, as ISO and as PostGIS write it.
_POLYGONS = [
    order + code.to_bytes(4, "little" if order == b"\1" else "big")
    for order in (b"\0", b"\1")
    for code in (3, 6, 1003, 1006, 0x80000003, 0x80000006)
]
# Python hashes a longer text, as NumPy would take a step for every eight bytes of the longest.
_LONG_TEXT = 128
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], "u8")


def numbered(names: Iterable[str]) -> list[str]:
    """Tell apart the columns that have one name."""
    taken: Counter[str] = Counter()
    for name in (name or UNNAMED for name in names):
        unique = name
        while unique in taken:
            taken[name] += 1
            unique = f"{name} ({taken[name]})"
        taken[unique] = 1
    return [*taken]


def logical(kind: Any) -> Any:
    """Give a type without what only says how it is stored."""
    if types.is_dictionary(kind):
        return logical(kind.value_type)
    if isinstance(kind, pyarrow.BaseExtensionType):
        return logical(kind.storage_type)
    if types.is_list(kind) or types.is_large_list(kind):
        return pyarrow.list_(logical(kind.value_type))
    if types.is_large_string(kind) or types.is_string_view(kind):
        return pyarrow.string()
    return pyarrow.binary() if "binary" in str(kind) and not types.is_nested(kind) else kind


def common(old: Any, new: Any) -> Any:
    """Choose the type in which two versions of a column are compared. Text can hold any."""
    if types.is_timestamp(old) and types.is_timestamp(new):
        return max(new, old, key=lambda kind: "smun".index(kind.unit[0]))
    if pyarrow.binary() in (old, new) and {old, new} <= {pyarrow.binary(), pyarrow.string()}:
        return pyarrow.binary()
    if old == new == pyarrow.float16():
        return pyarrow.float32()
    is_plain = types.is_integer(new) or types.is_floating(new) or types.is_temporal(new)
    return new if old == new and (is_plain or types.is_boolean(new)) else pyarrow.string()


def plain(column: Any, kind: Any) -> Any:
    column = getattr(column, "storage", column)
    if types.is_nested(column.type):  # Arrow can neither compare nor cast these.
        values = column.to_pylist()
        texts = (
            None if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in values
        )
        return pyarrow.array(texts, kind)
    return column if column.type == kind else column.cast(kind)


def _bits(column: Any) -> Any:
    """View floats as integers, because Arrow equates 0.0 with -0.0, and no NaN with another."""
    if types.is_floating(column.type):
        if compute.any(is_nan := compute.is_nan(column)).as_py():
            column = compute.if_else(is_nan, pyarrow.scalar(np.nan, column.type), column)
    elif not types.is_temporal(column.type):
        return column
    return column.view(f"int{column.type.bit_width}")


def unequal(old: Any, new: Any) -> Any:
    """Compare value by value. A null equals only a null."""
    old, new = _bits(old), _bits(new)
    if old.equals(new):
        return np.zeros(len(new), bool)
    differs = compute.coalesce(
        compute.not_equal(old, new), compute.xor(old.is_null(), new.is_null())
    )
    return differs.to_numpy(zero_copy_only=False)


def spelt(column: Any, text: str) -> Any:
    """Find the values that a text stands for, as 2026-03-14 does for that day's midnight."""
    typed = pyarrow.array([text])
    with suppress(pyarrow.ArrowInvalid, pyarrow.ArrowNotImplementedError):
        if types.is_timestamp(column.type) and column.type.tz and not re.search(_ZONED, text):
            typed = compute.assume_timezone(
                typed.cast(pyarrow.timestamp(column.type.unit)), column.type.tz
            )
        return compute.equal(column, typed.cast(column.type)[0])
    return compute.equal(column.cast(pyarrow.string()), text)


def largest_difference(old: Any, new: Any) -> float | None:
    """Give the largest difference between two numbers, also in text. Other text makes it NaN."""
    if types.is_string(new.type):
        are_both = compute.and_(*(compute.not_equal(column, "") for column in (old, new)))
        old, new = (column.filter(are_both) for column in (old, new))
        numbers = (compute.match_substring_regex(column, _NUMBER) for column in (old, new))
        if compute.all(compute.and_(*numbers)).as_py() is False:
            return math.nan
        old, new = old.cast("f8"), new.cast("f8")
    if not (types.is_integer(new.type) or types.is_floating(new.type)):
        return None
    are_both = compute.and_(old.is_valid(), new.is_valid())
    # A double cannot tell all long integers apart.
    before, after = (c.filter(are_both).to_numpy().astype(np.longdouble) for c in (old, new))
    sizes = abs(after - before)
    return float(np.nanmax(sizes)) if (sizes == sizes).any() else None


def measures(column: Any) -> bool:
    """Say whether a column has fractions, which are unique only by chance."""
    if not types.is_string(column.type):
        return bool(types.is_floating(column.type))
    pattern = r"^[-+]?\d*[.,]\d+([eE][-+]?\d+)?$"
    return bool(compute.any(compute.match_substring_regex(column, pattern)).as_py())


def hashes(batch: Any, names: Iterable[str]) -> Any:
    """Hash some columns of each row to 64 bits. Arrow has no such function."""
    state = np.zeros(len(batch), "u8")
    for name in names:
        column = _bits(batch[name])
        if types.is_string(column.type) or types.is_binary(column.type):
            words = _text_hashes(column)
        else:
            words = column.fill_null(False if types.is_boolean(column.type) else 0)
            words = words.to_numpy(zero_copy_only=False).astype("u8")
        state = _mixed(state ^ words)
        if column.null_count:
            is_null = column.is_null().to_numpy(zero_copy_only=False)
            state[is_null] = _mixed(~state[is_null])
    return state


def _mixed(words: Any) -> Any:
    """A step of SplitMix64, after which every bit depends on every other."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words ^ (words >> np.uint64(31))


def _text_hashes(column: Any) -> Any:
    column = column.view(pyarrow.binary()).fill_null(b"")
    _, offsets, data = column.buffers()
    ends = np.frombuffer(offsets, "i4", len(column) + 1, 4 * column.offset)
    text = b"".join([memoryview(data)[ends[0] : ends[-1]], bytes(8)])
    starts, lengths = ends[:-1] - ends[0], np.diff(ends)
    # The eight bytes from each place on.
    words = np.ndarray(len(text) - 7, "<u8", text, strides=1)
    state = _mixed(lengths.astype("u8"))
    is_short = lengths <= _LONG_TEXT
    for at in range(0, lengths.max(initial=0, where=is_short), 8):
        left = lengths - at
        word = words[np.minimum(starts + at, len(words) - 1)] & _FIRST_BYTES[left.clip(0, 8)]
        state = np.where(left > 0, _mixed(state ^ word), state)
    for row in np.flatnonzero(~is_short):
        state[row] = hash(text[starts[row] : starts[row] + lengths[row]]) % 2**64
    return state


def normal_shapes(column: Any) -> Any:
    """Rewrite polygons, whose rings may start anywhere and run either way. A line has direction."""
    import shapely

    is_polygon = compute.is_in(compute.binary_slice(column, 0, 5), pyarrow.array(_POLYGONS))
    given = column.filter(is_polygon).to_numpy(zero_copy_only=False)
    shapes = shapely.from_wkb(given, on_invalid="ignore")
    normal = np.where(shapely.is_missing(shapes), given, shapely.to_wkb(shapely.normalize(shapes)))
    return compute.replace_with_mask(column, is_polygon, pyarrow.array(normal, column.type))


def shown(value: Any, is_shape: bool) -> Any:
    """Give one of Arrow's scalars as what JSON can hold."""
    if not value.is_valid or types.is_integer(value.type) or types.is_boolean(value.type):
        return value.as_py()
    if not types.is_binary(value.type):
        text = value.cast(pyarrow.string()).as_py()
        return float(text) if types.is_floating(value.type) else text
    if is_shape:
        import shapely

        with suppress(shapely.errors.GEOSException, NotImplementedError):  # It knows no curves.
            return shapely.from_wkb(value.as_py()).wkt
    return value.as_py().decode(errors="backslashreplace")
