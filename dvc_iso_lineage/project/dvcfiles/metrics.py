"""Values from a stage's small metrics files."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.content import Entry, Values, leaves
from dvc_iso_lineage.project.dvcfiles import cache, params

MAX_BYTES = 16 * 2**10
MAX_VALUES = 50


def read(tree: Tree, files: tuple[str, ...], outs: tuple[Entry, ...], root: Path) -> Values:
    """Read the very bytes that an output's hash is of, from the tree or from DVC's cache."""
    small = (o for o in outs if o.path in files and (o.size or 0) <= MAX_BYTES)
    return {out.path: values for out in small if (values := _values(tree, out, root))}


def _values(tree: Tree, out: Entry, root: Path) -> dict[str, Any]:
    with suppress(InputError):  # DVC lets any file be a metric, such as a CSV.
        cached = cache.file_of(root, out)
        content = cached.read_bytes() if cached else tree.read(out.path) or b""
        if hashlib.md5(content, usedforsecurity=False).hexdigest() == out.digest:
            data = params.plain(params.parse(content, out.path))
            found = leaves(data) if isinstance(data, dict) else ()
            values = {key: value for key, value in found if not isinstance(value, (list, dict))}
            return dict([*values.items()][:MAX_VALUES])
    return {}
