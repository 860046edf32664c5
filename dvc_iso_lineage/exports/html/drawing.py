"""Draw the graph as SVG. Each box links to its panel."""

from collections import Counter, defaultdict
from itertools import pairwise
from unicodedata import east_asian_width

from dvc_iso_lineage.exports.diagram import Diagram, Kind, Node
from dvc_iso_lineage.exports.html.markup import Element, tag
from dvc_iso_lineage.exports.html.placement import (
    COLUMN,
    HEIGHT,
    MARGIN,
    ROW,
    WIDTH,
    Pair,
    Placement,
    Point,
)
from dvc_iso_lineage.exports.remarks import findings
from dvc_iso_lineage.model.lineage import LinkStatus, Step
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import say

# How many characters of a name and of a caption fit in a box.
_NAME, _CAPTION = 26, 31
_LINKS = {
    LinkStatus.BROKEN: "broken",
    LinkStatus.NOT_COMPARABLE: "unsure",
    LinkStatus.CONFIRMED: "",
}
_CORNERS = {Kind.SOURCE: HEIGHT // 2, Kind.STEP: 7, Kind.RESULT: 0}


def svg(drawn: Diagram, placed: Placement) -> Element:
    points = [*placed.centres.values(), *(p for route in placed.bends.values() for p in route)]
    width = round(max(x for x, _ in points) + WIDTH / 2 + MARGIN)
    height = round(max(y for _, y in points) + HEIGHT / 2 + MARGIN)
    tips = _tips(drawn, placed)
    # Draw the broken arrows last, so that no other arrow covers them.
    pairs = sorted(tips, key=lambda pair: drawn.edges[pair] == LinkStatus.BROKEN)
    arrows = (_arrow(pair, drawn.edges[pair], tips[pair], placed) for pair in pairs)
    return tag(
        "svg.grid" if placed.is_grid else "svg",
        tag("g", *arrows, aria_hidden="true"),
        *(_box(node, placed.centres[node.id]) for node in drawn.nodes),
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        role="group",
        aria_label=say("diagram.description"),
    )


def _tips(drawn: Diagram, placed: Placement) -> dict[Pair, float]:
    """Spread the tips of the arrows along the top of each box, ordered by where they come from."""
    entering = defaultdict(list)
    for start, end in drawn.edges:
        if start != end:
            x, _ = (placed.bends.get((start, end)) or [placed.centres[start]])[-1]
            entering[end].append((x, start))
    tips = {}
    for end, arrows in entering.items():
        step = min(36, (WIDTH - 40) / len(arrows))
        for place, (_, start) in enumerate(sorted(arrows)):
            tips[start, end] = placed.centres[end][0] + (place - (len(arrows) - 1) / 2) * step
    return tips


def _arrow(pair: Pair, status: LinkStatus | None, tip: float, placed: Placement) -> Element:
    start, (x, y) = (placed.centres[each] for each in pair)
    stops = [start, *placed.bends.get(pair, ()), (tip, y)]
    is_routed = y - stops[-2][1] == ROW
    looks = _LINKS[status] if status else ""
    middle = (stops[-2][0] + tip) / 2 if is_routed else tip
    return tag(
        f"g.arrow.{looks}.{'' if is_routed else 'far'}",
        tag("path.line", d=_curve(stops) if is_routed else _detour(start, (x, y), tip)),
        tag("path.tip", d=f"M{tip:.0f} {y - HEIGHT / 2:.0f}l-4-7h8z"),
        _cross(f"{middle:.0f} {y - ROW / 2 - 2:.0f}") if looks == "broken" else None,
        data_from=pair[0],
        data_to=pair[1],
    )


def _curve(stops: list[Point]) -> str:
    parts = [f"M{stops[0][0]:.0f} {stops[0][1] + HEIGHT / 2:.0f}"]
    for (x1, y1), (x2, y2) in pairwise(stops):
        leave, enter = round(y1 + HEIGHT / 2), round(y2 - HEIGHT / 2 - 6)
        parts.append(f"V{leave}C{x1:.0f} {leave + 18} {x2:.0f} {enter - 18} {x2:.0f} {enter}")
    return "".join(parts)


def _detour(start: Point, end: Point, tip: float) -> str:
    """Route an arrow between the columns. A line behind a box would seem to connect to it."""
    lane = end[0] + (COLUMN if start[0] > end[0] else -COLUMN) / 2
    leave, enter = start[1] + HEIGHT / 2, end[1] - HEIGHT / 2
    return f"M{start[0]:.0f} {leave:.0f}v12H{lane:.0f}V{enter - 17:.0f}H{tip:.0f}v11"


def _cross(at: str) -> Element:
    shapes = tag("circle", r=9), tag("path", d="M-4-4L4 4M4-4L-4 4")
    return tag("g.cross", *shapes, transform=f"translate({at})")


def _box(node: Node, centre: Point) -> Element:
    size = {"width": WIDTH, "height": HEIGHT, "rx": _CORNERS[node.kind]}
    state = "fault" if node.flag else ""
    name = node.name.replace("/dvc.yaml:", ": ", 1) if node.kind == Kind.STEP else node.name
    words = f"✖ {node.flag}" if node.flag else caption(node)
    if node.flag and node.members:
        faulty, total = sum(bool(each.flag) for each in node.members), len(node.members)
        words = f"✖ {say('diagram.some_faulty', count=faulty, total=total, codes=node.flag)}"
    return tag(
        f"a.box.{node.kind}.{state}",
        tag("title", f"{node.name}: {words}"),
        tag("rect.stack", x=4, y=4, **size) if node.members else None,
        tag("rect", **size),
        tag("text.name", _shortened(name, _NAME), x=WIDTH // 2, y=20),
        tag("text.caption", _shortened(words, _CAPTION), x=WIDTH // 2, y=36),
        href=f"#{node.id}",
        transform=f"translate({centre[0] - WIDTH / 2:.0f} {centre[1] - HEIGHT / 2:.0f})",
    )


def caption(node: Node) -> str:
    """Return a box's caption: its kind, and what is known about its run or its findings."""
    members = node.members or (node,)
    words = [say(f"count.{node.kind}", count=len(members)) if node.members else node.kind.value]
    steps = [each.about for each in members if isinstance(each.about, Step)]
    bases = Counter(step.receipt.basis.value if step.receipt else None for step in steps)
    if len(bases) == 1:
        words += [basis or say("diagram.no_run") for basis in bases]
    elif unknown := bases[None]:
        words.append(say("diagram.some_unrecorded", count=unknown))
    elif count := len(findings(node.remarks)) if not steps else 0:
        words.append(say("count.finding", count=count))
    return " · ".join(words)


def _shortened(text: str, most: int) -> str:
    text = wording.visible(text)
    if not text.isascii() and any(east_asian_width(each) in "WF" for each in text):
        most = most * 3 // 5
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 + 1 - most :]}"
