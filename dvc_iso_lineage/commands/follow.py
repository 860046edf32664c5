"""Store the lineage that imported data has in its own repository, or in OpenLineage events."""

import os
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime

from msgspec import structs

from dvc_iso_lineage.commands import arguments, documents
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files import store, trees
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, is_url, same_content
from dvc_iso_lineage.model.imports import Part, dataset_of
from dvc_iso_lineage.model.lineage import STATUS, WORST_FIRST, Source
from dvc_iso_lineage.model.outcomes import Followed, Following
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Tracked
from dvc_iso_lineage.project import imports, opening, receipts
from dvc_iso_lineage.project.dvcfiles import dvc_imports
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import path_of
from dvc_iso_lineage.text import wording

_TOO_LARGE = f"its lineage is larger than {trees.MAX_FILE_SIZE >> 20} MiB. Import a smaller path."
_FEWER = f"these events have only some of the runs in {layout.IMPORTS}, so what is there is kept."


def follow(
    paths: Names = (), *, events: Names = (), timeout: float = 60, folder: Folder = "."
) -> Following:
    """Read each import's repository at its locked revision, and store the lineage found there.

    Args:
        paths: Imports, their .dvc files, or folders that hold some. By default, all of them.
        events: Files or folders of OpenLineage events, or addresses of Marquez. If there are any,
            the sources that name a dataset are followed into those, and no import is followed.
        timeout: The seconds to wait for each answer of Marquez.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        What is stored for each import, and the files that changed. A repository that cannot be
        read, or a dataset in the config that no run made, is among the `failures`. The others are
        still followed, and nothing is lost.

    Raises:
        LineageError: The project or the events cannot be read, or a path cannot be followed.
    """
    with opened(folder) as project:
        keeper, names = _Keeper(project), arguments.several(paths)
        if places := arguments.several(events):
            _into_events(keeper, names, places, timeout)
        else:
            _into_repositories(keeper, names)
        changed = keeper.tidy()
    if changed:
        with opened(folder) as project:
            changed += documents.refresh(project)
    return Following((*keeper.done,), (*dict.fromkeys(keeper.failures),), (*changed,))


class _Keeper:
    """Stores parts, and collects what there is to tell."""

    def __init__(self, project: Project) -> None:
        self.project, self._stored = project, grafting.stored(project.snapshot.parts)
        self.done: list[Followed] = []
        self.failures: list[str] = []

    def old(self, binding: str) -> Part | None:
        return self.project.snapshot.parts.get(self._stored.get(binding, ""))

    def keep(self, part: Part, entries: list[Entry]) -> None:
        project = self.project
        if part is not self.old(part.bound_to):
            if _is_too_large(part):
                self.failures.append(project.mask.text(f"{entries[0].path}: {_TOO_LARGE}"))
                return
            [path] = opening.add_metadata(project, layout.IMPORTS, [part])
            self._stored[part.bound_to] = path.rpartition("/")[2]
        self.done += [project.mask(_summary(entry, part)) for entry in entries]

    def tidy(self) -> list[str]:
        """Remove the parts that nothing needs, and list all files that were added or removed.

        One that lapsed stays until it is replaced.
        """
        project, stored = self.project, self._stored
        bound = grafting.bound(project.snapshot, project.whole.lineage.sources)
        needed = {stored.get(binding) for binding, _ in bound}
        waiting = {project.mask.text(path) for binding, path in bound if binding not in stored}
        idle = [
            name
            for name, part in project.snapshot.parts.items()
            if name not in needed and part.imported_as not in waiting
        ]
        for name in idle:
            (project.root / layout.IMPORTS / name).unlink(missing_ok=True)
        new = (name for name in stored.values() if name not in project.snapshot.parts)
        return [f"{layout.IMPORTS}/{name}" for name in (*new, *idle)]


def _into_repositories(keeper: _Keeper, paths: list[str]) -> None:
    project = keeper.project
    chosen, follower = _chosen(project, paths), imports.Follower(project)
    using = imports.users(project.whole.lineage.sources)
    with dvc_imports.clones():
        for binding, copies in chosen.items():
            part, old = follower.follow(copies, using), keeper.old(binding)
            keeper.failures += follower.failures
            for note in follower.notes:
                project.warn(note)
            if part and old and old.reach > part.reach and (follower.failures or follower.notes):
                part = old  # Something that was read then is out of reach now.
            if part:
                keeper.keep(part, [copy.entry for copy in copies])


