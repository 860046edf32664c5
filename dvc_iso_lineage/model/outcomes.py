"""What `backfill` and `publish` return."""

from typing import Literal, NamedTuple

from msgspec import Struct

from dvc_iso_lineage.model.finding import Verdict
from dvc_iso_lineage.model.problem import Validation


class Backfill(NamedTuple):
    stage: str
    # Why the stage was not reproduced. With none, it was.
    differences: list[str]
    changed_files: list[str]
    # False for a stage that was defined after the fact.
    is_locked: bool


class Publication(Struct, frozen=True, kw_only=True):
    # The catalogue's address, without its query.
    catalogue: str
    identifier: str
    validation: Validation
    # None if validation failed first.
    verdict: Verdict | None = None
    # What the catalogue said it did. None for a dry run too.
    action: Literal["inserted", "updated"] | None = None
    # The title of the record that an update replaced, if it was another.
    replaced_title: str | None = None
    # Why the record was not sent, or is not in the catalogue as it was sent.
    failure: str | None = None
