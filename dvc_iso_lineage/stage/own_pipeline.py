"""metadata/dvc.yaml, which holds our stages. docs/data-teams.md says why they are wired so."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
import yaml

from dvc_iso_lineage.files import atomic, yaml12
from dvc_iso_lineage.graph.own import AS_STAGE
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.snapshot import Snapshot, Wiring
from dvc_iso_lineage.stage import ordering

HEADER = "# Written by dvc-iso-lineage, which keeps it up to date. Do not edit.\n"

_ANCHOR_TEXT = b"DVC orders the lineage stages by this file."
_WAIT = "echo The pipeline has run."


def anchor(name: str) -> str:
    """Give the file that the stage in the user's pipeline depends on. It never changes."""
    return layout.ANCHOR + name.removeprefix("lineage")


def files(root: Path, snapshot: Snapshot, wirings: dict[str, Wiring]) -> dict[str, bytes]:
    """Give the pipeline, and the anchors that are not there yet."""
    stages: dict[str, Any] = {}
    for name, wiring in sorted(wirings.items()):
        order, marker = ordering.of(snapshot, wiring.pipeline), f"{anchor(name)}.order"
        stages[f"{name}-order"] = _stage(_WAIT, order.final_outputs, [marker])
        deps = [*map(layout.lock_of, order.pipelines), layout.CONFIG, marker]
        stages[name] = _stage(f"{AS_STAGE} {name}", deps, [wiring.output, anchor(name)])
        stages[name]["meta"] = _literal(msgspec.to_builtins(wiring))
    anchors = (anchor(name) + suffix for name in wirings for suffix in ("", ".order"))
    absent = {path: _ANCHOR_TEXT for path in anchors if not (root / path).exists()}
    return absent | {layout.PIPELINE: HEADER.encode() + _dump({"stages": stages})}


def refresh(root: Path, snapshot: Snapshot, name: str) -> None:
    """Follow the pipeline's final outputs, from within the running stage `name`."""
    fresh = files(root, snapshot, snapshot.wirings)
    before = yaml12.load((root / layout.PIPELINE).read_bytes(), layout.PIPELINE)["stages"]
    after = yaml12.load(fresh[layout.PIPELINE], layout.PIPELINE)["stages"]
    if before == after:
        del fresh[layout.PIPELINE]  # Its line endings may be Git's doing.
    for path, content in fresh.items():
        atomic.write(root / path, content)
    if before.get(f"{name}-order") != after[f"{name}-order"]:
        _lock_order(root, snapshot, name)


def _lock_order(root: Path, snapshot: Snapshot, name: str) -> None:
    """Lock the waiting stage with the hashes that DVC recorded, so that one run settles it.

    This is why there are two stages: DVC locks the running one with the list it began with.
    """
    locked = {out.path: out for stage in snapshot.stages.values() for out in stage.outs}
    paths = ordering.of(snapshot, snapshot.wirings[name].pipeline).final_outputs
    marker = (root / f"{anchor(name)}.order").read_bytes()
    md5 = hashlib.md5(marker, usedforsecurity=False).hexdigest()
    file = layout.lock_of(layout.PIPELINE)
    if not (root / file).exists() or not all(path in locked for path in paths):
        return  # A stage has yet to run, and DVC will come back to ours after it.
    lock = yaml12.load((root / file).read_bytes(), file)
    lock["stages"][f"{name}-order"] = {
        "cmd": _WAIT,
        "deps": [_dependency(locked[path]) for path in paths],
        "outs": [{"path": f"{anchor(name)}.order", "hash": "md5", "md5": md5, "size": len(marker)}],
    }
    atomic.write(root / file, _dump(lock))


def _dependency(entry: Entry) -> dict[str, Any]:
    kind = None if entry.hash and entry.hash.is_legacy else "md5"
    fields = {
        "path": entry.path,
        "hash": kind,
        "md5": entry.digest,
        "size": entry.size,
        "nfiles": entry.nfiles,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _stage(cmd: str, deps: list[str], outs: list[str]) -> dict[str, Any]:
    # `persist` stops DVC from deleting the last good XML before a run that then fails.
    kept = [{path: {"cache": False, "persist": True}} for path in _literal(outs)]
    return {"wdir": "..", "cmd": cmd, "deps": _literal(deps), "outs": kept}


def _literal(value: Any) -> Any:
    """Keep DVC from expanding a ${...} in a path."""
    if isinstance(value, dict):
        return {key: _literal(item) for key, item in value.items()}
    return value.replace("${", r"\${") if isinstance(value, str) else [*map(_literal, value)]


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # PyYAML quotes by the rules of YAML 1.1, and DVC would read a hash like 12e3 as a number.
        style = "'" if data[:1] in "0123456789+-" else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def _dump(data: Any) -> bytes:
    return yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**16
    ).encode()
