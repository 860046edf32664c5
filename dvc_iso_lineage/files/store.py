"""Receipts and disclosures: JSON files that are named by a digest of what they say."""

import json
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.snapshot import digest

Stored = TypeVar("Stored", bound=msgspec.Struct)

VERSION = 1


def file_name(data: Any) -> str:
    """Name a file by its data, not its bytes: line endings and formatters then change nothing."""
    return f"{digest(data)[:20]}.json"


def read_all(
    tree: Tree, folder: str, shape: type[Stored], known: Container[str] = ()
) -> dict[str, Stored]:
    """Read a folder's files by name, but for those that are known."""
    names = (n for n in tree.list(folder).files if n.endswith(".json") and not n.startswith("."))
    return {name: _read(tree, folder, name, shape) for name in names if name not in known}


def _read(tree: Tree, folder: str, name: str, shape: type[Stored]) -> Stored:
    path = f"{folder}/{name}"
    try:
        data = json.loads(tree.read(path) or b"")
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > VERSION:
            cause = f"has format version {version}, and this release reads {VERSION}"
            raise InputError(path, cause, "Upgrade dvc-iso-lineage.")
        if version != VERSION or file_name(data) != name:
            raise ValueError("its content does not match its name")
        del data["version"]
        return msgspec.convert(data, shape)
    except (ValueError, RecursionError) as error:
        remedy = "These files are never edited: restore it with `git checkout`."
        raise InputError(path, f"is damaged: {error}", remedy) from None


def add(root: Path, folder: str, items: Iterable[msgspec.Struct]) -> list[str]:
    paths = []
    for item in items:
        # A parameter can be NaN or infinite, which JSON has no number for.
        fields = json.loads(json.dumps(msgspec.to_builtins(item)), parse_constant=str)
        data = {"version": VERSION, **fields}
        paths.append(f"{folder}/{file_name(data)}")
        atomic.write(root / paths[-1], f"{json.dumps(data, indent=1)}\n".encode())
    return paths
