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


GEOTIFF = Format(
    "GeoTIFF", "GTiff", (b"II", b"MM"), (".tfw", ".wld", ".tif.aux.xml", ".tiff.aux.xml")
)
NETCDF = Format("NetCDF", "netCDF", (b"CDF", b"\x89HDF"))
GEOPACKAGE = Format("GeoPackage", "GPKG", (b"SQLite format 3",))
SHAPEFILE = Format("ESRI Shapefile", "ESRI Shapefile", (b"\0\0\x27\x0a",), (".shx", ".prj"))
GEOJSON = Format("GeoJSON", "GeoJSON", (b"",))  # Opened by its driver's prefix instead.

_BY_SUFFIX = {
    ".tif": GEOTIFF,
    ".tiff": GEOTIFF,
    ".nc": NETCDF,
    ".nc4": NETCDF,
    ".gpkg": GEOPACKAGE,
    ".shp": SHAPEFILE,
    ".geojson": GEOJSON,
    ".json": GEOJSON,
}


def format_of(path: str) -> Format | None:
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower())


def is_geodata_by_name(path: str) -> bool:
    return bool(format_of(path)) and not path.lower().endswith(".json")


def is_geodata(path: str) -> bool:
    """Judge a file that is here. Most JSON is not GeoJSON, and need not wait for GDAL."""
    if not path.lower().endswith(".json"):
        return is_geodata_by_name(path)
    start = head(path)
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
