"""`validate`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@options.profile
@click.option(
    "--schema",
    "schemas",
    metavar="FILE",
    multiple=True,
    type=click.Path(dir_okay=False),
    help="Apply your catalogue's own XSD or Schematron. Can be repeated.",
)
@click.option(
    "--against-lock",
    is_flag=True,
    help="Confirm that the file covers every stage, with current hashes.",
)
@options.target
@options.formats("text", "json", "github")
@options.directory
def validate(
    files: tuple[str, ...],
    profiles: tuple[str, ...],
    schemas: tuple[str, ...],
    against_lock: bool,
    targets: tuple[str, ...],
    form: str,
) -> None:
    """Check XML against the ISO schemas and profiles, offline. - is standard input."""
    from dvc_iso_lineage.reports import terminal, validation

    results = api.validate(
        files, profiles=profiles, schemas=schemas, against_lock=against_lock, targets=targets
    )
    render = {"text": validation.text, "json": validation.json, "github": validation.github}[form]
    options.result(render(results))
    errors = [f"error: {result.error}" for result in results if result.error]
    # GitHub reads commands from both streams, and already has these as annotations.
    if errors and form != "github":
        options.say(terminal.joined(errors).rstrip())
    raise SystemExit(2 if errors else int(any(result.problems for result in results)))
