"""The variables of a dataset, and their units."""

import math
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from pyproj import CRS

from dvc_iso_lineage.geodata import placing

# --- The view that a format gives of its variables: their headers now, and their values on demand.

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
    # Gives the library's own array. A column of a table has none.
    array: Callable[[], Any] | None = None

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

    @property
    def packing(self) -> tuple[float, float]:
        """Give the scale and the offset that turn stored numbers into values."""
        scale, offset = (numbers(self.attrs, key) for key in ("scale_factor", "add_offset"))
        return float(scale[:1].prod()), float(offset[:1].sum())

    def marked(self, stored: Any) -> tuple[Any, Any]:
        """Give stored numbers with the sign that they are meant to have, and which are missing."""
        marks = [*numbers(self.attrs, "_FillValue"), *numbers(self.attrs, "missing_value")]
        # A mark may be written with more digits than the values have.
        precision = stored.dtype if stored.dtype.kind == "f" else float
        is_missing = np.isin(stored, np.array([*marks, self.fill], dtype=precision))
        if stored.dtype.kind == "i" and self.text("_Unsigned").lower() == "true":
            stored = stored.astype(f"u{stored.itemsize}")
        return stored, is_missing

    def values(self, index: Index = ()) -> Any:
        """Read unpacked values, with NaN for those that are missing."""
        scale, offset = self.packing
        with np.errstate(all="ignore"):
            stored, is_missing = self.marked(np.asarray(self.load(index)))
            unpacked = stored.astype(float) * scale + offset
        # Tools that shift longitudes keep the old valid range, so it is ignored for what may be
        # degrees.
        is_missing |= self._is_invalid(stored) & (abs(unpacked) > 360)
        return np.where(is_missing | ~np.isfinite(unpacked), np.nan, unpacked)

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
        return {variable.path: variable for variable in self.variables}

    @cached_property
    def coordinates(self) -> list[Variable]:
        """List the variables that could be coordinates: numbers that are not another's bounds."""
        bounds = {self.bounds(variable) for variable in self.variables}
        return [
            variable
            for variable in self.variables
            if variable.is_numeric and variable not in bounds
        ]

    def find(self, user: Variable, name: str) -> Variable | None:
        """Follow a reference, which is a path or a name in the nearest group that has it."""
        paths = (posixpath.normpath(posixpath.join(group, name)) for group in upwards(user.group))
        return next((self._by_path[path] for path in paths if name and path in self._by_path), None)

    def named_by(self, user: Variable, key: str) -> list[Variable]:
        return [variable for name in user.text(key).split() if (variable := self.find(user, name))]

    def bounds(self, of: Variable) -> Variable | None:
        for edges in self.named_by(of, "climatology") + self.named_by(of, "bounds"):
            if edges.is_numeric and edges.shape and edges.shape[:-1] == of.shape:
                return edges
        return None


def upwards(group: str) -> list[str]:
    """List a group and those that it is in, nearest first."""
    parent = posixpath.dirname(group)
    return [group] if parent == group else [group, *upwards(parent)]


# --- Convert the units of a coordinate to those of its reference system.

_METRES = {
    r"m|met(er|re)s?": 1.0,
    r"km|kilomet(er|re)s?": 1000.0,
    r"cm|centimet(er|re)s?": 0.01,
    r"ft|(international_)?f(oo|ee)t": 0.3048,
    r"us_survey_f(oo|ee)t|us-ft|ftus|foot_us": 1200 / 3937,
    r"mi|miles?": 1609.344,
}
_RADIANS = {
    r"(decimal_|arc_?)?deg(ree)?s?_?(east|north|e|n)?|°_?[en]?": math.radians(1),
    r"rad(ian)?s?": 1.0,
    r"(u|micro)rad(ian)?s?": 1e-6,
}
_WITH_FACTOR = re.compile(r"(\d+\.?\d*(?:e[-+]?\d+)?)?_?(.*)", re.DOTALL)


def _size(variable: Variable, table: dict[str, float]) -> float | None:
    parts = _WITH_FACTOR.fullmatch(variable.text("units").lower().replace(" ", "_"))
    assert parts
    sizes = (size for pattern, size in table.items() if re.fullmatch(pattern, parts[2]))
    return next((size * float(parts[1] or 1) for size in sizes), None)


def metres(variable: Variable) -> float | None:
    return _size(variable, _METRES)


def radians(variable: Variable) -> float | None:
    return _size(variable, _RADIANS)


def are_unstated(variable: Variable) -> bool:
    return variable.text("units").lower() in ("", "1", "none", "unknown")


def factor(variable: Variable, crs: CRS) -> float:
    """Give what a coordinate is multiplied by to be in the units of the reference system."""
    if are_unstated(variable):
        return 1
    size = radians(variable)
    if not crs.is_geographic:
        # A geostationary map is the scanning angle times the height of the satellite.
        size = size * _satellite_height(crs) if size else metres(variable)
    if not size:
        raise Unplaceable("has coordinates in units that do not fit its reference system")
    ratio = size / placing.unit(crs)
    # Files say "feet" for either kind of foot, and the reference system knows which.
    return 1 if math.isclose(ratio, 1, rel_tol=1e-5) else ratio


def _satellite_height(crs: CRS) -> float:
    plain = placing.unbound(crs)
    for parameter in plain.coordinate_operation.params if plain.coordinate_operation else ():
        if parameter.name.lower() == "satellite height":
            return float(parameter.value) * float(parameter.unit_conversion_factor)
    return 0
