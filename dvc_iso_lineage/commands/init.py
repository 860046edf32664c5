"""Wire our stage into a pipeline."""

from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.project.opening import Folder, opened
from dvc_iso_lineage.stage import wiring


def init(pipeline: Name | None = None, *, folder: Folder = ".") -> list[str]:
    """Add the lineage stage to a pipeline. It is safe to repeat.

    Args:
        pipeline: A dvc.yaml, or its folder. By default, the one in `folder`.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        The files that changed, from the project's root.

    Raises:
        LineageError: The pipeline cannot be wired. No file was changed.
    """
    with opened(folder) as project:
        if not (project.root / ".dvc").is_dir():
            raise LineageError(f"{project.root} is not in a DVC project. Run `dvc init` first.")
        chosen = wiring.choose(project, None if pipeline is None else arguments.one(pipeline))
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
        is_rewired = (
            project.snapshot.wirings and layout.PIPELINE in changed and project.lineage.steps
        )
        return changed + (documents.refresh(project) if is_rewired else [])
