"""Continue a lineage in other repositories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from msgspec import structs

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import MASK, Entry, Values, matches, same_content, with_files
from dvc_iso_lineage.model.finding import Finding, UpstreamFinding
from dvc_iso_lineage.model.imports import Border, Part, dataset_of
from dvc_iso_lineage.model.lineage import (
    SEPARATOR,
    STATUS,
    WORST_FIRST,
    Crossing,
    FollowedSource,
    Lineage,
    Link,
    LinkStatus,
    Repository,
    Source,
    Step,
    UpstreamStep,
)
from dvc_iso_lineage.model.paths import within
from dvc_iso_lineage.model.receipt import Disclosure, Receipt
from dvc_iso_lineage.model.snapshot import Snapshot, Stage, digest

# --- Give the steps and paths of another repository the names that they have in this project.


class Names:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def name(self, name: str) -> str:
        return f"{self.repository.label}{SEPARATOR}{name}"

    def entry(self, entry: Entry) -> Entry:
        return structs.replace(entry, path=self.name(entry.path))

    def _entries(self, holder: Step | Receipt, *fields: str) -> dict[str, tuple[Entry, ...]]:
        return {field: (*map(self.entry, getattr(holder, field)),) for field in fields}

    def _names(self, names: Iterable[str]) -> tuple[str, ...]:
        return (*map(self.name, names),)

    def _values(self, values: Values) -> Values:
        return {self.name(file): of_file for file, of_file in values.items()}

    def step(self, step: Step) -> Step:
        links = (
            Link(
                self.name(link.producer),
                self.entry(link.output),
                self.entry(link.input),
                link.status,
            )
            for link in step.links
        )
        renamed = structs.replace(
            step,
            id=self.name(step.id),
            params=self._values(step.params),
            links=(*links,),
            receipt=step.receipt and self._receipt(step.receipt),
            reproduced=step.reproduced and self._receipt(step.reproduced),
            **self._entries(step, "inputs", "software", "settings", "outputs"),
        )
        return UpstreamStep(**structs.asdict(renamed), repository=self.repository)

    def _receipt(self, receipt: Receipt) -> Receipt:
        return structs.replace(
            receipt,
            stage=self.name(receipt.stage),
            params=self._values(receipt.params),
            metrics={},  # A part from an earlier release may hold values that are private.
            **self._entries(receipt, "deps", "outs", "replaced", "directories", "read", "written"),
        )

    def source(self, source: Source) -> Source:
        return structs.replace(
            source,
            entry=self.entry(source.entry),
            used_by=self._names(source.used_by),
            tracked_by=self._names(source.tracked_by),
            same_as=self._names(source.same_as),
        )

    def finding(self, finding: Finding) -> Finding:
        renamed = structs.replace(
            finding,
            subject=self.name(finding.subject),
            step=finding.step and self.name(finding.step),
            # A variable is named like a path.
            paths=tuple(p if p.startswith("${") else self.name(p) for p in finding.paths),
            disclosure=finding.disclosure and self.disclosure(finding.disclosure),
            file=None,
            needs_repro=False,
        )
        return UpstreamFinding(**structs.asdict(renamed), label=self.repository.label)

    def disclosure(self, disclosure: Disclosure) -> Disclosure:
        return structs.replace(disclosure, subject=self.name(disclosure.subject))


# --- Continue a lineage in other repositories, from the parts that `follow` stored. Steps and paths
# from there are named `LABEL::NAME`, so they never collide with this project's.

# A commit and a folder. Two addresses of one commit lead to the same steps.
_Key = tuple[str, str]


def stored(parts: dict[str, Part]) -> dict[str, str]:
    """Map each binding to the name of its part's file. A merge may have brought several."""
    names = sorted(parts, key=lambda name: (parts[name].reach, name))
    return {parts[name].bound_to: name for name in names}


def binding(source: Source) -> str:
    """Digest a source's dataset and version. Stored parts hold it: never change it."""
    dataset = dataset_of(source)
    return digest([dataset, source.entry.digest])[:32] if dataset else ""


def bound(snapshot: Snapshot, sources: Iterable[Source]) -> list[tuple[str, str]]:
    """Give the binding and the path of each import, and of each source that names a dataset."""
    imported = ((tracked.binding, tracked.path) for tracked in snapshot.tracked)
    copied = ((binding(source), source.path) for source in sources)
    return [pair for pair in (*imported, *copied) if pair[0]]


