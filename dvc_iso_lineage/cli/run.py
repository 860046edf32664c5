"""`run`"""

import os
import signal

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@options.container
@options.directory
def run(command: tuple[str, ...], container: str | None) -> None:
    """Run a stage's command, and record the run.

    The command gets LINEAGE_RUN_ID and LINEAGE_CODE_VERSION.
    """
    from dvc_iso_lineage.cli import progress

    with progress.hashing() as advance:
        status = api.run(command, container=container, progress=advance)
    if status < 0:  # End by the same signal, so that the caller sees what we saw.
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    raise SystemExit(status)
