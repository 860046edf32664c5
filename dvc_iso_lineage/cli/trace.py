"""`trace`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@click.argument("path", required=False, type=click.Path())
@click.option("--run", "run_id", metavar="ID", help="Start from a run's id, or the start of it.")
@options.formats("text", "json")
@options.directory
def trace(path: str | None, run_id: str | None, form: str) -> None:
    """Follow a file or a run back to its sources."""
    if (path is None) == (run_id is None):
        raise click.UsageError("Give either a PATH or --run ID.")
    from dvc_iso_lineage.cli import progress
    from dvc_iso_lineage.reports import as_json, terminal

    if run_id is not None:
        found = api.trace_run(run_id)
    else:
        with progress.hashing() as advance:
            found = api.trace_path(path or ".", progress=advance)
    options.result(terminal.trace(found) if form == "text" else as_json.trace(found))
    raise SystemExit(not found.accounted_for)
