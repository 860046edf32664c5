"""Compare revisions of a project, with no checkout and no data."""

from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import groupby, islice
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage.api.loading import Folder, Opened, reading
from dvc_iso_lineage.diff.causes import Side
from dvc_iso_lineage.diff.compare import compare
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.changes import Cause, CauseKind, Changes, Version
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.content import Entry, Values
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.project import Project
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.publication import masking
from dvc_iso_lineage.readers import git, metrics, store, trees
from dvc_iso_lineage.readers import project as reader

WORKSPACE = "workspace"
_DEEPEN = "This clone is shallow: run `git fetch --unshallow`, or set `fetch-depth: 0` in CI."


def diff(
    old: str = "HEAD", new: str | None = None, *, path: str | None = None, folder: Folder = "."
) -> Changes:
    """Compare two revisions, or one with the workspace. `old` may also be A..B or A...B."""
    with reading(folder) as (root, start, config):
        history = _History(root, start, config)
        sides = [history.side(name, commit) for name, commit in _revisions(root, old, new)]
        for side in sides:
            if not side.lineage.steps:
                raise LineageError(
                    f"At `{side.name}` there is no dvc.lock with a stage. Choose a revision at "
                    "which the pipeline had run; `git log -- '*dvc.lock'` lists them."
                )
        if path is not None:
            wanted = history.path(path)
            if not any(_hash(side, wanted) for side in sides):
                raise LineageError(
                    f"No stage makes `{path}` on either side. Give an output's path."
                )
            sides = _upstream(sides, wanted)
        return _compared(*sides)


def log(path: str, *, limit: int | None = None, folder: Folder = ".") -> list[Version]:
    """List an output's versions, newest first, along the first parent of each merge."""
    with reading(folder) as (root, start, config):
        _require_git(root)
        if git.is_shallow(root):
            raise LineageError(f"The history of `{path}` is not all here. {_DEEPEN}")
        history = _History(root, start, config)
        wanted = history.path(path)
        versions = (_version(root, wanted, *each) for each in history.versions(wanted))
        if found := list(islice(versions, limit)):
            return found
        raise LineageError(f"No stage ever made `{path}`. Give an output's path.")


class _History:
    """Reads every revision with today's config and receipts, as both only ever know more."""

    def __init__(self, root: Path, start: Path, config: Config) -> None:
        self._root, self._start, self._config = root, start, config
        self._receipts = store.read_all(trees.Workspace(root), layout.RECEIPTS, Receipt)
        self._nowhere = Opened(root, start, Project({}, {}, config=config))
        self.path = self._nowhere.path

    def side(self, name: str, commit: str | None) -> Side:
        opening = (
            trees.revision(self._root, commit)
            if commit
            else nullcontext(trees.Workspace(self._root))
        )
        try:
            with opening as tree:
                project = reader.read(tree, self._config, self._receipts)
                lineage = Opened(self._root, self._start, project).graph
                values: Values = {}
                for step in lineage.steps:
                    files = project.definitions[step.id].metrics
                    recorded = {
                        k: v for receipt in step.receipts for k, v in receipt.metrics.items()
                    }
                    rest = tuple(file for file in files if file not in recorded)
                    values |= recorded | metrics.read(tree, rest, step.outputs, self._root)
        except InputError as error:
            raise LineageError(f"At `{name}`, {error}") from None
        return Side(name, project, lineage, values)

    def versions(self, path: str) -> Iterator[tuple[str | None, Side, Side | None]]:
        """Going back, yield the first commit and side of each version, and the side before it.

        That is where the step last ran before, as what changed since then is what it took up.
        """
        first: tuple[str | None, Side] | None = None
        for _, run in groupby(self._sides(), lambda each: _last_runs(each[1], path)):
            earliest = deque(run, maxlen=1)[0]
            if first and _hash(first[1], path) != _hash(earliest[1], path):
                yield *first, earliest[1]
            first = earliest
        if first and _hash(first[1], path):
            yield *first, None

    def _sides(self) -> Iterator[tuple[str | None, Side]]:
        for commit in (None, *git.commits_changing(self._root, [":(glob)**/dvc.lock"])):
            try:
                yield commit, self.side(commit[:12] if commit else WORKSPACE, commit)
            except LineageError as error:
                self._nowhere.warn(f"A version may be missing from this list. {error}")


