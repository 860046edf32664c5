"""Get along with another DVC command in the same workspace.

DVC gives up its lock on the repository while a stage's command runs, so two commands can overlap.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from dvc_iso_lineage.model import layout

# After this many seconds, DVC's own error names the process that is in the way.
_PATIENCE = 120


def wait_for(stage: Any) -> None:
    """Wait while another DVC runs our stage. Both have it in their plans only because of us."""
    deadline = time.monotonic() + _PATIENCE
    while _is_busy(stage) and time.monotonic() < deadline:
        stage.repo.lock.unlock()
        try:
            time.sleep(0.3)
        finally:
            stage.repo.lock.lock()


def _is_busy(stage: Any) -> bool:
    with suppress(Exception):  # DVC is about to ask the same, and reports any other fault.
        from dvc.lock import LockError
        from dvc.stage.decorators import rwlocked

        try:
            rwlocked(read=["deps"], write=["outs"])(lambda _: None)(stage)
        except LockError:
            return True
    return False


@contextmanager
def kept_out(repo: Any) -> Iterator[None]:
    """Hold DVC's lock if it can be had, so that no dvc.lock is read while it is half written."""
    with ExitStack() as stack:
        with suppress(Exception):
            from dvc.repo import lock_repo

            stack.enter_context(lock_repo(repo))
        yield


def files_behind(stages: list[Any]) -> set[str]:
    """Give the dvc.yaml, dvc.lock, .dvc and params files of these stages."""
    paths = {each.path for each in stages}
    paths |= {path.removesuffix("yaml") + "lock" for path in paths if path.endswith("yaml")}
    return paths | {dep.fs_path for each in stages for dep in each.params}


def inputs_of(ours: Any, stages: list[Any]) -> list[tuple[str, int]]:
    """Give the times of the files that our stage reads and never writes."""
    declared = {dep.fs_path for dep in ours.deps if layout.DIGEST not in dep.def_path}
    return times(declared | files_behind(stages), ours.repo.root_dir)


def times(paths: set[str], root: str) -> list[tuple[str, int]]:
    """Leave out our own lock, which DVC writes after our stage."""
    ours = os.path.join(root, *layout.lock_of(layout.PIPELINE).split("/"))
    there = filter(os.path.exists, sorted(paths - {ours}))
    return [(path, os.stat(path).st_mtime_ns) for path in there]
