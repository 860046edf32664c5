"""Append each calibrated value that the series lacks. No row is ever changed."""

import csv
import os
from pathlib import Path

COLUMNS = ["time", "sensor", "no2_ugm3", "revision", "run_id", "code_version"]
SERIES = Path("series.csv")


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


calibration = {row["sensor"]: row for row in rows(Path("data/calibration.csv"))}
series = rows(SERIES)
latest = {(row["time"], row["sensor"]): row for row in series}

for reading in rows(Path("data/readings.csv")):
    line = calibration[reading["sensor"]]
    value = f"{float(line['gain']) * float(reading['millivolts']) + float(line['offset']):.2f}"
    before = latest.get((reading["time"], reading["sensor"]))
    if not before or before["no2_ugm3"] != value:
        revision = int(before["revision"]) + 1 if before else 1
        stamps = os.environ["LINEAGE_RUN_ID"], os.environ["LINEAGE_CODE_VERSION"]
        fields = reading["time"], reading["sensor"], value, revision, *stamps
        series.append(dict(zip(COLUMNS, fields, strict=True)))

with SERIES.open("w", newline="") as file:
    writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(series)
