"""Build the page's panels for steps and files, and the key."""

from collections.abc import Iterator

from dvc_iso_lineage.exports.diagram import Diagram
from dvc_iso_lineage.exports.html.findings import RANKS
from dvc_iso_lineage.exports.html.markup import Element, Row, panel, sign, tag, with_code
from dvc_iso_lineage.exports.html.trails import Item
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked
from dvc_iso_lineage.model.lineage import LinkStatus, Source, Step
from dvc_iso_lineage.text import facts, identifiers
from dvc_iso_lineage.text.english.page import WORDS
from dvc_iso_lineage.text.facts import Fact
from dvc_iso_lineage.text.language import say

# --- Build a panel of all that is known about each step, file and group.

_UNSURE = (LinkStatus.NOT_COMPARABLE, LinkStatus.DECLARED)
# The kinds of fact whose values are paths, hashes and code.
_LITERAL = frozenset(
    """then input output software settings parameter metric sidecar probably_read probably_written
    unhashed""".split()
)


def of(items: dict[str, Item], drawn: Diagram, findings: list[Finding]) -> Iterator[Element]:
    """Yield the panels. They refer to each other, and to the findings, by their positions."""
    places = {id: place for place, id in enumerate(items)}
    numbers = {finding: place for place, finding in enumerate(findings)}
    doubts: dict[NotChecked, int] = {}
    for item in items.values():
        links = item.before.items()
        yield panel(
            item.id,
            item.name,
            _caption(item),
            _rows(item),
            tag("span.state", sign(item.state), say(f"page.state.{item.state}")),
            kind=item.kind,
            state=item.state,
            before=[places[id] for id in item.before],
            broken=[places[id] for id, status in links if status == LinkStatus.BROKEN],
            unsure=[places[id] for id, status in links if status in _UNSURE],
            users=[places[id] for id in dict.fromkeys(item.users)],
            findings=[numbers[finding] for finding in dict.fromkeys(item.findings)],
            unchecked=[doubts.setdefault(doubt, len(doubts)) for doubt in item.not_checked],
            gaps=[*_gaps(item)],
            title=_title(item),
        )
    for box in (node for node in drawn.nodes if node.members):
        members = [places[member.id] for member in box.members]
        caption = f"{say('page.kind.group')} · {say(f'count.{box.kind}', count=len(members))}"
        yield panel(box.id, box.name, caption, [], kind=box.kind.value, members=members)


def _caption(item: Item) -> str:
    kind = say(f"page.kind.{item.kind}")
    if not isinstance(step := item.about, Step):
        return kind
    run = step.measured or step.reproduced or step.receipt
    return f"{kind} · {say(f'page.run.{run.basis.value}' if run else 'page.run.unknown')}"


def _title(item: Item) -> str | None:
    if not isinstance(source := item.about, Source):
        return None
    title = facts.source_title(source)
    notes = [] if title == item.name else [title]
    notes += [say("page.undeclared")] if source.entry.undeclared else []
    return " · ".join(notes) or None


def _gaps(item: Item) -> Iterator[str]:
    """Yield what an unbroken trail must still admit to, as the last line of `trace` does."""
    match item.about:
        case Step() as step:
            if not step.inputs:
                yield "no_input"
            if not facts.has_run(step):
                yield "no_run"
            elif not step.is_fully_observed:
                yield "partly_observed"
        case Source(entry=entry):
            is_loose = any(finding.code == Code.UNDECLARED_SOURCE for finding in item.findings)
            if is_loose or not entry.hash or entry.hash.is_weak:
                yield "unversioned"


def _rows(item: Item) -> Iterator[Row]:
    match item.about:
        case Step() as step:
            yield from (
                Row(say("page.label.command"), command, "literal") for command in step.commands[:1]
            )
            outputs = {
                facts.entry(output): identifiers.output(step.id, output.path)
                for output in step.outputs
            }
            for fact in facts.of_step(step):
                id = outputs.get(fact.value) if fact.kind == "output" else None
                yield _row(fact, id)
        case Source() as source:
            yield from _file(source.entry)
            yield from map(_row, facts.of_source(source))
        case Entry() as entry:
            yield from _file(entry)
    for doubt in item.not_checked:
        whether = say(f"page.finding.{doubt.code}.whether")
        why = say("page.unchecked.one", subject=doubt.subject, whether=whether, reason=doubt.reason)
        yield Row(say("page.label.unchecked"), tag("span", *with_code(why, [doubt.subject])))


def _row(fact: Fact, id: str | None = None) -> Row:
    value = tag("a", fact.value, href=f"#{id}") if id else fact.value
    return Row(fact.label, value, "literal" if fact.kind in _LITERAL else "")


def _file(entry: Entry) -> Iterator[Row]:
    yield Row(say("page.label.file"), facts.entry(entry), "literal")
    if entry.size is not None:
        key = "page.bytes_in_files" if entry.nfiles else "page.bytes"
        yield Row(say("page.label.size"), say(key, bytes=entry.size, files=entry.nfiles))


# --- Build the key, which explains every symbol and term on the page.

_SECTIONS = {
    "kind": ("source", "step", "file", "result", "group"),
    "arrow": ("plain", "unsure", "broken"),
    "state": ("whole", "unchecked", "disclosed", "broken"),
    "rank": RANKS,
    "run": ("measured", "observed", "locked", "reproduced", "reported", "unknown"),
    "word": tuple(WORDS),
}
_BELOW_THE_GRAPH = {"kind": ("source", "step", "result", "group"), "arrow": ("unsure", "broken")}


def whole_key() -> Element:
    return panel("key", say("page.key"), "", _key_rows(), kind="key")


def short_key() -> Element:
    terms = ((section, name) for section, names in _BELOW_THE_GRAPH.items() for name in names)
    return tag("ul.legend", *(tag("li", _symbol(*t), say(f"page.{'.'.join(t)}")) for t in terms))


def _key_rows() -> Iterator[Row]:
    for section, names in _SECTIONS.items():
        for name in names:
            term = _term(_symbol(section, name), f"page.{section}.{name}")
            yield Row(say(f"page.key.{section}"), term, "word" if section == "word" else "")
    for code in Code:
        yield Row(say("page.key.findings"), _term(None, f"page.finding.{code}"))
    yield Row(say("page.key.controls"), say("page.key.controls.text"))


def _term(symbol: Element | None, key: str) -> Element:
    return tag("span", symbol, tag("b", say(key)), ": ", say(f"{key}.means"))


def _symbol(section: str, name: str) -> Element | None:
    if section in ("kind", "arrow"):
        return tag(f"i.{'shape' if section == 'kind' else 'stroke'}.{name}", aria_hidden="true")
    return sign(name) if section in ("state", "rank") else None
