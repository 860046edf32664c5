"""`record`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options


@click.command()
@options.targets
@options.output("from the config, else metadata/record.xml; with --into, that file")
@click.option(
    "--into",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="Put the lineage into this existing record, in its own dialect.",
)
@click.option("--replace", is_flag=True, help="With --into, drop the record's own lineage.")
@options.dialect
@options.directory
def record(
    targets: tuple[str, ...],
    output: str | None,
    into: str | None,
    replace: bool,
    dialect: str | None,
) -> None:
    """Write a whole ISO record, or add the lineage to one of yours.

    A TARGET is an output, a stage, a dvc.yaml, or the name of one of the config's `records`.
    """
    from functools import partial

    from dvc_iso_lineage.cli import progress

    write = api.record_xml if output == "-" else partial(api.record, output=output)
    with progress.hashing() as advance:
        found = write(targets, into=into, replace=replace, dialect=dialect, progress=advance)
    if isinstance(found, bytes):
        options.result(found)
