"""Judge XML files, offline."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.model.problem import Problem, Validation
from dvc_iso_lineage.readers import xml
from dvc_iso_lineage.validation import bundle, document, profiles, schemafiles, userxsd

File = str | PathLike[str]


class _Check(NamedTuple):
    name: str
    # From a document's root to its problems and its warnings.
    run: Callable[[etree._Element], tuple[list[Problem], list[Problem]]]
    is_xsd: bool = False


def validate(
    files: File | Iterable[File],
    *,
    profiles: Sequence[str] = (),
    schemas: Sequence[File] = (),
) -> list[Validation]:
    """Judge each file by ISO's schemas, then by bundled profiles and by schemas of your own.

    A file that cannot be judged gets an `error`, and does not stop the rest. A schema that cannot
    be run raises `LineageError`.
    """
    checks = [_profile(name) for name in dict.fromkeys(profiles)]
    checks += [_schema(Path(schema)) for schema in schemas]
    # A catalogue's XSD may allow what ISO's does not, such as a root of its own. Then it decides.
    iso_decides = bool(profiles) or not any(check.is_xsd for check in checks)
    paths = [files] if isinstance(files, str | PathLike) else files
    return [_validate(Path(path), checks, iso_decides) for path in paths]


def schema_paths() -> dict[str, Path]:
    """Give the bundled file of each edition and profile, for other tools to run."""
    editions = {name: bundle.path(name) for name in bundle.EDITIONS}
    return editions | {name: profiles.path(name) for name in profiles.NAMES}


def _profile(name: str) -> _Check:
    profiles.path(name)  # Refuse a misspelt name once, not for each file.
    return _Check(name, lambda root: (profiles.problems(root, name), []))


def _schema(path: Path) -> _Check:
    from dvc_iso_lineage.validation import schematron

    tag = schemafiles.read(path).tag
    if tag == f"{userxsd.XS}schema":
        check = userxsd.load(path)
        return _Check(path.name, lambda root: (check(root), []), is_xsd=True)
    if tag == f"{schematron.SCH}schema":
        return _Check(path.name, schematron.Rules(path).judge)
    cause = f"is neither an XSD nor ISO Schematron: its root is {tag!s}"
    raise InputError(str(path), cause, "Give one of those to --schema.")


def _validate(path: Path, checks: list[_Check], iso_decides: bool) -> Validation:
    try:
        root = xml.parse(xml.read(path), str(path)).getroot()
    except InputError as error:
        return Validation(file=str(path), error=str(error))
    checked, errors = [], []
    problems, warnings = document.beyond_schema(root), document.warnings(root)
    try:
        against_iso = document.against_schema(root)
    except bundle.UnsupportedRootError as error:
        if iso_decides:
            return Validation(file=str(path), error=f"{path}: {error}")
    else:
        (problems if iso_decides else warnings).extend(against_iso)
        if iso_decides or not against_iso:
            checked.append(f"ISO {bundle.edition(root)}")
    for check in checks:
        try:
            failed, advised = check.run(root)
        except LineageError as error:
            errors.append(str(error))
        else:
            checked.append(check.name)
            problems += failed
            warnings += advised
    return Validation(
        file=str(path),
        checked=tuple(checked),
        problems=tuple(sorted(problems, key=lambda problem: problem.line or 0)),
        warnings=tuple(sorted(warnings, key=lambda problem: problem.line or 0)),
        error=f"{path}: {' '.join(errors)}" if errors else None,
    )
