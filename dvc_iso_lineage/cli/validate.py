"""`validate`"""

import click

from dvc_iso_lineage.cli import options


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@options.directory
def validate(files: tuple[str, ...]) -> None:
    """Check XML against the ISO schemas, offline."""
    from dvc_iso_lineage.api import validating

    results = validating.validate(files)
    for result in results:
        for problem in result.problems:
            options.result(f"{result.file}:{problem.line}: {problem}\n")
        if result.error:
            options.say(f"error: {result.error}")
        elif result.valid:
            options.result(f"{result.file}: valid ({', '.join(result.checked)})\n")
    raise SystemExit(max(2 if r.error else 1 if r.problems else 0 for r in results))
