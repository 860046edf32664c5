"""Pipelines too large or too odd to run, written straight into dvc.yaml and dvc.lock."""

import hashlib
import json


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
