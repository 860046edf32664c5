"""Small edits to a good record. A path such as "citation//title" finds its first match."""

import re
from copy import deepcopy
from pathlib import Path

from lxml import etree

RECORD = Path(__file__).with_name("record.xml")
NAMESPACES = {
    None: "http://www.isotc211.org/2005/gmd",
    "gco": "http://www.isotc211.org/2005/gco",
    "gmi": "http://www.isotc211.org/2005/gmi",
    "gml": "http://www.opengis.net/gml/3.2",
    "gmx": "http://www.isotc211.org/2005/gmx",
    "srv": "http://www.isotc211.org/2005/srv",
    "xlink": "http://www.w3.org/1999/xlink",
}


def record(*edits):
    """Return the root of the edited record, as it would be read from a file."""
    root = etree.parse(RECORD).getroot()
    for edit in edits:
        edit(root)
    return etree.fromstring(etree.tostring(root))


def lineage(*edits):
    return etree.fromstring(etree.tostring(find(record(*edits), "LI_Lineage")))


def save(root, path):
    path.write_bytes(etree.tostring(root))
    return str(path)


def find(root, path):
    element = root.find(".//" + re.sub(r"(^|/)(?=[A-Za-z])", r"\1{*}", path))
    assert element is not None, path
    return element


def fragment(text):
    declared = " ".join(f'xmlns{f":{k}" if k else ""}="{v}"' for k, v in NAMESPACES.items())
    return list(etree.fromstring(f"<all {declared}>{text}</all>"))


def drop(path):
    return lambda root: find(root, path).getparent().remove(find(root, path))


def twice(path):
    return lambda root: find(root, path).addnext(deepcopy(find(root, path)))


def after(path, text):
    def edit(root):
        for element in reversed(fragment(text)):
            find(root, path).addnext(element)

    return edit


def fill(path, text):
    def edit(root):
        element = find(root, path)
        element.text, element[:] = None, fragment(text)
        element.attrib.clear()

    return edit


def nil(path, reason="missing"):
    def edit(root):
        fill(path, "")(root)
        find(root, path).set(f"{{{NAMESPACES['gco']}}}nilReason", reason)

    return edit


def put(path, text):
    return lambda root: setattr(find(root, path), "text", text)


def attribute(path, name, value):
    return lambda root: find(root, path).set(name, value)


def code(path, value):
    return attribute(f"{path}/*", "codeListValue", value)


def link(path, url):
    return attribute(path, f"{{{NAMESPACES['xlink']}}}href", url)


def rename(path, prefix, name):
    return lambda root: setattr(find(root, path), "tag", f"{{{NAMESPACES[prefix]}}}{name}")


def string(name, text):
    return f"<{name}><gco:CharacterString>{text}</gco:CharacterString></{name}>"


def date(day, kind):
    return (
        f"<date><CI_Date><date><gco:Date>{day}</gco:Date></date><dateType>"
        f'<CI_DateTypeCode codeList="" codeListValue="{kind}"/></dateType></CI_Date></date>'
    )
