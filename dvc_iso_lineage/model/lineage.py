"""The graph that every format is written from."""

from collections import defaultdict
from enum import StrEnum
from typing import Any

from msgspec import Struct, structs

from dvc_iso_lineage.model.config import Party, SourceConfig
from dvc_iso_lineage.model.content import Entry, Hash, Values
from dvc_iso_lineage.model.finding import Finding, UpstreamFinding
from dvc_iso_lineage.model.receipt import Basis, Commit, Disclosure, Receipt


class LinkStatus(StrEnum):
    """Whether the hashes show that a step read what its producer wrote."""

    CONFIRMED = "confirmed"
    BROKEN = "broken"
    NOT_COMPARABLE = "not comparable"
    # Only the names of OpenLineage datasets and the times of runs join the two.
    DECLARED = "declared"


# When links are shown as one, the worst status wins. None means there are no hashes to compare.
WORST_FIRST = (
    LinkStatus.BROKEN,
    LinkStatus.NOT_COMPARABLE,
    LinkStatus.DECLARED,
    LinkStatus.CONFIRMED,
    None,
)
# By whether two hashes are of the same content.
STATUS = {True: LinkStatus.CONFIRMED, False: LinkStatus.BROKEN, None: LinkStatus.NOT_COMPARABLE}
# Stands between a repository's label and the name of one of its steps or paths.
SEPARATOR = "::"


class Repository(Struct, frozen=True):
    """Another DVC project, at the revision that an import is locked to."""

    # Its short name, which no other repository in the lineage has.
    label: str
    url: str
    commit: str
    # The project's folder in the Git repository.
    folder: str = "."
    processor: Party | None = None


class Link(Struct, frozen=True, gc=False):
    """Connects a step's input to an output of the step `producer` at, inside or above its path."""

    producer: str
    output: Entry
    input: Entry
    status: LinkStatus


class Step(Struct, frozen=True):
    """A stage that has run: it is defined in dvc.yaml and has an entry in dvc.lock."""

    # The stage's address, as DVC takes it in the project root.
    id: str
    # Its depth in the graph, from 1.
    level: int
    pipeline: str
    wdir: str
    # Without the `run` wrapper.
    commands: tuple[str, ...]
    desc: str | None
    params: Values
    inputs: tuple[Entry, ...]
    software: tuple[Entry, ...]
    outputs: tuple[Entry, ...]
    links: tuple[Link, ...]
    frozen: bool = False
    # The receipt of how the entry got into the lock: measured, or else locked or noticed.
    receipt: Receipt | None = None
    # The receipt of a later run that gave the same bytes. It says nothing about the original run.
    reproduced: Receipt | None = None
    # Files such as config.yaml, which are neither data nor code.
    settings: tuple[Entry, ...] = ()
    # For a step with no receipt, the commit that put its entry into the lock.
    locked_in: Commit | None = None
    # Whether its entry is from before runs were measured in this project.
    before_adoption: bool = False
    # Whether an earlier run gave other outputs from the same recorded inputs.
    varies: bool = False

    @property
    def repository(self) -> Repository | None:
        """Where it ran, if that was not in this project."""
        return None

    @property
    def deps(self) -> tuple[Entry, ...]:
        """Its inputs, software and settings, with those that it was seen to read undeclared."""
        return (*self.inputs, *self.software, *self.settings)

    @property
    def read(self) -> tuple[Entry, ...]:
        """All that its run read undeclared. Sidecars and inferred files are in no other list."""
        return self.receipt.read if self.receipt else ()

    @property
    def written(self) -> tuple[Entry, ...]:
        """All that its run wrote undeclared. What another step reads is among `outputs` too."""
        return self.receipt.written if self.receipt else ()

    @property
    def is_fully_observed(self) -> bool:
        return bool(self.measured and self.measured.is_fully_observed)

    @property
    def measured(self) -> Receipt | None:
        """The receipt of the run that wrote the outputs, if that run was seen."""
        return self.receipt if self.receipt and self.receipt.basis == Basis.MEASURED else None

    @property
    def receipts(self) -> list[Receipt]:
        return [receipt for receipt in (self.receipt, self.reproduced) if receipt]


class UpstreamStep(Step, frozen=True, kw_only=True):
    """A step of another repository. Its `level` counts within that repository."""

    repository: Repository


