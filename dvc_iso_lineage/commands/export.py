"""Export the lineage in a format other than ISO. A format is imported only when it is asked for."""

from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from dvc_iso_lineage import exports
from dvc_iso_lineage.commands import arguments
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import LineageError, needs_extra
from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.model import typed
from dvc_iso_lineage.model.content import encodable
from dvc_iso_lineage.model.finding import Verdict
from dvc_iso_lineage.project import overwriting
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import scope_of


def export(
    form: str,
    targets: Names = (),
    *,
    output: Folder | None = None,
    namespace: str | None = None,
    folder: Folder = ".",
    progress: Progress | None = None,
) -> str:
    """Return the lineage in a text format other than ISO.

    Args:
        form: A name that `export --format` takes, such as "json". For Parquet, use `export_tables`.
        targets: Outputs, stages or dvc.yaml files. By default, the whole project.
        output: A file to write the text to as well.
        namespace: The project's name in PROV and OpenLineage. By default, from Git's origin.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The text.

    Raises:
        LineageError: The project cannot be read, a target is unknown, or nothing has run. Or the
            format is unknown, or the output is a file that must not be replaced.
    """
    render = _renderer(form, is_folder=False)
    with opened(folder) as project:
        text: str = encodable(render(_subject(project, targets, namespace, progress)))
        if output is not None:
            overwriting.guard(project, output)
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
            for name, content in render(_subject(project, targets)).items()
        }
        for path in files:
            overwriting.guard(project, path)
        for path, content in files.items():
            atomic.write(path, content)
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
        found = events(_subject(project, targets, namespace))
    return send(found)


def _renderer(form: str, is_folder: bool) -> Callable[[Subject], Any]:
    rows = {name: row for name, row in exports.FORMATS.items() if row.is_folder == is_folder}
    if not (row := rows.get(form)):
        kind = "table" if is_folder else "text"
        raise LineageError(f"`{form}` is not a {kind} format. Use one of: {', '.join(rows)}.")
    with needs_extra(row.extra) if row.extra else nullcontext():
        module = import_module(f"{exports.__name__}.{row.module}")
    render: Callable[[Subject], Any] = getattr(module, row.function)
    return render


def _subject(
    project: Project, targets: Names, namespace: str | None = None, progress: Progress | None = None
) -> Subject:
    scope = scope_of(project, arguments.several(targets))

    def verdict() -> Verdict:
        from dvc_iso_lineage.commands import check

        return check.judge(project, scope, progress)[1]

    subject = Subject(project, scope, namespace, verdict)
    project.warn_of_masking(typed.in_lineage(project.config))
    return subject
