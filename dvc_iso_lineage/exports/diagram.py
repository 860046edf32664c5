"""The boxes and arrows of the page, of Mermaid and of DOT. Each of those lays them out."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from graphlib import TopologicalSorter

from msgspec import Struct, structs

from dvc_iso_lineage.exports.subject import Remark, Remarks, findings, stale_inputs
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.layout import group_of
from dvc_iso_lineage.model.lineage import (
    WORST_FIRST,
    Lineage,
    LinkStatus,
    Source,
    Step,
    onward_links,
)
from dvc_iso_lineage.text import facts, identifiers
from dvc_iso_lineage.text.language import Several, say

# Sources or results that share the same steps collapse into one box if there are more than this.
MOST_FILES = 3
MOST_NOTES = 20


class Kind(StrEnum):
    SOURCE = "source"
    STEP = "step"
    # An output from which no other is made, or a deliverable that no step made.
    RESULT = "result"


class Node(Struct, frozen=True):
    id: str
    kind: Kind
    name: str
    # A node's level is higher than that of every node upstream of it.
    level: int
    remarks: tuple[Remark, ...] = ()
    about: Step | Source | Entry | None = None
    members: tuple["Node", ...] = ()

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in findings(self.remarks) if finding.is_grave]

    @property
    def flag(self) -> str:
        """The codes of the node's faults, as a short label. It is empty if there are none."""
        words = (
            say("diagram.disclosed", code=f.code) if f.disclosure else f.code for f in self.faults
        )
        return ", ".join(dict.fromkeys(words))


class Diagram(Struct, frozen=True):
    # In dependency order.
    nodes: tuple[Node, ...]
    # Keyed by (from, to). The status is None if the edge has no pair of hashes to compare.
    edges: dict[tuple[str, str], LinkStatus | None]


def of(lineage: Lineage) -> Diagram:
    remarks = Remarks(lineage)
    ids = {step.id: identifiers.step(step.id) for step in lineage.steps}
    stale = stale_inputs(lineage)
    used = {(link.producer, link.output.path) for link in onward_links(lineage)}
    nodes = []
    edges: list[tuple[str, str, LinkStatus | None]] = []
    for id, source in identifiers.sources(lineage):
        nodes.append(
            Node(id, Kind.SOURCE, source.path, 0, (*remarks.on_file(source.path),), source)
        )
        edges += [(ids[link.producer], id, link.status) for link in source.links]
        for user in source.used_by:
            edges.append(
                (id, ids[user], LinkStatus.BROKEN if (user, source.path) in stale else None)
            )
    for step in sorted(lineage.steps, key=lambda step: 0 if step.repository else step.level):
        nodes.append(
            Node(ids[step.id], Kind.STEP, step.id, step.level, (*remarks.on_step(step),), step)
        )
        edges += [(ids[link.producer], ids[step.id], link.status) for link in step.links]
        for out in step.outputs:
            if (step.id, out.path) not in used and not step.repository:
                id, on_it = identifiers.output(step.id, out.path), remarks.on_file(out.path)
                nodes.append(Node(id, Kind.RESULT, out.path, step.level + 1, (*on_it,), out))
                edges.append((ids[step.id], id, None))
    whole = Diagram((*nodes, *_orphans(lineage)), _worst(edges))
    return _levelled(whole) if any(source.links for source in lineage.sources) else whole


def _levelled(diagram: Diagram) -> Diagram:
    """Count the levels again. Those of steps start anew in each repository."""
    before: dict[str, list[str]] = {node.id: [] for node in diagram.nodes}
    for start, end in diagram.edges:
        before[end].append(start)
    levels = {node.id: node.level for node in diagram.nodes}
    for id in TopologicalSorter(before).static_order():
        levels[id] = max([levels[id], *(levels[earlier] + 1 for earlier in before[id])])
    nodes = (structs.replace(node, level=levels[node.id]) for node in diagram.nodes)
    return Diagram(tuple(sorted(nodes, key=lambda node: node.level)), diagram.edges)


def _orphans(lineage: Lineage) -> Iterator[Node]:
    for finding in lineage.findings:
        if finding.code == Code.ORPHAN_OUTPUT:
            remarks = (finding, finding.disclosure) if finding.disclosure else (finding,)
            yield Node(
                identifiers.output("", finding.subject), Kind.RESULT, finding.subject, 0, remarks
            )


def _worst(
    edges: Iterable[tuple[str, str, LinkStatus | None]],
) -> dict[tuple[str, str], LinkStatus | None]:
    merged: dict[tuple[str, str], LinkStatus | None] = {}
    for start, end, status in edges:
        merged[start, end] = min(status, merged.get((start, end)), key=WORST_FIRST.index)
    return merged


def collapsed(diagram: Diagram) -> Diagram:
    """Collapse each foreach group into one box, and likewise many files that share their steps."""
    groups = {
        node.id: group_of(node.about.id) for node in diagram.nodes if isinstance(node.about, Step)
    }
    beside = defaultdict(set)
    for start, end in diagram.edges:
        beside[start].add(groups.get(end, ""))
        beside[end].add(groups.get(start, ""))
    alike = defaultdict(list)
    for node in diagram.nodes:
        key = groups.get(node.id) or "\0".join(sorted(beside[node.id]))
        alike[node.kind, key].append(node)
    boxes = []
    for (kind, key), members in alike.items():
        few = 1 if kind == Kind.STEP else MOST_FILES
        boxes += members if len(members) <= few else [_box(kind, key, members)]
    box_of = {node.id: box.id for box in boxes for node in box.members or (box,)}
    edges = ((box_of[start], box_of[end], status) for (start, end), status in diagram.edges.items())
    return Diagram(tuple(sorted(boxes, key=lambda box: box.level)), _worst(edges))


def _box(kind: Kind, key: str, members: list[Node]) -> Node:
    name = key
    if kind != Kind.STEP:
        folder = posixpath.commonprefix([member.name for member in members]).rpartition("/")[0]
        name = f"{folder}/…" if folder else f"{members[0].name}, …"
    return Node(
        id=identifiers.named(f"{kind}s", key),
        kind=kind,
        name=name,
        level=max(member.level for member in members),
        remarks=tuple(remark for member in members for remark in member.remarks),
        members=tuple(members),
    )


def lines(node: Node) -> list[str]:
    """Return the lines of text in a box, for the formats that size a box to fit its text."""
    count = say(f"count.{node.kind}", count=len(node.members)) if node.members else ""
    is_undeclared = isinstance(node.about, Source) and node.about.entry.undeclared
    remark = say("diagram.undeclared") if is_undeclared else count
    return [node.name, *filter(None, (remark, node.flag and f"✖ {node.flag}"))]


def notes(lineage: Lineage) -> Iterator[str]:
    """Yield the first faults in full, then the other findings by code, then every disclosure."""
    rest = defaultdict(list)
    told = 0
    for finding in lineage.findings:
        if finding.is_grave and told < MOST_NOTES:
            told += 1
            yield facts.finding(finding)
        else:
            rest[finding.code, facts.severity(finding)].append(finding.subject)
    for (code, severity), subjects in rest.items():
        yield say("diagram.findings", code=code, severity=severity, subjects=Several(subjects, 3))
    yield from map(facts.disclosure, lineage.disclosures)
