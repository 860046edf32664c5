"""What Git's history of the locks says of the entries that have no receipt."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import GitError, InputError
from dvc_iso_lineage.files import store, trees
from dvc_iso_lineage.model import layout, wiring
from dvc_iso_lineage.model.content import brief
from dvc_iso_lineage.model.paths import folder_of
from dvc_iso_lineage.model.receipt import Commit, Locking, Result
from dvc_iso_lineage.model.snapshot import Snapshot, Stage
from dvc_iso_lineage.project.dvcfiles import lock
from dvc_iso_lineage.trust.evidence import Records, agree

# How far back a lock is read for a verdict, in versions and in their bytes together.
MAX_VERSIONS = 200
MAX_BYTES = 16 * 2**20
# How far back it is read to date entries. One that is older stays undated.
MAX_DATING_BYTES = 256 * 2**20

_HEAD = b"schema: '2.0'\nstages:\n"
# Marks a part that is a whole lock.
_WHOLE = b"!"
_PART = re.compile(rb"^(?=  [^\s:]|\S)", re.MULTILINE)


def result_of(stage: Stage) -> Result:
    return Result(stage.fingerprint, brief(stage.outs))


class LockHistory:
    """The versions of one lock. Each is cut into its entries, so that only new text is parsed."""

    def __init__(self, root: Path, snapshot: Snapshot, pipeline: str, tip: str = "HEAD") -> None:
        self._root, self._snapshot, self._pipeline, self._tip = root, snapshot, pipeline, tip
        self._file = layout.lock_of(pipeline)
        # Whether some version that a verdict needs was out of reach or unreadable.
        self.has_gap = False

    def _versions(self, commits: Iterable[str], max_bytes: int) -> Iterator[set[bytes]]:
        with trees.committed(self._root) as read:
            for commit in commits:
                content = read(commit, self._file)
                yield _parts(content)
                if (max_bytes := max_bytes - len(content)) < 0:
                    return

    def _entries(self, parts: Iterable[bytes]) -> list[Stage]:
        def wdir_of(name: str) -> str:
            definition = self._snapshot.definitions.get(layout.address(self._pipeline, name))
            return definition.wdir if definition else folder_of(self._pipeline)

        whole = [part[1:] for part in parts if part.startswith(_WHOLE)]
        texts = whole or [_HEAD + b"".join(parts)]
        return [stage for text in texts for stage in lock.read(text, self._pipeline, wdir_of)[0]]

    def _distinct(self, versions: Iterable[set[bytes]]) -> Iterator[Stage]:
        seen = set[bytes]()
        for parts in versions:
            try:
                yield from self._entries(parts - seen)
            except InputError:  # Someone once committed conflict markers.
                self.has_gap = True
            seen |= parts

    @cached_property
    def _commits(self) -> list[Commit]:
        """The commits that changed the lock, newest first, along the first parents."""
        changed = git.dated_commits(self._root, [f":(literal){self._file}"], self._tip)
        return [Commit(*pair) for pair in changed]

    def current(self) -> list[Stage]:
        return self._entries(self._in_workspace())

    def _in_workspace(self) -> set[bytes]:
        return _parts(trees.Workspace(self._root).read(self._file) or b"")

    def committed(self) -> list[Stage]:
        """Give the entries at HEAD, and those that a merge or the like is bringing in."""
        versions = self._versions(git.HEADS, MAX_DATING_BYTES)
        return [stage for parts in versions for stage in self._entries(parts)]

    def stashed(self) -> set[Result]:
        versions = self._versions(git.stashes(self._root), MAX_DATING_BYTES)
        return set(map(result_of, self._distinct(versions)))

    @cached_property
    def before_adoption(self) -> set[Result]:
        """The entries of the commits that lack our stage, on any ref. A revert brings those in."""
        # Our stage in any pipeline has the runs of all of them measured. The lock gives it away
        # even if nobody added the rest to Git.
        wired = (stage.pipeline for stage in self._snapshot.wirings.values())
        signs = [*dict.fromkeys([*wired, wiring.FORMER_PIPELINE, self._file])]
        with trees.committed(self._root) as read:
            unwired = [
                commit
                for commit in git.commits_on_any_ref(self._root, f":(literal){self._file}")
                if not any(wiring.is_named_in(read(commit, path)) for path in signs)
            ]
        return set(
            map(result_of, self._distinct(self._versions(unwired[:MAX_VERSIONS], MAX_BYTES)))
        )

    @cached_property
    def earlier(self) -> dict[str, list[Result]]:
        """The results that the lock has held for each fingerprint, oldest first."""
        commits = [commit.id for commit in self._commits]
        versions = [*self._versions(commits[:MAX_VERSIONS], MAX_BYTES)]
        if len(versions) < len(commits) or git.is_shallow(self._root):
            self.has_gap = True
        results = defaultdict(list)
        for stage in self._distinct(reversed(versions)):
            results[stage.fingerprint].append(result_of(stage))
        return dict(results)

    def dates(self, stages: Iterable[Stage]) -> Iterator[tuple[Result, Commit]]:
        """Walk back from the workspace, and yield each entry with the commit that brought it."""
        if not (commits := self._commits):
            return
        waiting, parts = set(map(result_of, stages)), self._in_workspace()
        later: Commit | None = None  # The version before this one in the walk.
        versions = self._versions((commit.id for commit in commits), MAX_DATING_BYTES)
        for commit in commits:
            if not waiting or (earlier := next(versions, None)) is None:
                return
            with suppress(InputError):
                added, removed = self._entries(parts - earlier), self._entries(earlier - parts)
                new = (set(map(result_of, added)) & waiting) - set(map(result_of, removed))
                yield from [(result, later) for result in new] if later else ()
                later, parts, waiting = commit, earlier, waiting - new
        # A shallow clone's oldest commit only seems to have added every file.
        if later and (not git.is_shallow(self._root) or git.commit_of(self._root, f"{later.id}^")):
            yield from ((result, later) for result in waiting)


def _parts(content: bytes) -> set[bytes]:
    """Cut a lock into its entries if it is laid out as DVC does it. Otherwise keep it whole."""
    text = content.replace(b"\r\n", b"\n")
    parts = _PART.split(text.removeprefix(_HEAD))[1:]
    is_plain = text.startswith(_HEAD + b"  ") and text.endswith(b"\n") and b" &id" not in text
    if is_plain and all(part.startswith(b"  ") for part in parts) and parts:
        return set(parts)
    return {_WHOLE + content}


class GitHistory:
    """Adds what the locks' histories say to snapshots. Each history is read once for them all."""

    def __init__(self, root: Path, tip: str = "HEAD") -> None:
        self._root, self._tip = root, tip
        self._locks: dict[str, LockHistory] = {}
        # Git's reason, if it refused to answer.
        self.refusal = ""

    def added_to(self, snapshot: Snapshot, is_workspace: bool = True) -> Snapshot:
        records, by_pipeline = Records(snapshot), defaultdict(list)
        for stage in snapshot.entries:
            if not records.runs.cited(stage)[0]:
                by_pipeline[stage.pipeline].append(stage)
        groups: dict[tuple[Commit | None, bool], list[Result]] = defaultdict(list)
        unread = {}
        for pipeline, stages in by_pipeline.items():
            if pipeline not in self._locks:
                self._locks[pipeline] = LockHistory(self._root, snapshot, pipeline, self._tip)
            history = self._locks[pipeline]
            try:
                for result, commit, adopted in _facts(history, records, stages, is_workspace):
                    groups[commit, adopted].append(result)
            except GitError as error:
                unread[pipeline] = self.refusal = str(error)
            if history.has_gap:
                unread.setdefault(pipeline, "")
        by_fingerprint = attrgetter("fingerprint")
        lockings = tuple(
            Locking(commit=commit, adopted=adopted, results=(*sorted(results, key=by_fingerprint),))
            for (commit, adopted), results in groups.items()
        )
        if not (lockings or unread):
            return snapshot
        return structs.replace(snapshot, unstored=lockings, unread_history=unread)