def _last_runs(side: Side, path: str) -> list[object]:
    stages = (side.project.stages[step.id] for step, _ in _outputs(side, path))
    return [(stage.signature, stage.deps, stage.outs) for stage in stages]


def _require_git(root: Path) -> None:
    if not git.is_repository(root):
        raise LineageError(f"{root} is not in a Git repository, so it has no revisions to compare.")


def _revisions(root: Path, old: str, new: str | None) -> list[tuple[str, str | None]]:
    _require_git(root)
    if new is not None or ".." not in old:
        return [(old, _commit(root, old)), (new, _commit(root, new)) if new else (WORKSPACE, None)]
    names = [name or "HEAD" for name in old.split("..." if "..." in old else "..", 1)]
    first, second = (_commit(root, name) for name in names)
    base = git.ask(root, "merge-base", first, second) if "..." in old else first
    if not base:
        remedy = _DEEPEN if git.is_shallow(root) else "Compare them as OLD NEW."
        raise LineageError(f"`{names[0]}` and `{names[1]}` have no commit in common here. {remedy}")
    return [(names[0], base), (names[1], second)]


def _commit(root: Path, name: str) -> str:
    if commit := git.commit_of(root, name):
        return commit
    remedy = "Check the name with `git log --oneline --all`, or run `git fetch`."
    raise LineageError(
        f"Git knows no revision `{name}`. {_DEEPEN if git.is_shallow(root) else remedy}"
    )


def _outputs(side: Side, path: str) -> list[tuple[Step, Entry]]:
    return selection.outputs_of(side.lineage.steps).overlapping(path)


def _hash(side: Side, path: str) -> str | None:
    """Give the hash of the output at or around a path, or those of the outputs within it."""
    return " ".join(out.digest or "?" for _, out in _outputs(side, path)) or None


def _upstream(sides: list[Side], path: str) -> list[Side]:
    """Keep what is upstream on either side, or a step that was only linked in would seem new."""
    ids: set[str] = set()
    for side in sides:
        ids |= selection.upstream(side.lineage, (step.id for step, _ in _outputs(side, path)))
    scope = Scope(frozenset(ids))
    return [s._replace(lineage=selection.select(s.project, s.lineage, scope)) for s in sides]


def _compared(old: Side, new: Side) -> Changes:
    """Compare first and mask after, so that a changed secret still shows as a cause."""
    changes, mask = compare(old, new), masking.of(new.project, old.project)

    def with_masked_values(cause: Cause) -> Cause:
        key = cause.name if cause.kind == CauseKind.PARAMETER else ""
        return structs.replace(
            cause, old=mask.parameter(key, cause.old), new=mask.parameter(key, cause.new)
        )

    return mask(structs.replace(changes, causes=tuple(map(with_masked_values, changes.causes))))


def _version(root: Path, path: str, commit: str | None, side: Side, before: Side | None) -> Version:
    about = commit and git.ask(
        root, "show", "--no-patch", "--no-show-signature", "--format=%cs %s", commit
    )
    date, _, subject = (about or "").partition(" ")
    mask = masking.of(side.project)
    found = Version(commit, date or None, mask.text(subject) or None, _hash(side, path))
    if before is None or not _outputs(before, path):
        return found
    changes = _compared(*_upstream([before, side], path))
    made = {mask.text(out.path) for each in (before, side) for _, out in _outputs(each, path)}
    effects = tuple(effect for effect in changes.effects if effect.path in made)
    return structs.replace(found, changes=structs.replace(changes, effects=effects))
