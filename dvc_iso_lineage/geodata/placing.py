"""Name a reference system, and convert bounds in that system to a box in WGS 84."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import structs
from pyproj import CRS, Transformer, network
from pyproj.exceptions import ProjError

from dvc_iso_lineage.model.geodata import Box, Geodata, Resolution, narrowest

# Left, bottom, right and top, in the data's own units.
Bounds = tuple[float, float, float, float]

# Samples along an edge are then at most 0.36 degrees apart, so a gap of one degree is a real one.
_EDGE, _INSIDE, _LEAST_GAP = 1001, 101, 1
# About 11 metres.
_STEPS_IN_DEGREE = 10_000
# In degrees: what rounding may add to 180, and to 90 in a grid that covers the world.
_NOISE, _SLACK = 5e-5, 0.01

# No map of the Earth reaches this many metres.
FARTHEST = 1e8
NO_WAY = "has a reference system that does not lead to WGS 84"
OFF_EARTH = "has coordinates that are not on the Earth"
_NOT_DEGREES = "has coordinates that cannot be the degrees it says"
_NO_DATUM = re.compile(r"(?i)(D_)?(unknown|unnamed|not.specified)")


@lru_cache(maxsize=64)
def known(text: str | None) -> CRS | None:
    """Parse a reference system. Return None if it is missing, undefined or has no geodetic base."""
    crs = CRS.from_user_input(text) if text else None
    return crs if crs and crs.geodetic_crs and not crs.name.startswith("Undefined") else None


def declared(value: Any) -> CRS | None:
    """Parse what metadata gives as a system, if it is one: text, PROJJSON or a number of EPSG's."""
    text = json.dumps(value) if isinstance(value, dict) else str(value or "").strip()
    try:
        return known(f"EPSG:{text}" if text.isdigit() else text)
    except ProjError:
        return None


@lru_cache(maxsize=64)
def name(crs: CRS) -> str:
    plain = unbound(crs)
    matches = plain.list_authority(min_confidence=70)
    if "id" in plain.to_json_dict() and matches and matches[0].confidence == 100:
        return f"{matches[0].auth_name}:{matches[0].code}"
    if [axis.direction for axis in plain.axis_info] == ["east", "north"]:
        # A .prj has no axis order, so GDAL invents one. In Esri's WKT, PROJ matches either order.
        with suppress(ProjError):
            matches += CRS(plain.to_wkt("WKT1_ESRI")).list_authority(min_confidence=70)
    for match in sorted(matches, key=lambda candidate: candidate.auth_name != "EPSG"):
        if _same_datum(plain, CRS.from_authority(match.auth_name, match.code)):
            return f"{match.auth_name}:{match.code}"
    return crs.to_wkt()


def unbound(crs: CRS) -> CRS:
    """Drop the hint on how to reach WGS 84, which is all that a bound system adds."""
    return crs.source_crs if crs.is_bound and crs.source_crs else crs


def _same_datum(crs: CRS, other: CRS) -> bool:
    """Compare datums. PROJ matches an unknown datum to any on its ellipsoid, however far off."""
    base = crs.geodetic_crs
    if not (base and base.datum) or _NO_DATUM.match(base.datum.name):
        return False
    return base.equals(other.geodetic_crs, ignore_axis_order=True)


def placed(crs: CRS | None, bounds: Bounds, representation: str, cell: float = 0) -> Geodata:
    """Place a rectangle. `cell` is the height of a grid's cells, which may be centred on a pole."""
    if (why := unfit(crs, bounds, cell)) or not crs:
        return described(crs, representation, why=why)
    bbox = box(crs, bounds)
    return described(crs, representation, bbox, None if bbox else NO_WAY)


def described(
    crs: CRS | None, representation: str, box: Box | None = None, why: str | None = None
) -> Geodata:
    """Return the reference system and the box, or the reason why there is no box."""
    names = (name(crs),) if crs and why != _NOT_DEGREES else ()
    return Geodata(
        names, box, bool(why), representations=(representation,), why=(why,) if why else ()
    )


def with_resolutions(geodata: Geodata, crs: CRS | None, *steps: float) -> Geodata:
    """Add the sizes of a grid's cells, which are in the units of its system, or 0 if unknown."""
    if not (crs and geodata.crs):
        return geodata
    sizes = {_resolution(crs, step) for step in steps if step}
    return structs.replace(geodata, resolutions=tuple(sorted(sizes)))


def unit(crs: CRS) -> float:
    """Give the size of a coordinate's unit, in metres or radians."""
    return float(crs.axis_info[0].unit_conversion_factor)


def _resolution(crs: CRS, size: float) -> Resolution:
    size *= unit(crs)
    name, value = ("deg", math.degrees(size)) if crs.is_geographic else ("m", size)
    return Resolution(name, float(f"{value:.6g}"))


def unfit(crs: CRS | None, bounds: Bounds, cell: float = 0) -> str | None:
    """Say why coordinates cannot be placed. GeoJSON in metres, say, is labelled as degrees."""
    if not crs:
        return "has no usable reference system"
    left, bottom, right, top = (abs(math.degrees(bound * unit(crs))) for bound in bounds)
    is_beyond = max(left, right) > 400 or max(bottom, top) > 90 + cell / 2 + _SLACK
    return _NOT_DEGREES if crs.is_geographic and is_beyond else None


def box(crs: CRS, bounds: Bounds) -> Box | None:
    try:
        return _box(crs, bounds)
    except ProjError:  # Such as a map of another planet.
        return None


