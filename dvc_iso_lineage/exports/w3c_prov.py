"""Export the lineage as W3C PROV. A relation is stated only if hashes or a receipt support it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any
from urllib.parse import quote

from prov.identifier import Namespace, QualifiedName
from prov.model import PROV, ProvDocument

from dvc_iso_lineage.exports.subject import Remark, Remarks, Subject, sentence, stale_inputs
from dvc_iso_lineage.model.config import Party
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.edition import Release
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.lineage import Lineage, Link, LinkStatus, Step, joined
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.text import editions, facts, identifiers, statement, wording

TERMS = Namespace("lineage", "urn:dvc-iso-lineage:terms:")

Facts = Iterable[tuple[str, Any]]


def as_json(subject: Subject) -> str:
    return f"{_document(subject).serialize(format='json', indent=2, ensure_ascii=False)}\n"


def as_notation(subject: Subject) -> str:
    return f"{_document(subject).get_provn()}\n"


def _document(subject: Subject) -> ProvDocument:
    return _Builder(subject.lineage, subject.namespace).build(subject.receipts, subject.releases)


class _Builder:
    def __init__(self, lineage: Lineage, namespace: str) -> None:
        self._lineage, self._remarks = lineage, Remarks(lineage)
        self._document = ProvDocument()
        self._document.add_namespace(TERMS)
        self._names = self._document.add_namespace(
            "project", f"urn:dvc-iso-lineage:project:{quote(namespace, safe='/:')}:"
        )
        self._sources = {(source.path, source.entry.digest): source for source in lineage.sources}
        self._stale = stale_inputs(lineage)
        self._stated: set[object] = set()
        # For an output's id, the time before which its step cannot have finished it.
        self._not_before: dict[str, datetime] = {}

    def build(self, receipts: Iterable[Receipt], releases: list[Release]) -> ProvDocument:
        lineage = self._lineage
        about = [
            ("prov:label", lineage.title),
            ("statement", " ".join(statement.sentences(lineage))),
            *_remarks(self._remarks.elsewhere),
        ]
        self._document.entity(self._names["lineage"], _attributes(about))
        ours = self._agents(lineage.processor)
        for step in joined(lineage).steps:
            agents = self._agents(step.repository.processor) if step.repository else ours
            self._step(step, [] if facts.is_reported(step) else agents)
        for versions in _histories(lineage, receipts):
            for older, newer in pairwise(self._entity(version, "") for version in versions):
                self._document.revision(newer, older)
        self._editions(releases)
        return self._document

    def _editions(self, releases: list[Release]) -> None:
        """Add each edition as a collection of its results, and a revision of the one before."""
        made = {out.path for step in self._lineage.steps for out in step.outputs}
        ids = {
            edition.identifier: self._names[identifiers.named("edition", edition.identifier)]
            for edition, _, _ in releases
        }
        for release in releases:
            edition, id = release.edition, ids[release.edition.identifier]
            about = [("prov:label", f"Edition {edition.name}"), ("record", edition.identifier)]
            about += [("note", told) for told in editions.sentences(release)]
            self._document.collection(id, _attributes(about))
            # A part of a directory has no hash of its own, and so is no entity.
            for result in (result for result in edition.results if result.path in made):
                self._document.membership(id, self._entity(result, ""))
            if edition.revises in ids:
                self._document.revision(id, ids[edition.revises])

    def _agents(self, who: Party | None) -> list[QualifiedName]:
        agents = [self._agent("SoftwareAgent", "DVC")]
        if who:
            agents.append(self._agent("Organization", who.organisation, ("email", who.email)))
        return agents

    def _is_new(self, key: object) -> bool:
        known = key in self._stated
        self._stated.add(key)
        return not known

    def _agent(self, kind: str, name: str, *more: tuple[str, Any]) -> QualifiedName:
        id = self._names[identifiers.named(kind.lower(), name)]
        if self._is_new(id):
            about = [("prov:type", PROV[kind]), ("prov:label", name), *more]
            self._document.agent(id, _attributes(about))
        return id

    def _entity(self, entry: Entry, step: str, is_earlier: bool = False) -> QualifiedName:
        """Add a version of a file, or the copy of it that was there before its step wrote it.

        PROV-CONSTRAINTS puts generation before use, and all generations of an entity at one
        instant. So what a rerun wrote is another entity than the same bytes that were read before.
        """
        version = identifiers.version(entry, step)
        id = self._names[f"{version}-earlier" if is_earlier else version]
        if self._is_new(id):
            source = self._sources.get((entry.path, entry.digest))
            about = [
                ("prov:label", facts.source_title(source) if source else entry.path),
                ("path", entry.path),
                ("hash", entry.digest),
                ("hashKind", entry.hash and entry.hash.kind.value),
                ("size", entry.size),
                ("earlierCopy", is_earlier or None),
                *(("note", str(fact)) for fact in (facts.of_source(source) if source else ())),
                *_remarks(self._remarks.on_file(entry.path)),
            ]
            self._document.entity(id, _attributes(about))
            if is_earlier and version in self._not_before:
                self._document.alternate(id, self._names[version])
        return id

    def _is_too_late(self, entry: Entry, step: str, reader: Step) -> bool:
        """Say whether the recorded times rule out that `reader` read what a step wrote."""
        made, begun = self._not_before.get(identifiers.version(entry, step)), _begun_by(reader)
        return bool(made and begun and begun < made)

    def _step(self, step: Step, agents: list[QualifiedName]) -> None:
        id = self._names[identifiers.step(step.id)]
        # Only a measured receipt has the time and tools of the run that wrote the outputs.
        run = step.measured
        about = _attributes([*_step_facts(step), *_remarks(self._remarks.on_step(step))])
        started, ended = (run.started, run.time) if run else (None, None)
        self._document.activity(id, started, ended, about)
        for agent in (*agents, *(self._took_part(run) if run else ())):
            self._document.association(id, agent)
        inputs = self._uses(step, id)
        finished = ended or self._last_input(step)
        for out in step.outputs:
            if finished:
                self._not_before[identifiers.version(out, step.id)] = finished
            made = self._entity(out, step.id)
            self._document.generation(made, id)
            if agents:
                self._document.attribution(made, agents[-1])
            for used in inputs:
                self._document.derivation(made, used, id)

    def _last_input(self, step: Step) -> datetime | None:
        """Give the time by which all that a step read was made. It cannot have ended before."""
        read = (
            self._not_before.get(identifiers.version(link.output, link.producer))
            for link in step.links
            if link.status != LinkStatus.BROKEN
            and not self._is_too_late(link.output, link.producer, step)
        )
        return max(filter(None, read), default=None)

    def _took_part(self, run: Receipt) -> Iterator[QualifiedName]:
        for name, version in sorted(run.tools.items()):
            yield self._agent("SoftwareAgent", f"{name} {version}", ("version", version))
        if run.user:
            yield self._agent("Person", run.user)

    def _uses(self, step: Step, id: QualifiedName) -> list[QualifiedName]:
        """Add a step's `used` relations, with the hashes in its lock entry. Return its inputs."""
        links = defaultdict(list)
        for link in step.links:
            links[link.input].append(link)
        inputs = []
        # A params file that another step wrote appears in `links` but not in `inputs`.
        for entry in dict.fromkeys((*step.inputs, *links)):
            inputs.append(self._read(entry, step, links[entry]))
            statuses = {link.status.value for link in links[entry]}
            if (step.id, entry.path) in self._stale:
                statuses.add(LinkStatus.BROKEN.value)
            about = [*_use(entry, "input"), *(("link", status) for status in sorted(statuses))]
            self._document.usage(id, inputs[-1], other_attributes=_attributes(about))
        for name, entries in (("software", step.software), ("settings", step.settings)):
            for entry in entries:
                used = self._read(entry, step, links[entry])
                self._document.usage(id, used, other_attributes=_attributes(_use(entry, name)))
        return inputs

    def _read(self, entry: Entry, step: Step, links: list[Link]) -> QualifiedName:
        """Add what a step read, and relate it to each linked output that is another entity."""
        late = {
            link: self._is_too_late(link.output, link.producer, step)
            for link in links
            if link.status != LinkStatus.BROKEN
        }
        is_earlier = any(late.values()) or self._is_too_late(entry, step.id, step)
        used = self._entity(entry, step.id, is_earlier)
        for link, is_late in late.items():
            made = self._entity(link.output, link.producer, is_late)
            if made != used and self._is_new((used, made)):
                about = _attributes([("link", link.status.value)])
                self._document.influence(used, made, other_attributes=about)
        return used


