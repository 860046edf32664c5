"""Cut one district out of a grid."""

import json
import sys
from pathlib import Path

import rasterio
from rasterio import mask, warp

source, districts, name, output = sys.argv[1:]
features = json.loads(Path(districts).read_bytes())["features"]
outline = next(each["geometry"] for each in features if each["properties"]["name"] == name)
with rasterio.open(source) as whole:
    outline = warp.transform_geom("EPSG:4326", whole.crs, outline)
    cells, transform = mask.mask(whole, [outline], crop=True)
    grid = {"transform": transform, "height": cells.shape[1], "width": cells.shape[2]}
    with rasterio.open(output, "w", **whole.meta | grid) as part:
        part.write(cells)
