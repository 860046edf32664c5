"""Give the lineage as data, or in a format other than ISO."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dvc_iso_lineage import exports
from dvc_iso_lineage.commands import arguments
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import LineageError, needs_extra
from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model import typed
from dvc_iso_lineage.model.content import encodable
from dvc_iso_lineage.model.finding import Verdict
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.project import usage
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import lineage_of, scope_of

if TYPE_CHECKING:
    from dvc_iso_lineage.exports.deposit import Deposit

# --- Read the lineage as data.


def load(targets: Names = (), *, folder: Folder = ".") -> Lineage:
    """Read the lineage of a project.

    Args:
        targets: Outputs, stages or dvc.yaml files. By default, the whole project.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        The steps upstream of the targets, with their sources, findings and disclosures. They
        include what `follow` has stored. Secrets are masked.

    Raises:
        LineageError: The project cannot be read, a target is unknown, or nothing has run.
    """
    with opened(folder) as project:
        return project.published(
            lineage_of(project.local, scope_of(project, arguments.several(targets)))
        )


# --- Export the lineage in a format other than ISO. A format is imported only when it is asked for.


def export(
    form: str,
    targets: Names = (),
    *,
    output: Folder | None = None,
    into: Folder | None = None,
    namespace: str | None = None,
    folder: Folder = ".",
    progress: Progress | None = None,
) -> str:
    """Return the lineage in a text format other than ISO.

    Args:
        form: A name that `export --format` takes, such as "json". For Parquet, use `export_tables`.
        targets: Outputs, stages or dvc.yaml files. By default, the whole project. For "stac" and
            "ro-crate", they choose one dataset as in `record`, and may be a name from `records`.
        output: A file to write the text to as well. Relative addresses in a STAC Item or a crate
            start from its folder, or else from that of `into`, or else from `folder`.
        into: An existing STAC Item to add the lineage to. It changes only if it is also `output`.
        namespace: The project's name in PROV and OpenLineage. By default, from Git's origin.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The text.

    Raises:
        LineageError: The project cannot be read, a target is unknown, or nothing has run. Or the
            format is unknown, the config lacks something that it needs, or the output is a file
            that must not be replaced.
    """
    render = _renderer(form, is_folder=False, is_merge=into is not None)
    with opened(folder) as project:
        if output is not None:
            usage.guard(project, output)
        if exports.FORMATS[form].is_deposit:
            deposit = _deposit(project, targets, output or into, progress)
            text = _described(deposit, render, into)
            _warn_of_place(deposit, exports.FORMATS[form], output)
        else:
            text = render(_subject(project, _scope(project, targets), namespace, progress))
        text = str(encodable(text))
        if output is not None:
            atomic.write(Path(output), text.encode())
        return text


def export_tables(
    output: Folder, targets: Names = (), *, form: str = "parquet", folder: Folder = "."
) -> list[Path]:
    """Write the lineage as a folder of tables.

    Args:
        output: The folder.
        targets: Outputs, stages or dvc.yaml files. By default, the whole project.
        form: The format of the tables.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        The paths of the tables.

    Raises:
        LineageError: The project cannot be read, a target is unknown, or nothing has run. Or the
            format's extra is not installed.
    """
    render = _renderer(form, is_folder=True)
    if Path(output).is_file():
        raise LineageError(f"{output}: is a file. Name a folder for the tables.")
    with opened(folder) as project:
        files = {
            Path(output, name): content
            for name, content in render(_subject(project, _scope(project, targets))).items()
        }
        for path in files:
            usage.guard(project, path)
        atomic.write_all(files)
        return [*files]


def send_events(targets: Names = (), *, namespace: str | None = None, folder: Folder = ".") -> int:
    """Send OpenLineage events through the official client, which reads its own settings.

    Args:
        targets: Outputs, stages or dvc.yaml files. By default, the whole project.
        namespace: The project's name in PROV and OpenLineage. By default, from Git's origin.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        The number of events that were sent.

    Raises:
        LineageError: The client has no destination, or not every event arrived.
    """
    from dvc_iso_lineage.catalogue.openlineage import send
    from dvc_iso_lineage.exports.openlineage import events

    with opened(folder) as project:
        prepared = events(_subject(project, _scope(project, targets), namespace))
    return send(prepared)


def _renderer(form: str, is_folder: bool, is_merge: bool = False) -> Callable[..., Any]:
    rows = {name: row for name, row in exports.FORMATS.items() if row.is_folder == is_folder}
    if not (row := rows.get(form)):
        kind = "table" if is_folder else "text"
        raise LineageError(f"`{form}` is not a {kind} format. Use one of: {', '.join(rows)}.")
    if is_merge and not row.merge:
        names = " or ".join(name for name in rows if rows[name].merge)
        raise LineageError(f"--into needs --format {names}. For ISO, use `record --into`.")
    with needs_extra(row.extra) if row.extra else nullcontext():
        module = import_module(f"{exports.__name__}.{row.merge if is_merge else row.module}")
    render: Callable[..., Any] = getattr(module, row.function)
    return render


def _scope(project: Project, targets: Names) -> Scope | None:
    return scope_of(project, arguments.several(targets))


def _subject(
    project: Project,
    scope: Scope | None,
    namespace: str | None = None,
    progress: Progress | None = None,
) -> Subject:
    def verdict() -> Verdict:
        from dvc_iso_lineage.commands import check

        return check.judge(project, scope, progress)[1]

    subject = Subject(project, scope, namespace, check=verdict)
    project.warn_of_masking(typed.in_lineage(project.config))
    return subject


def _deposit(
    project: Project, targets: Names, file: Folder | None, progress: Progress | None
) -> "Deposit":
    from dvc_iso_lineage.exports.deposit import Deposit
    from dvc_iso_lineage.geodata.surveying import Surveys
    from dvc_iso_lineage.records import datasets

    (dataset,) = datasets.chosen(project.local, arguments.several(targets), only_one=True)
    is_stream = file and Path(file).exists() and not Path(file).is_file()
    folder = Path(file).parent.resolve() if file and not is_stream else project.folder
    subject = _subject(project, dataset.scope)
    return Deposit(subject, dataset, Surveys(dataset.project, progress), folder)


def _described(deposit: "Deposit", render: Callable[..., str], into: Folder | None) -> str:
    from dvc_iso_lineage.commands import documents

    try:
        text = render(deposit) if into is None else render(deposit, Path(into), os.fspath(into))
    finally:
        deposit.description.surveys.log_written()
        for note in deposit.notes:
            deposit.project.warn(note)
    documents.warn_of_gaps(deposit.project, deposit.dataset.lineage)
    return text


def _warn_of_place(deposit: "Deposit", row: exports.Format, output: Folder | None) -> None:
    project = deposit.project
    if output and row.file_name not in (None, Path(output).name):
        project.warn(f"Readers will find {output} only under the name {row.file_name}.")
    if not deposit.folder.is_relative_to(project.root):
        project.warn(
            "The file is outside the project, so its relative addresses can name this machine's "
            "folders. To publish it, write it inside the project."
        )
