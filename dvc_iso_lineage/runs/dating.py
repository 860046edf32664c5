"""Date the steps that have no receipt from Git's history."""

from datetime import datetime
from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.lineage import Lineage


def committed(root: Path, lineage: Lineage) -> dict[str, datetime]:
    """Find when each pipeline's lock was committed, if it has a step with no receipt."""
    pipelines = {step.pipeline for step in lineage.steps if not step.receipt}
    changed = git.status(root, git.prefix(root))[1] if pipelines else {}
    locks = {each: lock for each in pipelines if (lock := layout.lock_of(each)) not in changed}
    return {each: time for each, lock in locks.items() if (time := git.last_change(root, lock))}
