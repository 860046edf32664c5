"""Write each district's carbon as a map and as a table, and the total as a metric."""

import json
import sys
from pathlib import Path

import numpy as np
import pyogrio
from pyogrio import raw

districts, build, results = map(Path, sys.argv[1:])
layer, _, outlines, (names, forest_types) = raw.read(districts)
factors = json.loads((build / "factors.json").read_bytes())
zones = [json.loads((build / f"{name}.json").read_bytes()) for name in names]
areas = np.array([zone["area_ha"] for zone in zones])
biomass = np.array([zone["biomass_t"] for zone in zones])
carbon = (biomass * [factors[each] for each in forest_types]).round().astype("int64")

results.mkdir(exist_ok=True)
# A GeoPackage holds the time of writing, which would give every run a new hash.
pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z"})
raw.write(
    results / "carbon.gpkg",
    outlines,
    [names, areas, carbon],
    ["name", "area_ha", "tco2e"],
    geometry_type="Polygon",
    crs=layer["crs"],
)

lines = ["# Forest carbon (synthetic data)", "", "| District | ha | tCO2e |", "|---|--:|--:|"]
lines += ["| {} | {:,} | {:,} |".format(*row) for row in zip(names, areas, carbon, strict=True)]
(results / "report.md").write_bytes("\n".join([*lines, ""]).encode())
metrics = {"total_tco2e": int(carbon.sum()), "area_ha": int(areas.sum())}
(results / "metrics.json").write_bytes(f"{json.dumps(metrics, indent=2)}\n".encode())
