"""Sum the area and the biomass of a grid that is in metres and in tonnes a hectare."""

import json
import sys
from pathlib import Path

import rasterio

source, output = sys.argv[1:]
with rasterio.open(source) as grid:
    cells = grid.read(1, masked=True)
    hectares = grid.res[0] * grid.res[1] / 10_000
totals = {
    "area_ha": round(cells.count() * hectares),
    "biomass_t": round(cells.sum(dtype="float64") * hectares),
}
Path(output).write_bytes(json.dumps(totals).encode())
