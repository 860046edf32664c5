"""Gather the evidence that `check` needs beyond the committed files."""

import functools
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.audit.evidence import Clone, Disk, Written, doubtful_inputs, files, undeclared
from dvc_iso_lineage.errors import GitError, InputError
from dvc_iso_lineage.files import store, trees
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Sight, can_hash, in_project, is_url, parts
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.paths import PathIndex, within
from dvc_iso_lineage.model.receipt import Locking, Receipt
from dvc_iso_lineage.model.snapshot import Snapshot, Stage
from dvc_iso_lineage.project.checkouts import Checkout
from dvc_iso_lineage.project.dvcfiles import discovery, hashing
from dvc_iso_lineage.project.dvcfiles.hashing import Cache
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.receipts import Kept
from dvc_iso_lineage.trust.evidence import Runs
from dvc_iso_lineage.trust.judge import Standing

# --- Find committed evidence that was deleted, so that results would pass as from before adoption.


def deleted_evidence(root: Path, snapshot: Snapshot, entries: list[Stage]) -> dict[str, str]:
    """Map each deleted file that speaks of one of the entries to the last commit that had it."""
    with suppress(GitError):  # The verdict already says so.
        # A revert deletes receipts honestly. With the stage and its adoption whole, what is left
        # is judged as strictly as before.
        if entries and (not snapshot.wirings or _gone(root, layout.HISTORY)):
            return dict(_about(root, entries, _gone(root, layout.HISTORY, layout.RECEIPTS)))
    return {}


def _gone(root: Path, *folders: str) -> dict[str, str]:
    deleted = git.deleted(root, folders).items()
    return {path: commit for path, commit in deleted if not (root / path).exists()}


def _about(root: Path, entries: list[Stage], gone: dict[str, str]) -> Iterator[tuple[str, str]]:
    if not gone:
        return
    fingerprints = {entry.fingerprint for entry in entries}
    by_signature = {entry.signature: entry for entry in entries}
    with trees.committed(root) as read:
        for path, commit in gone.items():
            with suppress(InputError):
                content = read(commit, path)
                if path.startswith(layout.HISTORY):
                    locking = store.parse(content, path, Locking)
                    named = fingerprints & {result.fingerprint for result in locking.results}
                    is_evidence = bool(locking.adopted and named)
                else:
                    receipt = store.parse(content, path, Receipt)
                    entry = by_signature.get(receipt.signature)
                    is_evidence = bool(entry and Runs([receipt]).on_same_inputs(entry))
                if is_evidence:
                    yield path, commit


# --- Gather what this clone knows beyond the committed files: its data and Git's history.


def gather(
    local: Project,
    lineage: Lineage,
    orphans: list[str],
    documents: list[Written] | None,
    progress: hashing.Progress | None,
    verified: Iterable[Entry] = (),
) -> Clone:
    """`verified` are entries whose hashes the caller has just confirmed from their files."""
    project, committed = local.whole, local.committed.whole
    root, snapshot = project.root, project.snapshot
    once_read = _once_read(project, lineage)
    read = [e for step in lineage.steps for e in (*undeclared(step), *once_read.get(step.id, ()))]
    disk = _disk(root, snapshot, lineage, read, orphans, progress, verified)
    disk = structs.replace(
        disk, left_by_failure=frozenset(_left_by_failure(project, lineage, disk))
    )
    reader = ParamsFiles(Workspace(root))
    params = {}
    faults: dict[str, str] = {}
    for step in lineage.steps:
        tracked, compared = snapshot.definitions[step.id].params, snapshot.current_params[step.id]
        params[step.id] = reader.values(
            {f: keys for f, keys in tracked.items() if f not in compared}
        )
        faults |= {f: fault for f in tracked if f not in compared and (fault := reader.fault(f))}

    early = [
        snapshot.stages[step.id]
        for step in lineage.steps
        if project.judgements[step.id].standing == Standing.BEFORE_ADOPTION and not step.receipt
    ]
    locks = {layout.lock_of(step.pipeline) for step in lineage.steps}
    return Clone(
        snapshot=snapshot,
        lineage=lineage,
        disk=disk,
        orphans=orphans,
        params=params,
        params_faults=faults,
        judgements=project.judgements,
        once_read=once_read,
        committed=committed.snapshot,
        committed_judgements=committed.judgements if snapshot.kept_runs else project.judgements,
        versions=files(project.lineage),
        deleted=deleted_evidence(root, snapshot, early) if disk.in_git else {},
        staged=_staged(root, disk, locks | {document.path for document in documents or ()}),
        documents=documents,
    )


