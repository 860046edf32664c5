"""Accept the arguments of library functions in the forms that Python programmers pass."""

import os
from collections.abc import Iterable

from dvc_iso_lineage.errors import ArgumentError, LineageError
from dvc_iso_lineage.model.dialect import Dialect

Name = str | os.PathLike[str]
# One name, or any number of them.
Names = Name | Iterable[Name]


def one(given: Name) -> str:
    if not isinstance(given, str | os.PathLike):
        raise ArgumentError(f"Give a name or a path, not {type(given).__name__}.")
    return os.fspath(given)


def several(given: Names) -> list[str]:
    """Make a list of names. A lone `str` is one name, although Python could iterate over it."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | os.PathLike)
    return [*map(one, given)] if is_many else [one(given)]  # type: ignore[arg-type]


def dialect(name: str | None) -> Dialect | None:
    if name and name not in list(Dialect):
        raise LineageError(f"`{name}` is not a dialect. Use one of: {', '.join(Dialect)}.")
    return Dialect(name) if name else None