class Origin(Struct, frozen=True):
    """Where DVC imported something from."""

    # The URL of a file or of the repository that holds `path`, or a database connection's name.
    location: str
    path: str | None = None
    revision: str | None = None
    hash: Hash | None = None
    query: str | None = None


class Stop(StrEnum):
    """Why `follow` did not go on through another repository's own import."""

    CYCLE = "cycle"
    LIMIT = "limit"
    UNREAD = "unread"


class Crossing(Struct, frozen=True):
    """Connects an imported source to what its repository records of it."""

    repository: Repository
    output: Entry
    status: LinkStatus
    # One of these is set: the step that made it, or what is known about it there as a source.
    producer: str | None = None
    source: "Source | None" = None


class Source(Struct, frozen=True):
    """One version of an input that no step produces."""

    entry: Entry
    used_by: tuple[str, ...]
    config: SourceConfig | None = None
    # The .dvc files that track the source, a directory that contains it, or files inside it.
    tracked_by: tuple[str, ...] = ()
    origins: tuple[Origin, ...] = ()
    desc: str | None = None
    meta: dict[str, Any] = {}
    # Outputs with the same hash, such as copies of it.
    same_as: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return self.entry.path

    @property
    def repository(self) -> Repository | None:
        """Whose source it is, if it is not this project's."""
        return None

    @property
    def crossings(self) -> tuple[Crossing, ...]:
        return ()

    @property
    def stop(self) -> Stop | None:
        return None

    @property
    def links(self) -> list[Link]:
        """The links to the steps of other repositories that made it."""
        made = (crossing for crossing in self.crossings if crossing.producer)
        return [
            Link(crossing.producer or "", crossing.output, self.entry, crossing.status)
            for crossing in made
        ]


class FollowedSource(Source, frozen=True, kw_only=True):
    """An import that was followed, or a source of another repository."""

    repository: Repository | None = None
    crossings: tuple[Crossing, ...] = ()
    stop: Stop | None = None


class Lineage(Struct, frozen=True):
    """The steps and sources behind a project's outputs, with their findings and disclosures."""

    # In dependency order.
    steps: tuple[Step, ...]
    sources: tuple[Source, ...]
    # Only the findings that follow from committed files, so they are the same in every clone.
    findings: tuple[Finding, ...] = ()
    # The disclosures that have not lapsed.
    disclosures: tuple[Disclosure, ...] = ()
    title: str | None = None
    processor: Party | None = None
    # The paths that were asked for, if any.
    targets: tuple[str, ...] = ()


def final_outputs(lineage: Lineage) -> list[str]:
    """Return the requested targets, or else the outputs of the steps that no step depends on."""
    followed = {link.producer for link in onward_links(lineage)}
    last = (step for step in _deepest_first(lineage) if step.id not in followed)
    paths = [out.path for step in last for out in step.outputs]
    return list(lineage.targets) or paths


def results(lineage: Lineage) -> list[str]:
    """Return the requested targets, or else every output that no step reads, the last first."""
    read = {link.output.path for link in onward_links(lineage)}
    made = (out.path for step in _deepest_first(lineage) for out in step.outputs)
    return list(lineage.targets) or [path for path in made if path not in read]


def onward_links(lineage: Lineage) -> list[Link]:
    """A step with no output only uploads or prints, so what it reads is still a result."""
    return [link for step in lineage.steps if step.outputs for link in step.links]


def _deepest_first(lineage: Lineage) -> list[Step]:
    ours = (step for step in lineage.steps if not step.repository)
    return sorted(ours, key=lambda step: (step.level, step.id), reverse=True)


def upstream_findings(lineage: Lineage) -> list[Finding]:
    return [finding for finding in lineage.findings if isinstance(finding, UpstreamFinding)]


def joined(lineage: Lineage) -> Lineage:
    """Give each step the links of the imports that it reads, for a format that links only steps."""
    more: dict[str, list[Link]] = defaultdict(list)
    for source in lineage.sources:
        for id in source.used_by if source.crossings else ():
            more[id] += source.links
    if not more:
        return lineage
    steps = (structs.replace(step, links=(*step.links, *more[step.id])) for step in lineage.steps)
    return structs.replace(lineage, steps=(*steps,))
