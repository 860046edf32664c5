"""Read the facts of one dataset, with the reader that `FORMATS` names for its format."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from msgspec import structs
from pyproj.exceptions import ProjError

from dvc_iso_lineage.errors import needs_extra
from dvc_iso_lineage.geodata import files
from dvc_iso_lineage.model.geodata import Geodata, combined


def read(paths: Sequence[str]) -> Geodata:
    """Read a file with its sidecars. Raise ValueError if it is not what its name says."""
    form = files.format_of(paths[0])
    if not form or not files.head(paths[0]).startswith(form.signatures):
        raise ValueError("it is not in the format that its name says")
    with needs_extra("geo"):
        reader = import_module(f"{__package__}.{form.reader}")
    errors: tuple[type[Exception], ...] = (*reader.ERRORS, ProjError)
    with files.apart(paths) as path:
        try:
            parts = reader.read(path, form)
        except errors as error:
            raise ValueError(str(error).replace(path, Path(paths[0]).name)) from error
    return structs.replace(combined(parts), formats=(form.name,)) if parts else Geodata()
