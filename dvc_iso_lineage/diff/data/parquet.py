"""Read a Parquet file as a table."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow
from pyarrow import parquet

from dvc_iso_lineage.diff.data.contents import CRS, Contents, Table
from dvc_iso_lineage.geodata.formats import Format

ERRORS = (pyarrow.ArrowException, AttributeError, LookupError)

_BATCH_BYTES = 2**22


@contextmanager
def opened(path: str, form: Format | None) -> Iterator[Contents]:
    with parquet.ParquetFile(path, buffer_size=2**18, pre_buffer=False) as file:
        properties: dict[str, Any] = {}
        shapes = set()
        if form:
            from dvc_iso_lineage.geodata.formats import geoparquet

            for name, (crs, encoding, is_planar) in geoparquet.geometry_columns(file).items():
                properties[f"{name}: {CRS}"] = json.dumps(crs) if isinstance(crs, dict) else crs
                properties[f"{name}: edges"] = "planar" if is_planar else "curved"
                if encoding == "wkb":
                    shapes.add(name)
        about, schema = file.metadata, file.schema_arrow
        # pandas stores an index such as a run of years only as its range.
        for index in (schema.pandas_metadata or {}).get("index_columns", ()):
            if isinstance(index, dict) and (index["start"], index["step"]) != (0, 1):
                properties["index"] = index
        stored = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        row_bytes = stored // (about.num_rows or 1) + 16 * about.num_columns + 1
        batches = partial(file.iter_batches, _BATCH_BYTES // row_bytes + 1, use_threads=False)
        metadata = {key.decode(errors="replace"): v for key, v in (schema.metadata or {}).items()}
        metadata |= {f"of {field.name}": str(field.metadata) for field in schema if field.metadata}
        table = Table(properties, schema, batches, about.num_rows, frozenset(shapes))
        yield Contents({"": table}, metadata)