def _facts(
    history: LockHistory, records: Records, stages: list[Stage], is_workspace: bool
) -> Iterator[tuple[Result, Commit | None, bool]]:
    """Yield results that are not stored yet, each with its commit and whether it was adopted."""
    # With our stage, what was stored undated stays so. Otherwise one branch would add a line to a
    # step that another has rerun.
    new = [
        stage
        for stage in stages
        if not any(records.is_watching or known.commit for known in records.lockings(stage))
    ]
    older = (
        {*map(result_of, new)} & history.before_adoption if new and records.is_watching else set()
    )
    dates = dict(history.dates(new)) if new and is_workspace else {}
    yield from ((result, dates.get(result), result in older) for result in dates.keys() | older)
    for stage in stages if records.is_watching else ():
        evidence = records.of(stage)
        if not (evidence.is_adopted or evidence.other_outputs or result_of(stage) in older):
            results = history.earlier.get(stage.fingerprint, [])
            # An entry of another commit may be older than all that was read.
            is_later = is_workspace or result_of(stage) in results
            if results and is_later and not agree(results[0].outs, stage.outs):
                yield results[0], None, False


def stored_elsewhere(
    root: Path, folder: str, shape: type[store.Stored], unmerged: bool = False
) -> dict[str, store.Stored]:
    """Give by path the stored facts that the workspace lacks, and that a commit on any ref has.

    `unmerged` leaves out HEAD's own history, which takes long to read for a large folder.
    """
    here = {f"{folder}/{name}" for name in store.names(trees.Workspace(root), folder)}
    added, stored = git.on_any_ref(root, folder, "A", unmerged), {}
    if paths := added.keys() - here:
        with trees.committed(root) as read:
            for path in sorted(paths):
                with suppress(InputError):  # Nobody can mend a file in Git's history.
                    stored[path] = store.parse(read(added[path], path), path, shape)
    return stored
