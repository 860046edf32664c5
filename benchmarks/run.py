"""Measure the figures in docs/reference/performance.md."""

import argparse
import compileall
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import shapes
import synthetic
from lxml import etree

import dvc_iso_lineage
from dvc_iso_lineage.files import store
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.project.snapshots import read_dvc_files

TOOL = "dvc-iso-lineage"
EMIT = f"{TOOL} emit -o emitted.xml"
REPRO = {
    "nothing": "dvc repro",
    "one stage": "sh -c 'date +%N > raw/0 && dvc repro'",
    "every stage": "dvc repro -f",
}
FORMATS = "json html mermaid dot prov-json prov-n openlineage stac ro-crate parquet".split()


Job = tuple[Path, str]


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
                shlex.split(command),
                cwd=root,
                env={**os.environ, "DVC_SITE_CACHE_DIR": cold, **env},
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            _, status, used = os.wait4(process.pid, 0)
            is_finding = status == 1 << 8 and command.startswith(f"{TOOL} check")
            if status and not is_finding:
                errors.seek(0)
                sys.exit(f"`{command}` failed: {errors.read().decode()}")
            costs.append(
                (used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)
            )
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def side_by_side(quick: Job, slow: Job, times: int) -> tuple[Cost, Cost]:
    """Give the mean costs of two commands that take turns on one core, while each is repeated.

    A shared machine changes its speed from one second to the next. Run in this way, both commands
    meet the same changes, and their ratio repeats within a few percent.
    """
    core = {min(os.sched_getaffinity(0))}
    with ThreadPoolExecutor(2, initializer=partial(os.sched_setaffinity, 0, core)) as pool:
        slows = pool.submit(lambda: [cost(*slow) for _ in range(times)])
        quicks = [pool.submit(cost, *quick).result()]
        while not slows.done():
            quicks.append(pool.submit(cost, *quick).result())
    return mean(quicks), mean(slows.result())


def mean(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.mean, zip(*costs, strict=True)))


def without_waiting_for_the_disk() -> None:
    """Only for building: flushing each of 10,000 receipts would take a minute."""
    os.fsync = lambda _: None


def in_child(function, *arguments):
    """Build in a child: on Linux, our memory would count towards the peak of later processes."""
    with ProcessPoolExecutor(1, initializer=without_waiting_for_the_disk) as pool:
        return pool.submit(function, *arguments).result()


def project(scratch: Path, shape, count: int, commits: int = 1) -> Path:
    """Give a project with at least that many commits. The parts share them, to save time."""
    root = scratch / f"{shape.__name__}-{count}"
    for level in range(1, commits + 1):
        if not (done := scratch / f"{root.name}.{level}").exists():
            in_child(synthetic.write, root, shape, count, level)
            done.touch()
    return root


def emit(scratch: Path) -> None:
    for stages, times in ((10, 15), (1000, 3), (10_000, 1)):
        root = project(scratch, synthetic.scenes, stages)
        ours, dag = side_by_side((root, EMIT), (root, "dvc dag --dot"), times)
        ratio = dag.cpu / ours.cpu
        print(f"emit, {stages}: {ours.cpu:.2f} s, {ratio:.1f}x dvc dag, {ours.megabytes:.0f} MB")


def commands(scratch: Path) -> None:
    daily = ("check", "trace mosaic", "diff HEAD~")
    exports = (f"export --format {form} -o exported.{form}" for form in FORMATS)
    for stages, chosen in ((1000, (*daily, "record -o record.xml", *exports)), (10_000, daily)):
        root = project(scratch, synthetic.scenes, stages, 2)
        for command in chosen:
            print(f"{command}, {stages}: {cost(root, f'{TOOL} {command}').cpu:.1f} s")


