"""Tie each changed output to the causes upstream of it, also behind an import."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage.diff import causes
from dvc_iso_lineage.diff.causes import Numbers, Side, differ
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.model.changes import Cause, CauseKind, Changes, Effect, changed_values
from dvc_iso_lineage.model.content import Entry, is_url
from dvc_iso_lineage.model.finding import Code
from dvc_iso_lineage.model.imports import Border
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Source, Step, joined
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Definition, Snapshot, Stage, comparable
from dvc_iso_lineage.text import verdicts

# --- Find what lies behind a changed import, where both revisions have followed it.


def upstream_sides(old: Side, new: Side) -> Iterator[tuple[Side, Side]]:
    """Yield the two versions of the steps behind each changed import.

    Their sources begin with ours that lie in that import.
    """
    were, are = (grafting.by_file(grafting.borders(side.snapshot)) for side in (old, new))
    for files, sources in _changed(old.lineage, new.lineage).items() if were and are else ():
        before = _behind([was for was, _ in sources], files, were)
        after = _behind([now for _, now in sources], files, are)
        if _is_comparable(before, after):
            yield _as_side(old, before), _as_side(new, after)


def _changed(old: Lineage, new: Lineage) -> dict[tuple[str, ...], list[tuple[Source, Source]]]:
    """Pair the versions of each changed source, by the .dvc files that track it."""
    # A source that was read in several versions has no single one to compare.
    before, after = (_single(lineage) for lineage in (old, new))
    pairs = defaultdict(list)
    for path, now in after.items():
        if (was := before.get(path)) and was.entry.digest != now.entry.digest:
            pairs[now.tracked_by].append((was, now))
    return pairs


def _single(lineage: Lineage) -> dict[str, Source]:
    versions = defaultdict(list)
    for source in lineage.sources:
        versions[source.path].append(source)
    return {path: sources[0] for path, sources in versions.items() if len(sources) == 1}


def _behind(
    sources: list[Source], files: tuple[str, ...], borders: dict[str, list[Border]]
) -> Lineage:
    """Graft one import alone, so that no other import's revision gets into its labels."""
    upstream = grafting.Upstream([border for file in files for border in borders.get(file, ())])
    return upstream.onto(Lineage((), (*sources,)))


def _is_comparable(old: Lineage, new: Lineage) -> bool:
    """A repository that one side lacks may only be unread, and no change crosses a broken link."""
    before, after = (
        {
            (repository.label, repository.url)
            for step in lineage.steps
            if (repository := step.repository)
        }
        for lineage in (old, new)
    )
    links = (link for lineage in (old, new) for source in lineage.sources for link in source.links)
    return (
        bool(before) and before == after and all(link.status != LinkStatus.BROKEN for link in links)
    )


def _as_side(side: Side, lineage: Lineage) -> Side:
    definitions = {step.id: _definition(step) for step in lineage.steps}
    return Side(
        side.revision, Snapshot({}, definitions), joined(lineage), Numbers({}, set(), []), {}
    )


def _definition(step: Step) -> Definition:
    """A part holds what ran, and not the dvc.yaml behind it."""
    stage = Stage(step.id, step.pipeline, step.commands, step.deps, step.outputs, step.params)
    return stage.as_definition()


# --- Tie each changed output to the causes upstream of it.


class _Why(NamedTuple):
    causes: set[int]
    follows: set[str]


class _Behind(NamedTuple):
    """Why an import changed in its own repository."""

    causes: list[Cause]
    follows: set[str]


def compare(old: Side, new: Side) -> Changes:
    comparison = _compared(old, new)
    steps = {step.id: step for step in new.lineage.steps}
    for cause, users in causes.of_imports(old.lineage, new.lineage):
        for id in users:
            comparison.note(cause, steps[id])
    return comparison.changes()


def _compared(old: Side, new: Side) -> "_Comparison":
    comparison = _Comparison(old, new)
    earlier = _earlier_steps(old, new)
    for step in new.lineage.steps:
        comparison.add(earlier.get(step.id), step)
    kept = {step.id for step in earlier.values()}
    for step in old.lineage.steps:
        if step.id not in kept:
            comparison.remove(step)
    return comparison


