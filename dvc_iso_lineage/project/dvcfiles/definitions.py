"""Read dvc.yaml."""

import json
import re
from collections.abc import Iterable, Iterator, Set
from functools import cache
from typing import Any

from msgspec import Struct

from dvc_iso_lineage.files import as_typed, yaml12
from dvc_iso_lineage.files.trees import Tree, Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.paths import PathIndex, folder_of, resolve
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.model.wiring import unwrapped
from dvc_iso_lineage.project.dvcfiles import dvc_internals, dvc_templates
from dvc_iso_lineage.project.dvcfiles.lock import commands_of
from dvc_iso_lineage.project.dvcfiles.metrics import listed as listed_metrics
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles, plain

# --- Find the files that a dvc.yaml names outside its stages' dependencies, params and outputs.


def mentioned_files(tree: Tree, pipeline: str, stages: Iterable[Definition]) -> Iterator[str]:
    """Yield the files of `vars`, and those of the top-level lists. `stages` are the pipeline's."""
    document = yaml12.load(tree.read(pipeline) or b"", pipeline, typed=False) or {}
    plots = (plotted for item in _items(document, "plots") for plotted in _plotted(item))
    artifacts = (artifact.get("path") for artifact in _maps(document.get("artifacts")))
    listed = (*_items(document, "params"), *_items(document, "metrics"), *plots, *artifacts)
    for name in ("params.yaml", *_variables(document), *listed):
        if isinstance(name, str):
            yield resolve(folder_of(pipeline), name)
    bodies = document.get("stages") or {}
    for stage in stages:
        body = bodies.get(stage.name.partition("@")[0]) or {}
        for name in ("params.yaml", *_variables(body.get("do") or body)):
            yield resolve(stage.wdir, name)


def _variables(holder: dict[str, Any]) -> list[str]:
    """A colon after the file's name selects keys, and a map holds the values itself."""
    return [item.partition(":")[0] for item in _items(holder, "vars") if isinstance(item, str)]


def _plotted(item: Any) -> Iterator[Any]:
    """A plot is named after its file, or else its axes name the files."""
    yield from item if isinstance(item, dict) else [item]
    for options in _maps(item):
        yield options.get("template")
        yield from (file for axis in _maps(options) for file in axis)


def _items(holder: dict[str, Any], key: str) -> list[Any]:
    return items if isinstance(items := holder.get(key), list) else []


def _maps(value: Any) -> list[dict[str, Any]]:
    return (
        [item for item in value.values() if isinstance(item, dict)]
        if isinstance(value, dict)
        else []
    )


# --- Read dvc.yaml, for the list of stages and for the facts about them that the lock lacks.

REMEDY = "Mend it so that `dvc stage list` works."

_EXPRESSION = re.compile(r"(?<!\\)\$\{([^{}\n]{1,500})\}")
_STEER_EXPANSION = ("foreach", "do", "matrix", "vars", "wdir")
_Paths = list[str | dict[str, Any]]


class _File(Struct):
    stages: dict[Any, dict[str, Any]] | None = None
    vars: list[Any] | None = None
    metrics: list[str] | None = None


class _Stage(Struct):
    cmd: str | list[Any]
    wdir: str | int = "."
    deps: list[str | int] = []
    outs: _Paths = []
    metrics: _Paths = []
    plots: _Paths = []
    params: list[str | dict[str, list[str | int] | None]] = []
    frozen: bool = False
    always_changed: bool = False
    desc: str | int | float | None = None
    meta: Any = None
    # `_split` adds the fields below. `expressions` are the ${...} whose values it appended to
    # `cmd`. `by_line` says that `cmd` was a single string before that.
    expressions: list[str] = []
    by_line: bool = False
    template: tuple[str, ...] | None = None
    items_of: str | None = None


class _Stages(Struct):
    stages: dict[str, _Stage]


def read(
    tree: Tree, pipeline: str, params: ParamsFiles, only: str | None = None
) -> list[Definition] | None:
    """Return the stages of a dvc.yaml, or just the stage `only`, or None if there is no file."""
    content = tree.read(pipeline)
    if content is None:
        return None
    file = as_typed.convert(yaml12.load(content, pipeline) or {}, _File, content, pipeline, REMEDY)
    stages, templates, fixed = {}, {}, {}
    for name, body in (file.stages or {}).items():
        if only and only.partition("@")[0] != str(name):
            continue
        if "foreach" in body or "matrix" in body or "${" in repr(body):
            templates[str(name)], fixed[str(name)] = _split(body)
        else:
            stages[str(name)] = body
    if templates:
        document = {"vars": file.vars or [], "stages": templates}
        parsing = cache(lambda: _parsing(tree))
        expanded = dvc_templates.expand(pipeline, document, params.load, parsing, only)
        stages |= {name: fixed[group] | body for group, name, body in expanded}

    typed = as_typed.convert({"stages": stages}, _Stages, content, pipeline, REMEDY).stages
    listed = listed_metrics(pipeline, file.metrics or [], file.vars or [], params.load)
    metrics = PathIndex.of(listed) if file.metrics else None
    places = {str(name): place for place, name in enumerate(file.stages or {})}
    names = sorted(typed, key=lambda name: places.get(name, places.get(name.partition("@")[0], 0)))
    return [_definition(pipeline, name, typed[name], metrics) for name in names]


