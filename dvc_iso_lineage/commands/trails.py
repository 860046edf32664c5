"""Walk a lineage from where a trace starts, and sum the trail up."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.audit import trace
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.lineage import Lineage, Source, Step, upstream_findings
from dvc_iso_lineage.model.outcomes import Branch, Trace
from dvc_iso_lineage.model.receipt import Commit
from dvc_iso_lineage.project import checkouts
from dvc_iso_lineage.project.history import LockHistory, result_of
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.text import verdicts

# A file and the step that made it, or one of the two.
Start = tuple[Entry | None, Step | None]


def sources_at(project: Project, path: str) -> list[Source]:
    """Give the versions of the source at a path, unless a stage is meant to make it."""
    if path in project.config.deliverables or project.outputs.holding(path):
        return []
    return [source for source in project.lineage.sources if source.path == path]


def starts_of(project: Project, lineage: Lineage, scope: Scope, orphans: list[str]) -> list[Start]:
    starts: list[Start] = []
    if not scope.paths:
        named = (s for s in lineage.steps if s.id in scope.stages or s.pipeline in scope.pipelines)
        starts += [(None, step) for step in named]
    for path in (path for path in scope.paths if path not in orphans):
        made = project.outputs.overlapping(path) or project.written.at(path)
        starts += [(out, step) for step, out in made]
    return starts + [(Entry(orphan), None) for orphan in orphans]


def walk(
    project: Project,
    lineage: Lineage,
    findings: Iterable[Finding],
    starts: list[Start],
    subject: str,
    not_checked: int = 0,
) -> Trace:
    """Give the masked trace. `subject` opens its conclusion."""
    followed = project.followed(lineage)
    from_starts = partial(
        trace.branches, followed, [*findings, *upstream_findings(followed)], starts
    )
    branches = (*from_starts(),)
    shown = set(verdicts.breaks(branches))
    every = verdicts.breaks([*from_starts(past_breaks=True)]) if shown else []
    beyond = project.mask_followed(tuple(f for f in every if not (f.disclosure or f in shown)))
    branches = _masked(project, _with_commits(project, branches))
    sentence = verdicts.of_trace(project.mask.text(subject), branches, not_checked, beyond)
    return Trace(branches, sentence, all(fault.disclosure for fault in shown) and not beyond)


def _with_commits(project: Project, branches: Sequence[Branch]) -> list[Branch]:
    """Say where the reader can see the code of a run whose own commit does not have it.

    That commit may have been squashed away, or the code was committed only after the run.
    """
    steps = {branch.step.id: branch.step for branch in branches if branch.step}
    dated: dict[str, tuple[Step, bool]] = {}
    with project.if_git_refuses("The commits that locked the steps are left out."):
        for commit, locked in _locked_in(project, steps.values()).items():
            with trees.revision(project.root, commit.id) as tree:
                is_there = cache(partial(checkouts.is_in, tree))
                for step in map(steps.__getitem__, locked):
                    has_code = bool(step.software) and all(map(is_there, step.software))
                    dated[step.id] = structs.replace(step, locked_in=commit), has_code
    return [
        structs.replace(branch, step=told[0], has_code=told[1])
        if (told := branch.step and dated.get(branch.step.id))
        else branch
        for branch in branches
    ]


def _locked_in(project: Project, steps: Iterable[Step]) -> dict[Commit, list[str]]:
    """Group such steps by the commit that brought their entries."""
    judged = (step for step in steps if step.id in project.judgements)
    runs = {s.id: run for s in judged if (run := s.receipt)}
    there = git.commits_among(project.root, {run.commit or "" for run in runs.values()})
    by_pipeline, by_commit = defaultdict(list), defaultdict(list)
    for id, run in runs.items():
        is_current = run == project.judgements[id].evidence.receipt
        if is_current and (run.uncommitted or run.commit not in there):
            stage = project.snapshot.stages[id]
            by_pipeline[stage.pipeline].append(stage)
    for pipeline, stages in by_pipeline.items():
        dates = dict(LockHistory(project.root, project.snapshot, pipeline).dates(stages))
        for stage in stages:
            if commit := dates.get(result_of(stage)):
                by_commit[commit].append(stage.id)
    return by_commit


def _masked(project: Project, branches: list[Branch]) -> tuple[Branch, ...]:
    """A step is on the branch of each of its outputs, and is masked only once."""
    steps = {id(branch.step): branch.step for branch in branches if branch.step}
    masked = dict(zip(steps, project.mask_followed((*steps.values(),)), strict=True))
    bare = project.mask_followed(tuple(structs.replace(branch, step=None) for branch in branches))
    return tuple(
        structs.replace(new, step=masked.get(id(old.step)))
        for old, new in zip(branches, bare, strict=True)
    )
