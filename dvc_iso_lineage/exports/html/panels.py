"""All that is recorded of each box. The script shows these beside the graph, and searches them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from dvc_iso_lineage.exports.diagram import Diagram, Node
from dvc_iso_lineage.exports.html.drawing import caption
from dvc_iso_lineage.exports.html.markup import Element, tag
from dvc_iso_lineage.exports.remarks import Remark, sentence
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Finding, NotChecked
from dvc_iso_lineage.model.lineage import Source, Step
from dvc_iso_lineage.text import wording

# Their values are paths, hashes and code.
_LITERAL = frozenset(
    {"Command", "Then", "File", "Input", "Output", "Software", "Parameter", "Metric"}
)


def of(full: Diagram, drawn: Diagram, not_checked: Iterable[NotChecked]) -> Iterator[Element]:
    """The script finds the graph in `data-from`, as the places of records in this list."""
    places = {node.id: place for place, node in enumerate(full.nodes)}
    box_of = {member.id: box.id for box in drawn.nodes for member in box.members}
    upstream, doubts = defaultdict(list), defaultdict(list)
    for start, end in full.edges:
        upstream[end].append(str(places[start]))
    for each in not_checked:
        doubts[each.subject].append(f"Not checked: {each.code} for {each.subject}: {each.reason}")
    for node in full.nodes:
        lines = [
            *_facts(node),
            *(line for name in _subjects(node) for line in doubts.get(name, ())),
        ]
        body = [*map(_remark, node.remarks), _table(lines)]
        yield _record(
            node, body, data_from=" ".join(upstream[node.id]), data_box=box_of.get(node.id)
        )
    yield from (_record(box, [], data_group="") for box in drawn.nodes if box.members)


def _record(node: Node, body: list[Element], **data: str | None) -> Element:
    words = f"{caption(node)} · ✖ {node.flag}" if node.flag else caption(node)
    summary = tag("summary", tag("b", node.name), " ", tag("small", words))
    looks = f"details.{node.kind}.{'fault' if node.flag else ''}"
    # The id is inside, so that a link to it opens the record even where scripts are off.
    return tag(looks, summary, tag("div.record", *body, id=node.id), **data)


def _subjects(node: Node) -> list[str]:
    files = (*node.about.software, *node.about.outputs) if isinstance(node.about, Step) else ()
    return [*dict.fromkeys((node.name, *(each.path for each in files)))]


def _facts(node: Node) -> Iterator[str]:
    match node.about:
        case Step() as step:
            yield from (f"Command: {command}" for command in step.commands[:1])
            yield from wording.facts(step)
        case Source() as source:
            yield from _file(source.entry)
            yield from wording.source_facts(source)
        case Entry() as entry:
            yield from _file(entry)


def _file(entry: Entry) -> Iterator[str]:
    yield f"File: {wording.entry(entry)}"
    if entry.size is not None:
        files = f" in {wording.counted(entry.nfiles, 'file')}" if entry.nfiles else ""
        yield f"Size: {wording.counted(entry.size, 'byte')}{files}"


def _table(lines: list[str]) -> Element:
    """Each line starts with a label of ours and a colon."""
    rows = []
    for label, group in groupby((line.partition(": ") for line in lines), lambda parts: parts[0]):
        rows.append(tag("dt", label))
        rows += [tag("dd.literal" if label in _LITERAL else "dd", text) for _, _, text in group]
    return tag("dl", *rows)


def _remark(remark: Remark) -> Element:
    if not isinstance(remark, Finding):
        return tag("p.remark.disclosed", sentence(remark))
    return tag("p.remark.error" if remark.is_grave else "p.remark.warning", sentence(remark))
