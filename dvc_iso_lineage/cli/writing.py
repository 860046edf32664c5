"""The commands that write or send the lineage."""

from typing import Any

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options, progress
from dvc_iso_lineage.exports import FORMATS


@click.command()
@options.targets
@options.output("metadata/lineage.xml")
@options.dialect
# The stage of formats 1 and 2 passes this until `init` has upgraded it.
@click.option("--as-stage", hidden=True, expose_value=False)
@options.directory
def emit(targets: tuple[str, ...], output: str | None, dialect: str | None) -> None:
    """Write the lineage as validated ISO XML.

    A TARGET is an output, a stage or a dvc.yaml, and limits it to what is upstream.
    """
    if output == "-":
        options.result(api.to_xml(targets, dialect=dialect))
    else:
        api.emit(targets, output=output, dialect=dialect)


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

    write = api.record_xml if output == "-" else partial(api.record, output=output)
    with progress.hashing() as advance:
        written = write(targets, into=into, replace=replace, dialect=dialect, progress=advance)
    if isinstance(written, bytes):
        options.result(written)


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


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--csw", metavar="URL", required=True, help="The catalogue's CSW-T address.")
@options.profile
@options.target
@click.option("--dry-run", is_flag=True, help="Validate and check, but open no connection.")
@click.option(
    "--force",
    is_flag=True,
    help="Replace a record that may be newer, or about other data or results.",
)
@options.timeout
@options.directory
def publish(file: str, csw: str, **given: Any) -> None:
    """Send a record to a catalogue, and read its lineage back.

    The record is validated and `check` is run first. Credentials come from CSW_USERNAME and
    CSW_PASSWORD, or from CSW_TOKEN.
    """
    from dvc_iso_lineage.reports import terminal, validation

    with progress.hashing() as advance:
        done = api.publish(file, csw, progress=advance, **given)
    options.result(validation.text([done.validation]))
    if done.verdict:
        options.result(terminal.brief_verdict(done.verdict, strict=False))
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
    marked = [f"Marked {identifier} as superseded." for identifier in done.superseded]
    options.result(terminal.joined([outcome, *marked]))
    raise SystemExit(bool(done.failure))
