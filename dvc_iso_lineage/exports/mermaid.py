"""Export the graph as Mermaid, which GitHub and GitLab draw inside Markdown."""

import re
from collections.abc import Iterator

from dvc_iso_lineage.exports import diagram
from dvc_iso_lineage.exports.diagram import Diagram, Kind
from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.model.lineage import LinkStatus
from dvc_iso_lineage.text.wording import mermaid_label

# Mermaid's defaults for maxTextSize and maxEdges, which a diagram cannot raise by itself.
MOST_CHARACTERS = 50_000
MOST_EDGES = 500

_SHAPES = {Kind.SOURCE: '(["{}"])', Kind.STEP: '["{}"]', Kind.RESULT: '[/"{}"/]'}
_EDGE = re.compile(r"^  \w+ [-=~]", re.MULTILINE)
_ARROWS = {
    None: "-->",
    LinkStatus.CONFIRMED: "-->",
    LinkStatus.NOT_COMPARABLE: '-.->|"not comparable"|',
    LinkStatus.DECLARED: '-.->|"declared"|',
    LinkStatus.BROKEN: '==x|"broken"|',
}


def render(subject: Subject) -> str:
    """Draw every step. If that exceeds Mermaid's limits, draw each group as one box."""
    full, notes = diagram.of(subject.lineage), [*diagram.notes(subject.lineage)]
    text = "".join(_lines(full, notes))
    if not _fits(text):
        text = "".join(_lines(diagram.collapsed(full), notes))
    if not _fits(text):
        subject.project.warn(
            "This is more than Mermaid draws by default. Name a target, or use --format html."
        )
    return text


def _fits(text: str) -> bool:
    return len(text) <= MOST_CHARACTERS and len(_EDGE.findall(text)) <= MOST_EDGES


def _lines(drawn: Diagram, notes: list[str]) -> Iterator[str]:
    # Use only the digest at the end of each id. Mermaid could read the rest as an arrow.
    ids = {node.id: f"{node.kind}_{node.id.rpartition('-')[2]}" for node in drawn.nodes}
    yield "flowchart TD\n"
    yield "  classDef fault stroke:#d1242f,stroke-width:3px\n"
    yield "  classDef note fill:none,stroke-dasharray:3,text-align:left\n"
    for node in drawn.nodes:
        shape = _SHAPES[node.kind].format("<br>".join(map(mermaid_label, diagram.lines(node))))
        yield f"  {ids[node.id]}{shape}{':::fault' if node.flag else ''}\n"
    for (start, end), status in drawn.edges.items():
        yield f"  {ids[start]} {_ARROWS[status]} {ids[end]}\n"
    if notes:
        yield f'  notes["{"<br><br>".join(map(mermaid_label, notes))}"]:::note\n'
        # An invisible link keeps the notes below the graph.
        yield f"  {ids[drawn.nodes[-1].id]} ~~~ notes\n"
