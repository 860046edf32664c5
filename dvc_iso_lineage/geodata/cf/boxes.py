"""Work out the box of a pair of coordinates."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pyproj import CRS

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.cf import variables
from dvc_iso_lineage.geodata.cf.coordinates import Pair
from dvc_iso_lineage.geodata.cf.variables import Dataset, Index, Unplaceable, Variable
from dvc_iso_lineage.geodata.extent import Extent
from dvc_iso_lineage.model.geodata import Geodata, narrowest

# --- Place a grid that has an axis for x and an axis for y.

# An axis is read whole. One around the Earth in steps of ten metres is shorter than this.
_LONGEST = 10_000_000
NO_VALUES = "has coordinates whose values are missing"


class _Span(NamedTuple):
    low: float
    high: float
    # The size of the cells, or 0 if they differ or it is unknown.
    step: float


def on_axes(dataset: Dataset, pair: Pair, crs: CRS, transform: list[float] | None) -> Geodata:
    if 0 in pair.x.shape + pair.y.shape:
        return placing.described(crs, "grid")
    width, height = (abs(transform[1]), abs(transform[5])) if transform else (0, 0)
    turn = round(math.tau / placing.unit(crs), 6) if crs.is_geographic else 0
    x = _span(dataset, pair.x, variables.factor(pair.x, crs), width, turn)
    y = _span(dataset, pair.y, variables.factor(pair.y, crs), height, pole=turn / 4)
    geodata = placing.placed(crs, (x.low, y.low, x.high, y.high), "grid")
    return placing.with_resolutions(geodata, crs, x.step, y.step)


def _span(
    dataset: Dataset, axis: Variable, factor: float, cell: float, turn: float = 0, pole: float = 0
) -> _Span:
    """`cell` is for an axis of one value. Longitudes have a `turn`, and latitudes a `pole`."""
    if math.prod(axis.shape) > _LONGEST:
        raise Unplaceable("has an axis that is too long to read")
    stored = axis.values().ravel()
    given = stored * factor
    centres = np.unique(given[np.isfinite(given)])
    # What was never written, or was cut off, reads as one value over and over.
    if centres.size * 2 <= given.size:
        raise Unplaceable(NO_VALUES)
    if turn and (start := _after_gap(centres, turn)) is not None:
        given = np.where(given < start, given + turn, given)
        given -= turn if start > turn / 2 else 0
        centres = np.unique(given[np.isfinite(given)])
    steps = np.diff(centres) if centres.size > 1 else np.array([cell])
    low, high = centres[0] - steps[0] / 2, centres[-1] + steps[-1] / 2
    bounds = dataset.bounds(axis)
    if bounds and bounds.shape[-1] == 2:
        edges = bounds.values().reshape(-1, 2) * factor
        if turn and np.ptp(edges, axis=1).max() < turn:
            edges -= turn * np.round((edges - given[:, None]) / turn)
        if np.isfinite(edges).all():
            low, high = min(edges.min(), centres[0]), max(edges.max(), centres[-1])
            steps = steps if centres.size > 1 else np.array([high - low])
    if pole and abs(centres).max() <= pole * (1 + 1e-6):
        low, high = max(low, -pole), min(high, pole)
    return _Span(float(low), float(high), _step(steps, _noise(stored) * factor))


def _after_gap(centres: Any, turn: float) -> float | None:
    """Find where longitudes really start, if they jump by a turn on the way, as from 359 to 0."""
    gaps = np.diff(centres, append=centres[0] + turn)
    at = int(gaps.argmax())
    is_inside = at < centres.size - 1 and gaps[-1] > 0
    return centres[at + 1] if is_inside and gaps[at] > 3 * max(gaps[at - 1], gaps[at + 1]) else None


def _noise(values: Any) -> float:
    """Give the error of values that were stored in single precision."""
    with np.errstate(over="ignore"):
        single = values.astype("f4")
    return float(np.spacing(np.nanmax(abs(single)))) if (single == values).all() else 0


def _step(steps: Any, noise: float) -> float:
    """Give the simplest number that the steps all are, within the noise, or else 0."""
    mean = float(steps.mean())
    if np.ptp(steps) > mean / 1000 + 2 * noise:
        return 0
    shorter = (float(f"{mean:.{digits}g}") for digits in range(1, 7))
    slack = min(noise / steps.size, mean / 1000)
    return next((step for step in shorter if abs(step - mean) <= slack), mean)


# --- Place data that gives the position of every cell or point, a block at a time.

# In degrees. Cells that leave no wider gap than this go around the world.
_LEAST_GAP = 1


def points(pair: Pair, crs: CRS) -> Geodata:
    extent = Extent(crs)
    x, y = variables.factor(pair.x, crs), variables.factor(pair.y, crs)
    for index in pair.x.blocks():
        extent.add_points(pair.x.values(index) * x, pair.y.values(index) * y)
    return extent.placed("vector")


def cells(dataset: Dataset, pair: Pair, crs: CRS) -> Geodata:
    """Place a curvilinear grid or a swath, or a mesh whose cells have bounds."""
    x, y = dataset.bounds(pair.x), dataset.bounds(pair.y)
    has_corners = x and y and x.shape == y.shape
    blocks = _by_corners(pair, crs, x, y) if x and y and has_corners else _by_neighbours(pair, crs)
    # For each degree of longitude, how far the cells that start in it reach.
    wests, easts = np.full(360, np.inf), np.full(360, -np.inf)
    south, north = np.inf, -np.inf
    for block in blocks:
        west, low, east, high = block[:, np.isfinite(block).all(axis=0)]
        start = _wrapped(west)
        degree = np.clip(start + 180, 0, 359).astype(int)
        np.minimum.at(wests, degree, start)
        np.maximum.at(easts, degree, start + east - west)
        south, north = low.min(initial=south), high.max(initial=north)
    spans = [(west, east) for west, east in zip(wests, easts, strict=True) if west <= east]
    if not spans:
        raise Unplaceable(NO_VALUES)
    west, east = _around(spans)
    return placing.described(crs, "grid", placing.rounded(west, south, east, north))


def _around(spans: list[tuple[float, float]]) -> tuple[float, float]:
    if any(east - west >= 360 for west, east in spans):
        return -180, 180
    ends = placing.snapped(np.array(spans)).tolist()
    return narrowest(
        ((west, east - 360 if east > 180 else east) for west, east in ends), _LEAST_GAP
    )


def _wrapped(degrees: Any) -> Any:
    return (degrees + 180) % 360 - 180


def _degrees(pair: Pair, crs: CRS, x: Variable, y: Variable, index: Index) -> Any:
    """Read longitudes and latitudes in WGS 84. Bounds are in the units of their pair."""
    given = np.array(
        [
            x.values(index) * variables.factor(pair.x, crs),
            y.values(index) * variables.factor(pair.y, crs),
        ]
    )
    is_known = np.isfinite(given).all(axis=0)
    degrees = np.full(given.shape, np.nan)
    if is_known.any():
        known = given[:, is_known]
        if why := placing.unfit(crs, (*known.min(axis=1), *known.max(axis=1))):
            raise Unplaceable(why)
        degrees[:, is_known] = placing.in_degrees(crs, known)
    return degrees


def _by_corners(pair: Pair, crs: CRS, x: Variable, y: Variable) -> Iterator[Any]:
    """Give the cells' wests, souths, easts and norths, as four rows."""
    for index in pair.x.blocks():
        lon, lat = _degrees(pair, crs, x, y, index).reshape(2, -1, x.shape[-1]).transpose(0, 2, 1)
        # A cell with fewer corners than the others is padded with missing values.
        lon, lat = (np.where(np.isnan(axis), axis[0], axis) for axis in (lon, lat))
        lon = lon[0] + _wrapped(lon - lon[0])
        yield np.array([lon.min(axis=0), lat.min(axis=0), lon.max(axis=0), lat.max(axis=0)])
        yield _poles(lon, lat[0])


