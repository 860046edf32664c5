"""Judge one entry of a lock by its evidence. docs/judging.md prints the table."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from dvc_iso_lineage.model.receipt import Basis, Change, Commit, Receipt


class Standing(StrEnum):
    SOUND = "Sound"
    BEFORE_ADOPTION = "From before adoption"
    UNWITNESSED = "Unwitnessed"
    # Its data is not in doubt, but its present code or names have never run.
    REWORDED = "Reworded"
    CHANGED = "Changed"


class Evidence(Struct, frozen=True, gc=False):
    """All that is known of how an entry got into its lock."""

    # The best receipt of what wrote it, and that of a later run which gave the same bytes.
    receipt: Receipt | None = None
    reproduced: Receipt | None = None
    # For an entry with no receipt, the commit that brought it.
    locked_in: Commit | None = None
    # Whether it is known from before our stage was added. Only a measured receipt counts then.
    is_adopted: bool = False
    # Whether a plugin should have seen it arrive.
    is_watched: bool = True
    is_wrapped: bool = False
    # Those of the receipt's changes that can alter a result.
    data_changes: tuple[Change, ...] = ()
    # How its outputs differ from those that the same command, inputs and parameters gave before.
    other_outputs: tuple[Change, ...] = ()
    # Whether an earlier run gave other outputs from the same recorded inputs. That is no fault.
    varies: bool = False

    @property
    def is_measured(self) -> bool:
        return bool(self.receipt and self.receipt.basis == Basis.MEASURED)

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.receipt.changes if self.receipt else ()


class Row(NamedTuple):
    words: str
    holds: Callable[[Evidence], object]
    standing: Standing


# The first row that holds decides.
TABLE = (
    Row(
        "`backfill` reproduced it",
        lambda entry: entry.reproduced,
        Standing.SOUND,
    ),
    Row(
        "A measured run wrote it, and nothing changed under that run",
        lambda entry: entry.is_measured and not entry.changes,
        Standing.SOUND,
    ),
    Row(
        "The plugin saw data, settings or a parameter change with no run to explain it",
        lambda entry: entry.data_changes,
        Standing.CHANGED,
    ),
    Row(
        "The plugin saw only code, the command or a file's name change in that way",
        lambda entry: entry.changes,
        Standing.REWORDED,
    ),
    Row(
        "The same command, inputs and parameters gave other outputs before",
        lambda entry: entry.other_outputs and not entry.is_adopted,
        Standing.CHANGED,
    ),
    Row(
        "Its command has the `run` wrapper, yet there is no receipt of a run",
        lambda entry: entry.is_wrapped,
        Standing.CHANGED,
    ),
    Row(
        "It is older than our stage, or the project lacks our stage",
        lambda entry: entry.is_adopted or not entry.is_watched,
        Standing.BEFORE_ADOPTION,
    ),
    Row(
        "Anything else",
        lambda entry: True,
        Standing.UNWITNESSED,
    ),
)


class Judgement(Struct, frozen=True, gc=False):
    standing: Standing
    evidence: Evidence


def judge(evidence: Evidence) -> Judgement:
    return Judgement(next(row.standing for row in TABLE if row.holds(evidence)), evidence)
