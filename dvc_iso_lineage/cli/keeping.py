"""The commands that add our stage, or store evidence in the project."""

import os
import signal
from pathlib import Path

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options, progress
from dvc_iso_lineage.errors import LineageError


@click.command()
@click.argument("pipeline", metavar="[DVC_YAML]", required=False, type=click.Path())
@click.option("--remove", is_flag=True, help="Take the stage out. What was recorded stays.")
@options.directory
def init(pipeline: str | None, remove: bool) -> None:
    """Add the lineage stage to a pipeline. Safe to repeat.

    It also upgrades the stage that an earlier release added.
    """
    from dvc_iso_lineage.files.trees import find_project

    changed, root = api.init(pipeline, remove=remove), find_project(Path.cwd())
    for path in changed:
        options.say(f"{'Wrote' if (root / path).exists() else 'Deleted'} {path}")
    if remove:
        options.say(
            "The stage is removed. Commit the changes."
            if changed
            else "There is no stage to remove."
        )
    else:
        next_step = "Run `dvc repro`, then commit these changes and all of metadata/."
        options.say(next_step if changed else "Already wired.")


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@options.container
@options.directory
def run(command: tuple[str, ...], container: str | None) -> None:
    """Run a stage's command, and record the run.

    The command gets LINEAGE_RUN_ID and LINEAGE_CODE_VERSION.
    """

    with progress.hashing() as advance:
        status = api.run(command, container=container, progress=advance)
    if status < 0:  # End by the same signal, so that the caller sees what we saw.
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    raise SystemExit(status)


@click.command()
@click.argument("stage")
@options.container
@options.directory
def backfill(stage: str, container: str | None) -> None:
    """Rerun a stage apart, and record it if the bytes match."""
    from dvc_iso_lineage.reports.terminal import joined

    with progress.hashing() as advance:
        done = api.backfill(stage, container=container, progress=advance)
    if done.differences:
        options.result(
            joined(
                f"{done.stage} was not reproduced: {difference}." for difference in done.differences
            )
        )
        raise SystemExit(1)
    options.result(joined([f"{done.stage} was reproduced with identical bytes."]))
    options.wrote(done.changed_files)
    lock = "" if done.is_locked else "`dvc commit` on the stage and "
    options.say(f"Run {lock}`dvc repro lineage`, then commit.")


@click.command()
@click.argument("code")
@click.argument("subject", type=click.Path())
@click.option("--reason", metavar="TEXT", required=True, help="What happened. It is published.")
@options.directory
def disclose(code: str, subject: str, reason: str) -> None:
    """Accept a finding, and publish it with its reason.

    CODE and SUBJECT are as `check` gives them. The disclosure lapses when the hashes change.
    """

    with progress.hashing() as advance:
        changed = api.disclose(code, subject, reason, progress=advance)
    options.wrote(changed)
    options.say("Run `dvc repro lineage`, then commit." if changed else "Already disclosed.")


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option(
    "--events",
    metavar="FILE_OR_URL",
    multiple=True,
    help="Follow sources into OpenLineage events instead: a file, a folder or Marquez's address.",
)
@options.timeout
@options.directory
def follow(paths: tuple[str, ...], events: tuple[str, ...], timeout: float) -> None:
    """Store the lineage of imports from their repositories."""
    from dvc_iso_lineage.reports import terminal

    done = api.follow(paths, events=events, timeout=timeout)
    if done.imports or not events:
        options.result(terminal.following(done))
    if done.changed_files:
        options.say(f"Changed {', '.join(done.changed_files)}. Run `dvc repro`, then commit.")
    if done.failures:
        what = "the dataset's name and the events" if events else "the address and your access"
        remedy = f"What was stored before is kept. Check {what}, and try again."
        raise LineageError("\n".join([*done.failures, remedy]))
