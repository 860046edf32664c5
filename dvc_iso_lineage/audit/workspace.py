"""Findings that need the data or Git, and so can differ between clones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from dvc_iso_lineage.audit import recorded
from dvc_iso_lineage.graph.runs import agree, identical
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, can_hash, in_project, is_url
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Project, Stage

Result = Finding | NotChecked

BYTECODE = "DVC hashes __pycache__ with it, which no clone has; add that name to .dvcignore"


class Disk(Struct, frozen=True):
    # By path and whether the hash is of the legacy kind. What is absent is left out.
    hashes: dict[tuple[str, bool], Entry]
    # None without Git.
    in_git: PathIndex[str] | None
    # The outputs and versioned data, in the whole project, that are not on disk.
    absent: PathIndex[str]
    # False in a clone that has pulled nothing. There, absent data is no surprise.
    has_data: bool
    # Python code whose recorded hash may take in a __pycache__ that is not here.
    with_bytecode: frozenset[str] = frozenset()

    def found(self, entry: Entry) -> Entry | None:
        """Give the entry as it is on disk, unless it is absent or only part of it is there."""
        found = self.hashes.get((entry.path, bool(entry.hash and entry.hash.is_legacy)))
        differs = found and found.digest != entry.digest
        is_partial = self.absent.within(entry.path) or entry.path in self.with_bytecode
        return None if differs and is_partial else found

    def verifies(self, entry: Entry) -> bool:
        found = self.found(entry)
        return bool(found and found.digest == entry.digest)


def files(lineage: Lineage) -> dict[str, list[Entry]]:
    """Give every version recorded of each output, source and piece of software."""
    outputs = [out for step in lineage.steps for out in step.outputs]
    software = [each for step in lineage.steps for each in step.software]
    versions: dict[str, dict[str | None, Entry]] = defaultdict(dict)
    for entry in (*outputs, *(source.entry for source in lineage.sources), *software):
        versions[entry.path].setdefault(entry.digest, entry)
    return {path: list(entries.values()) for path, entries in versions.items()}


def doubtful_inputs(step: Step) -> list[Entry]:
    """Give the inputs whose link the lock cannot confirm. The data can."""
    doubtful = {link.input.path for link in step.links if link.status == LinkStatus.NOT_COMPARABLE}
    return [each for each in step.inputs if each.path in doubtful]


def contents(lineage: Lineage, disk: Disk) -> Iterator[Result]:
    makers = {out.path: step.id for step in lineage.steps for out in step.outputs}
    for path, versions in files(lineage).items():
        entry = versions[0]
        found = next(filter(None, map(disk.found, versions)), None)
        if not any(map(can_hash, versions)):
            reason = "it is remote" if is_url(path) else "no hash of its content was recorded"
            yield NotChecked(Code.HASH_MISMATCH, path, reason)
        elif not found and path in disk.with_bytecode:
            yield NotChecked(Code.HASH_MISMATCH, path, BYTECODE)
        elif not found:
            yield NotChecked(Code.HASH_MISMATCH, path, "its data is not here")
            in_git = disk.in_git and disk.in_git.overlapping(path)
            is_data = disk.absent.overlapping(path) and not (in_git and path in makers)
            is_expected = disk.has_data or (in_project(path) and not is_data)
            if is_expected and not disk.absent.within(path):
                remedy = "Restore it with `dvc pull` or `git checkout`."
                yield Finding(Code.MISSING_FILE, path, f"{path} is missing", remedy)
        elif not any(map(disk.verifies, versions)):  # Using several versions is another finding.
            yield _mismatch(entry, found, makers.get(path), disk)
    for step in lineage.steps:
        yield from _doubtful_links(step, disk)


def _mismatch(entry: Entry, found: Entry, maker: str | None, disk: Disk) -> Finding:
    remedy = "Restore it with `dvc checkout` or `git checkout`, or run `dvc repro`."
    if (without_cr := disk.hashes.get((entry.path, True))) and without_cr.digest == entry.digest:
        remedy = (
            "Only its line endings differ. Put `* text=auto eol=lf` in .gitattributes, "
            "and check it out again."
        )
    return Finding(
        Code.HASH_MISMATCH,
        entry.path,
        f"{entry.path} has {found.hash} on disk, but the lock records {entry.digest}",
        remedy,
        step=maker,
        found=found.digest,
    )


def _doubtful_links(step: Step, disk: Disk) -> Iterator[Result]:
    doubtful = [entry for entry in doubtful_inputs(step) if not disk.verifies(entry)]
    for entry in doubtful:
        found = disk.found(entry) if can_hash(entry) else None
        outputs = [link.output for link in step.links if link.input.path == entry.path]
        if not found:
            reason = f"only the data can show that it used the current {entry.path}"
            yield NotChecked(Code.STALE_INPUT, step.id, reason)
        elif all(map(disk.verifies, outputs)):  # Otherwise the output has its own finding.
            yield recorded.stale_input(step.id, entry, f"it is now {found.hash}")


def undeclared(project: Project, lineage: Lineage, disk: Disk) -> Iterator[Result]:
    made = PathIndex((path, id) for id, each in project.definitions.items() for path in each.outs)
    tracked = PathIndex((each.entry.path, each) for each in project.tracked)
    software = (each.path for step in lineage.steps for each in step.software)
    for path in dict.fromkeys((*(source.path for source in lineage.sources), *software)):
        by_dvc = is_url(path) or tracked.overlapping(path) or made.holding(path)
        if by_dvc or project.config.source(path):
            continue
        if disk.in_git is None:
            yield NotChecked(Code.UNDECLARED_SOURCE, path, "there is no Git repository")
        elif not disk.in_git.overlapping(path):
            yield Finding(
                Code.UNDECLARED_SOURCE,
                path,
                f"{path} is an input that no stage produces, and neither DVC nor Git versions",
                f"Run `dvc add` or `git add` on it, or list it under `sources` in {layout.CONFIG}.",
            )


def unrecorded_in_history(
    steps: Iterable[Step], project: Project, earlier: list[Stage], complete: bool
) -> Iterator[Result]:
    """Judge steps that have no receipt by the lock's earlier entries, given newest first."""
    by_id = defaultdict(list)
    for stage in reversed(earlier):
        by_id[stage.id].append(stage)
    for step in steps:
        now = project.stages[step.id]
        alike = (old for old in by_id[step.id] if identical(old.deps, now.deps))
        first = next((old for old in alike if old.signature == now.signature), now)
        if not agree(first.outs, now.outs):
            yield recorded.changed_output(step, first.outs)
        elif not complete:
            reason = (
                "it has no receipt, and Git's history of the lock is absent, partial or too long"
            )
            yield NotChecked(Code.UNRECORDED_CHANGE, step.id, reason)
