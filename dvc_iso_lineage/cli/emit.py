"""`emit`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@options.targets
@options.output("metadata/lineage.xml")
@options.dialect
@click.option("--as-stage", metavar="NAME", hidden=True)
@options.directory
def emit(
    targets: tuple[str, ...], output: str | None, dialect: str | None, as_stage: str | None
) -> None:
    """Write the lineage as validated ISO XML.

    A TARGET is an output, a stage or a dvc.yaml, and limits it to what is upstream.
    """

    if as_stage:
        from dvc_iso_lineage.commands.emit import as_stage as run_stage

        run_stage(as_stage)
    elif output == "-":
        options.result(api.to_xml(targets, dialect=dialect))
    else:
        api.emit(targets, output=output, dialect=dialect)
