"""Convert the units of a coordinate to those of its reference system."""

import math
import re

from pyproj import CRS

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.cf.variables import Unplaceable, Variable

_METRES = {
    r"m|met(er|re)s?": 1.0,
    r"km|kilomet(er|re)s?": 1000.0,
    r"cm|centimet(er|re)s?": 0.01,
    r"ft|(international_)?f(oo|ee)t": 0.3048,
    r"us_survey_f(oo|ee)t|us-ft|ftus|foot_us": 1200 / 3937,
    r"mi|miles?": 1609.344,
}
_RADIANS = {
    r"(decimal_|arc_?)?deg(ree)?s?_?(east|north|e|n)?|°_?[en]?": math.radians(1),
    r"rad(ian)?s?": 1.0,
    r"(u|micro)rad(ian)?s?": 1e-6,
}
_WITH_FACTOR = re.compile(r"(\d+\.?\d*(?:e[-+]?\d+)?)?_?(.*)", re.DOTALL)


def _size(variable: Variable, table: dict[str, float]) -> float | None:
    parts = _WITH_FACTOR.fullmatch(variable.text("units").lower().replace(" ", "_"))
    assert parts
    sizes = (size for pattern, size in table.items() if re.fullmatch(pattern, parts[2]))
    return next((size * float(parts[1] or 1) for size in sizes), None)


def metres(variable: Variable) -> float | None:
    return _size(variable, _METRES)


def radians(variable: Variable) -> float | None:
    return _size(variable, _RADIANS)


def are_unstated(variable: Variable) -> bool:
    return variable.text("units").lower() in ("", "1", "none", "unknown")


def factor(variable: Variable, crs: CRS) -> float:
    """Give what a coordinate is multiplied by to be in the units of the reference system."""
    if are_unstated(variable):
        return 1
    size = radians(variable)
    if not crs.is_geographic:
        # A geostationary map is the scanning angle times the height of the satellite.
        size = size * _satellite_height(crs) if size else metres(variable)
    if not size:
        raise Unplaceable("has coordinates in units that do not fit its reference system")
    ratio = size / placing.unit(crs)
    # Files say "feet" for either kind of foot, and the reference system knows which.
    return 1 if math.isclose(ratio, 1, rel_tol=1e-5) else ratio


def _satellite_height(crs: CRS) -> float:
    plain = placing.unbound(crs)
    for each in plain.coordinate_operation.params if plain.coordinate_operation else ():
        if each.name.lower() == "satellite height":
            return float(each.value) * float(each.unit_conversion_factor)
    return 0
