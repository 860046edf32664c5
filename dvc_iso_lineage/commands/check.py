"""The read-only gate."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import structs

from dvc_iso_lineage.audit import rating, recorded, workspace
from dvc_iso_lineage.audit.workspace import Disk, Result
from dvc_iso_lineage.commands import documents
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked, Verdict
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.project import disk as disk_reader
from dvc_iso_lineage.project import history
from dvc_iso_lineage.project.dvcfiles import dvc_internals, hashing
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles
from dvc_iso_lineage.project.opening import Folder, Opened, opened

_DVC_FILES = (".dvc", "dvc.yaml", "dvc.lock", ".gitignore", ".gitkeep", ".dvcignore")


def check(
    paths: Iterable[str] = (), *, folder: Folder = ".", progress: hashing.Progress | None = None
) -> Verdict:
    """Judge the paths and what is upstream of them, or the whole project."""
    with opened(folder) as project:
        return project.mask(judge(project, project.scope(paths, orphans=True), progress)[1])


def judge(
    project: Opened, scope: Scope | None, progress: hashing.Progress | None
) -> tuple[Lineage, Verdict]:
    """Give the lineage in scope and the verdict on it, neither masked."""
    lineage = project.lineage()
    if scope and "." in scope.paths:
        scope = None
    if scope:
        lineage = selection.select(project.project, lineage, scope)
    configured = [each.subject for each in lineage.findings if each.code == Code.ORPHAN_OUTPUT]
    orphans = list(dict.fromkeys([*configured, *_orphans(project, scope)]))
    disk = disk_reader.read(project.root, project.project, lineage, orphans, progress)
    results = [
        *(each for each in lineage.findings if each.code != Code.ORPHAN_OUTPUT),
        *(result for path in orphans for result in _orphan(path, disk, project.graph)),
        *workspace.contents(lineage, disk),
        *workspace.undeclared(project.project, lineage, disk),
        *_params(project, lineage),
        *_history(project, lineage, has_git=disk.in_git is not None),
        *_documents(project, scope),
    ]
    findings = (each for each in results if isinstance(each, Finding))
    verified = sum(any(map(disk.verifies, each)) for each in workspace.files(lineage).values())
    return lineage, Verdict(
        findings=rating.rated(findings, project.project, project.graph.disclosures),
        not_checked=tuple(each for each in results if isinstance(each, NotChecked)),
        steps=len(lineage.steps),
        files_verified=verified,
    )


def _orphans(project: Opened, scope: Scope | None) -> Iterator[str]:
    """Yield the named paths that no stage produced, and such files in a named folder."""
    deliverables = () if scope else project.project.config.deliverables
    kept = {each.path for each in documents.kept(project)}
    used = PathIndex((path, path) for path in workspace.files(project.graph))
    for path in scope.paths if scope else deliverables:
        if path in kept:
            continue
        if holders := project.outputs.holding(path):
            if path != (directory := holders[0][1].path):
                yield from _absent_from_output(project, path, directory)
        elif not project.outputs.within(path):
            yield path
        else:
            files = dvc_internals.file_finder(project.root)(project.root / path)
            inside = sorted(project.path(file) for file in files if not file.endswith(_DVC_FILES))
            yield from (each for each in inside if not used.holding(each) and each not in kept)


def _absent_from_output(project: Opened, path: str, directory: str) -> Iterator[str]:
    """The lock does not list a directory's files, but the directory does if it is here."""
    if (project.root / directory).exists() and not (project.root / path).exists():
        yield path


def _orphan(path: str, disk: Disk, lineage: Lineage) -> Iterator[Result]:
    found = disk.hashes.get((path, False))
    yield structs.replace(recorded.orphan(path), found=found.digest if found else None)
    if not found and any(each.subject == path for each in lineage.disclosures):
        yield NotChecked(Code.ORPHAN_OUTPUT, path, "the file that was disclosed is not here")


def _params(project: Opened, lineage: Lineage) -> Iterator[Result]:
    """Compare the params files that not every clone has, which the XML cannot speak of."""
    files = ParamsFiles(Workspace(project.root))
    for step in lineage.steps:
        compared = project.project.current_params[step.id]
        tracked = project.project.definitions[step.id].params
        rest = {file: keys for file, keys in tracked.items() if file not in compared}
        values = files.values(rest)
        yield from recorded.changed_params(step, values)
        for file in sorted(rest.keys() - values.keys()):
            yield NotChecked(Code.DEFINITION_CHANGED, step.id, files.fault(file) or "")


def _history(project: Opened, lineage: Lineage, has_git: bool) -> Iterator[Result]:
    judged = {each.subject for each in lineage.findings if each.code == Code.UNRECORDED_CHANGE}
    by_pipeline = defaultdict(list)
    for step in lineage.steps:
        if not (step.receipts or step.id in judged or project.project.definitions[step.id].fetches):
            by_pipeline[step.pipeline].append(step)
    for pipeline, steps in by_pipeline.items():
        past = history.earlier(project.root, project.project, pipeline) if has_git else ([], False)
        yield from workspace.unrecorded_in_history(steps, project.project, *past)


def _documents(project: Opened, scope: Scope | None) -> Iterator[Result]:
    kept = [each for each in documents.kept(project) if not scope or each.path in scope.paths]
    if not kept and not scope:
        yield NotChecked(Code.OUTDATED_XML, layout.LINEAGE, "no lineage has been written")
    for each in kept:
        remedy = f"Run `{each.command or _rewriting(project, each.path)}`, and commit the result."
        state = "differs from what would be written now"
        try:
            if documents.is_current(project, each):
                continue
        except LineageError as error:
            state, remedy = "cannot be written now", " ".join(str(error).split())
        if not (project.root / each.path).exists():
            state = "is missing"
        yield Finding(Code.OUTDATED_XML, each.path, f"{each.path} {state}", remedy)


def _rewriting(project: Opened, path: str) -> str:
    """Give the command that writes a document. DVC does not notice every reason to."""
    wirings = project.project.wirings
    name = min(wirings, key=lambda name: wirings[name].output != path, default=None)
    return f"dvc repro -f -s {layout.PIPELINE}:{name}" if name else "dvc-iso-lineage emit"
