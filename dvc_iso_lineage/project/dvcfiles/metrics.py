"""Read the values in a stage's small metrics files."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files.trees import Tree, contents
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, Values, leaves
from dvc_iso_lineage.model.paths import PathIndex, folder_of, resolve, within
from dvc_iso_lineage.project.dvcfiles import dvc_internals, dvc_templates, params
from dvc_iso_lineage.project.dvcfiles.hashing import Cache, md5_of

MAX_BYTES = 16 * 2**10
# In one directory output.
MAX_FILES = 50


def listed(
    pipeline: str, paths: list[str], variables: list[Any], load: Callable[[str], Any]
) -> list[str]:
    """Resolve a dvc.yaml's top-level `metrics`, which may use its variables."""
    if any("${" in path for path in paths):
        # As a stage's commands, because every DVC that we allow expands those.
        document = {"vars": variables, "stages": {"metrics": {"cmd": paths}}}
        with suppress(InputError):  # The lineage does not depend on them.
            ((_, _, body),) = dvc_templates.expand(pipeline, document, load, dict)
            paths = [*map(str, body["cmd"])]
    return [resolve(folder_of(pipeline), path) for path in paths]


def read(tree: Tree, files: tuple[str, ...], outs: tuple[Entry, ...], cache: Cache) -> Values:
    """Read the locked version of each file, from the tree or else from DVC's cache."""
    wanted = (out for out in outs if out.path in files)
    return {out.path: values for out in wanted if (values := _values(tree, out, cache))}


def in_folders(tree: Tree, files: tuple[str, ...], outs: tuple[Entry, ...], cache: Cache) -> Values:
    """Read the metrics files that are inside directory outputs."""
    wanted, by_file = PathIndex.of(files), {}
    for out in outs:
        if out.is_directory and wanted.overlapping(out.path):
            md5s = _listing(tree, out, cache)
            paths = {f"{out.path}/{name}": md5 for name, md5 in sorted(md5s.items())}
            for path in [*filter(wanted.holding, paths)][:MAX_FILES]:
                if values := _values(tree, Entry(path, Hash(HashKind.MD5, paths[path])), cache):
                    by_file[path] = values
    return by_file


def _listing(tree: Tree, out: Entry, cache: Cache) -> dict[str, str]:
    """Give the md5 of each file in the locked version of a directory, if that can be known."""
    with suppress(InputError):
        if (cached := cache.listing(out)) is not None:
            return cached
        if out.size is not None and out.size <= MAX_FILES * MAX_BYTES:  # Git may hold it.
            files = islice(contents(tree, out.path), out.nfiles)
            md5s = {within(out.path, path): md5_of(content) for path, content in files}
            if md5s and dvc_internals.directory_md5(md5s.items()) == out.digest:
                return md5s
    return {}


def is_at_hand(tree: Tree, out: Entry, cache: Cache) -> bool:
    """Say whether an output's locked version can be read, whether or not it has values."""
    if out.is_directory:
        return bool(_listing(tree, out, cache))
    return _locked(tree, out, cache) is not None


def _locked(tree: Tree, out: Entry, cache: Cache) -> bytes | None:
    if (out.size or 0) > MAX_BYTES:
        return None
    with suppress(InputError):
        content = tree.read(out.path) or b""
        if md5_of(content) != out.digest and (cached := cache.file_of(out)):
            with cached.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        if len(content) <= MAX_BYTES and md5_of(content) == out.digest:
            return content
    return None


def _values(tree: Tree, out: Entry, cache: Cache) -> dict[str, Any]:
    with suppress(InputError):  # DVC lets any file be a metric, such as a CSV.
        if content := _locked(tree, out, cache):
            return _parsed(content, out.path)
    return {}


def in_tree(tree: Tree, path: str) -> dict[str, Any]:
    """Read a file as the tree has it, whether or not that is the locked version."""
    with suppress(InputError):
        if len(content := tree.read(path) or b"") <= MAX_BYTES:
            return _parsed(content, path)
    return {}


def _parsed(content: bytes, path: str) -> dict[str, Any]:
    data = params.plain(params.parse(content, path))
    pairs = leaves(data) if isinstance(data, dict) else ()
    return {key: _as_stored(value) for key, value in pairs if not isinstance(value, (list, dict))}


def _as_stored(value: Any) -> Any:
    """A receipt holds NaN as text, and the file's own NaN must not look like a change from it."""
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value