def _once_read(project: Project, lineage: Lineage) -> dict[str, list[Entry]]:
    """A run that nothing saw probably read what the last observed run of its stage did.

    What the pipeline writes is left out, as such runs change that too.
    """
    unseen = [s for s in lineage.steps if project.judgements[s.id].standing == Standing.UNWITNESSED]
    receipts = project.with_every_run().snapshot.receipts if unseen else ()
    last = {run.stage: run for run in receipts if run.coverage and not run.failed}
    made = PathIndex.by_path(out for run in last.values() for out in run.written)

    def sources(step: Step) -> Iterator[Entry]:
        declared = PathIndex.of([*step.params, *(dep.path for dep in step.deps)])
        for entry in last[step.id].read:
            is_known = any(of.overlapping(entry.path) for of in (declared, made, project.outputs))
            if in_project(entry.path) and not is_known:
                yield structs.replace(entry, undeclared=Sight.INFERRED)

    return {step.id: [*sources(step)] for step in unseen if step.id in last}


def _disk(
    root: Path,
    snapshot: Snapshot,
    lineage: Lineage,
    read: list[Entry],
    orphans: list[str],
    progress: hashing.Progress | None,
    verified: Iterable[Entry],
) -> Disk:
    in_git, refusal = None, None
    try:
        if git.is_repository(root):
            # ":/" reaches the files above the root too, such as a monorepo's shared code.
            tracked = git.tracked_files(root, ":/")
            # Years of use leave thousands of receipts, of which only these can matter.
            needed = {f"{layout.RECEIPTS}/{name}" for name in snapshot.receipt_files.values()}
            wanted = (p for p in tracked if p in needed or not p.startswith(layout.RECEIPTS))
            in_git = PathIndex.of(wanted)
    except GitError as error:
        refusal = str(error)
    entries = [entry for versions in files(lineage).values() for entry in versions]
    entries += [entry for step in lineage.steps for entry in doubtful_inputs(step)]
    entries += [*read, *(part for entry in read if entry.files for part in parts(entry))]
    hashable = [*filter(can_hash, entries)]
    inside = (Entry(path) for path in orphans if _is_inside(root, path))
    hashes = {hashing.like(entry): entry for entry in verified}
    unread = (r for r in map(hashing.like, [*hashable, *inside]) if r not in hashes)
    hashes |= hashing.hash_all(root, unread, progress)
    pairs = [(entry, hashes.get(hashing.like(entry))) for entry in hashable]
    differing = [(entry, now) for entry, now in pairs if now and now.digest != entry.digest]
    shrunk = (now.path for entry, now in differing if (now.nfiles or 0) < (entry.nfiles or 0))
    checkout, cache = Checkout(root, in_git), Cache(root)
    partly = {
        entry.path for entry, now in differing if checkout.is_partly_pulled(entry, now, cache)
    }
    unfetched = partly | {
        entry.path for entry, now in differing if checkout.is_stand_in(entry, now)
    }
    unverified = (entry.path for entry, now in pairs if not now or now.digest != entry.digest)
    submodules = frozenset(filter(checkout.lacks_submodule, unverified))
    unfetched |= submodules
    lacking_files = {
        entry.path for entry, now in differing if checkout.lacks_ignored_files(entry, now)
    }
    converted = (entry for entry, now in differing if checkout.has_converted(entry, now))

    live = (stage for id, stage in snapshot.stages.items() if id in snapshot.definitions)
    stored = [
        *(out for stage in live for out in stage.outs),
        *(tracked.entry for tracked in snapshot.tracked),
    ]
    data = [entry.path for entry in stored if not is_url(entry.path)]
    absent = unfetched | {path for path in data if not os.path.exists(os.path.join(root, path))}
    pulled = (p for p in data if p not in absent and not (in_git and in_git.overlapping(p)))
    has_data = any(pulled) or cache.is_in_use()
    lacking = (entry for entry in stored if has_data and entry.path in absent)
    unpulled = partly | {entry.path for entry in lacking if not cache.file_of(entry)}
    return Disk(
        hashes={
            (request.path, request.legacy): entry
            for request, entry in hashes.items()
            if entry.path not in unfetched
        },
        in_git=in_git,
        git_refusal=refusal,
        absent=PathIndex.of(absent),
        has_data=has_data,
        submodules=submodules,
        unpulled=PathIndex.of(unpulled),
        other_versions=frozenset(_other_versions(cache, stored, [now for _, now in differing])),
        converted=frozenset((entry.path, entry.digest) for entry in converted),
        incomplete=dict.fromkeys(lacking_files, "ignored")
        | {
            path: "bytecode"
            for path in shrunk
            if hashes_bytecode(root, path, "*.py") and not any((root / path).rglob("*.pyc"))
        },
    )


