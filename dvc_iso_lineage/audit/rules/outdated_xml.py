"""A lineage or record differs from what would be written now."""

from collections.abc import Iterator

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code
from dvc_iso_lineage.text.findings import found, unchecked


def of_clone(clone: Clone) -> Iterator[Result]:
    if clone.documents is None:
        yield unchecked(Code.OUTDATED_XML, layout.LINEAGE, "none")
    for each in clone.documents or ():
        if each.error:
            case = "fails" if each.exists else "missing_and_fails"
            yield found(Code.OUTDATED_XML, each.path, case, error=each.error)
        elif not each.is_current:
            case = "differs" if each.exists else "missing"
            finding = found(Code.OUTDATED_XML, each.path, case, command=each.command)
            yield structs.replace(finding, needs_repro=each.command.startswith("dvc repro"))