def _behind_imports(old: Side, new: Side) -> Iterator[tuple[str, _Behind]]:
    for before, after in upstream_sides(old, new):
        comparison = _compared(before, after)
        for source in (source for source in after.lineage.sources if not source.repository):
            whys = [*filter(None, (comparison.why.get(link.output.path) for link in source.links))]
            places = sorted({place for why in whys for place in why.causes})
            follows = {path for why in whys for path in why.follows}
            yield source.path, _Behind([comparison.causes[place] for place in places], follows)


def _earlier_steps(old: Side, new: Side) -> dict[str, Step]:
    """Map new step ids to old steps. A new id with a removed step's outputs is a rename."""

    def work(step: Step) -> tuple[str, ...]:
        return tuple(out.path for out in step.outputs) or step.commands

    before, ids = {step.id: step for step in old.lineage.steps}, {s.id for s in new.lineage.steps}
    gone = {work(step): step for id, step in before.items() if id not in ids}
    pairs = ((s.id, before.get(s.id) or gone.pop(work(s), None)) for s in new.lineage.steps)
    return {id: step for id, step in pairs if step}


class _Comparison:
    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old, new
        self.before = {out.path: out for step in old.lineage.steps for out in step.outputs}
        self.after = {out.path for step in new.lineage.steps for out in step.outputs}
        unrecorded = (f for f in new.lineage.findings if f.code == Code.UNRECORDED_CHANGE)
        self.edited = {path for finding in unrecorded for path in finding.paths}
        # A later run that only builds on an edit has causes of its own.
        known = {c for step in old.lineage.steps for r in step.receipts for c in r.changes}
        runs = (step.measured for step in new.lineage.steps if step.measured)
        self.edited -= {change.path for run in runs for change in run.changes if change in known}
        self.metric_files = PathIndex.of(new.metrics.values)
        self.partial = old.metrics.partial | new.metrics.partial
        self.places: dict[tuple[object, ...], int] = {}
        self.causes: list[Cause] = []
        self.steps: dict[int, list[str]] = defaultdict(list)
        self.effects: list[Effect] = []
        self.edges: dict[tuple[str, str], None] = {}
        # Why each changed output changed.
        self.why: dict[str, _Why] = {}
        self.behind = dict(_behind_imports(old, new))

    def note(self, cause: Cause, step: Step) -> int:
        key = cause.kind, cause.file, cause.name, comparable([cause.old, cause.new])
        place = self.places.setdefault(key, len(self.causes))
        if place == len(self.causes):
            self.causes.append(cause)
        self.steps[place].append(step.id)
        return place

    def add(self, was: Step | None, step: Step) -> None:
        why = _Why(set(), set())
        definition = self.new.snapshot.definitions[step.id]
        if was is None:
            why.causes.add(self.note(Cause(CauseKind.STAGE, step.id, None, step.id), step))
        else:
            if was.id != step.id:  # A rename does not explain a changed output.
                self.note(Cause(CauseKind.STAGE, step.id, was.id, step.id), step)
            own = causes.of_step(was, step, self.old.snapshot.definitions[was.id], definition)
            for cause in own:
                why.causes.add(self.note(cause, step))
                is_changed = cause.kind == CauseKind.SOURCE and cause.old and cause.new
                if behind := is_changed and self.behind.get(cause.name):
                    why.causes.update(self.note(cause, step) for cause in behind.causes)
                    why.follows.update(behind.follows)
        self.inherit(was, step, why)
        outs = [(self.before.get(out.path), out) for out in step.outputs]
        dropped = [
            (out, None) for out in (was.outputs if was else ()) if out.path not in self.after
        ]
        for old, new in (*outs, *dropped):
            if differ(old, new):
                self.record(step, old, new, self.reason(step, old, new, why))

    def inherit(self, was: Step | None, step: Step, why: _Why) -> None:
        """Add to `why` the causes behind each input that the step read in a new version."""
        used = {entry.path: entry for entry in was.inputs} if was else {}
        unaccounted, accounted = {}, set()
        for link in step.links:
            path = link.input.path
            if path in step.params and path not in used:
                changed = was is not None and was.params.get(path) != step.params[path]
            else:
                changed = differ(used.get(path), link.input)
            if changed and (upstream := self.why.get(link.output.path)):
                why.causes.update(upstream.causes)
                why.follows.update(upstream.follows)
                self.edges[link.producer, step.id] = None
                accounted.add(path)
            elif changed and path in used:
                unaccounted[path] = Cause(
                    CauseKind.INPUT, path, used[path].digest, link.input.digest
                )
        why.causes.update(self.note(c, step) for p, c in unaccounted.items() if p not in accounted)

    def reason(self, step: Step, old: Entry | None, new: Entry | None, why: _Why) -> _Why:
        if new and new.path in self.edited:  # No other change explains an edit.
            return _Why(set(), set())
        if why.causes or why.follows:
            return why
        if not (old and new):
            return _Why({self.note(Cause(CauseKind.STAGE, step.id, step.id, step.id), step)}, set())
        has_fetched = any(is_url(entry.path) for entry in step.read)
        if has_fetched or self.new.snapshot.definitions[step.id].fetches:
            return _Why({self.note(Cause(CauseKind.FETCH, step.id, None, None), step)}, set())
        if step.measured:
            return _Why({self.note(Cause(CauseKind.RERUN, step.id, None, None), step)}, set())
        return why

    def remove(self, step: Step) -> None:
        why = _Why({self.note(Cause(CauseKind.STAGE, step.id, step.id, None), step)}, set())
        for out in step.outputs:
            if out.path not in self.after:
                self.record(step, out, None, why)

    def record(self, step: Step, old: Entry | None, new: Entry | None, why: _Why) -> None:
        (path,) = {entry.path for entry in (old, new) if entry}
        self.why[path] = why if why.causes or why.follows else _Why(set(), {path})
        hashes = (entry.digest if entry else None for entry in (old, new))
        reasons = tuple(sorted(why.causes)), tuple(sorted(why.follows))
        effect = Effect(path, None, next(hashes), next(hashes), step.id, *reasons)
        self.effects += [effect, *self.metrics(effect)]

    def metrics(self, effect: Effect) -> Iterator[Effect]:
        """Yield an output's changed metrics, if both sides' values are known or it is new."""
        for file in (effect.path, *self.metric_files.within(effect.path)):
            old, new = (side.metrics.values.get(file) for side in (self.old, self.new))
            if new is not None and (old is not None or effect.old is None):
                for key, before, after in changed_values(old or {}, new):
                    # A value that was not read has not gone, nor is one that it hid new.
                    if file not in self.partial or old is None or (key in old and key in new):
                        yield structs.replace(effect, path=file, metric=key, old=before, new=after)

    def changes(self) -> Changes:
        files = (effect for effect in self.effects if effect.metric is None)
        reached = Counter(place for effect in files for place in effect.causes)
        grave = (finding for finding in self.new.lineage.findings if finding.is_grave)
        edited = (path for path in self.new.metrics.edited if path in self.after)
        return Changes(
            self.old.revision.name,
            self.new.revision.name,
            tuple(
                structs.replace(
                    cause, steps=(*dict.fromkeys(self.steps[at]),), downstream=reached[at]
                )
                for at, cause in enumerate(self.causes)
            ),
            tuple(
                sorted(
                    self.effects, key=lambda effect: (not effect.unexplained, effect.metric is None)
                )
            ),
            tuple(self.edges),
            (
                *grave,
                *(verdicts.new_finding(Code.HASH_MISMATCH, path, "numbers") for path in edited),
            ),
            self.new.lineage.disclosures,
            tuple(
                sorted(
                    {
                        path
                        for path, _ in self.old.missing_submodules.items()
                        ^ self.new.missing_submodules.items()
                    }
                )
            ),
            tuple(sorted(self.partial & self.why.keys())),
        )
