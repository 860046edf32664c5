"""Load the bundled schemas, and choose the ones to validate a document against."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from lxml import etree

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.iso import dialects
from dvc_iso_lineage.iso.namespaces import GMI, GMI_1, GML, OLD_GML, SRV
from dvc_iso_lineage.model.dialect import Dialect

_PACKAGE = Path(__file__).parent.parent
# A wheel has the folder inside the package; a checkout has it beside the package.
SCHEMAS = _PACKAGE / "schemas" if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent / "schemas"
PROFILES = SCHEMAS / "profiles"


# Each edition has an XSD of the same name in profiles/iso.
EDITIONS = (*map(str, Dialect), *(name for e in dialects.every() for name in e.other_editions))

_ROOTS = {root: name for each in dialects.every() for root, name in each.schemas.items()}


class UnsupportedRootError(LineageError):
    """No bundled schema declares the document's root."""


def edition(root: etree._Element) -> str:
    """Name the smallest set of schemas that declares what the document uses."""
    family = _ROOTS.get(str(root.tag))
    if family is None:
        name = etree.QName(root)
        raise UnsupportedRootError(
            f"The root element is {name.localname} (namespace {name.namespace or 'none'}), "
            "which is not supported. Give an LI_Lineage, MD_Metadata or MI_Metadata of ISO 19139, "
            "19115-2 or 19115-3 (mdb 1.0 or 2.0), or give its own XSD to `validate --schema`."
        )
    if family != "19139":
        return family
    if _first_used(root, GMI_1):
        return "19115-2-gmi1"
    # The two editions of 19139 use the same namespaces, except for GML's.
    if _first_used(root, GML, OLD_GML) == OLD_GML:
        return "19139-2006"
    return "19115-2" if _first_used(root, GMI, SRV) else "19139"


def _first_used(root: etree._Element, *namespaces: str) -> str | None:
    element = next(root.iter(*(f"{{{namespace}}}*" for namespace in namespaces)), None)
    return None if element is None else etree.QName(element).namespace


def path(edition: str) -> Path:
    return PROFILES / "iso" / f"{edition}.xsd"


@cache
def schema(file: Path) -> etree.XMLSchema:
    """Compile an XSD of the bundle."""
    if not (SCHEMAS / "xsd").is_dir():
        raise LineageError(f"The ISO schemas are not in {SCHEMAS}. Install the package again.")
    # Pass a URL. libxml2 resolves imports as URLs, and a folder's name may contain # or %.
    return etree.XMLSchema(file=file.as_uri())
