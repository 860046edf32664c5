"""Tell which files are only parts of another file's dataset, as a shapefile's .dbf is."""

import posixpath
from collections.abc import Iterable

# These say where a picture lies.
WORLD_FILES = (".blw", ".bpw", ".gfw", ".j2w", ".jgw", ".pgw", ".tfw", ".wld")
# A file with one of these is never a dataset by itself, although an index or an overview starts as
# one does. The suffix takes the place of the dataset's, or is added to it, as in dem.tif.ovr.
SUFFIXES = frozenset(
    """.aux .clr .cpg .dbf .enp .gfs .hdr .msk .ovr .prj .qix .qpj .rrd .sbn .sbx .shx .sta .stx
    .xsd""".split()
).union(WORLD_FILES)
# These make a sidecar only when they are added to a dataset's whole name.
_ADDED = (".aux.xml", ".xml", "-wal", "-shm")
_WITH_SIDECARS = frozenset(
    ".asc .bil .bip .bmp .bsq .dat .gif .gml .img .jp2 .jpg .png .shp .tif .tiff".split()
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
        names = [path[: -len(end)] for end in _ADDED if path.lower().endswith(end)]
        if suffix.lower() in SUFFIXES:
            names += [stem, by_stem.get(stem, stem)]
        if dataset := next((name for name in names if name in known), None):
            datasets[path] = dataset
    return datasets
