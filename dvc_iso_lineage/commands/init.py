"""Wire our stage into a pipeline."""

from dvc_iso_lineage.commands import documents
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.project.opening import Folder, opened
from dvc_iso_lineage.stage import wiring


def init(pipeline: str | None = None, *, folder: Folder = ".") -> list[str]:
    """Wire a dvc.yaml, by default the one in `folder`, and name the files that changed."""
    with opened(folder) as project:
        if not (project.root / ".dvc").is_dir():
            raise LineageError(f"{project.root} is not in a DVC project. Run `dvc init` first.")
        chosen = wiring.choose(project, pipeline)
        wiring.refuse_clashes(project, chosen)
        files = wiring.plan(project, chosen)
        before = {
            path: wiring.read(project.root / path) for path in [*files, layout.lock_of(chosen)]
        }
        try:
            for path, content in files.items():
                atomic.write(project.root / path, content)
            wiring.lock_tie_in(project, chosen)
        except BaseException:
            wiring.restore(project.root, before)
            raise
        wiring.warn_of_ignored(project)
        changed = [path for path, old in before.items() if wiring.read(project.root / path) != old]
        # DVC would see no reason to rewrite the XML of a pipeline that only lost a stage.
        is_rewired = project.project.wirings and layout.PIPELINE in changed and project.graph.steps
        return changed + (documents.refresh(project) if is_rewired else [])
