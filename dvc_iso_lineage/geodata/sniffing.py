"""Tell geodata from other files with the same suffix or the same start, without loading GDAL."""

import json
import math
import mmap
import os
import re
import sqlite3
from base64 import b64encode
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

# How many bytes count as the start of a file.
START = 4096
# Up to this size, JSON is parsed, so that a feature within some other document is not taken for it.
_MAX_PARSED = 2**22
_KINDS = """FeatureCollection Feature GeometryCollection MultiLineString MultiPoint MultiPolygon
    LineString Point Polygon Topology""".split()
GEOJSON_TYPE = rb'"type"\s*:\s*"(?:%s)"' % "|".join(_KINDS).encode()
# Thrift's compact form of a logical type whose field is 17 (GEOMETRY) or 18 (GEOGRAPHY).
_PARQUET_TYPE = re.compile(rb"\x0c(?<=[\x1c\x2c\x3c\x4c\x5c\x6c]\x0c)[\x22\x24][\0\x18\x25]")
# Parquet holds Arrow's schema in Base64, where a word has three spellings.
_GEOARROW = [b64encode(b"geoarrow."[at : at + 6]) for at in range(3)]
# The pixel scale, tie points, transformation, GeoKeys and the coefficients of a sensor model.
_GEOTIFF_TAGS = {33550, 33922, 34264, 34735, 50844}


def head(path: str, size: int = START) -> bytes:
    with open(path, "rb") as file:
        return file.read(size)


def holds(path: str, pattern: bytes) -> bool:
    """Search a whole file, without taking it into memory."""
    if not os.path.getsize(path):
        return False
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        return bool(re.search(pattern, text))


def is_geojson(paths: Sequence[str]) -> bool:
    """The keys can be in any order, so `type` may come last."""
    if not holds(paths[0], GEOJSON_TYPE):
        return False
    if _first_of_lines(paths[0]) is not None:
        return False
    if os.path.getsize(paths[0]) > _MAX_PARSED:
        return True
    try:
        document = json.loads(head(paths[0], _MAX_PARSED))
    except (ValueError, RecursionError):
        return True  # Its reader will say what is wrong with it.
    return isinstance(document, dict) and document.get("type") in _KINDS


def is_geojson_lines(paths: Sequence[str]) -> bool:
    return (_first_of_lines(paths[0]) or {}).get("type") in _KINDS


def _first_of_lines(path: str) -> dict[str, object] | None:
    """Give the first object of a file that has one on each line."""
    with open(path, "rb") as file:
        line, rest = file.readline(_MAX_PARSED), file.read(START)
    try:
        first = json.loads(line.lstrip(b"\x1e")) if rest.strip() or line[:1] == b"\x1e" else None
    except (ValueError, RecursionError):
        return None
    return first if isinstance(first, dict) else None


def _footer(path: str) -> bytes:
    """A Parquet file ends with the length of its footer."""
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 8, 0))
        footer = min(int.from_bytes(file.read(4), "little"), 1 << 26)
        if file.read() != b"PAR1":
            raise EOFError("it has no footer")
        file.seek(max(size - 8 - footer, 0))
        return file.read()


def has_parquet_geometry(path: str) -> bool:
    return bool(_PARQUET_TYPE.search(_footer(path)))


def is_geoparquet(paths: Sequence[str]) -> bool:
    """Look for GeoParquet's key, a type of GeoArrow, or one of Parquet's own for geometry."""
    footer = _footer(paths[0])
    words = (b'"primary_column"', *_GEOARROW)
    return any(word in footer for word in words) or bool(_PARQUET_TYPE.search(footer))


def has_geotiff_tags(path: str) -> bool:
    """Look in a TIFF's first directory. Cameras and microscopes write TIFF under other suffixes."""
    with open(path, "rb") as file:
        start = file.read(16)
        order: Literal["little", "big"] = "little" if start[:2] == b"II" else "big"
        is_big = b"+" in start[2:4]
        offset = int.from_bytes(start[8:] if is_big else start[4:8], order)
        file.seek(min(offset, os.path.getsize(path)))
        count = int.from_bytes(file.read(8 if is_big else 2), order)
        entries = [file.read(20 if is_big else 12) for _ in range(min(count, 1000))]
    if not (entries and all(entries)):
        raise EOFError("its directory is cut short")
    return any(int.from_bytes(entry[:2], order) in _GEOTIFF_TAGS for entry in entries)


def is_netcdf4(paths: Sequence[str]) -> bool:
    """Tell NetCDF from other HDF5 by the attributes that its library adds."""
    return bool(re.search(rb"_NCProperties|_Netcdf4", head(paths[0], 2**20)))


def selected(path: str, query: str) -> set[str]:
    """Ask an SQLite file for one column. If it is immutable, no journal is put beside it."""
    with closing(sqlite3.connect(f"{Path(path).as_uri()}?immutable=1", uri=True)) as database:
        return {value for (value,) in database.execute(query)}


def tables(path: str) -> set[str]:
    return selected(path, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")


def has_header(paths: Sequence[str], is_envi: bool) -> bool:
    headers = [head(path).lower() for path in paths[1:] if path.lower().endswith(".hdr")]
    return any(header.startswith(b"envi") if is_envi else b"ncols" in header for header in headers)


def fills_envi_header(paths: Sequence[str]) -> bool:
    """Tell a grid from the notes beside it, which have its stem too, by their size."""
    header = b"".join(head(path, 2**16) for path in paths[1:] if path.lower().endswith(".hdr"))
    sizes = dict(re.findall(rb"(?m)^\s*(samples|lines|bands)\s*=\s*(\d{1,12})", header.lower()))
    is_envi = bool(sizes) and has_header(paths, is_envi=True)
    return is_envi and os.path.getsize(paths[0]) >= math.prod(map(int, sizes.values()))
