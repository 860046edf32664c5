"""The view that a format gives of its variables: their headers now, and their values on demand."""

import math
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

Attributes = Mapping[str, Any]
Index = tuple[int | slice, ...]

# How many values are read at a time.
BLOCK = 250_000


class Unplaceable(Exception):
    """Coordinates give no box. The message is worded to follow a file name."""


def text(attrs: Attributes, key: str) -> str:
    value = attrs.get(key)
    return value.strip("\0 ") if isinstance(value, str) else ""


def numbers(attrs: Attributes, key: str) -> Any:
    try:
        return np.array(attrs.get(key, ()), dtype=float).ravel()
    except (TypeError, ValueError):
        return np.empty(0)


def unnamed(size: int) -> str:
    """Stand in for the name of a dimension that has none. Only its size tells it from others."""
    return f"#{size}"


@dataclass(frozen=True, eq=False)
class Variable:
    # Both a variable and its dimensions are named from the root, as in /group/lat.
    path: str
    dims: tuple[str, ...]
    shape: tuple[int, ...]
    attrs: Attributes
    is_numeric: bool
    # Reads values as they are stored, still packed.
    load: Callable[[Index], Any]
    # The value of what was never written.
    fill: float = math.nan

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def group(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def is_axis(self) -> bool:
        """Say whether it is what CF calls a coordinate variable."""
        return [posixpath.basename(dim) for dim in self.dims] == [self.name]

    def text(self, key: str) -> str:
        return text(self.attrs, key)

    def values(self, index: Index = ()) -> Any:
        """Read unpacked values, with NaN for those that are missing."""
        stored = np.asarray(self.load(index))
        marks = [*numbers(self.attrs, "_FillValue"), *numbers(self.attrs, "missing_value")]
        with np.errstate(all="ignore"):
            # A mark may be written with more digits than the values have.
            precision = stored.dtype if stored.dtype.kind == "f" else float
            is_missing = np.isin(stored, np.array([*marks, self.fill], dtype=precision))
            if stored.dtype.kind == "i" and self.text("_Unsigned").lower() == "true":
                stored = stored.astype(f"u{stored.itemsize}")
            scale, offset = (numbers(self.attrs, key) for key in ("scale_factor", "add_offset"))
            found = stored.astype(float) * scale[:1].prod() + offset[:1].sum()
        # Tools that shift longitudes keep the old valid range, so it is ignored for what may be
        # degrees.
        is_missing |= self._is_invalid(stored) & (abs(found) > 360)
        return np.where(is_missing | ~np.isfinite(found), np.nan, found)

    def _is_invalid(self, stored: Any) -> Any:
        limits = numbers(self.attrs, "valid_range")
        low = max([*limits[:1], *numbers(self.attrs, "valid_min")], default=-np.inf)
        high = min([*limits[1:], *numbers(self.attrs, "valid_max")], default=np.inf)
        return ((stored < low) | (stored > high)) & (not self.is_axis)

    def blocks(self) -> Iterator[Index]:
        """Cut the variable into runs of rows, or of values if it has one dimension."""
        if not self.shape:
            yield ()
            return
        at = max(len(self.shape) - 2, 0)
        rows, step = self.shape[at], max(BLOCK // max(math.prod(self.shape[at + 1 :]), 1), 1)
        for outer in np.ndindex(self.shape[:at]):
            for start in range(0, rows, step):
                yield (*outer, slice(start, min(start + step, rows)))


@dataclass(frozen=True)
class Dataset:
    variables: tuple[Variable, ...]
    # The attributes of each group, by its path. The root is "/".
    groups: Mapping[str, Attributes]

    @cached_property
    def _by_path(self) -> dict[str, Variable]:
        return {each.path: each for each in self.variables}

    @cached_property
    def coordinates(self) -> list[Variable]:
        """List the variables that could be coordinates: numbers that are not another's bounds."""
        bounds = {self.bounds(each) for each in self.variables}
        return [each for each in self.variables if each.is_numeric and each not in bounds]

    def find(self, user: Variable, name: str) -> Variable | None:
        """Follow a reference, which is a path or a name in the nearest group that has it."""
        paths = (posixpath.normpath(posixpath.join(each, name)) for each in upwards(user.group))
        return next((self._by_path[each] for each in paths if name and each in self._by_path), None)

    def named_by(self, user: Variable, key: str) -> list[Variable]:
        return [found for name in user.text(key).split() if (found := self.find(user, name))]

    def bounds(self, of: Variable) -> Variable | None:
        for found in self.named_by(of, "climatology") + self.named_by(of, "bounds"):
            if found.is_numeric and found.shape and found.shape[:-1] == of.shape:
                return found
        return None


def upwards(group: str) -> list[str]:
    """List a group and those that it is in, nearest first."""
    parent = posixpath.dirname(group)
    return [group] if parent == group else [group, *upwards(parent)]
