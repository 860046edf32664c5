"""Build a panel of all that is known about each box. The page's script shows and searches them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from dvc_iso_lineage.exports.diagram import Diagram, Node
from dvc_iso_lineage.exports.html.drawing import caption
from dvc_iso_lineage.exports.html.markup import Element, tag
from dvc_iso_lineage.exports.remarks import Remark, sentence
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Finding, Kind, NotChecked, Subject, subject_of
from dvc_iso_lineage.model.lineage import Source, Step
from dvc_iso_lineage.text import facts
from dvc_iso_lineage.text.facts import Fact
from dvc_iso_lineage.text.language import say

# The kinds of fact whose values are paths, hashes and code.
_LITERAL = frozenset({"then", "input", "output", "software", "parameter", "metric"})


class _Row(NamedTuple):
    label: str
    value: str
    is_literal: bool = False


def of(full: Diagram, drawn: Diagram, not_checked: Iterable[NotChecked]) -> Iterator[Element]:
    """Yield the panels. For the script, `data-from` lists the positions of the upstream panels."""
    places = {node.id: place for place, node in enumerate(full.nodes)}
    box_of = {member.id: box.id for box in drawn.nodes for member in box.members}
    upstream, doubts = defaultdict(list), defaultdict(list)
    for start, end in full.edges:
        upstream[end].append(str(places[start]))
    for each in not_checked:
        why = say("panel.unchecked.why", code=each.code, subject=each.subject, reason=each.reason)
        doubts[subject_of(each)].append(_Row(say("panel.unchecked"), why))
    for node in full.nodes:
        rows = [*_rows(node), *(row for each in _subjects(node) for row in doubts.get(each, ()))]
        body = [*map(_remark, node.remarks), _table(rows)]
        yield _panel(
            node, body, data_from=" ".join(upstream[node.id]), data_box=box_of.get(node.id)
        )
    yield from (_panel(box, [], data_group="") for box in drawn.nodes if box.members)


def _panel(node: Node, body: list[Element], **data: str | None) -> Element:
    words = f"{caption(node)} · ✖ {node.flag}" if node.flag else caption(node)
    summary = tag("summary", tag("b", node.name), " ", tag("small", words))
    looks = f"details.{node.kind}.{'fault' if node.flag else ''}"
    # The id is on the inner div, so that a link to it opens the panel even without scripts.
    return tag(looks, summary, tag("div.record", *body, id=node.id), **data)


def _subjects(node: Node) -> list[Subject]:
    if not isinstance(node.about, Step):
        return [(Kind.FILE, node.name)]
    paths = dict.fromkeys(
        each.path for each in (*node.about.software, *node.about.settings, *node.about.outputs)
    )
    return [(Kind.STAGE, node.name), *((Kind.FILE, path) for path in paths)]


def _rows(node: Node) -> Iterator[_Row]:
    match node.about:
        case Step() as step:
            yield from (_Row(say("panel.command"), command, True) for command in step.commands[:1])
            yield from map(_row, facts.of_step(step))
        case Source() as source:
            yield from _file(source.entry)
            yield from map(_row, facts.of_source(source))
        case Entry() as entry:
            yield from _file(entry)


def _row(fact: Fact) -> _Row:
    return _Row(fact.label, fact.value, fact.kind in _LITERAL)


def _file(entry: Entry) -> Iterator[_Row]:
    yield _Row(say("panel.file"), facts.entry(entry), True)
    if entry.size is not None:
        key = "panel.bytes_in_files" if entry.nfiles else "panel.bytes"
        yield _Row(say("panel.size"), say(key, bytes=entry.size, files=entry.nfiles))


def _table(rows: list[_Row]) -> Element:
    cells = []
    for label, group in groupby(rows, lambda row: row.label):
        cells.append(tag("dt", label))
        cells += [tag("dd.literal" if row.is_literal else "dd", row.value) for row in group]
    return tag("dl", *cells)


def _remark(remark: Remark) -> Element:
    if not isinstance(remark, Finding):
        return tag("p.remark.disclosed", sentence(remark))
    return tag("p.remark.error" if remark.is_grave else "p.remark.warning", sentence(remark))
