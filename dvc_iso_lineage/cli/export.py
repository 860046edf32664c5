"""`export`"""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options
from dvc_iso_lineage.exports import FORMATS


@click.command()
@options.targets
@options.formats(*FORMATS)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(allow_dash=True),
    help="Where to write; for parquet, a folder. [default: --into, else standard output]",
)
@click.option(
    "--into",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="A STAC Item of yours to add the lineage to.",
)
@click.option("--send", is_flag=True, help="Deliver the openlineage events through its client.")
@click.option(
    "--namespace",
    metavar="NAME",
    envvar="OPENLINEAGE_NAMESPACE",
    show_envvar=True,
    help="The project's name in OpenLineage and PROV. [default: from Git's origin]",
)
@options.directory
def export(
    targets: tuple[str, ...],
    form: str,
    output: str | None,
    into: str | None,
    send: bool,
    namespace: str | None,
) -> None:
    """Give the lineage in another format.

    As a page, a diagram, PROV, OpenLineage events, tables, a STAC Item or an RO-Crate.

    A TARGET is an output, a stage or a dvc.yaml, and limits it to what is upstream.
    For stac and ro-crate it chooses the dataset, and can be a name from the config's records.
    """
    from dvc_iso_lineage.cli import progress
    from dvc_iso_lineage.text.language import say

    file = None if output == "-" else output or into
    if send and form != "openlineage":
        raise click.UsageError("--send needs --format openlineage.")
    if into is not None and not FORMATS[form].merge:
        raise click.UsageError("--into needs --format stac.")
    if FORMATS[form].is_folder:
        if not file:
            raise click.UsageError(
                f"{form.capitalize()} is several files. Name a folder for them with -o."
            )
        options.wrote([str(path) for path in api.export_tables(file, targets, form=form)])
        return
    if output or not send:
        with progress.hashing() as advance:
            text = api.export(
                form, targets, output=file, into=into, namespace=namespace, progress=advance
            )
        if file:
            options.wrote([file])
        else:
            options.result(text)
    if send:
        sent = api.send_events(targets, namespace=namespace)
        options.say(f"Sent {say('count.event', count=sent)}.")
