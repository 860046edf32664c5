"""Build HTML elements. All text passes through `tag`, so it can never be read as markup."""

from lxml import etree

from dvc_iso_lineage.text.wording import visible

Element = etree._Element


def tag(name: str, /, *children: Element | str | None, **attributes: object) -> Element:
    """Build an element. `name` may end in classes ("p.note"). `_` in an attribute becomes `-`."""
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
