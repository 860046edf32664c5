"""Follow a file, or a run, back to its sources."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.audit import rating, trace
from dvc_iso_lineage.commands import arguments, check
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.diff import revisions
from dvc_iso_lineage.diff.history import Sides
from dvc_iso_lineage.diff.revisions import Revision
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.graph.selection import Scope, writers
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.edition import Edition, Release
from dvc_iso_lineage.model.finding import Code, Finding, Kind, subject_of
from dvc_iso_lineage.model.lineage import Lineage, Source, Step, upstream_findings
from dvc_iso_lineage.model.outcomes import Branch, Trace
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.receipt import Commit, Disclosure, Receipt
from dvc_iso_lineage.project import receipts
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.dvcfiles.hashing import Cache, Progress
from dvc_iso_lineage.project.history import LockHistory, result_of, stored_elsewhere
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import lineage_of, path_of, scope_of
from dvc_iso_lineage.text import verdicts
from dvc_iso_lineage.text.language import listed, say
from dvc_iso_lineage.trust.evidence import Runs

MIN_PREFIX = 6

# A file and the step that made it, or one of the two.
Start = tuple[Entry | None, Step | None]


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
            return _at_revision(project, path, rev)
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
        is_stray = scope == Scope(paths=(wanted,)) and wanted not in project.config.deliverables
        if is_stray and (copy := _of_copy(project, path, progress)):
            return copy
        lineage, verdict = check.judge(stored, scope, progress)
        orphans = [
            finding.subject for finding in verdict.findings if finding.code == Code.ORPHAN_OUTPUT
        ]
        if not (starts := _starts(project, lineage, scope, orphans)):
            raise LineageError(
                f"`{path}` is not an output of a stage that has run. Run `dvc repro`."
            )
        if not project.outputs.overlapping(path_of(project, path)) and orphans:
            _refuse_mistyped(project, path)
        trail = _trail(project, lineage, verdict.findings, starts)
        return _concluded(project, "".join(scope.paths) or path, trail, len(verdict.not_checked))


def _starts(project: Project, lineage: Lineage, scope: Scope, orphans: list[str]) -> list[Start]:
    starts: list[Start] = []
    if not scope.paths:
        named = (s for s in lineage.steps if s.id in scope.stages or s.pipeline in scope.pipelines)
        starts += [(None, step) for step in named]
    for path in (path for path in scope.paths if path not in orphans):
        made = project.outputs.overlapping(path) or writers(lineage.steps, path)
        starts += [(out, step) for step, out in made]
    return starts + [(Entry(orphan), None) for orphan in orphans]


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
    starts: list[Start],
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


# --- Follow a result of the past: at a revision, or from the bytes of a copy.


def _as_committed(project: Project, revision: Revision) -> tuple[Project, list[Finding]]:
    """Read a revision. Also give a break for each metrics file that differs from its lock there."""
    (side,) = Sides(project.root, project.folder, project.config).at(revision)
    # A disclosure is bound to hashes, and may have been committed after the lock that has them.
    disclosures = (*dict.fromkeys((*side.snapshot.disclosures, *project.snapshot.disclosures)),)
    then = project.with_(structs.replace(side.snapshot, disclosures=disclosures)).whole
    edited = (verdicts.new_finding(Code.HASH_MISMATCH, f, "numbers") for f in side.metrics.edited)
    return then, [*rating.rated(edited, then.snapshot, then.lineage.disclosures)]


def _at_revision(project: Project, path: str, name: str) -> Trace:
    revision, _ = revisions.pair(project.root, name, "HEAD", project.warn)
    then, edited = _as_committed(project, revision)
    wanted, lineage = path_of(project, path), then.lineage
    starts: list[Start] = [(s.entry, None) for s in lineage.sources if s.path == wanted]
    scope = scope_of(then, [path], orphans=True)
    assert scope
    if not (starts := starts or _starts(then, lineage, scope, [])):
        raise LineageError(f"At `{name}`, `{path}` is no output, source or stage that has run.")
    subject = say("trace.at", revision=name, subject="".join(scope.paths) or path)
    return _without_data(then, lineage, subject, starts, edited)


def _without_data(
    project: Project,
    lineage: Lineage,
    subject: str,
    starts: list[Start],
    more: Sequence[Finding] = (),
) -> Trace:
    trail = _trail(project, lineage, (*lineage.findings, *more), starts)
    return _concluded(project, subject, trail, 0, say("trace.no_data"))


def _of_copy(project: Project, path: str, progress: Progress | None) -> Trace | None:
    place = Path(os.path.abspath(project.folder / path))
    if project.root.is_relative_to(place.resolve()):
        return None
    kinds = {hashing.like(out).legacy for step in project.lineage.steps for out in step.outputs}
    requests = (hashing.Request(str(place), legacy) for legacy in {False, *kinds})
    # All empty files have one hash, which tells nothing.
    hashed = hashing.hash_all(project.root, requests, progress).values()
    digests = {entry.digest for entry in hashed if entry.digest and entry.size}
    project = project.with_(receipts.holding(project.snapshot, receipts.every(project.root)))
    disclosures, editions = project.snapshot.disclosures, [*project.editions]
    with project.if_git_refuses("Other branches were not searched."):
        disclosures += (*stored_elsewhere(project.root, layout.DISCLOSURES, Disclosure),)
        editions = project.ever_released
    project = project.with_(structs.replace(project.snapshot, disclosures=disclosures))
    first = None
    for trail in _trails_of(project, path, digests, editions):
        first = first or trail
        # Steps upstream may have run again since, which says nothing against these bytes.
        if {fault.code for fault in verdicts.breaks(trail.branches)} != {Code.STALE_INPUT}:
            return trail
    return first


def _trails_of(
    project: Project, file: str, digests: set[str], editions: list[Edition]
) -> Iterator[Trace]:
    for digest, inside in chain(
        ((d, "") for d in sorted(digests)), _holders(project, digests, editions)
    ):
        for then, lineage in _pasts(project, digest):
            outputs = ((out, step) for step in lineage.steps for out in step.outputs)
            starts: list[Start] = [(out, step) for out, step in outputs if out.digest == digest]
            sources = (source.entry for source in lineage.sources if source.entry.digest == digest)
            if starts := starts or [(entry, None) for entry in sources]:
                subject = listed([entry.path for entry, _ in starts if entry])
                trail = _without_data(then, lineage, subject, starts)
                told = " ".join(
                    [*_of_bytes(then, file, starts, inside, editions), trail.conclusion]
                )
                yield structs.replace(trail, conclusion=told)


def _holders(
    project: Project, digests: set[str], editions: list[Edition]
) -> Iterator[tuple[str, str]]:
    """Yield the hash of each directory that holds a file by DVC's cache, and its name there."""
    steps, cache = project.lineage.steps, Cache(project.root)
    known = [entry for step in steps for entry in (*step.outputs, *step.inputs)]
    known += [result for edition in editions for result in edition.results]
    known += [out for receipt in reversed(project.snapshot.receipts) for out in receipt.outs]
    for digest, entry in {entry.digest: entry for entry in known if digests}.items():
        if digest and digest.endswith(".dir"):
            listing = cache.listing(entry) or {}
            yield from ((digest, f"/{name}") for name, md5 in listing.items() if md5 in digests)


