"""Read the values in a stage's small metrics files."""

import hashlib
from contextlib import suppress
from typing import Any

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.content import Entry, Values, leaves
from dvc_iso_lineage.project.dvcfiles import params
from dvc_iso_lineage.project.dvcfiles.cache import Cache

MAX_BYTES = 16 * 2**10
MAX_VALUES = 50


def read(tree: Tree, files: tuple[str, ...], outs: tuple[Entry, ...], cache: Cache) -> Values:
    """Read the locked version of each file, from the tree or else from DVC's cache."""
    small = (o for o in outs if o.path in files and (o.size or 0) <= MAX_BYTES)
    return {out.path: values for out in small if (values := _values(tree, out, cache))}


def _values(tree: Tree, out: Entry, cache: Cache) -> dict[str, Any]:
    with suppress(InputError):  # DVC lets any file be a metric, such as a CSV.
        content = tree.read(out.path) or b""
        if not _is_locked(content, out) and (cached := cache.file_of(out)):
            content = cached.read_bytes()
        if _is_locked(content, out):
            data = params.plain(params.parse(content, out.path))
            found = leaves(data) if isinstance(data, dict) else ()
            values = {key: value for key, value in found if not isinstance(value, (list, dict))}
            return dict([*values.items()][:MAX_VALUES])
    return {}


def _is_locked(content: bytes, out: Entry) -> bool:
    return hashlib.md5(content, usedforsecurity=False).hexdigest() == out.digest
