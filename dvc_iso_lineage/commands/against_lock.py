"""Compare a document with the part of the project that it was written for."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.iso import generated, host
from dvc_iso_lineage.model.finding import Problem
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import lineage_of, path_of, scope_of, wired_lineage
from dvc_iso_lineage.records import datasets
from dvc_iso_lineage.text import identifiers
from dvc_iso_lineage.validation import lock
from dvc_iso_lineage.validation.document import Check


def check_for(project: Project, targets: Sequence[str], whole: bool) -> Check:
    """Build the check that compares a file with dvc.lock.

    With `whole`, a file with no known targets must cover the whole project. Without it, any part of
    the project will do.
    """
    lineage = project.published(lineage_of(project))
    wirings = {wiring.output: wiring for wiring in project.snapshot.wirings.values()}
    records = {dataset.output: dataset for dataset in datasets.configured(project)}
    named = {record.about.identifier: record for record in records.values()}
    asked = lineage_of(project, scope_of(project, targets)) if targets or whole else None

    def run(path: Path, root: etree._Element) -> tuple[list[Problem], list[Problem]]:
        file, own = path_of(project, str(path.absolute())), None
        if dataset := records.get(file) or named.get(host.identifier(root)):
            own = dataset.lineage
        elif file in wirings:
            own = wired_lineage(project, wirings[file])
        elif host.identifier(root):
            # `record --into` keeps the record's own identifier, and may write anywhere.
            present = _steps_in(project, root)
            parts = (record.lineage for record in records.values() if record.about.targets)
            own = next(
                (part for part in parts if {step.id for step in part.steps} == present), None
            )
        scope = asked if targets else own or asked
        required = [project.mask.name(step.id) for step in scope.steps] if scope else []
        problems = lock.problems(root, lineage, required)
        # Compare the wording only if the file agrees with the lock. Otherwise it adds nothing.
        problems, unchecked = (
            (problems, []) if problems else _compare_words(project, root, [scope, own])
        )
        return list(map(project.mask, problems)), unchecked

    return Check("dvc.lock", run)


def _steps_in(project: Project, root: etree._Element) -> set[str]:
    written, steps = generated.elements(root), project.lineage.steps
    return {s.id for s in steps if identifiers.step(project.mask.name(s.id)) in written}


def _compare_words(
    project: Project, root: etree._Element, likely: list[Lineage | None]
) -> tuple[list[Problem], list[Problem]]:
    """Compare the file's text with each lineage that has the same steps, and keep the best fit.

    Several must be tried, because the file does not say which target it was written for.
    """
    whole, ids = lineage_of(project), _steps_in(project, root)
    if not ids:
        return [], []
    results = []
    for candidate in (*likely, whole, lineage_of(project, Scope(frozenset(ids)))):
        if candidate and {step.id for step in candidate.steps} == ids:
            results.append(lock.compare_wording(root, project.published(candidate)))
            if any(results[-1]) and project.local is not project:
                results.append(
                    lock.compare_wording(root, project.published(_local(project, candidate)))
                )
            if not any(results[-1]):
                break
    return min(results, key=lambda result: [*map(len, result)])


def _local(project: Project, lineage: Lineage) -> Lineage:
    """`-o -` shows what this clone knows without storing it."""
    ids = {step.id for step in lineage.steps}
    narrowed = selection.narrowed(project.local.lineage, ids, lineage.targets)
    return structs.replace(narrowed, targets=lineage.targets)
