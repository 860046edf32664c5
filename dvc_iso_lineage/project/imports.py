"""Read what another repository records of a path that was imported from it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.masking import masker
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Mask
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, in_project, parents, same_content
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.imports import Border, End, Part, is_commit
from dvc_iso_lineage.model.lineage import STATUS, LinkStatus, Source, Stop
from dvc_iso_lineage.model.paths import PathIndex, join, resolve, within
from dvc_iso_lineage.model.snapshot import Tracked
from dvc_iso_lineage.project import config, snapshots
from dvc_iso_lineage.project.checkouts import LFS_POINTER, md5s
from dvc_iso_lineage.project.dvcfiles import dvc_imports, dvc_internals, tracked
from dvc_iso_lineage.project.opening import Project, masked_errors
from dvc_iso_lineage.project.receipts import without_private_metrics
from dvc_iso_lineage.text.verdicts import new_finding

# --- Hash a path as another repository has it at a revision, without fetching its data.


class _File(NamedTuple):
    path: str
    # As it is stored, with LF and with CRLF, since Git may convert it. Empty if it is not known.
    md5s: tuple[str, ...]
    is_legacy: bool = False


class UpstreamFiles:
    def __init__(self, tree: Tree, listing: Callable[[], dict[str, tuple[str, bool] | None]]):
        """`listing` is what `Imported.files` gives. It is asked only if Git cannot answer."""
        self._tree, self._listing = tree, listing

    def hash(self, path: str, expected: Hash | None) -> Hash | None:
        """Give `expected` if the path has that content, or else its hash if that can be known."""
        is_in_git = self._tree.exists(path) and not any(self._tree.list(path))
        files = [self._in_git(path)] if is_in_git else self._files.overlapping(path)
        if not (files and all(file.md5s for file in files)):
            return None
        is_legacy = any(file.is_legacy for file in files)
        if files[0].path == path:
            values, kind = files[0].md5s, HashKind.LEGACY_MD5 if is_legacy else HashKind.MD5
        else:
            names = [within(path, file.path) for file in files]
            forms = dict.fromkeys(zip(*(file.md5s for file in files), strict=True))
            values = tuple(
                dvc_internals.directory_md5(zip(names, form, strict=True)) for form in forms
            )
            kind = HashKind.LEGACY_DIRECTORY if is_legacy else HashKind.DIRECTORY
        return expected if expected and expected.value in values else Hash(kind, values[0])

    @cached_property
    def _files(self) -> PathIndex[_File]:
        return PathIndex(
            (path, _File(path, (known[0],) * 3, known[1]) if known else self._in_git(path))
            for path, known in self._listing().items()
        )

    def _in_git(self, path: str) -> _File:
        try:
            content = self._tree.read(path)
        except InputError:  # It is too large.
            content = None
        if content is None or content.startswith(LFS_POINTER):
            return _File(path, ())
        return _File(path, md5s(content))


# --- Find what a repository records of a path that was imported from it, and what it really holds.


def end_at(
    wanted: Entry,
    project: Project,
    tree: Tree,
    listing: Callable[[str], dict[str, tuple[str, bool] | None]],
) -> tuple[Entry, tuple[End, ...], list[Finding]]:
    """Give the path as the revision has it, the records of it, and where those two disagree.

    `wanted` has the path there, with the hashes that the importer has for it and for its files.
    """
    path, config = wanted.path, project.config
    made = project.outputs.overlapping(path)
    added = PathIndex.by_path(project.snapshot.tracked).overlapping(path)
    records = [*(out for _, out in made), *(tracked.entry for tracked in added)]
    if not (records or tree.exists(path)):
        raise LineageError(f"It has no {path} at the locked revision.")
    holder = next((record for record in records if not within(path, record.path)), None)
    held = UpstreamFiles(tree, partial(listing, holder.path if holder else path))

    def now(record: Entry) -> Hash | None:
        """DVC serves what it caches by the recorded hash. Git may have another version."""
        return held.hash(record.path, record.hash) if tree.exists(record.path) else record.hash

    if holder and holder.path == path and not tree.exists(path):
        whole = holder.hash
    else:
        whole = held.hash(path, wanted.hash)
    # Ignore files on either side decide what a plain folder holds, so a difference proves nothing.
    if not holder and whole != wanted.hash and (records or any(tree.list(path))):
        whole = None
    files = (
        Entry(file.path, held.hash(resolve(path, file.path), file.hash)) for file in wanted.files
    )
    entry = Entry(path, whole, files=tuple(sorted(set(files), key=str)))

    def end(record: Entry, producer: str | None = None, source: Source | None = None) -> End:
        status = STATUS[same_content(record.hash, now(record))]
        return End(record, status, within(path, record.path), producer, source)

    ends = [end(out, producer=step.id) for step, out in made]
    for new in added:
        # Only the imported part of a directory is followed further.
        taken = new.entry if new.entry is not holder or path == holder.path else Entry(path, whole)
        about = config.source(taken.path) or config.source(new.path)
        source = Source(taken, (), about, (new.file,), new.origins, new.desc, new.meta)
        ends.append(end(new.entry, source=source))
    if not records:
        source = Source(Entry(path, whole), (), config.source(path))
        ends.append(End(source.entry, LinkStatus.CONFIRMED, source=source))
    faults = [
        new_finding(
            Code.IMPORT_MISMATCH, entry.path, "committed", now=now(entry), locked=entry.hash
        )
        for entry in (end.entry for end in ends if end.status == LinkStatus.BROKEN)
    ]
    return (
        entry,
        (*ends,),
        [structs.replace(fault, severity=fault.code.severity) for fault in faults],
    )


# --- Read the lineage of an imported path in its own repository, and in those that it imports from.
# Files are read from Git's objects, so no link or `..` in them leads out of the repository.

# For one import of ours: how many repositories in a row, and how many imports in all.
MAX_DEPTH = 20
MAX_IMPORTS = 200

# Git takes these for an option, or for a program to run.
_NO_ADDRESS = re.compile(r"-|\w+::|\s*$")


class _Below:
    """A DVC project in a folder of a revision. What it has followed itself is read anew."""

    def __init__(self, tree: trees.Tree, folder: str) -> None:
        self.root, self._tree, self._folder = tree.root, tree, folder

    def read(self, path: str) -> bytes | None:
        return self._tree.read(resolve(self._folder, path))

    def exists(self, path: str) -> bool:
        return self._tree.exists(resolve(self._folder, path))

    def list(self, folder: str, holds_data: bool = False) -> trees.Listing:
        if folder == layout.IMPORTS:
            return trees.Listing([], [])
        return self._tree.list(resolve(self._folder, folder))


class Follower:
    """Follows a project's imports. `failures` and `notes` hold masked messages about the last."""

    def __init__(self, project: Project) -> None:
        self.failures: list[str] = []
        self.notes: list[str] = []
        # The projects on the way to the one that is being read, and the path taken from each.
        self._projects = [project]
        self._taken: list[tuple[str, str]] = []
        self._count = 0
        # Many imports come from one revision, so the last few are kept, by commit and folder.
        self._known: dict[tuple[str | None, str], Project] = {}

    def follow(
        self, copies: list[Tracked], using: Callable[[Tracked], list[Source]]
    ) -> Part | None:
        """Give the masked part for the copies of one import. `using` is what `users` makes."""
        imported, used = (
            copies[0],
            [entry for copy in copies for entry in _read_in(copy, using(copy))],
        )
        project, self.failures, self.notes, self._count = self._projects[0], [], [], 0
        self._known = dict([*self._known.items()][-MAX_DEPTH:])
        border = self._border(imported, used, trees.Workspace(project.root), project.root)
        if not (part := border.part):
            return None
        part = structs.replace(part, bound_to=imported.binding, imported_as=imported.path)
        return project.mask_with(part.steps)(part)

    def _border(
        self, imported: Tracked, used: list[Entry], tree: trees.Tree, home: Path | None
    ) -> Border:
        """`tree` holds the import's .dvc file, and `home` is its place on this machine, if any."""
        origin, border = imported.origins[0], Border(imported.file, imported.entry)
        url = self._located(origin.location, imported.file, home)
        path = resolve(".", (origin.path or ".").lstrip("/"))
        here = str(_local(url) or url.rstrip("/").removesuffix(".git")), path
        if here in self._taken:
            return structs.replace(border, stop=Stop.CYCLE)
        if len(self._taken) >= MAX_DEPTH or self._count >= MAX_IMPORTS:
            self._tell(self.notes, f"{imported.file}: not followed, as there are too many imports.")
            return structs.replace(border, stop=Stop.LIMIT)
        self._count += 1
        self._taken.append(here)
        try:
            with self._opened(imported, url, path, tree) as (repository, revision):
                part = self._read(imported, used, url, path, repository, revision)
            return structs.replace(border, part=part)
        except (LineageError, OSError) as error:
            cause = str(error).replace(url, origin.location)
            self._tell(self.failures, f"{imported.file}: {origin.location} cannot be read. {cause}")
            return structs.replace(border, stop=Stop.UNREAD)
        finally:
            self._taken.pop()

    def _tell(self, messages: list[str], text: str) -> None:
        for project in reversed(self._projects):
            text = project.mask.text(text)
        messages.append(text)

    def _located(self, url: str, file: str, home: Path | None) -> str:
        """DVC keeps a relative address as it was typed, and does not say in which folder."""
        ours = self._projects[0]
        starts = [*(home / parent for parent in parents(file) if home), ours.root, ours.folder]
        places = (os.path.normpath(start / url) for start in starts if url)
        return next(filter(os.path.isdir, places), url)

    @contextmanager
    def _opened(
        self, imported: Tracked, url: str, path: str, tree: trees.Tree
    ) -> Iterator[tuple[dvc_imports.Imported, trees.Tree]]:
        commit = imported.origins[0].revision or ""
        if not is_commit(commit):
            raise LineageError("The import is not locked to a commit. Run `dvc update` on it.")
        if _NO_ADDRESS.match(url) or not in_project(path):
            raise LineageError("The import does not name a path in a repository. Correct it.")
        access = tracked.access(tree.read(imported.file) or b"", imported.file)
        if isinstance(file := access.get("config"), str):
            # Another repository may not make us read a file of this machine.
            is_ours = len(self._projects) == 1
            starts = [tree.root / parent for parent in parents(imported.file) if is_ours]
            access["config"] = next(
                (str(start / file) for start in starts if (start / file).is_file()), None
            )
        with dvc_imports.imported(url, commit, access) as repository:
            if not git.commit_of(repository.git_folder, commit):
                raise LineageError(f"It does not have the commit {commit}.")
            with trees.revision(repository.git_folder, commit) as revision:
                yield repository, revision

    def _read(
        self,
        imported: Tracked,
        used: list[Entry],
        url: str,
        path: str,
        repository: dvc_imports.Imported,
        revision: trees.Tree,
    ) -> Part:
        origin = imported.origins[0]
        folder = next(
            (folder for folder in (path, *parents(path)) if revision.exists(join(folder, ".dvc"))),
            ".",
        )
        tree, path = _Below(revision, folder), within(folder, path) or "."
        if not (project := self._known.get((origin.revision, folder))):
            project = self._known[origin.revision, folder] = self._project(tree, origin.location)

        def listing(top: str) -> dict[str, tuple[str, bool] | None]:
            try:
                files = repository.files(resolve(folder, top))
            except LineageError as error:
                self._tell(
                    self.notes, f"{imported.file}: its hashes may not be comparable. {error}"
                )
                return {}
            return {within(folder, name): known for name, known in files.items()}

        with self._inside(project):
            wanted = Entry(path, imported.entry.hash, files=(*used,))
            entry, last, faults = end_at(wanted, project, tree, listing)
            ids = selection.upstream(project.lineage, filter(None, (end.producer for end in last)))
            sources = selection.narrowed(project.lineage, ids, ()).sources
            home = (top := _local(url)) and top / folder
            sources += tuple(end.source for end in last if end.source)
            borders = dict(self._borders(project, sources, tree, home))
        # The hashes at its own borders are judged as its `check` would, with its disclosures.
        parts = {
            binding: structs.replace(border.part, bound_to=binding)
            for (_, binding), border in borders.items()
            if border.part
        }
        judged = project.replacing(parts=parts) if parts else project
        lineage = selection.narrowed(judged.lineage, ids, [path, *(end.entry.path for end in last)])
        findings = (structs.replace(f, advice=f.remedy) for f in (*faults, *lineage.findings))
        part = Part(
            url=origin.location,
            commit=origin.revision or "",
            folder=folder,
            entry=entry,
            ends=last,
            lineage=structs.replace(lineage, findings=(*findings,)),
            borders=(*borders.values(),),
        )
        return project.mask_with(part.steps)(part)

    def _project(self, tree: trees.Tree, location: str) -> Project:
        with masked_errors(masker.Masker(Mask())):
            settings, is_faulty = config.read_foreign(tree)
        if is_faulty:
            self._tell(self.notes, f"{location}: faulty keys of {layout.CONFIG} were left out.")
        with masked_errors(masker.Masker(settings.mask)):
            # The values in another repository's data are not ours to store or publish.
            snapshot = structs.replace(snapshots.read(tree, settings), open_metrics=frozenset())
            runs = (without_private_metrics(receipt, snapshot) for receipt in snapshot.receipts)
            return Project(tree.root, tree.root, structs.replace(snapshot, receipts=(*runs,))).whole

    @contextmanager
    def _inside(self, project: Project) -> Iterator[None]:
        self._projects.append(project)
        try:
            with masked_errors(project.mask):
                yield
        finally:
            self._projects.pop()

    def _borders(
        self, project: Project, sources: Iterable[Source], tree: trees.Tree, home: Path | None
    ) -> Iterator[tuple[tuple[str, str], Border]]:
        using = users(sources)
        for candidate in project.snapshot.tracked:
            if candidate.is_import and (used := using(candidate)):
                yield (
                    (candidate.file, candidate.binding),
                    self._border(candidate, _read_in(candidate, used), tree, home),
                )


def users(sources: Iterable[Source]) -> Callable[[Tracked], list[Source]]:
    """Make a function that lists the sources that come from an import."""
    index = PathIndex.by_path(sources)
    return lambda it: [s for s in index.overlapping(it.path) if it.file in s.tracked_by]


def _read_in(imported: Tracked, sources: list[Source]) -> list[Entry]:
    """List what steps read inside an imported directory, by the paths within it."""
    inside = ((within(imported.path, source.path), source.entry.hash) for source in sources)
    return [Entry(path, hash) for path, hash in inside if path]


def _local(url: str) -> Path | None:
    path = url2pathname(urlsplit(url).path) if url.startswith("file://") else url
    return Path(path).resolve() if os.path.isabs(path) else None
