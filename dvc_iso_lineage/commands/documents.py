"""The XML files that a project keeps: what each should hold, and whether it does."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dvc_iso_lineage.audit.evidence import Written
from dvc_iso_lineage.errors import LineageError, log
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.graph import grafting, own
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.iso import dialects, encode
from dvc_iso_lineage.iso import lineage as mapping
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.snapshot import Snapshot, Wiring
from dvc_iso_lineage.project import usage
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import lineage_of, path_of, wired_lineage
from dvc_iso_lineage.runs import ledger
from dvc_iso_lineage.text import statement, wording
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.validation.document import problems as problems_of

# --- List the XML files that a project keeps, and render what each should contain.

MOST_WARNINGS = 10
_RECORD = ("dvc-iso-lineage", "record")


class Document(NamedTuple):
    # Relative to the project's root.
    path: str
    render: Callable[[], bytes]
    lineage: Callable[[], Lineage]
    # The command that writes the file. It is empty if our stage or a plain `emit` writes it.
    command: tuple[str, ...] = ()
    # Whether it lacks facts that only that command reads from the data.
    awaits_data: Callable[[], bool] = bool
    # The entries of the editions that it names.
    editions: Callable[[], list[str]] = list


def render(project: Project, lineage: Lineage, dialect: Dialect | None) -> bytes:
    """Return `lineage_xml`, and warn of gaps and of config text that masking changed."""
    xml = lineage_xml(project, lineage, dialect)
    warn_of_gaps(project, lineage)
    project.warn_of_masking(typed.in_lineage(project.config))
    return xml


def warn_of_gaps(project: Project, lineage: Lineage) -> None:
    """Warn of grave findings, of stages that are left out, and of sources that no step uses."""
    grave = [finding for finding in lineage.findings if finding.is_grave and not finding.disclosure]
    for finding in grave[:MOST_WARNINGS]:
        project.warn(f"{finding.code}: {finding.message}")
    if grave[MOST_WARNINGS:]:
        project.warn(f"and {len(grave) - MOST_WARNINGS:,} more; `dvc-iso-lineage check` lists them")
    if readers := [definition.id for definition in project.snapshot.defined_after_ours]:
        project.warn(f"Left out, as they use the lineage: {', '.join(readers)}.")
    if patterns := project.config.sources:
        paths = {dep.path for step in project.lineage.steps for dep in step.deps}
        used = {
            pattern for path in paths for pattern in project.config.source_patterns.matching(path)
        }
        for pattern in patterns:
            if pattern not in used:
                project.warn(f"{layout.CONFIG} describes the source {pattern}, which no step uses")


def write(project: Project, path: Path, content: bytes, lineage: Lineage) -> None:
    _guard(project, path, content)
    try:
        ledger.store_history(project)
        if project.snapshot.kept_runs:
            ledger.settle(project.committed)
    except LineageError as error:  # The project may be read-only, and the file may go elsewhere.
        project.warn(
            f"The facts that the file rests on were not stored in {layout.FOLDER}: {error}"
        )
    log.info(
        "%s %s: %s, %s.",
        "Wrote" if atomic.write(path, content) else "Unchanged:",
        project.mask.text(path_of(project, os.path.abspath(path))),
        say("count.step", count=len(lineage.steps)),
        say("count.source", count=len(lineage.sources)),
    )


def lineage_xml(project: Project, lineage: Lineage, dialect: Dialect | None = None) -> bytes:
    table = dialects.of(dialect or project.config.dialect).lineage
    published = project.published(lineage)
    # A project that has our stage keeps this file in Git, where branches must merge.
    told = statement.text(published, steady=bool(project.snapshot.wirings))
    root = encode.encode(mapping.tree(published, statement=told), table)
    if problems := problems_of(root):
        raise LineageError(
            f"The XML would be invalid, so nothing was written: {problems[0].message} "
            "This is a fault in dvc-iso-lineage; please report it."
        )
    return encode.document(root)


def kept(project: Project) -> Iterator[Document]:
    """Yield the files that our stages write, and those from running `emit` or `record` directly."""

    def render(wiring: Wiring) -> bytes:
        return lineage_xml(project, wired_lineage(project, wiring), wiring.dialect)

    pasted = filter(None, map(own.written_by, project.snapshot.own))
    wirings = {wiring.output: wiring for wiring in (*pasted, *project.snapshot.wirings.values())}
    yield from (
        Document(path, partial(render, wiring), partial(wired_lineage, project, wiring))
        for path, wiring in wirings.items()
    )
    file = project.root / layout.LINEAGE
    if layout.LINEAGE not in wirings and file.is_file() and encode.is_generated(file.read_bytes()):
        whole = partial(lineage_of, project)
        yield Document(layout.LINEAGE, lambda: lineage_xml(project, whole()), whole)
    if project.config.record or project.config.records:
        yield from _records(project)


def _records(project: Project) -> Iterator[Document]:
    from dvc_iso_lineage.geodata import formats, surveying
    from dvc_iso_lineage.records import datasets, draft

    surveys = surveying.Surveys(project)

    def render(dataset: datasets.Dataset) -> bytes:
        usage.guard_record(project, dataset.output, dataset.into)
        return draft.Draft(dataset, surveys).as_configured()

    def awaits_data(dataset: datasets.Dataset) -> bool:
        unread = (item.path for item in dataset.data if surveys.of(item) is None)
        return not (dataset.into or dataset.about.bbox) and any(
            map(formats.is_read_by_name, unread)
        )

    def entries(dataset: datasets.Dataset) -> list[str]:
        named = [edition for edition in dataset.release or () if edition and not dataset.into]
        return [path for path, edition in project.edition_files.items() if edition in named]

    for dataset in datasets.configured(project):
        file = project.root / dataset.output
        is_written = file.is_file() and (dataset.into or encode.is_generated(file.read_bytes()))
        lineage = partial(getattr, dataset, "lineage")
        if dataset.about.keep_fresh or is_written:
            more = partial(awaits_data, dataset), partial(entries, dataset)
            yield Document(dataset.output, partial(render, dataset), lineage, _RECORD, *more)
        elif _has_our_steps(file):  # It was merged by `record --into`, where the config has it.
            merge = partial(draft.Draft(dataset, surveys).merged, file, dataset.output)
            command = (*_RECORD, *dataset.about.targets, "--into", dataset.output)
            yield Document(dataset.output, merge, lineage, command)


def _has_our_steps(file: Path) -> bool:
    from dvc_iso_lineage.files import xml
    from dvc_iso_lineage.iso import generated

    with suppress(LineageError):
        return bool(generated.elements(xml.parse(xml.read(file), file.name).getroot()))
    return False


def is_current(project: Project, document: Document) -> bool:
    file = project.root / document.path
    if not file.is_file() or document.awaits_data():
        return False
    content = file.read_bytes().replace(b"\r\n", b"\n")  # Git may have changed the line endings.
    if content == document.render().replace(b"\r\n", b"\n"):
        return True
    # With `-o -`, a command shows Git's history without storing it. A full clone has that too,
    # but no other clone has a receipt from this one's own folder.
    local = project.local
    if local is project or local.snapshot.kept_runs:
        return False
    return any(is_current(local, other) for other in kept(local) if other.path == document.path)


def refresh(project: Project, only: str | None = None) -> list[str]:
    """Rewrite the documents that already exist, and return the paths of those that changed.

    The caller has already stored something, so a fault here is only a warning.
    """
    changed = []
    with _or_warn(project, "A record"):
        for document in kept(project):
            file = project.root / document.path
            if only not in (None, document.path) or not file.is_file():
                continue
            with _or_warn(project, document.path):
                if document.awaits_data():
                    command = shlex.join(document.command)
                    raise LineageError(f"Its data has changed. Run `{command}`.")
                _guard(project, file, content := document.render())
                if atomic.write(file, content):
                    changed.append(document.path)
    return changed


@contextmanager
def _or_warn(project: Project, name: str) -> Iterator[None]:
    try:
        yield
    except LineageError as error:
        project.warn(f"{name} was not written again. {wording.prose(str(error))}")


def _guard(project: Project, path: Path, content: bytes) -> None:
    usage.guard(project, path, is_merge=not encode.is_generated(content))


# --- Say whether each XML file that a project keeps is current, and how it is written again.


def freshness(project: Project, scope: Scope | None, xml: str) -> list[Written] | None:
    """Judge the files in the scope, and `xml`. Give None if the whole project has none."""
    files = [
        document for document in kept(project) if not scope or document.path in (*scope.paths, xml)
    ]
    states = [_state(project, file) for file in files]
    return states if files or scope else None


def _state(project: Project, document: Document) -> Written:
    path = document.path
    command = document.command or own.rewriting(project.snapshot.wirings, path)
    exists = (project.root / path).exists()
    try:
        is_fresh = is_current(project, document)
        cites = (*_cited(project.snapshot, document.lineage()), *document.editions())
        return Written(path, command, exists, is_fresh, cites=cites)
    except LineageError as error:
        return Written(path, command, exists, False, " ".join(str(error).split()))


def _cited(snapshot: Snapshot, lineage: Lineage) -> Iterator[str]:
    receipts = (receipt for step in lineage.steps for receipt in step.receipts)
    yield from (f"{layout.RECEIPTS}/{snapshot.receipt_files[receipt.id]}" for receipt in receipts)
    for disclosure in lineage.disclosures:
        yield f"{layout.DISCLOSURES}/{snapshot.disclosure_files[disclosure.time]}"
    if parts := grafting.stored(snapshot.parts):
        used = {file for source in lineage.sources for file in source.tracked_by}
        bound = [tracked.binding for tracked in snapshot.tracked if tracked.file in used]
        bound += map(grafting.binding, lineage.sources)
        yield from (f"{layout.IMPORTS}/{parts[binding]}" for binding in bound if binding in parts)
    early = {snapshot.stages[step.id].fingerprint for step in lineage.steps if not step.receipt}
    for name, locking in snapshot.history.items() if early else ():
        if not early.isdisjoint(result.fingerprint for result in locking.results):
            yield f"{layout.HISTORY}/{name}"