def validate(scratch: Path) -> None:
    """xmllint applies only the XSD, and none of our further rules."""
    root, harvest = project(scratch, synthetic.scenes, 10), scratch / "harvest"
    cost(root, f"{TOOL} record -o record.xml")
    record = etree.parse(root / "record.xml")
    harvest.mkdir()
    for number in range(1000):
        record.find("{*}fileIdentifier/*").text = str(number)
        record.write(harvest / f"{number}.xml")
    schema = shlex.quote(subprocess.getoutput(f"{TOOL} schemas 19139"))
    xmllint = f"xmllint --nonet --noout --schema {schema} {' '.join(os.listdir(harvest))}"
    theirs, ours = side_by_side((harvest, xmllint), (harvest, f"{TOOL} validate ."), 9)
    size = (root / "record.xml").stat().st_size // 1000
    print(f"1,000 records of {size} kB: {ours.cpu:.2f} s, {ours.cpu / theirs.cpu:.2f}x xmllint")


def growth(scratch: Path) -> None:
    """Leave out the start-up, so that linear growth gives about 10, and quadratic up to 100."""

    def cpu(shape, count: int) -> float:
        root = scratch / f"{shape.__name__}-{count}"
        return cost(root, f"{TOOL} {in_child(shape, root, count)}").cpu

    for shape in shapes.ALL:
        start, large = cpu(shape, 2), cpu(shape, 3000)
        small = max(cpu(shape, 300) - start, start / 2)  # Any less is lost in the noise.
        print(f"{shape.__name__}: {large:.1f} s at 3,000, {(large - start) / small:.0f}x 300")


def awkward(scratch: Path) -> None:
    root = project(scratch, synthetic.chain, 5000, 2)
    for command in ("emit -o -", "trace f5000", "diff HEAD~", "export --format html"):
        print(f"a chain 5,000 deep, {command}: {cost(root, f'{TOOL} {command}').cpu:.1f} s")

    root = project(scratch / "apart", synthetic.scenes, 10)
    print(f"emit, 10 stages: {cost(root, EMIT, 5).cpu:.2f} s")
    fill(root / "reference/terrain.tif", 200_000, 0)
    print(f"with 200,000 files in an input: {cost(root, EMIT, 5).cpu:.2f} s")
    stage = next(iter(read_dvc_files(Workspace(root), Config()).stages.values()))
    store.add(root, layout.RECEIPTS, (synthetic.receipt(stage) for _ in range(5000)))
    print(f"and 5,000 old receipts: {cost(root, EMIT, 5).cpu:.2f} s")


def hashing(scratch: Path) -> None:
    for name, count, size in (("1 GiB", 1, 2**30), ("20,000 files", 20_000, 2000)):
        root = scratch / f"hashing{count}"
        fill(root / "data", count, size)
        (root / "dvc.yaml").write_text("stages: {s: {cmd: 'true', deps: [data]}, bare: {cmd: x}}")
        for command in ("init --no-scm", "config core.check_update false", "commit -f"):
            cost(root, f"dvc {command}")
        ours, dvc = cost(root, f"{TOOL} check", 3), cost(root, "dvc status", 3)
        print(f"{name}: check {ours.wall:.2f} s, cold dvc status {dvc.wall:.2f} s")
    root = project(scratch, synthetic.scenes, 10)
    (root / "warp.py").touch()
    added = cost(root, f"{TOOL} run -- true", 9, DVC_STAGE="warp@S00000").wall
    print(f"run adds {added:.2f} s")
    print(f"--help: {cost(scratch, f'{TOOL} --help', 9).wall:.2f} s")


def plugin(scratch: Path) -> None:
    """DVC rewrites its lock after each stage, so running all of a thousand takes too long."""
    for count, forced, times in ((25, "every stage", 8), (1000, "one stage", 1)):
        wired, plain = (scratch / f"{name}-{count}" for name in ("wired", "plain"))
        for root in (wired, plain):
            in_child(synthetic.runnable, root, count, root == wired)
        for command in (f"{TOOL} init", "dvc repro"):
            cost(wired, command)
        for runs in ("nothing", forced):
            command = REPRO[runs]
            alone, ours = side_by_side((plain, command), (wired, command), times)
            ratio = ours.cpu / alone.cpu
            print(f"{count} stages, {runs} runs: {ratio:.2f}x DVC alone ({alone.cpu:.1f} s)")
    starts = (
        subprocess.getoutput("python -X importtime -c pass 2>&1 | grep _dvc_iso") for _ in range(99)
    )
    print(f"the hook: {statistics.median(int(s.split('|')[1]) for s in starts) / 1000:.1f} ms")


