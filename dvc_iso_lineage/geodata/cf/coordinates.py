"""Find the variables that say where data is, and their reference systems."""

import json
import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pyproj import CRS
from pyproj.exceptions import ProjError

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.cf import variables
from dvc_iso_lineage.geodata.cf.variables import (
    BLOCK,
    Attributes,
    Dataset,
    Variable,
    numbers,
    text,
    unnamed,
    upwards,
)

# --- Find the pairs of variables that say where data is.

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
    role = _STANDARD_NAMES.get(variable.text("standard_name"))
    return role or _matching(_UNITS, variable.text("units"))


def named_role(name: str) -> str | None:
    return _matching(_NAMES, name)


def _matching(patterns: dict[str, str], word: str) -> str | None:
    return next(
        (key for key, pattern in patterns.items() if re.fullmatch(pattern, word.lower())), None
    )


def _role(variable: Variable) -> str | None:
    if role := declared_role(variable):
        return role
    role = named_role(variable.name) or named_role(variable.text("long_name"))
    if role in ("lon", "lat") and not (
        variables.are_unstated(variable) or variables.radians(variable)
    ):
        role = {"lon": "x", "lat": "y"}[role] if variables.metres(variable) else None
    return role or {"X": "x", "Y": "y"}.get(variable.text("axis").upper())


def pairs(dataset: Dataset) -> list[Pair]:
    roles = {coordinate: role for coordinate in dataset.coordinates if (role := _role(coordinate))}
    candidates: list[Pair] = []
    for x, role in roles.items():
        if role in _PARTNERS:
            partners = [y for y, other in roles.items() if other == _PARTNERS[role]]
            candidates += _paired(dataset, x, _nearest(x, partners), role == "lon")
    # Beside arrays of coordinates, a lone point is the centre of the image or its satellite.
    groups = {pair.x.group for pair in candidates if pair.is_crossed or len(pair.dims) > 1}
    whole = {
        axis for pair in candidates if pair.x.dims and pair.y.dims for axis in (pair.x, pair.y)
    }
    return [
        pair
        for pair in candidates
        if (pair.dims or pair.x.group not in groups)
        and (bool(pair.x.dims) == bool(pair.y.dims) or not whole & {pair.x, pair.y})
    ]


def _nearest(x: Variable, partners: list[Variable]) -> list[Variable]:
    for group in upwards(x.group):
        if nearest := [y for y in partners if y.group == group]:
            return nearest
    return [y for y in partners if x.group in upwards(y.group)]


def _paired(dataset: Dataset, x: Variable, ys: list[Variable], is_lonlat: bool) -> Iterator[Pair]:
    if aligned := [y for y in ys if (y.dims, y.shape) == (x.dims, x.shape)]:
        y = max(aligned, key=lambda variable: SequenceMatcher(None, x.name, variable.name).ratio())
        yield Pair(x, y, is_lonlat, _is_square_grid(dataset, x))
    elif len(x.dims) <= 1:
        axes = [y for y in ys if len(y.dims) <= 1]
        used = [y for y in axes if any({*x.dims, *y.dims} <= {*v.dims} for v in dataset.variables)]
        yield from (Pair(x, y, is_lonlat, True) for y in used or axes)


def _is_square_grid(dataset: Dataset, x: Variable) -> bool:
    """Without names for dimensions, only the data tells two axes of one size from points."""
    if len(x.dims) != 1 or x.dims[0] != unnamed(x.shape[0]):
        return False
    return any(variable.dims.count(x.dims[0]) > 1 for variable in dataset.variables)


def only_counts(pair: Pair) -> bool:
    """Say whether x and y number the columns and rows, and so say nothing of where they are."""
    return pair.is_crossed and all(
        not (variables.metres(axis) or variables.radians(axis))
        and axis.shape
        and (values := axis.values((slice(0, BLOCK),))).size
        and values[0] in (0, 1)
        and (np.diff(values) == 1).all()
        for axis in (pair.x, pair.y)
    )


def looks_spatial(dataset: Dataset, pair: Pair) -> bool:
    """Tell coordinates that lack a reference system from a table's columns named x and y."""
    is_described = declared_role(pair.x) or variables.metres(pair.x) or pair.x.text("axis")
    is_named = pair.x.name.lower().startswith("easting")
    has_data = any(
        len(variable.dims) > 1 and pair.dims <= {*variable.dims} for variable in dataset.variables
    )
    is_bare_grid = pair.is_crossed and has_data and variables.are_unstated(pair.x)
    return bool(is_described or is_named or is_bare_grid)


# --- Find the reference systems that variables declare.

