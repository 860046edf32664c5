"""How facts are put into words, one a line, for every format that has prose."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from dvc_iso_lineage.model.content import Entry, Values
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.lineage import Link, LinkStatus, Origin, Source, Step
from dvc_iso_lineage.model.receipt import Basis, Disclosure, Receipt

# Control characters, what XML cannot hold, and what would break or reorder a line.
_INVISIBLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode

_TOOLS = {
    Basis.MEASURED: "Tools used",
    Basis.OBSERVED: "Tools present when recorded",
    Basis.REPRODUCED: "Tools that reproduced it",
}


def visible(text: str) -> str:
    """Spell out what cannot be seen, so that a user's text cannot pose as a line of ours."""
    if text.isprintable():
        return text
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def prose(text: str) -> str:
    return " ".join(text.split())


def value(data: Any) -> str:
    """Write a parameter as JSON, which tells 1 from "1" and shows where it ends."""
    return str(data) if type(data) is int else _json(data)


def moment(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], most: int = 5) -> str:
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def entry(each: Entry) -> str:
    return f"{each.path} ({each.hash or 'no hash recorded'})"


def settings(values: Values) -> Iterator[str]:
    for file in sorted(values):
        for key, data in sorted(values[file].items()):
            yield f"{file}:{key} = {value(data)}"


def tools(receipt: Receipt) -> str:
    return ", ".join(f"{name} {version}" for name, version in sorted(receipt.tools.items()))


def toolchain(receipt: Receipt) -> str:
    return f"{_TOOLS[receipt.basis]}: {tools(receipt) or 'not recorded'}"


def run(receipt: Receipt) -> str:
    """Say what a receipt shows, and no more than its basis allows."""
    code = f"on commit {receipt.commit[:12]}" if receipt.commit else "with no commit recorded"
    code += " with uncommitted code" if receipt.commit and receipt.uncommitted else ""
    time = moment(receipt.time)
    if receipt.basis == Basis.OBSERVED:
        return f"Run: not measured; its result was first recorded at {time}, {code}"
    if receipt.basis == Basis.REPRODUCED:
        return f"Reproduced: a rerun gave identical bytes at {time}, {code}"
    span = f"from {moment(receipt.started)} to {time}" if receipt.started else f"ending {time}"
    return f"Run: {receipt.id}, measured {span}, exit status {receipt.exit_status}, {code}"


def runs(step: Step) -> Iterator[str]:
    if not step.receipt:
        yield "Run: time, commit and tools not recorded"
    for receipt in step.receipts:
        yield run(receipt)
        yield toolchain(receipt)
        if receipt.container:
            yield f"Container, as declared: {receipt.container}"
        if receipt.user:
            yield f"Recorded by: {receipt.user} on {receipt.host}"
    for receipt in step.receipts[:1]:
        yield from (f"Metric: {each}" for each in settings(receipt.metrics))


def _came_from(links: list[Link]) -> str:
    producers = listed(sorted({link.producer for link in links}))
    statuses = {link.status for link in links}
    if LinkStatus.BROKEN in statuses:
        return f" from {producers}, link broken"
    if LinkStatus.NOT_COMPARABLE in statuses:
        return f" from {producers}, hashes not comparable"
    return f" from {producers}"


def facts(step: Step) -> Iterator[str]:
    """Yield all that is recorded of a step, after its first command."""
    yield from (f"Then: {command}" for command in step.commands[1:])
    if step.desc:
        yield f"Purpose: {prose(step.desc)}"
    if step.wdir != ".":
        yield f"Working directory: {step.wdir}"
    if step.frozen:
        yield "Frozen: DVC does not rerun it when its inputs change"
    links = defaultdict(list)
    for link in step.links:
        links[link.input.path].append(link)
    for each in step.inputs:
        made = links.pop(each.path, None)
        yield f"Input: {entry(each)}{_came_from(made) if made else ''}"
    yield from (f"Params file: {file}{_came_from(made)}" for file, made in links.items())
    yield from (f"Software: {entry(each)}" for each in step.software)
    yield from (f"Parameter: {each}" for each in settings(step.params))
    yield from (f"Output: {entry(each)}" for each in step.outputs)
    yield from runs(step)


def headline(step: Step) -> str:
    return f"[{step.level}] {step.id}: {''.join(step.commands[:1])}"


def finding(each: Finding) -> str:
    return (
        f"Finding {each.code} ({'disclosed' if each.disclosure else each.severity}): {each.message}"
    )


def disclosure(each: Disclosure) -> str:
    return (
        f"Disclosed on {moment(each.time)[:10]}, for {each.code} of {each.subject}: "
        f"{prose(each.reason)}"
    )


def origin(each: Origin) -> str:
    text = f"{each.path} in {each.location}" if each.path else each.location
    text += f" at revision {each.revision}" if each.revision else ""
    text += f" ({each.hash})" if each.hash else ""
    return text + (f" by the query {prose(each.query)}" if each.query else "")


def source_title(source: Source) -> str:
    return prose(source.config.title) if source.config and source.config.title else source.path


def source_facts(source: Source) -> Iterator[str]:
    """Yield all that is known of a source, after its path and hash."""
    if source.desc:
        yield f"Description: {prose(source.desc)}"
    if given := source.config:
        labels = ("Title", "Licence", "DOI", "Catalogue record", "Obtained from")
        texts = (given.title, given.licence, given.doi, given.uuid, given.url)
        yield from (f"{label}: {prose(t)}" for label, t in zip(labels, texts, strict=True) if t)
    yield from (f"Imported from: {origin(each)}" for each in source.origins)
    if source.tracked_by:
        yield f"Versioned by: {listed(source.tracked_by)}"
    yield from (f"Meta: {key} = {value(data)}" for key, data in sorted(source.meta.items()))
    if source.same_as:
        yield f"Same content as: {listed(source.same_as)}"
