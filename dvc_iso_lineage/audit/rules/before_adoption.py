"""Steps ran before their runs were recorded. That is no fault, and it is said once."""

from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.text.findings import found


def of_clone(clone: Clone) -> Iterator[Finding]:
    if early := [s for s in clone.lineage.steps if s.before_adoption and not s.receipts]:
        case = "found" if clone.snapshot.wirings else "unwired"
        yield found(Code.BEFORE_ADOPTION, layout.lock_of(early[0].pipeline), case, count=len(early))
