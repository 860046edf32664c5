"""A file is absent although this clone should have it."""

from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone, files
from dvc_iso_lineage.audit.rules.undeclared_source import unaccounted
from dvc_iso_lineage.model.content import can_hash, in_project
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.text.findings import found


def of_clone(clone: Clone) -> Iterator[Finding]:
    disk = clone.disk
    made = {out.path for step in clone.lineage.steps for out in step.outputs}
    # The finding `undeclared-source` already says that these are absent.
    told = unaccounted(clone) if disk.in_git else {}
    for path, versions in files(clone.lineage).items():
        is_here = any(map(disk.found, versions)) or path in disk.with_bytecode
        if is_here or path in told or not any(map(can_hash, versions)) or disk.absent.within(path):
            continue
        in_git = disk.in_git and disk.in_git.overlapping(path)
        needs_pulling = disk.absent.overlapping(path) and not (in_git and path in made)
        if needs_pulling and disk.unpulled.holding(path):
            continue
        if disk.has_data or (in_project(path) and not needs_pulling):
            is_data = bool(disk.absent.overlapping(path))
            case = "in_git" if in_git and not needs_pulling else "data" if is_data else "found"
            yield found(Code.MISSING_FILE, path, case)
