"""The config, as values."""

from enum import StrEnum
from functools import cached_property
from typing import Annotated

from msgspec import Meta, Struct, structs

from dvc_iso_lineage.model import layout, vocabularies
from dvc_iso_lineage.model.dialect import PROFILES, Dialect
from dvc_iso_lineage.model.finding import Code, Severity
from dvc_iso_lineage.model.paths import Wildcards, resolve

# --- The config's `record` and `records`. Dates and codes stay text here. They are judged when a
# record is written, so that all their faults are listed at once and none of them stops `emit`.

Day = Annotated[str | None, Meta(description="A date, such as 2026-03-01.")]
Box = Annotated[tuple[float, ...] | None, Meta(description="West, south, east, north in WGS 84.")]
Crs = Annotated[str | None, Meta(description="A reference system, such as EPSG:3035.")]


class Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Contact(Section, frozen=True):
    """An organisation that answers for the data or its record."""

    organisation: str | None = None
    email: str | None = None
    role: Annotated[str | None, Meta(description="Such as owner or publisher.")] = None


class Keyword(Section, frozen=True):
    """A keyword with its URI."""

    keyword: str | None = None
    uri: str | None = None


# It extends `Keyword` because msgspec cannot tell two untagged structs in one list apart.
class Vocabulary(Keyword, frozen=True):
    """Keywords from a published list, or one `keyword`. Either may have a `uri`."""

    vocabulary: str | None = None
    published: Day = None
    keywords: tuple[str | Keyword, ...] = ()

    @property
    def words(self) -> list[Keyword]:
        """Its keywords, all written out."""
        given = [Keyword(self.keyword, self.uri)] if self.keyword else self.keywords
        return [Keyword(word) if isinstance(word, str) else word for word in given]


class Conformity(Section, frozen=True):
    """Whether the data meets a specification."""

    specification: Annotated[str | None, Meta(description="Its title, or `inspire`.")] = None
    published: Day = None
    conforms: Annotated[bool | None, Meta(description="Left out if not evaluated.")] = None
    explanation: str | None = None


class Period(Section, frozen=True):
    """The time that the data is about."""

    start: Day = None
    end: Annotated[str | None, Meta(description="A date, or `now`.")] = None


class Distribution(Section, frozen=True):
    """One way to get the data."""

    url: str | None = None
    format: Annotated[str | None, Meta(description="By default, that of the data.")] = None
    name: str | None = None
    description: str | None = None
    function: Annotated[str | None, Meta(description="Such as download or information.")] = None
    protocol: Annotated[str | None, Meta(description="Such as OGC:WMS.")] = None


class Collection(Section, frozen=True):
    """The STAC Collection that the dataset's Item belongs to."""

    id: str | None = None
    url: Annotated[str | None, Meta(description="Its address, or its path in the project.")] = None


class Translation(Section, frozen=True):
    """The record's texts in another language."""

    title: str | None = None
    abstract: str | None = None
    purpose: str | None = None
    statement: str | None = None
    keywords: Annotated[tuple[str, ...], Meta(description="In the order of `keywords`.")] = ()
    sources: Annotated[dict[str, str], Meta(description="Titles, by path or wildcard.")] = {}
    steps: Annotated[dict[str, str], Meta(description="Each `desc`, by stage or wildcard.")] = {}


class RecordConfig(Section, frozen=True):
    """What a catalogue needs to know of a dataset, besides its lineage."""

    targets: Annotated[tuple[str, ...], Meta(description="The dataset's outputs or stages.")] = ()
    output: Annotated[str | None, Meta(description="Where the record is written.")] = None
    into: Annotated[str | None, Meta(description="A record of yours to merge into.")] = None
    keep_fresh: Annotated[bool | None, Meta(description="Have `dvc repro` write it.")] = None
    identifier: Annotated[str | None, Meta(description="Of the record, such as a UUID.")] = None
    uri: Annotated[str | None, Meta(description="The identifier of the data.")] = None
    title: str | None = None
    abstract: str | None = None
    purpose: str | None = None
    statement: Annotated[str | None, Meta(description="Your words on the lineage.")] = None
    language: Annotated[str | None, Meta(description="Three letters, such as eng.")] = None
    translations: Annotated[dict[str, Translation] | None, Meta(description="By language.")] = None
    level: Annotated[str | None, Meta(description="Either dataset or series.")] = None
    parent: Annotated[str | None, Meta(description="The identifier of the series' record.")] = None
    series: Annotated[str | None, Meta(description="The name of the series.")] = None
    collection: Collection | None = None
    edition: str | None = None
    frequency: Annotated[str | None, Meta(description="Of updates, such as annually.")] = None
    thumbnail: Annotated[str | None, Meta(description="The address of a picture.")] = None
    created: Day = None
    published: Day = None
    revised: Day = None
    metadata_date: Day = None
    metadata_created: Annotated[
        str | None, Meta(description="A time, such as 2026-03-01T09:30:00Z.")
    ] = None
    contact: Contact | None = None
    parties: tuple[Contact, ...] | None = None
    keywords: tuple[str | Vocabulary, ...] | None = None
    themes: Annotated[tuple[str, ...] | None, Meta(description="INSPIRE's themes.")] = None
    topics: Annotated[tuple[str, ...] | None, Meta(description="ISO's topic categories.")] = None
    licence: Annotated[str | None, Meta(description="The conditions of use.")] = None
    licence_url: str | None = None
    access: Annotated[str | None, Meta(description="Limits on access, or noLimitations.")] = None
    conformity: tuple[Conformity, ...] | None = None
    period: Period | None = None
    url: Annotated[str | None, Meta(description="Where to download the data.")] = None
    distributions: tuple[str | Distribution, ...] | None = None
    crs: Crs = None
    bbox: Box = None
    resolution: Annotated[str | None, Meta(description="Such as 30 m or 1:25000.")] = None
    format: str | None = None
    format_version: str | None = None
    representation: Annotated[str | None, Meta(description="Such as grid or vector.")] = None

    @property
    def links(self) -> list[Distribution]:
        """The distributions of a config that has been judged, which are all written out."""
        return [
            distribution
            for distribution in self.distributions or ()
            if isinstance(distribution, Distribution)
        ]

    @property
    def keyword_groups(self) -> list[Vocabulary]:
        """The themes and then the keywords of a config that has been judged."""
        themes = (Keyword(name, vocabularies.THEME_URIS[name]) for name in self.themes or ())
        title, day = vocabularies.THEMES
        given = (Vocabulary(k) if isinstance(k, str) else k for k in self.keywords or ())
        return [Vocabulary(vocabulary=title, published=day, keywords=(*themes,)), *given]


