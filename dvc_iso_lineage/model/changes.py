"""What changed between two revisions, as causes and effects."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.receipt import Disclosure


class CauseKind(StrEnum):
    PARAMETER = "parameter"
    SOURCE = "source"
    CODE = "code"
    COMMAND = "command"
    TOOL = "tool"
    STAGE = "stage"
    # An intermediate file that a step took up, dropped or caught up with.
    INPUT = "input"
    # A stage that draws on something outside gave another result.
    FETCH = "fetch"


class Cause(Struct, frozen=True):
    kind: CauseKind
    name: str
    # Values, hashes, commands or stage names. None on the side where it was not.
    old: Any
    new: Any
    # Of a parameter, if a stage tracks it.
    file: str | None = None
    steps: tuple[str, ...] = ()
    # How many changed outputs it reaches.
    downstream: int = 0


class Effect(Struct, frozen=True):
    path: str
    # None for the file as a whole, whose `old` and `new` are hashes.
    metric: str | None
    old: Any
    new: Any
    step: str
    # Places in the list of causes.
    causes: tuple[int, ...] = ()
    # The outputs upstream of it that changed with no cause.
    follows: tuple[str, ...] = ()

    @property
    def unexplained(self) -> bool:
        return not (self.causes or self.follows)


class Changes(Struct, frozen=True):
    old: str
    new: str
    causes: tuple[Cause, ...]
    # The unexplained first, then metrics, then files in the order in which they are made.
    effects: tuple[Effect, ...]
    # The links along which a change travelled, as producer and consumer.
    edges: tuple[tuple[str, str], ...] = ()
    # The errors and breaks of the new side, and its disclosures.
    findings: tuple[Finding, ...] = ()
    disclosures: tuple[Disclosure, ...] = ()


class Version(Struct, frozen=True):
    """One content of an output, at the first commit that has it."""

    # None for the workspace.
    commit: str | None
    committed: str | None
    subject: str | None
    # None if no stage made it any more.
    hash: str | None
    # From the version before, with only this output's effects. None for the first.
    changes: Changes | None = None
