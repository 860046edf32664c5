"""JSON for programs. docs/formats.md describes the keys."""

import json
from typing import Any

from dvc_iso_lineage.model.content import Entry, strict_json
from dvc_iso_lineage.model.finding import Finding, Severity, Verdict
from dvc_iso_lineage.model.lineage import Crossing, Source, Step
from dvc_iso_lineage.model.outcomes import Trace


def dumps(data: Any) -> str:
    return json.dumps(strict_json(data), indent=2, ensure_ascii=False) + "\n"


def verdict(checked: Verdict, strict: bool) -> str:
    counts = {f"{severity}s": checked.count(severity) for severity in Severity}
    return dumps(
        {
            "passed": checked.passes(strict),
            "summary": counts
            | {
                "disclosed": sum(bool(finding.disclosure) for finding in checked.findings),
                "needs_repro": bool(checked.errors(needs_repro=True)),
                "broken": bool(checked.errors(needs_repro=False)),
                "steps": checked.steps,
                "files_verified": checked.files_verified,
                "not_checked": len(checked.not_checked),
            },
            "findings": [*map(finding, checked.findings)],
            "not_checked": checked.not_checked,
        }
    )


def finding(finding: Finding) -> dict[str, Any]:
    keys = ("code", "severity", "subject", "message", "remedy", "step", "paths", "disclosure")
    return {key: getattr(finding, key) for key in (*keys, "needs_repro")}


def entry(entry: Entry) -> dict[str, Any]:
    kind = entry.hash and entry.hash.kind
    facts = {"path": entry.path, "hash": entry.digest, "hash_kind": kind, "size": entry.size}
    return facts | {"undeclared": entry.undeclared} if entry.undeclared else facts


def step(step: Step) -> dict[str, Any]:
    keys = ("id", "level", "pipeline", "wdir", "commands", "desc", "frozen", "params")
    roles = ("inputs", "software", "settings", "outputs")
    files = {key: [*map(entry, getattr(step, key))] for key in roles}
    receipts: dict[str, Any] = {"receipt": step.receipt, "reproduced": step.reproduced}
    receipts |= {"locked_in": step.locked_in, "before_adoption": step.before_adoption}
    return {key: getattr(step, key) for key in keys} | files | receipts | repository(step)


def repository(item: Step | Source | Crossing) -> dict[str, Any]:
    """Only what is from another repository has this key."""
    if not (home := item.repository):
        return {}
    keys = ("label", "url", "commit", "folder")
    return {"repository": {key: getattr(home, key) for key in keys}}


def upstream(source: Source | None) -> dict[str, Any]:
    """Only an import that `follow` came to has these keys."""
    if not (source and (source.crossings or source.stop)):
        return {}
    crossings = [
        entry(crossing.output)
        | {"producer": crossing.producer, "status": crossing.status}
        | repository(crossing)
        for crossing in source.crossings
    ]
    return {"upstream": crossings, "not_followed": source.stop}


def trace(trail: Trace) -> str:
    branches = [
        {
            "depth": branch.depth,
            "file": branch.entry and entry(branch.entry),
            "is_source": bool(branch.source),
            "step": branch.step
            and ({"id": branch.step.id} if branch.repeated else step(branch.step)),
            "findings": [*map(finding, branch.findings)],
            "stops": branch.stops,
            "has_code": branch.has_code,
            **upstream(branch.source),
        }
        for branch in trail.branches
    ]
    return dumps({"conclusion": trail.conclusion, "tree": branches})
