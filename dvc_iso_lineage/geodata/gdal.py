"""Read the facts of one dataset, whatever its format."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from msgspec import structs
from pyproj.exceptions import ProjError

from dvc_iso_lineage.geodata import files, rasters, vectors
from dvc_iso_lineage.model.geodata import Geodata, combined


def read(paths: Sequence[str]) -> Geodata:
    """Read a file with its sidecars. Raise ValueError if it is not what its name says."""
    form = files.format_of(paths[0])
    if not form or not files.head(paths[0]).startswith(form.signatures):
        raise ValueError("it is not in the format that its name says")
    with files.apart(paths) as path:
        try:
            is_grid, is_vector = _kinds(path, form)
            parts = rasters.read(path, form) if is_grid else []
            parts += vectors.read(path, form) if is_vector else []
        except (*rasters.ERRORS, *vectors.ERRORS, ProjError, sqlite3.Error) as error:
            raise ValueError(str(error).replace(path, Path(paths[0]).name)) from error
    return structs.replace(combined(parts), formats=(form.name,)) if parts else Geodata()


def _kinds(path: str, form: files.Format) -> tuple[bool, bool]:
    if form is not files.GEOPACKAGE:
        return form.is_grid, not form.is_grid
    # GDAL fails alike on a damaged file and on one that holds only the other kind.
    with closing(sqlite3.connect(f"{Path(path).as_uri()}?immutable=1", uri=True)) as database:
        kinds = {kind for (kind,) in database.execute("SELECT data_type FROM gpkg_contents")}
    return not kinds.isdisjoint(("tiles", "2d-gridded-coverage")), "features" in kinds