def _use(entry: Entry, role: str) -> Facts:
    return [("prov:role", role), ("undeclared", entry.undeclared and entry.undeclared.value)]


def _begun_by(step: Step) -> datetime | None:
    """Give the earliest recorded time by which a step had begun."""
    if step.receipt and step.receipt.started:
        return step.receipt.started
    if not (seen := step.receipt or step.locked_in):
        return None
    # A time in whole seconds, such as Git's, has lost its fraction.
    return seen.time if seen.time.microsecond else seen.time + timedelta(seconds=1)


def _step_facts(step: Step) -> Facts:
    yield "prov:label", step.id
    yield "command", "\n".join(map(wording.visible, step.commands))
    yield "description", step.desc and wording.prose(step.desc)
    yield "repository", step.repository and facts.repository(step.repository).value
    yield "workingDirectory", step.wdir
    yield "frozen", step.frozen or None
    yield from (("parameter", setting) for setting in wording.settings(step.params))
    yield from (("note", str(fact)) for fact in facts.of_runs(step))
    if receipt := step.receipt:
        yield "basis", receipt.basis.value
        if receipt.basis == Basis.MEASURED:
            yield from (("runId", receipt.id), ("codeVersion", receipt.code_version))
        elif facts.is_reported(step):
            yield "runId", receipt.id
        else:
            yield "observedAt", receipt.time
    if step.reproduced:
        yield "reproducedAt", step.reproduced.time


def _remarks(remarks: Iterable[Remark]) -> Facts:
    return (("finding" if isinstance(r, Finding) else "disclosure", sentence(r)) for r in remarks)


def _attributes(pairs: Facts) -> list[tuple[Any, Any]]:
    """Qualify each fact's name, and drop unknown values. Only `command` keeps its line breaks."""
    return [
        (
            PROV[name.removeprefix("prov:")] if name.startswith("prov:") else TERMS[name],
            wording.visible(value) if isinstance(value, str) and name != "command" else value,
        )
        for name, value in pairs
        if value is not None
    ]


def _histories(lineage: Lineage, receipts: Iterable[Receipt]) -> Iterator[list[Entry]]:
    """Yield each output's versions in the order of their first receipts, up to the current one."""
    seen: dict[str, dict[str | None, Entry]] = defaultdict(dict)
    for receipt in receipts:
        # The time of a reproduction does not tell when that version was first made.
        if receipt.basis != Basis.REPRODUCED:
            for entry in (*receipt.replaced, *receipt.outs):
                if entry.hash:
                    seen[entry.path].setdefault(entry.digest, entry)
    for out in (out for step in lineage.steps for out in step.outputs):
        if out.digest in (versions := seen[out.path]):
            yield [*versions.values()][: [*versions].index(out.digest) + 1]
