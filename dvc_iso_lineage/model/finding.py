"""Faults in a lineage, as data."""

from enum import StrEnum

from msgspec import Struct

from dvc_iso_lineage.model.receipt import Disclosure


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    # Shown, but fails no check.
    NOTE = "note"


class Code(StrEnum):
    ORPHAN_OUTPUT = "orphan-output"
    HASH_MISMATCH = "hash-mismatch"
    STALE_INPUT = "stale-input"
    UNRECORDED_CHANGE = "unrecorded-change"
    DEFINITION_CHANGED = "definition-changed"
    NEVER_RUN = "never-run"
    OUTDATED_XML = "outdated-xml"
    UNDECLARED_SOURCE = "undeclared-source"
    PATH_COLLISION = "path-collision"
    UNPINNED = "unpinned"
    STALE_LOCK_ENTRY = "stale-lock-entry"
    MISSING_FILE = "missing-file"


# The findings that cut the trail from an output back to its sources.
BREAKS = frozenset(
    {Code.ORPHAN_OUTPUT, Code.HASH_MISMATCH, Code.STALE_INPUT, Code.UNRECORDED_CHANGE}
)
ERRORS = BREAKS | {Code.DEFINITION_CHANGED, Code.NEVER_RUN, Code.OUTDATED_XML}
# Their subject is a path; that of the others is a stage, which may have the same name.
ABOUT_FILES = frozenset(
    {
        Code.ORPHAN_OUTPUT,
        Code.HASH_MISMATCH,
        Code.OUTDATED_XML,
        Code.UNDECLARED_SOURCE,
        Code.PATH_COLLISION,
        Code.MISSING_FILE,
    }
)


class Finding(Struct, frozen=True):
    code: Code
    # A step's id or a path.
    subject: str
    message: str
    remedy: str
    severity: Severity = Severity.WARNING
    # The step that it is shown on, and the files that it is about.
    step: str | None = None
    paths: tuple[str, ...] = ()
    # Where to look: the subject, or the dvc.yaml of a subject that is a stage.
    file: str | None = None
    # The hash on disk, where that is the evidence.
    found: str | None = None
    # Whether it is about a pin that the config requires.
    required: bool = False
    disclosure: Disclosure | None = None

    @property
    def is_grave(self) -> bool:
        """Whether to spell it out. A break is, however the config rates it."""
        return self.code in BREAKS or self.severity == Severity.ERROR


class NotChecked(Struct, frozen=True):
    code: Code
    subject: str
    reason: str


class Verdict(Struct, frozen=True):
    findings: tuple[Finding, ...]
    not_checked: tuple[NotChecked, ...]
    steps: int
    files_verified: int

    def count(self, severity: Severity) -> int:
        """Count the findings of a severity that no disclosure covers."""
        return sum(f.severity == severity and not f.disclosure for f in self.findings)

    def passes(self, strict: bool = False) -> bool:
        doubts = self.count(Severity.WARNING) + len(self.not_checked)
        return not (self.count(Severity.ERROR) or (strict and doubts))
