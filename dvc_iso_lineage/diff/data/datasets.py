"""Open one version of a dataset with the reader for its format, and compare two that are open."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from operator import or_
from typing import Any

from dvc_iso_lineage.diff.data.contents import CRS, Contents, Grid, Table
from dvc_iso_lineage.errors import needs_extra
from dvc_iso_lineage.geodata import files, formats, sniffing
from dvc_iso_lineage.geodata.progress import Progress, nth
from dvc_iso_lineage.model.changes import DataChange, Layer, changed_values
from dvc_iso_lineage.text.language import say

# Our module for each of the readers that `formats.FORMATS` names.
_READERS = {
    "rasters": "rasters",
    "formats.netcdf": "variables",
    "formats.zarr": "variables",
    "vectors": "vectors",
    "formats.geojson": "vectors",
    "formats.geopackage": "vectors",
    "formats.geoparquet": "parquet",
}
_DELIMITED = tuple(
    suffix + packed
    for suffix in (".csv", ".tsv", ".tab", ".psv")
    for packed in ("", ".gz", ".bz2", ".zst")
)
# A shapefile's attributes and their encoding, which do not help to place it.
_ATTRIBUTES = (".dbf", ".DBF", ".cpg", ".CPG")


def may_be_data(path: str) -> bool:
    """Say whether a file is worth fetching, as far as its name tells."""
    return path.lower().endswith(_DELIMITED) or not formats.is_plain(path)


def sidecars(path: str) -> list[str]:
    attributes = _ATTRIBUTES if formats.suffix_of(path) == ".shp" else ()
    return [*files.sidecars(path), *(path[:-4] + suffix for suffix in attributes)]


@contextmanager
def opened(top: str, paths: Sequence[str]) -> Iterator[Contents]:
    """Open a file or a store, of which `paths` are all the files. Raise ValueError if we cannot."""
    dataset = next(files.datasets(paths, top), None)
    form = dataset and dataset.form
    if form:
        name = _READERS.get(form.reader)
    elif top.lower().endswith(_DELIMITED):
        name = "delimited"
    else:
        name = "parquet" if os.path.isfile(top) and sniffing.head(top, 4) == b"PAR1" else None
    if not name:
        raise ValueError(say("data.unread.format"))
    used = dataset.paths if dataset and form else [top]
    if form == formats.SHAPEFILE:
        used = [top, *(path for path in paths if path != top)]
    with needs_extra("geo" if form else "parquet"), ExitStack() as stack:
        reader = import_module(f"{__package__}.{name}")
        # The modules of `geodata` open variables, and know their errors.
        source = f"{files.__package__}.{form.reader}" if form and name == "variables" else None
        errors = (import_module(source) if source else reader).ERRORS
        path = stack.enter_context(files.apart(used, form)) if form else top
        try:
            contents = stack.enter_context(reader.opened(path, form))
            if os.path.isfile(top) and len(used) < len(paths):
                contents = contents._replace(unread=(*contents.unread, "sidecars"))
            yield contents
        except errors as error:
            raise ValueError(str(error).replace(path, os.path.basename(top))) from None


def compare(
    path: str, old: Contents, new: Contents, key: Sequence[str], progress: Progress
) -> DataChange:
    both = [name for name in new.layers if type(old.layers.get(name)) is type(new.layers[name])]
    layers = []
    for place, name in enumerate(both):
        advance = nth(progress, place, len(both))
        layers.append(_layer(name, old.layers[name], new.layers[name], key, advance))
    added, removed = ((*(n for n in side.layers if n not in both),) for side in (new, old))
    reasons = tuple(say(f"data.unread.{why}") for why in sorted({*old.unread, *new.unread}))
    differs = added or removed or any(layer.differs for layer in layers)
    described = ({key: repr(value) for key, value in side.metadata.items()} for side in (old, new))
    return DataChange(
        path,
        False if differs else None if reasons else True,
        tuple(layers),
        added=added,
        removed=removed,
        metadata=tuple(name for name, *_ in changed_values(*described)),
        not_compared=reasons,
    )


def _layer(name: str, old: Any, new: Any, key: Sequence[str], progress: Progress) -> Layer:
    if isinstance(new, Grid):
        from dvc_iso_lineage.diff.data import cells

        moved = _differences(old.placing, new.placing)
        before, after = map(or_, moved, _differences(old.properties, new.properties))
        if any(moved):
            return Layer(name, before, after, is_other_grid=True)
        return Layer(name, before, after, cells=cells.compare(old, new, progress))
    from dvc_iso_lineage.diff.data import rows

    def described(table: Table) -> dict[str, Any]:
        kinds = rows.types_of(table).items()
        return table.properties | {f"column {name}": str(kind) for name, kind in kinds}

    before, after = _differences(described(old), described(new))
    return Layer(name, before, after, rows=rows.compare(old, new, key, progress))


def _differences(old: dict[str, Any], new: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    before, after = {}, {}
    for name, was, now in changed_values(old, new):
        if name.endswith((CRS, "crs_wkt", "spatial_ref")):
            was, now = _systems(was, now)
        if was != now:
            before[name], after[name] = was, now
    return before, after


def _systems(old: str | None, new: str | None) -> tuple[str | None, ...]:
    """Name two reference systems, alike if they are only written in different ways."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    from dvc_iso_lineage.geodata import placing

    with suppress(CRSError):
        was, now = (CRS(text) if text else None for text in (old, new))
        if was and now and was.equals(now, ignore_axis_order=True):
            return None, None
        old_name, new_name = (placing.name(crs) if crs else None for crs in (was, now))
        if old_name != new_name:
            return old_name, new_name
    return old, new
