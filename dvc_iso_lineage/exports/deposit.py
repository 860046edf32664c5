"""The input of the formats that describe one dataset, and that are stored beside its files."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from msgspec import structs

from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.geodata.surveying import Item, Surveys
from dvc_iso_lineage.model import vocabularies
from dvc_iso_lineage.model.config import RecordConfig
from dvc_iso_lineage.model.content import Entry, HashKind, in_project, is_absolute, is_url
from dvc_iso_lineage.model.edition import Edition
from dvc_iso_lineage.model.geodata import Geodata
from dvc_iso_lineage.model.lineage import LinkStatus, Source, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.records.description import Description
from dvc_iso_lineage.releases.contents import FILES
from dvc_iso_lineage.text import statement, wording
from dvc_iso_lineage.text.language import named

Json = dict[str, Any]


class File(NamedTuple):
    media_type: str | None
    # The step that made it, and that step's output which is the file or holds it.
    step: Step
    output: Entry


class Deposit:
    """A dataset with its masked lineage. Pass the config's texts through `line` or `lines`."""

    def __init__(
        self,
        subject: Subject,
        dataset: Dataset,
        surveys: Surveys,
        folder: Path,
        packed: Sequence[Entry] = (),
    ) -> None:
        """`folder` is where the document will be. Its relative addresses start there.

        In a release, `packed` is the data that is copied to it.
        """
        self.is_packed, self._packed = bool(packed), PathIndex.by_path(packed)
        self.subject, self.dataset, self.folder = subject, dataset, folder
        self.project, self.lineage, self._surveys = subject.project, dataset.published, surveys
        self.description = Description(dataset, surveys)
        self.judge, self.notes = self.description.judge, self.description.notes

    def read(self, needs: Collection[str]) -> tuple[RecordConfig, Geodata]:
        """Read the data and judge the config. Add your own faults, then `description.refuse`."""
        needed = "bbox" in needs and not self.dataset.about.bbox
        if note := self._surveys.try_to_take(self.dataset.data, note_absence=True, needed=needed):
            self.notes.append(note)
        self.project.warn_of_masking(self.dataset.prose())
        return self.description.read(needs)

    def line(self, text: str | None) -> str:
        return wording.line(self.project.mask.prose(text or ""))

    def lines(self, text: str | None) -> str:
        return wording.lines(self.project.mask.prose(text or ""))

    def statement(self, about: RecordConfig) -> str:
        """Give the publisher's own text, and then ours with one sentence to a line."""
        ours = statement.text(self.lineage, named(about.language), self.line(about.title))
        return "\n\n".join(filter(None, (self.lines(about.statement), ours)))

    def keywords(self, about: RecordConfig) -> list[str]:
        words = (word.keyword for group in about.keyword_groups for word in group.words)
        return [*dict.fromkeys(map(self.line, words))]

    @cached_property
    def files(self) -> dict[Entry, File]:
        """The dataset's files and directories, masked."""
        mask, steps = self.project.mask, {step.id: step for step in self.lineage.steps}
        makers = {out: step.id for step in self.dataset.lineage.steps for out in step.outputs}
        files = {}
        for item in self.dataset.data:
            for output in item.entries:
                entry = self._part(item) if item.within else output
                kind = self._type_as_read(item, entry) or media_type(entry)
                files[mask(entry)] = File(kind, steps[mask.name(makers[output])], mask(output))
        return files

    def _part(self, item: Item) -> Entry:
        """Give a path inside a directory output, with its hash if the lock has that."""
        if listed := [file for file in item.entries[0].files if file.path == item.within]:
            return structs.replace(listed[0], path=item.path)
        return self._confirmed.get(item.path, Entry(item.path))

    @cached_property
    def _confirmed(self) -> dict[str, Entry]:
        links = (link for step in self.project.lineage.steps for link in step.links)
        return {
            link.input.path: link.input for link in links if link.status == LinkStatus.CONFIRMED
        }

    def _type_as_read(self, item: Item, entry: Entry) -> str | None:
        # Only these two suffixes leave open whether a file is geodata of a type of its own.
        if media_type(entry) not in ("image/tiff", "application/json"):
            return None
        read = self._surveys.of(item) or Geodata()
        return addresses.type_of_format("".join(read.formats)) if read.bbox else None

    def place_of(self, path: str) -> str | None:
        """Give the path from the document's folder, if a file is to be found in or below that."""
        if self.is_packed:
            return f"{FILES}/{path}" if self._packed.holding(path) else None
        return self.from_here(path) if in_project(self.from_here(path)) else None

    def from_here(self, path: str) -> str:
        """Make a path from the project's root into one from the document's folder."""
        if is_url(path) or is_absolute(path):
            return path
        return Path(os.path.relpath(self.project.root / path, self.folder)).as_posix()


def media_type(entry: Entry) -> str | None:
    return None if entry.is_directory else addresses.type_of_file(entry.path)


def md5(entry: Entry) -> str | None:
    """Give the MD5 of the file's bytes. DVC's other kinds of hash are not that."""
    is_of_bytes = entry.hash and entry.hash.kind == HashKind.MD5
    return entry.digest if is_of_bytes else None


def address(source: Source) -> str | None:
    """Give the address at which others can find a source, if one is recorded."""
    given = source.config
    if given and given.url and is_url(given.url):
        return addresses.of_url(given.url.strip())
    if given and given.doi:
        return addresses.of_doi(given.doi)
    # The sources that `dvc import` fetched have only the address of a whole repository.
    places = [origin.location for origin in source.origins if not origin.path]
    is_one = len(source.origins) == len(places) == 1 and is_url(places[0])
    return addresses.of_path(places[0]) if is_one else None


def address_of(other: Edition, edition: Edition) -> str:
    """Name another edition by its own DOI or URI. Without one, only its record can be named."""
    if other.uri and other.uri != edition.uri and is_url(other.uri):
        return addresses.of_url(other.uri)
    return f"urn:dvc-iso-lineage:record:{quote(other.identifier, safe='')}"


def licence_link(about: RecordConfig) -> str | None:
    link = vocabularies.USE.get(about.licence or "", about.licence_url)
    return link and addresses.of_url(link)


def known(fields: Json) -> Json:
    """Leave out what is not known. A size of 0 is known."""
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}
