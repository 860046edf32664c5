"""Projects in which one thing is numerous. Each function writes one, and gives a command."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

import synthetic
from msgspec import structs

from dvc_iso_lineage.files import store
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, Sight
from dvc_iso_lineage.model.receipt import Disclosure
from dvc_iso_lineage.project.snapshots import read_dvc_files

EMIT = "emit -o -"


def md5(text: str) -> str:
    return hashlib.md5(text.encode()).hexdigest()


def entries(paths):
    return [{"path": path, "hash": "md5", "md5": md5(path)} for path in paths]


def save(root: Path, name: str, data) -> None:
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(json.dumps(data, indent=1))


def write(root: Path, stages, params=None, **config) -> None:
    """`stages` has the inputs and outputs of each stage, and `params` the values of some."""
    params, defined, locked = params or {}, {}, {}
    for name, (deps, outs) in stages.items():
        values = params.get(name, {})
        defined[name] = {"cmd": "make", "deps": deps, "outs": outs, "params": [*values]}
        locked[name] = {"cmd": "make", "deps": entries(deps), "outs": entries(outs)}
        locked[name] |= {"params": {"params.yaml": values}} if values else {}
    (root / ".dvc").mkdir(parents=True)
    save(root, "dvc.yaml", {"stages": defined})
    save(root, "dvc.lock", {"schema": "2.0", "stages": locked})
    save(root, "params.yaml", {k: v for values in params.values() for k, v in values.items()})
    save(root, layout.CONFIG, config)


def scenes(count: int, folder: str = "raw") -> list[str]:
    return [f"{folder}/{n}/scene.tif" for n in range(count)]


def one_each(count: int, folder: str = "raw"):
    return {f"s{n}": ([path], [f"out/{n}.tif"]) for n, path in enumerate(scenes(count, folder))}


def secrets(root, count):
    stages = one_each(count)
    write(root, stages, {name: {f"{name}_password": md5(name)[:14]} for name in stages})
    return EMIT


def names_masked_alike(root, count):
    write(root, one_each(count), mask={"patterns": [r"raw/\d+"]})
    return EMIT


def described_sources(root, count):
    write(root, one_each(count), sources={path: {"title": "A scene"} for path in scenes(count)})
    return EMIT


def wildcard_sources(root, count):
    write(root, one_each(count), sources={f"*/{n}/*": {"licence": "MIT"} for n in range(count)})
    return EMIT


def required_stages(root, count):
    write(root, one_each(count), require={"stages": [*one_each(count)], "commit": True})
    return EMIT


def deliverables(root, count):
    write(root, one_each(count), deliverables=[f"out/{n}.tif" for n in range(2 * count)])
    return "check"


def targets(root, count):
    write(root, one_each(count))
    return " ".join([EMIT, *one_each(count)])


def disclosures(root, count):
    write(root, one_each(count, "/home/field"))
    about = {"code": "undeclared-source", "reason": "Drawn by hand", "bound_to": md5("lapsed")}
    subjects = scenes(count, "/home/***")
    made = (Disclosure(subject=subject, time=datetime.now(UTC), **about) for subject in subjects)
    store.add(root, layout.DISCLOSURES, made)
    return EMIT


def files_of_a_folder(root, count):
    write(root, {"cut": ([], ["raw"]), "join": (scenes(count), ["mosaic.tif"])})
    return "check"


def files_of_a_versioned_folder(root, count):
    """With a version-aware remote, the lock lists a folder's files. Each stage reads one."""
    write(root, {"cut": ([], ["raw"])} | one_each(count))
    lock = json.loads((root / "dvc.lock").read_text())
    listed = [{"relpath": scene.removeprefix("raw/"), "md5": md5(scene)} for scene in scenes(count)]
    lock["stages"]["cut"]["outs"] = [{"path": "raw", "hash": "md5", "files": listed}]
    save(root, "dvc.lock", lock)
    return EMIT


def files_noted_in_a_receipt(root, count):
    write(root, {"cut": ([], ["raw"]), **one_each(count)})
    cut = read_dvc_files(Workspace(root), Config()).stages["cut"]
    files = (Entry(p.removeprefix("raw/"), Hash(HashKind.MD5, md5(p))) for p in scenes(count))
    noted = structs.replace(cut.outs[0], files=(*files,))
    store.add(
        root, layout.RECEIPTS, [structs.replace(synthetic.receipt(cut), directories=(noted,))]
    )
    return EMIT


def undeclared_links(root, count):
    def seen(*paths):
        return tuple(Entry(p, Hash(HashKind.MD5, md5(p)), undeclared=Sight.SEEN) for p in paths)

    write(root, one_each(count))
    runs = map(synthetic.receipt, read_dvc_files(Workspace(root), Config()).stages.values())
    observed = (
        structs.replace(run, read=seen(f"side/{n}", f"{n}.csv"), written=seen(f"side/{n + 1}"))
        for n, run in enumerate(runs)
    )
    store.add(root, layout.RECEIPTS, observed)
    return "check"


def dvc_files(root, count):
    write(root, one_each(count))
    for path in scenes(count):
        save(root, f"{path}.dvc", {"outs": [entries([path])[0] | {"path": "scene.tif"}]})
    return "check"


def pipelines(root, count):
    write(root, one_each(1))
    for n in range(count):
        save(root, f"p{n}/dvc.yaml", {"stages": {"s": {"cmd": "make", "outs": ["a"]}}})
        locked = {"s": {"cmd": "make", "outs": entries(["a"])}}
        save(root, f"p{n}/dvc.lock", {"schema": "2.0", "stages": locked})
    return "check"


def old_run_of_a_wide_stage(root, count):
    write(root, {"cut": ([], scenes(count)), "join": (scenes(count), ["mosaic.tif"])})
    cut, join = map(synthetic.receipt, read_dvc_files(Workspace(root), Config()).stages.values())
    store.add(root, layout.RECEIPTS, [cut, structs.replace(join, signature=md5("older"))])
    return f"trace --run {join.id}"


ALL = (
    secrets,
    names_masked_alike,
    described_sources,
    wildcard_sources,
    required_stages,
    deliverables,
    targets,
    disclosures,
    files_of_a_folder,
    files_of_a_versioned_folder,
    files_noted_in_a_receipt,
    undeclared_links,
    dvc_files,
    pipelines,
    old_run_of_a_wide_stage,
)
