"""Write the lineage statement, one sentence to a line. Most catalogues show nothing else."""

from collections import Counter
from collections.abc import Iterator
from textwrap import shorten

from dvc_iso_lineage.model.layout import group_of
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Source, Step, final_outputs
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.text import facts, wording
from dvc_iso_lineage.text.language import ENGLISH, Language, Several

MOST_FINDINGS = 5


def sentences(lineage: Lineage, language: Language = ENGLISH) -> list[str]:
    parts = (_making, _links, _runs, _gaps)
    lines = (line for part in parts for line in part(lineage, language))
    return [
        wording.visible(line if line.endswith((".", "!", "?")) else f"{line}.") for line in lines
    ]


def _making(lineage: Lineage, language: Language) -> Iterator[str]:
    say = language.say
    title = wording.prose(lineage.title or say("title.default"))
    if lineage.title and lineage.targets:
        title = say("title.part", title=title)
    if not lineage.steps:
        yield say("statement.made.nothing", title=title)
        return
    key = "statement.made" if lineage.sources else "statement.made.no_source"
    yield say(key, title=title, steps=len(lineage.steps), sources=len(lineage.sources))
    if made := final_outputs(lineage):
        yield say("statement.results", results=made)
    if lineage.sources:
        # Sources that have a title or an origin tell the reader the most.
        named_first = sorted(lineage.sources, key=lambda each: not (each.config or each.origins))
        names = list(dict.fromkeys(_source(each, language) for each in named_first))
        yield say("statement.sources", sources=Several(names, 8))
    groups = Counter(_name(step) for step in lineage.steps)
    purposes = {_name(step): step.desc for step in lineage.steps} if len(groups) <= 12 else {}
    names = [_group(name, count, purposes.get(name), language) for name, count in groups.items()]
    yield say("statement.steps", count=len(lineage.steps), steps=Several(names, 12))


def _name(step: Step) -> str:
    return group_of(step.id).removeprefix(f"{step.pipeline}:")


def _source(source: Source, language: Language) -> str:
    title = facts.source_title(source)
    if title == source.path and len(source.origins) == 1:
        return language.say("source.imported", title=title, location=source.origins[0].location)
    return title


def _group(name: str, count: int, purpose: str | None, language: Language) -> str:
    if count > 1:
        return language.say("step.repeated", name=name, count=count)
    brief = wording.prose(purpose or "").rstrip(".")
    return language.say("step.purpose", name=name, purpose=brief) if 0 < len(brief) <= 80 else name


def _links(lineage: Lineage, language: Language) -> Iterator[str]:
    statuses = Counter(link.status for step in lineage.steps for link in step.links)
    total = statuses.total()
    if total == 1 or 0 < total == statuses[LinkStatus.CONFIRMED]:
        yield language.say(f"statement.links.{statuses.most_common()[0][0]}")
    elif total:
        counts = [language.say(f"links.{s}", count=statuses[s]) for s in LinkStatus if statuses[s]]
        yield language.say("statement.links", total=total, counts=counts)


def _runs(lineage: Lineage, language: Language) -> Iterator[str]:
    receipts = [receipt for step in lineage.steps for receipt in step.receipts]
    for basis in Basis:
        if found := [receipt for receipt in receipts if receipt.basis == basis]:
            when, where = _when(found, language), _where(found, language)
            yield language.say(f"statement.{basis}", count=len(found), when=when, where=where)
            pairs = {pair for receipt in found for pair in receipt.tools.items()}
            if tools := [f"{name} {version}" for name, version in sorted(pairs)]:
                yield language.say(f"statement.tools.{basis}", tools=Several(tools, 20))
    if unknown := sum(not step.receipt for step in lineage.steps):
        key = "statement.no_run.any" if unknown == len(lineage.steps) else "statement.no_run"
        yield language.say(key, count=unknown)


def _when(receipts: list[Receipt], language: Language) -> str:
    times = [receipt.time for receipt in receipts]
    first, last = wording.moment(min(times))[:10], wording.moment(max(times))[:10]
    return language.say("when.day" if first == last else "when.days", first=first, last=last)


def _where(receipts: list[Receipt], language: Language) -> str:
    newest_first = sorted(receipts, key=lambda receipt: receipt.time, reverse=True)
    commits = list(dict.fromkeys(each.commit[:12] for each in newest_first if each.commit))
    if not commits:
        return language.say("where.unknown")
    where = language.say("where.commits", commits=Several(commits, 3))
    if dirty := sum(bool(each.commit and each.uncommitted) for each in receipts):
        where = language.say("where.some_uncommitted", where=where, count=dirty)
    if unknown := sum(not each.commit for each in receipts):
        where = language.say("where.some_unknown", where=where, count=unknown)
    return where


def _gaps(lineage: Lineage, language: Language) -> Iterator[str]:
    """Report the first errors and breaks in full, count the rest, and list all disclosures."""
    grave = [each for each in lineage.findings if each.is_grave]
    grave.sort(key=lambda each: not each.code.is_break)
    told = grave[:MOST_FINDINGS]
    for each in told:
        key = "statement.break" if each.code.is_break else "statement.gap"
        message = shorten(each.message, 400, placeholder=" ...")
        yield language.say(key, code=each.code, message=message)
    rest = [*grave[MOST_FINDINGS:], *(each for each in lineage.findings if not each.is_grave)]
    for key in language.keys("statement.count."):
        code = key.removeprefix("statement.count.")
        if subjects := list(dict.fromkeys(each.subject for each in rest if each.code == code)):
            yield language.say(
                f"statement.further.{code}" if any(each.code == code for each in told) else key,
                code=code,
                count=len(subjects),
                subjects=Several(subjects, 3),
            )
    yield from (facts.disclosure(each, language) for each in lineage.disclosures)
