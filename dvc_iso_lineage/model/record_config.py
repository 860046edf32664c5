"""The config's `record` and `records`.

Dates and codes stay text here. They are judged when a record is written, so that all their faults
are listed at once and none of them stops `emit`.
"""

from typing import Annotated

from msgspec import Meta, Struct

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


class Vocabulary(Section, frozen=True):
    """Keywords from a published list."""

    vocabulary: str | None = None
    published: Day = None
    keywords: tuple[str, ...] = ()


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


class Translation(Section, frozen=True):
    """The record's texts in another language."""

    title: str | None = None
    abstract: str | None = None
    purpose: str | None = None
    statement: str | None = None
    keywords: Annotated[tuple[str, ...], Meta(description="In the order of `keywords`.")] = ()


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
        return [each for each in self.distributions or () if isinstance(each, Distribution)]
