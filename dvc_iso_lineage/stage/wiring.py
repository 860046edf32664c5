"""Work out the edits that add our stage to a pipeline, or take it out."""

import re
from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.graph import own
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.paths import PathIndex, folder_of, join
from dvc_iso_lineage.model.snapshot import Wiring
from dvc_iso_lineage.project import overwriting
from dvc_iso_lineage.project.dvcfiles import dvc_internals
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import path_of
from dvc_iso_lineage.stage import merging, own_pipeline, user_pipeline
from dvc_iso_lineage.text.language import listed

# The new content of each file, or None for one that is to be deleted.
Plan = dict[str, bytes | None]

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


def choose(project: Project, given: str | None) -> str:
    stages = project.snapshot.definitions.values()
    known = sorted({s.pipeline for s in stages if (project.root / s.pipeline).is_file()})
    known = sorted({*known, *(each.pipeline for each in project.snapshot.wirings.values())})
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
    if ours is not None and not ours.lstrip(b"\xef\xbb\xbf").startswith(own_pipeline.MARK.encode()):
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


def adding(project: Project, pipeline: str) -> Plan:
    """Plan the files to write, in an order in which DVC works after each of them."""
    root, wirings = project.root, dict(project.snapshot.wirings)
    here = [stage for stage in project.snapshot.own if stage.pipeline == pipeline]
    pasted = {stage.name: wiring for stage in here if (wiring := own.pasted(stage))}
    pasted = dict([*pasted.items()][:1])
    name = next((name for name, each in wirings.items() if each.pipeline == pipeline), None)
    files: Plan = {} if (root / layout.CONFIG).exists() else {layout.CONFIG: CONFIG}
    files[layout.ATTRIBUTES] = merging.attributes(read(root / layout.ATTRIBUTES) or b"", True)
    if not name:
        name = _free_name(pipeline, wirings)
        wirings[name] = next(iter(pasted.values()), Wiring(pipeline, f"{layout.FOLDER}/{name}.xml"))
        overwriting.refuse_to_replace(root, wirings[name].output)
    _refuse_hidden(root, wirings)
    files |= _own_files(project, wirings)
    if not any(own_pipeline.anchor(name) in stage.deps for stage in here):
        content = (root / pipeline).read_bytes()
        files[pipeline] = user_pipeline.with_stage(
            content, pipeline, own_pipeline.anchor(name), [*pasted]
        )
    for wiring in pasted.values():  # DVC told Git to ignore the XML if it was a cached output.
        ignore, line = join(folder_of(wiring.output), ".gitignore"), f"/{Path(wiring.output).name}"
        if content := read(root / ignore) or b"":
            kept = [each for each in content.splitlines(True) if each.strip() != line.encode()]
            files[ignore] = b"".join(kept)
    return files


def _refuse_hidden(root: Path, wirings: dict[str, Wiring]) -> None:
    """Every DVC command fails once a stage names a file that .dvcignore hides."""
    needed = {layout.PIPELINE, layout.lock_of(layout.PIPELINE), layout.CONFIG}
    for name, each in wirings.items():
        needed |= {each.output, layout.lock_of(each.pipeline)}
        needed |= {own_pipeline.anchor(name), own_pipeline.digest_file(name)}
    if hidden := dvc_internals.ignored(root, sorted(needed)):
        remedy = (
            f"Narrow the line that `dvc check-ignore -d {hidden[0]}` shows, or add exceptions "
            f"such as `!/{hidden[0]}` after it. Then run init again."
        )
        cause = f"hides {listed(hidden, 10)}, which DVC must see to run the lineage stage"
        raise InputError(".dvcignore", cause, remedy)


def removing(project: Project, pipeline: str) -> Plan:
    """Plan to take our stage out of a pipeline. What was recorded and written stays."""
    root, snapshot = project.root, project.snapshot
    wirings = {name: each for name, each in snapshot.wirings.items() if each.pipeline != pipeline}
    files: Plan = {}
    for stage in snapshot.own:
        if stage.pipeline == pipeline and any(d.startswith(layout.ANCHOR) for d in stage.deps):
            for file in (pipeline, layout.lock_of(pipeline)):
                if content := read(root / file):
                    files[file] = user_pipeline.without_stage(content, file, stage.name)
    files |= _own_files(project, wirings)
    if not wirings:
        empty = (name for name, each in snapshot.history.items() if not each.results)
        files |= dict.fromkeys(f"{layout.HISTORY}/{name}" for name in empty)
        files[layout.ATTRIBUTES] = merging.attributes(read(root / layout.ATTRIBUTES) or b"", False)
        if (read(root / layout.CONFIG) or b"").replace(b"\r\n", b"\n") == CONFIG:
            files[layout.CONFIG] = None
    return files


def _own_files(project: Project, wirings: dict[str, Wiring]) -> Plan:
    """Plan our pipeline for these stages, and drop what belonged to any other stage in it."""
    root, lock = project.root, layout.lock_of(layout.PIPELINE)
    before = [stage for stage in project.snapshot.own if stage.pipeline == layout.PIPELINE]
    gone = [stage for stage in before if stage.name not in wirings]
    files: Plan = {**own_pipeline.files(root, wirings)} if wirings else {}
    if before and not wirings:
        files[layout.PIPELINE] = None
    entries = None if has_conflict(root / lock) else read(root / lock) or None
    for stage in gone:
        entries = entries and user_pipeline.without_stage(entries, lock, stage.name)
        small = (
            p for p in (*stage.deps, *stage.outs) if p.startswith((layout.ANCHOR, layout.DIGEST))
        )
        files |= dict.fromkeys(small)
    return files | {lock: entries} if before else files


def read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def has_conflict(file: Path) -> bool:
    return bool(re.search(rb"^<{7} ", read(file) or b"", re.MULTILINE))


def _free_name(pipeline: str, taken: dict[str, Wiring]) -> str:
    slug = re.sub(r"[^A-Za-z0-9]+", "-", folder_of(pipeline)).strip("-") or "root"
    names = (
        "lineage",
        f"lineage-{slug}",
        *(f"lineage-{slug}-{n + 2}" for n in range(len(taken) + 1)),
    )
    return next(name for name in names if name not in taken)


def warn_of_ignored(project: Project) -> None:
    samples = (
        layout.PIPELINE,
        layout.LINEAGE,
        f"{layout.RECEIPTS}/*.json",
        layout.ANCHOR,
        layout.DIGEST,
    )
    with project.if_git_refuses("It was not checked whether Git ignores our files."):
        if ignored := git.ignored(project.root, samples):
            project.warn(
                f"Git ignores {listed(ignored)}, which must be committed. Edit .gitignore."
            )