# Attributes with a whole definition. The exact outrank CF's parameters, and the customary do not.
_EXACT = "crs_wkt spatial_ref _CRS proj:wkt2 proj:projjson proj:code proj:epsg".split()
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
        if x and listed.strip() and x not in [dataset.find(user, name) for name in listed.split()]:
            continue
        if mapping := dataset.find(user, name):
            yield mapping.attrs
    if not names and user.dims and (declares(user.attrs) or text(user.attrs, "crs")):
        yield user.attrs


def mappings_of(dataset: Dataset, pair: Pair) -> list[Attributes]:
    """Give the grid mappings of the variables that lie on a pair of coordinates."""
    users = [
        variable
        for variable in dataset.variables
        if (pair.dims <= {*variable.dims} and pair.x.group in upwards(variable.group))
        or pair.x in dataset.named_by(variable, "node_coordinates")
    ]
    every = [attrs for user in users for attrs in mappings(dataset, user, pair.x)]
    # Longitudes and latitudes give a box without a guess at their datum.
    if every or pair.is_lonlat:
        return list({id(mapping): mapping for mapping in every}.values())
    return _implied(dataset, pair.x.group)


def _implied(dataset: Dataset, group: str) -> list[Attributes]:
    """Arithmetic in xarray drops `grid_mapping`, but keeps the variable that it named."""
    claimed = {id(attrs) for variable in dataset.variables for attrs in mappings(dataset, variable)}
    for path in upwards(group):
        spare = [variable.attrs for variable in dataset.variables if variable.group == path]
        spare = [attrs for attrs in spare if declares(attrs) and id(attrs) not in claimed]
        if len(spare) == 1:
            return spare
        if system(attrs := dataset.groups.get(path, {})):
            return [attrs]
    return []


def system(attrs: Attributes, x: Variable | None = None) -> CRS | None:
    """Read a grid mapping. `x` is an axis, in whose units CF gives the false origin."""
    unit = (x and variables.metres(x)) or 1
    return _defined(attrs, _EXACT) or _built(attrs, unit) or _defined(attrs, _CUSTOMARY)


def is_lonlat(crs: CRS) -> bool:
    """Tell true longitudes and latitudes from those around a rotated pole."""
    return crs.is_geographic and not placing.unbound(crs).is_derived


def _defined(attrs: Attributes, keys: list[str]) -> CRS | None:
    for key in keys:
        value = attrs.get(key)
        if isinstance(value, dict):  # GDAL's `_CRS`. PROJ reads a URL as a name, with no request.
            value = value.get("wkt") or value.get("url") or value.get("projjson", value)
        if isinstance(value, str | int | np.integer | dict) and (crs := placing.declared(value)):
            return crs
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
    if all(abs(offset) < placing.FARTHEST for offset in offsets.values()):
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
    terms = numbers({"GeoTransform": words} if words else attrs, "GeoTransform")
    return terms.tolist() if terms.size == 6 and np.isfinite(terms).all() else None


# --- Recognise geodata that has no coordinates we can use, so that it is not left out in silence.

_LAYOUTS = {
    "HDF-EOS": re.compile(r"/HDFEOS/(GRIDS|SWATHS|POINTS|ZAS)/|.*/StructMetadata\.0$"),
    "BAG": re.compile(r"/BAG_root/"),
    "KEA": re.compile(r"/HEADER/WKT$"),
}
_ATTRIBUTES = re.compile(
    r"""(?ix) geospatial_(lat|lon|bounds).* | (west|east|north|south).*(coord|lon|lat).*
    | (map_?)?projection | map_proj | map_?info | projdef | proj4.* | epsg.* | crs | geotransform
    | horizontal(crs|datum.*) | coordinate_?system_?string | gridheader | (ll|ul)_(lon|lat)
    | longitude | (geo|proj|spatial):.* | geolocation | dggs"""
)


def why_unplaced(dataset: Dataset) -> str | None:
    for layout, pattern in _LAYOUTS.items():
        if any(pattern.match(variable.path) for variable in dataset.variables):
            return f"is placed only by its {layout} metadata, which is not read"
    declared = {declared_role(coordinate) for coordinate in dataset.coordinates if coordinate.dims}
    names = [variable.name for variable in dataset.variables]
    names += [posixpath.basename(dim) for variable in dataset.variables for dim in variable.dims]
    if declared - {None} or {"lon", "lat"} <= set(map(named_role, names)):
        return "has no pair of coordinates that can be read"
    for attrs in (*dataset.groups.values(), *(variable.attrs for variable in dataset.variables)):
        is_located = {"lon", "lat"} <= set(map(named_role, attrs))
        if is_located or declares(attrs) or any(map(_ATTRIBUTES.fullmatch, attrs)):
            return "is placed only by attributes, and has no coordinates"
    return None
