"""Place the boxes in rows, from the sources at the top down to the results."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from grandalf.graphs import Edge, Vertex, graph_core
from grandalf.layouts import Layer, SugiyamaLayout, VertexViewer
from msgspec import Struct

from dvc_iso_lineage.exports.diagram import Diagram, Kind

WIDTH, HEIGHT, GAP, MARGIN = 216, 46, 20, 24
COLUMN, ROW = WIDTH + GAP, HEIGHT + 38
# A graph with more boxes and bends than this is laid out as a grid, because grandalf's running time
# is worse than quadratic.
MOST_POINTS = 1200
# A graph with a longer row also becomes a grid. Nobody would scroll that far sideways.
MOST_ABREAST = 60
# The number of columns in a grid.
COLUMNS = 4

Point = tuple[float, float]
Pair = tuple[str, str]


class Placement(Struct, frozen=True):
    centres: dict[str, Point]
    # The points where each arrow crosses the rows between its ends. A grid has none.
    bends: dict[Pair, list[Point]]
    is_grid: bool


def of(drawn: Diagram) -> Placement:
    levels = {node.id: node.level for node in drawn.nodes}
    # Keep only downward edges. Two groups can form a cycle even though their members do not.
    down = [(start, end) for start, end in drawn.edges if levels[start] < levels[end]]
    rows = _rows(drawn, down)
    points = len(rows) + sum(rows[end] - rows[start] - 1 for start, end in down)
    widest = max(Counter(rows.values()).values())
    if max(points, len(down)) > MOST_POINTS or widest > MOST_ABREAST:
        return _grid(rows, down)
    return _layered(rows, down)


def _rows(drawn: Diagram, down: list[Pair]) -> dict[str, int]:
    """Put each box below everything that it uses, and each source just above its first user."""
    before, after = defaultdict(list), defaultdict(list)
    for start, end in down:
        before[end].append(start)
        after[start].append(end)
    rows: dict[str, int] = {}
    for node in drawn.nodes:
        rows[node.id] = max((rows[each] + 1 for each in before[node.id]), default=0)
    for node in drawn.nodes:
        if node.kind == Kind.SOURCE:
            rows[node.id] = min(rows[each] for each in after[node.id]) - 1
    return rows


def _y(row: int) -> float:
    return MARGIN + HEIGHT / 2 + row * ROW


def _grid(rows: dict[str, int], down: list[Pair]) -> Placement:
    """Wrap each row to the page's width. Boxes follow the order of the boxes that feed them."""
    members, before = defaultdict(list), defaultdict(list)
    for id, row in rows.items():
        members[row].append(id)
    for start, end in down:
        before[end].append(start)
    centres: dict[str, Point] = {}
    order: dict[str, int] = {}
    line = 0
    for row in sorted(members):
        ids = sorted(members[row], key=lambda id: fmean([order[e] for e in before[id]] or [0]))
        for place, id in enumerate(ids):
            order[id] = len(order)
            centres[id] = MARGIN + WIDTH / 2 + place % COLUMNS * COLUMN, _y(line + place // COLUMNS)
        line += -(-len(ids) // COLUMNS)
    return Placement(centres, {}, is_grid=True)


def _layered(rows: dict[str, int], down: list[Pair]) -> Placement:
    centres: dict[str, Point] = {}
    bends: dict[Pair, list[Point]] = {}
    left = float(MARGIN)
    for part in _parts(rows, down):
        pairs = [pair for pair in down if pair[0] in part]
        boxes, routes = _sugiyama({id: rows[id] for id in rows if id in part}, pairs)
        xs = [x for points in (boxes.values(), *routes.values()) for x, _ in points]
        shift = left + WIDTH / 2 - min(xs)
        centres |= {id: (x + shift, y) for id, (x, y) in boxes.items()}
        bends |= {pair: [(x + shift, y) for x, y in route] for pair, route in routes.items()}
        left += max(xs) - min(xs) + COLUMN
    return Placement(centres, bends, is_grid=False)


def _parts(rows: dict[str, int], down: list[Pair]) -> Iterator[frozenset[str]]:
    """Find the connected components. grandalf's own search returns them in a varying order."""
    part_of = {id: frozenset([id]) for id in rows}
    for start, end in down:
        joined = part_of[start] | part_of[end]
        part_of |= dict.fromkeys(joined, joined)
    yield from sorted(dict.fromkeys(part_of.values()), key=len, reverse=True)


def _sugiyama(
    rows: dict[str, int], pairs: list[Pair]
) -> tuple[dict[str, Point], dict[Pair, list[Point]]]:
    vertices = {id: Vertex(id) for id in rows}
    for vertex in vertices.values():
        vertex.view = VertexViewer(WIDTH, HEIGHT)
    edges = {(start, end): Edge(vertices[start], vertices[end]) for start, end in pairs}
    layout = SugiyamaLayout(graph_core([*vertices.values()], [*edges.values()]))
    layout.xspace, layout.dw = GAP, 0
    top = min(rows.values())

    def rank_all(*_: Any) -> None:
        """Rank the vertices by our rows. grandalf's ranking puts every source at the very top."""
        layout.layers += [Layer([]) for _ in range(top, max(rows.values()) + 1)]
        for id, vertex in vertices.items():
            layout.grx[vertex].rank = rows[id] - top
            layout.layers[rows[id] - top].append(vertex)

    layout.rank_all = rank_all
    layout.init_all(inverted_edges=[])
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + MOST_POINTS)  # grandalf recurses for each point in a row.
    try:
        layout.draw(3.5)
    finally:
        sys.setrecursionlimit(limit)
    routes = {
        (start, end): [
            (layout.ctrls[edge][row - top].view.xy[0], _y(row))
            for row in range(rows[start] + 1, rows[end])
        ]
        for (start, end), edge in edges.items()
    }
    return {id: (vertex.view.xy[0], _y(rows[id])) for id, vertex in vertices.items()}, routes
