"""Faults in an XML document, as data."""

from msgspec import Struct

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
    """The result of validating one XML file."""

    file: str
    # The checks that were completed. The result says nothing about any others.
    checked: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    # Shown, but they do not make the file invalid.
    warnings: tuple[Problem, ...] = ()
    # Why the file could not be validated, or why a requested check could not run.
    error: str | None = None

    @property
    def valid(self) -> bool:
        return not (self.problems or self.error)
