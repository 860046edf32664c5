"""Tell a file's format by its bytes, whatever its name is. Most files cost one short read."""

import bz2
import gzip
import json
import lzma
import re
import sqlite3
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from dvc_iso_lineage.geodata import formats, sniffing
from dvc_iso_lineage.graph import sidecars


class Sign(NamedTuple):
    # The name of a row of `FORMATS`, or else of a format that is not read.
    name: str
    # A pattern for the start of the file.
    start: bytes
    # Tests the file and its sidecars, if other data starts in the same way.
    test: Callable[[Sequence[str]], bool] = bool

    def confirms(self, paths: Sequence[str]) -> bool:
        """A file that cannot be looked into may be geodata, so a box must not leave it out."""
        try:
            return self.test(paths)
        except UNREADABLE:
            return True


_BOM = rb"(?:\xef\xbb\xbf)?"
_ROOT = _BOM + rb"(?>\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?"
_JSON = _BOM + rb"[\s\x1e]*+\{.*?"
_FEATURES = _JSON + sniffing.GEOJSON_TYPE
# HDF5 may begin with a block of the user's own.
_HDF5 = rb"(?:|.{512}|.{1024}|.{2048})\x89HDF\r\n\x1a\n"
_SQLITE = rb"SQLite format 3\0"
_ZIP = rb"PK\x03\x04"
_PACKERS: dict[bytes, Callable[[str], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# Python cannot unpack Zstandard, LZ4, 7z, RAR or what `compress` writes.
_CLOSED = rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|7z\xbc\xaf|Rar!\x1a|\x1f\x9d"
_TAR = rb".{257}ustar"
# Text in UTF-16 or UTF-32 starts with a byte order mark, or has zeros around its first character.
_WIDE = rb"\xff\xfe|(?:\0\0)?\xfe\xff|[{<]\0|\0{1,3}[{<]"
# RuntimeError is for a password, or for a way to compress that Python lacks.
UNREADABLE = (
    *(OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError),
    *(tarfile.TarError, zipfile.BadZipFile, sqlite3.Error),
)
# To list a compressed tar is to unpack it, so we stop after this many bytes.
_MAX_UNPACKED = 2**26


def _has_sidecars(paths: Sequence[str]) -> bool:
    return len(paths) > 1


def _has_tables(*names: str) -> Callable[[Sequence[str]], bool]:
    return lambda paths: sniffing.tables(paths[0]).issuperset(names)


def _narrowed(start: bytes) -> bytes:
    """Put the start of a text into UTF-8, which the signs are written for."""
    if not re.match(_WIDE, start):
        return start
    return start.decode(json.detect_encoding(start), "ignore").replace("\0", "").encode()


def _is_wide_geodata(paths: Sequence[str]) -> bool:
    return bool(signs(_narrowed(sniffing.head(paths[0]))))


def _may_be_geodata(name: str, start: bytes) -> bool:
    """A packed file is judged by its name and its start alone."""
    suffix = formats.suffix_of(name)
    if suffix in sidecars.SUFFIXES:
        return suffix in sidecars.WORLD_FILES
    if formats.is_named_as_geodata(name) or name.endswith("zarr.json"):
        return True
    return bool((_TELLING if formats.is_plain(name) else _ANY).match(_narrowed(start)))


def zipped(archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    """List what may be geodata in a zip, each with its start."""
    for name in archive.namelist():
        if not name.endswith("/") and "__MACOSX/" not in name:
            with archive.open(name) as member:
                start = member.read(sniffing.START)
            if _may_be_geodata(name, start):
                yield name, start


def _is_zipped_geodata(paths: Sequence[str]) -> bool:
    # Documents and trained models are zips too, and some of them hold HDF5.
    if formats.is_plain(paths[0]):
        return False
    with zipfile.ZipFile(paths[0]) as archive:
        return any(zipped(archive))


def _is_packed_geodata(paths: Sequence[str]) -> bool:
    start = sniffing.head(paths[0])
    unpack = next((how for mark, how in _PACKERS.items() if start.startswith(mark)), None)
    if unpack:
        with unpack(paths[0]) as file:
            start = file.read(sniffing.START)
    if not re.match(_TAR, start, re.DOTALL):
        return _may_be_geodata(paths[0], start)
    with tarfile.open(paths[0]) as archive:
        for member in archive:
            if unpack and member.offset_data + member.size > _MAX_UNPACKED:
                return True
            file = archive.extractfile(member) if member.isfile() else None
            if file and _may_be_geodata(member.name, file.read(sniffing.START)):
                return True
    return False


def _column(names: bytes) -> bytes:
    """Make a pattern that looks ahead for one of these names in the heading of a table."""
    return rb'(?=(?:[^\n{<\0]*?[,;\t|])? ?"?(?i:%s)"?[,;\t|\r\n])' % names


# The first that fits a file is taken. For these, the start alone makes geodata likely.
_TELLING_SIGNS = (
    Sign(
        "GeoTIFF",
        rb"II[*+]\0|MM\0[*+]",
        lambda paths: _has_sidecars(paths) or sniffing.has_geotiff_tags(paths[0]),
    ),
    Sign("ERDAS Imagine", rb"EHFA_HEADER_TAG"),
    Sign("JPEG 2000", rb"\0\0\0\x0cjP  "),
    Sign("Esri ASCII grid", rb"(?i:(?:ncols|nrows|[xy]llc\w+|cellsize|d[xy])\s+[-+.\d]\S*\s+){3}"),
    Sign("VRT", _ROOT + rb"(?:VRTDataset|OGRVRTDataSource)\b"),
    Sign("NetCDF", rb"CDF[\x01\x02\x05]"),
    Sign("NetCDF", _HDF5, sniffing.is_netcdf4),
    Sign("HDF5", _HDF5),
    # The top bit of the format of its points says that they are compressed.
    Sign("LAZ", rb"LASF.{20}\x01.{79}[\x80-\xff]"),
    Sign("LAS", rb"LASF.{20}\x01"),
    Sign("FlatGeobuf", rb"fgb\x03"),
    Sign("GeoPackage", _SQLITE + rb".{52}GP"),
    Sign("ESRI Shapefile", rb"\0\0\x27\x0a.{24}\xe8\x03\0\0"),
    Sign("GeoJSON lines", _FEATURES, sniffing.is_geojson_lines),
    Sign("GeoJSON", _FEATURES, sniffing.is_geojson),
    Sign("KML", _ROOT + rb"kml\b"),
    # Metadata and schemas use GML's namespace too.
    Sign("GML", _ROOT + rb"(?:\w*FeatureCollection|CityModel)\b.*opengis\.net/gml"),
    # A bulletin's heading may come first.
    Sign("GRIB", rb".{0,80}?GRIB...[\x01\x02]"),
    Sign("BUFR", rb".{0,80}?BUFR...[\x02-\x04]"),
    Sign("HDF4", rb"\x0e\x03\x13\x01"),
    Sign("MapInfo", rb"(?i:!table\s+!version)"),
    Sign("GPX", _ROOT + rb"gpx\b"),
    Sign("OpenStreetMap", _ROOT + rb"osm\b|\0\0\0.\n\tOSMHeader"),
    Sign("Esri JSON", _JSON + rb'"geometryType"\s*:\s*"esriGeometry'),
    Sign("CityJSON", _JSON + rb'"type"\s*:\s*"CityJSON"'),
    Sign("GeoArrow", rb'(?:ARROW1|\xff{4}).*(?:geoarrow\.|"primary_column")'),
    Sign("NITF", rb"N[IS][TI]F0\d\.\d"),
    Sign("DTED", rb"UHL1\d{7}[EW]"),
    Sign("Surfer", rb"DSAA\s+\d|DS[BR]B.{0,3}[\0-\x08]"),
    Sign("PCIDSK", rb"PCIDSK  "),
    Sign("PCRaster", rb"RUU CROSS SYSTEM MAP FORMAT"),
    Sign("PMTiles", rb"PMTiles\x03"),
    Sign("E57", rb"ASTM-E57"),
    Sign(
        "a table with coordinates",
        _BOM + _column(rb"lon|lng|long|longitude|easting") + _column(rb"lat|latitude|northing"),
    ),
)
_SIGNS = (
    *_TELLING_SIGNS,
    Sign("GeoJSON", _JSON + rb'"(?:coordinates|features|geometry)"\s*:', sniffing.is_geojson),
    Sign("GeoParquet", rb"PAR1", sniffing.is_geoparquet),
    Sign("GeoPackage", _SQLITE, _has_tables("gpkg_contents")),
    Sign("SpatiaLite", _SQLITE, _has_tables("geometry_columns")),
    Sign("MBTiles", _SQLITE, _has_tables("tiles", "metadata")),
    Sign("PNG", rb"\x89PNG", _has_sidecars),
    Sign("JPEG", rb"\xff\xd8\xff", _has_sidecars),
    Sign("GIF", rb"GIF8[79]a", _has_sidecars),
    Sign("BMP", rb"BM.{4}\0{4}", _has_sidecars),
    Sign("text in UTF-16 or UTF-32", _WIDE, _is_wide_geodata),
    Sign("ZIP", _ZIP, _is_zipped_geodata),
    Sign("packed data", b"|".join([*map(re.escape, _PACKERS), _CLOSED, _TAR]), _is_packed_geodata),
)


def _any_of(signs: Sequence[Sign]) -> re.Pattern[bytes]:
    return re.compile(b"|".join(dict.fromkeys(sign.start for sign in signs)), re.DOTALL)


_TELLING, _ANY = _any_of(_TELLING_SIGNS), _any_of(_SIGNS)


def signs(start: bytes) -> list[Sign]:
    """List the formats whose files can start with these bytes."""
    return [s for s in _SIGNS if re.match(s.start, start, re.DOTALL)] if _ANY.match(start) else []


def fits(start: bytes, form: formats.Format) -> bool:
    """Say whether a file of this format can start with these bytes."""
    own = [sign.start for sign in _SIGNS if sign.name == form.name]
    return form.starts_freely or not own or bool(re.match(b"|".join(own), start, re.DOTALL))
