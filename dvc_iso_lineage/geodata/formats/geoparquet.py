"""GeoParquet, and Parquet with its own types for geometry or those of GeoArrow.

The rows count, because a filter leaves the `bbox` of the whole in the metadata.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow
import shapely
from msgspec import structs
from pyarrow import parquet

from dvc_iso_lineage.geodata import placing, sniffing
from dvc_iso_lineage.geodata.extent import BATCH, Extent
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata, unplaced

ERRORS = (
    pyarrow.ArrowException,
    shapely.errors.GEOSException,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
)


class _Column(NamedTuple):
    crs: Any
    encoding: str
    is_planar: bool


_SHAPES = "point linestring polygon multipoint multilinestring multipolygon".split()


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    if int(pyarrow.__version__.partition(".")[0]) < 21 and sniffing.has_parquet_geometry(path):
        raise ValueError("its type of geometry needs pyarrow 21 or later")
    with parquet.ParquetFile(path, buffer_size=2**20) as file:
        metadata, columns = file.metadata.metadata or {}, geometry_columns(file)
        total = file.metadata.num_rows * len(columns)
        parts, done = [], 0
        for name, column in columns.items():
            if column.encoding not in ("wkb", *_SHAPES):
                return [unplaced("has geometry in an encoding that is not read", "vector")]
            extent = Extent(placing.declared(column.crs))
            for batch in file.iter_batches(BATCH, columns=[name]):
                shapes = _shapes(batch.column(0), column.encoding)
                if not column.is_planar and (shapely.get_dimensions(shapes) > 0).any():
                    return [unplaced("has edges that follow great circles", "vector")]
                extent.add_shapes(shapes)
                done += len(batch)
                progress(done / total)
            parts.append(extent.placed("vector"))
    names = () if b"geo" in metadata else ("Parquet",)
    return [structs.replace(part, formats=names) for part in parts]


def geometry_columns(file: Any) -> dict[str, _Column]:
    """A column may be described in all three ways, and then the last counts."""
    metadata = file.metadata.metadata or {}
    return dict([*_of_arrow(file), *_of_parquet(file, metadata), *_of_geo_key(metadata)])


def _of_geo_key(metadata: dict[bytes, bytes]) -> Iterator[tuple[str, _Column]]:
    columns = json.loads(metadata[b"geo"])["columns"] if b"geo" in metadata else {}
    for name, about in columns.items():
        # A missing `crs` means WGS 84, and a null one means that it is unknown.
        crs, edges = about.get("crs", "OGC:CRS84"), about.get("edges") or "planar"
        yield name, _Column(crs, about["encoding"].lower(), edges == "planar")


def _of_parquet(file: Any, metadata: dict[bytes, bytes]) -> Iterator[tuple[str, _Column]]:
    for column in file.schema:
        if (kind := column.logical_type.type) in ("GEOMETRY", "GEOGRAPHY"):
            crs = json.loads(column.logical_type.to_json()).get("crs") or "OGC:CRS84"
            if crs.startswith("projjson:"):  # It names the key that holds the definition.
                crs = metadata.get(crs.removeprefix("projjson:").encode(), b"").decode()
            # A bare number is taken for EPSG's. Writers give 0 for a system that is unknown.
            yield column.path, _Column(crs.removeprefix("srid:"), "wkb", kind == "GEOMETRY")


def _of_arrow(file: Any) -> Iterator[tuple[str, _Column]]:
    for field in file.schema_arrow:
        given = field.metadata or {}
        name = given.get(b"ARROW:extension:name", b"").decode()
        text = given.get(b"ARROW:extension:metadata")
        if isinstance(field.type, pyarrow.ExtensionType):  # A library has registered the type.
            name, text = field.type.extension_name, field.type.__arrow_ext_serialize__()
        if name.startswith("geoarrow."):
            about = json.loads(text or "{}")
            is_planar = about.get("edges", "planar") == "planar"
            yield field.name, _Column(about.get("crs"), name.removeprefix("geoarrow."), is_planar)


def _shapes(column: Any, encoding: str) -> Any:
    column = getattr(column, "storage", column).drop_null()
    if encoding == "wkb":
        if pyarrow.types.is_nested(column.type):  # Parquet's types may be in a list or a struct.
            is_struct = pyarrow.types.is_struct(column.type)
            return _shapes(column.flatten()[-1] if is_struct else column.flatten(), encoding)
        return shapely.from_wkb(column.to_numpy(zero_copy_only=False), on_invalid="fix")
    # GeoArrow nests lists of coordinates.
    offsets: list[Any] = []
    while hasattr(column, "offsets"):
        offsets.insert(0, np.asarray(column.offsets) - column.offsets[0].as_py())
        column = column.flatten()
    if pyarrow.types.is_struct(column.type):
        points = np.transpose([np.asarray(column.field(axis)) for axis in "xy"])
    else:
        points = np.asarray(column.flatten()).reshape(-1, column.type.list_size)[:, :2]
    return shapely.from_ragged_array(
        shapely.GeometryType[encoding.upper()], points, offsets or None
    )
