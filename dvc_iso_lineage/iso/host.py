"""Find our way in an existing record, and edit it."""

from collections.abc import Collection
from datetime import UTC, datetime

from lxml import etree
from lxml.etree import _Element as Element

from dvc_iso_lineage.iso import dialects, encode
from dvc_iso_lineage.iso.dialects.table import Table
from dvc_iso_lineage.iso.encode import CodeListValue, Node
from dvc_iso_lineage.iso.namespaces import XLINK
from dvc_iso_lineage.text import wording

# --- Insert and remove elements in an existing document, following its indentation.


def name(element: Element) -> str:
    return etree.QName(element).localname


def insert(parent: Element, new: Element, after: Collection[str]) -> None:
    """Put an element after the last child with one of these names, indented as the record is."""
    last = next(
        (sibling for sibling in parent.iterchildren("*", reversed=True) if name(sibling) in after),
        None,
    )
    insert_after(parent, last, new)


def insert_after(parent: Element, previous: Element | None, new: Element) -> None:
    root = parent.getroottree().getroot()
    _, is_indented, unit = (root.text or "").rpartition("\n")
    depth, indent = len([*parent.iterancestors()]) + 1, ""
    if is_indented:
        etree.indent(new, unit, level=depth)
        indent = "\n" + unit * depth
    if previous is None:
        new.tail, parent.text = parent.text or indent.removesuffix(unit), indent
        parent.insert(0, new)
    else:
        gap, previous.tail = previous.tail, indent
        previous.addnext(new)
        previous.tail, new.tail = indent, gap


def remove(parent: Element, old: Element) -> None:
    """Undo `insert`, down to the white space."""
    if (previous := old.getprevious()) is None:
        parent.text = (parent.text or "").strip() + (old.tail or "")
    else:
        previous.tail = (previous.tail or "").strip() + (old.tail or "")
    old.clear()  # Otherwise lxml redeclares the namespaces of everything inside it.
    parent.remove(old)


# --- Find an existing record's dialect, the place for its lineage, its identifier and its date.

_TABLES = {root: table for tables in dialects.every() for root, table in tables.hosts.items()}
BEFORE_DATE = frozenset(
    """fileIdentifier language characterSet parentIdentifier hierarchyLevel hierarchyLevelName
    contact""".split()
)
# The children of a record that come before its lineage, in either standard.
_BEFORE = BEFORE_DATE | frozenset(
    """dateStamp metadataStandardName metadataStandardVersion dataSetURI locale
    metadataIdentifier defaultLocale parentMetadata metadataScope dateInfo metadataStandard
    metadataProfile alternativeMetadataReference otherLocale metadataLinkage
    spatialRepresentationInfo referenceSystemInfo metadataExtensionInfo identificationInfo
    contentInfo distributionInfo""".split()
)
_UPDATES = ("revision", "lastUpdate", "lastRevision")
HREF = f"{{{XLINK}}}href"
NIL = frozenset({"nilReason", "nil"})


class HostError(ValueError):
    """The record cannot be merged into. The arguments are a cause, a remedy and a line number."""


def table(root: Element) -> Table:
    if root.tag not in _TABLES:
        qualified = etree.QName(root)
        raise HostError(
            f"has the root {qualified.localname} (namespace {qualified.namespace or 'none'}), "
            "which is not supported",
            "Give an MD_Metadata or MI_Metadata of ISO 19139, 19115-2 or 19115-3 (mdb 1 or 2).",
            root.sourceline,
        )
    return _TABLES[str(root.tag)]


def new(root: Element, name: str) -> Element:
    """Make an element that will take the record's own prefix once it is in the record."""
    prefix, _, local = name.partition(":")
    namespace = table(root).namespaces[prefix]
    return etree.Element(f"{{{namespace}}}{local}", nsmap={prefix: namespace})


def made(root: Element, node: Node) -> Element:
    """Encode a node in the record's dialect."""
    element = encode.encode(node, table(root))
    etree.cleanup_namespaces(element)
    return element


def is_part_3(root: Element) -> bool:
    return "mdb" in table(root).namespaces


def unset(element: Element, names: frozenset[str]) -> None:
    for key in [key for key in element.attrib if etree.QName(key).localname in names]:
        del element.attrib[key]