def _left_by_failure(project: Project, lineage: Lineage, disk: Disk) -> Iterator[str]:
    """Yield the outputs that differ from the lock, and that nobody touched since a run failed."""
    outputs = ((step, out) for step in lineage.steps for out in step.outputs)
    differing = [(step, out) for step, out in outputs if disk.found(out) and not disk.verifies(out)]
    runs = Kept(project.root).every().values() if differing else ()
    last = {run.stage: run for run in sorted(runs, key=lambda run: run.time)}
    for step, out in differing:
        if (run := last.get(project.mask.name(step.id))) and run.failed:
            place = project.root / out.path
            if all(p.lstat().st_mtime <= run.time.timestamp() for p in (place, *place.rglob("*"))):
                yield out.path


def _other_versions(cache: Cache, stored: list[Entry], on_disk: list[Entry]) -> Iterator[str]:
    """Yield the paths that `dvc checkout` can put right with no loss, as after `git checkout`."""
    if not on_disk:
        return
    holders = PathIndex.by_path(stored)
    listing = functools.cache(cache.listing)
    for now in filter(cache.file_of, on_disk):
        for holder in holders.holding(now.path):
            inside = within(holder.path, now.path)
            wanted = (listing(holder) or {}).get(inside) if inside else holder.digest
            if wanted and wanted != now.digest:
                yield now.path


def _is_inside(root: Path, path: str) -> bool:
    """Say whether an orphan is safe to hash. The user names it, and `..` could be a whole disk.

    A linked file counts as inside, because DVC links files to a cache that may be anywhere.
    """
    real = Path(os.path.realpath(root / path))
    return real.is_relative_to(root) or (in_project(path) and not real.is_dir())


def _staged(root: Path, disk: Disk, paths: set[str]) -> frozenset[str]:
    tracked = {path for path in paths if disk.in_git and path in disk.in_git.holding(path)}
    return frozenset(tracked.difference(git.unstaged(root, sorted(tracked)) if tracked else ()))


def hashes_bytecode(root: Path, directory: str, holding: str) -> bool:
    """Whether a directory holds such files, and DVC would count its __pycache__."""
    is_ignored = discovery.matcher(Workspace(root), (".dvcignore",))
    sample = f"{directory}/__pycache__/module.pyc"
    return any((root / directory).rglob(holding)) and not is_ignored(sample)
