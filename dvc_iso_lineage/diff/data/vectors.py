"""Read each layer of a vector file as a table, without its feature ids."""

import json
import mmap
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow
import pyogrio
from pyogrio import raw

from dvc_iso_lineage.diff.data.contents import CRS, Contents, Grid, Table
from dvc_iso_lineage.geodata import formats, sniffing, vectors
from dvc_iso_lineage.geodata.extent import BATCH
from dvc_iso_lineage.geodata.formats import Format, geojson

ERRORS = (*vectors.ERRORS, sqlite3.Error)

_FEATURE_IDS = ("", "fid", "id", "objectid", "ogc_fid")
_OWN_TABLES = ("gpkg_", "rtree_", "sqlite_")
_OWN_KEYS = "type name crs bbox id features properties geometry geometries coordinates".split()


@contextmanager
def opened(path: str, form: Format) -> Iterator[Contents]:
    is_json = form.driver == "GeoJSON"
    # GDAL would round a text that looks like a time, and fill in its zone.
    source, options = (geojson.for_gdal(path), {"DATE_AS_STRING": "YES"}) if is_json else (path, {})
    if is_json and sniffing.is_geojson_lines([path]):
        raise ValueError("it has a feature on each line, and GDAL might stop after the first")
    with vectors.configured(source):
        layers: dict[str, Grid | Table] = {}
        metadata: dict[str, Any] = {}
        columns: set[str] = set()
        has_names = form.driver in ("GPKG", "OpenFileGDB")
        for name, _ in pyogrio.list_layers(source) if has_names else [(None, None)]:
            about = pyogrio.read_info(source, layer=name, **options)
            metadata |= (about["dataset_metadata"] or {}) | (about["layer_metadata"] or {})
            columns.update(about["fields"])
            # A feature id with a name of its own is a column that someone chose as the key.
            with_ids = has_names and about["fid_column"].lower() not in _FEATURE_IDS
            asked = {"batch_size": BATCH, "use_pyarrow": True, "return_fids": with_ids}
            # pyogrio's own `encoding` would also hold for the other version, which is open too.
            if form == formats.SHAPEFILE and about["encoding"] != "UTF-8":
                options = {"ENCODING": about["encoding"]}
            open_layer = partial(raw.open_arrow, source, layer=name, **asked, **options)
            layers[name or ""] = _table(open_layer, about)
        if form == formats.SHAPEFILE and not os.path.exists(f"{path[:-4]}.dbf"):
            unread = "dbf"
        elif form.driver == "GPKG":
            tables = sniffing.tables(path) - layers.keys()
            unread = "" if all(name.startswith(_OWN_TABLES) for name in tables) else "features"
        else:  # A geodatabase may hold rasters and relations too.
            has_more = has_names or (is_json and _has_foreign_members(path, columns))
            unread = "features" if has_more else ""
        yield Contents(layers, metadata, (unread,) if unread else ())


def _table(open_layer: Any, about: dict[str, Any]) -> Table:
    with open_layer() as (_, reader):
        fields = [*reader.schema]
    # The geometry comes last, under a name that depends on the driver.
    shapes = []
    if about["geometry_type"] is not None:
        shapes = ["geometry (WKB)" if "geometry" in about["fields"] else "geometry"]
        fields[-1] = fields[-1].with_name(shapes[0])

    def batches() -> Iterator[Any]:
        with open_layer() as (_, reader):
            yield from reader

    schema = pyarrow.schema(fields)
    return Table({CRS: about["crs"]}, schema, batches, about["features"], frozenset(shapes))


def _has_foreign_members(path: str, columns: set[str]) -> bool:
    """GDAL passes over the members that GeoJSON does not define."""
    known = {*_OWN_KEYS, *columns}
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        keys = {
            match[1] for match in re.finditer(rb'"((?:[^"\\]++|\\.)*+)"(\s*:)?', text) if match[2]
        }
    return any(json.loads(b'"%s"' % key) not in known for key in keys)
