"""Find what the receipts and the stored history say of an entry, by its signature and hashes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce

from dvc_iso_lineage.model.config import Require
from dvc_iso_lineage.model.content import Entry, Sight, is_url, same_content
from dvc_iso_lineage.model.receipt import Basis, Change, ChangeKind, Locking, Receipt, Result
from dvc_iso_lineage.model.snapshot import Snapshot, Stage
from dvc_iso_lineage.trust.judge import Evidence


def agree(ones: tuple[Entry, ...], others: tuple[Entry, ...]) -> bool:
    """Whether two lists of the same paths may have the same content: no hash shows a difference."""
    return len(ones) == len(others) and all(
        same_content(one.hash, other.hash) is not False
        for one, other in zip(ones, others, strict=True)
    )


def identical(ones: tuple[Entry, ...], others: tuple[Entry, ...]) -> bool:
    """Whether the hashes are equal. `ones` may lack the hash of a URL, as receipts do."""
    return len(ones) == len(others) and all(
        one.digest == other.digest or (not one.hash and is_url(other.path))
        for one, other in zip(ones, others, strict=True)
    )


def _knows_more(later: Receipt, earlier: Receipt) -> bool:
    """What a run wrote does not count, as a log may have another name each time."""

    def facts(run: Receipt) -> set[object]:
        read = ((entry.path, entry.digest, entry.undeclared == Sight.SEEN) for entry in run.read)
        return {*read, *run.tools}

    new, old = facts(later), facts(earlier)
    # What was seen is more than the same, inferred.
    weaker = {(entry.path, entry.digest, False) for entry in earlier.read}
    is_fuller = later.is_fully_observed and not (earlier.is_fully_observed and new == old)
    return is_fuller or not new <= old | weaker


class Runs:
    def __init__(self, receipts: Iterable[Receipt], require: Require | None = None) -> None:
        self._require = require or Require()
        self._by_signature: dict[str, list[Receipt]] = defaultdict(list)
        for receipt in receipts:
            if not receipt.failed:
                self._by_signature[receipt.signature].append(receipt)

    def on_same_inputs(self, stage: Stage) -> list[Receipt]:
        """Find the runs of this command on these inputs and parameters, oldest first."""
        if not self._by_signature:
            return []
        receipts = self._by_signature.get(stage.signature, ())
        return [receipt for receipt in receipts if identical(receipt.deps, stage.deps)]

    def all_of(self, stage: Stage) -> list[Receipt]:
        return [
            receipt for receipt in self.on_same_inputs(stage) if identical(receipt.outs, stage.outs)
        ]

    def cited(self, stage: Stage) -> tuple[Receipt | None, Receipt | None]:
        """Give the receipt of what wrote the entry, and the receipt of its reproduction.

        Among receipts with the same flaws a later one wins only if it knows more, so an identical
        rerun changes no XML.
        """
        if not (matching := self.all_of(stage)):
            return None, None
        written = [receipt for receipt in matching if receipt.basis != Basis.REPRODUCED]
        reproduced = [receipt for receipt in matching if receipt.basis == Basis.REPRODUCED]
        return self._best(written), self._best(reproduced)

    def _best(self, receipts: list[Receipt]) -> Receipt | None:
        if not receipts[1:]:
            return next(iter(receipts), None)
        fewest = min(map(self.flaws, receipts))
        equals = (receipt for receipt in receipts if self.flaws(receipt) == fewest)
        return reduce(lambda best, later: later if _knows_more(later, best) else best, equals)

    def varies(self, stage: Stage, run: Receipt) -> bool:
        """Whether an earlier run gave other outputs from all the same recorded inputs."""
        return len(self._by_signature[run.signature]) > 1 and any(
            other.time < run.time and other.saw_a_run and other.read == run.read
            for other in self.on_same_inputs(stage)
            if other is not run and not agree(other.outs, run.outs)
        )

    def flaws(self, receipt: Receipt) -> tuple[bool, ...]:
        """List what a better receipt for the same entry could improve on, the gravest first."""
        return (
            receipt.basis == Basis.NOTICED,
            receipt.basis == Basis.LOCKED,
            bool(receipt.changes),
            self._require.container and not receipt.has_container_digest,
            self._require.commit and not receipt.has_committed_code,
        )


class Records:
    """The receipts and the history of a snapshot, indexed by entry."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.runs = Runs(snapshot.receipts, snapshot.config.require)
        lockings = [*snapshot.history.values(), *snapshot.unstored]
        lockings.sort(key=lambda locking: locking.commit.time.timestamp() if locking.commit else 0)
        # Whether the project has our stage, and has stored what it had before.
        self.is_watching = bool(snapshot.wirings) and snapshot.is_adopted
        self._results: dict[str, list[tuple[Locking, Result]]] = defaultdict(list)
        for locking in lockings:
            for result in locking.results:
                self._results[result.fingerprint].append((locking, result))

    @cached_property
    def _edits(self) -> dict[tuple[str, str | None], Receipt]:
        """Map the bytes at a path that were seen to be edited, and that no run has made since."""
        receipts = self._snapshot.receipts
        edits = {
            (out.path, out.digest): receipt
            for receipt in receipts
            if receipt.changes
            for out in receipt.unexplained_outs
        }
        for run in receipts if edits else ():
            for out in run.outs if run.saw_a_run and not run.changes else ():
                edits.pop((out.path, out.digest), None)
        return edits

    def _kept_edits(self, stage: Stage, lockings: list[Locking]) -> Iterator[Change]:
        """An edit stays one when its entry is locked again where no plugin sees it."""
        for out in stage.outs if self._edits else ():
            edit = self._edits.get((out.path, out.digest))
            if edit and not any(_is_adopted_before(locking, edit) for locking in lockings):
                yield from (
                    c for c in edit.changes if (c.kind, c.path) == (ChangeKind.OUT, out.path)
                )

    def _on_same_inputs(self, stage: Stage) -> list[tuple[Locking, Result]]:
        return self._results.get(stage.fingerprint, []) if self._results else []

    def lockings(self, stage: Stage) -> list[Locking]:
        alike = self._on_same_inputs(stage)
        return [locking for locking, result in alike if identical(result.outs, stage.outs)]

    def of(self, stage: Stage, is_code: Callable[[Change], bool] = lambda _: False) -> Evidence:
        """Gather the evidence. `is_code` says whether a changed dependency is only software."""
        receipt, reproduced = self.runs.cited(stage)
        is_measured = receipt and receipt.basis == Basis.MEASURED
        lockings = [] if is_measured else self.lockings(stage)
        # If the lock comes back to an entry from before adoption, as after `dvc commit` undoes an
        # edit, the receipt of that must not count against it.
        if is_adopted := any(locking.adopted for locking in lockings):
            receipt = None
        is_watched = receipt.id not in self._snapshot.early_runs if receipt else self.is_watching
        definition = self._snapshot.definitions.get(stage.id)
        # A stage that fetches may give other outputs on every run.
        may_differ = is_measured or not definition or definition.fetches
        commits = (locking.commit for locking in lockings if locking.commit)
        is_seen = receipt and receipt.basis != Basis.NOTICED
        changes = receipt.changes if receipt and is_seen else (*self._kept_edits(stage, lockings),)
        return Evidence(
            receipt=receipt,
            reproduced=reproduced,
            locked_in=None if receipt else next(commits, None),
            is_adopted=is_adopted,
            is_watched=is_watched,
            is_wrapped=not is_measured and stage.wrapped,
            data_changes=(*_of_data(changes, is_code),) if changes else (),
            other_outputs=() if may_differ else self._other_outputs(stage, is_watched),
            varies=bool(receipt and is_measured and self.runs.varies(stage, receipt)),
        )

    def _other_outputs(self, stage: Stage, is_watched: bool) -> tuple[Change, ...]:
        runs = self.runs.on_same_inputs(stage)
        firsts = [run.replaced or run.outs for run in runs[:1]]
        if is_watched:  # Before that, an honest rerun would have gone unseen.
            firsts += [result.outs for _, result in self._on_same_inputs(stage)[:1]]
        if all(agree(outs, stage.outs) for outs in firsts):
            return ()
        # A stage that is not deterministic has had several results. Name that of its last run.
        measured = [run.outs for run in reversed(runs) if run.basis == Basis.MEASURED]
        before = next(outs for outs in measured + firsts if not agree(outs, stage.outs))
        return tuple(
            Change(ChangeKind.OUT, new.path, old.hash, new.hash)
            for old, new in zip(before, stage.outs, strict=False)
            if same_content(old.hash, new.hash) is False
        )


def _is_adopted_before(locking: Locking, edit: Receipt) -> bool:
    commit = locking.commit
    return locking.adopted and not (commit and commit.time >= edit.time.replace(microsecond=0))


def _of_data(changes: tuple[Change, ...], is_code: Callable[[Change], bool]) -> Iterator[Change]:
    """Yield the changes that can alter a result. A path that is renamed or dropped cannot."""
    gone = {(change.kind, change.old) for change in changes if not change.new}
    for change in changes:
        has_content = change.new and (change.old or (change.kind, change.new) not in gone)
        is_data = has_content and (change.kind == ChangeKind.OUT or not is_code(change))
        if is_data or change.kind == ChangeKind.PARAMS:
            yield change
