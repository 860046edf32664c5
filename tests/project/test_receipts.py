"""Years of use leave receipts that no entry needs."""

from msgspec import structs

from dvc_iso_lineage.files import store
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.project.opening import opened


def ids(project, **options):
    with opened(project.root, **options) as read:
        return {receipt.id for receipt in read.snapshot.receipts}


def test_only_needed_receipts_are_read_whatever_the_index_holds(wired):
    with opened(wired.root) as project:
        template = project.snapshot.receipts[0]
    needed = ids(wired)
    for number in range(120):
        old = structs.replace(template, id=f"old-{number}", deps=(Entry("other"),))
        store.add(wired.root, "metadata/receipts", [old])
    index = wired / ".dvc/tmp/lineage-index"
    assert ids(wired) == needed
    assert not index.exists()
    assert ids(wired, is_stage=True) == ids(wired) == needed
    index.write_bytes(index.read_bytes().splitlines(keepends=True)[0] + b"\xff")
    assert ids(wired) == needed
    assert "old-77" in wired.tool("trace", "--run", "old-77", status=None).stdout


def test_a_sync_clients_copy_of_a_receipt_does_no_harm(wired):
    receipt = next((wired / "metadata/receipts").iterdir())
    receipt.with_stem(f"{receipt.stem} 2").write_bytes(receipt.read_bytes())
    wired.dvc("repro", "-fs", "lineage")
    assert wired.findings() == set()
