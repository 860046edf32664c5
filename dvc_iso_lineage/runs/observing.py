"""Write receipts for the lock entries that are new since HEAD."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.graph.runs import agree, identical
from dvc_iso_lineage.model.commands import unwrapped
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.receipt import Basis
from dvc_iso_lineage.model.snapshot import Stage
from dvc_iso_lineage.project import history
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs import receipts


def observe(project: Project, lineage: Lineage) -> Project:
    """Return the project with the new receipts. Without Git, nothing shows what is new."""
    unknown = [project.snapshot.stages[step.id] for step in lineage.steps if not step.receipts]
    new = []
    with project.if_git_refuses("No receipt was written, as nothing shows which results are new."):
        if unknown and git.is_repository(project.root):
            new = list(_new(project, unknown))
    if not new:
        return project
    from dvc_iso_lineage.runs.toolchain import Toolchain

    clerk, toolchain = receipts.Clerk(project), Toolchain(project.root)
    written = []
    for stage, replaced in new:
        definition = project.snapshot.definitions[stage.id]
        tools = toolchain.present_for(unwrapped(stage.commands), definition.wdir)
        receipt = clerk.begin(Basis.OBSERVED, definition, tools=tools, replaced=replaced)
        written.append(clerk.finish(receipt, stage, definition))
    clerk.store(written)
    all_receipts = (*project.snapshot.receipts, *written)
    return Project(
        project.root, project.folder, structs.replace(project.snapshot, receipts=all_receipts)
    )


def _new(project: Project, stages: list[Stage]) -> Iterator[tuple[Stage, tuple[Entry, ...]]]:
    """Yield each new entry, with the outputs that it replaced if nothing else changed."""
    before = defaultdict(list)
    for pipeline in sorted({stage.pipeline for stage in stages}):
        try:
            for old in history.committed(project.root, project.snapshot, pipeline):
                before[old.signature].append(old)
        except InputError as error:
            project.warn(f"No receipt was written, as the committed lock cannot be read: {error}")
            return
    for stage in stages:
        alike = [old for old in before[stage.signature] if agree(old.deps, stage.deps)]
        if not any(agree(old.outs, stage.outs) for old in alike):
            yield stage, next((old.outs for old in alike if identical(old.deps, stage.deps)), ())
