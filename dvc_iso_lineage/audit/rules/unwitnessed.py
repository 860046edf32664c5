"""A result has come into the lock since adoption, and nothing saw how."""

from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Recorded
from dvc_iso_lineage.audit.rules import unrecorded_change
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.receipt import Basis
from dvc_iso_lineage.text.findings import found, repro


def of_step(step: Step, recorded: Recorded) -> Iterator[Finding]:
    is_seen = any(each.basis != Basis.OBSERVED for each in step.receipts)
    if not (is_seen or step.before_adoption or any(unrecorded_change.of_step(step, recorded))):
        rerun = repro([recorded.snapshot.definitions[step.id]], force=True)
        paths = tuple(out.path for out in step.outputs)
        yield found(Code.UNWITNESSED, step.id, step=step.id, paths=paths, repro=rerun)
