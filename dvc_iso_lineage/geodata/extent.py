"""Gather the box of points, lines and polygons, a batch at a time and in bounded memory."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from pyproj import CRS
from pyproj.exceptions import ProjError

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.model.geodata import Geodata, around

# How many features to read at a time.
BATCH = 8192
# Edges are cut to this length, in metres or degrees, because they bend when they are transformed.
_METRES, _DEGREES = 2000, 10
# Spans of longitude with less than this between them are joined, so at most 360 remain.
_LEAST_GAP = 1


class Extent:
    def __init__(self, crs: CRS | None) -> None:
        self._crs = crs
        self._spans = np.empty((0, 2))
        self._south, self._north = np.inf, -np.inf
        # Why there can be no box.
        self._why: str | None = None

    def add_points(self, x: Any, y: Any) -> None:
        """Add points that are not joined. Those with a missing coordinate are passed over."""
        points = np.array([np.ravel(x), np.ravel(y)], dtype=float)
        points = points[:, np.isfinite(points).all(axis=0)]
        if self._accepts(points):
            self._add(points, np.arange(points.shape[1]))

    def add_shapes(self, shapes: Any) -> None:
        """Add an array of Shapely's geometries."""
        while (shapely.get_type_id(shapes) > shapely.GeometryType.POLYGON).any():
            shapes = shapely.get_parts(shapes)
        shapes = shapes[np.isfinite(shapely.bounds(shapes)).all(axis=1)]
        if not self._accepts(shapely.bounds(shapes).reshape(-1, 2).T) or not self._crs:
            return
        is_area = shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON
        lines = np.concatenate([shapes[~is_area], shapely.get_exterior_ring(shapes[is_area])])
        step = _DEGREES if self._crs.is_geographic else _METRES / placing.unit(self._crs)
        is_long = shapely.length(lines) > step
        lines[is_long] = shapely.segmentize(lines[is_long], step)
        points, pieces = shapely.get_coordinates(lines, return_index=True)
        self._add(points.T, pieces)
        for latitude, (x, y) in placing.poles(self._crs).items() if not self._why else ():
            if shapely.contains_xy(shapes[is_area], x, y).any():
                self._join(np.array([[-180, 180]]), np.array([latitude]))

    def _accepts(self, points: Any) -> bool:
        if self._why or not points.size:
            return False
        bounds = (*points.min(axis=1), *points.max(axis=1))
        self._why = placing.unfit(self._crs, bounds)
        if (
            self._crs
            and not self._why
            and abs(points).max() * placing.unit(self._crs) > placing.FARTHEST
        ):
            self._why = placing.OFF_EARTH
        return not self._why

    def _add(self, points: Any, pieces: Any) -> None:
        """`pieces` numbers the line that each point is on."""
        assert self._crs
        try:
            lon, lat = placing.in_degrees(self._crs, points)
        except ProjError:  # Such as a map of another planet.
            self._why = placing.NO_WAY
            return
        if not np.isfinite(lon).all():
            self._add_envelope(points)
            return
        # A pole that is a point on the map has any longitude.
        has_meridian = (abs(lat) < 90 - 1e-9) | (not placing.poles(self._crs))
        if has_meridian.any():
            lon, pieces = lon[has_meridian], pieces[has_meridian]
        # Follow each line across the antimeridian, where its longitudes jump by a turn.
        lon = lon - 360 * np.cumsum(np.round(np.diff(lon, prepend=lon[0]) / 360))
        starts = np.flatnonzero(np.diff(pieces, prepend=-1))
        ends = np.minimum.reduceat(lon, starts), np.maximum.reduceat(lon, starts)
        self._join(np.transpose(ends), lat)

    def _add_envelope(self, points: Any) -> None:
        """An outline of the world can have points just beyond the edge of its map."""
        assert self._crs
        if box := placing.box(self._crs, (*points.min(axis=1), *points.max(axis=1))):
            east = box.east + 360 if box.east < box.west else box.east
            self._join(np.array([[box.west, east]]), np.array([box.south, box.north]))
        else:
            self._why = placing.OFF_EARTH

    def _join(self, spans: Any, latitudes: Any) -> None:
        """A span starts within a turn from -180. Its end may lie beyond 180."""
        self._south, self._north = (
            min(self._south, latitudes.min()),
            max(self._north, latitudes.max()),
        )
        spans = placing.snapped(spans)
        is_at_edge = (spans == 180).all(axis=1, keepdims=True)
        turns = np.where(is_at_edge, 0, np.floor((spans[:, :1] + 180) / 360))
        spans = np.concatenate([self._spans, spans - 360 * turns])
        west, east = spans[np.argsort(spans[:, 0])].T
        reached = np.maximum.accumulate(east)
        is_first = west > np.append(-np.inf, reached[:-1]) + _LEAST_GAP
        self._spans = np.transpose([west[is_first], reached[np.roll(is_first, -1)]])

    def placed(self, representation: str) -> Geodata:
        """Give the reference system and the box, or the reason why there is no box."""
        if self._why or not self._spans.size:
            return placing.described(self._crs, representation, why=self._why)
        boxes = [
            placing.rounded(-180, self._south, 180, self._north)
            if east - west > 359.999  # Rounding outwards would make its ends meet.
            else placing.rounded(west, self._south, east - 360 if east > 180 else east, self._north)
            for west, east in self._spans
        ]
        return placing.described(self._crs, representation, around(boxes))


def of_grid(crs: CRS | None, transform: Sequence[float], rows: int, columns: int) -> Geodata:
    """Place a grid by GDAL's geotransform: left, width, rotation, top, rotation, height."""
    left, a, b, top, d, e = transform
    corners = [(0, 0), (columns, 0), (columns, rows), (0, rows)]
    outline = shapely.Polygon([(left + a * i + b * j, top + d * i + e * j) for i, j in corners])
    if b or d:  # The envelope of a turned grid has empty corners.
        extent = Extent(crs)
        extent.add_shapes(np.array([outline]))
        geodata = extent.placed("grid")
    else:
        geodata = placing.placed(crs, outline.bounds, "grid", abs(e))
    return placing.with_resolutions(geodata, crs, math.hypot(a, d), math.hypot(b, e))
