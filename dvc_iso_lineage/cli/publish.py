"""`publish`"""

from typing import Any

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.catalogue import CATALOGUES
from dvc_iso_lineage.cli import options


def _addresses(command: options.Command) -> options.Command:
    for kind, about in CATALOGUES.items():
        is_only = len(CATALOGUES) == 1
        command = click.option(f"--{kind}", metavar="URL", required=is_only, help=about)(command)
    return command


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@_addresses
@options.profile
@options.target
@click.option("--dry-run", is_flag=True, help="Validate and check, but open no connection.")
@click.option(
    "--force", is_flag=True, help="Replace a record that may be newer, or about other data."
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=60,
    show_default=True,
    help="For each request.",
)
@options.directory
def publish(
    file: str,
    profiles: tuple[str, ...],
    targets: tuple[str, ...],
    dry_run: bool,
    force: bool,
    timeout: float,
    **address: Any,
) -> None:
    """Send a record to a catalogue, and read its lineage back.

    The record is validated and `check` is run first. Credentials come from CSW_USERNAME and
    CSW_PASSWORD, or from CSW_TOKEN.
    """
    from dvc_iso_lineage.cli import progress
    from dvc_iso_lineage.reports import brief, terminal, validation

    with progress.hashing() as advance:
        done = api.publish(
            file,
            profiles=profiles,
            targets=targets,
            dry_run=dry_run,
            force=force,
            timeout=timeout,
            progress=advance,
            **address,
        )
    options.result(validation.text([done.validation]))
    if done.verdict:
        options.result(brief.verdict(done.verdict, strict=False))
    if done.replaced_title:
        said = f"The record that was replaced had another title: {done.replaced_title}"
        options.result(terminal.joined([said]))
    if done.failure:
        outcome = f"Failed: {done.failure}"
    elif done.action:
        outcome = (
            f"{done.action.capitalize()} {done.identifier} at {done.catalogue}. "
            "Its lineage was read back unchanged."
        )
    else:
        outcome = (
            f"Dry run: {done.identifier} would be sent to {done.catalogue}, which was not asked."
        )
    options.result(terminal.joined([outcome]))
    raise SystemExit(bool(done.failure))
