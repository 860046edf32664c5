"""A VRT mosaic. Its own XML places it, so GDAL never opens the files or servers that it names."""

from lxml import etree

from dvc_iso_lineage.geodata import extent, placing, rasters
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata, unplaced

ERRORS = (etree.XMLSyntaxError, ValueError)


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    root = etree.parse(path, etree.XMLParser(resolve_entities=False, no_network=True)).getroot()
    if root.tag != "VRTDataset":
        return [unplaced("is a VRT of features, which is not read", "vector")]
    crs = placing.known(root.findtext("SRS"))
    if numbers := root.findtext("GeoTransform"):
        transform = [float(number) for number in numbers.split(",")]
        rows, columns = (int(root.get(f"raster{axis}Size", "")) for axis in "YX")
        return [extent.of_grid(crs, transform, rows, columns)]
    is_by_sensor = root.find("GCPList") is not None
    return [unplaced(rasters.BY_SENSOR if is_by_sensor else "has no geotransform", "grid")]
