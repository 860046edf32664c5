"""Follow a file, or a run, back to its sources."""

from msgspec import structs

from dvc_iso_lineage.commands import arguments, check, past, trails
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Kind, subject_of
from dvc_iso_lineage.model.lineage import Lineage, Source
from dvc_iso_lineage.model.outcomes import Trace
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import lineage_of, path_of, scope_of
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.trust.evidence import Runs

MIN_PREFIX = 6


def trace_path(
    path: Name, *, rev: str | None = None, folder: Folder = ".", progress: Progress | None = None
) -> Trace:
    """Follow a file back to its sources, and check the data that is here on the way.

    Args:
        path: An output, a source or a stage. Any other file is looked for by its bytes, among
            the results and the sources of all times.
        rev: A Git revision, at which to follow the path. No data is then read.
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
        if rev is not None:
            return past.at_revision(project, path, rev)
        wanted = path_of(project, path)
        if used := trails.sources_at(project, wanted):
            return _of_source(stored, used, progress)
        if any(border.entry.path == wanted for border in grafting.borders(project.snapshot)):
            return _of_import(project, wanted)
        lineage_of(project)  # This raises the clearer error if nothing has run.
        scope = scope_of(project, [path], orphans=True)
        assert scope
        is_stray = scope == Scope(paths=(wanted,)) and wanted not in project.config.deliverables
        if is_stray and (copy := past.of_copy(project, path, progress)):
            return copy
        lineage, verdict = check.judge(stored, scope, progress)
        orphans = [
            finding.subject for finding in verdict.findings if finding.code == Code.ORPHAN_OUTPUT
        ]
        if not (starts := trails.starts_of(project, lineage, scope, orphans)):
            raise LineageError(
                f"`{path}` is not an output of a stage that has run. Run `dvc repro`."
            )
        if not project.outputs.overlapping(path_of(project, path)) and orphans:
            _refuse_mistyped(project, path)
        subject, not_checked = "".join(scope.paths) or path, len(verdict.not_checked)
        trail = trails.walk(project, lineage, verdict.findings, starts, subject, not_checked)
        if is_stray and not trail.accounted_for:
            told = f"{trail.conclusion} {say('trace.copy.unknown')}"
            return structs.replace(trail, conclusion=told)
        return trail


def _of_source(project: Project, versions: list[Source], progress: Progress | None) -> Trace:
    users = frozenset(source.used_by[0] for source in versions)
    lineage, verdict = check.judge(project, Scope(users), progress)
    path, starts = versions[0].path, [(version.entry, None) for version in versions]
    not_checked = sum(subject_of(doubt) == (Kind.FILE, path) for doubt in verdict.not_checked)
    return trails.walk(project, lineage, verdict.findings, [*starts], path, not_checked)


def _of_import(project: Project, path: str) -> Trace:
    """Trace a followed import that no step reads as a whole. Its data is not checked."""
    imported = next(tracked for tracked in project.snapshot.tracked if tracked.path == path)
    source = Source(
        imported.entry, (), project.config.source(path), (imported.file,), imported.origins
    )
    lineage, findings = Lineage((), (source,)), project.lineage.findings
    return trails.walk(project, lineage, findings, [(imported.entry, None)], path, not_checked=1)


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
        project = shared.local.whole.with_every_run()
        followed = project.followed(project.lineage)
        upstream = {r.id: (r, s) for s in followed.steps if s.repository for r in s.receipts}
        run = _find(
            [*project.snapshot.receipts, *(receipt for receipt, _ in upstream.values())], run_id
        )
        if run.id in upstream and run.id not in project.snapshot.receipt_files:
            step = upstream[run.id][1]
            subject = say("trace.run", id=run.id, stage=step.id)
            return trails.walk(project, project.lineage, (), [(None, step)], subject)
        stage = project.snapshot.stages.get(run.stage)
        is_current = stage and run in Runs(project.snapshot.receipts).all_of(stage)
        if is_current and run.stage in project.snapshot.definitions:
            lineage = lineage_of(project, Scope(frozenset([run.stage])))
        else:
            lineage = past.as_it_ran(project, run)
        step = next(step for step in lineage.steps if step.id == run.stage)
        start = structs.replace(step, receipt=run, reproduced=None)
        state = ".failed" if run.failed else "" if is_current else ".superseded"
        subject = say(f"trace.run{state}", id=run.id, stage=run.stage)
        return trails.walk(project, lineage, lineage.findings, [(None, start)], subject)


def _find(receipts: list[Receipt], run_id: str) -> Receipt:
    wanted = run_id.strip().lower()
    matching = [*{run.id: run for run in receipts[::-1] if run.id.startswith(wanted)}.values()]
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
