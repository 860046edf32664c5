"""Read vector data with pyogrio's GDAL."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow
import pyogrio
import shapely
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.extent import BATCH, Extent
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata

ERRORS = (
    DataSourceError,
    DataLayerError,
    shapely.errors.GEOSException,
    pyarrow.ArrowException,
    OSError,
)


@contextmanager
def configured(path: str) -> Iterator[None]:
    """Keep GDAL off the network and away from the data's own folder, while it reads a link."""
    settings = {
        # A shapefile's index may not be in the lock, so let GDAL rebuild it beside our symlink. It
        # would also write over one that is there, and nothing can be written inside a zip.
        "SHAPE_RESTORE_SHX": os.path.isfile(path)
        and not os.path.exists(f"{os.path.splitext(path)[0]}.shx"),
        # SQLite's own file layer would follow the symlink, and put its journal beside the data.
        "SQLITE_USE_OGR_VFS": True,
        # GDAL 3.10 renamed this setting.
        "GML_DOWNLOAD_WFS_SCHEMA": False,
        "GML_DOWNLOAD_SCHEMA": False,
        "GML_SKIP_RESOLVE_ELEMS": "ALL",
    }
    before = {key: pyogrio.get_gdal_config_option(key) for key in settings}
    pyogrio.set_gdal_config_options(settings)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        pyogrio.set_gdal_config_options(before)


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    with configured(path):
        names = [name for name, shape in pyogrio.list_layers(path) if shape]
        layers = {name: pyogrio.read_info(path, layer=name) for name in names}
        total = sum(max(layer["features"], 0) for layer in layers.values())
        parts, done = [], 0
        for name, about in layers.items():
            # Go by the features, as the extent in a file's header may be out of date.
            extent = Extent(placing.known(about["crs"]))
            for shapes in _batches(path, name):
                extent.add_shapes(shapes)
                done += len(shapes)
                progress(done / total if total else 0)
            parts.append(extent.placed("vector"))
        return parts


def _batches(path: str, layer: str) -> Iterator[Any]:
    options = {"columns": [], "return_fids": True, "batch_size": BATCH, "use_pyarrow": True}
    with raw.open_arrow(path, layer=layer, **options) as (about, reader):
        for batch in reader:
            wkb = batch[about["geometry_name"] or "wkb_geometry"].to_numpy(zero_copy_only=False)
            try:
                yield shapely.from_wkb(wkb, on_invalid="fix")
            except NotImplementedError:  # Shapely knows no curves. This read turns them into lines.
                ids = np.asarray(batch[about["fid_column"]])
                yield shapely.from_wkb(raw.read(path, layer=layer, fids=ids, columns=[])[2])
