"""Grids, through rasterio's GDAL."""

import math
import warnings
from collections.abc import Iterator
from typing import Any

import rasterio
from rasterio.errors import CRSError, RasterioError

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.geodata import Geodata
from dvc_iso_lineage.readers.geo import files, placing

ERRORS = (RasterioError, CRSError)

_EAST = frozenset("degrees_east degree_east degrees_E degree_E degreesE degreeE".split())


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
        listed = {} if form is files.GEOTIFF else whole.tags(ns="SUBDATASETS")
        names = [name for key, name in listed.items() if key.endswith("_NAME")]
        if not names:
            yield from _grid(whole)
    for name in names:
        with rasterio.open(name, driver=form.driver, **options) as part:
            yield from _grid(part)


def _grid(grid: Any) -> Iterator[Geodata]:
    crs, cell = placing.known(grid.crs and grid.crs.to_wkt(version="WKT2_2019")), grid.transform
    if cell.is_identity:  # GDAL's answer where there is none.
        if crs or grid.gcps[0] or grid.rpcs or grid.tags(ns="GEOLOCATION"):
            yield Geodata(unplaced=True, representations=("grid",))
        return
    x, y = zip(*(cell * (i, j) for i in (0, grid.width) for j in (0, grid.height)), strict=True)
    bounds = min(x), min(y), max(x), max(y)
    # CF's longitudes and latitudes place a grid well enough for a box, but name no datum.
    in_degrees = any(k.endswith("#units") and v in _EAST for k, v in grid.tags().items())
    frame = crs or placing.known("OGC:CRS84" if in_degrees else None)
    if not (frame and placing.fits(frame, bounds)):
        yield Geodata(unplaced=True, representations=("grid",))
        return
    box, sizes = (
        placing.box(frame, bounds),
        (math.hypot(cell.a, cell.d), math.hypot(cell.b, cell.e)),
    )
    yield Geodata(
        crs=(placing.name(crs),) if crs else (),
        bbox=box,
        unplaced=not box,
        resolutions=tuple(placing.resolution(frame, size) for size in sizes),
        representations=("grid",),
    )
