"""Decide which of the files that were opened during a run are the stage's, and how it used them."""

import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from dvc_iso_lineage.files.trees import links_in
from dvc_iso_lineage.graph.build import looks_like_code
from dvc_iso_lineage.graph.sidecars import sidecars
from dvc_iso_lineage.model.content import Sight, in_project, parents
from dvc_iso_lineage.runs.inotify import Events, belongs_to_a_tool
from dvc_iso_lineage.runs.mentions import Mentions

# A cached import opens only the bytecode.
_BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]*pyc$")
# A script that uses DVC's library or Git reads these.
_OF_DVC_AND_GIT = (
    ".dvc",
    "dvc.yaml",
    "dvc.lock",
    ".dvcignore",
    ".gitignore",
    ".gitattributes",
    ".git",
)


class Use(NamedTuple):
    sight: Sight
    size: int
    # Whether the file is as the run used it.
    is_intact: bool = True


class Attribution:
    def __init__(self, root: str, declared: set[str], begun: int) -> None:
        """`declared` are the paths to leave out, and `begun` is the run's start in nanoseconds."""
        self._root, self._declared = os.path.join(root, ""), declared
        self._begun, self._ended = begun, time.time_ns()
        self._is_left_out = cache(self._leaves_out)
        self._sizes: dict[str, int] = {}
        self._changed: set[str] = set()
        self.read: dict[str, Use] = {}
        self.written: dict[str, Use] = {}
        self.unattributed = 0

    def add_seen(self, records: Iterable[tuple[str, str]], created: set[str]) -> None:
        """Take in what the stage's Pythons reported, in its order."""
        for kind, given in records:
            if kind == "had" and self._is_gone(given):
                self.read[given] = Use(Sight.SEEN, 0, is_intact=False)
            for path in self._files(given, is_made=kind == "wrote"):
                size = self._sizes[path]
                if path not in self._changed:
                    if kind != "wrote":
                        self.read[path] = Use(Sight.SEEN, size)
                elif kind in ("wrote", "opened"):
                    self.written[path] = Use(Sight.SEEN, size)
                elif kind == "had" or not (
                    path in self.written or {path, *parents(path)} & created
                ):
                    self.read[path] = Use(Sight.SEEN, size, is_intact=False)

    def add_inferred(self, events: Events, mentions: Mentions | None) -> None:
        """Of the rest, take what the stage names. Without `mentions`, none is the stage's."""
        known = self.read.keys() | self.written.keys()
        opened = (file for path in events.opened - known for file in self._files(path, False))
        made = (file for path in events.created - known for file in self._files(path, True))
        left = {*opened, *made} - known
        if left or self.read:
            self._drop_other_names(left)
        for path in self._named(left, mentions) if left and mentions else ():
            uses = self.written if path in self._changed else self.read
            uses[path] = Use(Sight.INFERRED, self._sizes[path])
            left.remove(path)
        unknown = events.opened - events.created - known
        self.unattributed = len(left) + sum(map(self._is_gone, unknown))

    def _is_gone(self, path: str) -> bool:
        is_unknown = not (
            path in self._sizes or "__pycache__" in path or [*self._files(path, False)]
        )
        return is_unknown and self._is_of_interest(path) and not os.path.lexists(self._root + path)

    def _is_of_interest(self, path: str) -> bool:
        is_known = path.endswith(_OF_DVC_AND_GIT) or path in self._declared
        return not (is_known or self._is_left_out(path.rpartition("/")[0]))

    def _named(self, paths: set[str], mentions: Mentions) -> set[str]:
        named, new = set[str](), {*self.read, *self._declared}
        while True:
            for path in sorted(new):
                mentions.add_code(path)
            if not (new := {*filter(mentions.names, paths - named)}):
                break
            named |= new
        datasets = {*named, *self.read, *self.written, *self._declared}
        loose = {*mentions.fitting(paths - named)}
        beside = sidecars(paths - named, datasets)
        # If something else has been at work, as an indexer, then a wildcard may fit its files too.
        if all(
            dataset in datasets or dataset in loose
            for dataset in map(beside.get, paths - named - loose)
        ):
            return {*paths}
        return named | {path for path in beside if beside[path] in datasets}

    def _drop_other_names(self, left: set[str]) -> None:
        """The kernel names the file behind a link, which may be declared or seen as that link."""
        links = [path for path in self.read if len(self.read) < 1000]
        if left or not all(map(looks_like_code, self.read)):
            inside = (link for path in self._declared for link in links_in(self._root + path))
            links += [*self._declared, *(link.removeprefix(self._root) for link in inside)]
        real = ((link, os.path.realpath(self._root + link)) for link in links if in_project(link))
        behind = {
            place.removeprefix(self._root) for link, place in real if place != self._root + link
        }
        for path in [
            p for p in (*left, *self.read) if behind and not behind.isdisjoint((p, *parents(p)))
        ]:
            left.discard(path)
            self.read.pop(path, None)

    def _files(self, path: str, is_made: bool) -> Iterator[str]:
        """Yield the file if it is still there and is of interest, or those in a new folder."""
        if "__pycache__" in path:
            path, is_bytecode = _BYTECODE.subn(r"\1.py", path)
            if is_made or not is_bytecode:
                return
        if path in self._sizes:
            yield path
        elif self._is_of_interest(path):
            with suppress(OSError, ValueError):
                about = os.stat(self._root + path)
                if stat.S_ISREG(about.st_mode):
                    self._sizes[path] = about.st_size
                    # A file's own time may be set to anything, and Windows has no other.
                    if (
                        about.st_ctime_ns >= self._begun
                        or self._begun <= about.st_mtime_ns <= self._ended
                    ):
                        self._changed.add(path)
                    yield path
                elif is_made and not os.path.islink(self._root + path):
                    for name in os.listdir(self._root + path):
                        yield from self._files(f"{path}/{name}", is_made)

    def _leaves_out(self, folder: str) -> bool:
        if not folder:
            return "." in self._declared
        is_out = folder in self._declared or not in_project(folder)
        return (
            is_out
            or self._is_left_out(folder.rpartition("/")[0])
            or belongs_to_a_tool(self._root + folder)
        )
