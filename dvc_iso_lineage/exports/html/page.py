"""Assemble the page. It holds every fact as a panel, from which its script draws the rest."""

import base64
import hashlib
import json
from importlib.resources import files

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.exports import diagram
from dvc_iso_lineage.exports.html import commit, effects, findings, panels, trails
from dvc_iso_lineage.exports.html.markup import Element, sign, tag
from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.graph.selection import outputs_of
from dvc_iso_lineage.model.finding import Verdict
from dvc_iso_lineage.model.lineage import Lineage, upstream_findings
from dvc_iso_lineage.text import editions, statement, verdicts, wording
from dvc_iso_lineage.text.english.page import SCRIPT
from dvc_iso_lineage.text.language import ENGLISH, say

# Each uses only those before it.
_SCRIPTS = [f"{name}.js" for name in "dom model layout graph search views paper main".split()]


def render(subject: Subject) -> str:
    verdict, name = subject.verdict, _name(subject)
    # The page also shows what `check` found in the data and in Git.
    every = (*verdict.findings, *upstream_findings(subject.lineage))
    lineage = structs.replace(subject.lineage, findings=every)
    full, ordered = diagram.of(lineage), findings.in_order(every)
    items = trails.judged(lineage, full, verdict.not_checked)
    touched = effects.of(ordered, items.values(), subject.project)
    made_from, in_full = commit.made_from(subject.project, verdict)
    script = _asset("script", *_SCRIPTS)
    body = tag(
        "body",
        _header(name, made_from, lineage, verdict),
        _explorer(),
        tag(
            "div",
            tag("noscript", tag("p", say("page.no_script"))),
            *_editions(subject),
            _statement(subject.lineage, verdict),
            tag("div", *findings.kind_panels(ordered, lineage), id="kinds"),
            tag("div", *findings.panels(ordered, items, touched), id="findings"),
            tag("div", *findings.unmade_results(touched), id="unmade"),
            tag("div", *findings.not_checked(verdict.not_checked), id="doubts"),
            tag("div", *panels.of(items, diagram.collapsed(full), ordered), id="items"),
            tag("div", panels.whole_key(), id="terms"),
            tag("footer", in_full, " ", say("page.footer")),
            id="panels",
        ),
        script,
        data_words=json.dumps(SCRIPT),
    )
    page = tag("html", _head(name, script), body, lang="en")
    return etree.tostring(page, method="html", encoding="unicode", doctype="<!DOCTYPE html>") + "\n"


def _name(subject: Subject) -> str:
    """Return the project's title, or else the name of its repository, or else of its folder."""
    if subject.lineage.title:
        return wording.prose(subject.lineage.title)
    if subject.repository:
        repository = subject.repository.partition("?")[0].rstrip("/").removesuffix(".git")
        return f"{repository.rpartition('/')[2]}/{subject.prefix}".rstrip("/")
    return subject.project.mask.prose(subject.project.root.name)


def _asset(name: str, *parts: str) -> Element:
    element, folder = tag(name), files(__package__) / "assets"
    element.text = "".join((folder / part).read_text(encoding="utf-8") for part in parts)
    return element


def _head(name: str, script: Element) -> Element:
    def allowed(asset: Element) -> str:
        digest = hashlib.sha256((asset.text or "").encode()).digest()
        return f"'sha256-{base64.b64encode(digest).decode()}'"

    style = _asset("style", "page.css")
    policy = (
        f"default-src 'none'; script-src {allowed(script)}; style-src {allowed(style)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", say("page.title", name=name)),
        style,
    )


def _header(name: str, made_from: str, lineage: Lineage, verdict: Verdict) -> Element:
    keys = ENGLISH.keys("page.verdict.failed")
    plainly = {say(key.removeprefix("page.")): say(key) for key in keys}
    outcome, counts = verdicts.outcome(verdict, strict=False), verdicts.counts(verdict)
    outcome = plainly.get(outcome, outcome)
    if not verdict.passes():
        state = "broken"
        # A step that is only out of date also breaks the trails that pass through it.
        if not verdict.errors(False) and verdict.has_break:
            outcome = say("verdict.with_break", outcome=outcome)
    elif any(finding.is_break and not finding.disclosure for finding in upstream_findings(lineage)):
        state, outcome = "broken", say("verdict.with_break_upstream", outcome=outcome)
    elif any(finding.is_break for finding in lineage.findings):
        state, outcome = "disclosed", say("verdict.with_break", outcome=outcome)
    else:
        state = "unchecked" if verdict.not_checked else "whole"
    scope = say("page.title" if lineage.targets else "page.scope.default", name=[*lineage.targets])
    by = f" · {lineage.processor.organisation}" if lineage.processor else None
    return tag(
        "header",
        tag(
            "div",
            tag("p.eyebrow", scope, by),
            tag("h1", name, title=name),
            tag("p", made_from, id="commit"),
        ),
        tag(
            f"p.verdict.{state}",
            sign(state),
            tag("span", say("page.verdict"), " ", tag("b", outcome)),
            " ",
            tag("small", counts),
            id="verdict",
        ),
    )


def _editions(subject: Subject) -> list[Element]:
    """List the newest first, and say which of them has the results that the page describes."""
    if not subject.releases:
        return []
    made = outputs_of(subject.lineage.steps)
    shown = [
        release.edition.name
        for release in subject.releases
        if all(
            any(out.hash == result.hash for _, out in made.holding(result.path))
            for result in release.edition.results
        )
    ]
    which = say("page.editions.shown" if shown else "page.editions.none", names=shown)
    told = (tag("p", " ".join(editions.sentences(release))) for release in subject.releases[::-1])
    return [
        tag("section", tag("h3", say("page.editions")), tag("p.hint", which), *told, id="editions")
    ]


def _statement(lineage: Lineage, verdict: Verdict) -> Element:
    sentences = statement.sentences(lineage, has_break=verdict.has_break)
    title, limit = tag("h3", say("page.statement")), tag("p.hint", say("page.statement.limit"))
    return tag("section", title, limit, *(tag("p", line) for line in sentences), id="statement")


def _explorer() -> Element:
    search, label = say("page.search"), say("page.search.label")
    bar = tag(
        "nav",
        tag("a.button", say("page.overview"), href="#"),
        tag("input", type="search", id="search", placeholder=search, aria_label=label),
        tag("a.button", say("page.key"), href="#key"),
    )
    tools = tag(
        "div.tools",
        tag("label", tag("input", type="checkbox", id="only"), say("page.only")),
        tag("button", say("page.expand"), id="expand", aria_pressed="false"),
        tag("button", "\N{MINUS SIGN}", id="smaller", aria_label=say("page.smaller")),
        tag("button", "+", id="larger", aria_label=say("page.larger")),
        tag("button", say("page.fit"), id="fit"),
    )
    graph = tag("div", id="graph", role="group", aria_label=say("page.graph"))
    return tag(
        "main",
        bar,
        tag("div.canvas", tools, graph, panels.short_key()),
        tag("aside", id="panel", tabindex=-1, aria_label=say("page.panel")),
        tag("p", id="status", role="status"),
    )
