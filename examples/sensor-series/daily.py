"""Give each sensor's mean for each day, taking the latest revision of each reading."""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import mean

days = defaultdict(dict)
for row in csv.DictReader(Path("series.csv").read_text().splitlines()):
    days[row["time"][:10], row["sensor"]][row["time"]] = float(row["no2_ugm3"])
lines = [f"{day},{sensor},{mean(hours.values()):.2f}\n" for (day, sensor), hours in days.items()]
Path("daily.csv").write_text("".join(["day,sensor,mean_no2_ugm3\n", *sorted(lines)]))
