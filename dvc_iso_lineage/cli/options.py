"""The options and the output that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from dvc_iso_lineage.model.dialect import PROFILES, Dialect

Command = TypeVar("Command", bound=Callable[..., Any])


_START = "dvc_iso_lineage.start"


def users_folder() -> Path:
    """Give the folder in which the user stands, whatever -C says."""
    return Path(click.get_current_context().meta.get(_START) or Path.cwd())


def _enter(context: click.Context, _: click.Parameter, folder: Path | None) -> None:
    if folder:
        from contextlib import chdir

        context.meta.setdefault(_START, Path.cwd())
        context.with_resource(chdir(folder))


directory = click.option(
    "-C",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    callback=_enter,
    expose_value=False,
    is_eager=True,
    help="Run as if started in DIR.",
)
targets = click.argument("targets", metavar="[TARGET]...", nargs=-1, type=click.Path())
dialect = click.option(
    "--dialect",
    type=click.Choice([dialect.value for dialect in Dialect]),
    help="The edition of ISO 19115. [default: from the config, else 19139]",
)
profile = click.option(
    "--profile",
    "profiles",
    multiple=True,
    type=click.Choice([*PROFILES]),
    help="Also apply a bundled profile. Can be repeated.",
)
target = click.option(
    "--target",
    "targets",
    metavar="TARGET",
    multiple=True,
    type=click.Path(),
    help="The output, stage or dvc.yaml that the file was made for. Can be repeated.",
)
timeout = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=60,
    show_default=True,
    help="For each request.",
)
container = click.option(
    "--container",
    metavar="IMAGE",
    envvar="LINEAGE_CONTAINER",
    show_envvar=True,
    help="The container that the command runs in, as NAME@sha256:DIGEST.",
)


def output(default: str) -> Callable[[Command], Command]:
    return click.option(
        "-o",
        "--output",
        metavar="FILE",
        type=click.Path(dir_okay=False, allow_dash=True),
        help=f"Where to write; - is standard output. [default: {default}]",
    )


def formats(*names: str) -> Callable[[Command], Command]:
    return click.option(
        "--format", "form", type=click.Choice(names), default=names[0], show_default=True
    )


def result(text: str | bytes) -> None:
    """Print a result as UTF-8, whatever the console's encoding."""
    click.echo(text.encode(errors="backslashreplace") if isinstance(text, str) else text, nl=False)


def say(message: str) -> None:
    click.echo(message, err=True)


def wrote(paths: list[str]) -> None:
    for path in paths:
        say(f"Wrote {path}")
