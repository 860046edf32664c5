"""Gather what the workspace and Git's index hold of a lineage's files."""

import os
from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.audit import workspace
from dvc_iso_lineage.audit.workspace import Disk
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model.content import Entry, can_hash, is_url
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Project
from dvc_iso_lineage.project.dvcfiles import hashing, ignore

# Up to this size, a file that differs is hashed again to see whether only its line endings do.
MAX_TEXT = 64 * 2**20


def read(
    root: Path,
    project: Project,
    lineage: Lineage,
    orphans: list[str],
    progress: hashing.Progress | None,
) -> Disk:
    entries = [entry for versions in workspace.files(lineage).values() for entry in versions]
    entries += [entry for step in lineage.steps for entry in workspace.doubtful_inputs(step)]
    wanted = [*filter(can_hash, entries), *map(Entry, orphans)]
    hashes = hashing.hash_all(root, map(hashing.like, wanted), progress)
    pairs = ((entry, hashes.get(hashing.like(entry))) for entry in wanted if entry.hash)
    differing = [(entry, now) for entry, now in pairs if now and now.digest != entry.digest]
    small = (hashing.Request(now.path, True) for _, now in differing if (now.size or 0) < MAX_TEXT)
    hashes |= hashing.hash_all(root, small)
    shrunk = (now.path for entry, now in differing if (now.nfiles or 0) < (entry.nfiles or 0))

    # ":/" reaches the files above the root too, such as a monorepo's shared code.
    indexed = git.tracked_files(root, ":/") if git.is_repository(root) else None
    in_git = None if indexed is None else PathIndex((path, path) for path in indexed)
    live = (stage for id, stage in project.stages.items() if id in project.definitions)
    data = [out.path for stage in live for out in stage.outs]
    data = [p for p in (*data, *(each.entry.path for each in project.tracked)) if not is_url(p)]
    absent = {path for path in data if not os.path.exists(os.path.join(root, path))}
    pulled = (p for p in data if p not in absent and not (in_git and in_git.overlapping(p)))
    return Disk(
        hashes={(request.path, request.legacy): entry for request, entry in hashes.items()},
        in_git=in_git,
        absent=PathIndex((path, path) for path in absent),
        has_data=(root / ".dvc/cache").is_dir() or any(pulled),
        with_bytecode=frozenset(
            path
            for path in shrunk
            if hashes_bytecode(root, path, "*.py") and not any((root / path).rglob("*.pyc"))
        ),
    )


def hashes_bytecode(root: Path, directory: str, holding: str) -> bool:
    """Whether a directory holds such files, and DVC would count its __pycache__."""
    is_ignored = ignore.matcher(Workspace(root), (".dvcignore",))
    sample = f"{directory}/__pycache__/module.pyc"
    return any((root / directory).rglob(holding)) and not is_ignored(sample)
