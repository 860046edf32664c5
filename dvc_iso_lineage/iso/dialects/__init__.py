"""One file for each row of `model.dialect.Dialect`, named as that row in lower case."""

from importlib import import_module

from dvc_iso_lineage.iso.dialects.table import Tables
from dvc_iso_lineage.model.dialect import Dialect


def of(dialect: Dialect) -> Tables:
    tables: Tables = import_module(f"{__name__}.{dialect.name.lower()}").TABLES
    return tables


def every() -> list[Tables]:
    return [*map(of, Dialect)]
