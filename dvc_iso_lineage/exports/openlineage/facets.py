"""The facets of an event, and the schemas that the event and each facet name."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from dvc_iso_lineage.exports.remarks import Remark
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.lineage import Link
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import say

Json = dict[str, Any]

PRODUCER = "urn:dvc-iso-lineage"
# The key of a custom facet is `prefix_name`, says the specification.
PREFIX = "dvcIsoLineage"

_SPEC = "https://openlineage.io/spec"
_CORE = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs"
_VERSIONS = {
    "DatasetVersionDatasetFacet": "1-0-1",
    "DocumentationJobFacet": "1-1-0",
    "ErrorMessageRunFacet": "1-0-1",
    "JobTypeJobFacet": "2-0-4",
    "SourceCodeJobFacet": "1-0-1",
    "SourceCodeLocationJobFacet": "1-1-0",
}


def envelope(kind: str, time: datetime) -> Json:
    moment = time.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
    return {"eventTime": moment, "producer": PRODUCER, "schemaURL": f"{_CORE}/{kind}"}


def facet(kind: str, **fields: object) -> Json:
    """Make a standard facet, or one of ours if `kind` is a base type. None is left out."""
    version = _VERSIONS.get(kind)
    schema = f"{_SPEC}/facets/{version}/{kind}.json#/$defs" if version else _CORE
    known = {key: value for key, value in fields.items() if value is not None}
    return {"_producer": PRODUCER, "_schemaURL": f"{schema}/{kind}", **known}


def link_facet(links: Iterable[Link]) -> Json:
    found = [{"producer": link.producer, "status": link.status.value} for link in links]
    facets = {f"{PREFIX}_links": facet("InputDatasetFacet", links=found)}
    return {"inputFacets": facets} if found else {}


def outcome_facets(receipt: Receipt, begun: Json) -> Json:
    """Give the facets of a run that has ended. `begun` has the fields of its START event."""
    ended = {"exitStatus": receipt.exit_status, "tools": dict(sorted(receipt.tools.items()))}
    metrics = [*wording.settings(receipt.metrics)]
    facets = {f"{PREFIX}_receipt": facet("RunFacet", **begun, **ended, metrics=metrics)}
    if receipt.failed:
        message = say("run.failed", status=str(receipt.exit_status))
        facets["errorMessage"] = facet(
            "ErrorMessageRunFacet", message=message, programmingLanguage="shell"
        )
    return facets


def remark_fields(remark: Remark) -> Json:
    about = {"code": str(remark.code), "subject": remark.subject}
    if isinstance(remark, Finding):
        disclosed = bool(remark.disclosure)
        return about | {
            "severity": remark.severity.value,
            "message": remark.message,
            "disclosed": disclosed,
        }
    return about | {"reason": remark.reason, "time": wording.moment(remark.time)}
