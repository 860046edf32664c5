"""Write receipts for the lock entries that are new since HEAD, where no plugin saw them arrive."""

from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.receipt import Basis
from dvc_iso_lineage.model.snapshot import Stage
from dvc_iso_lineage.project.history import LockHistory
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.receipts import Kept
from dvc_iso_lineage.runs import ledger
from dvc_iso_lineage.trust import changes
from dvc_iso_lineage.trust.evidence import agree


def notice(project: Project, lineage: Lineage) -> Project:
    """Give the project with the new receipts. Without Git, nothing shows which entries are new."""
    without = (step for step in lineage.steps if not (step.receipts or step.before_adoption))
    unknown = [project.snapshot.stages[step.id] for step in without]
    new = []
    with project.if_git_refuses("No receipt was written, as nothing shows which results are new."):
        if unknown and git.is_repository(project.root):
            new = list(_new(project, unknown))
    if not new:
        return project
    from dvc_iso_lineage.runs.receipts import Clerk

    clerk, written = Clerk(project), []
    for stage, held in new:
        definition = project.snapshot.definitions[stage.id]
        replaced = changes.replaced(stage, held, Kept(project.root).of(stage.signature).values())
        receipt = clerk.begin(Basis.NOTICED, definition, replaced=replaced)
        written.append(clerk.finish(receipt, stage, definition))
    return ledger.add(project, written)


def _new(project: Project, stages: list[Stage]) -> Iterator[tuple[Stage, list[Stage]]]:
    """Yield each new entry, with the committed ones that have the same signature."""
    before = defaultdict(list)
    for pipeline in sorted({stage.pipeline for stage in stages}):
        try:
            for old in LockHistory(project.root, project.snapshot, pipeline).committed():
                before[old.signature].append(old)
        except InputError as error:
            project.warn(f"No receipt was written, as the committed lock cannot be read: {error}")
            return
    for stage in stages:
        held = before[stage.signature]
        if not any(agree(old.deps, stage.deps) and agree(old.outs, stage.outs) for old in held):
            yield stage, held
