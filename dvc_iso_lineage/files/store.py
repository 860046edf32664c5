"""Stored facts, such as receipts. Each is a JSON file that is named by a digest of its content.

Two branches therefore never write different content to one name, and damage is noticed.
"""

import hashlib
import json
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.content import strict_json
from dvc_iso_lineage.model.snapshot import digest

Stored = TypeVar("Stored", bound=msgspec.Struct)

_in_order = msgspec.json.Encoder(order="sorted").encode


def _version(shape: type[msgspec.Struct]) -> int:
    """A later format only adds fields, so a file of any format up to this one can be read."""
    return getattr(shape, "FORMAT", 1)


def file_name(data: Any) -> str:
    """Name a file by its data and not its bytes, so that line endings and formatters do no harm."""
    return f"{digest(data)[:20]}.json"


def names(tree: Tree, folder: str) -> list[str]:
    return [n for n in tree.list(folder).files if n.endswith(".json") and not n.startswith(".")]


def read_all(
    tree: Tree, folder: str, shape: type[Stored], known: Container[str] = ()
) -> dict[str, Stored]:
    """Read the files of a folder by name, except those that are already known."""
    found = {}
    for name in (each for each in names(tree, folder) if each not in known):
        # Another DVC command may have withdrawn it since the folder was listed.
        if (content := tree.read(path := f"{folder}/{name}")) is not None:
            found[name] = _converted(content, path, shape)
    return found


def read(tree: Tree, path: str, shape: type[Stored]) -> Stored:
    return _converted(tree.read(path) or b"", path, shape)


def _converted(content: bytes, path: str, shape: type[Stored]) -> Stored:
    try:
        data, is_whole = _parse(content, path.rpartition("/")[2])
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > _version(shape):
            cause = f"has format version {version}, and this release reads {_version(shape)}"
            raise InputError(path, cause, "Upgrade dvc-iso-lineage.")
        if not (isinstance(version, int) and version > 0 and is_whole):
            raise ValueError("its content does not match its name")
        if "version" not in shape.__struct_fields__:
            del data["version"]
        return msgspec.convert(data, shape)
    except (ValueError, RecursionError) as error:
        remedy = "These files are never edited: restore it with `git checkout`."
        raise InputError(path, f"is damaged: {error}", remedy) from None


def _parse(content: bytes, name: str) -> tuple[Any, bool]:
    """Give a file's data, and whether that is what the file is named after."""
    # msgspec is four times as fast, but spells some numbers and letters differently.
    with suppress(ValueError):
        data = msgspec.json.decode(content)
        if name == f"{hashlib.sha256(_in_order(data)).hexdigest()[:20]}.json":
            return data, True
    data = json.loads(content)
    return data, name == file_name(data)


def file_of(item: msgspec.Struct) -> tuple[str, bytes]:
    """Give the name and the content of an item's file."""
    data = {"version": _version(type(item)), **strict_json(item)}
    return file_name(data), f"{json.dumps(data, indent=1)}\n".encode()


def add(root: Path, folder: str, items: Iterable[msgspec.Struct]) -> list[str]:
    """Write each item to its own file, and give the paths from `root`."""
    files = {f"{folder}/{name}": content for name, content in map(file_of, items)}
    atomic.write_all({root / path: content for path, content in files.items()})
    return [*files]
