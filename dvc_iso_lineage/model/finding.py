"""Faults in a lineage or in an XML document, as data."""

import shlex
from enum import StrEnum

from msgspec import Struct, field, structs

from dvc_iso_lineage.model.receipt import Disclosure

# --- Faults in a lineage, as data.


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    # Shown, but fails no check.
    NOTE = "note"


class Kind(StrEnum):
    """What a finding is about. A stage and a file can have the same name."""

    STAGE = "stage"
    FILE = "file"


Subject = tuple[Kind, str]


# The table of findings. `audit/rules` has the rules that find them.
# A row gives the default severity, the kind of subject, and whether the finding is a break: one
# that cuts the trail from an output to its sources. The order of the rows shows in the XML.
class Code(StrEnum):
    NEVER_RUN = "never-run", Severity.ERROR, Kind.STAGE, False
    STALE_LOCK_ENTRY = "stale-lock-entry", Severity.WARNING, Kind.STAGE, False
    HASH_MISMATCH = "hash-mismatch", Severity.ERROR, Kind.FILE, True
    MISSING_FILE = "missing-file", Severity.WARNING, Kind.FILE, False
    STALE_INPUT = "stale-input", Severity.ERROR, Kind.STAGE, True
    UNDECLARED_SOURCE = "undeclared-source", Severity.WARNING, Kind.FILE, False
    UNRECORDED_CHANGE = "unrecorded-change", Severity.ERROR, Kind.STAGE, True
    DEFINITION_CHANGED = "definition-changed", Severity.ERROR, Kind.STAGE, False
    UNPINNED = "unpinned", Severity.WARNING, Kind.STAGE, False
    PATH_COLLISION = "path-collision", Severity.WARNING, Kind.FILE, False
    ORPHAN_OUTPUT = "orphan-output", Severity.ERROR, Kind.FILE, True
    IMPORT_MISMATCH = "import-mismatch", Severity.ERROR, Kind.FILE, True
    OUTDATED_XML = "outdated-xml", Severity.ERROR, Kind.FILE, False
    UNCOMMITTED_RECEIPT = "uncommitted-receipt", Severity.ERROR, Kind.FILE, False
    UNWITNESSED = "unwitnessed", Severity.WARNING, Kind.STAGE, False
    LAPSED_IMPORT = "lapsed-import", Severity.WARNING, Kind.FILE, False
    UNSURE_ORIGIN = "unsure-origin", Severity.WARNING, Kind.STAGE, False
    DELETED_EVIDENCE = "deleted-evidence", Severity.ERROR, Kind.FILE, False
    UNDECLARED_INPUT = "undeclared-input", Severity.WARNING, Kind.STAGE, False
    BEFORE_ADOPTION = "before-adoption", Severity.NOTE, Kind.FILE, False
    UNDECLARED_CODE = "undeclared-code", Severity.NOTE, Kind.STAGE, False
    UNKEPT_SOURCE = "unkept-source", Severity.WARNING, Kind.FILE, False

    severity: Severity
    kind: Kind
    is_break: bool

    def __new__(cls, value: str, severity: Severity, kind: Kind, is_break: bool) -> "Code":
        code = str.__new__(cls, value)
        code._value_, code.severity, code.kind, code.is_break = value, severity, kind, is_break
        return code


# The case of a `hash-mismatch` that `dvc checkout` ends.
OTHER_VERSION = "other_version"
_KINDS = {code.value: code.kind for code in Code}


def subject_of(remark: "Finding | NotChecked | Disclosure") -> Subject:
    """Return the kind and name of the stage or file that `remark` is about."""
    return _KINDS.get(remark.code, Kind.STAGE), remark.subject


class Command(Struct, frozen=True):
    """A command in a remedy. Its words are masked first and quoted after."""

    words: tuple[str, ...]

    def __str__(self) -> str:
        words = self.words
        if words[0] == "git" and any({*"*?["} & {*word} for word in words):
            words = ("git", "--literal-pathspecs", *words[1:])  # Git expands quoted ones itself.
        return f"`{shlex.join(words)}`"


Advice = tuple[str | Command, ...]


class Finding(Struct, frozen=True):
    """A fault in the lineage of one stage or file, with its remedy."""

    code: Code
    # A step's id or a path.
    subject: str
    message: str
    # What to do. A followed import stores it as plain text.
    advice: Advice | str = field(name="remedy")
    severity: Severity = Severity.WARNING
    # The step that it is shown on, and the files that it is about.
    step: str | None = None
    paths: tuple[str, ...] = ()
    # The file to point the user to: the subject itself, or its dvc.yaml if it is a stage.
    file: str | None = None
    # The hash of the file on disk, if the finding is based on it.
    found: str | None = None
    # Whether it is about a pin that the config requires.
    required: bool = False
    disclosure: Disclosure | None = None
    # Which of its rule's cases it is. With the code, this is the key of its sentences.
    case: str = "found"
    # Whether the data is not in doubt. It is then at most a warning, and no break.
    is_minor: bool = False
    # Whether the pipeline is only out of date, so that `dvc repro` ends it.
    needs_repro: bool = False

    @property
    def remedy(self) -> str:
        return self.advice if isinstance(self.advice, str) else "".join(map(str, self.advice))

    @property
    def commands(self) -> list[Command]:
        return [piece for piece in self.advice if isinstance(piece, Command)]

    def rated(self, severity: Severity) -> Severity:
        """Give the severity that it has where its code has this one."""
        if self.required:
            return Severity.ERROR
        return Severity.WARNING if self.is_minor and severity == Severity.ERROR else severity

    @property
    def is_break(self) -> bool:
        """Whether it cuts the trail from an output to its sources."""
        return self.code.is_break and not self.is_minor

    @property
    def is_grave(self) -> bool:
        """Whether to report the finding in full: it is an error, or a break of any severity."""
        return self.is_break or self.severity == Severity.ERROR


