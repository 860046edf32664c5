"""Find the reference systems that variables declare."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np
from pyproj import CRS
from pyproj.exceptions import ProjError

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.cf import units
from dvc_iso_lineage.geodata.cf.pairs import Pair
from dvc_iso_lineage.geodata.cf.variables import (
    Attributes,
    Dataset,
    Variable,
    numbers,
    text,
    upwards,
)

# Attributes with a whole definition. The exact outrank CF's parameters, and the customary do not.
_EXACT = "crs_wkt spatial_ref _CRS proj:wkt2 proj:code proj:epsg".split()
_CUSTOMARY = "esri_pe_string epsg_code epsg crs proj4 proj4text proj4_params proj4string".split()
_DATUM = """earth_radius semi_major_axis reference_ellipsoid_name horizontal_datum_name
    geographic_crs_name""".split()
_OFFSETS = ("false_easting", "false_northing")


def declares(attrs: Attributes) -> bool:
    return any(key in attrs for key in (*_EXACT, "grid_mapping_name"))


def mappings(dataset: Dataset, user: Variable, x: Variable | None = None) -> Iterator[Attributes]:
    """Give the attributes of a variable's grid mappings, or of those that apply to `x`."""
    names = user.text("grid_mapping")
    # The extended form is "crs: x y other: lat lon".
    _, *parts = re.split(r"(\S+)\s*:", names)
    for name, listed in zip(parts[::2], parts[1::2], strict=True) if parts else [(names, "")]:
        if x and listed.strip() and x not in [dataset.find(user, each) for each in listed.split()]:
            continue
        if found := dataset.find(user, name):
            yield found.attrs
    if not names and user.dims and (declares(user.attrs) or text(user.attrs, "crs")):
        yield user.attrs


def mappings_of(dataset: Dataset, pair: Pair) -> list[Attributes]:
    """Give the grid mappings of the variables that lie on a pair of coordinates."""
    users = [
        each
        for each in dataset.variables
        if (pair.dims <= {*each.dims} and pair.x.group in upwards(each.group))
        or pair.x in dataset.named_by(each, "node_coordinates")
    ]
    found = [attrs for user in users for attrs in mappings(dataset, user, pair.x)]
    # Longitudes and latitudes give a box without a guess at their datum.
    if found or pair.is_lonlat:
        return list({id(each): each for each in found}.values())
    return _implied(dataset, pair.x.group)


def _implied(dataset: Dataset, group: str) -> list[Attributes]:
    """Arithmetic in xarray drops `grid_mapping`, but keeps the variable that it named."""
    claimed = {id(attrs) for each in dataset.variables for attrs in mappings(dataset, each)}
    for path in upwards(group):
        spare = [each.attrs for each in dataset.variables if each.group == path]
        spare = [attrs for attrs in spare if declares(attrs) and id(attrs) not in claimed]
        if len(spare) == 1:
            return spare
        if system(attrs := dataset.groups.get(path, {})):
            return [attrs]
    return []


def system(attrs: Attributes, x: Variable | None = None) -> CRS | None:
    """Read a grid mapping. `x` is an axis, in whose units CF gives the false origin."""
    unit = (x and units.metres(x)) or 1
    return _defined(attrs, _EXACT) or _built(attrs, unit) or _defined(attrs, _CUSTOMARY)


def is_lonlat(crs: CRS) -> bool:
    """Tell true longitudes and latitudes from those around a rotated pole."""
    return crs.is_geographic and not placing.unbound(crs).is_derived


def _defined(attrs: Attributes, keys: list[str]) -> CRS | None:
    for key in keys:
        value = attrs.get(key)
        if isinstance(value, dict):  # GDAL's `_CRS`. PROJ reads a URL as a name, with no request.
            value = value.get("wkt") or value.get("url") or json.dumps(value.get("projjson"))
        if isinstance(value, str | int | np.integer):
            words = str(value).strip()
            with suppress(ProjError):
                if found := placing.known(f"EPSG:{words}" if words.isdigit() else words):
                    return found
    return None


def _built(attrs: Attributes, unit: float) -> CRS | None:
    kind = text(attrs, "grid_mapping_name")
    # pyproj would take longitudes and latitudes with no datum to be WGS 84.
    if not kind or (kind == "latitude_longitude" and not any(key in attrs for key in _DATUM)):
        return None
    given = {}
    for key in attrs.keys() - {*_EXACT}:
        values = numbers(attrs, key).tolist()
        given[key] = values[0] if len(values) == 1 else values or text(attrs, key)
    offsets = {key: value * unit for key in _OFFSETS for value in numbers(attrs, key)[:1].tolist()}
    # An origin that would be off any map was in metres already.
    if all(abs(each) < placing.FARTHEST for each in offsets.values()):
        given |= offsets
    parallel = given.get("standard_parallel")
    is_tangent = kind == "lambert_conformal_conic" and isinstance(parallel, float)
    if is_tangent and given.get("latitude_of_projection_origin", parallel) != parallel:
        # With one parallel, pyproj would put the origin on it.
        given["standard_parallel"] = [parallel, parallel]
    return _from_cf(json.dumps(given, sort_keys=True))


@lru_cache(maxsize=64)
def _from_cf(parameters: str) -> CRS | None:
    try:
        return placing.known(CRS.from_cf(json.loads(parameters)).to_wkt())
    except (ProjError, KeyError, TypeError, ValueError, AttributeError):
        return None


def geotransform(attrs: Attributes) -> list[float] | None:
    """Read GDAL's six numbers: left, width, row rotation, top, column rotation, height."""
    words = text(attrs, "GeoTransform").replace(",", " ").split()
    found = numbers({"GeoTransform": words} if words else attrs, "GeoTransform")
    return found.tolist() if found.size == 6 and np.isfinite(found).all() else None
