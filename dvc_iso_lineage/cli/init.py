"""`init`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@click.argument("pipeline", metavar="[DVC_YAML]", required=False, type=click.Path())
@options.directory
def init(pipeline: str | None) -> None:
    """Add the lineage stage to a pipeline. Safe to repeat."""

    changed = api.init(pipeline)
    options.wrote(changed)
    options.say("Run `dvc repro`, then commit metadata/." if changed else "Already wired.")
