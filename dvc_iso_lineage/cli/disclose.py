"""`disclose`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@click.argument("code")
@click.argument("subject", type=click.Path())
@click.option("--reason", metavar="TEXT", required=True, help="What happened. It is published.")
@options.directory
def disclose(code: str, subject: str, reason: str) -> None:
    """Accept a finding, and publish it with its reason.

    CODE and SUBJECT are as `check` gives them. The disclosure lapses when the hashes change.
    """
    from dvc_iso_lineage.cli import progress

    with progress.hashing() as advance:
        changed = api.disclose(code, subject, reason, progress=advance)
    options.wrote(changed)
    options.say("Run `dvc repro lineage`, then commit." if changed else "Already disclosed.")