# --- The contents of metadata/lineage.yaml. Descriptions end up in its JSON Schema.


class Party(Section, frozen=True):
    """An organisation and how to reach it."""

    organisation: str
    email: str | None = None


class Role(StrEnum):
    SOURCE = "source"
    SOFTWARE = "software"
    SETTINGS = "settings"


class Dataset(Section, frozen=True):
    """A dataset as OpenLineage events name it."""

    namespace: str
    name: str


class SourceConfig(Section, frozen=True):
    """What is known about an external input."""

    title: str | None = None
    licence: str | None = None
    doi: str | None = None
    uuid: Annotated[str | None, Meta(description="Its record in your catalogue.")] = None
    url: Annotated[str | None, Meta(description="Where it was obtained.")] = None
    dataset: Annotated[Dataset | None, Meta(description="What it is a copy of.")] = None
    role: Annotated[Role | None, Meta(description="Overrules the guess from its name.")] = None
    crs: Crs = None
    bbox: Box = None
    read_extent: Annotated[
        bool | None, Meta(description="Store and publish the box and system of its data.")
    ] = None


class Mask(Section, frozen=True):
    """Additions to, and exemptions from, the masking of secrets."""

    patterns: Annotated[tuple[str, ...], Meta(description="Regular expressions to mask.")] = ()
    exempt: Annotated[tuple[str, ...], Meta(description="Names or values to leave.")] = ()


class Require(Section, frozen=True, dict=True):
    """Pins without which `check` fails and `run` does not start."""

    stages: Annotated[tuple[str, ...], Meta(description="Stage ids or wildcards.")] = ("*",)
    container: Annotated[bool, Meta(description="A container digest.")] = False
    commit: Annotated[bool, Meta(description="Committed code.")] = False
    params: Annotated[tuple[str, ...], Meta(description="Parameters with a fixed value.")] = ()

    @cached_property
    def stage_patterns(self) -> Wildcards:
        return Wildcards(self.stages)


class Tools(Section, frozen=True):
    """Further tools whose versions are recorded when a stage uses them."""

    programs: Annotated[
        tuple[str, ...], Meta(description="Names, each with its option unless that is --version.")
    ] = ()
    libraries: Annotated[tuple[str, ...], Meta(description="As Python imports them.")] = ()


class Config(Section, frozen=True, dict=True):
    """Settings of dvc-iso-lineage."""

    title: Annotated[str | None, Meta(description="The name of what the pipeline makes.")] = None
    dialect: Dialect = Dialect.GMD
    processor: Annotated[Party | None, Meta(description="Who runs the pipeline.")] = None
    sources: Annotated[dict[str, SourceConfig], Meta(description="By path or wildcard.")] = {}
    deliverables: Annotated[tuple[str, ...], Meta(description="Paths a stage must produce.")] = ()
    severity: dict[Code, Severity] = {}
    require: Require = Require()
    tools: Tools = Tools()
    observe: Annotated[
        bool, Meta(description="Record the files and addresses that runs use undeclared.")
    ] = True
    mask: Mask = Mask()
    send_events: Annotated[bool, Meta(description="Send OpenLineage events as stages run.")] = False
    identity: Annotated[bool, Meta(description="Put user and host names in receipts.")] = False
    profile: Annotated[
        str | tuple[str, ...] | None, Meta(description=f"One of {', '.join(PROFILES)}, or a list.")
    ] = None
    record: RecordConfig | None = None
    records: Annotated[dict[str, RecordConfig], Meta(description="Each inherits `record`.")] = {}

    @property
    def profiles(self) -> tuple[str, ...]:
        names = (self.profile,) if isinstance(self.profile, str) else self.profile or ()
        return tuple(dict.fromkeys(name.lower() for name in names if name))

    @property
    def fresh_records(self) -> dict[str, str | None]:
        """Map each record that our stage writes to the user's own that it is merged from."""
        shared = self.record or RecordConfig()
        return {
            record_file(name, about): about.into and resolve(".", about.into)
            for name, about in (self.records or {"": shared}).items()
            if (shared.keep_fresh if about.keep_fresh is None else about.keep_fresh)
        }

    @cached_property
    def source_patterns(self) -> Wildcards:
        return Wildcards(self.sources)

    def source(self, path: str) -> SourceConfig | None:
        """Combine the entries that match a path. The exact one wins, then the later ones."""
        described = None
        for pattern in self.source_patterns.matching(path) if self.sources else ():
            fields = structs.asdict(self.sources[pattern])
            given = {key: value for key, value in fields.items() if value or value is False}
            described = structs.replace(described or SourceConfig(), **given)
        return described


def record_file(name: str, about: RecordConfig) -> str:
    """Say where a record is written. `name` is its key under `records`, or empty for `record`."""
    default = f"{layout.RECORDS}/{name}.xml" if name else layout.RECORD
    return resolve(".", about.output or about.into or default)
