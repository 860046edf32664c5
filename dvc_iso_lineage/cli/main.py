"""The command group. Commands import the library when they run, to keep `--help` quick."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from dvc_iso_lineage.cli import options
from dvc_iso_lineage.cli.checking import check, schemas, trace, validate
from dvc_iso_lineage.cli.comparing import diff, log
from dvc_iso_lineage.cli.keeping import backfill, disclose, follow, init, run
from dvc_iso_lineage.cli.releasing import release, replay, verify
from dvc_iso_lineage.cli.writing import emit, export, publish, record
from dvc_iso_lineage.errors import LineageError, RejectedError, needs_unicode

COULD_NOT_RUN = 2
INTERRUPTED = 130


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    import logging

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            label = "warning: " if record.levelno >= logging.WARNING else ""
            options.say(label + record.getMessage())

    logger, handler = logging.getLogger("dvc_iso_lineage"), Handler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        atexit.register(gc.freeze)  # The collector need not take the model apart at the end.
        ctx.with_resource(_messages_on_stderr())
        try:
            with needs_unicode():
                return super().invoke(ctx)
        except KeyboardInterrupt:  # click would exit 1, which here means a finding.
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone.
        except (LineageError, OSError) as error:
            from dvc_iso_lineage.masking import masker
            from dvc_iso_lineage.model.config import Mask
            from dvc_iso_lineage.text import wording

            for line in masker.Masker(Mask()).text(f"error: {error}").split("\n"):
                options.say(wording.visible(line))
            ctx.exit(1 if isinstance(error, RejectedError) else COULD_NOT_RUN)


@click.group(
    cls=Group,
    commands=[
        backfill,
        check,
        diff,
        disclose,
        emit,
        export,
        follow,
        init,
        log,
        publish,
        record,
        release,
        replay,
        run,
        schemas,
        trace,
        validate,
        verify,
    ],
)
@click.version_option(package_name="dvc-iso-lineage")
@options.directory
def main() -> None:
    """Write ISO 19115 lineage from what a DVC pipeline ran."""
