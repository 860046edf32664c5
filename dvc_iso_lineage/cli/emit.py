"""`emit`"""

import click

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
    from dvc_iso_lineage.api import emitting

    if as_stage:
        from dvc_iso_lineage.api import stage

        stage.run(as_stage)
    elif output == "-":
        options.result(emitting.to_xml(targets, dialect=dialect))
    else:
        emitting.emit(targets, output=output, dialect=dialect)
