"""What is recorded about a step or a source, as facts that each format lays out in its own way."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from dvc_iso_lineage.model.content import Entry, Sight
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.lineage import (
    WORST_FIRST,
    Crossing,
    Link,
    Origin,
    Repository,
    Source,
    Step,
)
from dvc_iso_lineage.model.receipt import MAX_METRICS, Basis, Disclosure, Gap, Receipt
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import ENGLISH, listed, say
from dvc_iso_lineage.text.wording import moment, prose, settings

# This is said of every file, and has no count in it.
_ENTRY = ENGLISH.template("entry").format


class Fact(Struct, frozen=True, gc=False):
    # english/descriptions.py has its label under `label.KIND`.
    kind: str
    value: str

    @property
    def label(self) -> str:
        return say(f"label.{self.kind}")

    def __str__(self) -> str:
        return _line_start(self.kind) + self.value


@cache
def _line_start(kind: str) -> str:
    return say("fact", label=say(f"label.{kind}"), value="")


def entry(entry: Entry) -> str:
    if entry.hash:
        told = _ENTRY(path=entry.path, kind=str(entry.hash.kind), digest=entry.hash.value)
    else:
        told = say("entry.no_hash", path=entry.path)
    return say("entry.undeclared", entry=told) if entry.undeclared else told


def headline(step: Step) -> str:
    return say("headline", level=str(step.level), step=step.id, command=commands(step)[0])


def commands(step: Step) -> tuple[str, ...]:
    return step.commands or (say("no_command"),)


def of_step(step: Step) -> Iterator[Fact]:
    """Yield everything that is recorded about a step, except what its headline says."""
    yield from (Fact("then", command) for command in step.commands[1:])
    if step.repository:
        yield repository(step.repository)
    if step.desc:
        yield Fact("purpose", prose(step.desc))
    if step.wdir != ".":
        yield Fact("wdir", step.wdir)
    if step.frozen:
        yield Fact("frozen", say("frozen"))
    links = defaultdict(list)
    for link in step.links:
        links[link.input.path].append(link)
    for dep in step.inputs:
        yield Fact("input", _with_producers(entry(dep), links.pop(dep.path, [])))
    yield from (Fact("params_file", _with_producers(file, made)) for file, made in links.items())
    yield from (Fact("software", entry(program)) for program in step.software)
    yield from (Fact("settings", entry(setting)) for setting in step.settings)
    yield from (Fact("parameter", setting) for setting in settings(step.params))
    # What another step reads of the undeclared outputs must not move a line of this one.
    yield from (Fact("output", entry(output)) for output in step.outputs if not output.undeclared)
    yield from of_runs(step)


def _with_producers(input: str, links: list[Link]) -> str:
    if not links:
        return input
    status, producers = links[0].status, links[0].producer
    if len(links) > 1:
        status = min((link.status for link in links), key=WORST_FIRST.index)
        producers = listed(sorted({link.producer for link in links}))
    return say(f"input.{status!s}", input=input, producers=producers)


def _further_files(step: Step, run: Receipt) -> Iterator[Fact]:
    """Yield what a run used undeclared, and that is no input, software or settings of its own."""
    for file in run.written:
        yield Fact("output" if file.undeclared == Sight.SEEN else "probably_written", entry(file))
    told = {dep.path for dep in step.deps} if run.read else ()
    for file in (file for file in run.read if file.path not in told):
        yield Fact("sidecar" if file.undeclared == Sight.SEEN else "probably_read", entry(file))
    if coverage := run.coverage:
        yield from (Fact("unhashed", path) for path in coverage.unhashed)
        yield _observed(coverage.gaps, coverage.unattributed)


@cache
def _observed(gaps: tuple[Gap, ...], unattributed: int) -> Fact:
    reasons = [say(f"observed.{gap}", count=unattributed) for gap in gaps]
    return Fact("observed", say("observed.some", gaps=reasons) if gaps else say("observed.all"))


def is_reported(step: Step) -> bool:
    """Say whether it is a run from OpenLineage events, and so no stage of DVC."""
    return bool(step.receipt and step.receipt.basis == Basis.REPORTED)


def has_run(step: Step) -> bool:
    return bool(step.measured or step.reproduced or is_reported(step))


def of_runs(step: Step) -> Iterator[Fact]:
    yield from _further_files(step, step.receipt) if step.receipt else ()
    if not step.receipt:
        yield Fact("run", say("run.unknown"))
    if commit := step.locked_in:
        yield Fact(
            "locked_in", say("locked_in", commit=commit.id[:12], date=moment(commit.time)[:10])
        )
    for receipt in step.receipts:
        yield _run(receipt)
        if receipt.saw_a_run:
            yield tools(receipt)
        if receipt.container:
            yield Fact("container", receipt.container)
        if receipt.user:
            yield Fact("recorded_by", say("recorded_by", user=receipt.user, host=receipt.host))
    for receipt in step.receipts[:1]:
        yield from (Fact("metric", setting) for setting in settings(receipt.metrics))
        for file in sorted(receipt.metrics):
            if len(receipt.metrics[file]) >= MAX_METRICS:
                yield Fact("more_metrics", say("more_metrics", count=MAX_METRICS, file=file))


def _run(receipt: Receipt) -> Fact:
    """Describe a run. The wording depends on the receipt's basis, so that it claims no more."""
    where = say("where.unknown")
    if receipt.commit:
        where = _on_commit(receipt.commit, bool(receipt.uncommitted))
    lacks_start = receipt.basis in (Basis.MEASURED, Basis.REPORTED) and not receipt.started
    value = say(
        f"run.{receipt.basis.value}{'.no_start' if lacks_start else ''}",
        id=receipt.id,
        started=receipt.started and moment(receipt.started),
        time=moment(receipt.time),
        status=str(receipt.exit_status),
        where=where,
    )
    return Fact("reproduced" if receipt.basis == Basis.REPRODUCED else "run", value)


