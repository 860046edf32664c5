"""GeoPackage, which can hold grids, features or both."""

import sqlite3
from contextlib import closing
from pathlib import Path

from dvc_iso_lineage.geodata import rasters, vectors
from dvc_iso_lineage.geodata.formats import Format, Progress
from dvc_iso_lineage.model.geodata import Geodata

ERRORS = (*rasters.ERRORS, *vectors.ERRORS, sqlite3.Error)


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    # GDAL gives the same error for a damaged file and for one that holds only the other kind.
    with closing(sqlite3.connect(f"{Path(path).as_uri()}?immutable=1", uri=True)) as database:
        kinds = {kind for (kind,) in database.execute("SELECT data_type FROM gpkg_contents")}
    parts = []
    if not kinds.isdisjoint(("tiles", "2d-gridded-coverage")):
        # Without IMMUTABLE, SQLite would follow our symlink and put its journal beside the data.
        grids = rasters.grids(path, form, in_parts=True, IMMUTABLE="YES")
        parts = [part for grid in grids for part in rasters.placed(grid)]
    return parts + (vectors.read(path, form, progress) if "features" in kinds else [])
