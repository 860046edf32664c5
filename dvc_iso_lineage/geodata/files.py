"""Group files into datasets, and read each with a reader that sees only the hashed files."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage.errors import needs_extra
from dvc_iso_lineage.geodata import content, formats, sniffing
from dvc_iso_lineage.geodata.formats import Format
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.graph.sidecars import SUFFIXES
from dvc_iso_lineage.model.geodata import Geodata, combined

ZARR_FILES = (".zgroup", ".zarray", "zarr.json")
# The sidecars that a file may have if its name does not say what it is.
_ANY_SIDECARS = (".prj", ".hdr", ".shx", ".wld", ".tfw", ".j2w", ".pgw", ".jgw")


class Dataset(NamedTuple):
    # A file and its sidecars, or a folder.
    paths: list[str]
    # None if it is geodata that we do not read.
    form: Format | None
    # What it is, if it is not read.
    kind: str = ""


def stores(paths: Collection[str]) -> dict[str, Format]:
    """Find the folders that are one dataset, by the names of their files."""
    folders = {os.path.dirname(p): formats.ZARR for p in paths if os.path.basename(p) in ZARR_FILES}
    tables = (os.path.dirname(path) for path in paths if formats.suffix_of(path) == ".gdbtable")
    return folders | dict.fromkeys(tables, formats.GEODATABASE)


def datasets(hashed: Sequence[str], top: str) -> Iterator[Dataset]:
    """Find the geodata among files that are at or below `top`, or that are sidecars of it."""
    folders, known, taken = stores(hashed), set(hashed), set()
    for path in (file for file in hashed if file == top or file.startswith(top + os.sep)):
        above = map(str, reversed(Path(path).parents)) if folders else ()
        # A store holds further stores, and is read from the outermost.
        if folder := next((folder for folder in above if folder in folders), None):
            if folder not in taken:
                taken.add(folder)
                yield Dataset([folder], folders[folder])
        elif dataset := _dataset(path, known):
            yield dataset


def _dataset(path: str, hashed: set[str]) -> Dataset | None:
    """Go by the name if the content agrees, and else by the content."""
    suffix = formats.suffix_of(path)
    if suffix in SUFFIXES or not os.path.isfile(path):
        return None
    try:
        start = sniffing.head(path)
    except OSError:  # It cannot be hashed either, so nothing will be stored about it.
        return None
    damaged = None
    for form in formats.candidates(path):
        paths = _with_sidecars(path, form, hashed)
        if suffix not in form.ambiguous or form.looks_right(paths):
            if content.fits(start, form):
                return Dataset(paths, form)
            damaged = damaged or Dataset(paths, form)
    unread = formats.unread_by_name(path) or _placed_by_sidecar(path, hashed)
    return _by_content(path, start, hashed) or (
        Dataset([path], None, unread) if unread else damaged
    )


def _placed_by_sidecar(path: str, hashed: set[str]) -> str | None:
    """GDAL keeps the place of a grid beside it, if the grid's own format cannot hold that."""
    sidecar = f"{path}.aux.xml"
    is_placed = sidecar in hashed and sniffing.holds(sidecar, rb"<(?:GeoTransform|SRS|GCPList)\b")
    return "a grid with an .aux.xml" if is_placed else None


def _by_content(path: str, start: bytes, hashed: set[str]) -> Dataset | None:
    for sign in content.signs(start):
        form = formats.BY_NAME.get(sign.name)
        if sign.confirms(paths := _with_sidecars(path, form, hashed) if form else [path]):
            return Dataset(paths, form, formats.unread_by_name(path) or sign.name)
    # Bare numbers have no sign but their header.
    envi = formats.BY_NAME["ENVI"]
    if _is_anonymous(path) and sniffing.fills_envi_header(
        paths := _with_sidecars(path, envi, hashed)
    ):
        return Dataset(paths, envi)
    return None


def _with_sidecars(path: str, form: Format, hashed: set[str]) -> list[str]:
    return [path, *(sidecar for sidecar in sidecars(path, form) if sidecar in hashed)]


def _is_anonymous(path: str) -> bool:
    is_claimed = formats.candidates(path) and formats.suffix_of(path) not in formats.RAW
    return not (is_claimed or formats.is_plain(path) or formats.is_named_as_geodata(path))


def sidecars(path: str, form: Format | None = None) -> list[str]:
    """List the paths that this file's sidecars would have, whether or not they exist."""
    stem, own = os.path.splitext(path)
    named = formats.candidates(path)
    if form and form not in named:
        suffixes = [suffix for suffix in _ANY_SIDECARS if suffix in form.sidecars]
        suffixes += [own + end for end in (".aux.xml", ".hdr") if form.reader == "rasters"]
    else:
        suffixes = [suffix for one in ([form] if form else named) for suffix in one.sidecars]
        if not form and _is_anonymous(path):
            suffixes += [*_ANY_SIDECARS, f"{own}.aux.xml", f"{own}.hdr"]
    return [stem + spelt for s in dict.fromkeys(suffixes) for spelt in (s, s.upper())]


def read(dataset: Dataset, progress: Progress = lambda _: None) -> Geodata:
    """Read its facts with the reader that `FORMATS` names. Raise ValueError if it is damaged."""
    from pyproj.exceptions import ProjError

    paths, form, kind = dataset
    if not form:
        return formats.not_read(kind)
    with apart(paths, form) as path:
        with needs_extra("geo"):
            reader = import_module(f"{__package__}.{form.reader}")
        errors: tuple[type[Exception], ...] = (*reader.ERRORS, ProjError)
        try:
            parts = reader.read(path, form, progress)
        except errors as error:
            raise ValueError(str(error).replace(path, os.path.basename(paths[0]))) from error
    geodata = combined(parts)
    return structs.replace(geodata, formats=geodata.formats or (form.name,)) if parts else geodata


@contextmanager
def apart(files: Sequence[str], form: Format) -> Iterator[str]:
    """Link the files into an empty temporary folder, and yield the path of the first link.

    GDAL reads whatever lies beside a file, and may write there. The links get a plain name, so that
    GDAL cannot mistake the path for a URL or an archive. They get a suffix of their format, because
    some drivers go by that.
    """
    # GDAL picks a driver by content, and some formats would send it to a server.
    if os.path.isfile(files[0]) and not content.fits(sniffing.head(files[0]), form):
        raise ValueError(formats.MISNAMED)
    stem, own = os.path.splitext(files[0])
    suffix = own if own.lower() in form.suffixes else form.suffixes[0]
    renamed = {own + end: suffix + end for end in ("", ".aux.xml", ".hdr")}
    ends = [renamed.get(end, end) for end in (file.removeprefix(stem) for file in files)]
    with tempfile.TemporaryDirectory() as folder:
        links = [Path(folder, f"data{end.lower()}") for end in ends]
        for place, file in dict(zip(links, files, strict=True)).items():
            link(file, place)
        yield str(links[0])


def link(file: str, place: Path) -> None:
    try:
        place.symlink_to(file)
    except OSError:  # Windows allows links only to some users.
        (shutil.copytree if os.path.isdir(file) else shutil.copyfile)(file, place)
