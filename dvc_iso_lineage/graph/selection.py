"""Limit a lineage to what is upstream of some targets."""

from collections.abc import Iterable

from msgspec import Struct, structs

from dvc_iso_lineage.model.content import Entry, Sight
from dvc_iso_lineage.model.finding import Finding, Kind, subject_of
from dvc_iso_lineage.model.lineage import Lineage, Step, joined
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Snapshot


class Scope(Struct, frozen=True):
    """The stages, pipelines and paths that targets resolve to. Some stages may never have run."""

    stages: frozenset[str] = frozenset()
    pipelines: frozenset[str] = frozenset()
    paths: tuple[str, ...] = ()


Outputs = PathIndex[tuple[Step, Entry]]


def outputs_of(steps: Iterable[Step]) -> Outputs:
    return PathIndex((out.path, (step, out)) for step in steps for out in step.outputs)


def written_by(steps: Iterable[Step]) -> Outputs:
    """Index the files that steps were seen to write although they do not declare them."""
    return PathIndex(
        (out.path, (step, out))
        for step in steps
        for out in step.written
        if out.undeclared == Sight.SEEN and out.hash
    )


def upstream(lineage: Lineage, ids: Iterable[str]) -> set[str]:
    """Return the given step ids and the ids of all the steps that they depend on."""
    reached = set(ids)
    for step in reversed(joined(lineage).steps):
        if step.id in reached:
            reached.update(link.producer for link in step.links)
    return reached


def select(snapshot: Snapshot, lineage: Lineage, scope: Scope) -> Lineage:
    """Keep the steps that a scope names, and all that is upstream of them."""
    pipelines = snapshot.pipelines
    if scope.pipelines.issuperset(pipelines.values()):
        return lineage
    named = {id for id in pipelines if pipelines[id] in scope.pipelines} | scope.stages
    selected = narrowed(lineage, upstream(lineage, named), scope.paths)
    return structs.replace(selected, targets=() if scope.pipelines else scope.paths)


def narrowed(lineage: Lineage, ids: set[str], more_paths: Iterable[str]) -> Lineage:
    """Keep some steps, with their sources and what is said about them or about further paths."""
    steps = tuple(step for step in lineage.steps if step.id in ids)
    made = {out.path for step in steps for out in step.outputs}
    sources = tuple(
        structs.replace(
            source,
            used_by=tuple(id for id in source.used_by if id in ids),
            same_as=tuple(path for path in source.same_as if path in made),
        )
        for source in lineage.sources
        if not ids.isdisjoint(source.used_by)
    )
    used = {dep.path for step in steps for dep in step.deps}
    paths = made | used | set(more_paths)
    from_outside = PathIndex.by_path(sources)

    subjects = {(Kind.STAGE, id) for id in ids} | {(Kind.FILE, path) for path in paths}

    def concerns(finding: Finding) -> bool:
        if finding.step:
            return finding.step in ids
        # The paths match a stage that should have made one of the sources, but never ran.
        return subject_of(finding) in subjects or any(map(from_outside.overlapping, finding.paths))

    findings = tuple(filter(concerns, lineage.findings))
    subjects.update(map(subject_of, findings))
    disclosures = tuple(
        disclosure for disclosure in lineage.disclosures if subject_of(disclosure) in subjects
    )
    return structs.replace(
        lineage, steps=steps, sources=sources, findings=findings, disclosures=disclosures
    )
