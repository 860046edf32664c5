"""A stage is defined, but the lock has no entry for it."""

from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Recorded
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.text.findings import found


def of_project(recorded: Recorded) -> Iterator[Finding]:
    definitions = recorded.snapshot.definitions
    for id in sorted(definitions.keys() - recorded.snapshot.stages.keys()):
        lock = layout.lock_of(definitions[id].pipeline)
        yield found(
            Code.NEVER_RUN, id, paths=definitions[id].outs, rerun=[definitions[id]], lock=lock
        )
