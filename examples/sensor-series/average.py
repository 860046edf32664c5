"""Average the series, taking the latest revision of each reading."""

import csv
import json
from pathlib import Path
from statistics import mean

rows = csv.DictReader(Path("series.csv").read_text().splitlines())
latest = {(row["time"], row["sensor"]): float(row["no2_ugm3"]) for row in rows}
average = {"average_no2_ugm3": round(mean(latest.values()), 2), "readings": len(latest)}
Path("average.json").write_text(json.dumps(average) + "\n")