def observing(scratch: Path) -> None:
    """Leave out what the plugin costs for each command, which a stage that does nothing shows."""
    grid = partial(in_child, synthetic.grid)
    stages = {
        "nothing": ("", None),
        "rasterio": (
            "import rasterio\nfor _ in range(80): rasterio.open('data').read().std()",
            lambda data: grid(data, 3000),
        ),
        "plain Python": ("sum(n * n for n in range(70_000_000))", None),
        "only deepcopy": (
            "import copy\nfor _ in range(6000): copy.deepcopy([[n] for n in range(300)])",
            None,
        ),
        "only reading 100,000 files": (
            "import glob\nfor name in glob.glob('data/*'): open(name, 'rb').read()",
            lambda data: fill(data, 100_000, 1000),
        ),
        "only reading 1 GiB": (
            "import hashlib\nhashlib.file_digest(open('data/0', 'rb'), 'md5')",
            lambda data: fill(data, 1, 2**30),
        ),
    }
    repro, fixed = f"env DVC_SITE_CACHE_DIR={scratch / 'site'} dvc repro -fs s", None
    for number, (name, (code, make)) in enumerate(stages.items()):
        alone, observed = roots = [scratch / f"{kind}-{number}" for kind in ("alone", "observed")]
        for root in roots:
            root.mkdir()
            (root / "s.py").write_text(code)
            (root / "dvc.yaml").write_text("stages:\n  s: {cmd: python s.py, deps: [s.py]}\n")
            (root / ".gitignore").write_text("/data\n")
            if make:
                make(root / "data")
            for command in ("git init", "dvc init", f"{TOOL} init")[: 2 + (root == observed)]:
                cost(root, command)
        first = cost(observed, repro).cpu
        cpu = [used.cpu for used in side_by_side((alone, repro), (observed, repro), 3)]
        fixed = fixed or cpu
        stage, with_us = (now - then for now, then in zip(cpu, fixed, strict=True))
        size = max(file.stat().st_size for file in (observed / layout.RECEIPTS).iterdir())
        print(f"{name}: {stage:.2f} s alone, {with_us:.2f} s observed, receipt of {size} bytes")
        print(f"  the whole command: {cpu[0]:.2f} s, {cpu[1]:.2f} s, and {first:.2f} s at first")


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
        in_child(make, root / name, size)
        saved = {"DVC_SITE_CACHE_DIR": str(root / "site")}
        for command in ("git init", "dvc init", "dvc commit -f"):
            cost(root, command, **saved)
        used = cost(root, f"{TOOL} record", **saved)
        print(f"record, {make.__name__} of {size:,}: {used.cpu:.1f} s, {used.megabytes:.0f} MB")


def fill(folder: Path, count: int, size: int) -> None:
    folder.mkdir(parents=True)
    for number in range(count):
        with (folder / str(number)).open("wb") as file:
            file.writelines(os.urandom(min(size, 2**20)) for _ in range(max(1, size >> 20)))


PARTS = {
    f.__name__: f
    for f in (emit, commands, validate, growth, awkward, hashing, plugin, observing, geodata)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    chosen = parser.parse_args().parts or PARTS
    if unknown := [name for name in chosen if name not in PARTS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(PARTS)}")
    os.environ.update(DVC_NO_ANALYTICS="1", CI="1")  # In CI, DVC does not look for updates.
    # An installed package has its bytecode, and a checkout may not.
    compileall.compile_dir(Path(dvc_iso_lineage.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen:
            began = time.perf_counter()
            PARTS[name](Path(folder))
            print(f"({name} took {time.perf_counter() - began:.0f} s)\n", flush=True)