@cache
def _on_commit(commit: str, uncommitted: bool) -> str:
    where = say("where.commits", commits=[commit[:12]])
    return say("where.uncommitted", where=where) if uncommitted else where


def tools(receipt: Receipt) -> Fact:
    versions = ", ".join(f"{name} {version}" for name, version in sorted(receipt.tools.items()))
    return Fact(f"tools.{receipt.basis.value}", versions or say("tools.unknown"))


def source_title(source: Source) -> str:
    return prose(source.config.title) if source.config and source.config.title else source.path


def of_source(source: Source) -> Iterator[Fact]:
    """Yield everything that is known about a source, except its path and hash."""
    if source.desc:
        yield Fact("description", prose(source.desc))
    for key in ("title", "licence", "doi", "uuid", "url"):
        if text := getattr(source.config, key, None):
            yield Fact(key, prose(text))
    yield from (Fact("origin", origin(place)) for place in source.origins)
    if source.tracked_by:
        yield Fact("tracked_by", listed(source.tracked_by))
    for key, data in sorted(source.meta.items()):
        yield Fact("meta", f"{key} = {wording.value(data)}")
    if source.same_as:
        yield Fact("same_as", listed(source.same_as))
    for crossing in source.crossings:
        yield from _crossing(crossing)
    if source.stop:
        yield Fact("upstream", say(f"upstream.stop.{source.stop}"))


def _crossing(crossing: Crossing) -> Iterator[Fact]:
    key = "upstream.made" if crossing.producer else "upstream.source"
    status = say(f"upstream.{crossing.status}")
    yield Fact(
        "upstream", say(key, entry=entry(crossing.output), step=crossing.producer, status=status)
    )
    if crossing.source:
        yield from (Fact("upstream_fact", str(fact)) for fact in of_source(crossing.source))


def repository(home: Repository) -> Fact:
    if not home.commit:
        return Fact("repository", say("upstream.events"))
    folder = None if home.folder == "." else home.folder
    return Fact("repository", origin(Origin(home.url, folder, home.commit)))


def origin(origin: Origin) -> str:
    text = (
        say("origin.path", path=origin.path, origin=origin.location)
        if origin.path
        else origin.location
    )
    if origin.revision:
        text = say("origin.revision", origin=text, revision=origin.revision)
    if origin.hash:
        text = say("entry", path=text, kind=origin.hash.kind.value, digest=origin.hash.value)
    return say("origin.query", origin=text, query=prose(origin.query)) if origin.query else text


def severity(finding: Finding) -> str:
    return say("disclosed") if finding.disclosure else finding.severity.value


def finding(fault: Finding) -> str:
    return say("remark.finding", code=fault.code, severity=severity(fault), message=fault.message)


def disclosure(disclosure: Disclosure) -> str:
    return say(
        "remark.disclosure",
        date=moment(disclosure.time)[:10],
        code=disclosure.code,
        subject=disclosure.subject,
        reason=prose(disclosure.reason),
    )


def advice(finding: Finding) -> str:
    """Return a finding's remedy, or its disclosure if it has one."""
    return disclosure(finding.disclosure) if finding.disclosure else finding.remedy
