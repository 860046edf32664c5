"""An exception means that the work could not be done. A broken lineage is a finding instead."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

# Warnings, and what a command has done, go here.
log = logging.getLogger("dvc_iso_lineage")


class LineageError(Exception):
    """The base of every error. Its message gives the place, the cause and the remedy."""


class InputError(LineageError):
    """A file cannot be read as what it should be.

    Attributes:
        file: The file's path.
        cause: What is wrong, in words that follow the file's name.
        remedy: What to do about it.
        line: The line of the fault, or None if it is not known.
    """

    def __init__(self, file: str, cause: str, remedy: str, line: int | None = None) -> None:
        # The fields live in `args`, because that is what Python pickles and what we mask.
        super().__init__(file, cause, remedy, line)

    @property
    def file(self) -> str:
        return str(self.args[0])

    @property
    def cause(self) -> str:
        return str(self.args[1])

    @property
    def remedy(self) -> str:
        return str(self.args[2])

    @property
    def line(self) -> int | None:
        return int(self.args[3]) if self.args[3] else None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.cause.rstrip('.')}. {self.remedy}"


class RejectedError(LineageError):
    """A profile or a catalogue refused a record. The command line exits with 1 for this error."""


class GitError(LineageError):
    """Git refused to answer. The message gives Git's own reason."""


class ArgumentError(LineageError, TypeError):
    """A library function was called with an argument of the wrong kind."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise LineageError(
            f"This needs {error.name}, from the extra `{extra}`. "
            f"Install it with: pip install 'dvc-iso-lineage[{extra}]'"
        ) from error


@contextmanager
def needs_unicode() -> Iterator[None]:
    """Name a character that cannot be written, but not the text around it, which may be secret."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise LineageError(
            f"An argument, a name or a value holds {error.object[error.start]!a}, which cannot be "
            f"written as {error.encoding}. Type it again as UTF-8 text."
        ) from None
