"""The lineage in formats other than ISO."""

from collections.abc import Iterable

from dvc_iso_lineage.api.loading import Folder, load
from dvc_iso_lineage.formats import as_json


def export(form: str, targets: Iterable[str] = (), *, folder: Folder = ".") -> str:
    return as_json.graph(load(targets, folder=folder))
