"""A VRT mosaic. Its own XML places it, so GDAL never opens the files or servers that it names."""

from lxml import etree
from rasterio import Affine

from dvc_iso_lineage.geodata import placing, rasters
from dvc_iso_lineage.geodata.formats import Format, Progress
from dvc_iso_lineage.model.geodata import Geodata, unplaced

ERRORS = (etree.XMLSyntaxError, TypeError, ValueError)


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    root = etree.parse(path, etree.XMLParser(resolve_entities=False, no_network=True)).getroot()
    if root.tag != "VRTDataset":
        return [unplaced("is a VRT of features, which is not read", "vector")]
    crs = placing.known(root.findtext("SRS"))
    if numbers := root.findtext("GeoTransform"):
        cell = Affine.from_gdal(*map(float, numbers.split(",")))
        width, height = (int(root.get(f"raster{axis}Size", "")) for axis in "XY")
        return [rasters.by_transform(crs, cell, width, height)]
    is_by_sensor = root.find("GCPList") is not None
    return [unplaced(rasters.BY_SENSOR if is_by_sensor else "has no geotransform", "grid")]
