"""What was taken from Git's history. It is a stored format: see docs/reference/receipts.md."""

from typing import ClassVar

from msgspec import Struct

from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.receipt import Time, refuse_overflow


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
