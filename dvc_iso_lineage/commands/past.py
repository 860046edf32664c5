"""Trace a result of the past: at a revision, or from the bytes of a copy."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.audit import rating, trace
from dvc_iso_lineage.commands import trails
from dvc_iso_lineage.commands.trails import Start
from dvc_iso_lineage.diff import revisions
from dvc_iso_lineage.diff.history import Sides
from dvc_iso_lineage.diff.revisions import Revision
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.edition import Edition, Release
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.outcomes import Trace
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.receipt import Disclosure, Receipt
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.dvcfiles.hashing import Cache, Progress
from dvc_iso_lineage.project.history import stored_elsewhere
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import path_of, scope_of
from dvc_iso_lineage.text import verdicts
from dvc_iso_lineage.text.language import listed, say


def _as_committed(project: Project, revision: Revision) -> tuple[Project, list[Finding]]:
    """Read a revision. Also give a break for each metrics file that differs from its lock there."""
    (side,) = Sides(project.root, project.folder, project.config).at(revision)
    # A disclosure is bound to hashes, and may have been committed after the lock that has them.
    disclosures = (*dict.fromkeys((*side.snapshot.disclosures, *project.snapshot.disclosures)),)
    then = project.with_(structs.replace(side.snapshot, disclosures=disclosures)).whole
    edited = (verdicts.new_finding(Code.HASH_MISMATCH, f, "numbers") for f in side.metrics.edited)
    return then, [*rating.rated(edited, then.snapshot, then.lineage.disclosures)]


def at_revision(project: Project, path: str, name: str) -> Trace:
    revision, _ = revisions.pair(project.root, name, "HEAD", project.warn)
    then, edited = _as_committed(project, revision)
    wanted, lineage = path_of(project, path), then.lineage
    starts: list[Start] = [(s.entry, None) for s in trails.sources_at(then, wanted)]
    scope = scope_of(then, [path], orphans=True)
    assert scope
    if not (starts := starts or trails.starts_of(then, lineage, scope, [])):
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
    trail = trails.walk(project, lineage, (*lineage.findings, *more), starts, subject)
    return structs.replace(trail, conclusion=f"{trail.conclusion} {say('trace.no_data')}")


def of_copy(project: Project, path: str, progress: Progress | None) -> Trace | None:
    place = Path(os.path.abspath(project.folder / path))
    if project.root.is_relative_to(place.resolve()):
        return None
    kinds = {hashing.like(out).legacy for step in project.lineage.steps for out in step.outputs}
    requests = (hashing.Request(str(place), legacy) for legacy in {False, *kinds})
    # All empty files have one hash, which tells nothing.
    hashed = hashing.hash_all(project.root, requests, progress).values()
    digests = {entry.digest for entry in hashed if entry.digest and entry.size}
    project = project.with_every_run()
    disclosures, editions = project.snapshot.disclosures, [*project.editions]
    with project.if_git_refuses("Other branches were not searched."):
        disclosures += (*stored_elsewhere(project.root, layout.DISCLOSURES, Disclosure).values(),)
        editions = project.not_withdrawn
    project = project.replacing(disclosures=disclosures)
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
        for commit, then, lineage in _pasts(project, digest, editions):
            outputs = ((out, step) for step in lineage.steps for out in step.outputs)
            starts: list[Start] = [(out, step) for out, step in outputs if out.digest == digest]
            sources = (source.entry for source in lineage.sources if source.entry.digest == digest)
            if starts := starts or [(entry, None) for entry in sources]:
                subject = listed([entry.path for entry, _ in starts if entry])
                subject = say("trace.at", revision=commit, subject=subject) if commit else subject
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
        if digest and entry.is_directory:
            listing = cache.listing(entry) or {}
            yield from ((digest, f"/{name}") for name, md5 in listing.items() if md5 in digests)


def _pasts(
    project: Project, digest: str, editions: list[Edition]
) -> Iterator[tuple[str | None, Project, Lineage]]:
    """Yield the lineages that may have a hash, each with its commit if it is that of a commit.

    Other sources can give the same bytes, so the trail that was first released comes first.
    """

    def at(commits: Iterable[str]) -> Iterator[tuple[str, Project, Lineage]]:
        for commit in commits:
            with suppress(LineageError):  # Nobody can mend a lock in Git's history.
                then, _ = _as_committed(project, Revision(commit[:12], commit))
                yield commit[:12], then, then.lineage

    yield from at(e.commit for e in editions if any(held.digest == digest for held in e.results))
    yield None, project, project.lineage
    with project.if_git_refuses("Git's history was not searched for these bytes."):
        yield from at(git.commits_changing(project.root, digest, "*dvc.lock"))
    # The result may never have been committed, or the clone may be shallow.
    for run in project.snapshot.receipts:
        if run.stage and not run.failed and any(out.digest == digest for out in run.outs):
            yield None, project, as_it_ran(project, run)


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
        same = PathIndex.by_path(held for held in edition.results if held.hash == entry.hash)
        if any(same.holding(start.path + inside) for start, _ in starts if start):
            later = Release.among(editions, edition).later
            key = "trace.edition.superseded" if later else "trace.edition"
            yield say(
                key, name=edition.name, commit=edition.commit[:12], later=later and later.name
            )


def as_it_ran(project: Project, run: Receipt) -> Lineage:
    past, gaps = trace.as_it_ran(project.snapshot, project.lineage, run)
    lineage = project.with_(past).lineage
    return structs.replace(lineage, findings=(*lineage.findings, *rating.rated(gaps, past, ())))
