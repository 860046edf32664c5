"""Follow a file, or a run, back to its sources."""

from msgspec import structs

from dvc_iso_lineage.audit import rating, trace
from dvc_iso_lineage.commands import check
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.graph.runs import Runs
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Code
from dvc_iso_lineage.model.lineage import Lineage, Source, Step
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.model.trace import Branch, Trace
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder, Opened, opened
from dvc_iso_lineage.text import conclusion

MIN_PREFIX = 6


def trace_path(path: str, *, folder: Folder = ".", progress: Progress | None = None) -> Trace:
    """Trace a file as the lock has it now, checking the data that is here on the way."""
    with opened(folder) as project:
        wanted = project.path(path)
        used = [each for each in project.lineage().sources if each.path == wanted]
        if used and wanted not in project.project.config.deliverables:
            return _of_source(project, used, progress)
        scope = project.scope([path], orphans=True)
        assert scope
        lineage, verdict = check.judge(project, scope, progress)
        starts: list[tuple[Entry | None, Step | None]] = []
        if not scope.paths:
            named = (
                s for s in lineage.steps if s.id in scope.stages or s.pipeline in scope.pipelines
            )
            starts += [(None, step) for step in named]
        orphans = [each.subject for each in verdict.findings if each.code == Code.ORPHAN_OUTPUT]
        for each in (each for each in scope.paths if each not in orphans):
            starts += [(out, step) for step, out in project.outputs.overlapping(each)]
        starts += [(Entry(each), None) for each in orphans]
        if not starts:
            raise LineageError(
                f"`{path}` is not an output of a stage that has run. Run `dvc repro`."
            )
        if not project.outputs.overlapping(project.path(path)) and orphans:
            _refuse_mistyped(project, path)
        branches = tuple(trace.branches(lineage, verdict.findings, starts))
        return _concluded(project, "".join(scope.paths) or path, branches, len(verdict.not_checked))


def _of_source(project: Opened, versions: list[Source], progress: Progress | None) -> Trace:
    users = frozenset(source.used_by[0] for source in versions)
    lineage, verdict = check.judge(project, Scope(users), progress)
    found = trace.branches(lineage, verdict.findings, [(each.entry, None) for each in versions])
    not_checked = sum(each.subject == versions[0].path for each in verdict.not_checked)
    return _concluded(project, versions[0].path, tuple(found), not_checked)


def _refuse_mistyped(project: Opened, path: str) -> None:
    is_deliverable = project.path(path) in project.project.config.deliverables
    if not (project.folder / path).exists() and not is_deliverable:
        project.scope([path])


def trace_run(run_id: str, *, folder: Folder = ".") -> Trace:
    """Trace the run whose id a row was stamped with, as it was then. No data is read."""
    with opened(folder) as project:
        run = _find(project, run_id)
        stage = project.project.stages.get(run.stage)
        is_current = stage and run in Runs(project.project.receipts).all_of(stage)
        if is_current and run.stage in project.project.definitions:
            lineage = project.lineage(Scope(frozenset([run.stage])))
        else:
            lineage = _as_it_ran(project, run)
        step = next(each for each in lineage.steps if each.id == run.stage)
        start = structs.replace(step, receipt=run, reproduced=None)
        branches = tuple(trace.branches(lineage, lineage.findings, [(None, start)]))
        state = "which failed" if run.failed else "" if is_current else "since superseded"
        subject = ", ".join(filter(None, (f"Run {run.id} of {run.stage}", state)))
        return _concluded(project, subject + ("," if state else ""), branches, 0)


def _find(project: Opened, run_id: str) -> Receipt:
    wanted = run_id.strip().lower()
    found = [each for each in project.project.receipts if each.id.startswith(wanted)]
    if len(wanted) < MIN_PREFIX or len(found) > 1:
        raise LineageError(f"`{run_id}` is too short to name one run. Give more of the id.")
    if not found:
        raise LineageError(
            f"No receipt in {layout.RECEIPTS}/ has the run id `{run_id}`. "
            "It may be on another branch, or not yet committed where it ran."
        )
    if not found[0].stage:
        raise LineageError(f"Run {found[0].id} was not started by DVC, so its inputs are unknown.")
    return found[0]


def _as_it_ran(project: Opened, run: Receipt) -> Lineage:
    past, gaps = trace.as_it_ran(project.project, project.graph, run)
    lineage = Opened(project.root, project.folder, past).graph
    return structs.replace(lineage, findings=(*lineage.findings, *rating.rated(gaps, past, ())))


def _concluded(
    project: Opened, subject: str, branches: tuple[Branch, ...], not_checked: int
) -> Trace:
    branches = project.mask(branches)
    sentence = conclusion.sentence(project.mask.text(subject), branches, not_checked)
    return Trace(branches, sentence, all(each.disclosure for each in conclusion.breaks(branches)))
