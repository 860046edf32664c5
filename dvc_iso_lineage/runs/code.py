"""The state of a project's code in Git, at the moment when a stage starts."""

from dvc_iso_lineage.graph.roles import is_software, looks_like_code, scripts
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.paths import PathIndex, resolve
from dvc_iso_lineage.model.snapshot import Definition


class Code:
    """The commit that the workspace stands on, and whether a stage's code differs from it."""

    def __init__(self, config: Config, commit: str | None, changes: dict[str, bool]) -> None:
        """`commit` and `changes` are what `git.status` gives."""
        self._config, self.commit = config, commit
        # Any script may import any other, whether or not DVC is told.
        self._edited = any(tracked and looks_like_code(path) for path, tracked in changes.items())
        self._changes = PathIndex((path, path) for path in changes if "__pycache__" not in path)

    def is_uncommitted(self, stage: Definition) -> bool | None:
        if not self.commit:
            return None
        code = [path for path in stage.deps if is_software(path, self._config)]
        paths = (*code, *(resolve(stage.wdir, word) for word in scripts(stage.commands)))
        return self._edited or any(map(self._changes.overlapping, paths))
