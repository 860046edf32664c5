"""Find and load schemas, offline."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lxml import etree

from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.iso import dialects
from dvc_iso_lineage.iso.namespaces import GMI, GMI_1, GML, OLD_GML, SRV
from dvc_iso_lineage.model.dialect import Dialect

# --- Read the files that a schema is made of, from this machine only.

OFFLINE = "Save a copy beside the schema and refer to that."


def read(path: Path) -> etree._Element:
    # Unlike records, schemas define their own entities, and the W3C's schemas refer to a DTD.
    parser = etree.XMLParser(no_network=True, resolve_entities="internal", load_dtd=False)
    try:
        return etree.fromstring(path.read_bytes(), parser)
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise InputError(str(path), cause, "Give the path of a schema.") from error
    except etree.XMLSyntaxError as error:
        cause = f"cannot be read as XML: {error.msg}"
        raise InputError(str(path), cause, "Give an XSD or a Schematron.", error.lineno) from error


def is_remote(location: str) -> bool:
    # A scheme of one letter is a Windows drive.
    scheme = urlsplit(location).scheme
    return location.startswith("//") or (len(scheme) > 1 and scheme != "file")


def locate(location: str, referrer: Path) -> Path | None:
    """Find the local file that a schema refers to."""
    if is_remote(location):
        return None
    if location.startswith("file:"):
        from urllib.request import url2pathname

        path = Path(url2pathname(urlsplit(location).path))
    else:
        path = Path(os.path.normpath(referrer.parent / unquote(location)))
    return path if path.is_file() else None


def unavailable(location: str, referrer: Path, line: int | None) -> InputError:
    why = "which needs the network" if is_remote(location) else "which does not exist"
    # Leave out the URL's login and query, which may hold a password.
    parts = urlsplit(location)
    shown = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
    return InputError(str(referrer), f"refers to {shown}, {why}", OFFLINE, line)


# --- Load the bundled schemas, and choose the ones to validate a document against.

_PACKAGE = Path(__file__).parent.parent
# A wheel has the folder inside the package; a checkout has it beside the package.
SCHEMAS = _PACKAGE / "schemas" if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent / "schemas"
PROFILES = SCHEMAS / "profiles"


# Each edition has an XSD of the same name in profiles/iso.
EDITIONS = (
    *map(str, Dialect),
    *(name for tables in dialects.every() for name in tables.other_editions),
)

_ROOTS = {root: name for tables in dialects.every() for root, name in tables.schemas.items()}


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


@cache
def path(edition: str) -> Path:
    return PROFILES / "iso" / f"{edition}.xsd"


@cache
def schema(file: Path) -> etree.XMLSchema:
    """Compile an XSD of the bundle."""
    if not (SCHEMAS / "xsd").is_dir():
        raise LineageError(f"The ISO schemas are not in {SCHEMAS}. Install the package again.")
    # Pass a URL. libxml2 resolves imports as URLs, and a folder's name may contain # or %.
    return etree.XMLSchema(file=file.as_uri())
