"""Write the lineage as ISO XML."""

import os
from collections.abc import Iterable
from pathlib import Path

from dvc_iso_lineage.api import documents
from dvc_iso_lineage.api.loading import Folder, Opened, log, opened
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.lineage import Lineage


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
        documents.write(project, path, _render(project, lineage, dialect), lineage)
        if "DVC_STAGE" in os.environ and not project.project.wirings:
            log.info(
                "Run `dvc-iso-lineage init` to make this stage run last, keep `dvc status` clean, "
                "and record times and tools."
            )
        return path


def _render(project: Opened, lineage: Lineage, dialect: str | None) -> bytes:
    xml = documents.lineage_xml(project, lineage, documents.dialect_named(dialect))
    documents.warn_of_breaks(project, lineage)
    project.warn_of_masking(typed.in_lineage(project.project.config))
    return xml
