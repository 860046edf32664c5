"""`validate`"""

import click

from dvc_iso_lineage.cli import options


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--profile",
    "profiles",
    multiple=True,
    type=click.Choice(["inspire", "gemini", "strict"]),
    help="Also apply a bundled profile. Can be repeated.",
)
@click.option(
    "--schema",
    "schemas",
    metavar="FILE",
    multiple=True,
    type=click.Path(dir_okay=False),
    help="Apply your catalogue's own XSD or Schematron. Can be repeated.",
)
@options.formats("text", "json", "github")
@options.directory
def validate(
    files: tuple[str, ...], profiles: tuple[str, ...], schemas: tuple[str, ...], form: str
) -> None:
    """Check XML against the ISO schemas and profiles, offline."""
    from dvc_iso_lineage.api import validating
    from dvc_iso_lineage.formats import validation as report

    results = validating.validate(files, profiles=profiles, schemas=schemas)
    render = {"text": report.text, "json": report.json, "github": report.github}[form]
    options.result(render(results))
    errors = [result.error for result in results if result.error]
    if form != "github":  # GitHub reads commands from both streams, and has these as annotations.
        for error in errors:
            options.say(f"error: {error}")
    raise SystemExit(2 if errors else int(any(result.problems for result in results)))
