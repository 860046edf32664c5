"""Apply profiles/strict.xsd to a document's lineage, and name the rule behind each error."""

from __future__ import annotations

import re

from lxml import etree

from dvc_iso_lineage.model.problem import Problem
from dvc_iso_lineage.validation import lineages

_MESSAGES = {
    "strict-lineage": "The record has no lineage.",
    "strict-statement": "The lineage has no statement.",
    "strict-steps": "The lineage needs process steps, written out in full.",
    "strict-hash": "A source needs a citation whose first identifier is its hash.",
}


def problems(root: etree._Element, schema: etree.XMLSchema) -> list[Problem]:
    found = lineages.of_dataset(root)
    failures = [] if found else [("strict-lineage", root.sourceline)]
    for lineage in found:
        schema.validate(lineage)
        failures += [(_rule(e.path or "", e.message), e.line or None) for e in schema.error_log]
    return [Problem(rule, _MESSAGES[rule], line) for rule, line in failures]


def _rule(path: str, message: str) -> str:
    if re.search(r"Expected is \( \S*\}statement \)", message):
        return "strict-statement"
    # Take the name from the message. With a default namespace, the path has only "*" for names.
    depth, name = path.count("/"), re.split(r"[}']", message)[2]
    if depth == 1 or name == "processStep":
        return "strict-steps"
    in_statement = name == "statement" or (depth == 3 and name in ("CharacterString", "Anchor"))
    return "strict-statement" if in_statement else "strict-hash"
