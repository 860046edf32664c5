"""What the commands other than `check` and `diff` return."""

from typing import Literal, NamedTuple

from msgspec import Struct

from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.edition import Release
from dvc_iso_lineage.model.finding import Finding, Validation, Verdict
from dvc_iso_lineage.model.lineage import LinkStatus, Source, Step

# --- The tree that leads from a file or a run back to its sources.


class Branch(Struct, frozen=True):
    """A node of the tree: a file or a step. Its children follow it, one level deeper."""

    depth: int
    entry: Entry | None = None
    step: Step | None = None
    source: Source | None = None
    findings: tuple[Finding, ...] = ()
    # Whether the trail stops here, at a break.
    stops: bool = False
    # True for a step that was already shown in full earlier in the tree.
    repeated: bool = False
    # Whether the commit in which the step was locked has all its software, as the step used it.
    has_code: bool = False


class Trace(Struct, frozen=True):
    """The result of `trace`: the tree of files and steps in depth-first order, and a conclusion."""

    branches: tuple[Branch, ...]
    # A one-sentence summary that can be given to a verifier.
    conclusion: str
    # True if the trail has no breaks, or all of them are disclosed, also past where it stops.
    accounted_for: bool


# --- What `backfill`, `follow` and `publish` return.


class Backfill(NamedTuple):
    """The result of `backfill`: whether rerunning a stage reproduced its outputs."""

    stage: str
    # Why the stage was not reproduced. Empty if it was.
    differences: list[str]
    changed_files: list[str]
    # False if the stage has no lock entry, because it was defined after its outputs were made.
    is_locked: bool


class Followed(Struct, frozen=True):
    """What `follow` stored for one import."""

    path: str
    # The steps and the repositories that are upstream of it.
    steps: int
    repositories: int
    # Whether the import has the hash that its repository records.
    status: LinkStatus
    # The breaks upstream that nobody there has disclosed.
    breaks: int


class Following(Struct, frozen=True):
    """The result of `follow`."""

    imports: tuple[Followed, ...]
    # A message for each repository that could not be read.
    failures: tuple[str, ...]
    changed_files: tuple[str, ...]


class Publication(Struct, frozen=True, kw_only=True):
    """The result of `publish`: the checks made on a record, and what the catalogue did with it."""

    # The catalogue's address, without its query.
    catalogue: str
    identifier: str
    validation: Validation
    # None if validation failed first.
    verdict: Verdict | None = None
    # What the catalogue said it did. None if nothing was stored, as in a dry run.
    action: Literal["inserted", "updated"] | None = None
    # The title of the record that an update replaced, if it differs from the new title.
    replaced_title: str | None = None
    # Why the record was not sent, or is not in the catalogue as it was sent.
    failure: str | None = None
    # The identifiers of the earlier editions' records that were marked as superseded.
    superseded: tuple[str, ...] = ()


# --- What `release`, `verify` and `replay` return.


class Released(Struct, frozen=True):
    """The result of `release`."""

    title: str
    release: Release
    verdict: Verdict
    # The files of the project that changed, and that are to be committed.
    changed_files: tuple[str, ...]


class Verification(Struct, frozen=True, kw_only=True):
    """The result of `verify`."""

    # What is wrong with the signature or the files. If anything is, the bag is not believed, and
    # the fields from `title` on are empty.
    faults: tuple[str, ...]
    # An accident that would explain those faults.
    likely_cause: str | None = None
    is_signed: bool
    # Who signed it. None if that was not checked, or if the check failed.
    signer: str | None = None
    title: str = ""
    release: Release | None = None
    # The commit of the bag's record and lineage, if that is not the edition's own.
    rewritten_from: str | None = None
    files: int = 0
    # The results that are parts of directories, for which the lineage has no hash of their own.
    not_compared: tuple[str, ...] = ()
    # What `check` found when the release was made, at the default severities or above.
    verdict: Verdict | None = None

    @property
    def passed(self) -> bool:
        return bool(not self.faults and self.verdict and self.verdict.passes())


class Replay(Struct, frozen=True):
    """The result of `replay`."""

    # The steps that gave their recorded bytes, in the order in which they ran.
    reproduced: tuple[str, ...]
    # The first step that did not, and how it differs. Nothing was run after it.
    failed: str | None = None
    differences: tuple[str, ...] = ()
