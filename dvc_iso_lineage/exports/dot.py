"""Export the graph in Graphviz's DOT language. Every step is drawn."""

from collections.abc import Iterable, Iterator
from textwrap import wrap

from dvc_iso_lineage.exports import diagram
from dvc_iso_lineage.exports.diagram import Kind
from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus
from dvc_iso_lineage.text.wording import visible

_FAULT = 'color="#d1242f", penwidth=2.5'
_SHAPES = {
    Kind.SOURCE: "shape=box, style=rounded",
    Kind.STEP: "shape=box",
    Kind.RESULT: "shape=note",
}
_ARROWS = {
    None: "",
    LinkStatus.CONFIRMED: "",
    LinkStatus.NOT_COMPARABLE: ' [label=" not comparable", style=dotted]',
    LinkStatus.DECLARED: ' [label=" declared", style=dotted]',
    LinkStatus.BROKEN: f' [label=" broken", style=dashed, arrowhead=tee, {_FAULT}]',
}
# In a label, Graphviz expands escapes such as \N, and also HTML entities.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_WIDTH = 100


def render(subject: Subject) -> str:
    body = "".join(f"  {statement};\n" for statement in _statements(subject.lineage))
    return f"digraph lineage {{\n{body}}}\n"


def _statements(lineage: Lineage) -> Iterator[str]:
    drawn = diagram.of(lineage)
    yield from (f'{kind} [fontname="Helvetica", fontsize=11]' for kind in ("graph", "node", "edge"))
    if notes := [*diagram.notes(lineage)]:
        yield "label=" + _label(notes, "\\l")
    for node in drawn.nodes:
        looks = f"{_SHAPES[node.kind]}, {_FAULT}" if node.flag else _SHAPES[node.kind]
        label = _label(diagram.lines(node), "\\n")
        yield f'"{node.id}" [label={label}, {looks}]'
    for (start, end), status in drawn.edges.items():
        yield f'"{start}" -> "{end}"{_ARROWS[status]}'


def _label(lines: Iterable[str], end: str) -> str:
    """Quote each line by itself, as Graphviz refuses a string of more than 16 kB."""
    shown = map(visible, lines)
    parts = (part for line in shown for part in (wrap(line, _WIDTH) if line[_WIDTH:] else [line]))
    return " + ".join(f'"{part.translate(_ESCAPES)}{end}"' for part in parts)
