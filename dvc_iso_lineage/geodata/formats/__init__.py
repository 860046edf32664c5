"""The table of geodata formats. It can be imported without the `geo` extra.

A format that GDAL reads without help needs only a row. Any other also needs a module in this
folder, with `read(path, form, progress)` and `ERRORS`, the exceptions that mean a damaged file.
A row in `content` says how its files start, and so finds them under any other name.
"""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dvc_iso_lineage.geodata import sniffing
from dvc_iso_lineage.graph import sidecars
from dvc_iso_lineage.model.geodata import Geodata, unread


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    # The module that reads the format, relative to `geodata`.
    reader: str
    driver: str = ""
    # The suffixes of the sidecars that place it, such as .prj. A stored survey is found by the
    # hashes of those files, in this order.
    sidecars: tuple[str, ...] = ()
    # Suffixes that usually mean another format. Such a file is told by its content, or else by
    # `looks_right`, which tests it and its sidecars.
    ambiguous: tuple[str, ...] = ()
    looks_right: Callable[[Sequence[str]], bool] = lambda _: False
    # Whether anything may come before its sign in `content`. Its reader then checks the format.
    starts_freely: bool = False


MISNAMED = "it is not in the format that its name says"
_PARQUET = (".parquet", ".parq", ".pq")
RAW = (".dat", ".bil", ".bip", ".bsq", ".img", ".bin", ".raw", ".flt", ".envi", "")


def _only_if(test: Callable[[Sequence[str]], bool], form: Format) -> Format:
    return form._replace(ambiguous=form.suffixes, looks_right=test)


def _picture(name: str, suffixes: tuple[str, ...], world: str) -> Format:
    """A picture is a map only if a sidecar places it."""
    placing = (world, ".wld", *(suffix + end for suffix in suffixes for end in ("w", ".aux.xml")))
    form = Format(name, suffixes, "rasters", name, placing)
    return _only_if(lambda paths: len(paths) > 1, form)


def _raw(name: str, driver: str, has_envi_header: bool) -> Format:
    """Bare numbers, which are a map only if a header beside them says so."""
    form = Format(name, RAW, "rasters", driver, (".prj", *(f"{suffix}.hdr" for suffix in RAW)))
    return _only_if(lambda paths: sniffing.has_header(paths, has_envi_header), form)


# Folders that are one dataset.
ZARR = Format("Zarr", (".zarr",), "formats.zarr")
GEODATABASE = Format("Esri file geodatabase", (".gdb",), "vectors", "OpenFileGDB")

SHAPEFILE = Format("ESRI Shapefile", (".shp",), "vectors", "ESRI Shapefile", (".shx", ".prj"))

# The first that fits a file is taken.
FORMATS = (
    Format(
        "GeoTIFF",
        (".tif", ".tiff", ".gtiff", ".geotiff"),
        "rasters",
        "GTiff",
        (".tfw", ".wld", ".tif.aux.xml", ".tiff.aux.xml", ".tifw", ".tiffw"),
    ),
    _raw("ENVI", "ENVI", has_envi_header=True),
    _raw("Esri raster with a header", "EHdr", has_envi_header=False),
    Format("ERDAS Imagine", (".img",), "rasters", "HFA", (".img.aux.xml",)),
    Format("JPEG 2000", (".jp2",), "rasters", "JP2OpenJPEG", (".j2w", ".wld", ".jp2.aux.xml")),
    _picture("PNG", (".png",), ".pgw"),
    _picture("JPEG", (".jpg", ".jpeg"), ".jgw"),
    _picture("GIF", (".gif",), ".gfw"),
    _picture("BMP", (".bmp",), ".bpw"),
    _only_if(
        lambda paths: suffix_of(paths[0]) == ".asc" and b"ncols" in sniffing.head(paths[0]).lower(),
        Format("Esri ASCII grid", (".asc", ".txt"), "rasters", "AAIGrid", (".prj",)),
    ),
    Format("VRT", (".vrt",), "formats.vrt", starts_freely=True),
    Format("NetCDF", (".nc", ".nc4"), "formats.netcdf"),
    Format("HDF5", (".h5", ".hdf5", ".he5"), "formats.netcdf", starts_freely=True),
    ZARR,
    Format("LAS", (".las",), "formats.las"),
    Format("LAZ", (".laz",), "formats.las"),
    Format("FlatGeobuf", (".fgb",), "vectors", "FlatGeobuf"),
    Format("GeoPackage", (".gpkg",), "formats.geopackage", "GPKG"),
    SHAPEFILE,
    GEODATABASE,
    Format("GeoParquet", (".geoparquet", *_PARQUET), "formats.geoparquet", ambiguous=_PARQUET),
    # Its reader forces the driver with a prefix on the path.
    Format(
        "GeoJSON",
        (".geojson", ".json"),
        "formats.geojson",
        "GeoJSON",
        ambiguous=(".json",),
        looks_right=sniffing.is_geojson,
        starts_freely=True,
    ),
    Format("KML", (".kml",), "formats.markup", "KML", starts_freely=True),
    Format("GML", (".gml",), "formats.markup", "GML", starts_freely=True),
    # Its reader names the format of what it holds.
    Format("ZIP", (".shz", ".zip"), "formats.archive", ambiguous=(".zip",)),
)
BY_NAME = {form.name: form for form in FORMATS}

