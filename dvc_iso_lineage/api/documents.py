"""The XML files that a project keeps, and what each should hold now."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from lxml import etree

from dvc_iso_lineage.api.loading import Opened
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.formats.iso import dialects, encode
from dvc_iso_lineage.formats.iso import lineage as mapping
from dvc_iso_lineage.graph import own
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.project import Wiring
from dvc_iso_lineage.validation import document
from dvc_iso_lineage.writers import atomic


class Document(NamedTuple):
    # From the root.
    path: str
    render: Callable[[], bytes]


def require_valid(root: etree._Element) -> None:
    if problems := document.problems(root):
        raise LineageError(
            f"The XML would be invalid, so nothing was written: {problems[0].message} "
            "This is a fault in dvc-iso-lineage; please report it."
        )


def lineage_xml(project: Opened, lineage: Lineage, dialect: Dialect | None = None) -> bytes:
    table = dialects.TABLES[dialect or project.project.config.dialect]
    root = encode.encode(mapping.tree(project.mask(lineage)), table)
    require_valid(root)
    return encode.document(root)


def wired_lineage(project: Opened, wiring: Wiring) -> Lineage:
    return project.lineage(project.scope(wiring.targets or [wiring.pipeline], project.root))


def kept(project: Opened) -> Iterator[Document]:
    """Yield what our stages write, and metadata/lineage.xml if it was written by hand."""

    def render(wiring: Wiring) -> bytes:
        return lineage_xml(project, wired_lineage(project, wiring), wiring.dialect)

    pasted = filter(None, map(own.pasted, project.project.own))
    wirings = {each.output: each for each in (*pasted, *project.project.wirings.values())}
    yield from (Document(path, partial(render, wiring)) for path, wiring in wirings.items())
    file = project.root / layout.LINEAGE
    if layout.LINEAGE not in wirings and file.is_file() and encode.is_generated(file.read_bytes()):
        yield Document(layout.LINEAGE, lambda: lineage_xml(project, project.lineage()))


def is_current(project: Opened, each: Document) -> bool:
    file = project.root / each.path
    # Git may have changed the line endings.
    content = file.read_bytes().replace(b"\r\n", b"\n") if file.is_file() else None
    return content == each.render().replace(b"\r\n", b"\n")


def refresh(project: Opened) -> list[str]:
    """Bring the documents that are there up to date, and name those that changed."""
    there = (each for each in kept(project) if (project.root / each.path).is_file())
    return [each.path for each in there if atomic.write(project.root / each.path, each.render())]


def refuse_to_replace(project: Opened, path: str) -> None:
    """Guard a file that the user did not name, and that we did not write."""
    file = project.root / path
    if file.is_file() and file.stat().st_size and not encode.is_generated(file.read_bytes()):
        raise InputError(path, "was not written by dvc-iso-lineage", "Move it out of the way.")
