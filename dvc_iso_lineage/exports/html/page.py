"""Assemble the page: verdict, findings, graph, statement and panels."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.exports import diagram
from dvc_iso_lineage.exports.diagram import Diagram, Kind
from dvc_iso_lineage.exports.html import drawing, panels, placement
from dvc_iso_lineage.exports.html.markup import Element, tag
from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.model import finding
from dvc_iso_lineage.model.finding import Finding, Verdict
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.text import conclusion, facts, identifiers, statement, wording
from dvc_iso_lineage.text.language import listed, say

# The page lists the findings in this order.
_SIGNS = {"error": "✖", "disclosed": "§", "warning": "!", "note": "i", "unchecked": "?"}
_LEGEND = ("source", "step", "result", "unsure", "broken")


def render(subject: Subject) -> str:
    lineage, verdict = subject.lineage, subject.verdict
    # The graph also marks what `check` found in the data and in Git. The statement leaves that out,
    # so that it matches the XML.
    full = diagram.of(structs.replace(lineage, findings=verdict.findings))
    drawn = diagram.collapsed(full)
    script = _asset("script", "report.js")
    body = tag(
        "body",
        _header(lineage, verdict),
        tag(
            "main",
            _findings(lineage, verdict, full),
            _explorer(lineage, drawn),
            tag(
                "details",
                tag("summary", tag("h2", say("page.panels"))),
                tag("div", *panels.of(full, drawn, verdict.not_checked), id="records"),
                id="appendix",
            ),
        ),
        tag("footer", say("page.footer")),
        script,
    )
    page = tag("html", _head(lineage, script), body, lang="en")
    return etree.tostring(page, method="html", encoding="unicode", doctype="<!DOCTYPE html>") + "\n"


def _asset(name: str, file: str) -> Element:
    element = tag(name)
    element.text = files(__package__).joinpath(file).read_text(encoding="utf-8")
    return element


def _head(lineage: Lineage, script: Element) -> Element:
    def allowed(asset: Element) -> str:
        digest = hashlib.sha256((asset.text or "").encode()).digest()
        return f"'sha256-{base64.b64encode(digest).decode()}'"

    style, name = _asset("style", "report.css"), wording.prose(lineage.title or "")
    policy = (
        f"default-src 'none'; script-src {allowed(script)}; style-src {allowed(style)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", say("page.title" if name else "page.title.default", name=name)),
        style,
    )


def _header(lineage: Lineage, verdict: Verdict) -> Element:
    outcome, counts = conclusion.outcome(verdict, strict=False), conclusion.counts(verdict)
    if not verdict.passes():
        state = "error"
    elif verdict.not_checked:
        state = "unchecked"
    elif any(each.is_break for each in verdict.findings):
        state, outcome = "disclosed", say("verdict.with_break", outcome=outcome)
    else:
        state = "passed"
    scope = say("page.title" if lineage.targets else "page.scope.default", name=[*lineage.targets])
    title = wording.prose(lineage.title or say("page.heading.default"))
    by = f" · {lineage.processor.organisation}" if lineage.processor else None
    return tag(
        "header",
        tag("div", tag("p.eyebrow", scope, by), tag("h1", title)),
        tag(
            f"p.verdict.{state}",
            _sign(state),
            tag("b", outcome),
            " ",
            tag("span", counts),
            id="verdict",
        ),
    )


def _sign(state: str) -> Element:
    return tag("i.sign", _SIGNS.get(state, "✓"), aria_hidden="true")


def _findings(lineage: Lineage, verdict: Verdict, full: Diagram) -> Element | None:
    groups = [*_by_code(verdict, full), *_not_checked(verdict)]
    covered = {each.disclosure for each in verdict.findings}
    if rest := [each for each in lineage.disclosures if each not in covered]:
        items = [tag("li", facts.disclosure(each)) for each in rest]
        groups.append(
            _group("disclosed", say("page.disclosures"), [d.subject for d in rest], items, True)
        )
    return (
        tag("section", tag("h2", say("page.findings")), *groups, id="findings") if groups else None
    )


def _by_code(verdict: Verdict, full: Diagram) -> Iterator[Element]:
    files = {node.name: node.id for node in full.nodes if node.kind != Kind.STEP}
    steps = {node.name for node in full.nodes if node.kind == Kind.STEP}

    def item(each: Finding) -> Element:
        id = files.get(each.subject) if each.code.kind == finding.Kind.FILE else None
        step = each.step or (each.subject if each.code.kind == finding.Kind.STAGE else "")
        if not id and step in steps:
            id = identifiers.step(step)
        label = say("page.show.subject", subject=each.subject)
        link = tag("a", say("page.show"), href=f"#{id}", aria_label=label) if id else None
        advice = facts.advice(each)
        return tag("li", each.message, " ", link, tag("small", wording.prose(advice)))

    groups = defaultdict(list)
    for each in verdict.findings:
        groups["disclosed" if each.disclosure else each.severity.value, each.code].append(each)
    for state, code in sorted(groups, key=lambda key: [*_SIGNS].index(key[0])):
        found = groups[state, code]
        subjects = [each.subject for each in found]
        is_open = state == "disclosed" or found[0].is_grave
        yield _group(state, f"{state}: {code}", subjects, [*map(item, found)], is_open)


def _not_checked(verdict: Verdict) -> Iterator[Element]:
    groups = defaultdict(list)
    for each in verdict.not_checked:
        groups[each.code].append(each)
    for code, found in groups.items():
        items = [tag("li", f"{each.subject}: {each.reason}") for each in found]
        yield _group(
            "unchecked",
            say("page.unchecked", code=code),
            [each.subject for each in found],
            items,
            False,
        )


def _group(
    state: str, title: str, subjects: list[str], items: list[Element], is_open: bool
) -> Element:
    about = tag("small", listed([*dict.fromkeys(subjects)], 2))
    summary = tag("summary", _sign(state), tag("b", title), " ", about)
    return tag(f"details.{state}", summary, tag("ul", *items), open="" if is_open else None)


def _explorer(lineage: Lineage, drawn: Diagram) -> Element:
    placed = placement.of(drawn)
    search = say("page.search")
    tools = tag(
        "div.tools",
        tag("input", type="search", id="search", placeholder=f"{search}  ( / )", aria_label=search),
        tag("button", "\N{MINUS SIGN}", id="smaller", aria_label=say("page.smaller")),
        tag("button", "+", id="larger", aria_label=say("page.larger")),
        tag("button", say("page.fit"), id="fit"),
    )
    legend = [tag(f"li.{looks}", say(f"page.legend.{looks}")) for looks in _LEGEND]
    if placed.is_grid:
        legend.append(tag("li.hint", say("page.lanes")))
    graph = tag("div", drawing.svg(drawn, placed), id="graph")
    said = tag(
        "div",
        tag("h2", say("page.statement")),
        *(tag("p", each) for each in statement.sentences(lineage)),
        tag("p.hint", say("page.hint")),
        id="statement",
    )
    panel = tag(
        "aside", said, tag("div", id="panel", tabindex=-1), tag("p", id="status", role="status")
    )
    left = tag("div.canvas", tools, graph, tag("ul.legend", *legend))
    return tag("section", left, panel, id="explorer", aria_label=say("page.graph"))
