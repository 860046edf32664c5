"""Read raster data with rasterio's GDAL."""

import warnings
from collections.abc import Iterator
from typing import Any

import rasterio
from rasterio.errors import CRSError, RasterioError

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.geodata import extent, placing, sniffing
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata, unplaced

ERRORS = (RasterioError, CRSError, EOFError)

BY_SENSOR = "is placed only by control points or a sensor model"


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    parts = [part for grid in grids(path, form) for part in placed(grid)]
    # GDAL passes over a damaged tag, and then sees a plain picture.
    if not parts and form.driver == "GTiff" and sniffing.has_geotiff_tags(path):
        return [unplaced("has GeoTIFF tags that cannot be read", "grid")]
    return parts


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

    A container of several grids needs `in_parts`, because its own bounds are made up. A TIFF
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


def placed(grid: Any) -> Iterator[Geodata]:
    crs = placing.known(grid.crs and grid.crs.to_wkt(version="WKT2_2019"))
    if not grid.transform.is_identity:  # GDAL returns the identity if there is no geotransform.
        yield extent.of_grid(crs, grid.transform.to_gdal(), grid.height, grid.width)
    elif grid.gcps[0] or grid.rpcs or grid.tags(ns="GEOLOCATION"):
        yield unplaced(BY_SENSOR, "grid")
    elif crs:
        yield unplaced("has a reference system but no geotransform", "grid")
