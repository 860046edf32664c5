"""What a step leaves open to drift: inputs, code, tools and values."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from dvc_iso_lineage.graph.software import scripts
from dvc_iso_lineage.model.config import Require
from dvc_iso_lineage.model.content import Values, leaves
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.layout import group_of
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.model.snapshot import Definition

_FLOATING = re.compile(r"latest|default|newest|.*[:@/]latest", re.IGNORECASE)
_LATEST_IN_COMMAND = re.compile(r"[:@=/ ]latest(?![\w.-])")
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}$")


def findings(step: Step, definition: Definition, require: Require) -> Iterator[Finding]:
    if gaps := list(_gaps(step)):
        remedy = (
            "Give fixed values, and keep the code in Git. For an old run, "
            "`dvc-iso-lineage backfill` records the tools that reproduce it."
        )
        yield Finding(Code.UNPINNED, step.id, f"{step.id} {'; '.join(gaps)}", remedy, step=step.id)
    if require != Require():
        candidates = (step.receipt, step.reproduced)
        missing = min((required(definition, step.params, r, require) for r in candidates), key=len)
        if missing:
            message = f"{step.id} lacks what the config requires: {', '.join(missing)}"
            remedy = "Supply it and rerun the stage, or narrow `require.stages`."
            yield Finding(Code.UNPINNED, step.id, message, remedy, step=step.id, required=True)


def _gaps(step: Step) -> Iterator[str]:
    if unhashed := [each.path for each in (*step.inputs, *step.software) if not each.hash]:
        yield f"has no hash for {', '.join(unhashed)}"
    receipts = step.receipts
    if not receipts:
        yield "has no recorded code version or tool versions"
    elif not (step.software or any(map(_is_committed, receipts))) and scripts(step.commands):
        yield "runs a script that is neither a dependency nor at a commit"
    for values in step.params.values():
        yield from (f"has {key} = {value}" for key, value in leaves(values) if _floats(value))
    if any("latest" in each and _LATEST_IN_COMMAND.search(each) for each in step.commands):
        yield "has `latest` in its command"
    if any(each.container and not _DIGEST.search(each.container) for each in receipts):
        yield "ran in a container that is named without a digest"


def _floats(value: Any) -> bool:
    return isinstance(value, str) and len(value) > 5 and bool(_FLOATING.fullmatch(value))


def _is_committed(receipt: Receipt | None) -> bool:
    return bool(receipt and receipt.commit and not receipt.uncommitted)


def required(
    definition: Definition, params: Values, receipt: Receipt | None, require: Require
) -> list[str]:
    """Name the required pins that a run lacks, or would lack."""
    names = (definition.id, group_of(definition.id))
    if not any(fnmatchcase(name, pattern) for name in names for pattern in require.stages):
        return []
    missing = []
    if require.container and not (receipt and _DIGEST.search(receipt.container or "")):
        missing.append("a container digest")
    if require.commit and not _is_committed(receipt):
        missing.append("committed code")
    values = [leaf for each in (*params.values(), definition.variables) for leaf in leaves(each)]
    for name in require.params:
        given = [value for key, value in values if f".{name}." in f".{key}."]
        if not given or any(value in (None, "") or _floats(value) for value in given):
            missing.append(f"a fixed value for the parameter {name}")
    return missing
