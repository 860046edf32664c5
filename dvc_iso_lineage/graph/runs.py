"""Find the receipts that match a lock entry, by its signature and hashes."""

from collections import defaultdict
from collections.abc import Iterable

from dvc_iso_lineage.model.config import Require
from dvc_iso_lineage.model.content import Entry, is_url, same_content
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Stage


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
        found = self._by_signature.get(stage.signature, ())
        return [receipt for receipt in found if identical(receipt.deps, stage.deps)]

    def all_of(self, stage: Stage) -> list[Receipt]:
        return [each for each in self.on_same_inputs(stage) if identical(each.outs, stage.outs)]

    def cited(self, stage: Stage) -> tuple[Receipt | None, Receipt | None]:
        """Give the receipt of what wrote the entry, and the receipt of its reproduction.

        Among receipts with the same flaws the oldest wins, so an identical rerun changes no XML.
        """
        if not (found := self.all_of(stage)):
            return None, None
        written = [each for each in found if each.basis != Basis.REPRODUCED]
        reproduced = [each for each in found if each.basis == Basis.REPRODUCED]
        return self._best(written), self._best(reproduced)

    def _best(self, receipts: list[Receipt]) -> Receipt | None:
        return min(receipts, key=self.flaws) if receipts[1:] else next(iter(receipts), None)

    def flaws(self, receipt: Receipt) -> tuple[bool, ...]:
        """List what a better receipt for the same entry could improve on, the gravest first."""
        return (
            receipt.basis == Basis.OBSERVED,
            receipt.basis == Basis.LOCKED,
            bool(receipt.changes),
            self._require.container and not receipt.has_container_digest,
            self._require.commit and not receipt.has_committed_code,
        )
