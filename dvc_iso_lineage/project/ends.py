"""Find what a repository records of a path that was imported from it, and what it really holds."""

from collections.abc import Callable
from functools import partial

from msgspec import structs

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.content import Entry, Hash, same_content
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.imports import End
from dvc_iso_lineage.model.lineage import STATUS, LinkStatus, Source
from dvc_iso_lineage.model.paths import PathIndex, resolve, within
from dvc_iso_lineage.project.held import Held
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.text.findings import found


def at(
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
    added = PathIndex((each.entry.path, each) for each in project.snapshot.tracked).overlapping(
        path
    )
    records = [*(out for _, out in made), *(each.entry for each in added)]
    if not (records or tree.exists(path)):
        raise LineageError(f"It has no {path} at the locked revision.")
    holder = next((each for each in records if not within(path, each.path)), None)
    held = Held(tree, partial(listing, holder.path if holder else path))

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
    files = (Entry(e.path, held.hash(resolve(path, e.path), e.hash)) for e in wanted.files)
    entry = Entry(path, whole, files=tuple(sorted(set(files), key=str)))

    def end(record: Entry, producer: str | None = None, source: Source | None = None) -> End:
        status = STATUS[same_content(record.hash, now(record))]
        return End(record, status, within(path, record.path), producer, source)

    ends = [end(out, producer=step.id) for step, out in made]
    for each in added:
        # Only the imported part of a directory is followed further.
        taken = (
            each.entry if each.entry is not holder or path == holder.path else Entry(path, whole)
        )
        about = config.source(taken.path) or config.source(each.entry.path)
        source = Source(taken, (), about, (each.file,), each.origins, each.desc, each.meta)
        ends.append(end(each.entry, source=source))
    if not records:
        source = Source(Entry(path, whole), (), config.source(path))
        ends.append(End(source.entry, LinkStatus.CONFIRMED, source=source))
    faults = [
        found(Code.IMPORT_MISMATCH, e.path, "committed", now=now(e), locked=e.hash)
        for e in (each.entry for each in ends if each.status == LinkStatus.BROKEN)
    ]
    return entry, (*ends,), [structs.replace(each, severity=each.code.severity) for each in faults]
