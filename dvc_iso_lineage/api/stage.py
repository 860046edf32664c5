"""The work of the stage that `init` writes."""

from dvc_iso_lineage.api import documents, observing
from dvc_iso_lineage.api.loading import opened
from dvc_iso_lineage.audit.workspace import BYTECODE
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.readers import disk
from dvc_iso_lineage.writers import own_pipeline


def run(name: str) -> None:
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
            from dvc_iso_lineage.api import recording

            recording.keep_fresh(project, lineage)
