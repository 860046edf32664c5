"""The library; docs/library.md describes it. A function is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dvc_iso_lineage.commands.backfill import backfill as backfill
    from dvc_iso_lineage.commands.check import check as check
    from dvc_iso_lineage.commands.diff import diff as diff
    from dvc_iso_lineage.commands.disclose import disclose as disclose
    from dvc_iso_lineage.commands.emit import emit as emit
    from dvc_iso_lineage.commands.emit import to_xml as to_xml
    from dvc_iso_lineage.commands.export import export as export
    from dvc_iso_lineage.commands.export import export_tables as export_tables
    from dvc_iso_lineage.commands.export import send_events as send_events
    from dvc_iso_lineage.commands.init import init as init
    from dvc_iso_lineage.commands.load import load as load
    from dvc_iso_lineage.commands.log import log as log
    from dvc_iso_lineage.commands.publish import publish as publish
    from dvc_iso_lineage.commands.record import record as record
    from dvc_iso_lineage.commands.record import record_xml as record_xml
    from dvc_iso_lineage.commands.run import run as run
    from dvc_iso_lineage.commands.trace import trace_path as trace_path
    from dvc_iso_lineage.commands.trace import trace_run as trace_run
    from dvc_iso_lineage.commands.validate import validate as validate

_MODULES = {
    "backfill": "backfill",
    "check": "check",
    "diff": "diff",
    "disclose": "disclose",
    "emit": "emit",
    "export": "export",
    "export_tables": "export",
    "init": "init",
    "load": "load",
    "log": "log",
    "publish": "publish",
    "record": "record",
    "record_xml": "record",
    "run": "run",
    "send_events": "export",
    "to_xml": "emit",
    "trace_path": "trace",
    "trace_run": "trace",
    "validate": "validate",
}

if not TYPE_CHECKING:  # Type checkers would take any misspelt name for one that this provides.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"dvc_iso_lineage.commands.{_MODULES[name]}"), name)
