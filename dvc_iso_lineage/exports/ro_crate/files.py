"""The files of a crate. It can hold one version of a path, and only describes any others."""

import re
from collections import defaultdict

from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.exports.deposit import Deposit, Json, address, is_directory, md5, media_type
from dvc_iso_lineage.exports.remarks import stale_inputs
from dvc_iso_lineage.exports.ro_crate.graph import METADATA, Graph
from dvc_iso_lineage.model.content import MASK, Entry, in_project, is_url
from dvc_iso_lineage.model.lineage import SEPARATOR, Lineage, LinkStatus, Source
from dvc_iso_lineage.text import facts, identifiers, wording


class Files:
    def __init__(self, deposit: Deposit, graph: Graph) -> None:
        self._deposit, self._graph = deposit, graph
        self._current = _current(deposit.lineage)
        self._sources = {(e.path, e.entry.digest): e for e in deposit.lineage.sources}
        self._code = {each.path for step in deposit.lineage.steps for each in step.software}
        # The paths in other repositories, which no crate of this project can hold.
        self._upstream = {
            each.path
            for step in deposit.lineage.steps
            if step.repository
            for each in (*step.deps, *step.outputs, *(link.input for link in step.links))
        }
        self._added: dict[str, Json] = {}
        # The files that are in the crate, for the root's `hasPart`.
        self.parts: list[Json] = []

    def add(self, entry: Entry, step: str) -> Json:
        version = identifiers.version(entry, step)
        if version not in self._added:
            is_current = self._current.get(entry.path, entry.digest) == entry.digest
            place = is_current and entry.path not in self._upstream and self._place(entry)
            self._added[version] = self._describe(place or f"#{version}", version, entry)
            self.parts += [self._added[version]] * bool(place)
        return self._added[version]

    def nest(self, *ends: tuple[Entry, str]) -> None:
        """Join a file to the directory around it, so that the trail goes on through them."""
        inner, outer = sorted(ends, key=lambda end: -len(end[0].path))
        if inner[0].path != outer[0].path:
            holder = self.add(*outer)
            holders = self._graph.entities[self.add(*inner)["@id"]].setdefault("isPartOf", [])
            holders += [holder] * (holder not in holders)

    def _place(self, entry: Entry) -> str | None:
        """Give a file's id in the crate, unless it lies outside or its name is masked."""
        path = self._deposit.from_here(entry.path)
        if not in_project(path) or path in (".", METADATA) or MASK in path:
            return None
        return addresses.of_path(path) + "/" * is_directory(entry)

    def _describe(self, id: str, version: str, entry: Entry) -> Json:
        # With no hash and no known suffix, a path may be either a file or a directory.
        is_file = not is_directory(entry) and bool(entry.hash or media_type(entry))
        kind = "File" if is_file else "Dataset" if is_directory(entry) else "CreativeWork"
        source = self._sources.get((entry.path, entry.digest))
        file = self._deposit.files.get(entry)
        title = facts.source_title(source) if source else entry.path
        lines = [facts.entry(entry), *map(str, facts.of_source(source) if source else ())]
        origins = (e for e in (source.links if source else ()) if e.status != LinkStatus.BROKEN)
        return self._graph.add(
            id,
            [kind, "SoftwareSourceCode"] if entry.path in self._code else kind,
            name=title,
            alternateName=entry.path if title != entry.path else None,
            identifier=version,
            description="\n".join(map(wording.visible, lines)),
            contentSize=str(entry.size) if is_file and entry.size is not None else None,
            md5=md5(entry),
            encodingFormat=file.media_type if file else media_type(entry),
            url=_url(entry, source),
            isBasedOn=[self.add(link.output, link.producer) for link in origins],
            license=source and source.config and source.config.licence,
        )


def _url(entry: Entry, source: Source | None) -> str | None:
    path = re.sub(rf"^[\w.*-]+{SEPARATOR}", "", entry.path)
    own = addresses.of_path(path) if is_url(path) else None
    return (source and address(source)) or own


def _current(lineage: Lineage) -> dict[str, str | None]:
    """Give the hash that each path has now by the locks, or "" where they do not tell."""
    stale, read = stale_inputs(lineage), defaultdict[str, set[str | None]](set)
    for step in lineage.steps:
        broken = {link.input.path for link in step.links if link.status == LinkStatus.BROKEN}
        for each in (*step.deps, *(link.input for link in step.links)):
            is_old = each.path in broken or (step.id, each.path) in stale
            read[each.path].update(() if is_old else [each.digest])
    current = {path: next(iter(found)) if len(found) == 1 else "" for path, found in read.items()}
    return current | {out.path: out.digest for step in lineage.steps for out in step.outputs}
