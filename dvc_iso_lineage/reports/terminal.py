"""Verdicts and traces, for a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dvc_iso_lineage.model.finding import Finding, Verdict
from dvc_iso_lineage.model.outcomes import Following
from dvc_iso_lineage.model.trace import Branch, Trace
from dvc_iso_lineage.text import facts, wording
from dvc_iso_lineage.text.conclusion import summary
from dvc_iso_lineage.text.facts import Fact
from dvc_iso_lineage.text.language import Several, say

# Beyond this depth, lines are indented no further and show their depth as a number.
MAX_INDENT = 24


def joined(lines: Iterable[str]) -> str:
    return "".join(f"{wording.visible(line)}\n" for line in lines)


def finding(each: Finding) -> Iterator[str]:
    yield f"{facts.severity(each)}: {each.code}: {each.message}"
    yield f"    {facts.advice(each)}"


def not_checked(found: Verdict) -> Iterator[str]:
    groups = defaultdict(list)
    for each in found.not_checked:
        groups[each.code, each.reason].append(each.subject)
    for (code, reason), subjects in groups.items():
        named = Several(list(dict.fromkeys(subjects)), 3)
        yield say("verdict.unchecked", code=code, subjects=named, reason=reason)


def verdict(found: Verdict, strict: bool) -> str:
    findings = (line for each in found.findings for line in finding(each))
    return joined([*findings, *not_checked(found), summary(found, strict)])


def following(done: Following) -> str:
    lines = [
        say(
            "follow.done" if each.steps else "follow.source",
            path=each.path,
            steps=each.steps,
            repositories=each.repositories,
            status=say(f"upstream.{each.status}"),
        )
        + (say("follow.breaks", count=each.breaks) if each.breaks else ".")
        for each in done.imports
    ]
    return joined(lines if lines or done.failures else [say("follow.nothing")])


def trace(found: Trace) -> str:
    lines = []
    for branch in found.branches:
        indent = "  " * min(branch.depth, MAX_INDENT)
        indent += f"({branch.depth}) " if branch.depth > MAX_INDENT else ""
        head, *details = _branch(branch)
        lines.append(f"{indent}{'<- ' if branch.depth else ''}{head}")
        lines += [f"{indent}{'   ' if branch.depth else ''}| {line}" for line in details]
    return joined([*lines, "", found.conclusion])


def _branch(branch: Branch) -> Iterator[str | Fact]:
    if (step := branch.step) and branch.repeated:
        yield say("trace.step.repeated", step=step.id)
    elif step:
        yield say("trace.step", step=step.id, commands=" ; ".join(step.commands))
        yield from [facts.repository(step.repository)] if step.repository else ()
        yield from (Fact("software", facts.entry(each)) for each in step.software)
        yield from (Fact("settings", facts.entry(each)) for each in step.settings)
        yield from (Fact("parameter", each) for each in wording.settings(step.params))
        yield from facts.of_runs(step)
    elif branch.entry and branch.source:
        yield say("trace.source", entry=facts.entry(branch.entry))
        yield from facts.of_source(branch.source)
    elif branch.entry:
        yield facts.entry(branch.entry)
    for each in branch.findings:
        yield facts.finding(each)
        if each.disclosure:
            yield facts.disclosure(each.disclosure)
    if branch.stops and not branch.repeated:
        yield say("trace.stops")
