"""dvc.lock, as DVC 1, 2 and 3 write it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from msgspec import Struct, convert

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import shapes, yaml12
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Values
from dvc_iso_lineage.model.lineage import Origin
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.model.snapshot import Stage, Tracked
from dvc_iso_lineage.project.dvcfiles import lock_text
from dvc_iso_lineage.project.dvcfiles.entries import RawDataset, RawEntry, entry
from dvc_iso_lineage.project.dvcfiles.params import plain

REMEDY = "Restore it with `git checkout`, or delete it and run `dvc repro`."

_ReadEntry = Callable[[RawEntry, str], Entry]


class _Stage(Struct, forbid_unknown_fields=True):
    cmd: str | list[str]
    deps: list[RawEntry] = []
    outs: list[RawEntry] = []
    params: dict[str, dict[Any, Any] | None] = {}


class _Lock(Struct):
    schema: str
    stages: dict[str, _Stage] | None = None


class _Pins(Struct):
    datasets: list[RawDataset] | None = None


def commands_of(cmd: str | list[str]) -> tuple[str, ...]:
    """Split `cmd` into commands. DVC runs each line of a string as a separate command."""
    lines = cmd if isinstance(cmd, list) else cmd.splitlines()
    return tuple(line.strip() for line in lines if line.strip())


def read(
    content: bytes, pipeline: str, wdir_of: Callable[[str], str]
) -> tuple[list[Stage], dict[str, Origin]]:
    """Return the lock's stages, and the origin of each of its ds:// dependencies."""
    stages, datasets = [], {}
    lines: dict[Any, int] = {}
    shared = cache(entry)  # Most files are named by several stages.
    values: dict[tuple[str, str], Values] = {}  # And the members of a group have the same params.
    for name, raw in sorted(_parse(content, layout.lock_of(pipeline), lines).items()):
        line = lines.get(name)
        if not all(each.path for each in (*raw.deps, *raw.outs)):
            raise InputError(layout.lock_of(pipeline), "has an entry with no path", REMEDY, line)
        wdir = wdir_of(name)
        if (key := (wdir, repr(raw.params))) not in values:
            values[key] = _params(raw, wdir)
        stages.append(_stage(raw, pipeline, name, wdir, values[key], line, shared))
        for dep in raw.deps:
            if dep.dataset and dep.dataset.url:
                datasets[dep.path] = Origin(dep.dataset.url, dep.dataset.path)
    return stages, datasets


def pins(content: bytes, pipeline: str) -> list[Tracked]:
    """Give the version to which the lock now pins each dataset."""
    file = layout.lock_of(pipeline)
    found = shapes.convert(yaml12.load(content, file, typed="params"), _Pins, content, file, REMEDY)
    raws = (RawEntry(f"ds://{each.name}", dataset=each) for each in found.datasets or ())
    return [Tracked(file, entry(raw, ".")) for raw in raws]


def stage(data: dict[str, Any], pipeline: str, name: str, wdir: str) -> Stage:
    """Read one entry that is already parsed."""
    raw = convert(data, _Stage, strict=False)
    return _stage(raw, pipeline, name, wdir, _params(raw, wdir), None, entry)


def _params(raw: _Stage, wdir: str) -> Values:
    return {resolve(wdir, file): plain(keys or {}) for file, keys in raw.params.items()}


def _stage(
    raw: _Stage,
    pipeline: str,
    name: str,
    wdir: str,
    params: Values,
    line: int | None,
    read: _ReadEntry,
) -> Stage:
    deps, outs = _entries(raw.deps, wdir, read), _entries(raw.outs, wdir, read)
    address = layout.address(pipeline, name)
    return Stage(address, pipeline, commands_of(raw.cmd), deps, outs, params, line)


def _parse(content: bytes, file: str, lines: dict[Any, int]) -> dict[str, _Stage]:
    data = lock_text.load(content, file, lines) or {}
    if data in ({}, {"stages": {}}, {"stages": None}):
        return {}
    if isinstance(data, dict) and "schema" not in data:  # DVC 1
        return shapes.convert(data, dict[str, _Stage], content, file, REMEDY)
    lock = shapes.convert(data, _Lock, content, file, REMEDY)
    if lock.schema != "2.0":
        line = shapes.line_of(content, ["schema"])
        raise InputError(file, f"has the schema {lock.schema}", "Upgrade dvc-iso-lineage.", line)
    return lock.stages or {}


def _entries(raws: list[RawEntry], wdir: str, read: _ReadEntry) -> tuple[Entry, ...]:
    found = {(each := read(raw, wdir)).path: each for raw in raws}
    return tuple([found[path] for path in sorted(found)])
