"""Measure a stage's command from around it, where the plugin cannot."""

import os
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from dvc_iso_lineage.audit.rules.definitions import lacking_pins
from dvc_iso_lineage.commands import arguments
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.errors import ArgumentError, LineageError
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Definition, Snapshot, Stage
from dvc_iso_lineage.model.wiring import wraps
from dvc_iso_lineage.project import config, opening
from dvc_iso_lineage.project.dvcfiles import hashing
from dvc_iso_lineage.project.dvcfiles.params import ParamsFiles
from dvc_iso_lineage.project.opening import Project, masked_errors
from dvc_iso_lineage.project.receipts import Shared
from dvc_iso_lineage.runs import ledger, receipts, report, wrapper


def run(
    command: Iterable[Name],
    *,
    container: str | None = None,
    progress: hashing.Progress | None = None,
) -> int:
    """Run a stage's command in the current folder, and write its receipt.

    If the plugin is already measuring the stage, it writes the receipt instead.

    Args:
        command: The program and its arguments. No shell reads them.
        container: The image that the command runs in, as NAME@sha256:DIGEST.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The command's exit status. A negative one is the number of the signal that ended it.

    Raises:
        ArgumentError: `command` is empty, or is one string instead of a list.
        LineageError: The program is not found, or the stage lacks a pin that is required.
    """
    if isinstance(command, str | os.PathLike) or not (command := arguments.several(command)):
        raise ArgumentError('Give the command as a list of words, such as ["python", "train.py"].')
    project, definition = _open(command)
    params = project.snapshot.current_params[definition.id]
    with masked_errors(project.mask):
        clerk = receipts.Clerk(project)
        receipt = clerk.begin(Basis.MEASURED, definition, container=container or None)
        if missing := lacking_pins(definition, params, receipt, project.config.require):
            raise LineageError(
                f"{definition.id or 'The command'} was not started: it lacks {', '.join(missing)}. "
                f"Supply that, or change `require` in {layout.CONFIG}."
            )
        program = shutil.which(command[0])
        if not program:
            raise LineageError(
                f"`{command[0]}` is not a program that can be run. "
                "For a shell's syntax, wrap it as: run -- sh -c '...'"
            )
        # Windows does not look for batch files by itself; elsewhere the name stays as given.
        argv = [program if os.name == "nt" else command[0], *command[1:]]
        if report.join(container):
            added = report.python_path(os.environ, (shlex.join(argv),), Path.cwd())
            return wrapper.wait_for(argv, env=os.environ | added)
        if not definition.id:
            project.warn("This is not the command of a stage, so the receipt names no files.")
        receipt, variables = wrapper.measure(project, receipt, [argv], definition, project.folder)
        # Hash after the run, as DVC does. By then a folder of code has a __pycache__.
        outs = () if receipt.failed else definition.outs
        entries = _hashed(project, definition, [*definition.deps, *outs], progress)
        deps, written = (
            tuple(map(entries.__getitem__, paths)) for paths in (definition.deps, outs)
        )
        stage = Stage(
            definition.id, definition.pipeline, definition.commands, deps, written, params
        )
        _store(project, clerk.finish(receipt, stage, definition, variables), stage)
    return receipt.exit_status or 0


def _store(project: Project, receipt: Receipt, stage: Stage) -> None:
    if not (project.root / ".dvc").is_dir():
        opening.add_metadata(project, layout.RECEIPTS, [receipt])
        return
    name = ledger.keep(project.root, receipt)
    if (
        stage.id
        and not receipt.failed
        and ledger.is_news(
            project, receipt, stage, Shared(trees.Workspace(project.root)).of([stage])
        )
    ):
        ledger.share(project.root, receipt, name)
        opening.keep_in_experiment(project, [f"{layout.RECEIPTS}/{name}"])


def _open(command: list[str]) -> tuple[Project, Definition]:
    """Read only the running stage. DVC_ROOT is no help: in an experiment it names the parent."""
    here = Path.cwd().resolve()
    tree = trees.Workspace(trees.find_root(here))
    address = os.environ.get("DVC_STAGE")
    definition = wrapper.definition(tree, address, here, command) if address else None
    is_own = definition and wraps(definition.commands, command)
    if not (definition and is_own):
        definition = Definition(
            "", "dvc.yaml", "", here.relative_to(tree.root).as_posix(), (shlex.join(command),)
        )
    current = {definition.id: ParamsFiles(tree).values(definition.params)}
    one = Snapshot({}, {definition.id: definition}, current, config=config.read(tree))
    project = Project(tree.root, here, one)
    return project, definition


def _hashed(
    project: Project, stage: Definition, paths: list[str], progress: hashing.Progress | None
) -> dict[str, Entry]:
    """Give the entries that DVC is about to lock."""
    legacy = wrapper.legacy_hashes(trees.Workspace(project.root), stage) if paths else {}
    requests = [hashing.Request(path, old) for path in paths for old in {False, path in legacy}]
    hashed = hashing.hash_all(project.root, requests, progress)

    def entry(path: str) -> Entry:
        old = hashed.get(hashing.Request(path, True))
        if old and old.digest == legacy[path]:
            return old
        return hashed.get(hashing.Request(path), Entry(path))

    return {path: entry(path) for path in paths}
