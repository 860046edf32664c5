"""The library. docs/reference/library.md describes it.

Each function is imported when it is first used, so that importing this module is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dvc_iso_lineage.commands.backfill import backfill, replay
    from dvc_iso_lineage.commands.check import check
    from dvc_iso_lineage.commands.diff import diff, log
    from dvc_iso_lineage.commands.disclose import disclose
    from dvc_iso_lineage.commands.emit import emit, to_xml
    from dvc_iso_lineage.commands.export import export, export_tables, load, send_events
    from dvc_iso_lineage.commands.follow import follow
    from dvc_iso_lineage.commands.init import init
    from dvc_iso_lineage.commands.publish import publish
    from dvc_iso_lineage.commands.record import record, record_xml
    from dvc_iso_lineage.commands.release import release
    from dvc_iso_lineage.commands.run import run
    from dvc_iso_lineage.commands.trace import trace_path, trace_run
    from dvc_iso_lineage.commands.validate import validate
    from dvc_iso_lineage.commands.verify import verify

__all__ = [
    "backfill",
    "check",
    "diff",
    "disclose",
    "emit",
    "export",
    "export_tables",
    "follow",
    "init",
    "load",
    "log",
    "publish",
    "record",
    "record_xml",
    "release",
    "replay",
    "run",
    "send_events",
    "to_xml",
    "trace_path",
    "trace_run",
    "validate",
    "verify",
]

# A function is in the file of `commands` that has its name, unless it is listed here.
_FILES = {
    "export_tables": "export",
    "load": "export",
    "log": "diff",
    "record_xml": "record",
    "replay": "backfill",
    "send_events": "export",
    "to_xml": "emit",
    "trace_path": "trace",
    "trace_run": "trace",
}


def __dir__() -> list[str]:
    return [*__all__]


if not TYPE_CHECKING:  # A type checker would accept any misspelt name if it saw this.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__package__}.commands.{_FILES.get(name, name)}"), name)
