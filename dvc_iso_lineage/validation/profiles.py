"""The bundled profiles."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.dialect import PROFILES
from dvc_iso_lineage.model.finding import Problem
from dvc_iso_lineage.validation import bundle

if TYPE_CHECKING:
    from dvc_iso_lineage.validation.schematron import Rules

# --- Apply profiles/strict.xsd to a document's lineage, and name the rule behind each error.

_MESSAGES = {
    "strict-lineage": "The record has no lineage.",
    "strict-statement": "The lineage has no statement.",
    "strict-steps": "The lineage needs process steps, written out in full.",
    "strict-hash": "A source needs a citation whose first identifier is its hash.",
}


def _strict_problems(root: etree._Element, schema: etree.XMLSchema) -> list[Problem]:
    lineages = _dataset_lineages(root)
    failures = [] if lineages else [("strict-lineage", root.sourceline)]
    for lineage in lineages:
        schema.validate(lineage)
        failures += [
            (_rule(error.path or "", error.message), error.line or None)
            for error in schema.error_log
        ]
    return [Problem(rule, _MESSAGES[rule], line) for rule, line in failures]


def _dataset_lineages(root: etree._Element) -> list[etree._Element]:
    """List the lineages of the data as a whole, leaving out those of a repository or a tile."""
    every = list(root.iter("{*}LI_Lineage"))
    return [lineage for lineage in every if _scope(lineage) in ("dataset", "series")] or every


def _scope(lineage: etree._Element) -> str | None:
    # In ISO 19139 the scope is on the enclosing quality section. In 19115-3 it is on the lineage.
    holder = next(lineage.iterancestors("{*}DQ_DataQuality"), lineage)
    code = holder.find("{*}scope/*/{*}level/*")
    return "dataset" if code is None else code.get("codeListValue")


def _rule(path: str, message: str) -> str:
    if re.search(r"Expected is \( \S*\}statement \)", message):
        return "strict-statement"
    # Take the name from the message. With a default namespace, the path has only "*" for names.
    depth, name = path.count("/"), re.split(r"[}']", message)[2]
    if depth == 1 or name == "processStep":
        return "strict-steps"
    in_statement = name == "statement" or (depth == 3 and name in ("CharacterString", "Anchor"))
    return "strict-statement" if in_statement else "strict-hash"


# --- The bundled profiles, which ask more of a document than ISO's schemas do.


def path(name: str) -> Path:
    if name not in PROFILES:
        raise LineageError(f"There is no profile {name!r}. Choose from: {', '.join(PROFILES)}.")
    return bundle.PROFILES / PROFILES[name]


def judge(root: etree._Element, name: str) -> tuple[list[Problem], list[Problem]]:
    """Give a profile's own problems, and what it left unchecked. ISO's are in `document`."""
    if name == "strict":
        return _strict_problems(root, bundle.schema(path(name))), []
    return _rules(path(name)).judge(root)


def problems(root: etree._Element, name: str) -> list[Problem]:
    return sorted(judge(root, name)[0], key=lambda problem: problem.line or 0)


@cache
def _rules(file: Path) -> Rules:
    # Imported late, because the import compiles five stylesheets that only a profile needs.
    from dvc_iso_lineage.validation.schematron import Rules

    return Rules(file)
