"""What `release`, `verify` and `replay` print."""

import json
from collections.abc import Iterator

from msgspec import structs

from dvc_iso_lineage.model.finding import Severity, Verdict
from dvc_iso_lineage.model.outcomes import Released, Replay, Verification
from dvc_iso_lineage.reports import as_json
from dvc_iso_lineage.reports.terminal import finding, joined, not_checked
from dvc_iso_lineage.text import editions, facts
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.text.verdicts import counts, outcome

MOST_FAULTS = 20


def errors(checked: Verdict) -> str:
    return joined(line for fault in checked.standing(Severity.ERROR) for line in finding(fault))


def at_release(checked: Verdict) -> Iterator[str]:
    """Give a release's verdict to a reader who has no project, and so no use for a remedy."""
    for fault in checked.findings:
        yield next(finding(fault))
        yield from [f"    {facts.disclosure(fault.disclosure)}"] if fault.disclosure else ()
    yield from not_checked(checked)
    told = outcome(checked, strict=False)
    if checked.passes() and checked.has_break:
        told = say("verdict.with_break", outcome=told)
    yield say("verify.trail", outcome=told, counts=counts(checked))


def released(done: Released) -> str:
    title = say("verify.title", title=done.title)
    return joined([title, *editions.sentences(done.release), *at_release(done.verdict)])


def verification(done: Verification) -> str:
    if not (done.release and done.verdict):
        lines = [say("verify.fault", fault=fault) for fault in done.faults[:MOST_FAULTS]]
        if rest := len(done.faults[MOST_FAULTS:]):
            lines.append(say("verify.more_faults", count=rest))
        return joined(filter(None, [*lines, done.likely_cause, say("verify.faulty")]))
    signature = "signer" if done.signer else "signed" if done.is_signed else "unsigned"
    compared = len(done.release.edition.results) - len(done.not_compared)
    is_whole = done.signer and not (done.not_compared or done.verdict.not_checked)
    ending = "failed" if not done.passed else "passed" if is_whole else "passed_in_part"
    return joined(
        [
            say("verify.title", title=done.title),
            *editions.of_bag(done.release, done.rewritten_from),
            "",
            say(f"verify.{signature}", signer=done.signer),
            say("verify.files", files=done.files, results=compared),
            *(
                [say("verify.not_compared", paths=[*done.not_compared])]
                if done.not_compared
                else []
            ),
            *at_release(done.verdict),
            "",
            say(f"verify.{ending}")
            + (say("verify.with_break") if done.passed and done.verdict.has_break else ""),
        ]
    )


def verification_as_json(done: Verification) -> str:
    release = done.release and done.release._asdict()
    verdict = done.verdict and json.loads(as_json.verdict(done.verdict, strict=False))
    more = {"release": release, "verdict": verdict}
    return as_json.dumps({"passed": done.passed} | structs.asdict(done) | more)


def replay(done: Replay) -> str:
    lines = [say("replay.reproduced", step=step) for step in done.reproduced]
    lines += [say("replay.differs", step=done.failed, difference=d) for d in done.differences]
    ending = "replay.passed" if done.failed is None else "replay.failed"
    return joined([*lines, say(ending, step=done.failed, steps=len(done.reproduced))])