class UpstreamFinding(Finding, frozen=True, kw_only=True):
    """A finding of another repository. It is published, but is no part of this project's check."""

    # See `Repository.label`.
    label: str


class NotChecked(Struct, frozen=True):
    """A check that could not be made on one stage or file, with the reason."""

    code: Code
    subject: str
    reason: str


class Verdict(Struct, frozen=True):
    """The result of `check`: the findings, what could not be checked, and how much was."""

    findings: tuple[Finding, ...]
    not_checked: tuple[NotChecked, ...]
    steps: int
    files_verified: int
    # Without our stage, no run is watched, so a strict check cannot pass.
    has_stage: bool = True

    def standing(self, severity: Severity) -> list[Finding]:
        """List the findings of a severity that no disclosure covers."""
        return [f for f in self.findings if f.severity == severity and not f.disclosure]

    def count(self, severity: Severity) -> int:
        """Count the findings of a severity that no disclosure covers."""
        return len(self.standing(severity))

    def errors(self, needs_repro: bool) -> list[Finding]:
        """List the undisclosed errors that `dvc repro` ends, or those of a broken trail."""
        # Nothing is broken if a record is out of date, or a file was not added or checked out.
        clerical = (Code.OUTDATED_XML, Code.UNCOMMITTED_RECEIPT)
        real = (f for f in self.standing(Severity.ERROR) if f.case != OTHER_VERSION)
        standing = (f for f in real if f.needs_repro or f.code not in clerical)
        return [finding for finding in standing if finding.needs_repro == needs_repro]

    def strictly(self) -> "Verdict":
        """Undo the ratings that the config lowered. An auditor does not take the makers' word."""
        order = [*Severity].index
        findings = (
            structs.replace(f, severity=min(f.severity, f.rated(f.code.severity), key=order))
            for f in self.findings
        )
        return structs.replace(self, findings=(*sorted(findings, key=lambda f: order(f.severity)),))

    @property
    def has_break(self) -> bool:
        """Whether the trail is cut anywhere, even if that is disclosed."""
        return any(finding.is_break for finding in self.findings)

    def passes(self, strict: bool = False) -> bool:
        if not strict:
            return not self.count(Severity.ERROR)
        verdict = self.strictly()
        doubts = verdict.count(Severity.ERROR) + verdict.count(Severity.WARNING)
        return self.has_stage and not (doubts or self.not_checked)


# --- Faults in an XML document, as data.

# Hints for config keys whose value is not obvious, or that can be set and still fail a profile.
_VALUES = {
    "record.access": "`noLimitations`, or one of `INSPIRE_Directive_Article13_1a` to `1h`",
    "record.licence": (
        "the licence's name, `noConditionsApply` or `conditionsUnknown`, and set `access` too"
    ),
    "record.conformity": "`[{specification: inspire}]`, with `conforms: true` or `false` if known",
    "record.parties": "a list of `{organisation: ..., email: ..., role: ...}`",
    "record.themes": "a list of INSPIRE's themes, such as `[Land cover]`",
    "record.topics": "a list of ISO's topic categories, such as `[environment]`",
    "record.uri": "a URI that names the data, such as its DOI's URL",
}


class Problem(Struct, frozen=True):
    """One error or warning from validating an XML document."""

    # "xsd", one of our own names such as "empty-lineage", or a profile's official id.
    rule: str
    message: str
    # Unknown for a tree that was built in memory.
    line: int | None = None
    # The config key that fixes the problem, if we wrote the record.
    config_key: str | None = None

    @property
    def mending_value(self) -> str | None:
        return _VALUES.get(self.config_key or "")

    def __str__(self) -> str:
        value = f" to {self.mending_value}" if self.mending_value else ""
        remedy = f" Set `{self.config_key}` in the config{value}." if self.config_key else ""
        return f"[{self.rule}] {self.message}{remedy}"


class Validation(Struct, frozen=True, kw_only=True):
    """The result of validating one XML file, or one of several records in a file."""

    file: str
    # The checks that were completed. The result says nothing about any others.
    checked: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    # Shown, but they do not make the file invalid.
    warnings: tuple[Problem, ...] = ()
    # Why the file could not be validated, or why a requested check could not run.
    error: str | None = None
    # The record's own identifier, if it has one.
    identifier: str | None = None
    # The result for each record, if the file is a response with several. The fields above then
    # sum them up.
    records: tuple["Validation", ...] = ()

    @property
    def valid(self) -> bool:
        return not (self.problems or self.error)
