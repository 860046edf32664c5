"""Verdicts and traces, for a person at a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import structs

from dvc_iso_lineage.model.finding import OTHER_VERSION, Code, Command, Finding, Severity, Verdict
from dvc_iso_lineage.model.outcomes import Branch, Following, Trace
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.text import facts, wording
from dvc_iso_lineage.text.facts import Fact
from dvc_iso_lineage.text.language import Several, say
from dvc_iso_lineage.text.verdicts import summary

# --- Make a verdict's commands and paths right for where its reader stands.

_OPTION = {"dvc": "--cd", "git": "-C", "dvc-iso-lineage": "-C"}


def placed(verdict: Verdict, from_user: str, from_top: str) -> Verdict:
    """The last two are the paths to the project's root, from the user's folder and Git's top."""

    def moved(piece: str | Command) -> str | Command:
        if isinstance(piece, str) or from_user == ".":
            return piece
        program, *rest = piece.words
        return Command((program, _OPTION[program], from_user, *rest))

    def place(finding: Finding) -> Finding:
        advice = (
            finding.advice if isinstance(finding.advice, str) else (*map(moved, finding.advice),)
        )
        file = finding.file and resolve(from_top or ".", finding.file)
        return structs.replace(finding, advice=advice, file=file)

    return structs.replace(verdict, findings=tuple(map(place, verdict.findings)))


# --- Verdicts and traces, for a terminal.

# Beyond this depth, lines are indented no further and show their depth as a number.
MAX_INDENT = 24


def joined(lines: Iterable[str]) -> str:
    return "".join(f"{wording.visible(line)}\n" for line in lines)


def finding(fault: Finding) -> Iterator[str]:
    yield f"{facts.severity(fault)}: {fault.code}: {fault.message}"
    yield f"    {facts.advice(fault)}"


def not_checked(verdict: Verdict) -> Iterator[str]:
    groups = defaultdict(list)
    for doubt in verdict.not_checked:
        groups[doubt.code, doubt.reason].append(doubt.subject)
    for (code, reason), subjects in groups.items():
        named = Several(list(dict.fromkeys(subjects)), 3)
        yield say("verdict.unchecked", code=code, subjects=named, reason=reason)


def verdict(checked: Verdict, strict: bool) -> str:
    findings = (line for fault in checked.findings for line in finding(fault))
    return joined([*findings, *not_checked(checked), summary(checked, strict)])


def following(done: Following) -> str:
    lines = [
        say(
            "follow.events"
            if not followed.repositories
            else f"follow.{'done' if followed.steps else 'source'}",
            path=followed.path,
            steps=followed.steps,
            repositories=followed.repositories,
            status=say(f"upstream.{followed.status}"),
        )
        + (say("follow.breaks", count=followed.breaks) if followed.breaks else ".")
        for followed in done.imports
    ]
    return joined(lines if lines or done.failures else [say("follow.nothing")])


def trace(trail: Trace) -> str:
    lines = []
    for branch in trail.branches:
        indent = "  " * min(branch.depth, MAX_INDENT)
        indent += f"({branch.depth}) " if branch.depth > MAX_INDENT else ""
        head, *details = _branch(branch)
        lines.append(f"{indent}{'<- ' if branch.depth else ''}{head}")
        lines += [f"{indent}{'   ' if branch.depth else ''}| {line}" for line in details]
    return joined([*lines, "", trail.conclusion])