def borders(snapshot: Snapshot) -> list[Border]:
    """List the imports that have a part which has not lapsed, and the parts from events.

    The latter have no .dvc file, so a source finds them by its binding.
    """
    if not (names := stored(snapshot.parts)):
        return []
    followed = (
        (tracked, names.get(tracked.binding)) for tracked in snapshot.tracked if tracked.binding
    )
    parts = (snapshot.parts[name] for name in names.values())
    return [
        Border(tracked.file, tracked.entry, snapshot.parts[name])
        for tracked, name in followed
        if name
    ] + [Border(part.bound_to, Entry(""), part) for part in parts if part.is_from_events]


class Upstream:
    """All that a project's parts say. A step that several of them have is kept once."""

    def __init__(self, every_border: list[Border], ours: Iterable[Stage] = ()) -> None:
        """The labels avoid the names in `ours`."""
        self._borders = by_file(every_border)
        parts = _in_order(
            [part for border in every_border if border.part for part in border.part.walk()]
        )
        self._repositories = _labelled(parts, ours)
        steps: dict[str, Step] = {}
        sources: dict[tuple[str, str | None], list[Source]] = defaultdict(list)
        findings: dict[Finding, None] = {}
        disclosures: dict[Disclosure, None] = {}
        for part in parts:
            if {end.producer for end in part.ends if not end.source} - {
                s.id for s in part.lineage.steps
            }:
                cause, remedy = "names a step that it lacks", "Delete it, and follow again."
                raise InputError(layout.IMPORTS, cause, remedy)
            names, beyond = self._names(part), by_file(part.borders)
            steps |= {step.id: step for step in map(names.step, part.lineage.steps)}
            for source in (
                self._followed(source, beyond, names) for source in part.lineage.sources
            ):
                sources[source.path, source.entry.digest].append(source)
            findings |= dict.fromkeys(map(names.finding, part.lineage.findings))
            disclosures |= dict.fromkeys(map(names.disclosure, part.lineage.disclosures))
        ranks = {repository: rank for rank, repository in enumerate(self._repositories.values())}
        self.steps = sorted(
            steps.values(), key=lambda s: (s.repository and ranks[s.repository], s.level, s.id)
        )
        places = {step.id: place for place, step in enumerate(self.steps)}
        merged = [_merged(sources[key], places) for key in sorted(sources, key=str)]
        self._all = Lineage((*self.steps,), (*merged,), (*findings,), (*disclosures,))

    def onto(self, lineage: Lineage) -> Lineage:
        """Add what is upstream of a lineage's sources. Its own sources keep their places."""
        sources = [self._followed(source, self._borders) for source in lineage.sources]
        makers = (link.producer for source in sources for link in source.links)
        ids = selection.upstream(self._all, makers)
        reached = (*sources, *(s for s in self._all.sources if not ids.isdisjoint(s.used_by)))
        ends = [crossing.output.path for source in reached for crossing in source.crossings]
        behind = selection.narrowed(self._all, ids, ends)
        return structs.replace(
            lineage,
            steps=(*behind.steps, *lineage.steps),
            sources=(*sources, *behind.sources),
            findings=(*lineage.findings, *behind.findings),
            disclosures=(*lineage.disclosures, *behind.disclosures),
        )

    def _names(self, part: Part) -> Names:
        return Names(self._repositories[part.commit, part.folder])

    def _followed(
        self,
        source: Source,
        known: dict[str, list[Border]],
        names: Names | None = None,
        below: str = "",
    ) -> Source:
        """Link a source to what made it. `below` is the path in it that is of interest."""
        crossed = [b for file in source.tracked_by for b in known.get(file, ()) if b.is_of(source)]
        crossed += known.get(binding(source), ())
        if not (crossed or names):
            return source
        crossings = [
            crossing for border in crossed for crossing in self._cross(source.entry, border, below)
        ]
        return FollowedSource(
            **structs.asdict(names.source(source) if names else source),
            repository=names.repository if names else None,
            crossings=(*crossings,),
            stop=next((border.stop for border in crossed if border.stop), None),
        )

    def _cross(self, used: Entry, border: Border, below: str) -> Iterator[Crossing]:
        if not (part := border.part):
            return
        names, beyond = self._names(part), by_file(part.borders)
        if part.is_from_events:  # It is bound to this very version, and was compared with it.
            for end in part.ends:
                producer = names.name(end.producer or "")
                yield Crossing(names.repository, names.entry(end.entry), end.status, producer)
            return
        imported = with_files(border.entry, (*border.entry.files, *part.entry.files))
        if (is_used := matches(imported, used)) is False:
            return  # The step read another version of this file than the import now has.
        so_far = _worst(STATUS[is_used], STATUS[same_content(part.entry.hash, imported.hash)])
        wanted = within(imported.path, f"{used.path}/{below}".rstrip("/"))
        for end in (end for end in part.ends if _overlap(end.inside, wanted)):
            status, output = _worst(so_far, end.status), names.entry(end.entry)
            if not end.source:
                yield Crossing(names.repository, output, status, names.name(end.producer or ""))
                continue
            # The repository may have imported it in turn, and passed it on as it was.
            rest = within(end.inside, wanted) if end.inside else wanted
            source = self._followed(end.source, beyond, names, rest)
            yield Crossing(
                names.repository, output, status, source=structs.replace(source, crossings=())
            )
            yield from (
                structs.replace(crossing, status=_worst(status, crossing.status))
                for crossing in source.crossings
            )


