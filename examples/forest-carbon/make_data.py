"""Generate the synthetic sources, and print their paths. They describe no real forest."""

import json
from pathlib import Path

import numpy as np
import rasterio

BIOMASS, DISTRICTS = "data/biomass.tif", "data/districts.geojson"
# Each district's forest type and corners, anticlockwise, in longitude and latitude.
ZONES = {
    "north": ("conifer", [(-3.78, 56.74), (-3.52, 56.73), (-3.54, 56.79), (-3.75, 56.78)]),
    "centre": ("mixed", [(-3.77, 56.67), (-3.53, 56.68), (-3.52, 56.73), (-3.78, 56.74)]),
    "south": ("broadleaf", [(-3.74, 56.61), (-3.56, 56.62), (-3.53, 56.68), (-3.77, 56.67)]),
}

# Tonnes a hectare. Whole numbers only, so that every machine makes the same values.
row, column = np.indices((100, 150))
biomass = 40 + 3 * abs(row % 40 - 20) + 2 * abs(column % 60 - 30) + (row * column) % 23
grid = rasterio.Affine(0.002, 0, -3.8, 0, -0.002, 56.8)
with rasterio.open(BIOMASS, "w", "GTiff", 150, 100, 1, "EPSG:4326", grid, "float32", -1) as raster:
    raster.write(biomass, 1)

features = [
    {
        "type": "Feature",
        "properties": {"name": name, "forest_type": forest_type},
        "geometry": {"type": "Polygon", "coordinates": [[*corners, corners[0]]]},
    }
    for name, (forest_type, corners) in ZONES.items()
]
Path(DISTRICTS).write_bytes(
    json.dumps({"type": "FeatureCollection", "features": features}).encode()
)
print(BIOMASS, DISTRICTS, sep="\n")
