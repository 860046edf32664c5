"""Refuse to write over a file that is not ours to replace."""

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.iso import encode
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.project.opening import Opened


def refuse_to_replace(project: Opened, path: str) -> None:
    """Guard a file that the user did not name, and that we did not write."""
    file = project.root / path
    if file.is_file() and file.stat().st_size and not encode.is_generated(file.read_bytes()):
        raise InputError(path, "was not written by dvc-iso-lineage", "Move it out of the way.")


def guard_record(project: Opened, output: str, into: str | None) -> None:
    if output in (layout.LINEAGE, *(each.output for each in project.project.wirings.values())):
        cause = f"has {output} as the output of a record, but that holds the lineage alone"
        raise InputError(layout.CONFIG, cause, "Name another file.")
    if not into:  # A merged record is the user's own, and they have named it.
        refuse_to_replace(project, output)
