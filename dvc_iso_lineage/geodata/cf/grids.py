"""Place a grid that has an axis for x and an axis for y, or only a geotransform."""

import math
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs
from pyproj import CRS

from dvc_iso_lineage.geodata import extent, placing
from dvc_iso_lineage.geodata.cf import units
from dvc_iso_lineage.geodata.cf.pairs import Pair
from dvc_iso_lineage.geodata.cf.variables import Dataset, Unplaceable, Variable
from dvc_iso_lineage.model.geodata import Geodata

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
    x = _span(dataset, pair.x, units.factor(pair.x, crs), width, turn)
    y = _span(dataset, pair.y, units.factor(pair.y, crs), height, pole=turn / 4)
    found = placing.placed(crs, (x.low, y.low, x.high, y.high), "grid")
    return _with_resolutions(found, crs, x.step, y.step)


def by_geotransform(shape: tuple[int, ...], crs: CRS, transform: list[float]) -> Geodata:
    _, a, b, _, d, e = transform
    rows, columns = shape[-2:]
    found = extent.of_grid(crs, transform, columns, rows)
    return _with_resolutions(found, crs, math.hypot(a, d), math.hypot(b, e))


def _with_resolutions(found: Geodata, crs: CRS, *steps: float) -> Geodata:
    sizes = {placing.resolution(crs, step) for step in steps if step and found.crs}
    return structs.replace(found, resolutions=tuple(sorted(sizes)))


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
        given -= turn * (start > turn / 2)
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
    return next((each for each in shorter if abs(each - mean) <= slack), mean)
