"""Export the lineage as an RO-Crate."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.exports.deposit import (
    Deposit,
    Json,
    address,
    address_of,
    known,
    licence_link,
    md5,
    media_type,
)
from dvc_iso_lineage.exports.subject import Remark, Remarks, sentence, stale_inputs
from dvc_iso_lineage.model import vocabularies
from dvc_iso_lineage.model.config import Period, RecordConfig
from dvc_iso_lineage.model.content import MASK, Entry, is_url
from dvc_iso_lineage.model.edition import Edition
from dvc_iso_lineage.model.geodata import Box
from dvc_iso_lineage.model.lineage import SEPARATOR, Lineage, LinkStatus, Source, Step
from dvc_iso_lineage.releases import contents
from dvc_iso_lineage.reports import as_json
from dvc_iso_lineage.text import editions, facts, identifiers, wording
from dvc_iso_lineage.text.language import ENGLISH, listed, named, say

# --- The flat list of entities that a crate is.

METADATA = "ro-crate-metadata.json"


class Graph:
    def __init__(self) -> None:
        self.entities: dict[str, Json] = {}

    def add(self, id: str, kind: str | list[str], /, **properties: object) -> Json:
        """Describe an entity, or add to its description, and return a reference to it."""
        entity = self.entities.setdefault(id, {"@id": id, "@type": kind})
        for key, value in known(properties).items():
            if isinstance(value, list):
                distinct = [*{str(item): item for item in value}.values()]
                value = distinct if distinct[1:] else distinct[0]
            entity.setdefault(key, value)
        return {"@id": id}

    def named(self, kind: str, name: str, /, **properties: object) -> Json:
        """Add an entity that has no address of its own. It gets the id that it has in PROV."""
        return self.add(f"#{identifiers.named(kind.lower(), name)}", kind, name=name, **properties)


# --- The files of a crate. It can hold one version of a path, and only describes any others.


class Files:
    def __init__(self, deposit: Deposit, graph: Graph) -> None:
        self._deposit, self._graph = deposit, graph
        self._current = _current(deposit.lineage)
        self._sources = {
            (source.path, source.entry.digest): source for source in deposit.lineage.sources
        }
        self._code = {entry.path for step in deposit.lineage.steps for entry in step.software}
        # The paths in other repositories, which no crate of this project can hold.
        self._upstream = {
            entry.path
            for step in deposit.lineage.steps
            if step.repository
            for entry in (*step.deps, *step.outputs, *(link.input for link in step.links))
        }
        self._added: dict[str, Json] = {}
        # The files that are in the crate, for the root's `hasPart`.
        self.parts: list[Json] = []
        # The paths of those that are not in its folder. They stay parts, so that every clone
        # writes the same crate.
        self.absent: list[str] = []

    def add(self, entry: Entry, step: str) -> Json:
        version = identifiers.version(entry, step)
        if version not in self._added:
            is_current = self._current.get(entry.path, entry.digest) == entry.digest
            place = is_current and entry.path not in self._upstream and self._place(entry)
            self._added[version] = self._describe(place or f"#{version}", version, entry)
            if place:
                self.parts.append(self._added[version])
                path = self._deposit.from_here(entry.path)
                self.absent += [] if _is_at(self._deposit.folder / path, entry) else [path]
        return self._added[version]

    def nest(self, *ends: tuple[Entry, str]) -> None:
        """Join a file to the directory around it, so that the trail goes on through them."""
        inner, outer = sorted(ends, key=lambda end: -len(end[0].path))
        if inner[0].path != outer[0].path:
            holder = self.add(*outer)
            holders = self._graph.entities[self.add(*inner)["@id"]].setdefault("isPartOf", [])
            holders += [] if holder in holders else [holder]

    def _place(self, entry: Entry) -> str | None:
        """Give a file's id in the crate, unless it lies outside or its name is masked."""
        path = self._deposit.place_of(entry.path)
        if not path or path in (".", METADATA) or MASK in path:
            return None
        return addresses.of_path(path) + ("/" if entry.is_directory else "")

    def _describe(self, id: str, version: str, entry: Entry) -> Json:
        # With no hash and no known suffix, a path may be either a file or a directory.
        is_file = not entry.is_directory and bool(entry.hash or media_type(entry))
        kind = "File" if is_file else "Dataset" if entry.is_directory else "CreativeWork"
        source = self._sources.get((entry.path, entry.digest))
        file = self._deposit.files.get(entry)
        title = facts.source_title(source) if source else entry.path
        lines = [facts.entry(entry), *map(str, facts.of_source(source) if source else ())]
        origins = (
            link for link in (source.links if source else ()) if link.status != LinkStatus.BROKEN
        )
        return self._graph.add(
            id,
            [kind, "SoftwareSourceCode"] if entry.path in self._code else kind,
            name=title,
            alternateName=entry.path if title != entry.path else None,
            identifier=version,
            description="\n".join(map(wording.visible, lines)),
            contentSize=str(entry.size) if is_file and entry.size is not None else None,
            md5=md5(entry),
            encodingFormat=file.media_type if file else media_type(entry),
            url=_url(entry, source),
            isBasedOn=[self.add(link.output, link.producer) for link in origins],
            license=source and source.config and source.config.licence,
        )