def lineage(root: Element, replace: bool) -> Element:
    """Return the LI_Lineage of the resource as a whole. Add one if there is none."""
    level = _code(root.find("{*}hierarchyLevel/*")) or _code(root.find("{*}metadataScope/*/*/*"))
    level = level or "dataset"
    holder = _in_part_3(root, level) if is_part_3(root) else _in_quality(root, level)
    if (existing := holder.find("{*}LI_Lineage")) is not None:
        return existing
    if (holder.get(HREF) or holder.get("uuidref")) and not replace:
        cause = "has its lineage in another document, and has room for only one"
        raise HostError(
            cause, "Copy that lineage in, or drop it with --replace.", holder.sourceline
        )
    unset(holder, NIL | {"href", "uuidref"})
    empty = made(root, Node("Lineage", {"level": CodeListValue("MD_ScopeCode", level)}))
    insert(holder, empty, ())
    return empty


def _code(element: Element | None) -> str:
    return "" if element is None else (element.get("codeListValue") or element.text or "").strip()


def _by_scope(blocks: list[Element], level: str) -> Element | None:
    """Choose by scope, not position: a block about a repository or a tile may come first."""
    for wanted in (level, "dataset", "series", ""):
        fitting = [b for b in blocks if _code(b.find("{*}scope/*/{*}level/*")) == wanted]
        if fitting:
            return min(fitting, key=lambda block: block.find(".//{*}statement") is None)
    return None


def _in_part_3(root: Element, level: str) -> Element:
    chosen = _by_scope(root.findall("{*}resourceLineage/{*}LI_Lineage"), level)
    holder = None if chosen is None else chosen.getparent()
    if holder is None:
        holder = new(root, "mdb:resourceLineage")
        insert(root, holder, _BEFORE | {"dataQualityInfo"})
    return holder


def _in_quality(root: Element, level: str) -> Element:
    quality = _by_scope(root.findall("{*}dataQualityInfo/{*}DQ_DataQuality"), level)
    if quality is None:
        quality = made(root, Node("Quality", {"level": CodeListValue("MD_ScopeCode", level)}))
        block = new(root, "gmd:dataQualityInfo")
        block.append(quality)
        insert(root, block, _BEFORE)  # GEMINI looks for the lineage in the first block.
    holder = quality.find("{*}lineage")
    if holder is None:
        holder = new(root, "gmd:lineage")
        insert(quality, holder, ("scope", "report"))
    return holder


def identifier(root: Element) -> str:
    text = root.findtext("{*}fileIdentifier/*")
    return (text or root.findtext("{*}metadataIdentifier/*/{*}code/*") or "").strip()


def date(root: Element) -> datetime | None:
    """Return the time of the record's last change, or None if it cannot be read."""
    holders = root.findall("{*}dateStamp") + _dates(root, *_UPDATES, "creation")
    return max(filter(None, map(_time, holders)), default=None)


def move_date(root: Element, time: datetime) -> bool:
    """Move the record's date forward to `time`, never back. Return False if it is unreadable."""
    if not is_part_3(root):
        if (stamp := root.find("{*}dateStamp")) is None:
            insert(root, stamp := new(root, "gmd:dateStamp"), BEFORE_DATE)
        return _move(root, stamp, time)
    if updates := _dates(root, *_UPDATES):
        return _move(root, max(updates, key=lambda update: _time(update) or time), time)
    if not any((_time(date) or time) > time for date in _dates(root, "creation")):
        holder = new(root, "mdb:dateInfo")
        holder.append(made(root, encode.dated(wording.moment(time), "revision")))
        insert(root, holder, ("contact", "dateInfo"))
    return True


def _dates(root: Element, *kinds: str) -> list[Element]:
    """List the dates of an ISO 19115-3 record that are of these kinds, one kind after another."""
    return [
        holder
        for kind in kinds
        for date in root.iterfind("{*}dateInfo/{*}CI_Date")
        if _code(date.find("{*}dateType/*")) == kind
        for holder in date.iterfind("{*}date")
    ]


def _move(root: Element, holder: Element, time: datetime) -> bool:
    before, value = _time(holder), holder.find("*")
    if before is None and _text(holder):
        return False
    if before is None or before < time.replace(microsecond=0):
        fresh = new(root, "gco:DateTime")
        if value is None:
            unset(holder, NIL)
            insert(holder, value := fresh, ())
        value.tag, value.text = fresh.tag, wording.moment(time)
        unset(value, NIL)
        for comment in value:
            comment.tail = None
    return True


def _text(holder: Element) -> str:
    return str(holder.xpath("normalize-space()"))


def _time(holder: Element) -> datetime | None:
    text = _text(holder)
    # A gco:Date can be a year or a month, and can have a zone.
    day = f"{text.removesuffix('Z')}-01-01"[:10]
    try:
        moment = datetime.fromisoformat(text if "T" in text else day)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
