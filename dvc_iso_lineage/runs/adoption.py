"""Store what is known of the entries that have no receipt, so that every clone knows it."""

from msgspec import structs

from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.history import Commit, Locking, Result
from dvc_iso_lineage.project import dating, storing
from dvc_iso_lineage.project.opening import Project


def adopt(project: Project) -> Project:
    """Note which entries are from before our stage. This is stored even if there are none."""
    whole = project.whole.dated
    stages, groups = whole.snapshot.stages, dict[Commit | None, list[Result]]()
    for step in whole.lineage.steps:
        if not step.receipt:
            groups.setdefault(step.locked_in, []).append(dating.result_of(stages[step.id]))
    found = [
        Locking(commit=commit, adopted=True, results=(*results,))
        for commit, results in (groups or {None: []}).items()
    ]
    return store(project.with_(structs.replace(project.snapshot, unstored=(*found,))))


def store(project: Project) -> Project:
    snapshot = project.snapshot
    if not snapshot.unstored:
        return project
    masked = project.mask(snapshot.unstored)
    names = (path.rpartition("/")[2] for path in storing.add(project, layout.HISTORY, masked))
    stored = snapshot.history | dict(zip(names, masked, strict=True))
    return project.with_(structs.replace(snapshot, history=stored, unstored=()))
