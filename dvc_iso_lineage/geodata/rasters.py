"""Read raster data with rasterio's GDAL."""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import rasterio
from msgspec import structs
from rasterio.errors import CRSError, RasterioError

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.model.geodata import Geodata, unplaced

ERRORS = (RasterioError, CRSError)

_EAST = frozenset("degrees_east degree_east degrees_E degree_E degreesE degreeE".split())
NORTH = frozenset("degrees_north degree_north degrees_N degree_N degreesN degreeN".split())


def read(path: str, form: Format) -> list[Geodata]:
    return [part for grid in grids(path, form) for part in placed(grid)]


def _require_database() -> None:
    """Raise if PROJ's database is unusable. GDAL would report no CRS, and we would store that."""
    try:
        rasterio.CRS.from_epsg(4326)
    except CRSError as error:
        raise LineageError(
            "GDAL cannot use PROJ's database. Unset PROJ_DATA and PROJ_LIB, which probably point "
            "at that of another installation."
        ) from error


def grids(path: str, form: Format, in_parts: bool = False, **options: str) -> Iterator[Any]:
    """Open a file, or with `in_parts` each of its subdatasets.

    A container of several variables needs `in_parts`, because its own bounds are made up. A TIFF
    does not, because its other pages are previews.
    """
    with rasterio.Env(), warnings.catch_warnings(action="ignore"):
        _require_database()
        with rasterio.open(path, driver=form.driver, **options) as whole:
            listed = whole.tags(ns="SUBDATASETS") if in_parts else {}
            names = [name for key, name in listed.items() if key.endswith("_NAME")]
            if not names:
                yield whole
        for name in names:
            with rasterio.open(name, driver=form.driver, **options) as part:
                yield part


def placed(grid: Any, is_transposed: Callable[..., bool] | None = None) -> Iterator[Geodata]:
    """Locate a grid. `is_transposed(grid, x, y)` gets its corners and says whether to swap them."""
    crs, cell = placing.known(grid.crs and grid.crs.to_wkt(version="WKT2_2019")), grid.transform
    if cell.is_identity:  # GDAL returns the identity if there is no geotransform.
        if grid.gcps[0] or grid.rpcs:
            yield unplaced("is placed only by control points or a sensor model", "grid")
        elif grid.tags(ns="GEOLOCATION") or (axes(grid, _EAST) and axes(grid, NORTH)):
            yield unplaced("is not on a regular grid", "grid")
        elif crs:
            yield unplaced("has a reference system but no geotransform", "grid")
        return
    x, y = zip(*(cell * (i, j) for i in (0, grid.width) for j in (0, grid.height)), strict=True)
    if is_transposed and is_transposed(grid, x, y):
        x, y = y, x
    # CF's longitudes and latitudes place a grid well enough for a box, but name no datum.
    frame = crs or placing.known("OGC:CRS84" if axes(grid, _EAST) else None)
    found = placing.placed(frame, (min(x), min(y), max(x), max(y)), "grid")
    if frame and found.crs:
        sizes = (math.hypot(cell.a, cell.d), math.hypot(cell.b, cell.e))
        resolutions = tuple(placing.resolution(frame, size) for size in sizes)
        found = structs.replace(found, crs=found.crs if crs else (), resolutions=resolutions)
    yield found


def axes(grid: Any, units: frozenset[str]) -> list[str]:
    """Name CF's coordinate variables that have one of these units."""
    tags = grid.tags().items()
    return [k.removesuffix("#units") for k, v in tags if k.endswith("#units") and v in units]
