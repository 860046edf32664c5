"""What `follow` read in other repositories, or in events. It is a stored format."""

import re
from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct

from dvc_iso_lineage.model.content import MASK, Entry, is_url
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Source, Step, Stop

# The `url`, and so the label, of a part that was read from events. It has no commit.
EVENTS = "openlineage"
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def is_commit(revision: str | None) -> bool:
    return bool(_COMMIT.fullmatch(revision or ""))


def dataset_name(namespace: str, name: str) -> str:
    """Join the two names of an OpenLineage dataset or job. Those of an object give its URL."""
    # As a URL, a local file's path is one to the masker too.
    start = "file://" if namespace == "file" else namespace.rstrip("/")
    return f"{start}/{name.strip('/')}"


def dataset_of(source: Source) -> str | None:
    """Name the dataset that a source is a copy of: as the config does, or by its URL."""
    if given := source.config and source.config.dataset:
        return dataset_name(given.namespace, given.name)
    url = source.path
    if len(source.origins) == 1 and not (source.origins[0].path or source.origins[0].revision):
        url = source.origins[0].location
    return re.sub(r"(?<=://)[^/]*:[^/]*@", "", url).rstrip("/") if is_url(url) else None


class End(Struct, frozen=True, omit_defaults=True):
    """What a repository records at, above or inside the imported path."""

    entry: Entry
    # Whether the revision holds what was recorded. Git may have another version of the file.
    status: LinkStatus
    # Its path within the imported folder. It is empty if it holds all that was imported.
    inside: str = ""
    # One of these is set: the step that made it, or what is known about it as a source.
    producer: str | None = None
    source: Source | None = None


class Border(Struct, frozen=True, omit_defaults=True):
    """An import, with what lies beyond it or the reason why that is not known."""

    # Its .dvc file, and the output in that file.
    file: str
    entry: Entry
    part: "Part | None" = None
    stop: Stop | None = None

    def is_of(self, source: Source) -> bool:
        """Whether the import holds the source, or a part of it, in the version that was used."""
        is_distinct = MASK not in self.file or self.entry.path == source.path
        return is_distinct and self.file in source.tracked_by


class Part(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The lineage of one path in another repository. Its names are that repository's own."""

    # `Lineage` and all that it holds are part of the format.
    FORMAT: ClassVar[int] = 2

    # See `Tracked.binding` and `grafting.binding`. When the import or source changes, it lapses.
    bound_to: str = ""
    imported_as: str = ""
    url: str
    commit: str
    # The folder of the DVC project in that repository.
    folder: str = "."
    # The imported path as the revision has it. `files` has those of its files that steps read.
    entry: Entry
    ends: tuple[End, ...]
    lineage: Lineage
    # That repository's own imports, as far as the path comes from them.
    borders: tuple[Border, ...] = ()

    def __post_init__(self) -> None:
        steps = self.lineage.steps
        names = [(step.id, out and out.path) for step in steps for out in (None, *step.outputs)]
        if len(set(names)) < len(names):
            raise ValueError("it has a step or an output twice")

    @property
    def is_from_events(self) -> bool:
        return not self.commit

    def walk(self) -> Iterator["Part"]:
        """Yield the part, and all those beyond it."""
        yield self
        for border in self.borders:
            yield from border.part.walk() if border.part else ()

    @property
    def steps(self) -> list[Step]:
        return [step for part in self.walk() for step in part.lineage.steps]

    @property
    def reach(self) -> tuple[int, int]:
        """Rate how much was found out. A repository or its remote may have been out of reach."""
        entries = [entry for part in self.walk() for entry in (part.entry, *part.entry.files)]
        return len([*self.walk()]), sum(bool(entry.hash) for entry in entries)
