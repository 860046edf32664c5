"""Read the place and the period of a dataset that follows the CF conventions."""

import calendar
import posixpath
import re
import warnings
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

import cftime
import numpy as np
from msgspec import structs
from pyproj import CRS
from pyproj.exceptions import ProjError

from dvc_iso_lineage.geodata import extent, placing
from dvc_iso_lineage.geodata.cf import boxes, coordinates, geozarr
from dvc_iso_lineage.geodata.cf.coordinates import Pair
from dvc_iso_lineage.geodata.cf.variables import Attributes, Dataset, Unplaceable, Variable
from dvc_iso_lineage.model.geodata import Geodata, unplaced

# --- Read the first and the last day of the time axes.

_SINCE = re.compile(r"(?i)\s*(\w+)\s+since\s+(.+)")
_TIME = r"(valid_|date_?|x)?time(s|stamps?)?|dates?"
_NAMES = re.compile(rf"(?i)t|{_TIME}")
_OF_TIME = re.compile(rf"(?i)(?<![a-z])({_TIME})(?![a-z])")
_REFERENCE = re.compile(r"(?i)(forecast_)?(ref(erence)?|init)_?time\d*")
# Calendars whose days are real days. In the others, a date is only a label.
_REAL = ("standard", "gregorian", "julian")
_STEPS = re.compile(rf"{_NAMES.pattern}|years?|months?|days?")
# The months that began after a leap second.
_LEAPS = """1972-07 1973-01 1974-01 1975-01 1976-01 1977-01 1978-01 1979-01 1980-01 1981-07 1982-07
    1983-07 1985-07 1988-01 1990-01 1991-01 1992-07 1993-07 1994-07 1996-01 1997-07 1999-01 2006-01
    2009-01 2012-07 2015-07 2017-01""".split()


def is_time(variable: Variable) -> bool:
    """A duration has no "since"."""
    return bool(_SINCE.match(variable.text("units")))


def period(dataset: Dataset) -> Geodata:
    """Give the period of all the time axes, or else the reason why it is unknown."""
    named = {
        variable for user in dataset.variables for variable in dataset.named_by(user, "coordinates")
    }
    # Other variables of times are data, such as the day of each cell's first frost.
    axes = [
        variable
        for variable in filter(is_time, dataset.coordinates)
        if variable.is_axis
        or variable in named
        or variable.text("standard_name") == "time"
        or variable.text("axis") == "T"
        or _NAMES.fullmatch(variable.name)
    ]
    valid = [
        axis for axis in axes if not _REFERENCE.fullmatch(axis.text("standard_name") or axis.name)
    ]
    if _has_other_times(dataset, axes, valid):
        return Geodata(undated=("has steps in time that are not given as dates",))
    days: list[date] = []
    for axis in valid or axes:
        try:
            with warnings.catch_warnings(action="ignore"):
                days += _days(axis, dataset.bounds(axis))
        except (ValueError, OverflowError, TypeError, KeyError, Unplaceable):
            return Geodata(undated=("has a time axis that cannot be decoded",))
    return Geodata(period=(min(days).isoformat(), max(days).isoformat()) if days else None)


def _is_temporal(variable: Variable) -> bool:
    """Say whether a variable is meant to give the times of the data, whatever its units are."""
    kind, name = variable.text("standard_name"), variable.name.lower()
    if kind in ("time", "forecast_period") or variable.text("axis") == "T" or name == "time":
        return True
    if variable.is_axis:
        words = f"{name} {variable.text('long_name')}"
        return bool(_OF_TIME.search(words) or variable.text("calendar"))
    # Other variables are more often data, such as a temperature `t` or a map of `travel_time`.
    if is_time(variable):
        return bool(_OF_TIME.search(name))
    return len(variable.dims) < 2 and bool(_OF_TIME.fullmatch(name))


