"""Look a lock entry up in what was taken from Git's history."""

from collections import defaultdict

from dvc_iso_lineage.graph.runs import identical
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.history import Commit, Locking, Result
from dvc_iso_lineage.model.snapshot import Snapshot, Stage


class History:
    def __init__(self, snapshot: Snapshot) -> None:
        lockings = [*snapshot.history.values(), *snapshot.unstored]
        lockings.sort(key=lambda each: each.commit.time.timestamp() if each.commit else 0)
        # Whether our stage has been added. If not, every entry counts as one from before adoption.
        self.has_adoption = bool(snapshot.wirings) and any(each.adopted for each in lockings)
        self._by_fingerprint: dict[str, list[tuple[Locking, Result]]] = defaultdict(list)
        for locking in lockings:
            for result in locking.results:
                self._by_fingerprint[result.fingerprint].append((locking, result))

    def _on_same_inputs(self, stage: Stage) -> list[tuple[Locking, Result]]:
        return self._by_fingerprint.get(stage.fingerprint, []) if self._by_fingerprint else []

    def _of(self, stage: Stage) -> list[Locking]:
        found = self._on_same_inputs(stage)
        return [locking for locking, result in found if identical(result.outs, stage.outs)]

    def has(self, stage: Stage) -> bool:
        return bool(self._of(stage))

    def commit_of(self, stage: Stage) -> Commit | None:
        return next((each.commit for each in self._of(stage) if each.commit), None)

    def was_adopted(self, stage: Stage) -> bool:
        return any(each.adopted for each in self._of(stage))

    def first_outputs(self, stage: Stage) -> tuple[Entry, ...] | None:
        """Give the earliest outputs that the same command, inputs and parameters had."""
        return next((result.outs for _, result in self._on_same_inputs(stage)), None)
