"""Place an array by the Zarr conventions `spatial` and `proj`, which need no coordinates."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pyproj import CRS

from dvc_iso_lineage.geodata import extent, placing
from dvc_iso_lineage.geodata.cf.variables import Attributes, Variable, numbers, upwards
from dvc_iso_lineage.model.geodata import Geodata

_TRANSFORM, _BOX, _TYPE = "spatial:transform", "spatial:bbox", "spatial:transform_type"


def applies(variable: Variable) -> bool:
    return any(key in variable.attrs for key in (_TRANSFORM, _BOX, _TYPE))


def inheriting(variable: Variable, groups: Mapping[str, Attributes]) -> Variable:
    """Give an array what its groups say of it. A pyramid says it above the groups of its levels."""
    above = [groups.get(group, {}) for group in upwards(variable.group)]
    level = _level(variable, groups)
    given: dict[str, Any] = {}
    for attrs in reversed(above[1:]):
        given |= _with_prefix(attrs, "spatial:")
    # A transform fits only the grid that it was written for.
    given.pop(_TRANSFORM, None)
    given |= _with_prefix(above[0], "spatial:")
    if "derived_from" in level and "multiscales" in above[0]:
        given.pop(_TRANSFORM, None)
    given |= _with_prefix(level, "spatial:")
    size = _size(replace(variable, attrs=given | dict(variable.attrs)))
    if not size:
        return variable
    if tuple(given.get("spatial:shape") or size) != size:
        given.pop(_TRANSFORM, None)
    # A reference system is inherited whole, or not at all.
    systems = (_with_prefix(attrs, "proj:") for attrs in (variable.attrs, *above))
    heir = replace(variable, attrs=given | next(filter(None, systems), {}) | dict(variable.attrs))
    # An overview that nothing places covers the level that it is derived from.
    is_spatial = "spatial:dimensions" in heir.attrs and "derived_from" not in level
    return heir if applies(heir) or is_spatial else variable


def _with_prefix(attrs: Attributes, prefix: str) -> dict[str, Any]:
    return {key: value for key, value in attrs.items() if key.startswith(prefix)}


def _level(variable: Variable, groups: Mapping[str, Attributes]) -> Attributes:
    """Find the entry for an array, or for its group, in the layout of a pyramid."""
    for group in upwards(variable.group):
        pyramid = groups.get(group, {}).get("multiscales")
        for level in pyramid.get("layout", ()) if isinstance(pyramid, dict) else ():
            path = posixpath.normpath(posixpath.join(group, level.get("asset", "")))
            if path in (variable.path, variable.group):
                return dict(level)
    return {}


def _size(variable: Variable) -> tuple[int, ...] | None:
    """Give the rows and the columns, which may be stored in any order, if the array has them."""
    sizes = dict(zip(map(posixpath.basename, variable.dims), variable.shape, strict=False))
    names = variable.attrs.get("spatial:dimensions")
    if not names or all(name.startswith("#") for name in sizes):
        return variable.shape[-2:] if len(variable.shape) > 1 else None
    is_grid = len(names) > 1 and all(name in sizes for name in names)
    return tuple(sizes[name] for name in names[-2:]) if is_grid else None


def placed(variable: Variable, crs: CRS | None) -> Geodata:
    if not crs:
        return placing.described(crs, "grid", why="has no usable reference system")
    size = _size(variable)
    if size and 0 in size:
        return placing.described(crs, "grid")
    if size and (transform := _geotransform(variable, *size)):
        return extent.of_grid(crs, transform, *size)
    return placing.described(crs, "grid", why="has a `spatial:transform` that cannot be used")


def _geotransform(variable: Variable, rows: int, columns: int) -> list[float] | None:
    """Give the six numbers in GDAL's order, for the corner of the first cell."""
    # With registration by node, the numbers are those of the centres of cells.
    is_by_node = variable.text("spatial:registration") == "node"
    terms, box = numbers(variable.attrs, _TRANSFORM), numbers(variable.attrs, _BOX)
    if _TRANSFORM not in variable.attrs and box.size == 4 and min(rows, columns) > is_by_node:
        width, height = (box[2:] - box[:2]) / (np.array([columns, rows]) - is_by_node)
        terms = np.array([width, 0, box[0], 0, -height, box[3]] if min(width, height) > 0 else [])
    is_affine = variable.text(_TYPE) in ("", "affine")
    # Some writers keep the last row of the matrix.
    if not is_affine or terms.size not in (6, 9) or not np.isfinite(terms).all():
        return None
    a, b, left, d, e, top = terms[:6].tolist()
    if is_by_node:
        left, top = left - (a + b) / 2, top - (d + e) / 2
    return [left, a, b, top, d, e]
