"""Tell which files are only parts of another file's dataset, as a shapefile's .dbf is."""

import posixpath
from collections.abc import Iterable

# These are added to the whole name, as in dem.tif.aux.xml.
_ADDED = (".aux.xml", ".ovr", ".msk", ".xml", ".hdr", "-wal", "-shm")
# These take the place of its suffix.
_INSTEAD = frozenset(
    ".cpg .dbf .hdr .jgw .pgw .prj .qix .sbn .sbx .shx .tfw .wld .gfs .xsd".split()
)
_WITH_SIDECARS = frozenset(
    ".asc .bil .bip .bsq .dat .gml .img .jp2 .jpg .png .shp .tif .tiff".split()
)


def sidecars(paths: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
    """Map each of `paths` that is a sidecar to its dataset, which may also be among `others`."""
    wanted = [*paths]
    known = {*wanted, *others}
    split = ((path, *posixpath.splitext(path)) for path in sorted(known))
    by_stem = {stem: path for path, stem, suffix in split if suffix.lower() in _WITH_SIDECARS}
    datasets = {}
    for path in wanted:
        stem, suffix = posixpath.splitext(path)
        shorter = (path[: -len(end)] for end in _ADDED if path.lower().endswith(end))
        named = next((name for name in shorter if name in known), None)
        if dataset := named or (suffix.lower() in _INSTEAD and by_stem.get(stem)):
            datasets[path] = dataset
    return datasets
