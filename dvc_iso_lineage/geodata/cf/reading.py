"""Decide which coordinates place a dataset, and join their boxes with its period."""

from collections.abc import Iterator

from msgspec import structs
from pyproj import CRS
from pyproj.exceptions import ProjError

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.cf import cells, grids, pairs, period, signs, systems
from dvc_iso_lineage.geodata.cf.pairs import Pair
from dvc_iso_lineage.geodata.cf.variables import Attributes, Dataset, Unplaceable
from dvc_iso_lineage.model.geodata import Geodata, unplaced


def read(dataset: Dataset) -> list[Geodata]:
    """Return the parts of a dataset, or none if it is not geodata."""
    parts = _parts(dataset)
    if not parts and (why := signs.why_unplaced(dataset)):
        parts = [unplaced(why)]
    days = period.period(dataset) if parts else None
    return [structs.replace(part, period=days) for part in dict.fromkeys(parts)]


def _parts(dataset: Dataset) -> list[Geodata]:
    every = pairs.pairs(dataset)
    lonlats = [pair for pair in every if pair.is_lonlat]
    found: dict[Pair, list[Geodata]] = {}
    for pair in every:
        if not pair.is_lonlat:
            helpers = [each for each in lonlats if each.dims >= pair.dims]
            parts = _on_map(dataset, pair, bool(helpers))
            # Longitudes and latitudes beside a map only stand in where the map gives no box.
            if parts and not (helpers and any(part.unplaced for part in parts)):
                found[pair] = parts
                lonlats = [each for each in lonlats if each.dims != pair.dims]
    found |= {pair: _on_globe(dataset, pair) for pair in lonlats}
    located = {dim for pair in found for dim in pair.dims}
    return [part for parts in found.values() for part in parts] + [*_unlocated(dataset, located)]


def _on_map(dataset: Dataset, pair: Pair, has_helpers: bool) -> list[Geodata]:
    given = systems.mappings_of(dataset, pair)
    usable = [(crs, attrs) for attrs in given if (crs := systems.system(attrs, pair.x))]
    is_degrees = bool(usable) and all(systems.is_lonlat(crs) for crs, _ in usable)
    try:
        if has_helpers if is_degrees else pairs.only_counts(pair):
            return []
    except Unplaceable as error:
        return [unplaced(str(error), "grid")]
    if not usable and (given or pairs.looks_spatial(dataset, pair)):
        return [unplaced("has no usable reference system", _representation(dataset, pair))]
    return [_placed(dataset, pair, crs, attrs) for crs, attrs in usable]


def _on_globe(dataset: Dataset, pair: Pair) -> list[Geodata]:
    given = systems.mappings_of(dataset, pair)
    # Axes that are only called lon and lat may be those of a rotated pole.
    may_be_rotated = pair.is_crossed and not pairs.declared_role(pair.x)
    parts = [
        _placed(dataset, pair, crs, attrs)
        for attrs in given
        if (crs := systems.system(attrs))
        and (systems.is_lonlat(crs) or (crs.is_geographic and may_be_rotated))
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
            return grids.on_axes(dataset, pair, crs, systems.geotransform(mapping))
        if representation == "grid":
            return cells.cells(dataset, pair, crs)
        return cells.points(pair, crs)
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
        len(each.dims) == 1
        and each.dims[0] in pair.x.dims[-2:]
        and (each.text("cf_role") or (each.is_axis and period.is_time(each)))
        for each in dataset.variables
    )
    return "vector" if len(pair.x.dims) < 2 or is_features or has_features_or_times else "grid"


def _unlocated(dataset: Dataset, located: set[str]) -> Iterator[Geodata]:
    """Place the grids that have a grid mapping but no coordinates."""
    for variable in dataset.coordinates:
        if len(variable.dims) < 2 or located & {*variable.dims}:
            continue
        for attrs in systems.mappings(dataset, variable):
            crs, transform = systems.system(attrs), systems.geotransform(attrs)
            if crs and transform:
                yield grids.by_geotransform(variable.shape, crs, transform)
            else:
                why = "has a reference system but no coordinates"
                yield placing.described(crs, "grid", why=why)
