"""The evidence that the audit rules examine."""

from collections import defaultdict
from typing import NamedTuple

from msgspec import Struct

from dvc_iso_lineage.model.content import Entry, Values, in_project
from dvc_iso_lineage.model.finding import Finding, NotChecked
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Snapshot
from dvc_iso_lineage.trust.judge import Judgement

Result = Finding | NotChecked


class Recorded(Struct, frozen=True):
    """Evidence that can be stored, so that every clone has the same. Its findings go in the XML."""

    snapshot: Snapshot
    lineage: Lineage
    judgements: dict[str, Judgement]


class Disk(Struct, frozen=True):
    """What this clone holds of the files that the lineage names."""

    # Keyed by path and by whether the hash is of the legacy kind. Absent files are left out.
    hashes: dict[tuple[str, bool], Entry]
    # The files in Git's index. None if there is no repository, or if Git refuses to read it.
    in_git: PathIndex[str] | None
    # The outputs and versioned data, in the whole project, that are not on disk.
    absent: PathIndex[str]
    # False in a clone that has pulled no data, where absent files are expected.
    has_data: bool
    # The absent data that DVC's cache lacks too, as after a pull of only some files.
    unpulled: PathIndex[str]
    # The folders whose recorded hashes may include files that no clone has, each with the reason.
    incomplete: dict[str, str] = {}
    git_refusal: str | None = None
    # The paths and recorded hashes of Git's files that differ only in their line endings.
    converted: frozenset[tuple[str, str | None]] = frozenset()
    # The data that is not the version which DVC's files name, but another one from DVC's cache.
    other_versions: frozenset[str] = frozenset()
    # The paths in submodules that were not cloned.
    submodules: frozenset[str] = frozenset()
    # The outputs that are as a failed run in this clone left them.
    left_by_failure: frozenset[str] = frozenset()

    def found(self, entry: Entry) -> Entry | None:
        """Return the entry as it is on disk. None if it is absent, or is incomplete and differs."""
        if (entry.path, entry.digest) in self.converted:
            return entry
        on_disk = self.hashes.get((entry.path, bool(entry.hash and entry.hash.is_legacy)))
        differs = on_disk and on_disk.digest != entry.digest
        is_partial = self.absent.within(entry.path) or entry.path in self.incomplete
        return None if differs and is_partial else on_disk

    def verifies(self, entry: Entry) -> bool:
        on_disk = self.found(entry)
        return bool(on_disk and on_disk.digest == entry.digest)


class Written(NamedTuple):
    """The state of an XML file that the project keeps."""

    path: str
    # The command that writes it again.
    command: tuple[str, ...]
    exists: bool
    is_current: bool
    # Why the file cannot be regenerated.
    error: str | None = None
    # The stored files that it is written from.
    cites: tuple[str, ...] = ()


class Clone(Struct, frozen=True, kw_only=True):
    """Evidence from the data and Git's history. It varies by clone, so only `check` uses it."""

    snapshot: Snapshot
    # The part of the lineage that is being checked.
    lineage: Lineage
    disk: Disk
    # The paths that were asked for, and that no stage produced.
    orphans: list[str]
    # For each step, the current values in those params files that not every clone has.
    params: dict[str, Values]
    # Why a params file could not be read.
    params_faults: dict[str, str]
    judgements: dict[str, Judgement]
    # For each unwitnessed step, what its stage read undeclared when it was last observed.
    once_read: dict[str, list[Entry]]
    # The project as every other clone has it.
    committed: Snapshot
    committed_judgements: dict[str, Judgement]
    # Every version of each file that the project records, also outside the part being checked.
    versions: dict[str, list[Entry]]
    # The committed evidence that is gone, each file with a commit that has it.
    deleted: dict[str, str]
    # The locks and XML files that Git's index has as they are on disk.
    staged: frozenset[str]
    # None if the whole project is being checked and it has no XML.
    documents: list[Written] | None


def files(lineage: Lineage) -> dict[str, list[Entry]]:
    """Return every version of each output, source, script and settings file that DVC records."""
    outputs = [out for step in lineage.steps for out in step.outputs]
    software = [entry for step in lineage.steps for entry in (*step.software, *step.settings)]
    versions: dict[str, dict[str | None, Entry]] = defaultdict(dict)
    declared = (
        link.input for step in lineage.steps for link in step.links if link.output.undeclared
    )
    for entry in (*outputs, *(source.entry for source in lineage.sources), *software, *declared):
        if not entry.undeclared:
            versions[entry.path].setdefault(entry.digest, entry)
    return {path: list(entries.values()) for path, entries in versions.items()}


def imports(snapshot: Snapshot) -> PathIndex[Entry]:
    """Index what DVC's import commands fetched. Its origin is recorded, so it is no orphan."""
    return PathIndex.by_path(tracked.entry for tracked in snapshot.tracked if tracked.origins)


def doubtful_inputs(step: Step) -> list[Entry]:
    """Return the inputs whose links cannot be verified from the lock, only by hashing the data."""
    doubtful = {link.input.path for link in step.links if link.status == LinkStatus.NOT_COMPARABLE}
    return [entry for entry in step.inputs if entry.path in doubtful and not entry.undeclared]


def undeclared(step: Step) -> list[Entry]:
    """Return what a step read undeclared, unless the lock shows whether it has changed."""
    links = (link for link in step.links if link.status != LinkStatus.NOT_COMPARABLE)
    judged = {link.input.path for link in links if not link.output.undeclared}
    return [entry for entry in step.read if entry.path not in judged and in_project(entry.path)]
