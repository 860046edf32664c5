"""GeoPackage, which can hold grids, features or both."""

import sqlite3

from dvc_iso_lineage.geodata import rasters, sniffing, vectors
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata

ERRORS = (*rasters.ERRORS, *vectors.ERRORS, sqlite3.Error)


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    # GDAL gives the same error for a damaged file and for one that holds only the other kind.
    kinds = sniffing.selected(path, "SELECT data_type FROM gpkg_contents")
    parts = []
    if not kinds.isdisjoint(("tiles", "2d-gridded-coverage")):
        # Without IMMUTABLE, SQLite would follow our symlink and put its journal beside the data.
        grids = rasters.grids(path, form, in_parts=True, IMMUTABLE="YES")
        parts = [part for grid in grids for part in rasters.placed(grid)]
    return parts + (vectors.read(path, form, progress) if "features" in kinds else [])
