"""A bar for hashing or reading data that takes long enough to need one."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

DELAY = 0.5


@contextmanager
def hashing() -> Iterator[Callable[[int, int], None]]:
    with ExitStack() as stack:
        yield _Bar(stack).advance


class _Bar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._lock = stack, Lock()
        self._done, self._began = 0, 0.0
        self._show: Callable[[int, int], None] | None = None

    def advance(self, count: int, total: int) -> None:
        with self._lock:
            self._began = self._began if self._done else time.monotonic()
            self._done += count
            if not self._show and time.monotonic() - self._began > DELAY:
                self._show = self._start(total)
            if self._show:
                self._show(self._done, total)
            if self._done >= total:  # What runs next has the terminal to itself.
                self._stack.close()
                self._done, self._show = 0, None

    def _start(self, total: int) -> Callable[[int, int], None]:
        if not sys.stderr.isatty():
            if total >= 2**20:  # For less, the time went into loading a library.
                print(f"Reading {total / 2**20:,.0f} MiB...", file=sys.stderr)
            return lambda done, total: None
        from rich import progress
        from rich.console import Console

        columns = (*progress.Progress.get_default_columns(), progress.DownloadColumn())
        bar = progress.Progress(*columns, console=Console(stderr=True), transient=True)
        task = self._stack.enter_context(bar).add_task("Reading")
        return lambda done, total: bar.update(task, completed=done, total=total)