def _is_at(path: Path, entry: Entry) -> bool:
    """Say whether there is something of the entry's kind. Only `check` compares the content."""
    if entry.is_directory:
        holds_files = any(names for _, _, names in os.walk(path, followlinks=True))
        return holds_files if entry.nfiles else os.path.isdir(path)
    return os.path.isfile(path) if entry.hash else os.path.exists(path)


def _url(entry: Entry, source: Source | None) -> str | None:
    path = re.sub(rf"^[\w.*-]+{SEPARATOR}", "", entry.path)
    own = addresses.of_path(path) if is_url(path) else None
    return (source and address(source)) or own


def _current(lineage: Lineage) -> dict[str, str | None]:
    """Give the hash that each path has now by the locks, or "" where they do not tell."""
    stale, read = stale_inputs(lineage), defaultdict[str, set[str | None]](set)
    for step in lineage.steps:
        broken = {link.input.path for link in step.links if link.status == LinkStatus.BROKEN}
        for entry in (*step.deps, *(link.input for link in step.links)):
            is_old = entry.path in broken or (step.id, entry.path) in stale
            read[entry.path].update(() if is_old else [entry.digest])
    current = {
        path: next(iter(digests)) if len(digests) == 1 else "" for path, digests in read.items()
    }
    return current | {out.path: out.digest for step in lineage.steps for out in step.outputs}


# --- The steps as the actions of a crate. Only a measured run has times, tools and a commit.

# These facts have a property of their own, so an action's description leaves them out. Inputs have
# one too, but only the text gives the status of their links.
_NOT_AS_TEXT = ("then", "software", "settings", "parameter", "output")


class Actions:
    def __init__(self, deposit: Deposit, graph: Graph, files: Files) -> None:
        self._deposit, self._graph, self._files = deposit, graph, files
        self._remarks = Remarks(deposit.lineage)

    def add(self, step: Step) -> Json:
        run, who = step.measured, (step.repository or self._deposit.lineage).processor
        told = (str(fact) for fact in facts.of_step(step) if fact.kind not in _NOT_AS_TEXT)
        # A params file that another step wrote appears in `links` but not in `inputs`.
        read = (*step.inputs, *(link.input for link in step.links), *step.settings)
        remarks = [remark for entry in step.inputs for remark in self._remarks.on_file(entry.path)]
        agents = [who and self._graph.named("Organization", who.organisation, email=who.email)]
        agents.append((run and run.user and self._graph.named("Person", run.user)) or None)
        action = self._graph.add(
            f"#{identifiers.step(step.id)}",
            "CreateAction",
            name=step.id,
            identifier=run and run.id,
            description="\n".join(map(wording.visible, (*step.commands, *told))),
            instrument=self._instrument(step),
            object=[*(self._files.add(entry, step.id) for entry in read), *self._parameters(step)],
            result=[self._files.add(output, step.id) for output in step.outputs],
            startTime=run and run.started and _moment(run.started),
            endTime=run and _moment(run.time),
            agent=[*filter(None, agents)],
            containerImage=run
            and run.container
            and self._graph.named("ContainerImage", run.container),
            comment=self.comments([*self._remarks.on_step(step), *remarks]),
        )
        for link in step.links:
            if link.status != LinkStatus.BROKEN:
                self._files.nest((link.input, step.id), (link.output, link.producer))
        return action

    def _instrument(self, step: Step) -> Json:
        """Describe the stage as the one tool that ran. It requires its scripts and programs."""
        run, repository = step.measured, self._deposit.subject.repository
        if step.repository:
            repository = step.repository.url if is_url(step.repository.url) else None
        tools = [
            self._graph.add(
                f"#{identifiers.named('softwareagent', f'{name} {version}')}",
                "SoftwareApplication",
                name=name,
                softwareVersion=version,
            )
            for name, version in sorted(run.tools.items() if run else ())
        ]
        return self._graph.add(
            f"#{identifiers.named('stage', step.id)}",
            "SoftwareApplication",
            name=step.id,
            description=step.desc,
            url=repository and addresses.of_url(repository),
            softwareVersion=run and run.code_version,
            softwareRequirements=[
                *(self._files.add(entry, step.id) for entry in step.software),
                *tools,
            ],
        )

    def _parameters(self, step: Step) -> Iterator[Json]:
        for file in sorted(step.params):
            for key, value in sorted(step.params[file].items()):
                id = identifiers.named("parameter", f"{file}:{key} = {wording.value(value)}")
                added = self._graph.add(
                    f"#{id}", "PropertyValue", name=key, propertyID=f"{file}:{key}"
                )
                # An empty text is a value too, which `add` would leave out.
                self._graph.entities[f"#{id}"]["value"] = _literal(value)
                yield added

    def comments(self, remarks: Iterable[Remark]) -> list[Json]:
        return [
            self._graph.add(
                f"#{identifiers.named(type(remark).__name__.lower(), sentence(remark))}",
                "Comment",
                name=remark.code,
                text=wording.visible(sentence(remark)),
            )
            for remark in remarks
        ]


