"""Find the files that a dvc.yaml names outside its stages' dependencies, params and outputs."""

from collections.abc import Iterable, Iterator
from typing import Any

from dvc_iso_lineage.files import yaml12
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.paths import folder_of, resolve
from dvc_iso_lineage.model.snapshot import Definition


def files(tree: Tree, pipeline: str, stages: Iterable[Definition]) -> Iterator[str]:
    """Yield the files of `vars`, and those of the top-level lists. `stages` are the pipeline's."""
    document = yaml12.load(tree.read(pipeline) or b"", pipeline, typed=False) or {}
    plots = (each for item in _items(document, "plots") for each in _plotted(item))
    artifacts = (each.get("path") for each in _maps(document.get("artifacts")))
    listed = (*_items(document, "params"), *_items(document, "metrics"), *plots, *artifacts)
    for each in ("params.yaml", *_variables(document), *listed):
        if isinstance(each, str):
            yield resolve(folder_of(pipeline), each)
    bodies = document.get("stages") or {}
    for stage in stages:
        body = bodies.get(stage.name.partition("@")[0]) or {}
        for each in ("params.yaml", *_variables(body.get("do") or body)):
            yield resolve(stage.wdir, each)


def _variables(holder: dict[str, Any]) -> list[str]:
    """A colon after the file's name selects keys, and a map holds the values itself."""
    return [each.partition(":")[0] for each in _items(holder, "vars") if isinstance(each, str)]


def _plotted(item: Any) -> Iterator[Any]:
    """A plot is named after its file, or else its axes name the files."""
    yield from item if isinstance(item, dict) else [item]
    for options in _maps(item):
        yield options.get("template")
        yield from (file for axis in _maps(options) for file in axis)


def _items(holder: dict[str, Any], key: str) -> list[Any]:
    return found if isinstance(found := holder.get(key), list) else []


def _maps(value: Any) -> list[dict[str, Any]]:
    return [e for e in value.values() if isinstance(e, dict)] if isinstance(value, dict) else []
