"""Pipelines too large or too odd to run, written straight into dvc.yaml and dvc.lock."""

import hashlib
import json
import random


def entry(path):
    return {"path": path, "hash": "md5", "md5": hashlib.md5(path.encode()).hexdigest()}


def write(project, uses, outputs=None):
    """`uses` maps each stage to its inputs. A stage writes NAME.out, unless `outputs` says."""
    defined, locked = {}, {}
    for name, deps in uses.items():
        out = (outputs or {}).get(name, f"{name}.out")
        locked[name] = {"cmd": "make", "deps": [*map(entry, deps)], "outs": [entry(out)]}
        group, _, key = name.partition("@")
        if key:
            do = {"cmd": "make", "deps": ["${item.dep}"], "outs": ["${item.out}"]}
            members = defined.setdefault(group, {"foreach": {}, "do": do})["foreach"]
            members[key] = {"dep": deps[0], "out": out}
        else:
            defined[name] = {"cmd": "make", "deps": deps, "outs": [out]}
    lock = {"schema": "2.0", "stages": locked}
    return project.write(
        {"dvc.yaml": json.dumps({"stages": defined}), "dvc.lock": json.dumps(lock)}
    )


def chain(length):
    """Every stage also reads one source, so that arrows pass many rows."""
    return {f"s{n}": ["grid.csv", f"s{n - 1}.out" if n else "raw.csv"] for n in range(length)}


def tiles(count):
    return (
        {f"warp@{n}": [f"raw/{n}.tif"] for n in range(count)}
        | {f"mask@{n}": [f"warp@{n}.out"] for n in range(count)}
        | {"mosaic": [f"mask@{n}.out" for n in range(count)]}
    )


def paper(figures):
    """Many analyses with a source each and shared settings feed one paper, so layers are wide."""
    uses = {"bounds": ["limits.csv"]}
    for n in range(figures):
        uses[f"analyse-{n}"] = ["bounds.out", f"measurements/campaign-{n}/all_the_readings.csv"]
        uses[f"plot-{n}"] = ["bounds.out", f"analyse-{n}.out"]
    return uses | {"paper": [f"plot-{n}.out" for n in range(figures)], "aside": ["notes.txt"]}


def tangle(count, seed):
    """Each stage reads up to three earlier outputs or sources, chosen at random."""
    chance = random.Random(seed)
    files, uses = [f"raw{n}.csv" for n in range(5)], {}
    for n in range(count):
        uses[f"s{n}"] = chance.sample(files, chance.randint(0, 3))
        files.append(f"s{n}.out")
    return uses


def define(project, uses):
    """Define stages, or redefine them, and leave the lock as it is."""
    pipeline = json.loads(project.read("dvc.yaml"))
    for name, deps in uses.items():
        pipeline["stages"][name] = {"cmd": "make", "deps": deps, "outs": [f"{name}.out"]}
    return project.write({"dvc.yaml": json.dumps(pipeline)})


def outdate(project, stage):
    """Make a stage have read another version of its first input."""
    lock = json.loads(project.read("dvc.lock"))
    lock["stages"][stage]["deps"][0]["md5"] = "0" * 32
    return project.write({"dvc.lock": json.dumps(lock)})
