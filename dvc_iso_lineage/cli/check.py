"""`check`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--strict", is_flag=True, help="Also fail on warnings and on what was not checked.")
@options.formats("text", "json", "github")
@options.directory
def check(paths: tuple[str, ...], strict: bool, form: str) -> None:
    """Find breaks in the lineage. Changes nothing.

    With PATHs, only those and what is upstream of them are judged.
    """
    from dvc_iso_lineage.cli import progress
    from dvc_iso_lineage.reports import annotations, as_json, terminal

    with progress.hashing() as advance:
        verdict = api.check(paths, progress=advance)
    render = {"text": terminal.verdict, "json": as_json.verdict, "github": annotations.verdict}[
        form
    ]
    options.result(render(verdict, strict))
    raise SystemExit(not verdict.passes(strict))
