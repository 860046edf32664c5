"""The command group. Commands import the library when they run, to keep `--help` quick."""

from typing import Any

import click

from dvc_iso_lineage.cli import options
from dvc_iso_lineage.cli.schemas import schemas
from dvc_iso_lineage.cli.validate import validate
from dvc_iso_lineage.errors import LineageError

COULD_NOT_RUN = 2


class Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone.
        except (LineageError, OSError) as error:
            options.say(f"error: {error}")
            ctx.exit(COULD_NOT_RUN)


@click.group(cls=Group, commands=[schemas, validate])
@click.version_option(package_name="dvc-iso-lineage")
@options.directory
def main() -> None:
    """Write ISO 19115 lineage from what a DVC pipeline ran."""
