"""The library; docs/library.md describes it. A function is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dvc_iso_lineage.api.backfilling import backfill as backfill
    from dvc_iso_lineage.api.checking import check as check
    from dvc_iso_lineage.api.comparing import diff as diff
    from dvc_iso_lineage.api.comparing import log as log
    from dvc_iso_lineage.api.disclosing import disclose as disclose
    from dvc_iso_lineage.api.emitting import emit as emit
    from dvc_iso_lineage.api.emitting import to_xml as to_xml
    from dvc_iso_lineage.api.exporting import export as export
    from dvc_iso_lineage.api.exporting import export_tables as export_tables
    from dvc_iso_lineage.api.exporting import send_events as send_events
    from dvc_iso_lineage.api.initialising import init as init
    from dvc_iso_lineage.api.loading import load as load
    from dvc_iso_lineage.api.publishing import publish as publish
    from dvc_iso_lineage.api.recording import record as record
    from dvc_iso_lineage.api.recording import record_xml as record_xml
    from dvc_iso_lineage.api.running import run as run
    from dvc_iso_lineage.api.tracing import trace_path as trace_path
    from dvc_iso_lineage.api.tracing import trace_run as trace_run
    from dvc_iso_lineage.api.validating import validate as validate

_MODULES = {
    "backfill": "backfilling",
    "check": "checking",
    "diff": "comparing",
    "disclose": "disclosing",
    "emit": "emitting",
    "export": "exporting",
    "export_tables": "exporting",
    "init": "initialising",
    "load": "loading",
    "log": "comparing",
    "publish": "publishing",
    "record": "recording",
    "record_xml": "recording",
    "run": "running",
    "send_events": "exporting",
    "to_xml": "emitting",
    "trace_path": "tracing",
    "trace_run": "tracing",
    "validate": "validating",
}

if not TYPE_CHECKING:  # Type checkers would take any misspelt name for one that this provides.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
