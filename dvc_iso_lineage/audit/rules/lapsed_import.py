"""What `follow` stored is for another revision, or for an import that is gone."""

from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.text.findings import found


def of_clone(clone: Clone) -> Iterator[Finding]:
    snapshot = clone.snapshot
    if not (stored := grafting.stored(snapshot.parts)):
        return
    needed = {stored.get(each.binding) for each in snapshot.tracked if each.binding}
    unfollowed = {e.entry.path for e in snapshot.tracked if e.binding and e.binding not in stored}
    used = PathIndex((source.path, source) for source in clone.lineage.sources)
    is_whole = len(clone.lineage.steps) == len(snapshot.stages.keys() & snapshot.definitions)
    idle = {name: part.imported_as for name, part in snapshot.parts.items() if name not in needed}
    for path in sorted(unfollowed.intersection(idle.values())):
        if is_whole or used.overlapping(path):
            yield found(Code.LAPSED_IMPORT, path)
    for name, path in idle.items():
        if is_whole and path not in unfollowed:
            yield found(Code.LAPSED_IMPORT, f"{layout.IMPORTS}/{name}", "unneeded")
