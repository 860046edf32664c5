"""Hear of every file that anybody opens in a project. Linux does not say who it was."""

import ctypes
import os
import struct
import threading
import time
import weakref
from collections.abc import Container, Iterable
from contextlib import suppress
from typing import NamedTuple

from dvc_iso_lineage.runs.toolchain import is_environment

# Each takes one of the watches that the user's editor needs too, and a little time for each stage.
MAX_WATCHES = 2000

# What tools keep for themselves.
_NOT_THE_USERS = frozenset(
    """.dvc .git .hg .idea .ipynb_checkpoints .mypy_cache .nox .pixi .pytest_cache .quarto
    .Rproj.user .ruff_cache .snakemake .tox .vscode node_modules renv site-packages""".split()
)
# From linux/inotify.h.
_OPEN, _MOVED_TO, _CREATE, _OVERFLOW = 0x20, 0x80, 0x100, 0x4000
_EVENT = struct.Struct("iI4xI")
# Hardly a program fills the kernel's queue of 16,384 events in this many seconds.
_PAUSE = 0.08


def belongs_to_a_tool(place: str) -> bool:
    name = os.path.basename(place)
    return (
        name in _NOT_THE_USERS
        or name.endswith((".egg-info", ".dist-info"))
        or is_environment(place)
    )


class Places(NamedTuple):
    """What to watch, from the root. A folder ends with a slash, and the root is empty."""

    folders: list[str]
    # A folder's watch does not hear of a file that a link in it leads to.
    links: list[str]
    of_tools: list[str]
    is_whole: bool


class Events:
    def __init__(self) -> None:
        # From the root, or absolute for the files that were watched besides.
        self.opened: set[str] = set()
        self.created: set[str] = set()
        self.has_missed = False


class Folders:
    """Lists a folder again only if it has changed, as it may hold a million files."""

    def __init__(self, root: str) -> None:
        self._root = os.path.join(root, "")
        self._listed: dict[str, tuple[object, Places]] = {}

    def other_than(self, declared: Container[str]) -> Places:
        folders, links, of_tools = [""], list[str](), list[str]()
        for folder in folders:
            if len(folders) > MAX_WATCHES:
                break
            with suppress(OSError):  # The run cannot read it either.
                inside = self._inside(folder)
                folders += (path for path in inside.folders if path[:-1] not in declared)
                links += (path for path in inside.links if path not in declared)
                of_tools += inside.of_tools
        room = MAX_WATCHES - len(folders)
        return Places(folders[:MAX_WATCHES], links[: max(room, 0)], of_tools, len(links) <= room)

    def _inside(self, folder: str) -> Places:
        about = os.stat(self._root + folder)
        state = about.st_mtime_ns, about.st_nlink, about.st_ino
        if self._listed.get(folder, (None,))[0] != state:
            inside = Places([], [], [], True)
            with os.scandir(self._root + folder) as entries:
                for entry in entries:
                    if entry.is_symlink() and not self._leads_away(entry.path):
                        continue
                    if entry.is_dir():
                        is_tools = belongs_to_a_tool(entry.path)
                        (inside.of_tools if is_tools else inside.folders).append(
                            folder + entry.name + ("" if is_tools else "/")
                        )
                    elif entry.is_symlink():
                        inside.links.append(folder + entry.name)
            self._listed[folder] = state, inside
        return self._listed[folder][1]

    def _leads_away(self, link: str) -> bool:
        """What is in the project is watched under its own name, unless DVC's cache holds it."""
        target = os.path.join(os.path.realpath(link), "")
        is_around = target.startswith(self._root) or self._root.startswith(target)
        return os.path.exists(link) and (not is_around or target.startswith(f"{self._root}.dvc/"))


class Inotify:
    """One serves all the stages of a command, because the kernel is slow to close it."""

    def __init__(self, root: str) -> None:
        """Raise OSError or AttributeError where the system has none for us."""
        self._root, self._libc = root, ctypes.CDLL(None)
        self._descriptor = self._libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK)
        if self._descriptor < 0:
            raise OSError("inotify was refused")
        weakref.finalize(self, os.close, self._descriptor).atexit = False
        self._paths: dict[int, list[str]] = {}
        self._events: Events | None = None
        self._lock = threading.Lock()
        threading.Thread(target=_keep_up, args=[weakref.ref(self)], daemon=True).start()

    def start(self, paths: Iterable[str]) -> None:
        events, before, self._paths = Events(), self._paths, {}
        for path in paths:
            place = os.fsencode(os.path.join(self._root, path))
            watch = self._libc.inotify_add_watch(
                self._descriptor, place, _OPEN | _CREATE | _MOVED_TO
            )
            events.has_missed |= watch < 0 and not os.path.isabs(path)
            self._paths.setdefault(watch, []).append(path)
        for watch in before.keys() - self._paths.keys():
            self._libc.inotify_rm_watch(self._descriptor, watch)
        while self._read():  # These are from before the run.
            pass
        self._events = events

    def stop(self) -> Events | None:
        with self._lock:
            self._drain()
            events, self._events = self._events, None
        return events

    def catch_up(self) -> None:
        with self._lock:
            self._drain()

    def _read(self) -> bytes:
        with suppress(BlockingIOError):
            return os.read(self._descriptor, 2**17)
        return b""

    def _drain(self) -> None:
        if not (events := self._events):
            return
        # A busy daemon never lets the queue run dry, and a full queue takes fewer reads than this.
        for _ in range(40):
            if not (content := self._read()):
                break
            start = 0
            while start < len(content):
                watch, mask, size = _EVENT.unpack_from(content, start)
                start += _EVENT.size + size
                if mask == _OPEN or mask & (_CREATE | _MOVED_TO):
                    name = os.fsdecode(content[start - size : start].rstrip(b"\0"))
                    paths = (path + name for path in self._paths.get(watch, ()))
                    (events.opened if mask == _OPEN else events.created).update(paths)
                events.has_missed |= mask == _OVERFLOW


def _keep_up(reference: weakref.ref[Inotify]) -> None:
    while inotify := reference():
        inotify.catch_up()
        del inotify
        time.sleep(_PAUSE)