def _moment(time: datetime) -> str:
    """The profile's validator does not take `Z` for a time zone."""
    return wording.moment(time).replace("Z", "+00:00")


def _literal(value: Any) -> str | float:
    """JSON-LD would read a list, a mapping or null as something else, so those are JSON text."""
    is_plain = isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else wording.value(value)


# --- Write ro-crate-metadata.json. The folder that holds it is the crate.

_CONTEXTS = [
    "https://w3id.org/ro/crate/1.1/context",
    "https://w3id.org/ro/terms/workflow-run/context",
]
_PROFILE = "https://w3id.org/ro/wfrun/process/0.5"
# The properties of schema.org for ISO's roles. A party with any other role is a `contributor`.
_ROLES = {
    "author": "author",
    "originator": "creator",
    "owner": "copyrightHolder",
    "publisher": "publisher",
    "custodian": "maintainer",
    "distributor": "provider",
    "resourceProvider": "provider",
}


def render(deposit: Deposit) -> str:
    about, geodata = deposit.read({"title", "abstract", "licence"})
    if not (deposit.dataset.about.published or about.published):
        deposit.judge.missing("published", "Give the date of publication, as YYYY-MM-DD.")
    deposit.description.refuse()
    graph, lineage = Graph(), deposit.lineage
    specification = {"@id": "https://w3id.org/ro/crate/1.1"}
    graph.add(METADATA, "CreativeWork", conformsTo=specification, about={"@id": "./"})
    kind = ["Dataset", "CreativeWorkSeries"] if about.level == "series" else "Dataset"
    graph.add("./", kind)
    profile = graph.add(_PROFILE, "CreativeWork", name="Process Run Crate", version="0.5")
    graph.add("./", kind, conformsTo=profile, **_About(deposit, graph, about).root(geodata.bbox))
    files = Files(deposit, graph)
    actions = Actions(deposit, graph, files)
    mentions = [actions.add(step) for step in lineage.steps]
    comments = actions.comments([*lineage.findings, *lineage.disclosures])
    data = {}
    for entry, (_, step, output) in deposit.files.items():
        data[entry.path] = files.add(entry, step.id)
        files.nest((entry, step.id), (output, step.id))
    if outside := [path for path, entity in data.items() if entity["@id"].startswith("#")]:
        deposit.notes.append(
            f"The crate describes {listed(outside, 3)} but does not hold it. A crate holds the "
            f"files in and below the folder of its {METADATA}, unless their names are masked."
        )
    if files.absent:
        deposit.notes.append(
            f"The crate's folder lacks these of its parts: {', '.join(sorted({*files.absent}))}. "
            "Run `dvc pull`, or restore them, before you deposit it."
        )
    main, parts = [*data.values()], [*files.parts, *_documents(deposit, graph)]
    graph.add("./", kind, mainEntity=main, hasPart=parts, mentions=mentions, comment=comments)
    return as_json.dumps({"@context": _CONTEXTS, "@graph": [*graph.entities.values()]})


def _documents(deposit: Deposit, graph: Graph) -> Iterator[Json]:
    for name, kind in contents.DOCUMENTS.items() if deposit.is_packed else ():
        about = {"encodingFormat": kind, "about": {"@id": "./"}}
        yield graph.add(name, "File", name=name, description=say(f"release.{name}"), **about)


