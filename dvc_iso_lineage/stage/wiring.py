"""Plan and apply the edits that add our stage to a pipeline."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.graph import own
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.paths import PathIndex, folder_of, join
from dvc_iso_lineage.model.snapshot import Wiring
from dvc_iso_lineage.project import overwriting
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import path_of
from dvc_iso_lineage.stage import own_pipeline, user_pipeline
from dvc_iso_lineage.text.language import listed

CONFIG = b"""\
# Settings of dvc-iso-lineage. All are optional.

# The name of what the pipeline makes. It opens the lineage statement.
title:

# 19139 is accepted everywhere. 19115-2 and 19115-3 add structured outputs and parameters.
dialect: 19139

# Who runs the pipeline.
# processor:
#   organisation:
#   email:

# What DVC cannot know about a source: title, licence, doi, uuid or url.
# sources:
#   data/elevation.tif:
#     title:
#     licence:

# For a whole catalogue record, `dvc-iso-lineage record` lists the keys to add under `record`.
"""


# Both sides of a merge have changed these. Conflict markers in them would stop the very
# `dvc repro` that writes them anew.
MERGING = (b"/dvc.lock -merge", b"/lineage*.xml -merge eol=lf", b"/dvc.yaml merge=union")


def read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def restore(root: Path, before: dict[str, bytes | None]) -> None:
    for path, content in reversed(before.items()):
        if content is not None:
            atomic.write(root / path, content)
        elif (root / path).is_file():
            (root / path).unlink()


def choose(project: Project, given: str | None) -> str:
    stages = project.snapshot.definitions.values()
    known = sorted({s.pipeline for s in stages if (project.root / s.pipeline).is_file()})
    path = path_of(project, given or ".")
    for pipeline in (path, join(path, "dvc.yaml")):
        if pipeline in known:
            return pipeline
    if not known:
        raise LineageError("No dvc.yaml defines a stage yet. Add one with `dvc stage add` first.")
    if len(known) == 1 and not given:
        return known[0]
    raise LineageError(
        f"There is no pipeline at `{path}`. Name the one to describe: {listed(known, 10)}."
    )


def refuse_clashes(project: Project, pipeline: str) -> None:
    stages = project.snapshot.definitions
    ours = read(project.root / layout.PIPELINE)
    if ours is not None and not ours.lstrip(b"\xef\xbb\xbf").startswith(
        own_pipeline.HEADER.strip().encode()
    ):
        raise InputError(layout.PIPELINE, "was not written by dvc-iso-lineage", "Move it first.")
    if layout.address(pipeline, user_pipeline.NAME) in stages:
        cause = f"already has a stage of yours named `{user_pipeline.NAME}`"
        raise InputError(pipeline, cause, "Rename that stage, then run init again.")
    paths = [(path, id) for id, stage in stages.items() for path in (*stage.deps, *stage.outs)]
    paths += [(each.entry.path, each.file) for each in project.snapshot.tracked]
    if users := PathIndex(paths).holding(layout.FOLDER):
        raise LineageError(
            f"{users[0]} uses all of {layout.FOLDER}/, where the lineage is kept. "
            "Give it the files that it needs one by one, or another folder."
        )


def plan(project: Project, pipeline: str) -> dict[str, bytes]:
    """Give the files to write, in an order in which every step leaves DVC working."""
    root, wirings = project.root, dict(project.snapshot.wirings)
    here = [stage for stage in project.snapshot.own if stage.pipeline == pipeline]
    pasted = {stage.name: wiring for stage in here if (wiring := own.pasted(stage))}
    pasted = dict([*pasted.items()][:1])
    name = next((name for name, each in wirings.items() if each.pipeline == pipeline), None)
    files = {} if (root / layout.CONFIG).exists() else {layout.CONFIG: CONFIG}
    attributes = (read(root / layout.ATTRIBUTES) or b"").splitlines()
    if lacking := [line for line in MERGING if line not in attributes]:
        files[layout.ATTRIBUTES] = b"\n".join([*attributes, *lacking, b""])
    if not name:
        name = _free_name(pipeline, wirings)
        wirings[name] = next(iter(pasted.values()), Wiring(pipeline, f"{layout.FOLDER}/{name}.xml"))
        overwriting.refuse_to_replace(project.root, wirings[name].output)
    files |= own_pipeline.files(root, project.snapshot, wirings)
    if not any(own_pipeline.anchor(name) in stage.deps for stage in here):
        content = (root / pipeline).read_bytes()
        files[pipeline] = user_pipeline.with_stage(
            content, pipeline, own_pipeline.anchor(name), [*pasted]
        )
    for wiring in pasted.values():  # DVC told Git to ignore it if it was a cached output.
        ignore, line = join(folder_of(wiring.output), ".gitignore"), f"/{Path(wiring.output).name}"
        if content := read(root / ignore) or b"":
            kept = [each for each in content.splitlines(True) if each.strip() != line.encode()]
            files[ignore] = b"".join(kept)
    return {
        path: new
        for path, new in files.items()
        if (read(root / path) or b"").replace(b"\r\n", b"\n") != new
    }


def _free_name(pipeline: str, taken: dict[str, Wiring]) -> str:
    slug = re.sub(r"[^A-Za-z0-9]+", "-", folder_of(pipeline)).strip("-") or "root"
    names = (
        "lineage",
        f"lineage-{slug}",
        *(f"lineage-{slug}-{n + 2}" for n in range(len(taken) + 1)),
    )
    return next(name for name in names if name not in taken and not name.endswith("-order"))


def lock_tie_in(project: Project, pipeline: str) -> None:
    """Lock the stage now, or the first `dvc repro` would change the lock after we read it."""
    # The user's own DVC has the plug-ins for their remotes.
    dvc = [found] if (found := shutil.which("dvc")) else [sys.executable, "-m", "dvc"]
    done = subprocess.run(
        [*dvc, "repro", "--single-item", f"dvc.yaml:{user_pipeline.NAME}"],
        cwd=project.root / folder_of(pipeline),
        env={**os.environ, "DVC_NO_ANALYTICS": "1", "CI": "1"},  # CI: no check for updates.
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = " ".join(done.stderr.split()).removeprefix("ERROR: ")
        raise LineageError(f"Nothing was changed, because DVC fails on this project: {said}")


def warn_of_ignored(project: Project) -> None:
    samples = (layout.PIPELINE, layout.LINEAGE, f"{layout.RECEIPTS}/*.json", layout.ANCHOR)
    with project.if_git_refuses("It was not checked whether Git ignores our files."):
        if ignored := git.ignored(project.root, samples):
            project.warn(
                f"Git ignores {listed(ignored)}, which must be committed. Edit .gitignore."
            )
