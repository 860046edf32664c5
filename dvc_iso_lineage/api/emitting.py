"""Write the lineage as ISO XML."""

import os
from collections.abc import Iterable
from pathlib import Path

from dvc_iso_lineage.api import documents, observing
from dvc_iso_lineage.api.loading import Folder, Opened, log, opened
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.finding import BREAKS, Severity
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.publication.wording import counted
from dvc_iso_lineage.writers import atomic, own_pipeline

MOST_WARNINGS = 10


def to_xml(
    targets: Iterable[str] = (), *, dialect: str | None = None, folder: Folder = "."
) -> bytes:
    """Give the validated `LI_Lineage` of the targets, or of the whole project."""
    with opened(folder) as project:
        return _render(project, project.lineage(project.scope(targets)), dialect)


def emit(
    targets: Iterable[str] = (),
    *,
    output: Folder | None = None,
    dialect: str | None = None,
    folder: Folder = ".",
) -> Path:
    """Write what `to_xml` gives, by default to metadata/lineage.xml, and return the path."""
    with opened(folder) as project:
        lineage = project.lineage(project.scope(targets))
        if output is None:
            documents.refuse_to_replace(project, layout.LINEAGE)
        path = project.root / layout.LINEAGE if output is None else Path(output)
        _write(project, path, lineage, dialect)
        if "DVC_STAGE" in os.environ and not project.project.wirings:
            log.info(
                "Run `dvc-iso-lineage init` to make this stage run last, keep `dvc status` clean, "
                "and record times and tools."
            )
        return path


def run_as_stage(name: str, folder: Folder = ".") -> None:
    """Do the work of the stage that `init` wrote: observe, write the XML, follow the pipeline."""
    with opened(folder) as project:
        wiring = project.project.wirings.get(name)
        if not wiring:
            raise LineageError(
                f"{layout.PIPELINE} has no stage `{name}`. Run `dvc-iso-lineage init`."
            )
        own_pipeline.refresh(project.root, project.project, name)
        project = observing.observe(project, documents.wired_lineage(project, wiring))
        lineage = documents.wired_lineage(project, wiring)
        _write(project, project.root / wiring.output, lineage, wiring.dialect)


def _render(project: Opened, lineage: Lineage, dialect: str | None) -> bytes:
    if dialect and dialect not in list(Dialect):
        raise LineageError(f"`{dialect}` is not a dialect. Use one of: {', '.join(Dialect)}.")
    xml = documents.lineage_xml(project, lineage, Dialect(dialect) if dialect else None)
    open_findings = (each for each in lineage.findings if not each.disclosure)
    grave = [
        each for each in open_findings if each.code in BREAKS or each.severity == Severity.ERROR
    ]
    for finding in grave[:MOST_WARNINGS]:
        project.warn(f"{finding.code}: {finding.message}")
    if grave[MOST_WARNINGS:]:
        project.warn(f"and {len(grave) - MOST_WARNINGS:,} more; `dvc-iso-lineage check` lists them")
    return xml


def _write(project: Opened, path: Path, lineage: Lineage, dialect: str | None) -> None:
    changed = atomic.write(path, _render(project, lineage, dialect))
    log.info(
        "%s %s: %s, %s.",
        "Wrote" if changed else "Unchanged:",
        project.mask.text(project.path(os.path.abspath(path))),
        counted(len(lineage.steps), "step"),
        counted(len(lineage.sources), "source"),
    )
