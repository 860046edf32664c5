"""The commands that compare revisions."""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options, progress


@click.command()
@click.argument("old", default="HEAD")
@click.argument("new", required=False)
@click.option(
    "--for", "path", metavar="PATH", type=click.Path(), help="Only what is upstream of it."
)
@click.option("--data", is_flag=True, help="Also say which cells and rows changed, with values.")
@click.option(
    "--key", metavar="COLUMN", multiple=True, help="What identifies a row. Can be repeated."
)
@options.formats("text", "markdown", "json")
@options.directory
def diff(
    old: str, new: str | None, path: str | None, data: bool, key: tuple[str, ...], form: str
) -> None:
    """Say why outputs changed between two revisions.

    Each is a Git revision or the name of a DVC experiment.
    OLD is HEAD and NEW is the workspace unless given. For a branch's own changes, give main...HEAD.
    """
    from dvc_iso_lineage.reports import changes, markdown

    render = {"text": changes.text, "markdown": markdown.comment, "json": changes.json}[form]
    with progress.hashing() as advance:
        compared = api.diff(old, new, path=path, data=data, key=key, progress=advance)
    options.result(render(compared))


@click.command()
@click.argument("path", type=click.Path())
@click.option(
    "-n", "--limit", type=click.IntRange(1), help="Show only this many versions, the latest."
)
@click.option(
    "--where",
    metavar="COLUMN=VALUE",
    multiple=True,
    help="Only the versions that changed this row of a table, with its values. Can be repeated.",
)
@options.formats("text", "json")
@options.directory
def log(path: str, limit: int | None, where: tuple[str, ...], form: str) -> None:
    """List an output's versions, each with its causes."""
    values = dict(condition.split("=", 1) for condition in where if "=" in condition)
    if len(values) < len(where):
        raise click.UsageError("Give each --where as COLUMN=VALUE, and each column once.")
    from dvc_iso_lineage.reports import changes

    render = {"text": changes.log_text, "json": changes.log_json}[form]
    with progress.hashing() as advance:
        versions = api.log(path, where=values, limit=limit, progress=advance)
    options.result(render(versions))
