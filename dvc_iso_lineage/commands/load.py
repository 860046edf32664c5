"""Read the lineage as data."""

from collections.abc import Iterable

from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.project.opening import Folder, opened


def load(targets: Iterable[str] = (), *, folder: Folder = ".") -> Lineage:
    """Give the lineage of the targets, or of the whole project, with secrets masked."""
    with opened(folder) as project:
        return project.mask(project.lineage(project.scope(targets)))
