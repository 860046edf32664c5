"""Put findings and verdicts into words."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import structs

from dvc_iso_lineage.model.finding import (
    OTHER_VERSION,
    Advice,
    Code,
    Command,
    Finding,
    Kind,
    NotChecked,
    Severity,
    UpstreamFinding,
    Verdict,
)
from dvc_iso_lineage.model.lineage import LinkStatus
from dvc_iso_lineage.model.outcomes import Branch
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.text import facts
from dvc_iso_lineage.text.language import ENGLISH, Several, listed, say
from dvc_iso_lineage.text.wording import prose

# --- Put findings into words. A rule passes a case and values for english/findings.py.

# In the template of a remedy: a command, or the place of a value.
_PIECE = re.compile(r"`((?:dvc|git|dvc-iso-lineage) [^`]*)`|\{(\w+)\}")


def new_finding(
    code: Code,
    subject: str,
    case: str = "found",
    /,
    *,
    step: str | None = None,
    paths: tuple[str, ...] = (),
    rerun: Sequence[Definition] = (),
    **values: object,
) -> Finding:
    """Make a finding whose message has the key CODE.CASE.

    `rerun` are the stages that are only out of date. A remedy has their commands as {repro}.
    """
    key = f"{code.value}.{case}"
    remedy = f"{key}.remedy" if ENGLISH.has(f"{key}.remedy") else f"{code.value}.remedy"
    message = say(key, **{"subject": subject} | values)
    is_like_option = code.kind == Kind.FILE and subject.startswith("-")
    typed = {"subject": f"./{subject}" if is_like_option else subject, "repro": repro(rerun)}
    return Finding(
        code,
        subject,
        message,
        advice(remedy, **typed | values),
        step=step,
        paths=paths,
        case=case,
        needs_repro=bool(rerun),
    )


def advice(key: str, /, **values: Any) -> Advice:
    """Fill in a remedy. A value is text, a list, a command or other advice."""

    def pieces() -> Iterator[str | Command]:
        text, *rest = _PIECE.split(ENGLISH.template(key))
        yield text
        for command, name, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            if command:
                yield Command(tuple(word.format_map(values) for word in command.split()))
            elif isinstance(value := values[name], tuple):
                yield from value
            else:
                yield listed(value) if isinstance(value, list) else value
            yield text

    return tuple(filter(None, pieces()))


def retold(finding: Finding) -> Finding:
    """Say whose an upstream finding is. Its own remedy would not work in this project."""
    if not isinstance(finding, UpstreamFinding):
        return finding
    message = say("upstream.finding", label=finding.label, message=finding.message)
    remedy = say("upstream.remedy", label=finding.label)
    is_ours = finding.code == Code.UNSURE_ORIGIN  # We made it, from events.
    return structs.replace(finding, message=message, advice=finding.advice if is_ours else remedy)


def repro(
    stages: Sequence[Definition], force: bool = False, deleting: Sequence[str] = ()
) -> Advice:
    """Say how to bring stages up to date, from the project's root.

    `force` reruns the first. `deleting` are `persist` outputs on which the rerun must not build.
    """
    pipelines = sorted({stage.pipeline for stage in stages})
    commands = [("dvc", "repro", *([] if pipelines == ["dvc.yaml"] else pipelines))]
    if force:
        commands.insert(0, ("dvc", "repro", "-f", "-s", stages[0].id))
    frozen = [stage for stage in stages if stage.frozen]
    # DVC refuses to edit a stage that has templates.
    by_hand = [stage.id for stage in frozen if stage.template or "@" in stage.name]
    if frozen and not by_hand:
        commands.insert(0, ("dvc", "unfreeze", *(stage.id for stage in frozen)))
    _, *pieces = (piece for words in commands for piece in (say("remedy.then"), Command(words)))
    told = advice("remedy.frozen", commands=(*pieces,), stages=by_hand) if by_hand else (*pieces,)
    return advice("remedy.deleted", commands=told, files=[*deleting]) if deleting else told


def unchecked(code: Code, subject: str, case: str, /, **values: object) -> NotChecked:
    return NotChecked(code, subject, say(f"{code.value}.unchecked.{case}", **values))


# --- The sentences that end a check and a trace.


def summary(verdict: Verdict, strict: bool) -> str:
    return say("verdict", outcome=outcome(verdict, strict), counts=counts(verdict))


def outcome(verdict: Verdict, strict: bool) -> str:
    if not verdict.passes(strict):
        reasons = {"broken": verdict.errors(False), "outdated": verdict.errors(True)}
        causes = [*filter(reasons.get, reasons)]
        is_behind = any(
            finding.case == OTHER_VERSION for finding in verdict.standing(Severity.ERROR)
        )
        if is_behind and "broken" not in causes:
            causes = ["checkout"]  # It comes first, as `dvc repro` would take up the wrong data.
        elif not causes and (
            codes := {finding.code for finding in verdict.standing(Severity.ERROR)}
        ):
            causes = ["xml" if Code.OUTDATED_XML in codes else "git"]
        elif not (causes or verdict.has_stage):
            causes = ["no_stage"]
        return say(".".join(["verdict.failed", *causes]))
    return say("verdict.passed_in_part" if verdict.not_checked else "verdict.passed")


def counts(verdict: Verdict) -> str:
    disclosed = sum(bool(finding.disclosure) for finding in verdict.findings)
    return say(
        "verdict.counts.disclosed" if disclosed else "verdict.counts",
        errors=verdict.count(Severity.ERROR),
        warnings=verdict.count(Severity.WARNING),
        disclosed=disclosed,
        unchecked=len(verdict.not_checked),
        steps=verdict.steps,
        files=verdict.files_verified,
    )


def breaks(branches: Sequence[Branch]) -> list[Finding]:
    return [finding for branch in branches for finding in branch.findings if finding.is_break]


def of_trace(
    subject: str, branches: Sequence[Branch], not_checked: int, beyond: Sequence[Finding] = ()
) -> str:
    """Sum up a trace for a verifier. `beyond` are the undisclosed breaks past where it stops."""
    if stops := breaks(branches):
        reached = list(dict.fromkeys(_last_steps(branches)))
        causes = Several(list(dict.fromkeys(map(_cause, stops))), 3)
        key = "trace.broken" if reached else "trace.untraceable"
        clauses = [say(key, subject=subject, steps=reached, causes=causes)]
    elif not any(branch.step for branch in branches):
        clauses = [say("trace.is_source", subject=subject)]
    else:
        clauses = [*_unbroken(subject, branches)]
    if beyond:
        clauses.append(
            say("trace.beyond", causes=Several([*dict.fromkeys(map(_cause, beyond))], 3))
        )
    imports = {b.source.path: b.source for b in branches if b.source and b.source.crossings}
    for status, key in ((LinkStatus.NOT_COMPARABLE, "border"), (LinkStatus.DECLARED, "declared")):
        if unsure := [p for p in imports if status in {c.status for c in imports[p].crossings}]:
            clauses.append(say(f"trace.{key}", paths=Several(unsure, 3)))
    findings = (finding for branch in branches for finding in branch.findings)
    if doubts := {_cause(f): None for f in findings if f.code == Code.UNSURE_ORIGIN}:
        clauses.append(say("trace.unsure", causes=Several([*doubts], 3)))
    if not_checked:
        clauses.append(say("trace.unchecked", count=not_checked))
    return f"{'; '.join(clauses)}."


def _last_steps(branches: Sequence[Branch]) -> Iterator[str]:
    """Yield the step at each break. For a break at a file, yield the step that used the file."""
    at_depth: dict[int, str] = {}
    for branch in branches:
        if branch.step:
            at_depth[branch.depth] = branch.step.id
        if branch.stops and (branch.step or branch.depth):
            yield at_depth[branch.depth if branch.step else branch.depth - 1]


def _cause(finding: Finding) -> str:
    place = finding.paths[0] if finding.code == Code.STALE_INPUT else finding.subject
    if finding.disclosure:
        reason = prose(finding.disclosure.reason)
        return say("trace.cause.disclosed", code=finding.code, place=place, reason=reason)
    return say("trace.cause", code=finding.code, place=place)


def _unbroken(subject: str, branches: Sequence[Branch]) -> Iterator[str]:
    steps = {branch.step.id: branch.step for branch in branches if branch.step}
    sources = {
        (source.path, source.entry.digest)
        for b in branches
        if (source := b.source) and not source.links
    }
    key = "trace.whole" if sources else "trace.whole.no_source"
    extent = say(key, subject=subject, steps=len(steps), sources=len(sources))
    findings = (finding for branch in branches for finding in branch.findings)
    loose = {finding.subject for finding in findings if finding.code == Code.UNDECLARED_SOURCE}
    entries = (branch.source.entry for branch in branches if branch.source)
    if loose := loose | {entry.path for entry in entries if not entry.hash or entry.hash.is_weak}:
        yield from (extent, say("trace.unversioned", paths=Several(sorted(loose), 3)))
    else:
        yield say("trace.hashed", clause=extent) if sources else extent
    if silent := [id for id, step in steps.items() if not step.inputs and sources]:
        yield say("trace.no_input", steps=Several(silent, 3))
    if unknown := sum(not facts.has_run(step) for step in steps.values()):
        yield say("trace.no_run", count=unknown)
    ran = [step for step in steps.values() if step.measured or step.reproduced]
    if partly := sum(not step.is_fully_observed for step in ran):
        yield say("trace.partly_observed", count=partly)
    if varying := [step.id for step in ran if step.varies]:
        yield say("trace.varies", steps=Several(varying, 3))
