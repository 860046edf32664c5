"""Put findings into words. A rule passes a case and values for english/findings.py."""

import shlex
from collections.abc import Sequence

from msgspec import structs

from dvc_iso_lineage.model.finding import Code, Finding, NotChecked, UpstreamFinding
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.text.language import ENGLISH, say


def found(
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

    `rerun` are the stages that are only out of date. A remedy has their commands as {repro}, and
    the subject, quoted for a shell, as {quoted}.
    """
    key = f"{code.value}.{case}"
    remedy = f"{key}.remedy" if ENGLISH.has(f"{key}.remedy") else f"{code.value}.remedy"
    values = {"subject": subject, "quoted": shlex.quote(subject), "repro": repro(rerun)} | values
    message, advice = say(key, **values), say(remedy, **values)
    return Finding(
        code, subject, message, advice, step=step, paths=paths, case=case, needs_repro=bool(rerun)
    )


def retold(finding: Finding) -> Finding:
    """Say whose an upstream finding is. Its own remedy would not work in this project."""
    if not isinstance(finding, UpstreamFinding):
        return finding
    message = say("upstream.finding", label=finding.label, message=finding.message)
    return structs.replace(
        finding, message=message, remedy=say("upstream.remedy", label=finding.label)
    )


def repro(stages: Sequence[Definition], force: bool = False) -> str:
    """Say how to bring stages up to date, from the project's root. `force` reruns the first."""
    pipelines = sorted({stage.pipeline for stage in stages})
    targets = [] if pipelines == ["dvc.yaml"] else pipelines
    commands = [["dvc", "repro", *targets]]
    commands[:0] = [["dvc", "repro", "-f", "-s", stage.id] for stage in stages[:force]]
    frozen = [stage for stage in stages if stage.frozen]
    # DVC refuses to edit a stage that has templates.
    by_hand = [stage.id for stage in frozen if stage.template or "@" in stage.name]
    if frozen and not by_hand:
        commands.insert(0, ["dvc", "unfreeze", *(stage.id for stage in frozen)])
    text = say("remedy.then").join(f"`{shlex.join(each)}`" for each in commands)
    return say("remedy.frozen", commands=text, stages=by_hand) if by_hand else text


def unchecked(code: Code, subject: str, case: str, /, **values: object) -> NotChecked:
    return NotChecked(code, subject, say(f"{code.value}.unchecked.{case}", **values))
