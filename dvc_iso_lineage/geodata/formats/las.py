"""LAS and LAZ point clouds. The header has their bounds, so no point is read."""

import laspy

from dvc_iso_lineage.geodata import placing
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.geodata import Geodata

ERRORS = (laspy.LaspyException, EOFError)


def read(path: str, form: Format, progress: Progress) -> list[Geodata]:
    with open(path, "rb") as file:
        header = laspy.LasHeader.read_from(file, read_evlrs=True)
    given = header.parse_crs()
    crs = placing.known(given and given.to_wkt())
    if not header.point_count:
        return [placing.described(crs, "vector")]
    (left, bottom, _), (right, top, _) = header.mins, header.maxs
    return [placing.placed(crs, (left, bottom, right, top), "vector")]
