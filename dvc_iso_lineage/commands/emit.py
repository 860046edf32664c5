"""Write the lineage as ISO XML."""

from pathlib import Path

from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import log
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.project import usage
from dvc_iso_lineage.project.opening import Folder, opened
from dvc_iso_lineage.project.targets import lineage_of, scope_of


def to_xml(targets: Names = (), *, dialect: str | None = None, folder: Folder = ".") -> bytes:
    """Give the lineage as ISO XML, without writing it.

    Args:
        targets: Outputs, stages or dvc.yaml files. By default, the whole project.
        dialect: "19139", "19115-2" or "19115-3". By default, the one in the config.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        A validated `LI_Lineage` document.

    Raises:
        LineageError: The project cannot be read, a target is unknown, or nothing has run.
    """
    with opened(folder) as stored:
        project = stored.local
        lineage = lineage_of(project, scope_of(project, arguments.several(targets)))
        return documents.render(project, lineage, arguments.dialect(dialect))


def emit(
    targets: Names = (),
    *,
    output: Folder | None = None,
    dialect: str | None = None,
    folder: Folder = ".",
) -> Path:
    """Write the lineage as validated ISO XML.

    As the command of the lineage stage, it also stores receipts and keeps records fresh.

    Args:
        targets: Outputs, stages or dvc.yaml files. By default, the whole project.
        output: The file to write. By default, metadata/lineage.xml.
        dialect: "19139", "19115-2" or "19115-3". By default, the one in the config.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        The path of the file.

    Raises:
        LineageError: The project cannot be read, a target is unknown, or nothing has run. Or the
            output is a file that must not be replaced.
    """
    with opened(folder) as stored:
        calling, wirings = usage.running(stored), stored.snapshot.wirings
        for stage in (stage for stage in calling if stage.id in wirings):
            from dvc_iso_lineage.commands import lineage_stage

            lineage_stage.run(stored, stage.id)
            return stored.root / wirings[stage.id].output
        project = stored.local
        lineage = lineage_of(project, scope_of(project, arguments.several(targets)))
        if output is None:
            usage.refuse_to_replace(project.root, layout.LINEAGE)
        path = project.root / layout.LINEAGE if output is None else Path(output)
        xml = documents.render(project, lineage, arguments.dialect(dialect))
        documents.write(project, path, xml, lineage)
        if calling and not wirings:
            log.info(
                "Run `dvc-iso-lineage init` to make this stage run last, keep `dvc status` clean, "
                "and record times and tools."
            )
        return path
