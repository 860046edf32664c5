"""Tell geodata from other files, and show GDAL only those that were hashed."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Format(NamedTuple):
    name: str
    driver: str
    # How its files start. GDAL goes by content, and some of what it opens points at a server.
    signatures: tuple[bytes, ...]
    # What stands for its suffix in the names of files that add to it.
    sidecars: tuple[str, ...] = ()
    is_grid: bool = False


GEOTIFF = Format(
    "GeoTIFF", "GTiff", (b"II", b"MM"), (".tfw", ".wld", ".tif.aux.xml", ".tiff.aux.xml"), True
)
NETCDF = Format("NetCDF", "netCDF", (b"CDF", b"\x89HDF"), is_grid=True)
IMAGINE = Format("ERDAS Imagine", "HFA", (b"EHFA_HEADER_TAG",), (".img.aux.xml",), True)
JPEG_2000 = Format(
    "JPEG 2000", "JP2OpenJPEG", (b"\0\0\0\x0cjP",), (".j2w", ".wld", ".jp2.aux.xml"), True
)
ASCII_GRID = Format(
    "Esri ASCII grid", "AAIGrid", (b"ncols", b"NCOLS", b"nrows", b"NROWS"), (".prj",), True
)
FLATGEOBUF = Format("FlatGeobuf", "FlatGeobuf", (b"fgb\x03",))
GEOPACKAGE = Format("GeoPackage", "GPKG", (b"SQLite format 3",))
SHAPEFILE = Format("ESRI Shapefile", "ESRI Shapefile", (b"\0\0\x27\x0a",), (".shx", ".prj"))
GEOJSON = Format("GeoJSON", "GeoJSON", (b"",))  # Opened by its driver's prefix instead.

_BY_SUFFIX = {
    ".tif": GEOTIFF,
    ".tiff": GEOTIFF,
    ".gtiff": GEOTIFF,
    ".geotiff": GEOTIFF,
    ".img": IMAGINE,
    ".jp2": JPEG_2000,
    ".asc": ASCII_GRID,
    ".fgb": FLATGEOBUF,
    ".nc": NETCDF,
    ".nc4": NETCDF,
    ".gpkg": GEOPACKAGE,
    ".shp": SHAPEFILE,
    ".geojson": GEOJSON,
    ".json": GEOJSON,
}
# Most files with these names are something else.
_AMBIGUOUS = (".json", ".asc")
# Geodata that can send GDAL to other files or to a server, or that it cannot place here.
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
    return bool(format_of(path)) and not path.lower().endswith(_AMBIGUOUS)


def unread_by_name(path: str) -> str | None:
    """Give the suffix of geodata that is not read. A box without it could be too small."""
    name = os.path.basename(path).lower()
    stem, suffix = name.rpartition(".")[0], name[name.rfind(".") :]
    if suffix in _PACKED and (is_geodata_by_name(stem) or unread_by_name(stem)):
        return suffix
    return ".zarr" if name == "zarr.json" else suffix if suffix in _NOT_READ else None


def unread(path: str) -> str | None:
    """Judge a file that is here."""
    return ".parquet" if is_parquet(path) and _has_geo_key(path) else unread_by_name(path)


def is_parquet(path: str) -> bool:
    return path.lower().endswith(".parquet")


def _has_geo_key(path: str) -> bool:
    """GeoParquet names its geometry column in the footer, whose length ends the file."""
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 8, 0))
        footer = min(int.from_bytes(file.read(4), "little"), 1 << 26)
        file.seek(max(size - 8 - footer, 0))
        return b'"primary_column"' in file.read()


def is_geodata(path: str) -> bool:
    """Judge a file that is here. Most JSON is not GeoJSON, and need not wait for GDAL."""
    if not path.lower().endswith(_AMBIGUOUS):
        return is_geodata_by_name(path)
    start = head(path)
    if format_of(path) is ASCII_GRID:
        return b"ncols" in start.lower()
    return b'"FeatureCollection"' in start or (b'"Feature"' in start and b'"geometry"' in start)


def head(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(4096)


def sidecars(path: str) -> list[str]:
    """Name the files that may belong to this one."""
    form, stem = format_of(path), os.path.splitext(path)[0]
    suffixes = form.sidecars if form else ()
    return [stem + spelt for suffix in suffixes for spelt in (suffix, suffix.upper())]


@contextmanager
def apart(files: Sequence[str]) -> Iterator[str]:
    """Give the path of the first file in a folder that holds only these.

    GDAL reads whatever lies beside a file, and may write there. The plain name also keeps it from
    taking a path for a URL or an archive.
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
