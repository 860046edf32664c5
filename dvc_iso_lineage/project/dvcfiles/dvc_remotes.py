"""Ask DVC's remotes what they hold. Nothing is downloaded but the lists of directories."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from dvc_iso_lineage.project.dvcfiles.dvc_internals import message_of


def holdings(root: Path, paths: Collection[str]) -> dict[str, bool | str]:
    """Say of each output of a .dvc file whether its remote has it all, or why that is unknown."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    answers: dict[str, bool | str] = {}
    by_remote: dict[tuple[str | None, str], dict[str, Any]] = {}
    try:
        with Repo(str(root)) as repo:
            for out in repo.index.outs:
                if (path := Path(os.path.relpath(out.fs_path, root)).as_posix()) in paths:
                    by_remote.setdefault((out.remote, out.hash_name), {})[path] = out
            for (remote, hash_name), outs in by_remote.items():
                answers |= _ask(repo, remote, hash_name, outs)
    except DvcException as error:
        return dict.fromkeys(paths, message_of(error))
    return answers


def _ask(
    repo: Any, remote: str | None, hash_name: str, outs: dict[str, Any]
) -> dict[str, bool | str]:
    if not (remote or repo.config["remote"]):
        return dict.fromkeys(outs, False)
    try:
        store = repo.cloud.get_remote_odb(remote, "status --cloud", hash_name)
        there = {*store.oids_exist({out.hash_info.value for out in outs.values()} - {None})}
        # `dvc status --cloud` takes a directory's list as proof of its files, which may be gone.
        wanted = {
            path: {*_files(store, out)}
            for path, out in outs.items()
            if out.hash_info.value in there
        }
        there.update(store.oids_exist(set().union(*wanted.values()) - there))
    except Exception as error:  # Each kind of remote has errors of its own.
        return dict.fromkeys(outs, message_of(error) or type(error).__name__)
    return {path: path in wanted and wanted[path] <= there for path in outs}


def _files(store: Any, out: Any) -> Iterator[str]:
    from dvc_data.hashfile.tree import Tree

    for _, _, hashed in Tree.load(store, out.hash_info) if out.hash_info.isdir else ():
        yield hashed.value
