"""Measure the figures in docs/reference/performance.md. Usage: run.py [PART...]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import synthetic

from dvc_iso_lineage.files import store
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.project.snapshots import read_dvc_files

TOOL = "dvc-iso-lineage"
EMIT = f"{TOOL} emit -o emitted.xml"
FORMATS = "json html mermaid dot prov-json prov-n openlineage parquet".split()


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def cost(root: Path, command: str, times: int = 1, **env: str) -> Cost:
    """Give the median over whole processes, with their children."""
    costs = []
    for _ in range(times):
        with tempfile.TemporaryDirectory() as cold, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(
                command.split(),
                cwd=root,
                env={**os.environ, "DVC_NO_ANALYTICS": "1", "DVC_SITE_CACHE_DIR": cold, **env},
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            _, status, used = os.wait4(process.pid, 0)
            if status:
                errors.seek(0)
                sys.exit(f"`{command}` failed: {errors.read().decode()}")
            costs.append(
                (used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)
            )
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def project(scratch: Path, name: str, shape, levels=(1,)) -> Path:
    """Build it in a child: on Linux, ours would count towards the peak memory of later ones."""
    root = scratch / name
    if not root.exists():
        with ProcessPoolExecutor(1) as pool:
            for level in levels:
                pool.submit(synthetic.write, root, shape, level).result()
    return root


def emit(scratch: Path) -> None:
    for stages, times in ((10, 9), (1000, 3), (10_000, 1)):
        root = project(scratch, f"once{stages}", synthetic.scenes(stages))
        ours, dag = cost(root, EMIT, max(times, 3)), cost(root, "dvc dag --dot", times)
        ratio = dag.cpu / ours.cpu
        print(f"emit, {stages}: {ours.cpu:.2f} s, {ratio:.1f}x dvc dag, {ours.megabytes:.0f} MB")
    print(f"--help: {cost(scratch, f'{TOOL} --help', 9).wall:.3f} s")


def scale(scratch: Path) -> None:
    roots = [project(scratch, f"twice{n}", synthetic.scenes(n), (1, 2)) for n in (1000, 10_000)]
    exports = (f"export --format {form} -o exported.{form}" for form in FORMATS)
    for command in ("check", "trace mosaic", "diff HEAD~", "record -o record.xml", *exports):
        small, large = (cost(root, f"{TOOL} {command}").cpu for root in roots)
        print(f"{command}: {small:.1f} s at 1,000, {large:.1f} s at 10,000, {large / small:.1f}x")


def awkward(scratch: Path) -> None:
    root = project(scratch, "chain", synthetic.chain(5000), (1, 2))
    for command in ("emit -o -", "trace f5000", "diff HEAD~", "export --format html"):
        print(f"a chain 5,000 deep, {command}: {cost(root, f'{TOOL} {command}').cpu:.1f} s")

    root = project(scratch, "data", synthetic.scenes(10))
    print(f"emit, 10 stages: {cost(root, EMIT, 5).cpu:.2f} s")
    fill(root / "reference/terrain.tif", 200_000, 0)
    print(f"with 200,000 files in an input: {cost(root, EMIT, 5).cpu:.2f} s")
    stage = next(iter(read_dvc_files(Workspace(root)).stages.values()))
    store.add(root, layout.RECEIPTS, (synthetic.receipt(stage) for _ in range(5000)))
    print(f"and 5,000 old receipts: {cost(root, EMIT, 5).cpu:.2f} s")


def hashing(scratch: Path) -> None:
    for name, count, size in (("1 GiB", 1, 2**30), ("20,000 files", 20_000, 2000)):
        root = scratch / f"hashing{count}"
        fill(root / "data", count, size)
        (root / "dvc.yaml").write_text("stages: {s: {cmd: 'true', deps: [data]}, bare: {cmd: x}}")
        for command in ("init --no-scm", "config core.check_update false", "commit -f"):
            cost(root, f"dvc {command}", CI="1")
        ours, dvc = cost(root, f"{TOOL} check", 5), cost(root, "dvc status", 5)
        print(f"{name}: check {ours.wall:.2f} s, cold dvc status {dvc.wall:.2f} s")
    root = project(scratch, "once10", synthetic.scenes(10))
    (root / "warp.py").touch()
    added = cost(root, f"{TOOL} run -- true", 9, DVC_STAGE="warp@S00000").wall
    print(f"run adds {added:.2f} s")


def plugin(scratch: Path) -> None:
    stages = (f"s{n}: {{cmd: date +%N > {n}, deps: [raw], outs: ['{n}']}}" for n in range(25))
    text = "stages:\n" + "".join(f"  {stage}\n" for stage in stages)
    plain, wired = scratch / "plain", scratch / "wired"
    for root in (plain, wired):
        root.mkdir()
        (root / "dvc.yaml").write_text(text)
        (root / "raw").write_text("1")
        wire = [f"{TOOL} init"] if root == wired else []
        for command in ("git init", "dvc init", *wire, "dvc repro"):
            cost(root, command, CI="1")
    for command in ("dvc repro -f", "dvc repro"):
        pairs = ([cost(root, command, CI="1").cpu for root in (wired, plain)] for _ in range(9))
        print(f"{command}: {statistics.median(a / b for a, b in pairs):.2f}x DVC alone")
    starts = (
        subprocess.getoutput("python -X importtime -c pass 2>&1 | grep _dvc_iso") for _ in range(99)
    )
    print(f"the hook: {statistics.median(int(s.split('|')[1]) for s in starts) / 1000:.1f} ms")


def geodata(scratch: Path) -> None:
    config = """record: {identifier: a, title: B, abstract: C, language: eng, published: 2020,
      metadata_date: 2020, contact: {organisation: D, email: d@example.org}}"""
    inputs = [(synthetic.plots, "a.gpkg", count) for count in (10**4, 10**6)]
    inputs += [(synthetic.grid, "a.tif", side) for side in (100, 100_000)]
    for make, name, size in inputs:
        root = scratch / f"{make.__name__}-{size}"
        (root / layout.FOLDER).mkdir(parents=True)
        (root / layout.CONFIG).write_text(config)
        stage = f"{{cmd: make, outs: [{{{name}: {{cache: false}}}}]}}"
        (root / "dvc.yaml").write_text(f"stages: {{make: {stage}}}")
        with ProcessPoolExecutor(1) as pool:  # A child starts with its parent's peak memory.
            pool.submit(make, root / name, size).result()
        saved = {"CI": "1", "DVC_SITE_CACHE_DIR": str(root / "site")}
        for command in ("git init", "dvc init", "dvc commit -f"):
            cost(root, command, **saved)
        used = cost(root, f"{TOOL} record", **saved)
        print(f"record, {make.__name__} of {size:,}: {used.cpu:.1f} s, {used.megabytes:.0f} MB")


def fill(folder: Path, count: int, size: int) -> None:
    folder.mkdir(parents=True)
    for number in range(count):
        with (folder / str(number)).open("wb") as file:
            file.writelines(os.urandom(min(size, 2**20)) for _ in range(max(1, size >> 20)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (emit, scale, awkward, hashing, plugin, geodata)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))
