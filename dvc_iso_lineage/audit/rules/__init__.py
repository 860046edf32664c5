"""Every rule, in the order in which its findings are listed. That order shows in the XML."""

from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone, Recorded, Result
from dvc_iso_lineage.audit.rules import definitions, files, standings, stored, undeclared
from dvc_iso_lineage.model.finding import Finding


def findings(recorded: Recorded) -> Iterator[Finding]:
    """Yield the findings that need no data, and that can be the same in every clone."""
    for step in recorded.lineage.steps:
        yield from files.broken_links(step, recorded)
        yield from standings.untrusted(step, recorded)
        yield from definitions.definition_changed(step, recorded)
        yield from definitions.unpinned(step, recorded)
    yield from undeclared.inputs(recorded)
    yield from definitions.never_run(recorded)
    yield from definitions.stale_lock_entry(recorded)
    yield from files.stale_sources(recorded)
    yield from files.path_collision(recorded)
    yield from files.orphan_deliverables(recorded)
    yield from stored.import_mismatch(recorded)


def results(clone: Clone) -> Iterator[Result]:
    """Yield the further findings of this clone, and what could not be checked in it."""
    yield from files.hash_mismatch(clone)
    yield from files.missing_file(clone)
    yield from files.stale_on_disk(clone)
    yield from undeclared.changed(clone)
    yield from undeclared.code(clone)
    yield from files.undeclared_source(clone)
    yield from standings.unread_history(clone)
    yield from definitions.local_params_changed(clone)
    yield from files.orphans_on_disk(clone)
    yield from stored.outdated_xml(clone)
    yield from stored.uncommitted_receipt(clone)
    yield from standings.unshared_receipts(clone)
    yield from stored.lapsed_import(clone)
    yield from standings.deleted_evidence(clone)
    yield from standings.before_adoption(clone)
