"""`init`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@click.argument("pipeline", metavar="[DVC_YAML]", required=False, type=click.Path())
@click.option("--remove", is_flag=True, help="Take the stage out. What was recorded stays.")
@options.directory
def init(pipeline: str | None, remove: bool) -> None:
    """Add the lineage stage to a pipeline. Safe to repeat.

    It also upgrades the stage, and mends its files after a merge conflict.
    """
    changed = api.init(pipeline, remove=remove)
    for path in changed:
        options.say(f"Changed or deleted {path}" if remove else f"Wrote {path}")
    if remove:
        options.say(
            "The stage is removed. Commit the changes."
            if changed
            else "There is no stage to remove."
        )
    else:
        options.say("Run `dvc repro`, then commit metadata/." if changed else "Already wired.")
