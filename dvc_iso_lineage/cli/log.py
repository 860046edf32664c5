"""`log`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@click.argument("path", type=click.Path())
@click.option(
    "-n", "--limit", type=click.IntRange(1), help="Show only this many versions, the latest."
)
@options.formats("text", "json")
@options.directory
def log(path: str, limit: int | None, form: str) -> None:
    """List an output's versions, each with its causes."""
    from dvc_iso_lineage.reports import changes

    render = {"text": changes.log_text, "json": changes.log_json}[form]
    options.result(render(api.log(path, limit=limit)))
