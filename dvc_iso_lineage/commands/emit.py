"""Write the lineage as ISO XML."""

import os
from collections.abc import Iterable
from pathlib import Path

from dvc_iso_lineage.audit.workspace import BYTECODE
from dvc_iso_lineage.commands import documents
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.project import disk, overwriting
from dvc_iso_lineage.project.opening import Folder, log, opened
from dvc_iso_lineage.runs import observing
from dvc_iso_lineage.stage import own_pipeline


def to_xml(
    targets: Iterable[str] = (), *, dialect: str | None = None, folder: Folder = "."
) -> bytes:
    """Give the validated `LI_Lineage` of the targets, or of the whole project."""
    with opened(folder) as project:
        lineage = project.lineage(project.scope(targets))
        return documents.render(project, lineage, documents.dialect_named(dialect))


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
            overwriting.refuse_to_replace(project, layout.LINEAGE)
        path = project.root / layout.LINEAGE if output is None else Path(output)
        xml = documents.render(project, lineage, documents.dialect_named(dialect))
        documents.write(project, path, xml, lineage)
        if "DVC_STAGE" in os.environ and not project.project.wirings:
            log.info(
                "Run `dvc-iso-lineage init` to make this stage run last, keep `dvc status` clean, "
                "and record times and tools."
            )
        return path


def as_stage(name: str) -> None:
    """Follow the pipeline's outputs, write receipts for what is new, then write the XML."""
    with opened(".") as project:
        wiring = project.project.wirings.get(name)
        if not wiring:
            remedy = "Run `dvc-iso-lineage init`."
            raise LineageError(f"{layout.PIPELINE} has no stage `{name}`. {remedy}")
        own_pipeline.refresh(project.root, project.project, name)
        project = observing.observe(project, documents.wired_lineage(project, wiring))
        lineage = documents.wired_lineage(project, wiring)
        xml = documents.render(project, lineage, wiring.dialect)
        documents.write(project, project.root / wiring.output, xml, lineage)
        code = {each.path for step in lineage.steps for each in step.software if each.nfiles}
        for path in sorted(code):
            if disk.hashes_bytecode(project.root, path, "*.pyc"):
                project.warn(f"{path} cannot be checked elsewhere: {BYTECODE}")
        if project.project.config.record or project.project.config.records:
            from dvc_iso_lineage.commands import record

            record.keep_fresh(project, lineage)
