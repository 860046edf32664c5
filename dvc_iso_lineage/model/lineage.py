"""The graph that every format is written from."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from dvc_iso_lineage.model.config import Party, SourceConfig
from dvc_iso_lineage.model.content import Entry, Hash, Values
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.history import Commit
from dvc_iso_lineage.model.receipt import Basis, Disclosure, Receipt


class LinkStatus(StrEnum):
    """Whether the hashes show that a step read what its producer wrote."""

    CONFIRMED = "confirmed"
    BROKEN = "broken"
    NOT_COMPARABLE = "not comparable"


# When links are shown as one, the worst status wins. None means there are no hashes to compare.
WORST_FIRST = (LinkStatus.BROKEN, LinkStatus.NOT_COMPARABLE, LinkStatus.CONFIRMED, None)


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
    # The receipt of how the entry got into the lock: measured, or else locked or observed.
    receipt: Receipt | None = None
    # The receipt of a later run that gave the same bytes. It says nothing about the original run.
    reproduced: Receipt | None = None
    # Files such as config.yaml, which are neither data nor code.
    settings: tuple[Entry, ...] = ()
    # For a step with no receipt, the commit that put its entry into the lock.
    locked_in: Commit | None = None
    # Whether its entry is from before runs were measured in this project.
    before_adoption: bool = False

    @property
    def deps(self) -> tuple[Entry, ...]:
        """All its dependencies: inputs, software and settings."""
        return (*self.inputs, *self.software, *self.settings)

    @property
    def measured(self) -> Receipt | None:
        """The receipt of the run that wrote the outputs, if that run was seen."""
        return self.receipt if self.receipt and self.receipt.basis == Basis.MEASURED else None

    @property
    def receipts(self) -> list[Receipt]:
        return [receipt for receipt in (self.receipt, self.reproduced) if receipt]


class Origin(Struct, frozen=True):
    """Where DVC imported something from."""

    # The URL of a file or of the repository that holds `path`, or a database connection's name.
    location: str
    path: str | None = None
    revision: str | None = None
    hash: Hash | None = None
    query: str | None = None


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
    followed = {link.producer for step in lineage.steps for link in step.links}
    last = [step for step in lineage.steps if step.id not in followed]
    paths = [out.path for step in reversed(last) for out in step.outputs]
    return list(lineage.targets) or paths


def results(lineage: Lineage) -> list[str]:
    """Return the requested targets, or else every output that no step reads, the last first."""
    read = {link.output.path for step in lineage.steps for link in step.links}
    made = (out.path for step in reversed(lineage.steps) for out in step.outputs)
    return list(lineage.targets) or [path for path in made if path not in read]
