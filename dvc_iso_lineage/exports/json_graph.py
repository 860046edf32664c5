"""The whole graph as JSON. docs/formats.md describes the keys."""

from collections import defaultdict
from typing import Any

from msgspec import to_builtins

from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.model.lineage import WORST_FIRST, Link, Source, Step, joined
from dvc_iso_lineage.reports import as_json
from dvc_iso_lineage.text import identifiers, statement


def render(subject: Subject) -> str:
    lineage = subject.lineage
    return as_json.dumps(
        {
            "title": lineage.title,
            "statement": " ".join(statement.sentences(lineage)),
            "steps": [as_json.step(step) for step in lineage.steps],
            "edges": [edge for step in joined(lineage).steps for edge in _edges(step)],
            "sources": [_source(id, source) for id, source in identifiers.sources(lineage)],
            "findings": [*map(as_json.finding, lineage.findings)],
            "disclosures": lineage.disclosures,
        }
    )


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
    facts |= as_json.repository(source) | as_json.upstream(source)
    return {"id": id, **as_json.entry(source.entry), **to_builtins(source.config or {}), **facts}
