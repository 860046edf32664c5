"""The lineage as the properties and links of a STAC Item."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.exports.deposit import Deposit, Json, address, known, md5
from dvc_iso_lineage.exports.subject import stale_inputs
from dvc_iso_lineage.model.config import RecordConfig
from dvc_iso_lineage.model.content import Entry, encodable
from dvc_iso_lineage.model.lineage import WORST_FIRST, LinkStatus, Step, joined
from dvc_iso_lineage.reports import as_json
from dvc_iso_lineage.text import facts, identifiers, wording

# The schema of each extension that we write, by its prefix or by its field if that has none.
_EXTENSIONS = {
    "processing:": "https://stac-extensions.github.io/processing/v1.2.0/schema.json",
    "file:": "https://stac-extensions.github.io/file/v2.1.0/schema.json",
    "version": "https://stac-extensions.github.io/version/v1.2.0/schema.json",
}
STATEMENT = "processing:lineage"
# Users' Items hold these keys and the digests in them, so neither may change.
SEALS, SEAL, ID = "lineage:seals", "lineage:seal", "lineage:id"

# An underscore inside a word is never emphasis. The others act only at the start of a line.
_MARKUP = re.compile(r"[\\`*\[\]<&|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?!\S)")


def commonmark(text: str) -> str:
    """Escape a text, so that a CommonMark renderer shows it as it is, in its paragraphs."""
    lines = (_MARKUP.sub(r"\\\g<0>", line.strip()) for line in text.split("\n"))
    return "\n".join(_NUMBERED.sub(r"\1\\\2", line) for line in lines)


def seal(value: object) -> str:
    """Give a digest by which a later merge knows that a value is still as we wrote it."""
    return hashlib.sha256(json.dumps(encodable(value), sort_keys=True).encode()).hexdigest()[:12]


def properties(deposit: Deposit, about: RecordConfig) -> Json:
    lineage, stale = deposit.lineage, stale_inputs(deposit.lineage)
    ours = tuple(step for step in lineage.steps if not step.repository)
    commands = [command for step in ours for command in step.commands]
    findings = [
        {
            "code": finding.code,
            "severity": facts.severity(finding),
            "subject": finding.subject,
            "message": finding.message,
        }
        for finding in lineage.findings
    ]
    disclosures = [
        {
            "code": disclosure.code,
            "subject": disclosure.subject,
            "reason": disclosure.reason,
            "time": wording.moment(disclosure.time),
        }
        for disclosure in lineage.disclosures
    ]
    return known(
        {
            STATEMENT: commonmark(deposit.statement(about)),
            "processing:datetime": _finished(deposit),
            "processing:facility": lineage.processor and lineage.processor.organisation,
            "processing:software": _software(ours),
            "processing:expression": {"format": "shell", "expression": commands},
            "lineage:findings": findings,
            "lineage:disclosures": disclosures,
            "lineage:steps": [_step(step, stale) for step in joined(lineage).steps],
        }
    )


def _finished(deposit: Deposit) -> str | None:
    """Give the time at which the last of the dataset's files was made, if all were measured."""
    runs = [file.step.measured for file in deposit.files.values()]
    times = [run.time for run in runs if run]
    return wording.moment(max(times)) if times and all(runs) else None


def _software(steps: tuple[Step, ...]) -> dict[str, str]:
    """List the versions that measured runs used. A tool may have had several."""
    versions = defaultdict(set)
    for run in filter(None, (step.measured for step in steps)):
        for name, version in known({**run.tools, "Git commit": run.code_version}).items():
            versions[name].add(version)
    return {name: ", ".join(sorted(versions[name])) for name in sorted(versions)}


def _step(step: Step, stale: set[tuple[str | None, str]]) -> Json:
    """Describe a step. The user's names are never keys, as a catalogue may index every key."""
    statuses: dict[Entry, list[LinkStatus]] = {entry: [] for entry in step.inputs}
    for link in step.links:
        statuses.setdefault(link.input, []).append(link.status)

    def read(entry: Entry) -> Json:
        links = [LinkStatus.BROKEN] if (step.id, entry.path) in stale else statuses.get(entry, [])
        return known(_entry(entry) | {"link": min(links, key=WORST_FIRST.index, default=None)})

    return known(
        {
            "id": identifiers.step(step.id),
            "stage": step.id,
            "repository": step.repository and facts.repository(step.repository).value,
            "description": step.desc,
            "wdir": None if step.wdir == "." else step.wdir,
            "frozen": step.frozen or None,
            "commands": [*step.commands],
            "parameters": [*wording.settings(step.params)],
            "inputs": [*map(read, statuses)],
            "software": [*map(read, step.software)],
            "settings": [*map(read, step.settings)],
            "outputs": [*map(_entry, step.outputs)],
            "notes": [*map(str, facts.of_runs(step))],
        }
    )


def _entry(entry: Entry) -> Json:
    return known(as_json.entry(entry) | {"size": None})


def links(deposit: Deposit) -> Iterator[Json]:
    for id, source in identifiers.sources(deposit.lineage):
        if source.repository:  # It has no address here, and `lineage:steps` describes it.
            continue
        # An address from the config may be a page about the file, which has other bytes.
        elsewhere = address(source)
        link = known(
            {
                "rel": "derived_from",
                **({"href": elsewhere} if elsewhere else file(deposit, source.entry)),
                "title": facts.source_title(source),
                "description": "\n\n".join(
                    commonmark(_said(fact)) for fact in facts.of_source(source)
                ),
                ID: id,
            }
        )
        yield link | {SEAL: seal(link)}


def _said(fact: facts.Fact) -> str:
    return wording.visible(str(fact))


def file(deposit: Deposit, entry: Entry) -> Json:
    """Give the address of a file or a directory, and what the file extension can say of it."""
    href = addresses.of_path(deposit.from_here(entry.path))
    if entry.is_directory:
        return {"href": f"{href}/"}
    # A multihash starts with the code of MD5 as a varint, and the digest's length.
    checksum = md5(entry) and f"d50110{md5(entry)}"
    return known({"href": href, "file:size": entry.size, "file:checksum": checksum})


def extensions(properties: Json, parts: Iterable[Json]) -> list[str]:
    """List the extensions whose fields are among an Item's properties, links and assets."""
    keys = {key for part in (properties, *parts) for key in part}
    starts = {"".join(key.partition(":")[:2]) for key in keys}
    return [schema for start, schema in _EXTENSIONS.items() if start in starts]
