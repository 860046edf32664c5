"""Run an XSD, and put libxml2's errors in plain words."""

from __future__ import annotations

import re

from lxml import etree

from dvc_iso_lineage.model.problem import Problem

_NAMESPACE = re.compile(r"\{((?:https?://|urn:)[^{}\s]*)\}(?=[\w*])")
_ELEMENT = r"Element '(?P<element>[^']+)'"
_WORDING = [
    (
        r": This element is not expected\. Expected is (?:one of )?\( (.*) \)\.",
        r"\1 is not allowed here. Expected: \2.",
    ),
    (r": This element is not expected\.", r"\1 is not allowed here."),
    (
        r": Missing child element\(s\)\. Expected is (?:one of )?\( (.*) \)\.",
        r"\1 ends too soon. Expected next: \2.",
    ),
    (r": The attribute '(.*)' is required but missing\.", r"\1 needs the attribute \2."),
    (
        r", attribute '(.*?)': The attribute .* not allowed\.",
        r"\1 cannot have the attribute \2.",
    ),
    (r": Character content other than .*", r"\1 holds text, but may hold only elements."),
    (r": No matching global declaration .*", r"The schema does not declare \1 as a root."),
    (
        r", attribute '(.*?)': ('.*') is not a valid value of the atomic type 'xs:ID'\.",
        r"\1 has the \2 \3, which is used twice or is not an XML name.",
    ),
    (
        r": ('.*') is not a valid value of the \w+ type '(.*)'\.",
        r"\1 holds \2, which is not a valid \3.",
    ),
    (
        r": \[facet 'enumeration'\] The value ('.*') is not an element of the set \{(.*)\}\.",
        r"\1 holds \2, which is not one of \3.",
    ),
    (r", attribute '(.*?)': (?:\[facet '\w+'\] )?(.*)", r"\1, attribute \2: \3"),
    (r": (?:\[facet '\w+'\] )?(.*)", r"\1: \2"),
]


def problems(root: etree._Element, schema: etree.XMLSchema, rule: str) -> list[Problem]:
    if schema.validate(root):
        return []
    return [
        Problem(rule, _reword(with_prefixes(error.message, root)), error.line or None)
        for error in schema.error_log.filter_from_errors()
    ]


def with_prefixes(message: str, root: etree._Element) -> str:
    """Replace each {namespace} with the document's prefix for it, or else the customary one."""
    declared = {namespace: prefix for prefix, namespace in root.nsmap.items() if prefix}

    def prefix(match: re.Match[str]) -> str:
        namespace = match[1]
        if namespace in declared:
            return f"{declared[namespace]}:"
        customary = re.search(r"/([a-z]\w+)[/\d.]*$", namespace)
        # An element in the wrong edition's namespace must not look like the one that is expected.
        return f"{customary[1]}:" if customary and customary[1] not in root.nsmap else match[0]

    return _NAMESPACE.sub(prefix, message)


def _reword(message: str) -> str:
    for pattern, wording in _WORDING:
        if match := re.fullmatch(_ELEMENT + pattern, message.strip(), re.DOTALL):
            message = match.expand(wording)
            break
    return " ".join(message.split())
