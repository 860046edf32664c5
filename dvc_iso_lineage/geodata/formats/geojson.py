"""GeoJSON. A reference system that is a link is refused, because GDAL would follow it."""

from dvc_iso_lineage.geodata import sniffing, vectors
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata, unplaced

ERRORS = vectors.ERRORS

_LINKED_CRS = rb'(?is)"crs"\s*:\s*\{.{0,4096}?"type"\s*:\s*"(?:link|url)'


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    if sniffing.holds(path, rb'"stac_version"\s*:'):  # A STAC item describes other data.
        return []
    if sniffing.holds(path, rb'"type"\s*:\s*"Topology"'):
        return [unplaced("is in a format that is not read (TopoJSON)")]
    if sniffing.is_geojson_lines([path]):  # GDAL might stop after the first.
        return [unplaced("is in a format that is not read (GeoJSON lines)")]
    return vectors.read(for_gdal(path), form, progress)


def for_gdal(path: str) -> str:
    if sniffing.holds(path, _LINKED_CRS):
        raise ValueError("its reference system is a link, which GDAL would download")
    return f"GeoJSON:{path}"
