"""JSON for programs. docs/formats.md describes the keys."""

import json
from collections import defaultdict
from typing import Any

from msgspec import to_builtins

from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Finding, Severity, Verdict
from dvc_iso_lineage.model.lineage import WORST_FIRST, Lineage, Link, Source, Step
from dvc_iso_lineage.model.trace import Trace
from dvc_iso_lineage.publication import identifiers, statement


def dumps(data: Any) -> str:
    # Not msgspec's encoder, which would write a parameter that is NaN or infinite as null.
    return json.dumps(to_builtins(data), indent=2, ensure_ascii=False) + "\n"


def graph(lineage: Lineage) -> str:
    return dumps(
        {
            "title": lineage.title,
            "statement": " ".join(statement.sentences(lineage)),
            "steps": [_step(step) for step in lineage.steps],
            "edges": [edge for step in lineage.steps for edge in _edges(step)],
            "sources": [_source(id, source) for id, source in identifiers.sources(lineage)],
            "findings": [*map(finding, lineage.findings)],
            "disclosures": lineage.disclosures,
        }
    )


def verdict(found: Verdict, strict: bool) -> str:
    counts = {f"{severity}s": found.count(severity) for severity in Severity}
    return dumps(
        {
            "passed": found.passes(strict),
            "summary": counts
            | {
                "disclosed": sum(bool(each.disclosure) for each in found.findings),
                "steps": found.steps,
                "files_verified": found.files_verified,
                "not_checked": len(found.not_checked),
            },
            "findings": [*map(finding, found.findings)],
            "not_checked": found.not_checked,
        }
    )


def finding(each: Finding) -> dict[str, Any]:
    keys = ("code", "severity", "subject", "message", "remedy", "step", "paths", "disclosure")
    return {key: getattr(each, key) for key in keys}


def entry(each: Entry) -> dict[str, Any]:
    kind = each.hash and each.hash.kind
    return {"path": each.path, "hash": each.digest, "hash_kind": kind, "size": each.size}


def _step(step: Step) -> dict[str, Any]:
    keys = ("id", "level", "pipeline", "wdir", "commands", "desc", "frozen", "params")
    files = {key: [*map(entry, getattr(step, key))] for key in ("inputs", "software", "outputs")}
    receipts = {"receipt": step.receipt, "reproduced": step.reproduced}
    return {key: getattr(step, key) for key in keys} | files | receipts


def _edges(step: Step) -> list[dict[str, Any]]:
    by_producer: dict[str, list[Link]] = defaultdict(list)
    for link in step.links:
        by_producer[link.producer].append(link)
    return [
        {
            "from": producer,
            "to": step.id,
            "status": min((link.status for link in links), key=WORST_FIRST.index),
            "links": [
                {"output": link.output.path, "input": link.input.path, "status": link.status}
                for link in links
            ],
        }
        for producer, links in sorted(by_producer.items())
    ]


def _source(id: str, source: Source) -> dict[str, Any]:
    keys = ("used_by", "tracked_by", "origins", "desc", "meta", "same_as")
    facts = {key: getattr(source, key) for key in keys}
    return {"id": id, **entry(source.entry), **to_builtins(source.config or {}), **facts}


def trace(found: Trace) -> str:
    branches = [
        {
            "depth": each.depth,
            "file": each.entry and entry(each.entry),
            "is_source": bool(each.source),
            "step": each.step and ({"id": each.step.id} if each.repeated else _step(each.step)),
            "findings": [*map(finding, each.findings)],
            "stops": each.stops,
        }
        for each in found.branches
    ]
    return dumps({"conclusion": found.conclusion, "tree": branches})
