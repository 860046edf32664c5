"""What changed between two revisions, as causes and effects."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from msgspec import Struct

from dvc_iso_lineage.model.content import Sight, flat
from dvc_iso_lineage.model.finding import Command, Finding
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
    # Set for a file that the run used although dvc.yaml does not declare it.
    undeclared: Sight | None = None


class Cells(Struct, frozen=True):
    """The cells that differ between two versions of one grid."""

    total: int
    # Those that have a value in both versions.
    changed: int = 0
    to_nodata: int = 0
    from_nodata: int = 0
    # The absolute differences of the `changed` cells, if they are numbers.
    largest: float | None = None
    mean: float | None = None
    # What holds all that differ: the first and last index of each dimension, and the coordinates.
    window: dict[str, list[int]] = {}
    box: dict[str, list[Any]] = {}


class Column(Struct, frozen=True):
    """A column in which rows changed, with the largest difference between its numbers."""

    name: str
    changed: int
    largest: float | None = None


class Row(Struct, frozen=True):
    """An added or a removed row, or the key of a changed row with the values that changed."""

    old: dict[str, Any] | None
    new: dict[str, Any] | None


class Rows(Struct, frozen=True):
    """The rows that differ between two versions of a table, in any order."""

    old: int
    new: int
    added: int = 0
    removed: int = 0
    changed: int = 0
    # The columns that identify a row. With none, a row that changed is removed and added.
    key: tuple[str, ...] = ()
    # A key that was asked for, but that the table lacks or repeats.
    unfit_key: tuple[str, ...] = ()
    columns: tuple[Column, ...] = ()
    examples: tuple[Row, ...] = ()


class Layer(Struct, frozen=True):
    """A raster, a variable or a table that both versions of a file have."""

    # Empty if the format has only one.
    name: str
    # The properties that differ, such as a column's type or the nodata value.
    old: dict[str, Any] = {}
    new: dict[str, Any] = {}
    # If so, its cells were not compared.
    is_other_grid: bool = False
    cells: Cells | None = None
    rows: Rows | None = None

    @property
    def differs(self) -> bool:
        cells, rows = self.cells or Cells(0), self.rows or Rows(0, 0)
        counts = cells.changed, cells.to_nodata, cells.from_nodata, rows.added, rows.removed
        return any((self.old, self.new, *counts, rows.changed))


class DataChange(Struct, frozen=True):
    """What changed in the data of a file with its sidecars, or of a directory."""

    path: str
    # None if no difference is known, but some or all of it was not compared.
    same_data: bool | None = None
    layers: tuple[Layer, ...] = ()
    # In a directory, the files that have other bytes.
    files: tuple["DataChange", ...] = ()
    # The layers, or the files of a directory, that only one version has.
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    # The names of what differs without being data, such as the time of writing.
    metadata: tuple[str, ...] = ()
    # Why some or all of it was not compared, and the command that brings a missing version.
    not_compared: tuple[str, ...] = ()
    fetch: Command | None = None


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
    # Set only if the data was asked for.
    data: DataChange | None = None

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
    # What became of the rows that were asked for.
    data: DataChange | None = None


def changed_values(old: dict[str, Any], new: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    if old != new:
        before, after = flat(old), flat(new)
        for key in sorted({*before, *after}):
            if (key in before) != (key in after) or not same_value(before[key], after[key]):
                yield key, before.get(key), after.get(key)