def _split(
    body: dict[str, Any], fixed_by_name: Set[str] = frozenset({"item", "key"})
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Split a stage into the part that DVC must expand and the fixed rest.

    DVC copies all that it is given for each member of a group, so it is given only that part.
    """
    if isinstance(body.get("do"), dict):
        # The items of a map that comes from a params file can change, while their names stay.
        listed = _EXPRESSION.fullmatch(str(body.get("foreach")))
        template, fixed = _split(body["do"], {"key"} if listed else fixed_by_name)
        fixed |= {"items_of": listed and listed[1]}
        return body | {"do": template}, fixed
    template = {k: v for k, v in body.items() if k in _STEER_EXPANSION or "${" in repr(v)}
    fixed = {key: value for key, value in body.items() if key not in template}
    if "cmd" in body:
        # Append each ${...} to the commands, so that DVC returns its value too.
        used = json.dumps([body.get(key) for key in ("cmd", "deps", "outs")], ensure_ascii=False)
        names = sorted(set(_EXPRESSION.findall(used)) - fixed_by_name)
        is_list = isinstance(body["cmd"], list)
        commands = body["cmd"] if is_list else [body["cmd"]]
        template["cmd"] = [*commands, *(f"${{{name}}}" for name in names)]
        written = unwrapped(tuple(map(str, commands)))
        fixed |= {"expressions": names, "by_line": not is_list, "template": written}
    return template, fixed


def _parsing(tree: Tree) -> dict[str, str]:
    """Ask DVC for the settings that decide how a map is spelled out in a command."""
    committed = None if isinstance(tree, Workspace) else tree.read(".dvc/config") or b""
    settings = dvc_internals.config(tree.root, committed)["parsing"]
    return {key: str(value).lower() for key, value in settings.items()}


def _definition(
    pipeline: str, name: str, stage: _Stage, listed: PathIndex[str] | None
) -> Definition:
    wdir = resolve(folder_of(pipeline), str(stage.wdir))
    cmd, variables = stage.cmd, {}
    if isinstance(cmd, list):
        split = len(cmd) - len(stage.expressions)
        variables = dict(zip(stage.expressions, map(plain, cmd[split:]), strict=True))
        cmd = str(cmd[0]) if stage.by_line else [str(command) for command in cmd[:split]]
    written = [*stage.outs, *stage.metrics, *stage.plots]
    outs = _paths(written, wdir)
    metrics = set(_paths(stage.metrics, wdir))
    if listed:
        metrics.update(path for out in outs for path in listed.within(out))
        metrics.update(out for out in outs if listed.holding(out))
    return Definition(
        id=layout.address(pipeline, name),
        pipeline=pipeline,
        name=name,
        wdir=wdir,
        commands=commands_of(cmd),
        deps=tuple(sorted({resolve(wdir, str(path)) for path in stage.deps})),
        outs=outs,
        metrics=tuple(sorted(metrics)),
        uncached=_paths(_flagged(written, "cache", False), wdir) if metrics else (),
        persist=_paths(_flagged(written, "persist", True), wdir),
        params=_params(stage, wdir),
        variables=variables,
        template=stage.template,
        items_of=stage.items_of,
        desc=None if stage.desc is None else str(stage.desc),
        meta=stage.meta,
        frozen=stage.frozen,
        always_changed=stage.always_changed,
    )


def _paths(items: _Paths, wdir: str) -> tuple[str, ...]:
    if not items:
        return ()
    paths = [path for item in items for path in ([item] if isinstance(item, str) else item)]
    return tuple(sorted({resolve(wdir, path) for path in paths}))


def _flagged(items: _Paths, flag: str, value: bool) -> _Paths:
    flagged = [pair for item in items if isinstance(item, dict) for pair in item.items()]
    return [path for path, flags in flagged if isinstance(flags, dict) and flags.get(flag) == value]


def _params(stage: _Stage, wdir: str) -> dict[str, tuple[str, ...]]:
    keys: dict[str, list[str]] = {}
    whole = set()
    for item in stage.params:
        if isinstance(item, str):
            keys.setdefault(resolve(wdir, "params.yaml"), []).append(item)
            continue
        for file, names in item.items():
            keys.setdefault(resolve(wdir, file), []).extend(map(str, names or ()))
            if not names:
                whole.add(resolve(wdir, file))
    return {file: () if file in whole else tuple(names) for file, names in keys.items()}
