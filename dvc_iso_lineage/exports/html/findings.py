"""Build a panel for each finding, for each kind of finding, and for what was not checked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from dvc_iso_lineage.exports.html.markup import Element, Row, panel, tag
from dvc_iso_lineage.exports.html.trails import Item
from dvc_iso_lineage.model.finding import Code, Finding, Kind, NotChecked, Subject, subject_of
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.text import facts, identifiers, wording
from dvc_iso_lineage.text.language import say

# The page lists the findings in this order.
RANKS = ("broken", "error", "disclosed", "warning", "note", "unchecked")


def rank(finding: Finding) -> str:
    if finding.disclosure:
        return "disclosed"
    return "broken" if finding.is_break else finding.severity.value


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda each: (RANKS.index(rank(each)), each.code))


def each_one(findings: list[Finding], items: dict[str, Item]) -> Iterator[Element]:
    ids: dict[Subject, str] = {
        (Kind.STAGE if each.kind == "step" else Kind.FILE, each.name): each.id
        for each in items.values()
    }
    seen = Counter[str]()
    for each in findings:
        name = each.subject + (f" ← {each.paths[0]}" if each.code == Code.STALE_INPUT else "")
        seen[key := f"{each.code} {name}"] += 1
        id = ids.get(subject_of(each))
        rows = [
            Row(say("page.label.found"), each.message),
            Row(say("page.label.meaning"), say(f"page.finding.{each.code}.means")),
            Row(
                say("page.label.disclosure" if each.disclosure else "page.label.remedy"),
                wording.prose(facts.advice(each)),
            ),
            *([Row(say("page.label.subject"), tag("a", each.subject, href=f"#{id}"))] * bool(id)),
            Row(say("page.label.code"), each.code.value, True),
        ]
        yield panel(
            identifiers.named("finding", key + " " * seen[key]),
            name,
            f"{say(f'page.finding.{each.code}')} · {say(f'page.rank.{rank(each)}')}",
            rows,
            kind="finding",
            state=rank(each),
            about=id,
            cuts=each.is_break,
        )


def by_kind(findings: list[Finding], lineage: Lineage) -> Iterator[Element]:
    groups = defaultdict(list)
    for place, each in enumerate(findings):
        groups[rank(each), each.code].append(place)
    for (state, code), places in groups.items():
        yield panel(
            f"findings-{state}-{code}",
            say(f"page.finding.{code}"),
            f"{say(f'page.rank.{state}')} · {say('page.count.finding', count=len(places))}",
            [
                Row(say("page.label.meaning"), say(f"page.finding.{code}.means")),
                Row(say("page.label.code"), code.value, True),
            ],
            kind="findings",
            state=state,
            findings=places,
        )
    covered = {each.disclosure for each in findings}
    if rest := [each for each in lineage.disclosures if each not in covered]:
        rows = (Row(say("page.label.disclosure"), facts.disclosure(each)) for each in rest)
        title, caption = say("page.disclosures"), say("page.rank.disclosed")
        yield panel("disclosures", title, caption, rows, kind="disclosures", state="disclosed")


def not_checked(found: Iterable[NotChecked]) -> Iterator[Element]:
    groups = defaultdict(list)
    for each in found:
        why = say("page.unchecked.why", subject=each.subject, reason=each.reason)
        groups[each.code].append(Row(say("page.label.where"), why))
    for code, rows in groups.items():
        yield panel(
            f"unchecked-{code}",
            say("page.unchecked", whether=say(f"page.finding.{code}.whether")),
            say("page.count.check", count=len(rows)),
            rows,
            kind="unchecked",
            state="unchecked",
        )
