"""Read GeoJSON. Refuse a file whose reference system is a link, because GDAL would follow it."""

import mmap
import re

from dvc_iso_lineage.geodata import vectors
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.model.geodata import Geodata

ERRORS = vectors.ERRORS

_LINKED_CRS = re.compile(rb'(?is)"crs"\s*:\s*\{.{0,4096}?"type"\s*:\s*"(?:link|url)')


def read(path: str, form: Format) -> list[Geodata]:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        if _LINKED_CRS.search(text):
            raise ValueError("its reference system is a link, which GDAL would download")
    return vectors.read(f"GeoJSON:{path}", form)
