"""Write the lineage as ISO XML."""

import os
from collections.abc import Iterable
from pathlib import Path

from dvc_iso_lineage.api import documents
from dvc_iso_lineage.api.loading import Folder, log, opened
from dvc_iso_lineage.model import layout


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
            documents.refuse_to_replace(project, layout.LINEAGE)
        path = project.root / layout.LINEAGE if output is None else Path(output)
        xml = documents.render(project, lineage, documents.dialect_named(dialect))
        documents.write(project, path, xml, lineage)
        if "DVC_STAGE" in os.environ and not project.project.wirings:
            log.info(
                "Run `dvc-iso-lineage init` to make this stage run last, keep `dvc status` clean, "
                "and record times and tools."
            )
        return path
