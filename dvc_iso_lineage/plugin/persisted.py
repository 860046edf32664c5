"""Follow the `persist` outputs of runs, which build on what was there and may hide an edit."""

from functools import cached_property
from typing import Any

from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model.receipt import Basis, Change, ChangeKind, Receipt
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.plugin import stages
from dvc_iso_lineage.project import receipts, snapshots
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs.ledger import Persisting
from dvc_iso_lineage.trust import changes as unrun
from dvc_iso_lineage.trust.evidence import Records
from dvc_iso_lineage.trust.judge import Standing, judge


class Persisted:
    """Each method takes DVC's stage."""

    def __init__(self, project: Project, known: receipts.Known) -> None:
        self._project, self._known = project, known
        self._persisting = Persisting(project.root)
        # The version that each output builds on. It is empty for one that is new.
        self._begun_from: dict[str, str] = {}

    def begin(self, stage: Any, definition: Definition, changed: list[Change]) -> list[Change]:
        """`changed` is how the outputs differ from the lock. Give what no run explains of that."""
        kept = stages.persisting(stage)
        self._begun_from |= {path: self._version_of(path, out) for path, out in kept.items()}
        return self._unexplained(definition, kept, changed) if kept else []

    def fail(self, stage: Any) -> None:
        for path, out in stages.persisting(stage).items():
            self._persisting.fail(path, stages.md5_of(out))

    def note(self, stage: Any, receipt: Receipt, file: str) -> None:
        """Note what a run left. `file` is that of its receipt, in the kept folder."""
        for path, out in stages.persisting(stage).items():
            after = stages.md5_of(out) if receipt.failed else out.hash_info.value
            self._persisting.note(path, self._begun_from[path], after, file)
        if not receipt.failed:
            self._persisting.forget(stages.persisting(stage))

    def _version_of(self, path: str, out: Any) -> str:
        """An output that was edited, or left by a killed run, builds on the locked version."""
        md5 = stages.md5_of(out)
        return md5 if not md5 or self._persisting.knows(path, md5) else out.hash_info.value or ""

    def _unexplained(
        self, stage: Definition, kept: dict[str, Any], changed: list[Change]
    ) -> list[Change]:
        """Give what no run explains in the `persist` outputs. An edit lasts as long as they do."""
        new = [change for change in changed if not self._is_from_a_run(change)]
        entry = self._project.snapshot.stages.get(stage.id)
        earlier = self._known.judging(entry)
        if entry and not (earlier and earlier.saw_a_run) and self._is_unwitnessed(stage):
            # A run that nothing saw has built on the last version that was seen.
            seen = (r for r in self._known.shared.every().values() if r.basis != Basis.NOTICED)
            versions = (r for r in seen if any(out.path in kept for out in r.outs))
            earlier = max(versions, key=lambda receipt: receipt.time, default=None)
        changes = [
            change
            for change in unrun.since_last_run(earlier, (*new,))
            if change.kind == ChangeKind.OUT and change.path in kept and kept[change.path].exists
        ]
        edited = {change.path for change in changes}
        self._persisting.forget(edited)
        self._persisting.begin(kept.keys() - edited)
        return changes

    def _is_unwitnessed(self, stage: Definition) -> bool:
        project = self._project
        snapshot = snapshots.read(Workspace(project.root), project.config, self._known.shared)
        entries = (entry for entry in snapshot.entries if entry.id == stage.id)
        return any(judge(Records(snapshot).of(e)).standing == Standing.UNWITNESSED for e in entries)

    def _is_from_a_run(self, change: Change) -> bool:
        """It may be from one that failed, or was abandoned, or is on another branch."""
        md5 = change.new.value if change.new else ""
        return self._persisting.is_leftover(change.path, md5) or (change.path, md5) in self._written

    @cached_property
    def _written(self) -> set[tuple[str, str | None]]:
        known = receipts.every(self._project.root).values()
        sound = (
            receipt for receipt in known if receipt.basis == Basis.MEASURED and not receipt.changes
        )
        return {(out.path, out.digest) for receipt in sound for out in receipt.outs}
