"""Find what lies behind a changed import, where both revisions have followed it."""

from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage.diff.causes import Side
from dvc_iso_lineage.diff.numbers import Numbers
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.model.imports import Border
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Source, Step, joined
from dvc_iso_lineage.model.snapshot import Definition, Snapshot, Stage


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
    before, after = (_single(each) for each in (old, new))
    pairs = defaultdict(list)
    for path, now in after.items():
        if (was := before.get(path)) and was.entry.digest != now.entry.digest:
            pairs[now.tracked_by].append((was, now))
    return pairs


def _single(lineage: Lineage) -> dict[str, Source]:
    versions = defaultdict(list)
    for each in lineage.sources:
        versions[each.path].append(each)
    return {path: found[0] for path, found in versions.items() if not found[1:]}


def _behind(
    sources: list[Source], files: tuple[str, ...], borders: dict[str, list[Border]]
) -> Lineage:
    """Graft one import alone, so that no other import's revision gets into its labels."""
    upstream = grafting.Upstream([each for file in files for each in borders.get(file, ())])
    return upstream.onto(Lineage((), (*sources,)))


def _is_comparable(old: Lineage, new: Lineage) -> bool:
    """A repository that one side lacks may only be unread, and no change crosses a broken link."""
    before, after = (
        {(e.label, e.url) for step in each.steps if (e := step.repository)} for each in (old, new)
    )
    links = (link for each in (old, new) for source in each.sources for link in source.links)
    return bool(before) and before == after and all(e.status != LinkStatus.BROKEN for e in links)


def _as_side(side: Side, lineage: Lineage) -> Side:
    definitions = {step.id: _definition(step) for step in lineage.steps}
    return Side(
        side.revision, Snapshot({}, definitions), joined(lineage), Numbers({}, set(), []), {}
    )


def _definition(step: Step) -> Definition:
    """A part holds what ran, and not the dvc.yaml behind it."""
    stage = Stage(step.id, step.pipeline, step.commands, step.deps, step.outputs, step.params)
    return stage.as_definition()
