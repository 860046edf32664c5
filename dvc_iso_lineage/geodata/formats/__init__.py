"""The table of geodata formats. It can be imported without the `geo` extra.

A format that GDAL reads without help needs only a row. Any other also needs a module in this
folder, with `read(path, form)` and `ERRORS`, the exceptions that mean a damaged file.
"""

from collections.abc import Callable
from typing import NamedTuple


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    # The bytes that its files start with. We check them because GDAL picks a driver by content, and
    # some formats would send it to a server.
    signatures: tuple[bytes, ...]
    # The module that reads the format, relative to `geodata`.
    reader: str
    driver: str
    # The suffixes of the files that accompany the main file, such as .prj.
    sidecars: tuple[str, ...] = ()
    # Suffixes that usually mean another format. `looks_right` tests such a file's first bytes.
    ambiguous: tuple[str, ...] = ()
    looks_right: Callable[[bytes], bool] = bool


def _is_geojson(start: bytes) -> bool:
    return b'"FeatureCollection"' in start or (b'"Feature"' in start and b'"geometry"' in start)


FORMATS = (
    Format(
        "GeoTIFF",
        (".tif", ".tiff", ".gtiff", ".geotiff"),
        (b"II", b"MM"),
        "rasters",
        "GTiff",
        (".tfw", ".wld", ".tif.aux.xml", ".tiff.aux.xml"),
    ),
    Format("NetCDF", (".nc", ".nc4"), (b"CDF", b"\x89HDF"), "formats.netcdf", "netCDF"),
    Format("ERDAS Imagine", (".img",), (b"EHFA_HEADER_TAG",), "rasters", "HFA", (".img.aux.xml",)),
    Format(
        "JPEG 2000",
        (".jp2",),
        (b"\0\0\0\x0cjP",),
        "rasters",
        "JP2OpenJPEG",
        (".j2w", ".wld", ".jp2.aux.xml"),
    ),
    Format(
        "Esri ASCII grid",
        (".asc",),
        (b"ncols", b"NCOLS", b"nrows", b"NROWS"),
        "rasters",
        "AAIGrid",
        (".prj",),
        ambiguous=(".asc",),
        looks_right=lambda start: b"ncols" in start.lower(),
    ),
    Format("FlatGeobuf", (".fgb",), (b"fgb\x03",), "vectors", "FlatGeobuf"),
    Format("GeoPackage", (".gpkg",), (b"SQLite format 3",), "formats.geopackage", "GPKG"),
    Format(
        "ESRI Shapefile",
        (".shp",),
        (b"\0\0\x27\x0a",),
        "vectors",
        "ESRI Shapefile",
        (".shx", ".prj"),
    ),
    # GeoJSON has no signature, so its reader forces the driver with a prefix on the path.
    Format(
        "GeoJSON",
        (".geojson", ".json"),
        (b"",),
        "formats.geojson",
        "GeoJSON",
        ambiguous=(".json",),
        looks_right=_is_geojson,
    ),
)
