"""Read each variable of a NetCDF file or a Zarr store as a grid."""

import hashlib
import json
import os
import posixpath
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from dvc_iso_lineage.diff.data.contents import Contents, Grid, Index, Spans, Table
from dvc_iso_lineage.geodata import files
from dvc_iso_lineage.geodata.cf.variables import Attributes, Dataset, Unplaceable, Variable, upwards
from dvc_iso_lineage.geodata.formats import ZARR, Format

# The attributes that place cells, whether a variable or a group has them.
_PLACING = re.compile(r"(?i)(?<![a-z])(crs|epsg|proj4?|projection)(?![a-z])|transform|^spatial[:_]")
_ZARR_METADATA = (*files.ZARR_FILES, ".zattrs", ".zmetadata")


@contextmanager
def opened(path: str, form: Format) -> Iterator[Contents]:
    reader = import_module(f"{files.__package__}.{form.reader}")
    with ExitStack() as stack:
        # The library leaves out a variable of a type that it lacks, and only warns of that.
        with warnings.catch_warnings(record=True, action="always") as warned:
            dataset = stack.enter_context(reader.opened(path))
        is_whole = form.name != "HDF5" and not any("skip" in str(w.message) for w in warned)
        is_whole &= form != ZARR or not any(_strays(path, dataset))
        places = {v.path: _described(v) for v in dataset.variables if v.is_axis and v.is_numeric}
        layers: dict[str, Grid | Table] = {}
        try:
            for variable in dataset.variables:
                if variable.array:
                    layers[variable.path[1:]] = _grid(variable, variable.array(), dataset, places)
        except Unplaceable:
            raise ValueError("it has an array in a codec that is not read") from None
        metadata = {
            posixpath.join(group, key)[1:]: value
            for group, attrs in dataset.groups.items()
            for key, value in _plain(attrs).items()
        }
        yield Contents(layers, metadata, () if is_whole else ("arrays",))


def _strays(store: str, dataset: Dataset) -> Iterator[str]:
    """List the files of a store that belong to none of its arrays."""
    arrays = {os.path.normpath(store + variable.path) for variable in dataset.variables}
    for folder, inner, names in os.walk(store):
        if folder in arrays:
            inner.clear()
        else:
            yield from (name for name in names if name not in _ZARR_METADATA)


def _plain(attrs: Attributes) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)

    return dict(json.loads(json.dumps(attrs, default=plain)))


def _described(axis: Variable) -> str:
    """Give a text that changes with any of an axis's coordinates."""
    md5 = hashlib.md5(usedforsecurity=False)
    for block in axis.blocks():
        md5.update(axis.values(block))
    ends = [f"{axis.values((at,)):.10g}" for at in (0, -1) if axis.shape[0]]
    return f"{' to '.join(ends)} {axis.text('units')}".strip() + f" ({md5.hexdigest()[:7]})"


def _grid(variable: Variable, array: Any, dataset: Dataset, places: dict[str, str]) -> Grid:
    if hasattr(array, "chunking"):  # NetCDF
        array.set_auto_chartostring(False)
        chunk = array.chunking() if isinstance(array.chunking(), list) else None
        if chunk:  # It would keep many megabytes for each variable, until the file is closed.
            array.set_var_chunk_cache(2**16)
        labels = getattr(array.datatype, "enum_dict", None)
    else:
        chunk, labels = array.chunks, None
    kind = "text" if array.dtype is str else np.dtype(array.dtype).name
    properties = _plain(variable.attrs) | {"type": kind, "labels": labels}
    properties["fill value"] = repr(variable.fill)
    own = [posixpath.basename(dim) for dim in variable.dims[: len(variable.shape)]]
    is_named = len({*own}) == len(variable.shape) and not any("#" in name for name in own)
    names = own if is_named else [f"dim_{at}" for at in range(len(variable.shape))]
    placing: dict[str, Any] = {"shape": ", ".join(map("{} {}".format, names, variable.shape))}
    axes = {dim: places[dim] for dim in variable.dims if dim in places and not variable.is_axis}
    placing |= {posixpath.basename(dim): text for dim, text in axes.items()}
    for group in reversed(upwards(variable.group)):
        attrs = _plain(dataset.groups.get(group, {}))
        placing |= {key: value for key, value in attrs.items() if _PLACING.search(key)}
    placing |= {key: properties.pop(key) for key in [*properties] if _PLACING.search(key)}
    placing |= {one.name: _plain(one.attrs) for one in dataset.named_by(variable, "grid_mapping")}
    return Grid(
        properties,
        placing,
        variable.shape,
        tuple(chunk or [1] * len(variable.shape)),
        partial(_read, variable, array),
        partial(
            _locate,
            names,
            [dataset.find(variable, d) if d in axes else None for d in variable.dims],
        ),
        lambda _: variable.packing,
    )


def _read(variable: Variable, array: Any, block: Index) -> tuple[Any, Any]:
    stored = np.atleast_1d(array[block or ...])
    if not stored.dtype.isnative:
        stored = stored.astype(stored.dtype.newbyteorder())
    if stored.dtype.kind not in "iuf":
        return stored, np.zeros(stored.shape, bool)
    stored, is_missing = variable.marked(stored)
    return stored, is_missing | (stored != stored)


def _locate(names: list[str], axes: list[Variable | None], block: Index) -> tuple[Spans, Spans]:
    ends = [[part.start, part.stop - 1] for part in block]
    box = {
        axis.name: sorted(float(axis.values((at,))) for at in places)
        for axis, places in zip(axes, ends, strict=False)
        if axis
    }
    return dict(zip(names, ends, strict=True)), box
