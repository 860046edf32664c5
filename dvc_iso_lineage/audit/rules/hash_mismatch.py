"""An output, source or script on disk differs from the lock."""

from collections.abc import Iterator

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Disk, files
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.model.content import Entry, can_hash, is_url
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.text.findings import found, unchecked


def of_clone(clone: Clone) -> Iterator[Result]:
    disk = clone.disk
    makers = {out.path: step.id for step in clone.lineage.steps for out in step.outputs}
    for path, versions in files(clone.lineage).items():
        now = next(filter(None, map(disk.found, versions)), None)
        if not any(map(can_hash, versions)):
            yield unchecked(Code.HASH_MISMATCH, path, "remote" if is_url(path) else "no_hash")
        elif not now:
            case = "bytecode" if path in disk.with_bytecode else "absent"
            yield unchecked(Code.HASH_MISMATCH, path, case)
        elif not any(map(disk.verifies, versions)):  # Using several versions is another finding.
            yield _mismatch(versions[0], now, makers.get(path), disk)


def _mismatch(locked: Entry, now: Entry, maker: str | None, disk: Disk) -> Finding:
    without_cr = disk.hashes.get((locked.path, True))
    case = "line_endings" if without_cr and without_cr.digest == locked.digest else "found"
    finding = found(
        Code.HASH_MISMATCH, locked.path, case, step=maker, now=now.hash, locked=locked.digest
    )
    return structs.replace(finding, found=now.digest)
