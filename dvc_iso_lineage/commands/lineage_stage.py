"""The work of our stage, and whether it has any to do."""

from dvc_iso_lineage.commands import documents
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.graph import own
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.wiring import UPGRADE
from dvc_iso_lineage.project import opening, usage
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import wired_lineage
from dvc_iso_lineage.runs import ledger, noticing
from dvc_iso_lineage.text.language import say


def run(project: Project, id: str) -> None:
    """Settle the receipts, and write the XML and the records."""
    wiring = project.snapshot.wirings[id]
    _refuse_twins(project, id)
    if own.is_former(id):
        project.warn(UPGRADE)
    if not project.snapshot.is_adopted:
        project = _set_up(project, wiring.output)
    # An entry that is back from before adoption is no new result, so that is stored first.
    project = ledger.store_history(ledger.settle(project).local)
    project = noticing.notice(project, wired_lineage(project, wiring))
    if (project.root / layout.RECEIPTS).is_dir():
        opening.keep_in_experiment(project, [layout.RECEIPTS])
    lineage = wired_lineage(project, wiring)
    xml = documents.render(project, lineage, wiring.dialect)
    documents.write(project, project.root / wiring.output, xml, lineage)
    _warn_of_bytecode(project, lineage)
    if project.config.fresh_records:
        from dvc_iso_lineage.commands import record

        record.keep_fresh(project, lineage)


def is_due(project: Project, id: str) -> bool:
    """Say whether `run` has anything to write. This writes nothing."""
    _refuse_twins(project, id)
    if not project.snapshot.is_adopted or ledger.to_share(project):
        return True
    wiring = project.snapshot.wirings[id]
    written = {wiring.output}
    if project.config.fresh_records:
        from dvc_iso_lineage.commands import record

        written |= {
            dataset.output for dataset in record.due(project, wired_lineage(project, wiring))
        }
    kept = (document for document in documents.kept(project) if document.path in written)
    return not all(documents.is_current(project, document) for document in kept)


def _refuse_twins(project: Project, id: str) -> None:
    wirings = project.snapshot.wirings
    output = wirings[id].output
    for other in (other for other in wirings if other != id and wirings[other].output == output):
        raise LineageError(
            f"{id} and {other} both write {output}. Give one of them another file with -o."
        )


def _set_up(project: Project, output: str) -> Project:
    """Do for a pasted stage what `init` would have done."""
    from dvc_iso_lineage.stage import setting_up

    setting_up.refuse_shared_folder(project)
    usage.refuse_to_replace(project.root, output)
    setting_up.apply(project.root, setting_up.adding(project, [output]))
    setting_up.warn_of_ignored(project, [output])
    return ledger.adopt(project)


def _warn_of_bytecode(project: Project, lineage: Lineage) -> None:
    if folders := {entry.path for step in lineage.steps for entry in step.software if entry.nfiles}:
        from dvc_iso_lineage.project import evidence

        for path in sorted(folders):
            if evidence.hashes_bytecode(project.root, path, "*.pyc"):
                reason = say("hash-mismatch.unchecked.bytecode")
                project.warn(f"{path} cannot be checked elsewhere: {reason}")
