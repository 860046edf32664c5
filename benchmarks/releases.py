"""Measure `release` and `verify` beside `cp` and `sha512sum`, for docs/reference/performance.md."""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from run import TOOL, cost

PIPELINE = "stages: {make: {cmd: python make.py, deps: [make.py], outs: [{out: {cache: false}}]}}"
CONFIG = """\
record:
  {identifier: a, title: A, abstract: Made up, language: eng, published: 2020, licence: MIT,
   contact: {organisation: D, email: d@example.org}, topics: [biota], bbox: [0, 0, 1, 1],
   keep_fresh: true}
"""
MAKE = """\
import os
block = os.urandom(min({size}, 2**20))
for n in range({count}):
    os.makedirs(f"out/{{n // 500}}", exist_ok=True)
    with open(f"out/{{n // 500}}/{{n}}.bin", "wb") as file:
        file.writelines([block] * ({size} // len(block)))
"""
BY_HAND = "cp -r out ../copy && cd ../copy && find . -type f -exec sha512sum {} + > ../sums"
COMMANDS = {
    "cp, sha512sum": f"sh -c '{BY_HAND}'",
    "release": f"{TOOL} release 1 -o ../bag",
    "sha512sum -c": "sh -c 'cd ../bag && sha512sum --quiet -c manifest-sha512.txt'",
    "verify": f"{TOOL} verify ../bag",
}


def measure(count: int, size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch, "project")).joinpath("metadata").mkdir(parents=True)
        (root / "dvc.yaml").write_text(PIPELINE)
        (root / "make.py").write_text(MAKE.format(count=count, size=size))
        (root / "metadata/lineage.yaml").write_text(CONFIG)
        (root / ".gitignore").write_text("/out\n")
        commit = "git -c user.name=b -c user.email=b@example.org commit -qm made"
        script = f"git init -q && dvc init -q && {TOOL} init && dvc repro -q && git add -A"
        subprocess.run(
            f"{script} && {commit}", shell=True, cwd=root, check=True, capture_output=True
        )
        print(f"{count:,} files of {size:,} bytes")
        for name, command in COMMANDS.items():
            os.sync()
            cpu, wall, megabytes = cost(root, command)
            print(f"  {name:<14}{wall:7.2f} s {cpu:7.2f} s of CPU {megabytes:5.0f} MB", flush=True)
            shutil.rmtree(root / "../copy", ignore_errors=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mebibytes", type=int, default=2048, help="The size of the large file.")
    measure(1, parser.parse_args().mebibytes * 2**20)
    measure(20_000, 2**14)
