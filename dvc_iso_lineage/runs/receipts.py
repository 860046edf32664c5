"""Note what is true at the moment of a run."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.graph.build import is_software, looks_like_code, scripts
from dvc_iso_lineage.masking.masker import MIN_SECRET, Masker
from dvc_iso_lineage.masking.suspects import is_secret_parameter
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, brief, parents
from dvc_iso_lineage.model.paths import PathIndex, folder_of, resolve
from dvc_iso_lineage.model.receipt import MAX_METRICS, Basis, Receipt
from dvc_iso_lineage.model.snapshot import Definition, Snapshot, Stage
from dvc_iso_lineage.model.wiring import unwrapped
from dvc_iso_lineage.project.dvcfiles import dvc_internals, metrics
from dvc_iso_lineage.project.dvcfiles.hashing import Cache
from dvc_iso_lineage.project.opening import Project

Variables = Iterable[tuple[str, str]]

# --- The state of a project's code in Git, at the moment when a stage starts.


class CodeState:
    """Asks Git again only if HEAD, the index or some code has moved. Short stages would feel it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._times: object = None
        self._commit: str | None = None
        self._edited = False
        self._changes = PathIndex[str](())

    def state(self, stage: Definition) -> tuple[str | None, bool | None]:
        """Give the commit that the workspace stands on, and whether a stage's code differs."""
        with self._project.if_git_refuses("No commit is recorded."):
            self._refresh(stage)
            if self._commit:
                is_changed = any(map(self._changes.overlapping, self._code_of(stage)))
                return self._commit, self._edited or is_changed
        return None, None

    def _refresh(self, stage: Definition) -> None:
        below_top, reflog, index = self._places
        times = dict(_times([reflog, index, *self._watched]))
        is_watched = reflog in times and stage.id in self._project.snapshot.definitions
        if is_watched and times == self._times:
            return
        self._commit, changes = git.status(self._project.root, below_top, layout.RECEIPTS)
        # Any script may import any other, whether or not DVC is told.
        self._edited = any(tracked and looks_like_code(path) for path, tracked in changes.items())
        self._changes = PathIndex.of(path for path in changes if "__pycache__" not in path)
        self._times = times

    def _code_of(self, stage: Definition) -> list[str]:
        code = [path for path in stage.deps if is_software(path, self._project.config)]
        return code + [resolve(stage.wdir, word) for word in scripts(stage.commands)]

    @cached_property
    def _places(self) -> tuple[str, str, str]:
        return git.places(self._project.root)

    @cached_property
    def _watched(self) -> list[str]:
        """All tracked code and all that the stages declare, with the folders inside the latter."""
        root, stages = self._project.root, self._project.snapshot.definitions.values()
        declared = {path for stage in stages for path in self._code_of(stage)}
        index, tracked = (
            PathIndex.of(declared),
            git.tracked_files(root, ":/", f":!{layout.RECEIPTS}"),
        )
        inside = [path for path in tracked if index.holding(path)]
        folders = (folder_of(path) for path in inside if path not in declared)
        paths = {*declared, *inside, *folders, *filter(looks_like_code, tracked)}
        return [os.path.join(root, path) for path in paths]


def _times(paths: list[str]) -> Iterator[tuple[str, tuple[int, int, int]]]:
    for path in paths:
        with suppress(OSError, ValueError):
            about = os.lstat(path)
            yield path, (about.st_mtime_ns, about.st_ctime_ns, about.st_size)


# --- Note what a directory held, where one stage writes or reads all of it and another only a part.
# The lock has one hash for the directory and one for the part. Nothing in it ties the two together.


class Directories:
    def __init__(self, root: Path, snapshot: Snapshot) -> None:
        self._cache = Cache(root)
        self._listing = cache(self._read_listing)
        self._outputs: dict[str, Entry] = {}
        for stage in snapshot.stages.values():
            if stage.id in snapshot.definitions:
                self.locked(stage)
        paths = {path for definition in snapshot.definitions.values() for path in definition.deps}
        self._read = PathIndex.of(sorted(paths))
        paths = {path for definition in snapshot.definitions.values() for path in definition.outs}
        self._written = PathIndex.of(sorted(paths))

    def locked(self, stage: Stage) -> None:
        self._outputs |= {out.path: out for out in stage.outs}

    def of(self, stage: Stage, used: Mapping[str, Iterable[tuple[str, str]]]) -> tuple[Entry, ...]:
        """`used` lists the files of the stage's own directories, which DVC has yet to cache."""
        own = cache(lambda path: _indexed(used[path]))
        parts = {out.path: [*self._read.within(out.path)] for out in stage.outs}
        for dep in stage.deps:
            for folder in (parent for parent in parents(dep.path) if parent in self._outputs):
                parts.setdefault(folder, []).append(dep.path)
        outputs = (self._outputs[path] for path in sorted(parts) if parts[path])
        written = used.keys() & {out.path for out in stage.outs}
        directories = [
            _with(
                output,
                parts[output.path],
                own(output.path) if output.path in written else self._listing(output),
            )
            for output in outputs
        ]
        for dep in (dep for dep in stage.deps if dep.path in used):
            if inside := [path for path in self._written.within(dep.path) if path != dep.path]:
                directories.append(_with(dep, inside, own(dep.path)))
        return tuple(directories)

    def _read_listing(self, directory: Entry) -> PathIndex[tuple[str, str]]:
        """DVC keeps the list of a directory's files in its cache, unless that is turned off."""
        is_current = directory.hash and directory.hash.kind == HashKind.DIRECTORY
        listing = self._cache.listing(directory) if is_current else None
        return _indexed((listing or {}).items())


