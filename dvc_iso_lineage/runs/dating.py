"""Date the steps that have no receipt from Git's history."""

from datetime import UTC, datetime

from dvc_iso_lineage import git
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.project.opening import Opened


def committed(project: Opened, lineage: Lineage) -> dict[str, datetime]:
    """Find when the locks were committed, for those that have a step with no receipt."""
    pipelines = {step.pipeline for step in lineage.steps if not step.receipt}
    changed = git.uncommitted(project.root) if pipelines else {}
    times = {}
    for pipeline in pipelines:
        if (lock := layout.lock_of(pipeline)) not in changed:
            last = ("rev-list", "-1", "--timestamp", "HEAD", "--", lock)
            if found := git.ask(project.root, "--literal-pathspecs", *last):
                time, commit = found.split()
                # A shallow clone's oldest commit only seems to have added every file.
                if git.commit_of(project.root, f"{commit}^") or not git.is_shallow(project.root):
                    times[pipeline] = datetime.fromtimestamp(int(time), UTC)
    return times
