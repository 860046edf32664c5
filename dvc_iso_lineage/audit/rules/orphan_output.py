"""No stage produced or imported a file that is a deliverable, or that the user asked about."""

from collections.abc import Iterator

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Recorded, imports
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.graph.selection import outputs_of
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.text.findings import found, unchecked


def of_project(recorded: Recorded) -> Iterator[Finding]:
    if deliverables := recorded.snapshot.config.deliverables:
        outputs = outputs_of(recorded.lineage.steps)
        imported = imports(recorded.snapshot)
        for path in deliverables:
            if not (outputs.overlapping(path) or imported.overlapping(path)):
                yield found(Code.ORPHAN_OUTPUT, path)


def of_clone(clone: Clone) -> Iterator[Result]:
    """Report each orphan with its hash on disk, because a disclosure covers only that content."""
    disclosed = {d.subject for d in clone.lineage.disclosures if d.code == Code.ORPHAN_OUTPUT}
    for path in clone.orphans:
        now = clone.disk.hashes.get((path, False))
        yield structs.replace(found(Code.ORPHAN_OUTPUT, path), found=now.digest if now else None)
        if not now and path in disclosed:
            yield unchecked(Code.ORPHAN_OUTPUT, path, "absent")