@contextmanager
def _offline() -> Iterator[None]:
    """PROJ_NETWORK=ON would have PROJ download the grids that shift a datum."""
    was_online = network.is_network_enabled()  # type: ignore[attr-defined]
    network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        network.set_network_enabled(was_online)  # type: ignore[attr-defined]


@_offline()
def _transformed(crs: CRS, points: Any, direction: str = "FORWARD") -> Any:
    # Lists, as pyproj would take an array of one point for a number.
    x, y = points.tolist() if points.shape[1] == 1 else points
    return np.array(_to_wgs84(crs).transform(x, y, direction=direction))


def in_degrees(crs: CRS, points: Any) -> Any:
    """Turn a row of x and a row of y into WGS 84. A point that is not on the map becomes NaN."""
    degrees = _transformed(crs, points)
    if _has_outline(crs):
        # PROJ takes a point beyond the outline around the world, from where it does not come back.
        missed = abs(_transformed(crs, degrees, "INVERSE") - points).max(axis=0) * unit(crs)
        degrees[:, ~(missed < 1000)] = np.nan
    return np.where(np.isfinite(degrees).all(axis=0), degrees, np.nan)


@lru_cache(maxsize=64)
def _has_outline(crs: CRS) -> bool:
    """On a cylinder, meridians are upright, and a map may well go on past the antimeridian."""
    x, _ = _transformed(crs, np.array([[100.0, 100.0], [10.0, 50.0]]), "INVERSE")
    return not crs.is_geographic and not (
        np.isfinite(x).all() and abs(x[0] - x[1]) * unit(crs) < 1000
    )


@lru_cache(maxsize=64)
def poles(crs: CRS) -> dict[int, tuple[float, float]]:
    """Locate the poles that are single points of this map, by latitude."""
    at_poles = {}
    for pole in (-90, 90):
        x, y = _transformed(crs, np.array([[0.0, 90.0], [pole, pole]]), "INVERSE")
        reach = 1e-3 if crs.is_geographic else 1000 / unit(crs)
        if np.isfinite([x, y]).all() and math.dist((x[0], y[0]), (x[1], y[1])) < reach:
            at_poles[pole] = x[0], y[0]
    return at_poles


def snapped(lon: Any) -> Any:
    """Move a longitude onto the antimeridian, if only rounding noise keeps it off."""
    nearest = np.floor(lon / 360) * 360 + 180
    return np.where(abs(lon - nearest) < _NOISE, nearest, lon)


def rounded(west: float, south: float, east: float, north: float) -> Box:
    return Box(_down(west), _down(max(south, -90)), _up(east), _up(min(north, 90)))


@lru_cache(maxsize=64)
def _to_wgs84(crs: CRS) -> Transformer:
    return Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)


def _box(crs: CRS, bounds: Bounds) -> Box | None:
    lon, lat = _on_earth(crs, _samples(bounds))
    if not lon.size:
        return None
    lon = snapped(lon.round(9))
    lon = np.where(abs(lon) > 180, (lon + 180) % 360 - 180, lon)
    off_pole = abs(lat) < 90 - 1e-9  # A pole has any longitude.
    meridians = np.unique(lon[off_pole] if off_pole.any() else lon).tolist()
    west, east = meridians[0], meridians[-1]
    if east - west > 180:
        west, east = narrowest(zip(meridians, meridians, strict=True), _LEAST_GAP)
    south, north = lat.min(), lat.max()
    left, bottom, right, top = bounds
    for pole, (x, y) in poles(crs).items():
        if left <= x <= right and bottom <= y <= top:
            south, north = min(south, pole), max(north, pole)
            if left < x < right and bottom < y < top:
                west, east = -180, 180
    return rounded(west, south, east, north)


def _samples(bounds: Bounds) -> Any:
    """Return points along the edges and inside, as straight edges bend when they are transformed.

    The two centre lines are sampled as finely as the edges, because an edge may be a pole.
    """
    left, bottom, right, top = bounds

    def grid(columns: int, rows: int) -> Any:
        return np.array(
            np.meshgrid(np.linspace(left, right, columns), np.linspace(bottom, top, rows))
        )

    # In this order, neighbours along an edge follow each other.
    grids = grid(_EDGE, 3), grid(3, _EDGE).swapaxes(1, 2), grid(_INSIDE, _INSIDE)
    return np.hstack([grid.reshape(2, -1) for grid in grids])


def _on_earth(crs: CRS, points: Any) -> Any:
    """Transform points. Any that miss the Earth, as in a satellite's full disc, move to its rim."""
    degrees = in_degrees(crs, points)
    landed = np.isfinite(degrees[0])
    if landed.any() and not landed.all():
        # Search towards the middle, and between neighbours to find where an edge meets the rim.
        middle = points[:, landed].mean(axis=1, keepdims=True).repeat((~landed).sum(), axis=1)
        at = np.flatnonzero(np.diff(landed))
        inner = np.hstack([middle, points[:, at + ~landed[at]]])
        outer = np.hstack([points[:, ~landed], points[:, at + landed[at]]])
        for _ in range(40):
            middle = (inner + outer) / 2
            hit = np.isfinite(in_degrees(crs, middle)[0])
            inner, outer = np.where(hit, middle, inner), np.where(hit, outer, middle)
        degrees = np.hstack([degrees, in_degrees(crs, inner)])
    return degrees[:, np.isfinite(degrees[0])]


def _down(degrees: float) -> float:
    """Round down to four decimals, ignoring the noise in a float's last digits."""
    return math.floor(round(float(degrees) * _STEPS_IN_DEGREE, 3)) / _STEPS_IN_DEGREE


def _up(degrees: float) -> float:
    return 0.0 - _down(-degrees)
