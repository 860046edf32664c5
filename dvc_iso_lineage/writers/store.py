"""Add a receipt or a disclosure. Its name comes from its content, so no two writers collide."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from dvc_iso_lineage.readers import git, store
from dvc_iso_lineage.writers import atomic


def add(root: Path, folder: str, items: Iterable[msgspec.Struct]) -> list[str]:
    paths = []
    for item in items:
        # A parameter can be NaN or infinite, which JSON has no number for.
        fields = json.loads(json.dumps(msgspec.to_builtins(item)), parse_constant=str)
        data = {"version": store.VERSION, **fields}
        paths.append(f"{folder}/{store.file_name(data)}")
        atomic.write(root / paths[-1], f"{json.dumps(data, indent=1)}\n".encode())
    keep_in_experiment(root, paths if len(paths) < 100 else [folder])
    return paths


def keep_in_experiment(root: Path, paths: list[str]) -> None:
    """An experiment keeps only the files that Git tracks, and its XML cites these."""
    if paths and "DVC_EXP_BASELINE_REV" in os.environ:
        git.ask(root, "add", "--", *paths)
