"""An output, source or script on disk differs from the lock."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, files
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.model.content import can_hash, is_url
from dvc_iso_lineage.model.finding import OTHER_VERSION, Code
from dvc_iso_lineage.text.findings import found, repro, unchecked


def of_clone(clone: Clone) -> Iterator[Result]:
    disk, stages = clone.disk, clone.snapshot.definitions
    makers = {out.path: step.id for step in clone.lineage.steps for out in step.outputs}
    users = defaultdict(list)
    for step in clone.lineage.steps:
        for dep in step.deps:
            users[dep.path].append(stages[step.id])
    for path, versions in files(clone.lineage).items():
        now = next(filter(None, map(disk.found, versions)), None)
        if not any(map(can_hash, versions)):
            yield unchecked(Code.HASH_MISMATCH, path, "remote" if is_url(path) else "no_hash")
        elif not now:
            case = "bytecode" if path in disk.with_bytecode else "absent"
            yield unchecked(Code.HASH_MISMATCH, path, case)
        elif not any(map(disk.verifies, versions)):  # Several versions are a `path-collision`.
            values: dict[str, Any] = {"now": now.hash, "locked": versions[0].digest}
            is_in_git = disk.in_git and disk.in_git.overlapping(path)
            if path in disk.other_versions and not is_in_git:
                values["step"], case = makers.get(path), OTHER_VERSION
            elif maker := makers.get(path):
                values |= {"step": maker, "repro": repro([stages[maker]], force=True)}
                case = "in_git" if is_in_git else "output"
            else:
                values["rerun"], case = users[path], "input" if users[path] else "import"
            finding = found(Code.HASH_MISMATCH, path, case, **values)
            yield structs.replace(finding, found=now.digest)