def _branch(branch: Branch) -> Iterator[str | Fact]:
    if (step := branch.step) and branch.repeated:
        yield say("trace.step.repeated", step=step.id)
    elif step:
        yield say("trace.step", step=step.id, commands=" ; ".join(facts.commands(step)))
        yield from [facts.repository(step.repository)] if step.repository else ()
        yield from (Fact("software", facts.entry(entry)) for entry in step.software)
        yield from (Fact("settings", facts.entry(setting)) for setting in step.settings)
        yield from (Fact("parameter", setting) for setting in wording.settings(step.params))
        yield from facts.of_runs(step)
        if branch.has_code and step.locked_in:
            yield say("trace.has_code", commit=step.locked_in.id[:12])
    elif branch.entry and branch.source:
        yield say("trace.source", entry=facts.entry(branch.entry))
        yield from facts.of_source(branch.source)
    elif branch.entry:
        yield facts.entry(branch.entry)
    for finding in branch.findings:
        yield facts.finding(finding)
        if finding.disclosure:
            yield facts.disclosure(finding.disclosure)
    if branch.stops and not branch.repeated:
        yield say("trace.stops")


# --- A verdict in few lines: each kind of finding once, with a count, and the gravest first.

_ORDER = [Severity.ERROR, Severity.WARNING, "disclosed", Severity.NOTE]


def brief_verdict(checked: Verdict, strict: bool) -> str:
    lines: list[str] = []
    for (*_, needs_repro), part in groupby(sorted(checked.findings, key=_rank), _rank):
        findings = list(part)
        for first, *others in _by_code(findings):
            lines.append(_headline(first, others))
            # Stages that are out of date share one remedy, and a note needs none.
            if not needs_repro and (first.disclosure or first.severity != Severity.NOTE):
                has_more = any(facts.advice(other) != facts.advice(first) for other in others)
                more = f" {say('verdict.more.remedies')}" if has_more else ""
                lines.append(f"    {facts.advice(first)}{more}")
        if needs_repro:
            lines.append(f"    {_one_remedy(findings)}")
    return joined([*lines, *_not_checked(checked), summary(checked, strict)])


def _rank(finding: Finding) -> tuple[int, bool, bool]:
    """Within a severity, follow the order of the work. A record is written after all else."""
    place = _ORDER.index("disclosed" if finding.disclosure else finding.severity)
    is_record = finding.code == Code.OUTDATED_XML and not finding.needs_repro
    return place, is_record, finding.needs_repro and not finding.disclosure


def _by_code(findings: Iterable[Finding]) -> Iterable[list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.code, finding.case == OTHER_VERSION].append(finding)
    return groups.values()


def _headline(first: Finding, others: list[Finding]) -> str:
    line = next(finding(first))
    if not others:
        return line
    # Each break needs its own decision, so those are named.
    key = "verdict.more.named" if first.is_break and not first.needs_repro else "verdict.more"
    names = list(dict.fromkeys(finding.subject for finding in others))
    return say(key, line=line, count=len(others), names=names)


def _one_remedy(findings: list[Finding]) -> str:
    """The XML needs no remedy of its own, as `dvc repro` ends by writing it."""
    of_stages = [finding for finding in findings if finding.code != Code.OUTDATED_XML]
    remedies = {fault.remedy for fault in of_stages or findings}
    if len(remedies) == 1:
        return remedies.pop()
    # Keep the option that takes DVC from the user's folder to the root.
    words = findings[0].commands[-1].words
    command = Command((*words[: words.index("repro") + 1], "--all-pipelines"))
    return say("verdict.repro_all", command=command)


def _not_checked(verdict: Verdict) -> Iterator[str]:
    groups = defaultdict(list)
    for doubt in verdict.not_checked:
        groups[doubt.code].append(doubt)
    checks = []
    for code, group in groups.items():
        (reason, _), *others = Counter(doubt.reason for doubt in group).most_common()
        count = len({doubt.subject for doubt in group})
        kind = "hashes" if code == Code.HASH_MISMATCH else code.kind
        checks.append(
            say(
                f"verdict.unchecked.{kind if count > 1 else 'one'}",
                code=code,
                count=count,
                subject=group[0].subject,
                reason=say("verdict.reasons", reason=reason) if others else reason,
            )
        )
    if checks:
        yield say("verdict.unchecked.all", checks="; ".join(checks))
