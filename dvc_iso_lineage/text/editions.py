"""Say what an edition is, and how it differs from the one before it."""

from collections.abc import Iterator

from dvc_iso_lineage.model.content import Values
from dvc_iso_lineage.model.edition import Edition, Release
from dvc_iso_lineage.model.receipt import MAX_METRICS
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import Several, say


def sentences(release: Release) -> list[str]:
    return [*map(wording.visible, _sentences(*release))]


def of_bag(release: Release, rewritten_from: str | None) -> list[str]:
    again = [say("edition.rewritten", commit=rewritten_from[:12])] if rewritten_from else []
    return [*sentences(release), *map(wording.visible, again)]


def _sentences(edition: Edition, earlier: Edition | None, later: Edition | None) -> Iterator[str]:
    day = wording.moment(edition.time)[:10]
    yield say("edition", name=edition.name, date=day, commit=edition.commit[:12])
    for key, other in (("revises", earlier), ("superseded", later)):
        if other:
            yield say(f"edition.{key}", name=other.name, identifier=other.identifier)
    if edition.reason:
        yield say("edition.reason", reason=edition.reason)
    if edition.approved_by:
        yield say("edition.approved_by", name=edition.approved_by)
    if earlier:
        yield from _changes(earlier, edition)


def _changes(earlier: Edition, edition: Edition) -> Iterator[str]:
    old, new = ({entry.path: entry.digest for entry in of.results} for of in (earlier, edition))
    if old == new:
        yield say("edition.same")
        return
    changed = {path for path in old.keys() & new if old[path] != new[path]}
    kinds = {"changed": changed, "added": new.keys() - old, "dropped": old.keys() - new}
    for key, paths in kinds.items():
        if paths:
            yield say(f"edition.{key}", paths=Several(sorted(paths), 20))
    moved = figures(earlier.metrics, edition.metrics)
    yield from (say("edition.figure", figure=figure) for figure in moved[:MAX_METRICS])
    if moved[MAX_METRICS:]:
        yield say("edition.more_figures", count=len(moved) - MAX_METRICS)
    elif edition.metrics and not moved:
        yield say("edition.no_figure")


def figures(before: Values, after: Values) -> list[str]:
    """Say which metrics moved, and from what to what."""
    old, new = (
        {f"{file}:{key}": wording.value(v) for file in side for key, v in side[file].items()}
        for side in (before, after)
    )
    return [
        say(
            f"figure.{'new' if name not in old else 'moved' if name in new else 'dropped'}",
            name=name,
            old=old.get(name),
            new=new.get(name),
        )
        for name in sorted({*old, *new})
        if old.get(name) != new.get(name)
    ]