def _by_neighbours(pair: Pair, crs: CRS) -> Iterator[Any]:
    """As `_by_corners`, for cells that reach halfway to the next."""
    for *outer, rows in pair.x.blocks():
        assert isinstance(rows, slice)
        # One more row on each side gives the outer rows their neighbours.
        start = max(rows.start - 1, 0)
        lon, lat = _degrees(pair, crs, pair.x, pair.y, (*outer, slice(start, rows.stop + 1)))
        across, up = _reach(lon), _reach(lat)
        boxes = np.array([lon - across, lat - up, lon + across, lat + up])
        yield boxes[:, rows.start - start : rows.stop - start].reshape(4, -1)
        ring = np.array([lon[:-1, :-1], lon[:-1, 1:], lon[1:, 1:], lon[1:, :-1]])
        yield _poles(ring.reshape(4, -1), lat[:-1, :-1].ravel())


def _reach(degrees: Any) -> Any:
    """Give how far each cell reaches. The nearer neighbour counts, because grids have seams."""
    total = np.zeros(degrees.shape)
    for given, reach in ((degrees, total), (degrees.T, total.T)):
        steps = abs(_wrapped(np.diff(given, axis=0, prepend=np.nan, append=np.nan)))
        reach += np.nan_to_num(np.fmin(steps[:-1], steps[1:])) / 2
    return total


def _poles(rings: Any, latitudes: Any) -> Any:
    """Give a span for each pole that a ring of longitudes, one to a column, winds around."""
    turned = _wrapped(rings - np.roll(rings, 1, axis=0)).sum(axis=0)
    # Far from a pole, such a ring is a seam of the grid.
    poles = np.unique(np.sign(latitudes[(abs(turned) > 180) & (abs(latitudes) > 70)])) * 90
    return np.array([[-180, pole, 180, pole] for pole in poles]).reshape(-1, 4).T
