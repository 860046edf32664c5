"""The sentence that ends a trace, fit to hand to a verifier."""

from collections.abc import Iterator, Sequence

from dvc_iso_lineage.model.finding import BREAKS, Code, Finding, Severity, Verdict
from dvc_iso_lineage.model.trace import Branch
from dvc_iso_lineage.text.wording import counted, listed, prose


def breaks(branches: Sequence[Branch]) -> list[Finding]:
    return [each for branch in branches for each in branch.findings if each.code in BREAKS]


def sentence(subject: str, branches: Sequence[Branch], not_checked: int) -> str:
    if found := breaks(branches):
        reached = list(dict.fromkeys(_last_steps(branches)))
        verdict = f"is traceable to {listed(reached)}" if reached else "is not traceable"
        causes = list(dict.fromkeys(map(_cause, found)))
        text = f"{subject} {verdict}; upstream unverified ({listed(causes, 3)})"
    elif not any(branch.step for branch in branches):
        text = f"{subject} is a source: no stage made it, so the record begins with it"
    else:
        text = f"{subject} is traceable through {_extent(branches)}"
    if not_checked:
        text += f"; {counted(not_checked, 'check')} could not be made here"
    return f"{text}."


def _last_steps(branches: Sequence[Branch]) -> Iterator[str]:
    """Name the step at each break, or else the one that used the file at which it is."""
    at_depth: dict[int, str] = {}
    for branch in branches:
        if branch.step:
            at_depth[branch.depth] = branch.step.id
        if branch.stops and (branch.step or branch.depth):
            yield at_depth[branch.depth if branch.step else branch.depth - 1]


def _cause(finding: Finding) -> str:
    where = finding.paths[0] if finding.code == Code.STALE_INPUT else finding.subject
    reason = f", disclosed as: {prose(finding.disclosure.reason)}" if finding.disclosure else ""
    return f"{finding.code} at {where}{reason}"


def _extent(branches: Sequence[Branch]) -> str:
    steps = {branch.step.id: branch.step for branch in branches if branch.step}
    sources = {(b.source.path, b.source.entry.digest) for b in branches if b.source}
    text = counted(len(steps), "step")
    text += f" to {counted(len(sources), 'source')}" if sources else ", with no recorded source"
    findings = (each for branch in branches for each in branch.findings)
    loose = {each.subject for each in findings if each.code == Code.UNDECLARED_SOURCE}
    if loose := loose | {path for path, digest in sources if not digest}:
        text += f"; {listed(sorted(loose), 3)} {'is' if len(loose) == 1 else 'are'} not versioned"
    elif sources:
        text += ", identified by hash"
    if silent := [id for id, step in steps.items() if not step.inputs and sources]:
        text += f"; {listed(silent, 3)} recorded no input"
    if unknown := sum(not step.receipts for step in steps.values()):
        text += f"; no run was recorded for {counted(unknown, 'step')}"
    return text


def summary(found: Verdict, strict: bool) -> str:
    counts = [
        counted(found.count(severity), severity) for severity in (Severity.ERROR, Severity.WARNING)
    ]
    if disclosed := sum(bool(each.disclosure) for each in found.findings):
        counts.append(f"{disclosed:,} disclosed")
    counts.append(f"{len(found.not_checked):,} not checked")
    outcome = "Passed what could be checked" if found.not_checked else "Passed"
    scope = f"{counted(found.steps, 'step')}, {counted(found.files_verified, 'file')} verified"
    return f"{outcome if found.passes(strict) else 'Failed'}: {', '.join(counts)} ({scope})."
