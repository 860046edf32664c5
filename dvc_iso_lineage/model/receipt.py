"""The evidence that a project stores."""

import re
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, ClassVar

from msgspec import Meta, Struct, structs

from dvc_iso_lineage.model.content import Entry, Hash, Values

# --- Receipts and disclosures. Both are stored formats, which docs/reference/receipts.md describes.

# A receipt holds the first of a metrics file's values, up to this many.
MAX_METRICS = 50

Time = Annotated[datetime, Meta(tz=True)]


def refuse_overflow(*times: datetime | None) -> None:
    """A stored time is published in UTC, where it must still lie in the years 1 to 9999."""
    try:
        for time in filter(None, times):
            time.astimezone(UTC)
    except OverflowError:
        raise ValueError("a time is out of range") from None


class Basis(StrEnum):
    """How a receipt's facts are known."""

    # The plugin or the `run` wrapper saw the command run.
    MEASURED = "measured"
    # The plugin saw DVC lock the entry without running the command.
    LOCKED = "locked"
    # Our stage found a new entry in the lock, and nothing saw how it got there. Stored receipts
    # hold the value, which has nothing to do with whether a run's files were observed.
    NOTICED = "observed"
    # `backfill` ran the command again later, and it gave the same bytes.
    REPRODUCED = "reproduced"
    # Another system's OpenLineage events say that the run completed. Only `follow` stores it.
    REPORTED = "reported"


class ChangeKind(StrEnum):
    COMMAND = "command"
    PARAMS = "params"
    DEP = "dep"
    OUT = "out"


class Change(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A change that the lock does not show.

    In a measured receipt, it is a dependency or params file that changed during the run, or a
    `persist` output that had changed since the run before. In a locked receipt, it is something
    in which the entry differs from the one that it replaced.
    """

    kind: ChangeKind
    path: str = ""
    old: Hash | None = None
    new: Hash | None = None


class Gap(StrEnum):
    """Why a run may have used files of the project that its receipt does not list."""

    # The system does not report which files are opened.
    UNWATCHED = "unwatched"
    TOO_MANY = "too many"
    # The command hands work to another machine, as `sbatch` does.
    ELSEWHERE = "elsewhere"
    INFERRED = "inferred"
    # Files were opened that nothing ties to the stage, as an editor's are.
    UNATTRIBUTED = "unattributed"


class Coverage(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How fully a run was observed. With no gap, all that it opened in the project is known."""

    gaps: tuple[Gap, ...]
    unattributed: int = 0
    # The small files that it read, and whose hashes could give a secret away.
    unhashed: tuple[str, ...] = ()


class Parent(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The OpenLineage run that started DVC, such as an Airflow task."""

    namespace: str
    job: str
    id: str
    # The run at the top, if that is another.
    root: "Parent | None" = None


class Receipt(Struct, frozen=True, omit_defaults=True, kw_only=True, forbid_unknown_fields=True):
    """What is known about how one entry of a lock came about."""

    FORMAT: ClassVar[int] = 3

    # Receipts of format 1 are from before the plugin.
    version: int = 3
    id: str
    basis: Basis
    stage: str
    # See `Stage.signature`. It ties the receipt to a lock entry although the text is masked.
    signature: str
    # The end of a run, or the moment at which the entry was locked or noticed.
    time: Time
    started: Time | None = None
    exit_status: int | None = None
    commit: str | None = None
    uncommitted: bool | None = None
    tools: dict[str, str] = {}
    container: str | None = None
    user: str | None = None
    host: str | None = None
    commands: tuple[str, ...] = ()
    params: Values = {}
    deps: tuple[Entry, ...] = ()
    outs: tuple[Entry, ...] = ()
    # The outputs that the same command, inputs and parameters had before, if they were others.
    replaced: tuple[Entry, ...] = ()
    metrics: Values = {}
    changes: tuple[Change, ...] = ()
    # The directory outputs in which this stage read a file, or wrote one that another stage
    # reads. Each has its hash at the time, and in `files` the hashes of what is read from it.
    directories: tuple[Entry, ...] = ()
    # The files, folders and addresses that the run used although dvc.yaml does not declare them.
    read: tuple[Entry, ...] = ()
    written: tuple[Entry, ...] = ()
    programs: tuple[str, ...] = ()
    # The version of each distribution that a Python imported.
    packages: dict[str, str] = {}
    # None if the run was not observed.
    coverage: Coverage | None = None
    # The outputs that a failed run was to write.
    unmade: tuple[Entry, ...] = ()
    # The id of the stage's previous run in that clone, if it failed.
    retry_of: str | None = None
    parent: Parent | None = None

    def __post_init__(self) -> None:
        refuse_overflow(self.time, self.started)

    @property
    def failed(self) -> bool:
        return bool(self.exit_status)

    def with_uses_of(self, run: "Receipt") -> "Receipt":
        fields = ("read", "written", "programs", "packages", "coverage")
        return structs.replace(self, **{field: getattr(run, field) for field in fields})

    @property
    def is_fully_observed(self) -> bool:
        return bool(self.coverage and not self.coverage.gaps)

    @property
    def unexplained_outs(self) -> list[Entry]:
        """The outputs that hold bytes which no run is known to have written."""
        paths = {change.path for change in self.changes if change.kind == ChangeKind.OUT}
        return [out for out in self.outs if out.path in paths]

    @property
    def saw_a_run(self) -> bool:
        """Whether its tools were used. An old noticed receipt lists those that were installed."""
        return self.basis in (Basis.MEASURED, Basis.REPRODUCED)

    @property
    def code_version(self) -> str | None:
        return f"{self.commit}-dirty" if self.commit and self.uncommitted else self.commit

    @property
    def has_committed_code(self) -> bool:
        return bool(self.commit and not self.uncommitted)

    @property
    def has_container_digest(self) -> bool:
        return bool(re.search(r"sha256:[0-9a-f]{64}$", self.container or ""))


class Disclosure(Struct, frozen=True, omit_defaults=True, kw_only=True, forbid_unknown_fields=True):
    """The reason for which a finding was accepted."""

    code: str
    subject: str
    reason: str
    time: Time
    # A digest of what the locks recorded for the subject. When that changes, this lapses.
    bound_to: str
    # The finding's `found`: the hash on disk, for a finding about the data.
    found: str | None = None

    def __post_init__(self) -> None:
        refuse_overflow(self.time)


# --- What was taken from Git's history. It is a stored format: see docs/reference/receipts.md.


class Commit(Struct, frozen=True, forbid_unknown_fields=True):
    """A Git commit, with the time at which it was made."""

    id: str
    time: Time

    def __post_init__(self) -> None:
        refuse_overflow(self.time)


class Result(Struct, frozen=True, forbid_unknown_fields=True):
    """A lock entry in brief."""

    # See `Stage.fingerprint`.
    fingerprint: str
    outs: tuple[Entry, ...]


class Locking(Struct, frozen=True, omit_defaults=True, kw_only=True, forbid_unknown_fields=True):
    """Entries that have no receipt, and the commit that locked them if Git's history shows it."""

    FORMAT: ClassVar[int] = 2

    commit: Commit | None = None
    # Whether the entries were in the lock when our stage was added.
    adopted: bool = False
    results: tuple[Result, ...] = ()
