"""Check that a record can be published, and that the catalogue kept its lineage."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest
from urllib.parse import unquote

from lxml import etree

from dvc_iso_lineage.errors import RejectedError
from dvc_iso_lineage.iso import generated, host
from dvc_iso_lineage.model.finding import Problem

# The attributes to compare. Catalogues rewrite others, such as `codeList`, with the same meaning.
_MEANINGFUL = {"id", "href", "uuidref", "codeListValue", "nilReason"}
_CITATION = "{*}identificationInfo/*/{*}citation/*"


class DialectRejectedError(RejectedError):
    """A catalogue does not serve the record's dialect, although it might store the record."""


def title(record: etree._Element) -> str:
    return " ".join(record.findtext(f"{_CITATION}/{{*}}title/*", "").split())


def is_same_dataset(one: etree._Element, other: etree._Element) -> bool:
    """Say whether two records share their title, or an identifier of the data."""
    return title(one) == title(other) or bool(_uris(one) & _uris(other))


def _uris(record: etree._Element) -> set[str]:
    codes = record.iterfind(f"{_CITATION}/{{*}}identifier/*/{{*}}code/*")
    anchors = (text for code in codes for text in (code.text, code.get(host.HREF)))
    return {text.strip() for text in anchors if text} - {""}


def edition(record: etree._Element) -> str:
    return " ".join(record.findtext(f"{_CITATION}/{{*}}edition/*", "").split())


def dois(record: etree._Element) -> set[str]:
    """Give the data's DOIs, however they are spelled."""
    matches = (re.search(r"\b10\.\d{4,9}/\S+", unquote(uri).lower()) for uri in _uris(record))
    return {match[0] for match in matches if match}


def hashes(record: etree._Element) -> set[str]:
    """Give the MD5s in the steps and sources that we wrote into a record."""
    told = (generated.text(part, "description") for part in generated.elements(record).values())
    return {*re.findall(r"\b[0-9a-f]{32}\b(?:\.dir)?", " ".join(told))}


def unpublishable(root: etree._Element) -> Iterator[Problem]:
    line = root.sourceline
    if etree.QName(root).localname not in ("MD_Metadata", "MI_Metadata"):
        message = "A catalogue takes only a whole record. Write one with `dvc-iso-lineage record`."
        yield Problem("not-a-record", message, line)
        return
    if not host.identifier(root):
        message = "The record has no identifier, by which to find or update it."
        yield Problem("no-identifier", message, line, "record.identifier")
    if root.find(".//{*}LI_Lineage") is None:
        message = "The record has no lineage. Add it with `dvc-iso-lineage record --into`."
        yield Problem("no-lineage", message, line)


def lineage_lost(sent: etree._Element, stored: etree._Element) -> str | None:
    """Say how the catalogue's copy of the lineage differs, if it does."""
    if stored.find(".//{*}LI_Lineage") is None:
        return "The catalogue stored the record, but returns it without its lineage."
    for ours, theirs in zip_longest(_elements(sent), _elements(stored)):
        if ours is None:
            return "The catalogue returns the record with more in its lineage than was sent."
        if theirs is None or _meaning(ours) != _meaning(theirs):
            return (
                "The catalogue returns the record with another lineage. It differs from the "
                f"{etree.QName(ours).localname} on line {ours.sourceline} onward."
            )
    return None


def _elements(record: etree._Element) -> Iterator[etree._Element]:
    every = (element for lineage in record.iter("{*}LI_Lineage") for element in lineage.iter("*"))
    return filter(_tells_more, every)


def _tells_more(element: etree._Element) -> bool:
    """GeoNetwork gives each text a copy in the main language, and may add empty translations."""
    name = etree.QName(element).localname
    if name != "LocalisedCharacterString":
        return name not in ("PT_FreeText", "textGroup")
    words = (element.text or "").split()
    return bool(words) and words != element.xpath("string(../../../*[1])").split()


def _meaning(element: etree._Element) -> tuple[str, dict[str, str], list[str]]:
    given = {etree.QName(name).localname: value for name, value in element.items()}
    attributes = {name: value for name, value in given.items() if name in _MEANINGFUL}
    # A code's text is only a label.
    words = [] if "codeListValue" in attributes else (element.text or "").split()
    return etree.QName(element).localname, attributes, words
