"""Build a panel of all that is known about each step, file and group."""

from collections.abc import Iterator

from dvc_iso_lineage.exports.diagram import Diagram
from dvc_iso_lineage.exports.html.markup import Element, Row, panel, tag
from dvc_iso_lineage.exports.html.trails import Item
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked
from dvc_iso_lineage.model.lineage import LinkStatus, Source, Step
from dvc_iso_lineage.text import facts, identifiers
from dvc_iso_lineage.text.facts import Fact
from dvc_iso_lineage.text.language import say

# The kinds of fact whose values are paths, hashes and code.
_LITERAL = frozenset({"then", "input", "output", "software", "settings", "parameter", "metric"})


def of(items: dict[str, Item], drawn: Diagram, findings: list[Finding]) -> Iterator[Element]:
    """Yield the panels. They refer to each other, and to the findings, by their positions."""
    places = {id: place for place, id in enumerate(items)}
    numbers = {each: place for place, each in enumerate(findings)}
    doubts: dict[NotChecked, int] = {}
    for item in items.values():
        links = item.before.items()
        yield panel(
            item.id,
            item.name,
            _caption(item),
            _rows(item),
            kind=item.kind,
            state=item.state,
            before=[places[id] for id in item.before],
            broken=[places[id] for id, status in links if status == LinkStatus.BROKEN],
            unsure=[places[id] for id, status in links if status == LinkStatus.NOT_COMPARABLE],
            users=[places[id] for id in dict.fromkeys(item.users)],
            findings=[numbers[each] for each in dict.fromkeys(item.findings)],
            unchecked=[doubts.setdefault(each, len(doubts)) for each in item.not_checked],
            gaps=[*_gaps(item)],
        )
    for box in (each for each in drawn.nodes if each.members):
        members = [places[each.id] for each in box.members]
        caption = f"{say('page.kind.group')} · {say(f'count.{box.kind}', count=len(members))}"
        yield panel(box.id, box.name, caption, [], kind=box.kind.value, members=members)


def _caption(item: Item) -> str:
    kind = say(f"page.kind.{item.kind}")
    if not isinstance(step := item.about, Step):
        return kind
    run = step.measured or step.reproduced or step.receipt
    return f"{kind} · {say(f'page.run.{run.basis.value}' if run else 'page.run.unknown')}"


def _gaps(item: Item) -> Iterator[str]:
    """Yield what an unbroken trail must still admit to, as the last line of `trace` does."""
    match item.about:
        case Step() as step:
            if not step.inputs:
                yield "no_input"
            if not (step.measured or step.reproduced):
                yield "no_run"
        case Source(entry=entry):
            is_loose = any(each.code == Code.UNDECLARED_SOURCE for each in item.findings)
            if is_loose or not entry.hash or entry.hash.is_weak:
                yield "unversioned"


def _rows(item: Item) -> Iterator[Row]:
    match item.about:
        case Step() as step:
            yield from (Row(say("page.label.command"), each, True) for each in step.commands[:1])
            outputs = {facts.entry(e): identifiers.output(step.id, e.path) for e in step.outputs}
            for fact in facts.of_step(step):
                id = outputs.get(fact.value) if fact.kind == "output" else None
                yield _row(fact, id)
        case Source() as source:
            yield from _file(source.entry)
            yield from map(_row, facts.of_source(source))
        case Entry() as entry:
            yield from _file(entry)
    for each in item.not_checked:
        whether = say(f"page.finding.{each.code}.whether")
        why = say("page.unchecked.one", subject=each.subject, whether=whether, reason=each.reason)
        yield Row(say("page.label.unchecked"), why)


def _row(fact: Fact, id: str | None = None) -> Row:
    value = tag("a", fact.value, href=f"#{id}") if id else fact.value
    return Row(fact.label, value, fact.kind in _LITERAL)


def _file(entry: Entry) -> Iterator[Row]:
    yield Row(say("page.label.file"), facts.entry(entry), True)
    if entry.size is not None:
        key = "page.bytes_in_files" if entry.nfiles else "page.bytes"
        yield Row(say("page.label.size"), say(key, bytes=entry.size, files=entry.nfiles))
