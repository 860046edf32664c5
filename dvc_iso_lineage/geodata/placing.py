"""Name a reference system, and convert bounds in that system to a box in WGS 84."""

import math
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from pyproj import CRS, Transformer, network
from pyproj.exceptions import ProjError

from dvc_iso_lineage.model.geodata import Box, Geodata, Resolution, narrowest, unplaced

# Left, bottom, right and top, in the data's own units.
Bounds = tuple[float, float, float, float]

# Samples along an edge are then at most 0.36 degrees apart, so a gap of one degree is a real one.
_EDGE, _INSIDE, _LEAST_GAP = 1001, 101, 1
# About 11 metres.
_STEPS_IN_DEGREE = 10_000
_NO_DATUM = re.compile(r"(?i)(D_)?(unknown|unnamed|not.specified)")


@lru_cache(maxsize=64)
def known(text: str | None) -> CRS | None:
    """Parse a reference system. Return None if it is missing, undefined or has no geodetic base."""
    crs = CRS.from_user_input(text) if text else None
    return crs if crs and crs.geodetic_crs and not crs.name.startswith("Undefined") else None


@lru_cache(maxsize=64)
def name(crs: CRS) -> str:
    # A bound system only adds a hint on how to reach WGS 84.
    plain = crs.source_crs if crs.is_bound and crs.source_crs else crs
    matches = plain.list_authority(min_confidence=70)
    if "id" in plain.to_json_dict() and matches and matches[0].confidence == 100:
        return f"{matches[0].auth_name}:{matches[0].code}"
    if [axis.direction for axis in plain.axis_info] == ["east", "north"]:
        # A .prj has no axis order, so GDAL invents one. In Esri's WKT, PROJ matches either order.
        with suppress(ProjError):
            matches += CRS(plain.to_wkt("WKT1_ESRI")).list_authority(min_confidence=70)
    for match in sorted(matches, key=lambda each: each.auth_name != "EPSG"):
        if _same_datum(plain, CRS.from_authority(match.auth_name, match.code)):
            return f"{match.auth_name}:{match.code}"
    return crs.to_wkt()


def _same_datum(crs: CRS, other: CRS) -> bool:
    """Compare datums. PROJ matches an unknown datum to any on its ellipsoid, however far off."""
    base = crs.geodetic_crs
    if not (base and base.datum) or _NO_DATUM.match(base.datum.name):
        return False
    return base.equals(other.geodetic_crs, ignore_axis_order=True)


def placed(crs: CRS | None, bounds: Bounds, representation: str) -> Geodata:
    """Return the reference system and the box, or the reason why there is no box."""
    if not crs:
        return unplaced("has no usable reference system", representation)
    if not fits(crs, bounds):
        return unplaced("has coordinates that cannot be the degrees it says", representation)
    found = box(crs, bounds)
    why = () if found else ("has a reference system that does not lead to WGS 84",)
    return Geodata((name(crs),), found, not found, representations=(representation,), why=why)


def resolution(crs: CRS, size: float) -> Resolution:
    size *= crs.axis_info[0].unit_conversion_factor  # To metres or radians.
    unit, value = ("deg", math.degrees(size)) if crs.is_geographic else ("m", size)
    return Resolution(unit, float(f"{value:.6g}"))


def fits(crs: CRS, bounds: Bounds) -> bool:
    """Return False for metres labelled as degrees, as in GeoJSON that names no reference system."""
    left, bottom, right, top = map(abs, bounds)
    return not crs.is_geographic or (max(left, right) <= 400 and max(bottom, top) <= 100)


def box(crs: CRS, bounds: Bounds) -> Box | None:
    was_online = network.is_network_enabled()  # type: ignore[attr-defined]
    network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        return _box(_to_wgs84(crs), bounds)
    except ProjError:  # Such as a map of another planet.
        return None
    finally:
        network.set_network_enabled(was_online)  # type: ignore[attr-defined]


@lru_cache(maxsize=64)
def _to_wgs84(crs: CRS) -> Transformer:
    return Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)


def _box(transformer: Transformer, bounds: Bounds) -> Box | None:
    lon, lat = _on_earth(transformer, _samples(bounds))
    if not lon.size:
        return None
    lon, lat = lon.round(9), lat.clip(-90, 90)
    lon = np.where(abs(lon) > 180, (lon + 180) % 360 - 180, lon)
    off_pole = abs(lat) < 90 - 1e-9  # A pole has any longitude.
    meridians = np.unique(lon[off_pole] if off_pole.any() else lon).tolist()
    west, east = meridians[0], meridians[-1]
    if east - west > 180:
        west, east = narrowest(zip(meridians, meridians, strict=True), _LEAST_GAP)
    south, north = lat.min(), lat.max()
    left, bottom, right, top = bounds
    for pole in (-90, 90):
        x, y = transformer.transform([0, 90], [pole, pole], direction="INVERSE")
        is_point = math.dist((x[0], y[0]), (x[1], y[1])) < 1e-3 * (right - left)
        if is_point and left <= x[0] <= right and bottom <= y[0] <= top:
            south, north = min(south, pole), max(north, pole)
            if left < x[0] < right and bottom < y[0] < top:
                west, east = -180, 180
    return Box(_down(west), _down(south), _up(east), _up(north))


def _samples(bounds: Bounds) -> Any:
    """Return points along the edges and inside, as straight edges bend when they are transformed.

    The two centre lines are sampled as finely as the edges, because an edge may be a pole.
    """
    left, bottom, right, top = bounds
    grids = [
        np.reshape(np.meshgrid(np.linspace(left, right, nx), np.linspace(bottom, top, ny)), (2, -1))
        for nx, ny in ((_EDGE, 3), (3, _EDGE), (_INSIDE, _INSIDE))
    ]
    return np.concatenate(grids, axis=1)


def _on_earth(transformer: Transformer, points: Any) -> Any:
    """Transform points. Any that miss the Earth, as in a satellite's full disc, move to its rim."""

    def degrees(points: Any) -> tuple[Any, Any]:
        found = np.array(transformer.transform(*points))
        return found, np.isfinite(found).all(axis=0)

    found, landed = degrees(points)
    if landed.any() and not landed.all():
        inner, outer = points[:, landed].mean(axis=1, keepdims=True), points[:, ~landed]
        for _ in range(30):
            middle = (inner + outer) / 2
            hit = degrees(middle)[1]
            inner, outer = np.where(hit, middle, inner), np.where(hit, outer, middle)
        found[:, ~landed], landed[~landed] = degrees(inner)
    return found[:, landed]


def _down(degrees: float) -> float:
    """Round down to four decimals, ignoring the noise in a float's last digits."""
    return math.floor(round(float(degrees) * _STEPS_IN_DEGREE, 3)) / _STEPS_IN_DEGREE


def _up(degrees: float) -> float:
    return 0.0 - _down(-degrees)
