"""What the bag of a release holds, and whether its data is what its lineage describes."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import ClassVar, TypeVar

import msgspec
from msgspec import Struct, structs

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, brief, parents
from dvc_iso_lineage.model.edition import Edition
from dvc_iso_lineage.model.finding import Verdict
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.project.dvcfiles import dvc_internals
from dvc_iso_lineage.releases.bag import PAYLOAD, TAG_MANIFEST, Bag, is_payload, refuse_path
from dvc_iso_lineage.releases.signing import SIGNATURE

# The names within the payload. The data is in FILES, at the paths that it has in the project.
FILES = "files"
CRATE = "ro-crate-metadata.json"
RECORD = "record.xml"
PAGE = "lineage.html"
LINEAGE = "lineage.json"
SUMMARY = "release.json"
# Those that the crate lists beside the data, with their media types.
DOCUMENTS = {
    RECORD: "application/xml",
    PAGE: "text/html",
    LINEAGE: "application/json",
    SUMMARY: "application/json",
}

Document = TypeVar("Document", bound=Struct)


class Summary(Struct, frozen=True, kw_only=True):
    """The file release.json. It is a stored format: see docs/releases.md."""

    FORMAT: ClassVar[int] = 1

    version: int = 1
    title: str
    edition: Edition
    earlier: Edition | None = None
    # The commit of the record and the lineage, if that is not the edition's own.
    rewritten_from: str | None = None
    # The sources that the bag holds.
    sources: tuple[Entry, ...] = ()
    # What `check` found when the bag was written, with the findings of followed repositories.
    verdict: Verdict


class _Versioned(Struct):
    version: int


class _File(Struct):
    path: str
    hash: str | None
    hash_kind: HashKind | None

    @property
    def entry(self) -> Entry:
        return Entry(self.path, Hash(self.hash_kind, self.hash or "") if self.hash_kind else None)


class _Step(Struct):
    outputs: list[_File]


class _Graph(Struct):
    """What is needed of the JSON export."""

    steps: list[_Step]
    sources: list[_File]


def for_strangers(verdict: Verdict) -> Verdict:
    """Undo the makers' ratings, and drop the remedies, which only they could use."""
    findings = (structs.replace(finding, advice="") for finding in verdict.findings)
    return structs.replace(verdict, findings=(*findings,)).strictly()


def place(path: str) -> str:
    """Give the name in the bag of a path in the project."""
    return f"{PAYLOAD}/{FILES}/{path}"


def differing(folder: Path, md5s: Mapping[str, str], entries: Iterable[Entry]) -> Iterator[str]:
    """Yield the paths whose copies in a bag lack their hashes. `md5s` are those of its files."""
    names = PathIndex.of(md5s)

    def md5(name: str, kind: Hash) -> str:
        if not kind.is_legacy:
            return md5s[name]
        with (folder / name).open("rb") as file:
            return dvc_internals.legacy_md5(file)

    for entry in entries:
        name, digest = place(entry.path), None
        if entry.hash and entry.is_directory:
            listing = ((n[len(name) + 1 :], md5(n, entry.hash)) for n in names.within(name))
            digest = dvc_internals.directory_md5(listing)
        elif entry.hash and name in md5s:
            digest = md5(name, entry.hash)
        if not digest or digest != entry.digest:
            yield entry.path


def examine(bag: Bag) -> tuple[Summary | None, list[str]]:
    """Add a fault to a valid bag for whatever a release must have besides.

    Give its summary, and the results whose hashes the lineage does not have.
    """
    documents = (f"{PAYLOAD}/{name}" for name in (CRATE, *DOCUMENTS))
    for name in (TAG_MANIFEST, *documents):
        if name not in bag.sizes:
            bag.fault("no_release", name)
    # The signature covers only what the tag manifest leads to.
    covered = {TAG_MANIFEST, SIGNATURE, *bag.listed.get(TAG_MANIFEST, bag.sizes)}
    for name in sorted(bag.sizes.keys() - covered):
        if not is_payload(name):
            bag.fault("unlisted", name, manifest=TAG_MANIFEST)
    if bag.faults or not (stated := _read(bag, SUMMARY, _Versioned)):
        return None, []
    if stated.version > Summary.FORMAT:
        cause = f"has format version {stated.version}, and this release reads {Summary.FORMAT}"
        raise InputError(SUMMARY, cause, "Upgrade dvc-iso-lineage.")
    summary, graph = _read(bag, SUMMARY, Summary), _read(bag, LINEAGE, _Graph)
    return summary, _compare(bag, summary, graph) if summary and graph else []


def _read(bag: Bag, name: str, shape: type[Document]) -> Document | None:
    try:
        return msgspec.json.decode(bag.read(f"{PAYLOAD}/{name}") or b"", type=shape)
    except (ValueError, RecursionError) as error:
        bag.fault("unreadable", f"{PAYLOAD}/{name}", error=str(error))
        return None


def _compare(bag: Bag, summary: Summary, graph: _Graph) -> list[str]:
    results, sources = summary.edition.results, summary.sources
    claimed = {entry.path for entry in (*results, *sources)}
    if not results or len(claimed) < len(results) + len(sources):
        bag.fault("no_results", f"{PAYLOAD}/{SUMMARY}")
        return []
    for path in claimed:
        refuse_path(place(path))
    made = {out.entry for step in graph.steps for out in step.outputs}
    used, held = {source.entry for source in graph.sources}, PathIndex.of(bag.md5s)
    whole = [*made.intersection(brief(results)), *used.intersection(brief(sources))]
    parts = [
        result.path
        for result in results
        if any(Entry(folder, result.hash) in made for folder in parents(result.path))
        and held.overlapping(place(result.path))
    ]
    described = {*parts, *(entry.path for entry in whole)}
    for path in sorted((claimed - described).union(differing(bag.folder, bag.md5s, whole))):
        bag.fault("other_bytes", place(path))
    places = PathIndex((place(path), path) for path in claimed)
    for name in bag.md5s:
        if name.startswith(place("")) and not places.holding(name):
            bag.fault("undescribed", name)
    return parts