def _has_other_times(dataset: Dataset, axes: list[Variable], valid: list[Variable]) -> bool:
    """Say whether the data runs through times that the axes do not give, such as dates in text."""
    dated = {dim for axis in axes for dim in axis.dims}
    for variable in dataset.variables:
        is_temporal = _is_temporal(variable)
        if is_temporal and not (axes if is_time(variable) else valid):
            return True
        # Bounds and the characters of a date have a dimension that is no step.
        is_series = is_temporal and (variable.is_axis or variable in dataset.coordinates)
        for dim, size in zip(variable.dims, variable.shape, strict=False):
            is_step = (is_series and not is_time(variable)) or _STEPS.fullmatch(
                posixpath.basename(dim)
            )
            # One step of time may be dated by a variable with no dimension.
            if is_step and dim not in dated and size > (1 if valid else 0):
                return True
    return False


def _days(axis: Variable, bounds: Variable | None) -> list[date]:
    if bounds and (ends := _ends(bounds, axis)):
        first, last = ends
        # An interval that ends at midnight has nothing of the day that starts then.
        is_open = last > first and (last.hour, last.minute, last.second) == (0, 0, 0)
        return [_day(first), _day(last, is_open)]
    if not (ends := _ends(axis, axis)) and all(axis.shape):
        raise ValueError("its values are missing")
    return [_day(end) for end in ends]


def _ends(variable: Variable, axis: Variable) -> list[Any]:
    """Give the first and the last moment, to the nearest second."""
    low, high = np.inf, -np.inf
    for index in variable.blocks():
        values = variable.values(index)
        # xarray stores a missing time as the least 64-bit integer.
        values = values[values > -(2.0**63)]
        low, high = values.min(initial=low), values.max(initial=high)
    if low > high:
        return []
    parts = _SINCE.match(variable.text("units")) or _SINCE.match(axis.text("units"))
    assert parts
    step, origin = parts[1].lower(), parts[2]
    if step in ("nanoseconds", "ns"):  # Too fine for cftime.
        step, low, high = "seconds", low / 1e9, high / 1e9
    kind = axis.text("calendar").lower() or "standard"
    # cftime has no calendars of atomic time. Their dates are the standard ones.
    plain = "standard" if kind in ("utc", "tai") else kind
    start, *moments = cftime.num2date([0, low, high], f"{step} since {origin}", plain)
    first, last = ((m + timedelta(milliseconds=500)).replace(microsecond=0) for m in moments)
    if kind == "utc":
        # CF counts the leap seconds here, and many writers do not. The period holds both readings.
        first -= timedelta(seconds=max(_leaps(first) - _leaps(start), 0))
        last += timedelta(seconds=max(_leaps(start) - _leaps(last), 0))
    return [first, last]


def _leaps(moment: Any) -> int:
    return sum(month <= f"{moment.year:04}-{moment.month:02}" for month in _LEAPS)


def _day(moment: Any, is_day_before: bool = False) -> date:
    if moment.calendar in _REAL:
        moment = moment.change_calendar("proleptic_gregorian")
    # A model's calendar may have a 30th of February.
    length = calendar.monthrange(moment.year, moment.month)[1]
    if moment.day > length:
        return date(moment.year, moment.month, length)
    return date(moment.year, moment.month, moment.day) - timedelta(days=is_day_before)


# --- Decide which coordinates place a dataset, and join their boxes with its period.


def read(dataset: Dataset) -> list[Geodata]:
    """Return the parts of a dataset, or none if it is not geodata."""
    parts = _parts(dataset)
    if not parts and (why := coordinates.why_unplaced(dataset)):
        parts = [unplaced(why)]
    time = period(dataset) if parts else Geodata()
    dated = (structs.replace(part, period=time.period, undated=time.undated) for part in parts)
    return list(dict.fromkeys(dated))


def _parts(dataset: Dataset) -> list[Geodata]:
    every = coordinates.pairs(dataset)
    lonlats = [pair for pair in every if pair.is_lonlat]
    by_pair: dict[Pair, list[Geodata]] = {}
    for pair in every:
        if not pair.is_lonlat:
            helpers = [lonlat for lonlat in lonlats if lonlat.dims >= pair.dims]
            parts = _on_map(dataset, pair, bool(helpers))
            # Longitudes and latitudes beside a map only stand in where the map gives no box.
            if parts and not (helpers and any(part.unplaced for part in parts)):
                by_pair[pair] = parts
                lonlats = [lonlat for lonlat in lonlats if lonlat.dims != pair.dims]
    by_pair |= {pair: _on_globe(dataset, pair) for pair in lonlats}
    located = {dim for pair in by_pair for dim in pair.dims}
    return [part for parts in by_pair.values() for part in parts] + [*_unlocated(dataset, located)]


