"""Build a panel for each finding, for each kind of finding, and for what was not checked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from dvc_iso_lineage.exports.html.effects import Effect
from dvc_iso_lineage.exports.html.markup import Element, Row, panel, tag, with_code
from dvc_iso_lineage.exports.html.trails import Item
from dvc_iso_lineage.model.finding import (
    Code,
    Finding,
    Kind,
    NotChecked,
    Subject,
    subject_of,
)
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.receipt import Disclosure
from dvc_iso_lineage.text import identifiers, wording
from dvc_iso_lineage.text.language import say

# The page lists the findings in this order.
RANKS = ("broken", "error", "disclosed", "warning", "note", "unchecked")
# These are about the project's records, so the page cannot tell which results they spare.
_GENERAL = (Code.OUTDATED_XML, Code.UNCOMMITTED_RECEIPT, Code.DELETED_EVIDENCE)
# Their messages say in the tool's own terms what the page has already said in plain words.
_TOLD_BY_MEANING = (Code.BEFORE_ADOPTION, Code.DELETED_EVIDENCE)


def rank(finding: Finding) -> str:
    if finding.disclosure:
        return "disclosed"
    return "broken" if finding.is_break else finding.severity.value


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        dict.fromkeys(findings), key=lambda finding: (RANKS.index(rank(finding)), finding.code)
    )


def panels(
    findings: list[Finding], items: dict[str, Item], effects: dict[Finding, list[Effect]]
) -> Iterator[Element]:
    subjects: dict[Subject, str] = {
        (Kind.STAGE if item.kind == "step" else Kind.FILE, item.name): item.id
        for item in items.values()
    }
    ids, seen = dict[Finding, str](), Counter[str]()
    for finding in findings:
        seen[key := f"{finding.code} {_name(finding)}"] += 1
        ids[finding] = identifiers.named("finding", key + " " * seen[key])

    def id_of(effect: Effect) -> str:
        if isinstance(effect, str):
            return identifiers.named("unmade", effect)
        return ids[effect] if isinstance(effect, Finding) else effect.id

    for finding in findings:
        about = subjects.get(subject_of(finding))
        touches = [*dict.fromkeys(map(id_of, effects.get(finding, ())))]
        # The subject of this one is only the lock in which the first such step stands.
        is_of_steps = finding.code == Code.BEFORE_ADOPTION and touches
        yield panel(
            ids[finding],
            say("count.step", count=len(touches)) if is_of_steps else _name(finding),
            f"{say(f'page.finding.{finding.code}')} · {say(f'page.rank.{rank(finding)}')}",
            _rows(finding, about),
            kind="finding",
            state=rank(finding),
            about=about,
            touches=touches,
            cuts=finding.is_break,
            general=finding.code in _GENERAL,
        )


def _name(finding: Finding) -> str:
    is_link = finding.code == Code.STALE_INPUT
    return f"{finding.subject} ← {finding.paths[0]}" if is_link else finding.subject


def _rows(finding: Finding, about: str | None) -> Iterator[Row]:
    yield Row(say("page.label.meaning"), say(f"page.finding.{finding.code}.means"))
    names = (finding.subject, *finding.paths)
    if finding.code not in _TOLD_BY_MEANING:
        yield Row(say("page.label.found"), tag("span", *with_code(finding.message, names)))
    if finding.disclosure:
        yield Row(say("page.label.disclosure"), _reason(finding.disclosure))
    if about:
        yield Row(say("page.label.subject"), tag("a", finding.subject, href=f"#{about}"))
    if not finding.disclosure:
        advice = (finding.advice,) if isinstance(finding.advice, str) else finding.advice
        pieces = (part for piece in advice for part in with_code(piece, names))
        yield Row(say("page.label.remedy"), tag("span", *pieces), "makers")
    yield _code(finding.code)


def _code(code: Code) -> Row:
    return Row(say("page.label.code"), tag("code", code.value), "makers")


def _reason(disclosure: Disclosure) -> str:
    date = wording.moment(disclosure.time)[:10]
    return say("page.reason", date=date, reason=wording.prose(disclosure.reason))


def unmade_results(effects: dict[Finding, list[Effect]]) -> Iterator[Element]:
    for finding, touched in effects.items():
        for path in (effect for effect in touched if isinstance(effect, str)):
            why = Row(say("page.label.meaning"), say("page.unmade.means", step=finding.subject))
            id = identifiers.named("unmade", path)
            yield panel(id, path, say("page.unmade"), [why], kind="unmade", state=rank(finding))


def kind_panels(findings: list[Finding], lineage: Lineage) -> Iterator[Element]:
    groups = defaultdict(list)
    for place, finding in enumerate(findings):
        groups[rank(finding), finding.code].append(place)
    for (state, code), places in groups.items():
        yield panel(
            f"findings-{state}-{code}",
            say(f"page.finding.{code}"),
            f"{say(f'page.rank.{state}')} · {say('page.count.finding', count=len(places))}",
            [
                Row(say("page.label.meaning"), say(f"page.finding.{code}.means")),
                _code(code),
            ],
            kind="findings",
            state=state,
            findings=places,
        )
    covered = {finding.disclosure for finding in findings}
    if rest := [disclosure for disclosure in lineage.disclosures if disclosure not in covered]:
        rows = (Row(disclosure.subject, _reason(disclosure)) for disclosure in rest)
        title, caption = say("page.disclosures"), say("page.rank.disclosed")
        yield panel("disclosures", title, caption, rows, kind="disclosures", state="disclosed")


def not_checked(doubts: Iterable[NotChecked]) -> Iterator[Element]:
    groups = defaultdict(list)
    for doubt in doubts:
        why = tag(
            "span",
            *with_code(
                say("page.unchecked.why", subject=doubt.subject, reason=doubt.reason),
                [doubt.subject],
            ),
        )
        groups[doubt.code].append(Row(say("page.label.where"), why))
    for code, rows in groups.items():
        yield panel(
            f"unchecked-{code}",
            say("page.unchecked", whether=say(f"page.finding.{code}.whether")),
            say("page.count.check", count=len(rows)),
            rows,
            kind="unchecked",
            state="unchecked",
        )
