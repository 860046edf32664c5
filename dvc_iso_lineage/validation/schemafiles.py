"""Read the files that a schema is made of, from this machine only."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lxml import etree

from dvc_iso_lineage.errors import InputError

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
