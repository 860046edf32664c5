"""Run a user's command as if we were not in between, and note the tools that it uses."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import structs

from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.runs import toolchain

_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_FORWARDED = (*_FROM_KEYBOARD, "SIGHUP", "SIGTERM", "SIGUSR1", "SIGUSR2")


def measure(
    receipt: Receipt,
    commands: Sequence[str | list[str]],
    programs: list[str],
    root: Path,
    wdir: str,
    env: Mapping[str, str] = os.environ,
    **popen: Any,
) -> Receipt:
    """Run commands until one fails. Add the times, the exit status and the tools to the receipt."""
    stamps = {
        "LINEAGE_RUN_ID": receipt.id,
        "LINEAGE_CODE_VERSION": receipt.code_version or "unknown",
    }
    with tempfile.TemporaryDirectory() as reports, ThreadPoolExecutor(1) as pool:
        environment = toolchain.watching(Path(reports), env) | stamps
        # Asked meanwhile, so that it costs a long command nothing.
        versions = pool.submit(toolchain.Toolchain(root).of_programs, programs, wdir)
        started, status = datetime.now(UTC), 0
        for command in commands:
            status = status or _wait_for(command, env=environment, **popen)
        ended = datetime.now(UTC)
        tools = versions.result() | toolchain.reported(Path(reports))
    return structs.replace(receipt, started=started, time=ended, exit_status=status, tools=tools)


def _wait_for(command: str | list[str], **popen: Any) -> int:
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
        # The terminal sends these to the whole group. A second one would mean "stop at once".
        if not (signal.Signals(number).name in _FROM_KEYBOARD and _in_foreground()):
            forward(number)

    can_handle = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in _FORWARDED if can_handle and hasattr(signal, name)]
    # One that is ignored, as under nohup, stays ignored for the command too.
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
