"""NetCDF, and HDF5, which the NetCDF library opens too."""

import math
import os
import posixpath
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import netCDF4
import numpy as np

from dvc_iso_lineage.geodata.cf import reading
from dvc_iso_lineage.geodata.cf.variables import Attributes, Dataset, Index, Variable, unnamed
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata

# netCDF4 picks among these by what it was doing when the library failed.
ERRORS = (OSError, RuntimeError, AttributeError, IndexError, ValueError)

# The library is not safe for threads, and netCDF4 lets them run while it reads.
_LOCK = threading.RLock()


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    with warnings.catch_warnings(action="ignore"), opened(path) as dataset:
        return reading.read(dataset)


@contextmanager
def opened(path: str) -> Iterator[Dataset]:
    # The library would fetch a path that looks like a URL, which an absolute one never does.
    with _LOCK, netCDF4.Dataset(os.path.abspath(path)) as root:
        root.set_auto_maskandscale(False)
        groups = list(_groups(root))
        variables = [
            variable
            for group in groups
            for stored in group.variables.values()
            for variable in _variables(group.path, stored)
        ]
        attrs = {group.path: _attributes(group) for group in groups}
        yield Dataset(tuple(variables), attrs)


def _groups(group: Any) -> Iterator[Any]:
    yield group
    for child in group.groups.values():
        yield from _groups(child)


def _attributes(owner: Any) -> Attributes:
    attributes = {}
    for key in owner.ncattrs():
        with suppress(KeyError, AttributeError):  # HDF5 has types that NetCDF lacks.
            attributes[key] = owner.getncattr(key)
    # Outside NetCDF, these names are as often written with a capital.
    return {
        key.lower(): attributes[key] for key in ("Units", "Long_Name") if key in attributes
    } | attributes


def _variables(group: str, stored: Any) -> Iterator[Variable]:
    """View a variable, or each column of an HDF5 table."""
    path, shape = posixpath.join(group, stored.name), tuple(stored.shape)
    dims = tuple(
        unnamed(size)
        if dim.name.startswith("phony_dim_")
        else posixpath.join(dim.group().path, dim.name)
        for dim, size in zip(stored.get_dims(), shape, strict=True)
    )
    dtype: Any = np.dtype(object if isinstance(stored.datatype, netCDF4.VLType) else stored.dtype)
    for field in dtype.names or ():
        load = partial(_load, stored, field)
        yield Variable(f"{path}/{field}", dims, shape, {}, dtype[field].kind in "iuf", load)
    is_numeric = dtype.kind in "iuf"
    # Any value of a byte may be data.
    has_fill = is_numeric and dtype.itemsize > 1
    fill = float(netCDF4.default_fillvals.get(dtype.str[1:], math.nan)) if has_fill else math.nan
    load = partial(_load, stored, None)
    yield Variable(path, dims, shape, _attributes(stored), is_numeric, load, fill, lambda: stored)


def _load(stored: Any, field: str | None, index: Index) -> Any:
    values = stored[index or ...]
    return values[field] if field else values
