"""Run a stage's command from around it."""

import os
import re
import shlex
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import structs

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.model.wiring import unwrapped
from dvc_iso_lineage.project.dvcfiles import definitions, discovery, lock
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs.observer import Observation, Observer
from dvc_iso_lineage.runs.receipts import Variables, stamps

# --- Run a user's command as if we were not in between, and note the tools that it uses.

_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_FORWARDED = (*_FROM_KEYBOARD, "SIGHUP", "SIGTERM", "SIGUSR1", "SIGUSR2")


def measure(
    project: Project,
    receipt: Receipt,
    commands: Sequence[str | list[str]],
    stage: Definition,
    cwd: Path,
    env: Mapping[str, str] = os.environ,
    **popen: Any,
) -> tuple[Receipt, Variables]:
    """Run commands until one fails, and add what was observed to the receipt.

    Files are observed only if the commands are a stage's, and run in the project itself.
    """
    lines = tuple(
        command if isinstance(command, str) else shlex.join(command) for command in commands
    )
    observer, is_here = Observer(project), cwd.is_relative_to(project.root)
    as_run = structs.replace(stage, commands=lines)
    observation = Observation(observer, as_run, env, cwd, bool(stage.id) and is_here)
    environment = {**env, **observation.variables, **stamps(receipt)}
    started, status = datetime.now(UTC), 0
    try:
        for command in commands:
            status = status or wait_for(command, cwd=cwd, env=environment, **popen)
    finally:
        ended = datetime.now(UTC)
        observation.end()
    tools = observer.toolchain.dvc()
    receipt = structs.replace(receipt, started=started, time=ended, exit_status=status, tools=tools)
    return observation.added_to(receipt), observation.variables_in_use


def wait_for(command: str | list[str], **popen: Any) -> int:
    """Run a command, pass signals on to it, and give its exit status."""
    children: list[subprocess.Popen[bytes]] = []
    early: list[int] = []

    def forward(number: int) -> None:
        if children:
            children[0].send_signal(number)
        else:
            early.append(number)

    with _signals_to(forward):
        children.append(subprocess.Popen(command, close_fds=False, **popen))
        for number in early:
            forward(number)
        return children[0].wait()


@contextmanager
def _signals_to(forward: Callable[[int], None]) -> Iterator[None]:
    def handle(number: int, _: object) -> None:
        # The terminal has sent these to the command too. A second one would mean "stop at once".
        if not (signal.Signals(number).name in _FROM_KEYBOARD and _in_foreground()):
            forward(number)

    can_handle = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in _FORWARDED if can_handle and hasattr(signal, name)]
    # A signal that we ignore, as under nohup, must stay ignored for the command too.
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_foreground() -> bool:
    if os.name == "nt":
        return True
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


# --- Find the stage that DVC is running, quickly, from what DVC tells its command.

_ADDRESS = re.compile(r"(?:(?:\.\./)*([^@]*dvc\.yaml):)?(.*)", re.DOTALL)


def definition(tree: Workspace, address: str, cwd: Path, words: list[str]) -> Definition:
    """`address` is from wherever DVC was started, which it does not say: it only narrows down."""
    parts = _ADDRESS.fullmatch(re.sub(r"^[^@]*", lambda m: m[0].replace("\\", "/"), address))
    assert parts
    ending, name = parts[1] or "", parts[2]
    params = ParamsFiles(tree)
    matching: list[Definition] = []
    data: set[str] = set()
    for file in discovery.dvc_files(tree, discovery.as_dvc_sees(tree), data, set()):
        if not file.endswith("dvc.yaml"):
            data.add(file.removesuffix(".dvc"))
        elif file.endswith(ending):
            stages = definitions.read(tree, file, params, only=name) or []
            matching += [stage for stage in stages if stage.name == name]
            data.update(path for stage in stages for path in stage.outs)

    def likelihood(stage: Definition) -> tuple[bool, bool, int]:
        shared = sum(word in " ".join(stage.commands) for word in words)
        here = (tree.root / stage.wdir).resolve() == cwd
        return unwrapped(stage.commands) != stage.commands, here, shared

    matching.sort(key=likelihood, reverse=True)
    if not matching or (matching[1:] and likelihood(matching[0]) == likelihood(matching[1])):
        raise LineageError(
            f"DVC_STAGE is `{address}`, which names {'several stages' if matching else 'no stage'} "
            "of this project. Give the stage a name of its own, or unset DVC_STAGE."
        )
    return matching[0]


def legacy_hashes(tree: Workspace, stage: Definition) -> dict[str, str | None]:
    """Give the stage's hashes from DVC 1 or 2. DVC keeps those for files that have not changed."""
    content = tree.read(layout.lock_of(stage.pipeline)) or b""
    if content.count(b" md5: ") <= content.count(b" hash: md5"):  # Spares parsing a large lock.
        return {}
    stages, _ = lock.read(content, stage.pipeline, lambda _: stage.wdir)
    entries = [
        entry
        for locked in stages
        if locked.id == stage.id
        for entry in (*locked.deps, *locked.outs)
    ]
    return {entry.path: entry.digest for entry in entries if entry.hash and entry.hash.is_legacy}