# Geodata that we do not read. A box that left it out could be too small.
_NOT_READ = frozenset(
    """.adf .bil .bip .bsq .dem .dgn .dt0 .dt1 .dt2 .dwg .dxf .e00 .e57 .ecw .ers .gdbtable
    .geojsonl .geojsons .gpx .grb .grb2 .grd .grib .grib2 .gtx .gxf .h4 .hdf .hdf4 .hgt .kmz
    .mbtiles .mif .mpr .mrf .mvt .ntf .osm .pbf .pmtiles .rdc .sdat .sid .topojson .wkb .xyz
    .zarray""".split()
)
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".br", ".z", ".7z", ".tar", ".tgz")
# Text, code, styles, figures, documents and trained models.
_PLAIN = sidecars.SUFFIXES | frozenset(
    """.bib .bmp .ckpt .css .csv .docx .eps .gif .htm .html .ipynb .jl .joblib .jpeg .jpg .js .keras
    .log .md .mp4 .npy .npz .ods .odt .onnx .pdf .pickle .pkl .png .pptx .pt .pth .py .qgs .qgz .qmd
    .qml .r .rdata .rds .rmd .safetensors .sh .sld .sql .svg .tex .toml .tsv .txt .webp .xls .xlsx
    .yaml .yml""".split()
)


def suffix_of(path: str) -> str:
    name = os.path.basename(path).lower()
    return name[name.rfind(".") :] if "." in name else ""


def candidates(path: str) -> Sequence[Format]:
    return _with_suffix(suffix_of(path))


@lru_cache(maxsize=256)
def _with_suffix(suffix: str) -> Sequence[Format]:
    return tuple(form for form in FORMATS if suffix in form.suffixes)


def is_plain(path: str) -> bool:
    """Say whether a name is enough to take a file that we cannot look at for other than geodata."""
    if (suffix := suffix_of(path)) in _PACKED:
        return is_plain(path[: -len(suffix)])
    return suffix in _PLAIN or path.lower().endswith(".aux.xml")


def is_read_by_name(path: str) -> bool:
    return any(suffix_of(path) not in form.ambiguous for form in candidates(path))


def unread_by_name(path: str) -> str | None:
    """Return the suffix if it names geodata that we do not read, or not without a header."""
    suffix = suffix_of(path)
    is_packed = suffix in _PACKED and is_named_as_geodata(path[: -len(suffix)])
    return suffix if is_packed or suffix in _NOT_READ else None


def is_named_as_geodata(path: str) -> bool:
    return is_read_by_name(path) or bool(unread_by_name(path))


def not_read(kind: str) -> Geodata:
    return unread(f"is in a format that is not read ({kind})")
