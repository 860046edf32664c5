"""Say which commit a page was made from. A workspace that differs from HEAD was made from none."""

from collections.abc import Iterator
from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Verdict
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.text.language import say


def made_from(project: Project, verdict: Verdict) -> tuple[str, str]:
    """Return a line for the header, and sentences that explain it."""
    case, values = "unknown", {}
    with project.if_git_refuses("The page names no commit."):
        commit, changes = git.status(project.root, git.prefix(project.root), layout.KEPT)
        if commit and any(_differences(project, verdict, changes)):
            case = "differs"
        elif commit:
            date, _ = git.date_and_subject(project.root, commit)
            case, values = "same", {"commit": commit, "short": commit[:12], "date": date}
    return say(f"page.commit.{case}", **values), say(f"page.commit.{case}.means", **values)


def _differences(project: Project, verdict: Verdict, changes: dict[str, bool]) -> Iterator[str]:
    root, snapshot = project.root, project.whole.snapshot
    stages = snapshot.definitions.values()
    used = PathIndex.of(path for stage in stages for path in (*stage.deps, *stage.outs))
    for path, is_tracked in changes.items():
        # Otherwise each export would count the page that the one before it wrote.
        if is_tracked or used.overlapping(path) or not _holds_only_pages(root / path):
            yield path
    # Git's status is blind to what it ignores: the data, and perhaps files that we have read.
    pipelines = {*snapshot.pipelines.values()}
    read = (*pipelines, *map(layout.lock_of, pipelines), layout.CONFIG, *layout.STORES)
    if present := [path for path in read if (root / path).exists()]:
        yield from git.ignored(root, present)
    if changed := [finding for finding in verdict.findings if finding.code == Code.HASH_MISMATCH]:
        in_git = PathIndex((project.mask.name(path), path) for path in git.tracked_files(root))
        added = {(project.mask.name(t.path), t.entry.digest) for t in snapshot.tracked}
        for finding in changed:
            if not (in_git.holding(finding.subject) or (finding.subject, finding.found) in added):
                yield finding.subject


def _holds_only_pages(path: Path) -> bool:
    files = path.rglob("*") if path.is_dir() else [path]
    return all(file.is_dir() or file.suffix == ".html" for file in files)
