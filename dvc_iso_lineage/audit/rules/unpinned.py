"""A step has an input, code, tool or value that could change without the lineage showing it."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Recorded
from dvc_iso_lineage.graph.roles import scripts
from dvc_iso_lineage.model.config import Require
from dvc_iso_lineage.model.content import Values, leaves
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.layout import group_of
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.text.findings import found
from dvc_iso_lineage.text.language import say

_FLOATING = re.compile(r"latest|default|newest|.*[:@/]latest", re.IGNORECASE)
_LATEST_IN_COMMAND = re.compile(r"[:@=/ ]latest(?![\w.-])")


def of_step(step: Step, recorded: Recorded) -> Iterator[Finding]:
    if gaps := list(_gaps(step)):
        yield found(Code.UNPINNED, step.id, step=step.id, gaps="; ".join(gaps))
    definition, require = recorded.snapshot.definitions[step.id], recorded.snapshot.config.require
    if require != Require():
        candidates = [
            r if r and r.basis != Basis.LOCKED else None for r in (step.receipt, step.reproduced)
        ]
        missing = min((required(definition, step.params, r, require) for r in candidates), key=len)
        if missing:
            finding = found(
                Code.UNPINNED, step.id, "required", step=step.id, pins=", ".join(missing)
            )
            yield structs.replace(finding, required=True)


def _gaps(step: Step) -> Iterator[str]:
    if unhashed := [each.path for each in step.deps if not each.hash]:
        yield say("unpinned.no_hash", path=", ".join(unhashed))
    if weak := [each.path for each in step.inputs if each.hash and each.hash.is_weak]:
        yield say("unpinned.weak", path=", ".join(weak))
    receipts = [each for each in step.receipts if each.basis != Basis.LOCKED]
    is_versioned = step.software or any(each.has_committed_code for each in receipts)
    if receipts and not is_versioned and scripts(step.commands):
        yield say("unpinned.script")
    for values in step.params.values():
        floating = ((key, value) for key, value in leaves(values) if _floats(value))
        yield from (say("unpinned.value", key=key, value=value) for key, value in floating)
    if any("latest" in each and _LATEST_IN_COMMAND.search(each) for each in step.commands):
        yield say("unpinned.latest")
    if any(each.container and not each.has_container_digest for each in receipts):
        yield say("unpinned.container")


def _floats(value: Any) -> bool:
    return isinstance(value, str) and len(value) > 5 and bool(_FLOATING.fullmatch(value))


def required(
    definition: Definition, params: Values, receipt: Receipt | None, require: Require
) -> list[str]:
    """Return the required pins that a run lacks, or would lack if it started."""
    names = (definition.id, group_of(definition.id))
    if not any(map(require.stage_patterns.matching, names)):
        return []
    missing = []
    if require.container and not (receipt and receipt.has_container_digest):
        missing.append(say("unpinned.pin.container"))
    if require.commit and not (receipt and receipt.has_committed_code):
        missing.append(say("unpinned.pin.commit"))
    values = [leaf for each in (*params.values(), definition.variables) for leaf in leaves(each)]
    for name in require.params:
        given = [value for key, value in values if f".{name}." in f".{key}."]
        if not given or any(value in (None, "") or _floats(value) for value in given):
            missing.append(say("unpinned.pin.parameter", name=name))
    return missing
