"""Steps used different versions of the same source."""

from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Recorded
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.text.findings import found
from dvc_iso_lineage.text.language import say


def of_project(recorded: Recorded) -> Iterator[Finding]:
    contents: dict[str, dict[str, tuple[Entry, str]]] = defaultdict(dict)
    used_by = defaultdict[str, list[str]](list)
    for source in recorded.lineage.sources:
        used_by[source.path] += source.used_by
        if source.entry.hash:
            contents[source.path][source.entry.hash.value] = source.entry, source.used_by[0]
    for path, versions in contents.items():
        # Hashes of two kinds can differ although the content is the same.
        kinds = [entry.hash.kind for entry, _ in versions.values() if entry.hash]
        if len(set(kinds)) < len(kinds):
            uses = (say("path-collision.use", hash=e.hash, step=s) for e, s in versions.values())
            users = [recorded.snapshot.definitions[id] for id in used_by[path]]
            yield found(
                Code.PATH_COLLISION, path, rerun=users, count=len(versions), uses=", ".join(uses)
            )
