"""Find the pairs of variables that say where data is."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from dvc_iso_lineage.geodata.cf import units
from dvc_iso_lineage.geodata.cf.variables import BLOCK, Dataset, Variable, unnamed, upwards

_STANDARD_NAMES = {
    "longitude": "lon",
    "latitude": "lat",
    "grid_longitude": "x",
    "grid_latitude": "y",
    "projection_x_coordinate": "x",
    "projection_y_coordinate": "y",
    "projection_x_angular_coordinate": "x",
    "projection_y_angular_coordinate": "y",
}
_UNITS = {"lon": r"degrees?[_ ]?e(ast)?", "lat": r"degrees?[_ ]?n(orth)?"}
_NAMES = {
    "lon": r"(nav_|cell_|x)?(lons?|long|longitudes?)(_(rho|psi|u|v|ph|\d+))?",
    "lat": r"(nav_|cell_|x)?(lats?|latitudes?)(_(rho|psi|u|v|ph|\d+))?",
    "x": r"x|xc|xdim|x_?coord(inate)?s?|eastings?|rlon",
    "y": r"y|yc|ydim|y_?coord(inate)?s?|northings?|rlat",
}
_PARTNERS = {"lon": "lat", "x": "y"}


class Pair(NamedTuple):
    x: Variable
    y: Variable
    # True for longitude and latitude, and false for the axes of a map or a rotated grid.
    is_lonlat: bool
    # True if each x goes with every y, and false if it goes with one.
    is_crossed: bool

    @property
    def dims(self) -> frozenset[str]:
        return frozenset(self.x.dims + self.y.dims)


def declared_role(variable: Variable) -> str | None:
    """Give "lon", "lat", "x" or "y" if the variable says so in CF's terms."""
    found = _STANDARD_NAMES.get(variable.text("standard_name"))
    return found or _matching(_UNITS, variable.text("units"))


def named_role(name: str) -> str | None:
    return _matching(_NAMES, name)


def _matching(patterns: dict[str, str], word: str) -> str | None:
    return next((key for key, each in patterns.items() if re.fullmatch(each, word.lower())), None)


def _role(variable: Variable) -> str | None:
    if found := declared_role(variable):
        return found
    found = named_role(variable.name) or named_role(variable.text("long_name"))
    if found in ("lon", "lat") and not (units.are_unstated(variable) or units.radians(variable)):
        found = {"lon": "x", "lat": "y"}[found] if units.metres(variable) else None
    return found or {"X": "x", "Y": "y"}.get(variable.text("axis").upper())


def pairs(dataset: Dataset) -> list[Pair]:
    roles = {each: role for each in dataset.coordinates if (role := _role(each))}
    found: list[Pair] = []
    for x, role in roles.items():
        if role in _PARTNERS:
            partners = [y for y, other in roles.items() if other == _PARTNERS[role]]
            found += _paired(dataset, x, _nearest(x, partners), role == "lon")
    # Beside arrays of coordinates, a lone point is the centre of the image or its satellite.
    groups = {each.x.group for each in found if each.is_crossed or len(each.dims) > 1}
    whole = {axis for each in found if each.x.dims and each.y.dims for axis in (each.x, each.y)}
    return [
        each
        for each in found
        if (each.dims or each.x.group not in groups)
        and (bool(each.x.dims) == bool(each.y.dims) or not whole & {each.x, each.y})
    ]


def _nearest(x: Variable, partners: list[Variable]) -> list[Variable]:
    for group in upwards(x.group):
        if found := [y for y in partners if y.group == group]:
            return found
    return [y for y in partners if x.group in upwards(y.group)]


def _paired(dataset: Dataset, x: Variable, ys: list[Variable], is_lonlat: bool) -> Iterator[Pair]:
    if aligned := [y for y in ys if (y.dims, y.shape) == (x.dims, x.shape)]:
        y = max(aligned, key=lambda each: SequenceMatcher(None, x.name, each.name).ratio())
        yield Pair(x, y, is_lonlat, _is_square_grid(dataset, x))
    elif len(x.dims) <= 1:
        axes = [y for y in ys if len(y.dims) <= 1]
        used = [y for y in axes if any({*x.dims, *y.dims} <= {*v.dims} for v in dataset.variables)]
        yield from (Pair(x, y, is_lonlat, True) for y in used or axes)


def _is_square_grid(dataset: Dataset, x: Variable) -> bool:
    """Without names for dimensions, only the data tells two axes of one size from points."""
    if len(x.dims) != 1 or x.dims[0] != unnamed(x.shape[0]):
        return False
    return any(each.dims.count(x.dims[0]) > 1 for each in dataset.variables)


def only_counts(pair: Pair) -> bool:
    """Say whether x and y number the columns and rows, and so say nothing of where they are."""
    return pair.is_crossed and all(
        not (units.metres(axis) or units.radians(axis))
        and axis.shape
        and (values := axis.values((slice(0, BLOCK),))).size
        and values[0] in (0, 1)
        and (np.diff(values) == 1).all()
        for axis in (pair.x, pair.y)
    )


def looks_spatial(dataset: Dataset, pair: Pair) -> bool:
    """Tell coordinates that lack a reference system from a table's columns named x and y."""
    is_described = declared_role(pair.x) or units.metres(pair.x) or pair.x.text("axis")
    is_named = pair.x.name.lower().startswith("easting")
    has_data = any(len(each.dims) > 1 and pair.dims <= {*each.dims} for each in dataset.variables)
    is_bare_grid = pair.is_crossed and has_data and units.are_unstated(pair.x)
    return bool(is_described or is_named or is_bare_grid)
