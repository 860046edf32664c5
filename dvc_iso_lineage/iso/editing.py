"""Insert and remove elements in an existing document, following its indentation."""

from collections.abc import Collection

from lxml import etree
from lxml.etree import _Element as Element


def name(element: Element) -> str:
    return etree.QName(element).localname


def insert(parent: Element, new: Element, after: Collection[str]) -> None:
    """Put an element after the last child with one of these names, indented as the record is."""
    last = next((e for e in parent.iterchildren("*", reversed=True) if name(e) in after), None)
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
