"""What was released of a dataset. It is a stored format: see docs/releases.md."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from dvc_iso_lineage.model.content import Entry, Values
from dvc_iso_lineage.model.receipt import Time, refuse_overflow


class Edition(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One set of a dataset's bytes, under a name."""

    name: str
    # The dataset's key under `records`, and the identifier that the project gave it at the time.
    dataset: str = ""
    dataset_identifier: str
    # Those of this edition's own record, and of the data.
    identifier: str
    uri: str | None = None
    time: Time
    commit: str
    # A part of a directory output has the hash of that directory.
    results: tuple[Entry, ...]
    # The values of those results that are metrics, and that Git holds.
    metrics: Values = {}
    # The identifier of the edition before it.
    revises: str | None = None
    reason: str | None = None
    approved_by: str | None = None

    def __post_init__(self) -> None:
        refuse_overflow(self.time)

    def follows(self, other: "Edition") -> bool:
        """Whether it is a newer edition of the same dataset, which may have been renamed."""
        is_same = (
            self.dataset == other.dataset or self.dataset_identifier == other.dataset_identifier
        )
        return self.revises == other.identifier or (is_same and self.time > other.time)


class Release(NamedTuple):
    """An edition, with the one that it revises and the one that supersedes it."""

    edition: Edition
    earlier: Edition | None = None
    later: Edition | None = None

    @classmethod
    def among(cls, editions: Sequence[Edition], edition: Edition) -> "Release":
        earlier = (other for other in editions if other.identifier == edition.revises)
        # Two branches may each have revised one edition. The newer then supersedes the older.
        later = [other for other in editions if other.follows(edition)]
        revising = (other for other in later if other.revises == edition.identifier)
        return cls(edition, next(earlier, None), next(revising, later[0] if later else None))
