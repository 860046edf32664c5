"""Recognise geodata that has no coordinates we can use, so that it is not left out in silence."""

import posixpath
import re

from dvc_iso_lineage.geodata.cf import pairs, systems
from dvc_iso_lineage.geodata.cf.variables import Dataset

_LAYOUTS = {
    "HDF-EOS": re.compile(r"/HDFEOS/(GRIDS|SWATHS|POINTS|ZAS)/|.*/StructMetadata\.0$"),
    "BAG": re.compile(r"/BAG_root/"),
    "KEA": re.compile(r"/HEADER/WKT$"),
}
_ATTRIBUTES = re.compile(
    r"""(?ix) geospatial_(lat|lon|bounds).* | (west|east|north|south).*(coord|lon|lat).*
    | (map_?)?projection | map_proj | map_?info | projdef | proj4.* | epsg.* | crs | geotransform
    | horizontal(crs|datum.*) | coordinate_?system_?string | gridheader | (ll|ul)_(lon|lat)
    | longitude"""
)


def why_unplaced(dataset: Dataset) -> str | None:
    for layout, pattern in _LAYOUTS.items():
        if any(pattern.match(each.path) for each in dataset.variables):
            return f"is placed only by its {layout} metadata, which is not read"
    declared = {pairs.declared_role(each) for each in dataset.coordinates if each.dims}
    names = [each.name for each in dataset.variables]
    names += [posixpath.basename(dim) for each in dataset.variables for dim in each.dims]
    if declared - {None} or {"lon", "lat"} <= set(map(pairs.named_role, names)):
        return "has no pair of coordinates that can be read"
    for attrs in (*dataset.groups.values(), *(each.attrs for each in dataset.variables)):
        is_located = {"lon", "lat"} <= set(map(pairs.named_role, attrs))
        if is_located or systems.declares(attrs) or any(map(_ATTRIBUTES.fullmatch, attrs)):
            return "is placed only by attributes, and has no coordinates"
    return None
