"""Recognise geodata files, and let GDAL see only the files that were hashed."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dvc_iso_lineage.geodata.formats import FORMATS, Format

_BY_SUFFIX = {suffix: form for form in FORMATS for suffix in form.suffixes}
# Geodata that we do not read. Either it can point GDAL at other files or a server, or our GDAL
# cannot locate it on the Earth.
_NOT_READ = frozenset(
    """.adf .bil .bip .bsq .dem .dt0 .dt1 .dt2 .e00 .ecw .ers .gdb .gdbtable .geojsonl .geojsons
    .geoparquet .gml .gpx .grb .grb2 .grd .grib .grib2 .h4 .h5 .hdf .hdf4 .hdf5 .he5 .hgt .jgw .kml
    .kmz .las .laz .mbtiles .mif .ntf .osm .pbf .pgw .pmtiles .sdat .shz .sid .topojson .vrt .zarr
    .zarray""".split()
)
_PACKED = (".zip", ".gz", ".bz2", ".xz", ".zst")


def format_of(path: str) -> Format | None:
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower())


def is_geodata_by_name(path: str) -> bool:
    form = format_of(path)
    return bool(form and not path.lower().endswith(form.ambiguous))


def unread_by_name(path: str) -> str | None:
    """Return the suffix if it names geodata that we do not read. A box could miss that data."""
    name = os.path.basename(path).lower()
    stem, suffix = name.rpartition(".")[0], name[name.rfind(".") :]
    if suffix in _PACKED and (is_geodata_by_name(stem) or unread_by_name(stem)):
        return suffix
    return ".zarr" if name == "zarr.json" else suffix if suffix in _NOT_READ else None


def unread(path: str) -> str | None:
    """Like `unread_by_name`, but for a file on disk, so it also detects GeoParquet."""
    return ".parquet" if is_parquet(path) and _has_geo_key(path) else unread_by_name(path)


def is_parquet(path: str) -> bool:
    return path.lower().endswith(".parquet")


def _has_geo_key(path: str) -> bool:
    """Look for GeoParquet's geometry key in the footer. The file ends with the footer's length."""
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 8, 0))
        footer = min(int.from_bytes(file.read(4), "little"), 1 << 26)
        file.seek(max(size - 8 - footer, 0))
        return b'"primary_column"' in file.read()


def is_geodata(path: str) -> bool:
    """Say whether a file on disk is geodata, without loading GDAL. Most JSON is not GeoJSON."""
    form = format_of(path)
    return bool(form and (is_geodata_by_name(path) or form.looks_right(head(path))))


def head(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(4096)


def sidecars(path: str) -> list[str]:
    """List the paths that this file's sidecars would have, whether or not they exist."""
    form, stem = format_of(path), os.path.splitext(path)[0]
    suffixes = form.sidecars if form else ()
    return [stem + spelt for suffix in suffixes for spelt in (suffix, suffix.upper())]


@contextmanager
def apart(files: Sequence[str]) -> Iterator[str]:
    """Link the files into an empty temporary folder, and yield the path of the first link.

    GDAL reads whatever lies beside a file, and may write there. The links get a plain name, so that
    GDAL cannot mistake the path for a URL or an archive.
    """
    stem = os.path.splitext(files[0])[0]
    with tempfile.TemporaryDirectory() as folder:
        links = [Path(folder, "data" + file.removeprefix(stem).lower()) for file in files]
        for link, file in dict(zip(links, files, strict=True)).items():
            try:
                link.symlink_to(file)
            except OSError:  # Windows allows links only to some users.
                shutil.copyfile(file, link)
        yield str(links[0])
