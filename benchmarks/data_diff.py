"""Measure `diff --data` beside gdalcompare and datacompy.

gdalcompare.py must be on PATH, as Debian's python3-gdal puts it. `--peers` names a Python that has
datacompy, pandas, polars and pyarrow.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from run import TOOL, cost, in_child

SIDE, ROWS, PIECE = 10_000, 2_000_000, 250_000
DATACOMPY = """\
import sys, datacompy, {library} as frames
old, new = (getattr(frames, "read_" + name.split(".")[-1])(name) for name in sys.argv[1:])
print(datacompy.{name}Compare(old, new, join_columns="id").report())
"""


def raster(path: Path, scale: int, is_new: bool, change: str) -> None:
    import numpy as np
    import rasterio

    side = round(SIDE * scale**0.5)
    place = rasterio.Affine(10, 0, 4e6, 0, -10, 3e6)
    options = {"tiled": True, "compress": "deflate", "zlevel": 1, "bigtiff": "if_safer"}
    with rasterio.open(path, "w", "GTiff", side, side, 1, 3035, place, "float32", **options) as out:
        for top in range(0, side, 256):
            shape = min(256, side - top), side
            cells = np.random.default_rng(top).integers(0, 4000, shape).astype("f4") / 8
            if is_new and change == "one patch" and 2048 <= top < 3072:
                cells[:, 5000:6000] += 1
            elif is_new and change == "scattered":
                cells[::10, ::10] += 1
            out.write(cells, 1, window=((top, top + len(cells)), (0, side)))


def table(path: Path, scale: int, is_new: bool, change: str) -> None:
    import numpy as np
    import pyarrow
    from pyarrow import csv, parquet

    ids = np.arange(ROWS * scale)
    if is_new and change == "shuffled":
        np.random.default_rng(0).shuffle(ids)
    elif is_new and change == "rows removed":
        ids = np.delete(ids, np.arange(7, len(ids), len(ids) // 10))
    writer = None
    for some in np.array_split(ids, ROWS * scale // PIECE):
        is_changed = is_new & (some % (len(ids) // 100) == 0)
        rows = pyarrow.table(
            {
                "id": some,
                "station": np.char.add("station-", (some % 997).astype(str)),
                "day": np.datetime64("2020-01-01") + some % 1461,
                "flow": some * 7919 % 1_000_003 / 1000 + is_changed,
                "level": some * 104_729 % 99_991 / 100,
            }
        )
        kind = csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter
        writer = writer or kind(path, rows.schema)
        writer.write_table(rows)
    writer.close()


def project(root: Path, name: str, scale: int, change: str) -> None:
    """Commit two versions of one output. The peers read the copies `old` and `new`."""
    suffix = Path(name).suffix

    def sh(script: str) -> None:
        subprocess.run(script, shell=True, cwd=root, check=True, stdout=subprocess.DEVNULL)

    sh("git init -q -b main && dvc init -q && dvc config core.check_update false")
    sh("git config user.name Benchmark && git config user.email benchmark@example.org")
    for version in ("old", "new"):
        write = raster if suffix == ".tif" else table
        in_child(write, root / f"{version}{suffix}", scale, version == "new", change)
        stage = f"{{cmd: cp {version}{suffix} {name}, outs: [{name}]}}"
        (root / "dvc.yaml").write_text(f"stages: {{make: {stage}}}\n")
        sh(f"dvc repro -q && git add dvc.yaml dvc.lock && git commit -qm {version}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suffixes", nargs="*", default=["tif", "csv", "parquet"])
    parser.add_argument("--peers", metavar="PYTHON", help="default: measure only our command")
    parser.add_argument("--scale", type=int, default=1, help="how many times the cells and rows")
    parser.add_argument("--times", type=int, default=3)
    given = parser.parse_args()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.update(PATH=path, DVC_NO_ANALYTICS="1", CI="1")
    print("| Data | Change | Tool | CPU | Wall | Times our CPU | Peak memory |")
    for suffix in given.suffixes:
        files = f"old.{suffix} new.{suffix}"
        # gdalcompare exits with the number of differences.
        peers = {"gdalcompare": f"sh -c 'gdalcompare.py {files} | grep Differences'"}
        changes = ["one patch", "scattered"]
        if suffix != "tif":
            scripts = {n: DATACOMPY.format(library=n.lower(), name=n) for n in ("Pandas", "Polars")}
            peers = {
                f"datacompy, {name.lower()}": f"{given.peers} -c {shlex.quote(script)} {files}"
                for name, script in scripts.items()
            }
            changes = ["100 rows", "rows removed", "shuffled"]
        for change in changes:
            with tempfile.TemporaryDirectory() as folder:
                project(root := Path(folder), f"out.{suffix}", given.scale, change)
                tools = {TOOL: f"{TOOL} diff HEAD~ HEAD --data"} | (peers if given.peers else {})
                costs = {name: cost(root, command, given.times) for name, command in tools.items()}
                for name, (cpu, wall, megabytes) in costs.items():
                    figures = f"{cpu:.1f} s | {wall:.1f} s | {cpu / costs[TOOL].cpu:.1f}"
                    print(f"| {suffix} | {change} | {name} | {figures} | {megabytes:.0f} MB |")
                    sys.stdout.flush()


if __name__ == "__main__":
    main()
