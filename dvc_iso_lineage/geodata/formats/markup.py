"""KML and GML. GDAL chooses among its XML drivers by content, and some would go to a server."""

import re

from dvc_iso_lineage.geodata import sniffing, vectors
from dvc_iso_lineage.geodata.formats import MISNAMED, Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata, unplaced

ERRORS = vectors.ERRORS

_OWN = {"KML": rb"<(?:\w+:)?kml\b", "GML": rb"opengis\.net/gml"}
_OTHER = (
    rb"(?i)<(?:OGR\w+DataSource|(?:\w+:)?WFS_Capabilities|GDAL\w+|VRTDataset)|gdal_streamed_alg"
)


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    start = sniffing.head(path, 2**16)
    is_xml = start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")
    # The Graph Modelling Language has the same suffix.
    if form.driver == "GML" and not is_xml and re.search(rb"\bgraph\s*\[", start):
        return []
    if not is_xml or re.search(_OTHER, start) or not re.search(_OWN[form.driver], start):
        raise ValueError(MISNAMED)
    if form.driver == "KML" and sniffing.holds(path, rb"<(?:\w+:)?(?:GroundOverlay|NetworkLink)\b"):
        return [unplaced("has overlays or links to other files, which are not read", "vector")]
    return vectors.read(path, form, progress)
