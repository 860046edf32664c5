"""Follow a file, or a run, back to its sources."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.audit import rating, trace
from dvc_iso_lineage.commands import arguments, check
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.graph.selection import Scope, writers
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Code, Finding, Kind, subject_of
from dvc_iso_lineage.model.lineage import Lineage, Source, Step, upstream_findings
from dvc_iso_lineage.model.outcomes import Branch, Trace
from dvc_iso_lineage.model.receipt import Commit, Receipt
from dvc_iso_lineage.project import receipts
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.history import LockHistory, result_of
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import lineage_of, path_of, scope_of
from dvc_iso_lineage.text import verdicts
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.trust.evidence import Runs

MIN_PREFIX = 6


def trace_path(path: Name, *, folder: Folder = ".", progress: Progress | None = None) -> Trace:
    """Follow a file back to its sources, and check the data that is here on the way.

    Args:
        path: An output, a source or a stage.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The tree of files and steps, and a sentence that sums it up.

    Raises:
        LineageError: The project cannot be read, or it knows no such path.
    """
    path = arguments.one(path)
    with opened(folder) as stored:
        project = stored.local.whole
        wanted = path_of(project, path)
        used = [source for source in project.lineage.sources if source.path == wanted]
        is_made = wanted in project.config.deliverables or project.outputs.holding(wanted)
        if used and not is_made:
            return _of_source(stored, used, progress)
        if any(border.entry.path == wanted for border in grafting.borders(project.snapshot)):
            return _of_import(project, wanted)
        lineage_of(project)  # This raises the clearer error if nothing has run.
        scope = scope_of(project, [path], orphans=True)
        assert scope
        lineage, verdict = check.judge(stored, scope, progress)
        starts: list[tuple[Entry | None, Step | None]] = []
        if not scope.paths:
            named = (
                s for s in lineage.steps if s.id in scope.stages or s.pipeline in scope.pipelines
            )
            starts += [(None, step) for step in named]
        orphans = [
            finding.subject for finding in verdict.findings if finding.code == Code.ORPHAN_OUTPUT
        ]
        for named_path in (path for path in scope.paths if path not in orphans):
            made = project.outputs.overlapping(named_path) or writers(lineage.steps, named_path)
            starts += [(out, step) for step, out in made]
        starts += [(Entry(orphan), None) for orphan in orphans]
        if not starts:
            raise LineageError(
                f"`{path}` is not an output of a stage that has run. Run `dvc repro`."
            )
        if not project.outputs.overlapping(path_of(project, path)) and orphans:
            _refuse_mistyped(project, path)
        trail = _trail(project, lineage, verdict.findings, starts)
        return _concluded(project, "".join(scope.paths) or path, trail, len(verdict.not_checked))


def _of_source(project: Project, versions: list[Source], progress: Progress | None) -> Trace:
    users = frozenset(source.used_by[0] for source in versions)
    lineage, verdict = check.judge(project, Scope(users), progress)
    trail = _trail(
        project, lineage, verdict.findings, [(version.entry, None) for version in versions]
    )
    not_checked = sum(
        subject_of(doubt) == (Kind.FILE, versions[0].path) for doubt in verdict.not_checked
    )
    return _concluded(project, versions[0].path, trail, not_checked)


def _of_import(project: Project, path: str) -> Trace:
    """Trace a followed import that no step reads as a whole. Its data is not checked."""
    imported = next(tracked for tracked in project.snapshot.tracked if tracked.entry.path == path)
    source = Source(
        imported.entry, (), project.config.source(path), (imported.file,), imported.origins
    )
    lineage = Lineage((), (source,))
    trail = _trail(project, lineage, project.lineage.findings, [(imported.entry, None)])
    return _concluded(project, path, trail, not_checked=1)


class _Trail(NamedTuple):
    branches: tuple[Branch, ...]
    # The undisclosed breaks that lie past those at which the branches stop.
    beyond: tuple[Finding, ...]


def _trail(
    project: Project,
    lineage: Lineage,
    findings: Iterable[Finding],
    starts: list[tuple[Entry | None, Step | None]],
) -> _Trail:
    followed = project.followed(lineage)
    walk = partial(trace.branches, followed, [*findings, *upstream_findings(followed)], starts)
    branches = (*walk(),)
    shown = set(verdicts.breaks(branches))
    every = verdicts.breaks([*walk(past_breaks=True)]) if shown else []
    return _Trail(branches, tuple(f for f in every if not (f.disclosure or f in shown)))


def _refuse_mistyped(project: Project, path: str) -> None:
    """A path that is nowhere is no orphan. Resolving it as a target raises, with a suggestion."""
    is_deliverable = path_of(project, path) in project.config.deliverables
    if not (project.folder / path).exists() and not is_deliverable:
        scope_of(project, [path])


def trace_run(run_id: str, *, folder: Folder = ".") -> Trace:
    """Follow a run back to its sources as they were then. No data is read.

    Args:
        run_id: The run's LINEAGE_RUN_ID, or at least its first six characters.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        The tree of files and steps, and a sentence that sums it up.

    Raises:
        LineageError: No receipt has that id, or several start with it.
    """
    with opened(folder) as shared:
        whole = shared.local.whole
        project = whole.with_(receipts.holding(whole.snapshot, receipts.every(whole.root)))
        followed = project.followed(project.lineage)
        upstream = {r.id: (r, s) for s in followed.steps if s.repository for r in s.receipts}
        run = _find(
            [*project.snapshot.receipts, *(receipt for receipt, _ in upstream.values())], run_id
        )
        if run.id in upstream and run.id not in project.snapshot.receipt_files:
            step = upstream[run.id][1]
            trail = _trail(project, project.lineage, (), [(None, step)])
            return _concluded(project, say("trace.run", id=run.id, stage=step.id), trail, 0)
        stage = project.snapshot.stages.get(run.stage)
        is_current = stage and run in Runs(project.snapshot.receipts).all_of(stage)
        if is_current and run.stage in project.snapshot.definitions:
            lineage = lineage_of(project, Scope(frozenset([run.stage])))
        else:
            lineage = _as_it_ran(project, run)
        step = next(step for step in lineage.steps if step.id == run.stage)
        start = structs.replace(step, receipt=run, reproduced=None)
        trail = _trail(project, lineage, lineage.findings, [(None, start)])
        state = ".failed" if run.failed else "" if is_current else ".superseded"
        return _concluded(project, say(f"trace.run{state}", id=run.id, stage=run.stage), trail, 0)


def _find(receipts: list[Receipt], run_id: str) -> Receipt:
    wanted = run_id.strip().lower()
    matching = [
        *{
            receipt.id: receipt for receipt in receipts[::-1] if receipt.id.startswith(wanted)
        }.values()
    ]
    if len(wanted) < MIN_PREFIX or len(matching) > 1:
        raise LineageError(f"`{run_id}` is too short to name one run. Give more of the id.")
    if not matching:
        raise LineageError(
            f"No receipt in {layout.RECEIPTS}/ has the run id `{run_id}`. "
            "It may be on another branch, or only in the clone where it ran."
        )
    if not matching[0].stage:
        raise LineageError(
            f"Run {matching[0].id} was not started by DVC, so its inputs are unknown."
        )
    return matching[0]


def _as_it_ran(project: Project, run: Receipt) -> Lineage:
    past, gaps = trace.as_it_ran(project.snapshot, project.lineage, run)
    lineage = project.with_(past).lineage
    return structs.replace(lineage, findings=(*lineage.findings, *rating.rated(gaps, past, ())))


def _commits(project: Project, steps: list[Step]) -> dict[str, Commit]:
    """Find where the reader can see the code of a run whose own commit does not have it.

    That commit may have been squashed away, or the code was committed only after the run.
    """
    runs = {s.id: s.receipt for s in steps if s.receipt and s.id in project.judgements}
    commits, by_pipeline = dict[str, Commit](), defaultdict(list)
    with project.if_git_refuses("The commits that locked the steps are left out."):
        there = git.commits_among(project.root, {run.commit or "" for run in runs.values()})
        for id, run in runs.items():
            is_current = run == project.judgements[id].evidence.receipt
            if is_current and (run.uncommitted or run.commit not in there):
                by_pipeline[project.snapshot.stages[id].pipeline].append(
                    project.snapshot.stages[id]
                )
        for pipeline, stages in by_pipeline.items():
            dates = dict(LockHistory(project.root, project.snapshot, pipeline).dates(stages))
            commits |= {s.id: dates[result_of(s)] for s in stages if result_of(s) in dates}
    return commits


def _concluded(project: Project, subject: str, trail: _Trail, not_checked: int) -> Trace:
    branches, beyond = trail.branches, project.mask_followed(trail.beyond)
    commits = _commits(project, [branch.step for branch in branches if branch.step])

    def dated(step: Step) -> Step:
        return structs.replace(step, locked_in=commits[step.id]) if step.id in commits else step

    # A step is on the branch of each of its outputs, and is masked only once.
    steps = {id(branch.step): dated(branch.step) for branch in branches if branch.step}
    masked = dict(zip(steps, project.mask_followed((*steps.values(),)), strict=True))
    bare = project.mask_followed(tuple(structs.replace(branch, step=None) for branch in branches))
    branches = tuple(
        structs.replace(new, step=masked.get(id(old.step)))
        for old, new in zip(branches, bare, strict=True)
    )
    sentence = verdicts.of_trace(project.mask.text(subject), branches, not_checked, beyond)
    is_disclosed = all(finding.disclosure for finding in verdicts.breaks(branches))
    return Trace(branches, sentence, is_disclosed and not beyond)
