"""Grids, through rasterio's GDAL."""

import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import rasterio
from msgspec import structs
from rasterio.errors import CRSError, RasterioError

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.geodata import files, placing
from dvc_iso_lineage.model.geodata import Geodata, unplaced

ERRORS = (RasterioError, CRSError)

_EAST = frozenset("degrees_east degree_east degrees_E degree_E degreesE degreeE".split())
_NORTH = frozenset("degrees_north degree_north degrees_N degree_N degreesN degreeN".split())


def read(path: str, form: files.Format) -> list[Geodata]:
    with rasterio.Env(), warnings.catch_warnings(action="ignore"):
        _require_database()
        return list(_grids(path, form))


def _require_database() -> None:
    """Without its database GDAL reports no reference system, which we would store as a fact."""
    try:
        rasterio.CRS.from_epsg(4326)
    except CRSError as error:
        raise LineageError(
            "GDAL cannot use PROJ's database. Unset PROJ_DATA and PROJ_LIB, which probably point "
            "at that of another installation."
        ) from error


def _grids(path: str, form: files.Format) -> Iterator[Geodata]:
    # SQLite would otherwise put its journal beside the file that the link leads to.
    options = {"IMMUTABLE": "YES"} if form is files.GEOPACKAGE else {}
    with rasterio.open(path, driver=form.driver, **options) as whole:
        # The container of several variables has made-up bounds. A TIFF's other pages are previews.
        listed = whole.tags(ns="SUBDATASETS") if form in (files.NETCDF, files.GEOPACKAGE) else {}
        names = [name for key, name in listed.items() if key.endswith("_NAME")]
        if not names:
            yield from _grid(whole, path)
    for name in names:
        with rasterio.open(name, driver=form.driver, **options) as part:
            yield from _grid(part, path)


def _grid(grid: Any, path: str) -> Iterator[Geodata]:
    crs, cell = placing.known(grid.crs and grid.crs.to_wkt(version="WKT2_2019")), grid.transform
    if cell.is_identity:  # GDAL's answer where there is none.
        if grid.gcps[0] or grid.rpcs:
            yield unplaced("is placed only by control points or a sensor model", "grid")
        elif grid.tags(ns="GEOLOCATION") or (_axes(grid, _EAST) and _axes(grid, _NORTH)):
            yield unplaced("is not on a regular grid", "grid")
        elif crs:
            yield unplaced("has a reference system but no geotransform", "grid")
        return
    x, y = zip(*(cell * (i, j) for i in (0, grid.width) for j in (0, grid.height)), strict=True)
    if _is_transposed(grid, path, x, y):
        x, y = y, x
    # CF's longitudes and latitudes place a grid well enough for a box, but name no datum.
    frame = crs or placing.known("OGC:CRS84" if _axes(grid, _EAST) else None)
    found = placing.placed(frame, (min(x), min(y), max(x), max(y)), "grid")
    if frame and found.crs:
        sizes = (math.hypot(cell.a, cell.d), math.hypot(cell.b, cell.e))
        resolutions = tuple(placing.resolution(frame, size) for size in sizes)
        found = structs.replace(found, crs=found.crs if crs else (), resolutions=resolutions)
    yield found


def _axes(grid: Any, units: frozenset[str]) -> list[str]:
    """Name CF's coordinate variables that have one of these units."""
    tags = grid.tags().items()
    return [k.removesuffix("#units") for k, v in tags if k.endswith("#units") and v in units]


def _is_transposed(grid: Any, path: str, x: Sequence[float], y: Sequence[float]) -> bool:
    """GDAL takes a variable's last dimension for x, even where that is the latitude."""
    names = _axes(grid, _NORTH)
    if grid.driver != "netCDF" or not names:
        return False
    with rasterio.open(f'NETCDF:"{path}":{names[0]}', driver="netCDF") as axis:
        if 1 not in axis.shape:
            return False
        latitudes = axis.read(1) * axis.scales[0] + axis.offsets[0]

    def misfit(edges: Sequence[float], cells: int) -> float:
        half = (max(edges) - min(edges)) / cells / 2
        ends = abs(min(edges) + half - latitudes.min()) + abs(max(edges) - half - latitudes.max())
        return float(ends + abs(cells - latitudes.size))

    return misfit(x, grid.width) < misfit(y, grid.height)