def _indexed(files: Iterable[tuple[str, str]]) -> PathIndex[tuple[str, str]]:
    return PathIndex((name, (name, md5)) for name, md5 in files)


def _with(directory: Entry, parts: list[str], listing: PathIndex[tuple[str, str]]) -> Entry:
    names = (part.removeprefix(f"{directory.path}/") for part in parts)
    files = (Entry(name, content) for name in names if (content := _hash_in(listing, name)))
    return Entry(directory.path, directory.hash, files=(*files,))


def _hash_in(listing: PathIndex[tuple[str, str]], name: str) -> Hash | None:
    if inside := listing.within(name):
        files = ((path.removeprefix(f"{name}/"), md5) for path, md5 in inside)
        return Hash(HashKind.DIRECTORY, dvc_internals.directory_md5(files))
    return next((Hash(HashKind.MD5, md5) for _, md5 in listing.holding(name)), None)


# --- Fill in a receipt: first what is known before a run, and then its lock entry.


def stamps(receipt: Receipt) -> dict[str, str]:
    """Give the variables with which a command can stamp what it writes."""
    return {"LINEAGE_RUN_ID": receipt.id, "LINEAGE_CODE_VERSION": receipt.code_version or "unknown"}


@cache
def _longest_word(value: str) -> str:
    """Give a part that no quoting changes. Too short a value is never masked, so it has none."""
    words = re.findall("[A-Za-z0-9]+", value)
    return max(words, key=len, default="") if len(value) >= MIN_SECRET else "\0"


class Clerk:
    def __init__(self, project: Project) -> None:
        self._project, self._cache = project, Cache(project.root)
        self._code = CodeState(project)

    def begin(self, basis: Basis, stage: Definition, **facts: Any) -> Receipt:
        """Note what is known before anything runs."""
        if self._project.config.identity:
            import getpass
            import socket

            facts |= {"user": getpass.getuser(), "host": socket.gethostname()}
        commit, uncommitted = self._code.state(stage)
        return Receipt(
            id=str(uuid.uuid4()),
            basis=basis,
            stage=stage.id,
            signature="",
            time=datetime.now(UTC),
            commit=commit,
            uncommitted=uncommitted,
            **facts,
        )

    def finish(
        self, receipt: Receipt, stage: Stage, definition: Definition, variables: Variables = ()
    ) -> Receipt:
        """Tie a receipt to a lock entry, and mask it. `variables` are those of the run."""
        tree = Workspace(self._project.root)
        read = metrics.read(tree, self._open_metrics(definition), stage.outs, self._cache)
        tied = structs.replace(
            receipt,
            signature=stage.signature,
            commands=unwrapped(stage.commands),
            params=stage.params,
            deps=brief(stage.deps),
            outs=brief(stage.outs),
            unmade=() if stage.outs else (*map(Entry, definition.outs),),
            replaced=brief(receipt.replaced),
            metrics={
                file: dict(islice(values.items(), MAX_METRICS)) for file, values in read.items()
            },
        )
        texts = (*tied.commands, *(entry.path for entry in (*tied.deps, *tied.outs)))
        for name in self._project.mask.names_in(texts, tied.params):
            self._project.warn(
                f"The value of `{name}` is recorded as ***, but dvc.lock still holds it. "
                f"If it is not private, add that name to `mask.exempt` in {layout.CONFIG}."
            )
        return self._without_values_of(variables, self._project.mask(tied))

    def _without_values_of(self, variables: Variables, receipt: Receipt) -> Receipt:
        """Mask the values of secret variables. Judging is slow, so only those that occur are."""
        config, text = self._project.config.mask, repr(receipt)
        exempt = frozenset(config.exempt)
        present = ((name, value) for name, value in variables if _longest_word(value) in text)
        secret = [value for name, value in present if is_secret_parameter(name, value, exempt)]
        # joblib and others name a cache after a personal path, spelled as one word.
        places = (str(self._project.root), os.path.expanduser("~")) if receipt.coverage else ()
        spelled = (place.replace(os.sep, mark) for place in places for mark in "-_")
        secret += [word for word in spelled if word[1:].count(word[0]) and word in text]
        return Masker(config, secret)(receipt) if secret else receipt

    def _open_metrics(self, definition: Definition) -> tuple[str, ...]:
        """This clone may also ignore a file by rules of its own, which no other clone sees."""
        if not (files := self._project.snapshot.open_metrics & {*definition.metrics}):
            return ()
        root = self._project.root
        # Git holds a link, and not what it leads to.
        own = (file for file in sorted(files) if not (root / file).is_symlink())
        return tuple(file for file in own if not self._project.ignores(file))
