"""Read the first and the last day of the time axes."""

import calendar
import re
import warnings
from datetime import date, timedelta
from typing import Any

import cftime
import numpy as np

from dvc_iso_lineage.geodata.cf.variables import Dataset, Unplaceable, Variable

_SINCE = re.compile(r"(?i)\s*(\w+)\s+since\s+(.+)")
_NAMES = re.compile(r"(?i)t|(valid_|date_?)?times?|dates?")
_REFERENCE = re.compile(r"(?i)(forecast_)?(ref(erence)?|init)_?time\d*")
# Calendars whose days are real days. In the others, a date is only a label.
_REAL = ("standard", "gregorian", "julian")


def is_time(variable: Variable) -> bool:
    """A duration has no "since"."""
    return bool(_SINCE.match(variable.text("units")))


def period(dataset: Dataset) -> tuple[str, str] | None:
    named = {each for user in dataset.variables for each in dataset.named_by(user, "coordinates")}
    # Other variables of times are data, such as the day of each cell's first frost.
    axes = [
        each
        for each in filter(is_time, dataset.coordinates)
        if each.is_axis
        or each in named
        or each.text("standard_name") == "time"
        or each.text("axis") == "T"
        or _NAMES.fullmatch(each.name)
    ]
    valid = [
        each for each in axes if not _REFERENCE.fullmatch(each.text("standard_name") or each.name)
    ]
    try:
        with warnings.catch_warnings(action="ignore"):
            days = [day for axis in valid or axes for day in _days(axis, dataset.bounds(axis))]
    except (ValueError, OverflowError, TypeError, KeyError, Unplaceable):
        # The other axes alone could give too short a period.
        return None
    return (min(days).isoformat(), max(days).isoformat()) if days else None


def _days(axis: Variable, bounds: Variable | None) -> list[date]:
    if bounds and (ends := _ends(bounds, axis)):
        first, last = ends
        # An interval that ends at midnight has nothing of the day that starts then.
        is_open = last > first and (last.hour, last.minute, last.second) == (0, 0, 0)
        return [_day(first), _day(last, is_open)]
    return [_day(each) for each in _ends(axis, axis)]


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
    moments = cftime.num2date([low, high], f"{step} since {origin}", kind)
    return [(each + timedelta(milliseconds=500)).replace(microsecond=0) for each in moments]


def _day(moment: Any, is_day_before: bool = False) -> date:
    if moment.calendar in _REAL:
        moment = moment.change_calendar("proleptic_gregorian")
    # A model's calendar may have a 30th of February.
    length = calendar.monthrange(moment.year, moment.month)[1]
    if moment.day > length:
        return date(moment.year, moment.month, length)
    return date(moment.year, moment.month, moment.day) - timedelta(days=is_day_before)
