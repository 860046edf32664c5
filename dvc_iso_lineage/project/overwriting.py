"""Refuse to write over a file that is not ours to replace."""

import os
from pathlib import Path

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.iso import encode
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import parents
from dvc_iso_lineage.project.opening import Folder, Project
from dvc_iso_lineage.project.targets import path_of


def guard(project: Project, output: Folder) -> None:
    """Refuse to replace a file of the pipeline. It is easy to type a target after `-o`."""
    path, snapshot = path_of(project, os.path.abspath(output)), project.snapshot
    if not os.path.isfile(output) or "DVC_STAGE" in os.environ:  # A stage may own the file.
        return
    stages = snapshot.definitions.values()
    data = {*(out for s in stages for out in s.outs), *(t.entry.path for t in snapshot.tracked)}
    is_data = not data.isdisjoint((path, *parents(path)))
    is_dvcs = path.endswith(("dvc.yaml", "dvc.lock", ".dvc", "params.yaml", layout.CONFIG))
    if is_data or is_dvcs or any(path in (*each.deps, *each.params) for each in stages):
        raise InputError(path, "belongs to the pipeline", "Name another file to write.")


def refuse_to_replace(root: Path, path: str) -> None:
    """Protect a file that we did not write, and that the user did not name as the output."""
    file = root / path
    if file.is_file() and file.stat().st_size and not encode.is_generated(file.read_bytes()):
        raise InputError(path, "was not written by dvc-iso-lineage", "Move it out of the way.")


def guard_record(project: Project, output: str, into: str | None) -> None:
    if output in (layout.LINEAGE, *(each.output for each in project.snapshot.wirings.values())):
        cause = f"has {output} as the output of a record, but that holds the lineage alone"
        raise InputError(layout.CONFIG, cause, "Name another file.")
    if not into:  # A merged record is the user's own, and they have named it.
        refuse_to_replace(project.root, output)