def _pasts(project: Project, digest: str) -> Iterator[tuple[Project, Lineage]]:
    """Yield the lineage of now, and then those that may have had a hash."""
    yield project, project.lineage
    with project.if_git_refuses("Git's history was not searched for these bytes."):
        for commit in git.commits_changing(project.root, digest, "*dvc.lock"):
            with suppress(LineageError):  # Nobody can mend a lock in Git's history.
                then, _ = _as_committed(project, Revision(commit[:12], commit))
                yield then, then.lineage
    # The result may never have been committed, or the clone may be shallow.
    for run in project.snapshot.receipts:
        if run.stage and not run.failed and any(out.digest == digest for out in run.outs):
            yield project, _as_it_ran(project, run)


def _of_bytes(
    project: Project, file: str, starts: list[Start], inside: str, editions: list[Edition]
) -> Iterator[str]:
    """Say which result a file is, from which run, and in which editions."""
    entry, step = starts[0]
    assert entry
    run, path = step and step.measured, entry.path + inside
    values = {"id": run.id, "stage": run.stage} if run else {}
    key = "trace.copy.run" if run else "trace.copy"
    yield project.mask.text(say(key, file=file, path=path, **values))
    for edition in editions:
        same = PathIndex((held.path, held) for held in edition.results if held.hash == entry.hash)
        if any(same.holding(start.path + inside) for start, _ in starts if start):
            later = Release.among(editions, edition).later
            key = "trace.edition.superseded" if later else "trace.edition"
            yield say(key, name=edition.name, later=later and later.name)


# --- Follow a run.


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


def _concluded(
    project: Project, subject: str, trail: _Trail, not_checked: int, *caveats: str
) -> Trace:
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
    return Trace(branches, " ".join([sentence, *caveats]), is_disclosed and not beyond)
