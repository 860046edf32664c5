"""`export`"""

import click

from dvc_iso_lineage.cli import options


@click.command()
@options.targets
@options.formats("json")
@options.directory
def export(targets: tuple[str, ...], form: str) -> None:
    """Give the lineage in another format."""
    from dvc_iso_lineage.api import exporting

    options.result(exporting.export(form, targets))
