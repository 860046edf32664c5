"""The lock has an entry for a stage that is no longer defined."""

from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Recorded
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.text.findings import found


def of_project(recorded: Recorded) -> Iterator[Finding]:
    stages = recorded.snapshot.stages
    for id in sorted(stages.keys() - recorded.snapshot.definitions.keys()):
        paths = tuple(out.path for out in stages[id].outs)
        yield found(
            Code.STALE_LOCK_ENTRY, id, paths=paths, lock=layout.lock_of(stages[id].pipeline)
        )
