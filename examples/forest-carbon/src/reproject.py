"""Warp a grid to another reference system and cell size."""

import sys
from pathlib import Path

import rasterio
from rasterio import warp

source, output, crs, resolution, resampling = sys.argv[1:]
Path(output).parent.mkdir(exist_ok=True)
with rasterio.open(source) as old:
    transform, width, height = warp.calculate_default_transform(
        old.crs, crs, old.width, old.height, *old.bounds, resolution=float(resolution)
    )
    grid = {"crs": crs, "transform": transform, "width": width, "height": height}
    with rasterio.open(output, "w", **old.meta | grid) as new:
        method = warp.Resampling[resampling]
        warp.reproject(rasterio.band(old, 1), rasterio.band(new, 1), resampling=method)
