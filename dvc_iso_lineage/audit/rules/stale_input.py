"""A step used another version of an input than the one that is recorded now."""

from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Clone, Recorded, doubtful_inputs
from dvc_iso_lineage.audit.rules import Result
from dvc_iso_lineage.model.content import Entry, can_hash, matches
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.lineage import LinkStatus, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.text.findings import found, unchecked


def of_step(step: Step, recorded: Recorded) -> Iterator[Finding]:
    for link in step.links:
        if link.status == LinkStatus.BROKEN:
            case = "recorded" if link.output.path == link.input.path else "in_directory"
            stage = recorded.snapshot.definitions[step.id]
            yield stale(stage, link.input, case, holder=link.producer, now=link.output.hash)


def of_project(recorded: Recorded) -> Iterator[Finding]:
    """Compare the sources with their .dvc files, and datasets with their locks."""
    snapshot = recorded.snapshot
    tracked = PathIndex((each.entry.path, each) for each in (*snapshot.tracked, *snapshot.pins))
    for source in recorded.lineage.sources:
        for each in tracked.holding(source.path):
            if matches(each.entry, source.entry) is False:
                for stage in map(snapshot.definitions.__getitem__, source.used_by):
                    yield stale(
                        stage, source.entry, "recorded", holder=each.file, now=each.entry.hash
                    )


def of_clone(clone: Clone) -> Iterator[Result]:
    """Check the links whose hashes cannot be compared against the data on disk."""
    disk = clone.disk
    for step in clone.lineage.steps:
        outputs = defaultdict(list)
        for link in step.links:
            outputs[link.input.path].append(link.output)
        for entry in (each for each in doubtful_inputs(step) if not disk.verifies(each)):
            now = disk.found(entry) if can_hash(entry) else None
            if not now:
                yield unchecked(Code.STALE_INPUT, step.id, "absent", path=entry.path)
            elif all(map(disk.verifies, outputs[entry.path])):  # Or else that has its own finding.
                yield stale(clone.snapshot.definitions[step.id], entry, "on_disk", now=now.hash)


def stale(stage: Definition, used: Entry, case: str, **values: object) -> Finding:
    values |= {"path": used.path, "used": used.hash}
    return found(
        Code.STALE_INPUT, stage.id, case, step=stage.id, paths=(used.path,), rerun=[stage], **values
    )
