"""Find the receipts of a lock entry, by content."""

from collections import defaultdict
from collections.abc import Iterable

from dvc_iso_lineage.model.content import Entry, is_url, same_content
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Stage


def agree(ones: tuple[Entry, ...], others: tuple[Entry, ...]) -> bool:
    """Whether no hash tells two lists of the same paths apart."""
    return len(ones) == len(others) and all(
        same_content(one.hash, other.hash) is not False
        for one, other in zip(ones, others, strict=True)
    )


def identical(ones: tuple[Entry, ...], others: tuple[Entry, ...]) -> bool:
    """Whether the hashes are equal. A receipt cannot hash what is remote."""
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
        """Give the entry's first receipt of each basis: an identical rerun changes no XML."""
        return {each.basis: each for each in reversed(self.all_of(stage))}
