"""Elements. All text goes in through `tag`, so none of it can become markup."""

from lxml import etree

from dvc_iso_lineage.text.wording import visible

Element = etree._Element


def tag(name: str, /, *children: Element | str | None, **attributes: object) -> Element:
    """`name` may end in classes, as in "p.note". An attribute's `_` is written as `-`."""
    name, *classes = name.split(".")
    element = etree.Element(name, {"class": " ".join(filter(None, classes))} if classes else {})
    for key, value in attributes.items():
        if value is not None:
            element.set(key.replace("_", "-"), visible(str(value)))
    last = None
    for child in children:
        if isinstance(child, str) and last is None:
            element.text = (element.text or "") + visible(child)
        elif isinstance(child, str) and last is not None:
            last.tail = (last.tail or "") + visible(child)
        elif isinstance(child, Element):
            element.append(last := child)
    return element