def _on_map(dataset: Dataset, pair: Pair, has_helpers: bool) -> list[Geodata]:
    given = coordinates.mappings_of(dataset, pair)
    usable = [(crs, attrs) for attrs in given if (crs := coordinates.system(attrs, pair.x))]
    is_degrees = bool(usable) and all(coordinates.is_lonlat(crs) for crs, _ in usable)
    try:
        if has_helpers if is_degrees else coordinates.only_counts(pair):
            return []
    except Unplaceable as error:
        return [unplaced(str(error), "grid")]
    if not usable and (given or coordinates.looks_spatial(dataset, pair)):
        return [unplaced("has no usable reference system", _representation(dataset, pair))]
    return [_placed(dataset, pair, crs, attrs) for crs, attrs in usable]


def _on_globe(dataset: Dataset, pair: Pair) -> list[Geodata]:
    given = coordinates.mappings_of(dataset, pair)
    # Axes that are only called lon and lat may be those of a rotated pole.
    may_be_rotated = pair.is_crossed and not coordinates.declared_role(pair.x)
    parts = [
        _placed(dataset, pair, crs, attrs)
        for attrs in given
        if (crs := coordinates.system(attrs))
        and (coordinates.is_lonlat(crs) or (crs.is_geographic and may_be_rotated))
    ]
    if parts:
        return parts
    # Bare longitudes and latitudes place data well enough for a box, but name no datum.
    frame = placing.known("OGC:CRS84")
    assert frame
    return [structs.replace(_placed(dataset, pair, frame, {}), crs=())]


def _placed(dataset: Dataset, pair: Pair, crs: CRS, mapping: Attributes) -> Geodata:
    representation = _representation(dataset, pair)
    try:
        if pair.is_crossed:
            return boxes.on_axes(dataset, pair, crs, coordinates.geotransform(mapping))
        if representation == "grid":
            return boxes.cells(dataset, pair, crs)
        return boxes.points(pair, crs)
    except Unplaceable as error:
        return unplaced(str(error), representation)
    except ProjError:  # Such as a map of another planet.
        return placing.described(crs, representation, why=placing.NO_WAY)


def _representation(dataset: Dataset, pair: Pair) -> str:
    if pair.is_crossed or (dataset.bounds(pair.x) and dataset.bounds(pair.y)):
        return "grid"
    # Trajectories can fill a table too, but its rows are not each other's neighbours.
    is_features = any(
        key.lower().replace("_", "") == "featuretype"
        and str(value).lower() not in ("grid", "swath")
        for group in ("/", pair.x.group)
        for key, value in dataset.groups.get(group, {}).items()
    )
    has_features_or_times = any(
        len(variable.dims) == 1
        and variable.dims[0] in pair.x.dims[-2:]
        and (variable.text("cf_role") or (variable.is_axis and is_time(variable)))
        for variable in dataset.variables
    )
    return "vector" if len(pair.x.dims) < 2 or is_features or has_features_or_times else "grid"


def _unlocated(dataset: Dataset, located: set[str]) -> Iterator[Geodata]:
    """Place the grids that have a grid mapping but no coordinates."""
    for variable in dataset.coordinates:
        if len(variable.dims) < 2 or located & {*variable.dims}:
            continue
        given = [*coordinates.mappings(dataset, variable)]
        if geozarr.applies(variable):
            systems = map(coordinates.system, (variable.attrs, *given))
            yield geozarr.placed(variable, next(filter(None, systems), None))
            continue
        for attrs in given:
            crs, transform = coordinates.system(attrs), coordinates.geotransform(attrs)
            if crs and transform:
                yield extent.of_grid(crs, transform, *variable.shape[-2:])
            else:
                why = "has a reference system but no coordinates"
                yield placing.described(crs, "grid", why=why)
