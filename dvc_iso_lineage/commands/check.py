"""Look for faults in a project's lineage, without changing anything."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.audit import rating, rules
from dvc_iso_lineage.audit.evidence import files, imports
from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import GitError, LineageError
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model.content import Entry, in_project
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked, Verdict
from dvc_iso_lineage.model.lineage import Lineage, Source
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Snapshot
from dvc_iso_lineage.project import evidence, keeping
from dvc_iso_lineage.project.dvcfiles import dvc_internals, hashing
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import lineage_of, path_of, scope_of
from dvc_iso_lineage.reports import terminal
from dvc_iso_lineage.trust.judge import Standing

_DVC_FILES = (".dvc", "dvc.yaml", "dvc.lock", ".gitignore", ".gitkeep", ".dvcignore")


def check(
    paths: Names = (),
    *,
    remote: bool = False,
    folder: Folder = ".",
    progress: hashing.Progress | None = None,
) -> Verdict:
    """Look for faults in the lineage. Nothing is written.

    Args:
        paths: What to check, with all that is upstream of it. By default, the whole project.
        remote: Also ask DVC's remotes whether every source is kept there, if Git does not keep it.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The findings, and what could not be checked. A finding never raises an exception.

    Raises:
        LineageError: The project cannot be read, or nothing has run.
    """
    with opened(folder) as project:
        scope = scope_of(project.local.whole, arguments.several(paths), orphans=True)
        return project.mask(judge(project, scope, progress, remote=remote)[1])


def for_reader(verdict: Verdict, folder: Path) -> Verdict:
    """Adapt the verdict on the current project to a user who stands in `folder`."""
    if not verdict.findings:
        return verdict
    root, below_top = trees.find_project(Path.cwd()), ""
    with suppress(GitError):  # The verdict already says so.
        below_top = git.prefix(root)
    return terminal.placed(verdict, os.path.relpath(root, folder), below_top)


def judge(
    project: Project,
    scope: Scope | None,
    progress: hashing.Progress | None,
    xml: str = "",
    verified: Iterable[Entry] = (),
    remote: bool = False,
) -> tuple[Lineage, Verdict]:
    """Return the lineage within `scope` and the verdict on it. Neither is masked.

    If the project keeps the file `xml`, that is judged too, whatever the scope. The files of
    `verified` are not read again.
    """
    local = project.local
    whole, snapshot = local.whole, local.whole.snapshot
    lineage = lineage_of(whole)
    if scope and "." in scope.paths:
        scope = None
    if scope:
        lineage = selection.select(snapshot, lineage, scope)
    lineage = _with_imports(
        lineage, snapshot, scope.paths if scope else project.config.deliverables
    )
    configured = [
        finding.subject for finding in lineage.findings if finding.code == Code.ORPHAN_OUTPUT
    ]
    orphans = list(dict.fromkeys([*configured, *_orphans(project, scope)]))
    clone = evidence.gather(
        local, lineage, orphans, documents.freshness(project, scope, xml), progress, verified
    )
    # Drop the lineage's orphan findings. The orphan rule reports them again, with their hashes.
    recorded = (finding for finding in lineage.findings if finding.code != Code.ORPHAN_OUTPUT)
    results = [*recorded, *rules.results(clone)]
    results += keeping.unkept_sources(whole, lineage) if remote else ()
    standing = [
        disclosure
        for view in dict.fromkeys([whole, local])
        for disclosure in rating.Bindings(view.snapshot, view.lineage).standing(orphans)
    ]
    findings = rating.rated(
        (result for result in results if isinstance(result, Finding)), snapshot, (*standing,)
    )
    # Bytes that match the lock prove nothing if the lock itself is in doubt.
    trusted = (Standing.SOUND, Standing.BEFORE_ADOPTION)
    doubted = {id for id, judged in whole.judgements.items() if judged.standing not in trusted}
    unsure = {out.path for step in lineage.steps if step.id in doubted for out in step.outputs}
    sure = (versions for path, versions in files(lineage).items() if path not in unsure)
    return lineage, Verdict(
        findings=findings,
        not_checked=tuple(result for result in results if isinstance(result, NotChecked)),
        steps=len(lineage.steps),
        files_verified=sum(any(map(clone.disk.verifies, versions)) for versions in sure),
        has_stage=bool(snapshot.wirings),
    )


def _with_imports(lineage: Lineage, snapshot: Snapshot, paths: tuple[str, ...]) -> Lineage:
    """Add the imports among the paths as sources, so that their hashes are checked."""
    imported, known = imports(snapshot), {source.path for source in lineage.sources}
    named = {entry for path in paths for entry in imported.overlapping(path)}
    more = (Source(entry, ()) for entry in sorted(named, key=str) if entry.path not in known)
    return structs.replace(lineage, sources=(*lineage.sources, *more))


def _orphans(project: Project, scope: Scope | None) -> Iterator[str]:
    """Yield the named paths that no stage produced, and such files in a named folder."""
    deliverables = () if scope else project.config.deliverables
    kept = {document.path for document in documents.kept(project)}
    project, imported = project.local.whole, imports(project.snapshot)
    used = PathIndex.of(files(project.lineage))
    for path in scope.paths if scope else deliverables:
        if path in kept or imported.holding(path):
            continue
        if holders := project.outputs.holding(path):
            if path != (directory := holders[0][1].path):
                yield from _absent_from_output(project.root, path, directory)
        elif not (project.outputs.within(path) or imported.within(path)):
            yield path
        elif not in_project(path):
            raise LineageError(
                f"The folder {path} is outside the project, so it is not searched. "
                "Name the outputs in it one by one."
            )
        else:
            held = dvc_internals.file_finder(project.root)(project.root / path)
            inside = sorted(
                path_of(project, file) for file in held if not file.endswith(_DVC_FILES)
            )
            made = (file for file in inside if not (used.holding(file) or imported.holding(file)))
            yield from (file for file in made if file not in kept)


def _absent_from_output(root: Path, path: str, directory: str) -> Iterator[str]:
    """The lock does not list the files of a directory output, so look in the directory itself."""
    if (root / directory).exists() and not (root / path).exists():
        yield path
