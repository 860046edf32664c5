"""Read DVC's own `Stage` objects, so that nothing is parsed or hashed a second time."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

from dvc.dependency import ParamsDependency
from dvc.fs import localfs
from dvc.stage.exceptions import StageCmdFailedError
from dvc.stage.serialize import to_single_stage_lockfile
from dvc.utils.serialize import dumps_yaml
from dvc_data.hashfile.build import build
from dvc_data.hashfile.hash import hash_file

from dvc_iso_lineage.files import yaml12
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Hash
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.model.receipt import Change, ChangeKind
from dvc_iso_lineage.model.snapshot import Stage, same_value
from dvc_iso_lineage.project.dvcfiles import hashing, lock
from dvc_iso_lineage.project.dvcfiles.params import plain
from dvc_iso_lineage.project.dvcfiles.tracked import RawEntry, hash_of


class Held(NamedTuple):
    """What a dependency or an output held at one moment."""

    # DVC's `HashInfo`. For a params file, its value is the parameters.
    info: Any
    # DVC's list of a directory's files.
    tree: Any = None


def pipeline_of(stage: Any) -> str:
    return PurePath(stage.path_in_repo).as_posix()


def id_of(stage: Any) -> str:
    """DVC's `addressing` is from the current folder, and ours is from the root."""
    return layout.address(pipeline_of(stage), stage.name)


def wdir_of(stage: Any) -> str:
    return resolve(".", os.path.relpath(stage.wdir, stage.repo.root_dir))


def entry_of(stage: Any) -> Stage:
    """Give the stage as we will later read it from the lock."""
    data = to_single_stage_lockfile(stage)
    if params := data.get("params"):  # Dates and long numbers change on their way through YAML.
        data["params"] = yaml12.load(dumps_yaml(params).encode(), "dvc.lock")
    return lock.stage(data, pipeline_of(stage), stage.name, wdir_of(stage))


def exit_status(error: BaseException) -> int | None:
    """DVC's exception has the status only in its message."""
    match = isinstance(error, StageCmdFailedError) and re.search(r" (-?\d+)$", str(error))
    return int(match[1]) if match else None


def before_running(stage: Any, is_hashed: bool) -> tuple[list[Held | None], list[Change]]:
    """Give what each dependency holds, and the `persist` outputs that differ from the lock.

    DVC has just hashed the dependencies, unless the run is forced. Otherwise we hash the large ones
    through its saved hashes, which spares it that work after the run.
    """
    known = [_as_saved(dep) if is_hashed else _if_small(dep) for dep in stage.deps]
    deps = [held or _on_disk(dep) for dep, held in zip(stage.deps, known, strict=True)]
    kept = [(out, _on_disk(out)) for out in stage.outs if out.persist and out.hash_info]
    if kept or not all(known):
        stage.repo._reset()  # DVC has just done so, as the command may change .dvcignore.
    changes = (_change(ChangeKind.OUT, out, _as_saved(out), now) for out, now in kept)
    return deps, [*filter(None, changes)]


def persisting(stage: Any) -> dict[str, Any]:
    """Give the outputs that DVC does not delete before a run, by path."""
    return {resolve(wdir_of(stage), out.def_path): out for out in stage.outs if out.persist}


def md5_of(out: Any) -> str:
    return str(held.info.value) if (held := _on_disk(out)) else ""


def saved_md5(repo: Any, place: str) -> str:
    """Hash a file through DVC's saved hashes, so that it is read once, by DVC or by us."""
    return str(hash_file(place, localfs, "md5", repo.state)[1].value)


def changed_while_running(stage: Any, before: list[Held | None]) -> Iterator[Change]:
    """Compare with the hashes that DVC took after the run, which are those that it locks."""
    for dep, held in zip(stage.deps, before, strict=True):
        if not isinstance(dep, ParamsDependency):
            yield from filter(None, [_change(ChangeKind.DEP, dep, held, _as_saved(dep))])
        elif held and not same_value(plain(held.info.value), plain(dep.hash_info.value)):
            yield Change(ChangeKind.PARAMS, resolve(wdir_of(stage), dep.def_path))


def _as_saved(item: Any) -> Held:
    return Held(item.hash_info, item.obj if _is_directory(item.hash_info) else None)


def _is_directory(info: Any) -> bool:
    return isinstance(info.value, str) and info.value.endswith(".dir")


def _if_small(dep: Any) -> Held | None:
    """Reading a small file takes less time than having DVC open its saved hashes."""
    is_file = getattr(dep, "protocol", None) == "local" and os.path.isfile(dep.fs_path or "")
    if not is_file or isinstance(dep, ParamsDependency) or dep.hash_name != "md5":
        return None
    if (size := os.path.getsize(dep.fs_path)) >= hashing.LARGE_FILE:
        return None
    with open(dep.fs_path, "rb", buffering=0) as file:
        return Held(type(dep.hash_info)("md5", hashing.md5_in(file, size)))


def _on_disk(item: Any) -> Held | None:
    """What is remote stays unknown, because we never use the network."""
    if getattr(item, "protocol", None) != "local" or not item.fs_path or not item.exists:
        return None
    if isinstance(item, ParamsDependency):
        return Held(type(item.hash_info)("params", item.read_params()))
    where = item.local_cache, item.fs_path, item.fs, item.hash_name
    *_, built = build(*where, dry_run=True, ignore=item.dvcignore)
    return Held(built.hash_info, built if _is_directory(built.hash_info) else None)


def _change(kind: ChangeKind, item: Any, old: Held | None, new: Held | None) -> Change | None:
    if not (old and new and isinstance(old.info.value, str)) or old.info.value == new.info.value:
        return None
    if old.tree and new.tree and _files(item, old.tree) == _files(item, new.tree):
        return None
    path = resolve(wdir_of(item.stage), item.def_path)
    hashes = _hash(old.info, path), _hash(new.info, path)
    # Hashes of two kinds can differ although the content is the same.
    return Change(kind, path, *hashes) if old.info.name == new.info.name else None


def _files(directory: Any, tree: Any) -> dict[tuple[str, ...], str]:
    """Leave out what an honest run adds to a folder that it reads: bytecode and its own outputs."""
    own = tuple(out.fs_path + os.sep for out in directory.stage.outs)
    return {
        parts: info.value
        for parts, _, info in tree
        if "__pycache__" not in parts and not parts[-1].endswith(".pyc")
        if not os.path.join(directory.fs_path, *parts, "").startswith(own)
    }


def _hash(info: Any, path: str) -> Hash | None:
    name = info.name.removesuffix("-dos2unix")
    fields = {name: info.value} if name in RawEntry.__struct_fields__ else {}
    return hash_of(RawEntry(**fields), path, legacy=name != info.name)


def listings(stage: Any) -> dict[str, Iterator[tuple[str, str]]]:
    """Give the name and the MD5 of each file in each directory that a stage just used."""
    used = (*stage.deps, *stage.outs)
    held = ((item, _as_saved(item).tree) for item in used if item.hash_info.name == "md5")
    return {
        resolve(wdir_of(stage), item.def_path): (
            ("/".join(key), content.value) for key, _, content in tree
        )
        for item, tree in held
        if tree
    }
