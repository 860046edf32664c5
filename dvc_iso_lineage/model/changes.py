"""What changed between two revisions, as causes and effects."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from msgspec import Struct

from dvc_iso_lineage.model.content import flat
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.receipt import Disclosure
from dvc_iso_lineage.model.snapshot import same_value


class CauseKind(StrEnum):
    """The kinds of change that can explain a changed output."""

    PARAMETER = "parameter"
    SOURCE = "source"
    CODE = "code"
    COMMAND = "command"
    TOOL = "tool"
    STAGE = "stage"
    # A step added or dropped an intermediate file, or caught up with an earlier change to it.
    INPUT = "input"
    # A stage that fetches from outside the project gave a different result.
    FETCH = "fetch"
    # A measured run gave other bytes from the same command, inputs and parameters.
    RERUN = "rerun"
    # An import is locked to another commit, which has the same data. It explains no output.
    REVISION = "revision"


class Cause(Struct, frozen=True):
    """One change that can alter outputs, such as a new parameter value or an edited script."""

    kind: CauseKind
    name: str
    # Values, hashes, commands or stage names. None in the revision where it does not exist.
    old: Any
    new: Any
    # The params file, if the cause is a parameter that a stage tracks.
    file: str | None = None
    steps: tuple[str, ...] = ()
    # The number of changed outputs that this cause affects.
    downstream: int = 0


class Effect(Struct, frozen=True):
    """An output or a metric that changed, with the causes that explain it."""

    path: str
    # None if the effect is on the whole file. Then `old` and `new` are hashes.
    metric: str | None
    old: Any
    new: Any
    step: str
    # Indexes into `Changes.causes`.
    causes: tuple[int, ...] = ()
    # The upstream outputs that changed with no known cause.
    follows: tuple[str, ...] = ()

    @property
    def unexplained(self) -> bool:
        return not (self.causes or self.follows)


class Changes(Struct, frozen=True):
    """The result of comparing two revisions: the causes and their effects."""

    old: str
    new: str
    causes: tuple[Cause, ...]
    # Unexplained effects first, then metrics, then files in the order in which they are made.
    effects: tuple[Effect, ...]
    # The links along which a change travelled, as producer and consumer.
    edges: tuple[tuple[str, str], ...] = ()
    # The errors, breaks and disclosures of the new revision.
    findings: tuple[Finding, ...] = ()
    disclosures: tuple[Disclosure, ...] = ()
    # The submodules that may have changed, but that this clone lacks on one side or both.
    not_compared: tuple[str, ...] = ()
    # The changed metrics files of which some or all values could not be compared.
    partly_compared: tuple[str, ...] = ()


class Version(Struct, frozen=True):
    """One version of an output, and the first commit that has it."""

    # None for the workspace.
    commit: str | None
    committed: str | None
    subject: str | None
    # None if no stage produces the output at this commit.
    hash: str | None
    # The changes since the previous version, for this output only. None for the first version.
    changes: Changes | None = None


def changed_values(old: dict[str, Any], new: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    if old != new:
        before, after = flat(old), flat(new)
        for key in sorted({*before, *after}):
            if (key in before) != (key in after) or not same_value(before[key], after[key]):
                yield key, before.get(key), after.get(key)
