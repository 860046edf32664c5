"""NetCDF, in which each variable is a grid of its own."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import rasterio

from dvc_iso_lineage.geodata import rasters
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.model.geodata import Geodata

ERRORS = rasters.ERRORS


def read(path: str, form: Format) -> list[Geodata]:
    grids = rasters.grids(path, form, in_parts=True)
    return [part for grid in grids for part in rasters.placed(grid, partial(_is_transposed, path))]


def _is_transposed(path: str, grid: Any, x: Sequence[float], y: Sequence[float]) -> bool:
    """Say whether x is really the latitude. GDAL always takes a variable's last dimension for x."""
    names = rasters.axes(grid, rasters.NORTH)
    if not names:
        return False
    with rasterio.open(f'NETCDF:"{path}":{names[0]}', driver="netCDF") as axis:
        if 1 not in axis.shape:
            return False
        latitudes = axis.read(1) * axis.scales[0] + axis.offsets[0]

    def misfit(edges: Sequence[float], cells: int) -> float:
        half = (max(edges) - min(edges)) / cells / 2
        ends = abs(min(edges) + half - latitudes.min()) + abs(max(edges) - half - latitudes.max())
        return float(ends + abs(cells - latitudes.size))

    return misfit(x, grid.width) < misfit(y, grid.height)