def _worst(*statuses: LinkStatus) -> LinkStatus:
    return min(statuses, key=WORST_FIRST.index)


def _overlap(one: str, other: str) -> bool:
    """Compare two paths in one folder. An empty one is all of it, and a masked one may be any."""
    is_open = not (one and other) or MASK in one or MASK in other
    return is_open or f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/")


def by_file(every_border: Iterable[Border]) -> dict[str, list[Border]]:
    grouped = defaultdict(list)
    for border in every_border:
        grouped[border.file].append(border)
    return grouped


def _merged(copies: list[Source], places: dict[str, int]) -> Source:
    """Join the copies of a source. Each part lists only the users that lead to its own import."""
    users = {id for copy in copies for id in copy.used_by if id in places}
    return structs.replace(
        max(copies, key=lambda source: len(source.crossings)),
        used_by=tuple(sorted(users, key=places.__getitem__)),
        same_as=tuple(sorted({path for copy in copies for path in copy.same_as})),
    )


def _in_order(parts: list[Part]) -> list[Part]:
    """Put each repository after those that it imports from."""
    parts = sorted(parts, key=lambda part: (part.url, part.commit, part.folder, part.entry.path))
    order = TopologicalSorter[_Key]()
    for part in parts:
        beyond = ((b.part.commit, b.part.folder) for b in part.borders if b.part)
        order.add((part.commit, part.folder), *beyond)
    try:
        places = {key: place for place, key in enumerate(order.static_order())}
    except CycleError:
        cause, remedy = "has a commit that imports from itself", "Delete it, and follow again."
        raise InputError(layout.IMPORTS, cause, remedy) from None
    return sorted(parts, key=lambda part: places[part.commit, part.folder])


def _labelled(parts: list[Part], stages: Iterable[Stage]) -> dict[_Key, Repository]:
    """Label each repository by its name. Only namesakes get their commit, so diffs stay small."""
    firsts = {(part.commit, part.folder): part for part in parts}
    names = {key: _name(part) for key, part in firsts.items()}
    ours = (name for s in stages for name in (s.id, *(entry.path for entry in (*s.deps, *s.outs))))
    taken = {name.partition(SEPARATOR)[0] for name in ours if SEPARATOR in name}
    counts, labels = Counter([*names.values(), *taken]), {}
    for key, part in firsts.items():
        label = names[key] if counts[names[key]] == 1 else f"{names[key]}-{part.commit[:7]}"
        while label in taken:
            label += "_"
        taken.add(label)
        labels[key] = Repository(label, part.url, part.commit, part.folder, part.lineage.processor)
    return labels


def _name(part: Part) -> str:
    address = re.split("[?#]", part.url)[0].replace("\\", "/").rstrip("/")
    last = re.split("[/:]", address.removesuffix(".git").rstrip("/"))[-1]
    words = re.findall(r"\w+(?:[.-]\w+)*", f"{last} {part.folder}")
    return "-".join(words) or "upstream"
