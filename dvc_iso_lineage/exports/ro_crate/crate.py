"""Write ro-crate-metadata.json. The folder that holds it is the crate."""

from collections.abc import Iterator

from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.exports.deposit import Deposit, Json, licence_link
from dvc_iso_lineage.exports.ro_crate.actions import Actions
from dvc_iso_lineage.exports.ro_crate.files import Files
from dvc_iso_lineage.exports.ro_crate.graph import METADATA, Graph
from dvc_iso_lineage.model import vocabularies
from dvc_iso_lineage.model.geodata import Box
from dvc_iso_lineage.model.record_config import Period, RecordConfig
from dvc_iso_lineage.reports import as_json
from dvc_iso_lineage.text import identifiers, wording
from dvc_iso_lineage.text.language import ENGLISH, listed, named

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
    if not deposit.dataset.about.published:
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
    for each, (_, step, output) in deposit.files.items():
        data[each.path] = files.add(each, step.id)
        files.nest((each, step.id), (output, step.id))
    if absent := [path for path, each in data.items() if each["@id"].startswith("#")]:
        deposit.notes.append(
            f"The crate describes {listed(absent, 3)} but does not hold it. A crate holds the "
            f"files in and below the folder of its {METADATA}, unless their names are masked."
        )
    main = [*data.values()]
    graph.add("./", kind, mainEntity=main, hasPart=files.parts, mentions=mentions, comment=comments)
    return as_json.dumps({"@context": _CONTEXTS, "@graph": [*graph.entities.values()]})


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
            "identifier": [wording.visible(e) for e in (about.uri, about.identifier) if e],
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
        for each in self._about.links:
            if (each.function == "download") == are_downloads:
                url, form = addresses.of_url(each.url or ""), self._line(each.format)
                yield self._graph.add(
                    # An address as the id would make it a file that the crate must hold.
                    f"#{identifiers.named('distribution', url)}",
                    "DataDownload" if are_downloads else "CreativeWork",
                    name=self._line(each.name) or url,
                    description=self._lines(each.description),
                    encodingFormat=addresses.type_of_format(form) or form,
                    **{"contentUrl" if are_downloads else "url": url},
                )

    def _parties(self) -> dict[str, list[Json]]:
        found: dict[str, list[Json]] = {}
        for each in self._about.parties or ():
            name = self._line(each.organisation)
            party = self._graph.named("Organization", name, email=each.email)
            found.setdefault(_ROLES.get(each.role or "", "contributor"), []).append(party)
        if who := self._about.contact:
            name = self._line(who.organisation)
            found["contactPoint"] = [self._graph.named("ContactPoint", name, email=who.email)]
        return found


def _interval(period: Period) -> str:
    """ISO 8601-2 writes an open end as two dots, and an unknown one as nothing."""
    return f"{period.start or ''}/{'..' if period.end == 'now' else period.end or ''}"
