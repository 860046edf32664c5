"""No stage, .dvc file, Git index or config accounts for an input."""

from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import is_url
from dvc_iso_lineage.model.finding import Code, NotChecked
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.text.findings import found, unchecked


def of_clone(clone: Clone) -> Iterator[Result]:
    snapshot, lineage, disk = clone.snapshot, clone.lineage, clone.disk
    made = PathIndex((path, id) for id, each in snapshot.definitions.items() for path in each.outs)
    tracked = PathIndex((each.entry.path, each) for each in snapshot.tracked)
    software = (each.path for step in lineage.steps for each in step.software)
    for path in dict.fromkeys((*(source.path for source in lineage.sources), *software)):
        by_dvc = is_url(path) or tracked.overlapping(path) or made.holding(path)
        if by_dvc or snapshot.config.source(path):
            continue
        if disk.git_refusal:
            yield NotChecked(Code.UNDECLARED_SOURCE, path, disk.git_refusal)
        elif disk.in_git is None:
            yield unchecked(Code.UNDECLARED_SOURCE, path, "no_git")
        elif not disk.in_git.overlapping(path):
            yield found(Code.UNDECLARED_SOURCE, path, config=layout.CONFIG)
