"""Shapefiles and file geodatabases in a zip, which GDAL reads without unpacking."""

import posixpath
import zipfile

from msgspec import structs

from dvc_iso_lineage.geodata import content, formats, vectors
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress, nth
from dvc_iso_lineage.model.geodata import Geodata, unread

ERRORS = (*vectors.ERRORS, *content.UNREADABLE)


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    datasets: dict[str, Format] = {}
    of_members = []
    with zipfile.ZipFile(path) as archive:
        for name, start in content.zipped(archive):
            suffix, folder = formats.suffix_of(name), posixpath.dirname(name)
            if suffix == ".shp" and content.fits(start, formats.SHAPEFILE):
                datasets[name] = formats.SHAPEFILE
            elif suffix == ".gdbtable" and formats.suffix_of(folder) == ".gdb":
                datasets[folder] = formats.GEODATABASE
            else:
                kind = suffix or "no suffix"
                of_members.append(unread(f"holds a format that is not read in a zip ({kind})"))
    for place, (name, inner) in enumerate(datasets.items()):
        advance = nth(progress, place, len(datasets))
        parts = vectors.read(f"/vsizip/{{{path}}}/{name}", inner, advance)
        of_members += [structs.replace(part, formats=(inner.name,)) for part in parts]
    return of_members
