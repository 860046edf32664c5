"""The paths that a project uses, and the rule that we never write over one."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.files.trees import Workspace, links_in
from dvc_iso_lineage.graph.build import scripts
from dvc_iso_lineage.iso import encode
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import is_url
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.project.dvcfiles import definitions
from dvc_iso_lineage.project.opening import Folder, Project
from dvc_iso_lineage.project.targets import path_of

# --- List the paths that a project writes and reads, and find where they are on the disk.


def our_outputs(project: Project) -> Iterator[str]:
    """Yield the outputs of our own stages, and those of the stage that is calling us."""
    yield from (out for stage in (*project.snapshot.own, *running(project)) for out in stage.outs)
    yield from (wiring.output for wiring in project.snapshot.wirings.values())


def data_paths(project: Project) -> Iterator[str]:
    """Yield the outputs of the user's stages and .dvc files."""
    snapshot = project.whole.snapshot
    yield from (out for stage in snapshot.definitions.values() for out in stage.outs)
    yield from (tracked.path for tracked in snapshot.tracked)


def inputs(project: Project) -> Iterator[str]:
    """Yield whatever else DVC, a stage or the config reads."""
    pipelines = defaultdict(list)
    for stage in _stages(project):
        pipelines[stage.pipeline].append(stage)
        yield from (*stage.deps, *stage.params)
        # People often leave a script out of `deps`.
        yield from (resolve(stage.wdir, word) for word in scripts(stage.commands))
    for pipeline, stages in pipelines.items():
        yield from (pipeline, layout.lock_of(pipeline))
        yield from definitions.mentioned_files(Workspace(project.root), pipeline, stages)
    yield from (tracked.file for tracked in project.snapshot.tracked)
    yield from merged_records(project)
    yield from (
        deliverable
        for deliverable in project.config.deliverables
        if (project.root / deliverable).is_file()
    )


def merged_records(project: Project) -> Iterator[str]:
    """Yield the records that the config merges the lineage into, and where the results go."""
    for about in (project.config.record, *project.config.records.values()):
        if about and about.into:
            yield from (resolve(".", path) for path in (about.into, about.output) if path)


def places(root: Path, paths: Iterable[str], follow: bool = True) -> set[str]:
    """Give where the paths are, with the links in their folders followed.

    With `follow`, also give where those that are themselves links lead.
    """
    real = cache(lambda folder: os.path.join(os.path.realpath(root / folder), ""))
    on_disk = set()
    for folder, name in (os.path.split(path) for path in set(paths) if not is_url(path)):
        place = real(folder) + name
        on_disk.add(place)
        if name in ("", ".", "..") or (follow and os.path.islink(place)):
            on_disk.add(os.path.realpath(place))
    return on_disk


def _stages(project: Project) -> list[Definition]:
    return [*project.whole.snapshot.definitions.values(), *project.snapshot.own]


def running(project: Project) -> list[Definition]:
    """Find the stage whose command is calling us, if there is one. It is no error if there is not.

    DVC addresses it from wherever DVC was started, so namesakes are told apart by their folders.
    """
    if not (address := os.environ.get("DVC_STAGE")):
        return []
    _, name = layout.parts_of(address)
    named = [stage for stage in _stages(project) if stage.name == name]
    here = [stage for stage in named if (project.root / stage.wdir).resolve() == Path.cwd()]
    return here or [stage for stage in named if stage.id == address or len(named) == 1]


# --- Refuse to write over a file that is not ours to replace.

_STORED = (layout.CONFIG, *layout.STORES)
# Each owner's names, in this project or another. Even a new file there could break the owner.
_RESERVED = {
    "Git": r"\.git(ignore|attributes|modules|config)?",
    # The last two are an object and a run in a cache or a remote, which may be in any folder.
    "DVC": r"\.dvc(ignore)?|[0-9a-f]{2}/([0-9a-f]{30}(\.dir)?|[0-9a-f]{64}/[0-9a-f]{64})$",
    "the pipeline": rf"(dvc\.(yaml|lock)|params\.yaml|[^/]*\.dvc)$|{re.escape(layout.CONFIG)}",
    "the lineage's evidence": "|".join(map(re.escape, _STORED)),
}


def guard(project: Project, output: Folder, is_merge: bool = False) -> None:
    """Refuse to replace anything but our own documents and files that the project does not use.

    It is easy to type a target after `-o`. `is_merge` says that a user's record is being written.
    """
    given, target = Path(os.path.abspath(output)), atomic.target_of(Path(output))
    owner = _reserved_for(project.root, given) or _reserved_for(project.root, target)
    if not owner and target.is_file() and _is_used(project, target, is_merge):
        owner = "the pipeline"
    if owner:
        path = path_of(project, str(given))
        raise InputError(path, f"belongs to {owner}", "Name another file to write.")


def _reserved_for(root: Path, file: Path) -> str | None:
    # Leave out the folders above the root, because DVC runs experiments inside .dvc/tmp.
    own = [folder for folder in (file, *file.parents) if not root.is_relative_to(folder)]
    if any((folder / "HEAD").is_file() and (folder / "objects").is_dir() for folder in own):
        return "Git"  # Its folder need not be named .git.
    name = "/".join(folder.name for folder in reversed(own))
    owners = (o for o, names in _RESERVED.items() if re.search(f"(^|/)({names})(/|$)", name, re.I))
    return next(owners, None)


def _is_used(project: Project, file: Path, is_merge: bool) -> bool:
    root, holders = project.root, {*map(str, (file, *file.parents))}
    if holders & places(root, our_outputs(project), follow=False):
        return False
    data = places(root, data_paths(project))
    if holders & data:
        return True
    with file.open("rb") as stream:
        start = stream.read(2**16)
    # A stage may read our documents, as an upload does.
    if encode.is_generated(start):
        return False
    is_record = re.search(rb"M[DI]_Metadata", start.replace(b"\0", b""))  # It may be UTF-16.
    if is_merge and is_record and str(file) in places(root, merged_records(project)):
        return False
    # Our own files are here too, in case they are links.
    used = data | places(root, [*inputs(project), *_STORED, ".dvc/config"])
    linked = (os.path.realpath(link) for folder in used for link in links_in(folder))
    return not (holders.isdisjoint(used) and holders.isdisjoint(linked))


def refuse_to_replace(root: Path, path: str) -> None:
    """Protect a file that we did not write, and that the user did not name as the output."""
    file = root / path
    if file.is_file() and file.stat().st_size and not encode.is_generated(file.read_bytes()):
        raise InputError(path, "was not written by dvc-iso-lineage", "Move it out of the way.")


def guard_record(project: Project, output: str, into: str | None) -> None:
    if output in (layout.LINEAGE, *(wiring.output for wiring in project.snapshot.wirings.values())):
        cause = f"has {output} as the output of a record, but that holds the lineage alone"
        raise InputError(layout.CONFIG, cause, "Name another file.")
    if not into:  # A merged record is the user's own, and they have named it.
        refuse_to_replace(project.root, output)
