"""`backfill`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@click.argument("stage")
@options.container
@options.directory
def backfill(stage: str, container: str | None) -> None:
    """Rerun a stage apart, and record it if the bytes match."""
    from dvc_iso_lineage.cli import progress
    from dvc_iso_lineage.reports.terminal import joined

    with progress.hashing() as advance:
        done = api.backfill(stage, container=container, progress=advance)
    if done.differences:
        options.result(
            joined(f"{done.stage} was not reproduced: {each}." for each in done.differences)
        )
        raise SystemExit(1)
    options.result(joined([f"{done.stage} was reproduced with identical bytes."]))
    options.wrote(done.changed_files)
    lock = "" if done.is_locked else "`dvc commit` on the stage and "
    options.say(f"Run {lock}`dvc repro lineage`, then commit.")
