"""`follow`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options
from dvc_iso_lineage.errors import LineageError


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@options.directory
def follow(paths: tuple[str, ...]) -> None:
    """Store the lineage of imports from their repositories."""
    from dvc_iso_lineage.reports import terminal

    done = api.follow(paths)
    options.result(terminal.following(done))
    if done.changed_files:
        options.say(f"Changed {', '.join(done.changed_files)}. Run `dvc repro`, then commit.")
    if done.failures:
        remedy = "What was stored before is kept. Check the address and your access, and try again."
        raise LineageError("\n".join([*done.failures, remedy]))
