"""Read vector data with pyogrio's GDAL."""

import io
import struct
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyogrio
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.model.geodata import Box, Geodata, around

ERRORS = (DataSourceError, DataLayerError)

_POINT, _LINE, _POLYGON = 1, 2, 3


def read(path: str, form: Format) -> list[Geodata]:
    # A shapefile's index may not be in the lock, so let GDAL rebuild it beside our symlink.
    # SQLite's own file layer would follow the symlink, and put its journal beside the data.
    settings = {"SHAPE_RESTORE_SHX": ".shx" in form.sidecars, "SQLITE_USE_OGR_VFS": True}
    before = {key: pyogrio.get_gdal_config_option(key) for key in settings}
    pyogrio.set_gdal_config_options(settings)
    try:
        with warnings.catch_warnings(action="ignore"):
            return [_layer(path, name) for name, shape in pyogrio.list_layers(path) if shape]
    finally:
        pyogrio.set_gdal_config_options(before)


def _layer(path: str, layer: str) -> Geodata:
    crs = placing.known(pyogrio.read_info(path, layer=layer)["crs"])
    # Take the bounds from the features. The extent in a file's header may be out of date.
    ids, each = pyogrio.read_bounds(path, layer=layer)
    each = np.reshape(each, (4, -1))
    drawn = np.isfinite(each).all(axis=0)
    ids, each = np.asarray(ids)[drawn], each[:, drawn]
    if not drawn.any():
        return Geodata(crs=(placing.name(crs),) if crs else (), representations=("vector",))
    bounds = _envelope(each)
    if crs and crs.is_geographic and bounds[2] - bounds[0] > 180 and abs(each[::2]).max() <= 180:
        bounds = _across_antimeridian(path, layer, ids, each) or bounds
    return placing.placed(crs, bounds, "vector")


def _envelope(each: Any) -> placing.Bounds:
    return each[0].min(), each[1].min(), each[2].max(), each[3].max()


def _across_antimeridian(path: str, layer: str, ids: Any, each: Any) -> placing.Bounds | None:
    """Return bounds that cross the antimeridian, or None if the features do not cross it.

    A feature wider than 180 degrees may have been cut in two there, so its parts count separately.
    """
    wide = each[2] - each[0] > 180
    boxes = [Box(*bounds) for bounds in each[:, ~wide].T.tolist()]
    if wide.any():
        shapes = raw.read(path, layer=layer, fids=ids[wide], columns=[], force_2d=True)[2]
        boxes += [box for shape in shapes for box in _parts(io.BytesIO(shape))]
    box = around(boxes)
    return (box.west, box.south, box.east + 360, box.north) if box and box.west > box.east else None


def _parts(wkb: io.BytesIO) -> Iterator[Box]:
    """Yield the bounds of each point, line and ring. pyogrio has turned any curves into lines."""
    order = "<" if wkb.read(1) == b"\1" else ">"

    def number() -> int:
        return int(struct.unpack(f"{order}I", wkb.read(4))[0])

    kind = number()
    for _ in range(1 if kind in (_POINT, _LINE) else number()):
        if kind > _POLYGON:
            yield from _parts(wkb)
        elif count := 1 if kind == _POINT else number():
            points = np.frombuffer(wkb.read(16 * count), f"{order}f8").reshape(-1, 2)
            yield Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
