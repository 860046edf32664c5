"""What was written down when it was true. These are stored formats: see docs/receipts.md."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from dvc_iso_lineage.model.content import Entry, Values

Time = Annotated[datetime, Meta(tz=True)]


class Basis(StrEnum):
    MEASURED = "measured"
    OBSERVED = "observed"
    REPRODUCED = "reproduced"


class Receipt(Struct, frozen=True, omit_defaults=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    basis: Basis
    stage: str
    # See `Stage.signature`. It ties the receipt to a lock entry although the text is masked.
    signature: str
    # The end of a run, or the moment of an observation.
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
    # What HEAD's lock held for the same command, inputs and parameters, if that differed.
    replaced: tuple[Entry, ...] = ()
    metrics: Values = {}

    @property
    def failed(self) -> bool:
        return bool(self.exit_status)

    @property
    def code_version(self) -> str | None:
        return f"{self.commit}-dirty" if self.commit and self.uncommitted else self.commit


class Disclosure(Struct, frozen=True, omit_defaults=True, kw_only=True, forbid_unknown_fields=True):
    code: str
    subject: str
    reason: str
    time: Time
    # A digest of what the locks recorded for the subject. When that changes, this lapses.
    bound_to: str
    # The finding's `found`: the hash on disk, for a finding about the data.
    found: str | None = None
