"""Describe each external input from the .dvc files and the config."""

from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage.model.content import Entry, matches, parents
from dvc_iso_lineage.model.lineage import Source, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Snapshot, Tracked


def of(steps: list[Step], snapshot: Snapshot) -> tuple[Source, ...]:
    tracked = PathIndex((each.entry.path, each) for each in snapshot.tracked)
    entries: dict[tuple[str, str], Entry] = {}
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for step in steps:
        produced = {link.input.path for link in step.links}
        for dep in step.inputs:
            # A directory can hold both outputs and versioned data.
            if dep.path not in produced or tracked.within(dep.path):
                key = dep.path, dep.digest or ""
                entries.setdefault(key, dep)
                users[key].append(step.id)

    copies = defaultdict(list)
    for out in (out for step in steps for out in step.outputs if out.hash and out.size != 0):
        copies[out.digest].append(out.path)

    def source(entry: Entry, used_by: list[str]) -> Source:
        files = tracked.overlapping(entry.path)
        # Ignore a .dvc file that describes a different version from the one that was used.
        about = [each for each in files if matches(each.entry, entry) is not False]
        whole = next(_around(entry.path, about), None)
        dataset = [snapshot.datasets[entry.path]] if entry.path in snapshot.datasets else []
        return Source(
            entry=entry,
            used_by=tuple(used_by),
            config=snapshot.config.source(entry.path),
            tracked_by=tuple(sorted({each.file for each in about})),
            origins=(*dataset, *dict.fromkeys(o for each in about for o in each.origins)),
            desc=whole.desc if whole else None,
            meta=whole.meta if whole else {},
            same_as=tuple(sorted(copies.get(entry.digest, ()))),
        )

    return tuple(source(entries[key], users[key]) for key in sorted(entries))


def _around(path: str, files: list[Tracked]) -> Iterator[Tracked]:
    return (each for each in files if each.entry.path in (path, *parents(path)))
