"""Write the lineage as ISO XML."""

import os
from pathlib import Path

from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.project import overwriting, storing
from dvc_iso_lineage.project.opening import Folder, Project, log, opened
from dvc_iso_lineage.project.targets import lineage_of, scope_of, wired_lineage
from dvc_iso_lineage.text.language import say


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
        project = stored.dated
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
        project = stored.dated
        lineage = lineage_of(project, scope_of(project, arguments.several(targets)))
        if output is None:
            overwriting.refuse_to_replace(project.root, layout.LINEAGE)
        path = project.root / layout.LINEAGE if output is None else Path(output)
        xml = documents.render(project, lineage, arguments.dialect(dialect))
        documents.write(project, path, xml, lineage)
        if "DVC_STAGE" in os.environ and not project.snapshot.wirings:
            log.info(
                "Run `dvc-iso-lineage init` to make this stage run last, keep `dvc status` clean, "
                "and record times and tools."
            )
        return path


def as_stage(name: str) -> None:
    """Do the work of our stage: settle the receipts, and write the XML and the records."""
    from dvc_iso_lineage.runs import adoption, ledger, observing
    from dvc_iso_lineage.stage import merging, own_pipeline

    with opened(".") as project:
        wiring = project.snapshot.wirings.get(name)
        if not wiring:
            remedy = "Run `dvc-iso-lineage init`."
            raise LineageError(f"{layout.PIPELINE} has no stage `{name}`. {remedy}")
        project = ledger.settle(project)
        if project.snapshot.is_adopted:  # An entry that is back from before is no new result.
            project = adoption.store(project.dated)
        project = observing.observe(project, wired_lineage(project, wiring))
        # `init` has done this, unless the stage was copied by hand or wired by an earlier release.
        if not project.snapshot.is_adopted:
            project = adoption.adopt(project)
        if not own_pipeline.write_digests(project):
            log.info("Run `dvc-iso-lineage init` to bring the wiring of this stage up to date.")
        if (project.root / layout.RECEIPTS).is_dir():
            storing.keep_in_experiment(project, [layout.RECEIPTS])
        merging.add_driver(project)
        lineage = wired_lineage(project, wiring)
        xml = documents.render(project, lineage, wiring.dialect)
        documents.write(project, project.root / wiring.output, xml, lineage)
        _warn_of_bytecode(project, lineage)
        if project.config.record or project.config.records:
            from dvc_iso_lineage.commands import record

            record.keep_fresh(project, lineage)


def _warn_of_bytecode(project: Project, lineage: Lineage) -> None:
    if folders := {each.path for step in lineage.steps for each in step.software if each.nfiles}:
        from dvc_iso_lineage.project import evidence

        for path in sorted(folders):
            if evidence.hashes_bytecode(project.root, path, "*.pyc"):
                reason = say("hash-mismatch.unchecked.bytecode")
                project.warn(f"{path} cannot be checked elsewhere: {reason}")
