"""Faults in an XML document, as data."""

from msgspec import Struct


class Problem(Struct, frozen=True):
    # "xsd", one of our own names such as "empty-lineage", or a profile's official id.
    rule: str
    message: str
    # Unknown for a tree that was built in memory.
    line: int | None = None
    # The key of the config that mends it, in a record that we wrote.
    config_key: str | None = None

    def __str__(self) -> str:
        remedy = f" Set `{self.config_key}` in the config." if self.config_key else ""
        return f"[{self.rule}] {self.message}{remedy}"


class Validation(Struct, frozen=True, kw_only=True):
    """What was found in one file."""

    file: str
    # The checks that ran to their end. Nothing is claimed about any other.
    checked: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    # Shown, but they do not make the file invalid.
    warnings: tuple[Problem, ...] = ()
    # Why the file, or one of the checks asked for, could not be judged.
    error: str | None = None

    @property
    def valid(self) -> bool:
        return not (self.problems or self.error)