class _About:
    """Turn the dataset's description into the root's properties and the entities they refer to."""

    def __init__(self, deposit: Deposit, graph: Graph, about: RecordConfig) -> None:
        self._deposit, self._graph, self._about = deposit, graph, about
        self._line, self._lines = deposit.line, deposit.lines

    def root(self, box: Box | None) -> Json:
        about = self._about
        return {
            "name": self._line(about.title),
            "description": "\n\n".join(
                filter(None, map(self._lines, (about.abstract, about.purpose)))
            ),
            "identifier": [wording.visible(text) for text in (about.uri, about.identifier) if text],
            "version": self._line(about.edition),
            "dateCreated": about.created,
            "datePublished": about.published,
            "dateModified": about.revised,
            "license": self._licence(),
            "conditionsOfAccess": vocabularies.ACCESS.get(about.access or "")
            or self._lines(about.access),
            "keywords": self._deposit.keywords(about),
            "inLanguage": about.language and self._language(about.language),
            "temporalCoverage": about.period and _interval(about.period),
            "spatialCoverage": box and self._place(box),
            "isPartOf": self._series(),
            "thumbnailUrl": about.thumbnail and addresses.of_url(about.thumbnail),
            "distribution": [*self._distributions(are_downloads=True)],
            "subjectOf": [self._statement(), *self._distributions(are_downloads=False)],
            **self._parties(),
            **self._editions(),
        }

    def _editions(self) -> Json:
        if not (release := self._deposit.dataset.release):
            return {}

        def other(edition: Edition) -> Json:
            # As a `Dataset` it would be a part, which the crate must hold.
            return self._graph.add(
                address_of(edition, release.edition),
                "CreativeWork",
                name=f"{self._line(self._about.title)}, edition {edition.name}",
                identifier=wording.visible(edition.identifier),
                version=edition.name,
            )

        earlier, later = (edition and other(edition) for edition in release[1:])
        return {
            "disambiguatingDescription": "\n".join(editions.sentences(release)),
            "isBasedOn": earlier,
            "prov:wasRevisionOf": earlier,
            "creativeWorkStatus": later and "Superseded",
            "dct:isReplacedBy": later,
        }

    def _licence(self) -> Json:
        text, link = self._about.licence, licence_link(self._about)
        name, whole = self._line(text), self._lines(text)
        return self._graph.add(link or "#licence", "CreativeWork", name=name, description=whole)

    def _language(self, code: str) -> Json:
        return self._graph.add(
            f"http://id.loc.gov/vocabulary/iso639-2/{code}", "Language", name=code
        )

    def _statement(self) -> Json:
        about = self._about
        ours = "eng" if named(about.language) is ENGLISH else about.language
        codes = filter(None, (about.statement and about.language, ours))
        return self._graph.add(
            "#lineage",
            "CreativeWork",
            name="Lineage",
            text=self._deposit.statement(about),
            inLanguage=[*map(self._language, codes)],
            about={"@id": "./"},
        )

    def _place(self, box: Box) -> Json:
        """schema.org's box is two corners, each with its latitude first."""
        corners = " ".join(
            f"{edge:.10f}".rstrip("0").rstrip(".")
            for edge in (box.south, box.west, box.north, box.east)
        )
        shape = self._graph.add("#box", "GeoShape", name="Bounding box", box=corners)
        return self._graph.add("#place", "Place", name="Extent", geo=shape)

    def _series(self) -> Json | None:
        name, id = self._line(self._about.series), wording.visible(self._about.parent or "")
        if not (name or id):
            return None
        return self._graph.add("#series", "CreativeWorkSeries", name=name or id, identifier=id)

    def _distributions(self, are_downloads: bool) -> Iterator[Json]:
        for link in self._about.links:
            if (link.function == "download") == are_downloads:
                url, form = addresses.of_url(link.url or ""), self._line(link.format)
                yield self._graph.add(
                    # An address as the id would make it a file that the crate must hold.
                    f"#{identifiers.named('distribution', url)}",
                    "DataDownload" if are_downloads else "CreativeWork",
                    name=self._line(link.name) or url,
                    description=self._lines(link.description),
                    encodingFormat=addresses.type_of_format(form) or form,
                    **{"contentUrl" if are_downloads else "url": url},
                )

    def _parties(self) -> dict[str, list[Json]]:
        parties: dict[str, list[Json]] = {}
        for contact in self._about.parties or ():
            name = self._line(contact.organisation)
            party = self._graph.named("Organization", name, email=contact.email)
            parties.setdefault(_ROLES.get(contact.role or "", "contributor"), []).append(party)
        if who := self._about.contact:
            name = self._line(who.organisation)
            parties["contactPoint"] = [self._graph.named("ContactPoint", name, email=who.email)]
        return parties


def _interval(period: Period) -> str:
    """ISO 8601-2 writes an open end as two dots, and an unknown one as nothing."""
    return f"{period.start or ''}/{'..' if period.end == 'now' else period.end or ''}"
