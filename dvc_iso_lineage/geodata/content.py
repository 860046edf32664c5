"""Tell a file's format by its bytes, whatever its name is. Most files cost one short read."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from dvc_iso_lineage.geodata import formats, sniffing


class Sign(NamedTuple):
    # The name of a row of `FORMATS`, or else of a format that is not read.
    name: str
    # A pattern for the start of the file.
    start: bytes
    # Tests the file and its sidecars, if other data starts in the same way.
    confirms: Callable[[Sequence[str]], bool] = bool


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
_TAR = rb".{257}ustar"
# RuntimeError is for a password, or for a way to compress that Python lacks.
_UNPACKING = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError)
# To list a compressed tar is to unpack it, so we stop after this many bytes.
_MAX_UNPACKED = 2**26


def _has_sidecars(paths: Sequence[str]) -> bool:
    return len(paths) > 1


def _has_tables(*names: str) -> Callable[[Sequence[str]], bool]:
    return lambda paths: sniffing.tables(paths[0]).issuperset(names)


def _is_geodata_inside(name: str, start: Callable[[], bytes]) -> bool:
    """A packed file is judged by its name and its start alone."""
    if formats.is_named_as_geodata(name) or name.endswith("zarr.json"):
        return True
    return not formats.is_plain(name) and bool(_TELLING.match(start()))


def zipped(path: str) -> Iterator[str]:
    """List the geodata in a zip."""
    if names := sniffing.members(path):
        with zipfile.ZipFile(path) as archive:

            def start(name: str) -> bytes:
                with suppress(*_UNPACKING, zipfile.BadZipFile), archive.open(name) as member:
                    return member.read(sniffing.START)
                return b""

            yield from (n for n in names if _is_geodata_inside(n, partial(start, n)))


def _is_zipped_geodata(paths: Sequence[str]) -> bool:
    # Documents and trained models are zips too, and some of them hold HDF5.
    return not formats.is_plain(paths[0]) and any(zipped(paths[0]))


def _is_packed_geodata(paths: Sequence[str]) -> bool:
    start = sniffing.head(paths[0])
    unpack = next((how for mark, how in _PACKERS.items() if start.startswith(mark)), None)
    with suppress(*_UNPACKING, tarfile.TarError):
        if unpack:
            with unpack(paths[0]) as file:
                start = file.read(sniffing.START)
        if not re.match(_TAR, start, re.DOTALL):
            return bool(_TELLING.match(start))
        with tarfile.open(paths[0]) as archive:
            for member in archive:
                file = archive.extractfile(member) if member.isfile() else None
                if file and _is_geodata_inside(member.name, partial(file.read, sniffing.START)):
                    return True
                if unpack and member.offset_data + member.size > _MAX_UNPACKED:
                    break
    return False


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
    Sign("ZIP", _ZIP, _is_zipped_geodata),
    Sign("packed geodata", b"|".join([*map(re.escape, _PACKERS), _TAR]), _is_packed_geodata),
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