def _into_events(keeper: _Keeper, paths: list[str], places: list[str], timeout: float) -> None:
    from dvc_iso_lineage.catalogue import events

    project, read = keeper.project, _first_read(keeper.project)
    chosen = _copies(project, paths)
    places = [
        p if is_url(p) or os.path.isabs(p) else os.path.relpath(project.folder / p) for p in places
    ]
    with events.merged(places, timeout, project.warn) as runs:
        for binding, copies in chosen.items():
            source, old = copies[0], keeper.old(binding)
            time = min(filter(None, map(read, copies)), default=None)
            trail = events.Trail(runs, dataset_of(source) or "", source.entry.digest, time)
            part = trail.part(project.mask.text)
            notes = [f"{source.path}: {note}" for note in trail.notes]
            # Most URLs are made by no system that sends events.
            if not part.ends and source.config and source.config.dataset:
                keeper.failures += [wording.visible(project.mask.text(note)) for note in notes]
                continue
            for note in notes:
                project.warn(note)
            if part.ends:
                part = structs.replace(part, bound_to=binding, imported_as=source.path)
                part = project.mask_with(part.steps)(part)
                # A server forgets old runs, and a file may hold only some.
                if old and _run_ids(part) < _run_ids(old):
                    project.warn(f"{source.path}: {_FEWER}")
                    part = old
                keeper.keep(part, [copy.entry for copy in copies])


def _run_ids(part: Part) -> set[str]:
    return {receipt.id for step in part.steps for receipt in step.receipts}


def _copies(project: Project, paths: list[str]) -> dict[str, list[Source]]:
    """Pick the sources that name a dataset, by their bindings."""
    every = [source for source in project.whole.lineage.sources if dataset_of(source)]
    index, chosen = PathIndex.by_path(every), defaultdict(list)
    for path in paths or [""]:
        if not (sources := index.overlapping(path_of(project, path)) if path else every):
            raise LineageError(
                f"No source{path and f' at `{path}`'} of a stage that has run is a URL or names "
                f"its dataset. Give `namespace` and `name` under `sources.PATH.dataset` in "
                f"{layout.CONFIG}."
            )
        for source in sources:
            chosen[grafting.binding(source)].append(source)
    return chosen


def _first_read(project: Project) -> Callable[[Source], datetime | None]:
    """Make a function that gives the earliest time at which a source is known to have been here."""
    times = defaultdict[object, list[datetime]](list)
    for receipt in receipts.every(project.root).values():
        for dep in (dep for dep in receipt.deps if dep.hash):
            times[dep.hash].append(receipt.started or receipt.time)
    for step in project.local.whole.lineage.steps:
        times[step.id] += [receipt.started or receipt.time for receipt in step.receipts]
        times[step.id] += [step.locked_in.time] if step.locked_in else []
    return lambda source: min(
        (time for key in (source.entry.hash, *source.used_by) for time in times[key]), default=None
    )


def _chosen(project: Project, paths: list[str]) -> dict[str, list[Tracked]]:
    """Pick the imports by their bindings. Two copies of one import share a part."""
    every = sorted(
        (tracked for tracked in project.snapshot.tracked if tracked.is_import),
        key=lambda tracked: tracked.file,
    )
    index = PathIndex((path, tracked) for tracked in every for path in (tracked.path, tracked.file))
    asked: set[str] = set()
    for path in paths:
        if not (held := index.overlapping(path_of(project, path))):
            raise LineageError(
                f"`{path}` did not come from `dvc import`, so there is no repository to follow. "
                "Name an import, or leave the path out to follow them all."
            )
        asked.update(tracked.binding for tracked in held)
    chosen = defaultdict(list)
    for tracked in every:
        if not paths or tracked.binding in asked:
            chosen[tracked.binding].append(tracked)
    return chosen


def _is_too_large(part: Part) -> bool:
    """A file that could not be read again would stop every command, so it is never written."""
    _, content = store.file_of(part)
    return len(content.replace(b"\n", b"\r\n")) > trees.MAX_FILE_SIZE  # As Git may check it out.


def _summary(imported: Entry, part: Part) -> Followed:
    parts = [*part.walk()]
    steps = {(part.commit, part.folder, step.id) for part in parts for step in part.lineage.steps}
    own = [] if part.is_from_events else [STATUS[same_content(part.entry.hash, imported.hash)]]
    breaks = {f for part in parts for f in part.lineage.findings if f.is_break and not f.disclosure}
    return Followed(
        path=imported.path,
        steps=len(steps),
        repositories=len({part.url for part in parts if not part.is_from_events}),
        status=min([*own, *(end.status for end in part.ends)], key=WORST_FIRST.index),
        breaks=len(breaks),
    )
