"""Find the receipts that match a lock entry, by its signature and hashes."""

from collections import defaultdict
from collections.abc import Iterable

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
    def __init__(self, receipts: Iterable[Receipt]) -> None:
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

    def of(self, stage: Stage) -> dict[Basis, Receipt]:
        """Return the oldest matching receipt of each basis, so a rerun leaves the XML unchanged."""
        return {each.basis: each for each in reversed(self.all_of(stage))}
