"""Judge XML files, offline."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.problem import Validation
from dvc_iso_lineage.readers import xml
from dvc_iso_lineage.validation import bundle, document


def validate(files: Iterable[str | PathLike[str]]) -> list[Validation]:
    """Judge each file. One that cannot be read gets an `error`, and does not stop the rest."""
    return [_validate(Path(file)) for file in files]


def _validate(path: Path) -> Validation:
    try:
        root = xml.parse(xml.read(path), str(path)).getroot()
        return Validation(
            file=str(path),
            checked=(f"ISO {bundle.edition(root)}",),
            problems=tuple(document.problems(root)),
            warnings=tuple(document.warnings(root)),
        )
    except bundle.UnsupportedRootError as error:
        return Validation(file=str(path), error=f"{path}: {error}")
    except LineageError as error:
        return Validation(file=str(path), error=str(error))
