"""Verdicts and traces, for a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dvc_iso_lineage.model.finding import Finding, Verdict
from dvc_iso_lineage.model.trace import Branch, Trace
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.conclusion import summary
from dvc_iso_lineage.text.wording import listed

# Past this, a tree's lines give their depth as a number.
MAX_INDENT = 24


def joined(lines: Iterable[str]) -> str:
    return "".join(f"{wording.visible(line)}\n" for line in lines)


def finding(each: Finding) -> Iterator[str]:
    yield f"{'disclosed' if each.disclosure else each.severity}: {each.code}: {each.message}"
    yield f"    {wording.disclosure(each.disclosure) if each.disclosure else each.remedy}"


def not_checked(found: Verdict) -> Iterator[str]:
    groups = defaultdict(list)
    for each in found.not_checked:
        groups[each.code, each.reason].append(each.subject)
    for (code, reason), subjects in groups.items():
        yield f"not checked: {code} for {listed(list(dict.fromkeys(subjects)), 3)}: {reason}"


def verdict(found: Verdict, strict: bool) -> str:
    findings = (line for each in found.findings for line in finding(each))
    return joined([*findings, *not_checked(found), summary(found, strict)])


def trace(found: Trace) -> str:
    lines = []
    for branch in found.branches:
        indent = "  " * min(branch.depth, MAX_INDENT)
        indent += f"({branch.depth}) " if branch.depth > MAX_INDENT else ""
        head, *details = _branch(branch)
        lines.append(f"{indent}{'<- ' if branch.depth else ''}{head}")
        lines += [f"{indent}{'   ' if branch.depth else ''}| {line}" for line in details]
    return joined([*lines, "", found.conclusion])


def _branch(branch: Branch) -> Iterator[str]:
    if (step := branch.step) and branch.repeated:
        yield f"step {step.id} (see above)"
    elif step:
        yield f"step {step.id}: {' ; '.join(step.commands)}"
        yield from (f"Software: {wording.entry(each)}" for each in step.software)
        yield from (f"Parameter: {each}" for each in wording.settings(step.params))
        yield from wording.runs(step)
    elif branch.entry:
        yield f"{'source ' if branch.source else ''}{wording.entry(branch.entry)}"
        yield from wording.source_facts(branch.source) if branch.source else ()
    for each in branch.findings:
        yield wording.finding(each)
        if each.disclosure:
            yield wording.disclosure(each.disclosure)
    if branch.stops and not branch.repeated:
        yield "The trail stops here."
