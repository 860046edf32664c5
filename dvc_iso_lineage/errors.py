"""An exception means that the work could not be done. A broken lineage is a finding instead."""

from collections.abc import Iterator
from contextlib import contextmanager


class LineageError(Exception):
    """The base of every error. Its message gives the place, the cause and the remedy."""


class InputError(LineageError):
    """A file cannot be read as what it should be."""

    def __init__(self, file: str, cause: str, remedy: str, line: int | None = None) -> None:
        place = f"{file}:{line}" if line else file
        super().__init__(f"{place}: {cause.rstrip('.')}. {remedy}")


class RejectedError(LineageError):
    """A record was refused, by a profile or by a catalogue. This one counts as a problem found."""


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
