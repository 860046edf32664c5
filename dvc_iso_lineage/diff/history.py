"""Read a project at its earlier revisions, with no checkout and no data."""

import gc
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.diff import causes, revisions
from dvc_iso_lineage.diff.causes import Side
from dvc_iso_lineage.diff.compare import compare
from dvc_iso_lineage.diff.revisions import WORKSPACE, Revision
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.files import store, trees
from dvc_iso_lineage.graph import grafting, selection
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.masking import masker
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.changes import Cause, CauseKind, Changes, DataChange
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.imports import Part
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.receipt import Locking
from dvc_iso_lineage.model.snapshot import Snapshot
from dvc_iso_lineage.project import receipts, snapshots
from dvc_iso_lineage.project.dvcfiles.hashing import Cache
from dvc_iso_lineage.project.history import GitHistory
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import path_of
from dvc_iso_lineage.trust.evidence import Runs


class Sides:
    """Read old revisions with the current config, and with all that this clone knows.

    A receipt, a part or a setting may have been committed after the lock that it describes.
    """

    def __init__(self, root: Path, start: Path, config: Config) -> None:
        self._root, self._start, self._config = root, start, config
        workspace = trees.Workspace(root)
        self._cache, self._kept = Cache(root), receipts.Kept(root)
        self._shared = receipts.Shared(workspace)
        self._lockings = store.read_all(workspace, layout.HISTORY, Locking)
        # The newest part that was seen for each import's address, revision and path.
        self._parts: dict[str, Part] = {}
        self._learn(store.read_all(workspace, layout.IMPORTS, Part))
        # It only resolves paths and masks warnings.
        self._empty_project = Project(root, start, Snapshot({}, {}, config=config))
        self.warn = self._empty_project.warn
        self.history = GitHistory(root)

    def path(self, given: str) -> str:
        return path_of(self._empty_project, given)

    def at(self, *wanted: Revision) -> list[Side]:
        """Read revisions. A submodule that one of them lacks is left out of them all."""
        submodules = [revisions.find_submodules(self._root, revision.commit) for revision in wanted]
        hidden = {path for _, absent in submodules for path in absent}
        return [
            self._side(revision, *pins, hidden)
            for revision, pins in zip(wanted, submodules, strict=True)
        ]

    def _side(
        self,
        revision: Revision,
        present: revisions.Pins,
        absent: revisions.Pins,
        hidden: set[str],
    ) -> Side:
        shut = hidden - absent.keys()
        try:
            with revisions.with_submodules(self._root, revision.commit, present, shut) as tree:
                snapshot = self._snapshot(tree, is_workspace=not revision.commit)
                lineage = Project(self._root, self._start, snapshot).lineage
                values = causes.read_metrics(tree, snapshot, lineage, self._cache)
        except InputError as error:
            raise LineageError(f"At `{revision.name}`, {error}") from None
        self._learn(snapshot.parts)
        bindings = {tracked.binding for tracked in snapshot.tracked}
        parts = {binding: self._parts[binding] for binding in bindings & self._parts.keys()}
        return Side(revision, structs.replace(snapshot, parts=parts), lineage, values, absent)

    def _snapshot(self, tree: trees.Tree, is_workspace: bool) -> Snapshot:
        snapshot = snapshots.read(tree, self._config, self._shared)
        runs = Runs(snapshot.receipts)
        if not (is_workspace or all(map(runs.all_of, snapshot.entries))):
            self._shared.add(tree)  # Another branch has receipts of its own.
            snapshot = receipts.holding(snapshot, self._shared.of(snapshot.entries))
        snapshot = structs.replace(snapshot, history=self._lockings | snapshot.history)
        return self.history.added_to(self._kept.added_to(snapshot), is_workspace)

    def _learn(self, parts: dict[str, Part]) -> None:
        for binding, name in grafting.stored(parts).items():
            self._parts.setdefault(binding, parts[name])

    def versions(
        self, path: str, sidecars: Sequence[str] = ()
    ) -> Iterator[tuple[Side, Side | None]]:
        """For each version of `path`, newest first, yield its first side and an older side.

        The older side is the commit at which the step previously ran, because the new run picked up
        everything that changed since then. It is None for the first version. A change to one of
        the `sidecars` makes a version too.
        """
        paths = (path, *sidecars)
        first: Side | None = None
        for _, run in groupby(self._every_side(), lambda side: _last_runs(side, path)):
            earliest = deque(run, maxlen=1)[0]
            if first and any(hash_at(first, one) != hash_at(earliest, one) for one in paths):
                yield first, earliest
            first = earliest
        if first and hash_at(first, path):
            yield first, None

    def _every_side(self) -> Iterator[Side]:
        inner = [f":(literal){path}" for path in git.submodules(self._root, None)]
        changed = git.dated_commits(self._root, [":(glob)**/dvc.lock", layout.IMPORTS, *inner])
        for revision in (WORKSPACE, *(Revision(commit[:12], commit) for commit, _ in changed)):
            gc.collect(0)  # The command line makes the collector wait, and a side has cycles.
            try:
                (side,) = self.at(revision)
            except LineageError as error:
                self.warn(f"A version may be missing from this list. {error}")
                continue
            for path in side.missing_submodules:
                self.warn(
                    "A version may be missing from this list, if it comes from a stage in the "
                    f"submodule {path}. This clone lacks some of its commits."
                )
            yield side


def _last_runs(side: Side, path: str) -> list[object]:
    stages = (side.snapshot.stages[step.id] for step, _ in outputs_at(side, path))
    return [(stage.signature, stage.deps, stage.outs) for stage in stages]


def outputs_at(side: Side, path: str) -> list[tuple[Step, Entry]]:
    return selection.outputs_of(side.lineage.steps).overlapping(path)


def hash_at(side: Side, path: str) -> str | None:
    """Return the hash of the output at or above a path, or the hashes of the outputs inside it."""
    return " ".join(out.digest or "?" for _, out in outputs_at(side, path)) or None


def upstream_of(sides: list[Side], path: str) -> list[Side]:
    """Limit the sides to the steps that are upstream of `path` on any side.

    Otherwise an existing step that was just connected to `path` would look like a new one.
    """
    ids: set[str] = set()
    for side in sides:
        ids |= selection.upstream(side.lineage, (step.id for step, _ in outputs_at(side, path)))
    scope = Scope(frozenset(ids))
    return [s._replace(lineage=selection.select(s.snapshot, s.lineage, scope)) for s in sides]


def compared(old: Side, new: Side, data: Mapping[str, DataChange] = {}) -> Changes:
    """Compare first and mask after, so that a changed secret still shows as a cause."""
    changes, mask = compare(old, new), mask_of(new, old)

    def with_masked_values(cause: Cause) -> Cause:
        key = cause.name if cause.kind == CauseKind.PARAMETER else ""
        return structs.replace(
            cause, old=mask.parameter(key, cause.old), new=mask.parameter(key, cause.new)
        )

    effects = tuple(
        structs.replace(effect, data=data.get(effect.path)) if effect.metric is None else effect
        for effect in changes.effects
    )
    masked_causes = tuple(map(with_masked_values, changes.causes))
    return mask(structs.replace(changes, causes=masked_causes, effects=effects))


def mask_of(*sides: Side) -> masker.Masker:
    steps = [step for side in sides for step in side.lineage.steps]
    return masker.of([side.snapshot for side in sides], lambda: steps)
