"""Give the tonnes of carbon dioxide that a tonne of biomass above ground stands for."""

import csv
import json
import sys
from pathlib import Path

CO2_PER_CARBON = 44 / 12

source, output = sys.argv[1:]
factors = {}
with open(source, encoding="utf-8-sig", newline="") as table:
    for row in csv.DictReader(table):
        carbon = (1 + float(row["root_to_shoot"])) * float(row["carbon_fraction"])
        factors[row["forest_type"]] = round(carbon * CO2_PER_CARBON, 4)
Path(output).parent.mkdir(exist_ok=True)
Path(output).write_bytes(json.dumps(factors).encode())
