"""The bundled profiles, which ask more of a document than ISO's schemas do."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.problem import Problem
from dvc_iso_lineage.model.profile import PROFILES
from dvc_iso_lineage.validation import bundle, strict

if TYPE_CHECKING:
    from dvc_iso_lineage.validation.schematron import Rules


def path(name: str) -> Path:
    if name not in PROFILES:
        raise LineageError(f"There is no profile {name!r}. Choose from: {', '.join(PROFILES)}.")
    return bundle.PROFILES / PROFILES[name]


def judge(root: etree._Element, name: str) -> tuple[list[Problem], list[Problem]]:
    """Give a profile's own problems, and what it left unchecked. ISO's are in `document`."""
    if name == "strict":
        return strict.problems(root, bundle.schema(path(name))), []
    return _rules(path(name)).judge(root)


def problems(root: etree._Element, name: str) -> list[Problem]:
    return sorted(judge(root, name)[0], key=lambda problem: problem.line or 0)


@cache
def _rules(file: Path) -> Rules:
    # Imported late, because the import compiles five stylesheets that only a profile needs.
    from dvc_iso_lineage.validation.schematron import Rules

    return Rules(file)
