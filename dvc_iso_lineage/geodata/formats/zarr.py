"""Zarr 2 and 3. We read the metadata ourselves, so that zarr opens only arrays we have checked."""

import base64
import html
import json
import math
import posixpath
import re
import struct
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from lzma import LZMAError
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import zarr
from zarr.storage import LocalStore

from dvc_iso_lineage.geodata.cf import geozarr, reading
from dvc_iso_lineage.geodata.cf.variables import (
    Dataset,
    Index,
    Unplaceable,
    Variable,
    numbers,
    unnamed,
    upwards,
)
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata

# Metadata of the wrong shape, and each codec's way to refuse a chunk.
ERRORS = (
    *(OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
    *(RuntimeError, EOFError, zlib.error, LZMAError),
)

# These only turn bytes into numbers or text. Others, such as pickle, can run code from the store.
_CODECS = frozenset(
    """adler32 astype bitround blosc bytes bz2 crc32 crc32c delta fixedscaleoffset fletcher32 gzip
    lz4 lzma quantize sharding_indexed shuffle transpose vlen-bytes vlen-utf8 zlib
    zstd""".split()
)


class _Node(NamedTuple):
    folder: Path
    version: Any
    # The metadata of an array, or None for a group.
    array: dict[str, Any] | None
    attrs: dict[str, Any]


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    with warnings.catch_warnings(action="ignore"), opened(path) as dataset:
        return reading.read(dataset)


@contextmanager
def opened(path: str) -> Iterator[Dataset]:
    nodes = dict(_nodes(Path(path).absolute(), "/"))
    variables = [_variable(name, node, nodes) for name, node in nodes.items() if node.array]
    groups = {name: node.attrs for name, node in nodes.items() if not node.array}
    groups["/"] = _beside(Path(path)) | groups.get("/", {})
    variables = [geozarr.inheriting(variable, groups) for variable in variables]
    yield Dataset(tuple(variables), groups)


def _beside(folder: Path) -> dict[str, Any]:
    """GDAL writes the reference system of an array of several bands in a file of its own."""
    path = folder / "pam.aux.xml"
    definitions = (
        set(re.findall(r"<SRS[^<>]*>([^<]+)", path.read_text("utf-8"))) if path.is_file() else ()
    )
    return {"crs_wkt": html.unescape(*definitions)} if len(definitions) == 1 else {}


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _nodes(folder: Path, name: str) -> Iterator[tuple[str, _Node]]:
    """Walk the groups. Consolidated metadata is only a copy, which may be stale."""
    if meta := _json(folder / "zarr.json"):
        array = meta if meta["node_type"] == "array" else None
        node = _Node(folder, 3, array, dict(meta.get("attributes") or {}))
    else:
        node = _Node(folder, 2, _json(folder / ".zarray") or None, _json(folder / ".zattrs"))
    yield name, node
    for child in () if node.array else sorted(folder.iterdir()):
        if child.is_dir() and not child.is_symlink():
            yield from _nodes(child, posixpath.join(name, child.name))


def _variable(path: str, node: _Node, nodes: dict[str, _Node]) -> Variable:
    meta, attrs = node.array or {}, dict(node.attrs)
    shape = tuple(int(size) for size in meta["shape"])
    names = meta.get("dimension_names") or attrs.get("_ARRAY_DIMENSIONS") or [None] * len(shape)
    dims = tuple(
        _dimension(posixpath.dirname(path), name, nodes) if name else unnamed(size)
        for name, size in zip(names, shape, strict=False)
    )
    kind = _kind(meta)
    if kind == "M":
        attrs["units"] = "seconds since 1970-01-01"
    with suppress(ValueError, struct.error):  # In Zarr 3, xarray writes a float's bytes.
        if isinstance(mark := attrs.get("_FillValue"), str):
            (attrs["_FillValue"],) = struct.unpack("<d", base64.b64decode(mark))
    # Zero is the fill value of every array that was given none, and is a good coordinate.
    fill = float(numbers(meta, "fill_value")[:1].sum()) or math.nan
    array = cache(partial(_array, node))
    return Variable(path, dims, shape, attrs, kind in "iufM", partial(_load, array), fill, array)


def _dimension(group: str, name: str, nodes: dict[str, _Node]) -> str:
    """A dimension belongs to the nearest group that has an array of its name."""
    paths = [posixpath.join(group, name) for group in upwards(group)]
    return next((path for path in paths if path in nodes), paths[0])


def _kind(meta: dict[str, Any]) -> str:
    """Give NumPy's letter for the type, which is "O" if NumPy does not know it."""
    given = meta.get("data_type", meta.get("dtype"))
    name = given.get("name") if isinstance(given, dict) else given
    try:
        return np.dtype(str(name).removeprefix("numpy.")).kind
    except (TypeError, ValueError, SyntaxError):
        return "O"


def _are_plain(codecs: Any) -> bool:
    for codec in codecs or ():
        given = codec if isinstance(codec, dict) else {"name": codec}
        settings = given.get("configuration") or {}
        # Zarr 2 says "id", and a codec of Zarr 3 may pass one on in its settings.
        names = [
            codec[key] for codec in (given, settings) for key in ("name", "id") if key in codec
        ]
        if not names or not {str(name).removeprefix("numcodecs.") for name in names} <= _CODECS:
            return False
        types = [v for codec in (given, settings) for k, v in codec.items() if k.endswith("type")]
        if any(_kind({"dtype": dtype}) not in "iuf" for dtype in types if dtype):
            return False
        if not (_are_plain(settings.get("codecs")) and _are_plain(settings.get("index_codecs"))):
            return False
    return True


def _array(node: _Node) -> Any:
    meta = node.array or {}
    compressors = [meta["compressor"]] if meta.get("compressor") else []
    if not all(map(_are_plain, (meta.get("codecs"), meta.get("filters"), compressors))):
        raise Unplaceable("has coordinates in a codec that is not read")
    store = LocalStore(node.folder, read_only=True)
    return zarr.open_array(store, mode="r", zarr_format=node.version)


def _load(array: Callable[[], Any], index: Index) -> Any:
    values = np.asarray(array()[index or ...])
    return values.astype("M8[s]").astype("i8") if values.dtype.kind == "M" else values
