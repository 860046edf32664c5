"""Format a comparison as text or JSON. The Markdown report reuses the wording."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from msgspec import structs

from dvc_iso_lineage.model.changes import (
    Cause,
    CauseKind,
    Changes,
    DataChange,
    Effect,
    Version,
)
from dvc_iso_lineage.reports import as_json, data, terminal
from dvc_iso_lineage.reports.values import WIDTH, items, pair
from dvc_iso_lineage.text import facts
from dvc_iso_lineage.text.language import say

Item = TypeVar("Item")

MOST = 20
_HASHED = (CauseKind.SOURCE, CauseKind.CODE, CauseKind.INPUT, CauseKind.REVISION)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _hashes(old: str | None, new: str | None) -> tuple[str, str]:
    length = None if old and new and old[:7] == new[:7] else 7
    return old[:length] if old else say("diff.none"), new[:length] if new else say("diff.none")


def kind_of(cause: Cause) -> str:
    return say(f"diff.{cause.undeclared}", kind=cause.kind) if cause.undeclared else str(cause.kind)


def changed_items(cause: Cause) -> str | None:
    """Name the changed items, if the cause is a list on both sides. This holds users' text."""
    are_lists = isinstance(cause.old, list) and isinstance(cause.new, list)
    return items(cause.old, cause.new) if are_lists else None


def cause_change(cause: Cause, width: int = WIDTH) -> tuple[str, ...]:
    """Return the old and new values, or one phrase for a change such as an added stage."""
    if cause.kind in (CauseKind.FETCH, CauseKind.RERUN):
        return (say(f"diff.{cause.kind}"),)
    if cause.kind == CauseKind.STAGE and not (cause.old and cause.new):
        return (say("diff.added" if cause.new else "diff.removed"),)
    if cause.kind == CauseKind.STAGE and cause.old == cause.new:
        return (say("diff.other_outputs"),)
    if cause.kind in _HASHED:
        return _hashes(cause.old, cause.new)
    return pair(cause.old, cause.new, width)


def effect_change(effect: Effect) -> tuple[str, str]:
    if effect.metric is None:
        return _hashes(effect.old, effect.new)
    if _is_number(effect.old) and _is_number(effect.new):
        return f"{effect.old:,}", f"{effect.new:,}"
    return pair(effect.old, effect.new)


def percentage(effect: Effect) -> str:
    if not (_is_number(effect.old) and _is_number(effect.new) and effect.old):
        return ""
    change = 100 * (effect.new - effect.old) / abs(effect.old)
    return f"{change:+.1f}%" if 0.05 <= abs(change) < math.inf else f"{change:+.1g}%"


def reach(cause: Cause) -> str:
    return say("diff.reach" if cause.downstream else "diff.reach.none", count=cause.downstream)


def summary(changes: Changes) -> str:
    files = [effect for effect in changes.effects if effect.metric is None]
    count = len(changes.not_compared)
    caveat = [say("diff.submodules", count=count)] if count else []
    if not (files or changes.causes):
        return " ".join([say("diff.nothing.else" if caveat else "diff.nothing"), *caveat])
    active = sum(bool(cause.downstream) for cause in changes.causes)
    parts = [say("diff.files.causes" if active else "diff.files", files=len(files), causes=active)]
    if idle := len(changes.causes) - active:
        parts.append(say("diff.idle", count=idle))
    if unexplained := sum(effect.unexplained for effect in files):
        parts.append(say("diff.unexplained", count=unexplained))
    parts += data.summary([effect.data for effect in files if effect.data])
    return " ".join(parts + caveat)


def some(items: Sequence[Item], most: int = MOST) -> tuple[Sequence[Item], list[str]]:
    """Return the first `most` items, and a line that counts the rest if there are any."""
    return items[:most], [say("diff.more", count=len(items) - most)] if items[most:] else []


def _aligned(rows: list[list[str]], indent: str = "") -> Iterator[str]:
    widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        yield indent + "  ".join(map(str.ljust, row, widths)).rstrip()


def _effects(effects: list[Effect]) -> Iterator[str]:
    # No comparison of data is left out for the sake of a bare hash.
    shown, rest = some(
        sorted(effects, key=lambda e: (not data.tells(e.data), not (e.data or e.metric)))
    )
    told = set()
    files = {effect.path for effect in effects if effect.metric}
    for effect in shown:
        name = f"{effect.path}:{effect.metric}" if effect.metric and files - {effect.path} else None
        change = percentage(effect) if effect.metric else ""
        line = f"{name or effect.metric or effect.path}  {' -> '.join(effect_change(effect))}"
        yield f"{line}  ({change})" if change else line
        if effect.data and effect.data.path not in told:  # A shapefile may be several outputs.
            told.add(effect.data.path)
            yield from data.indented(effect.data, effect.path, 2)
    yield from rest


def _causes(causes: list[Cause]) -> Iterator[str]:
    shown, rest = some(causes)
    rows = [
        [kind_of(c), c.name, changed_items(c) or " -> ".join(cause_change(c)), reach(c)]
        for c in shown
    ]
    yield from _aligned(rows, "  ")
    yield from (f"  {line}" for line in rest)


def _reasons(changes: Changes, effects: Sequence[Effect]) -> Iterator[str]:
    if any(effect.unexplained for effect in effects):
        yield f"  {say('diff.no_cause')}"
    if follows := sorted({path for effect in effects for path in effect.follows}):
        yield f"  {say('diff.follows', paths=follows)}"
    places = sorted({place for effect in effects for place in effect.causes})
    yield from _causes([changes.causes[place] for place in places])


def _groups(changes: Changes) -> Iterator[str]:
    """Yield the report's lines, grouping the effects that have the same causes."""
    groups = defaultdict(list)
    for effect in changes.effects:
        groups[effect.causes, effect.follows, effect.metric is None].append(effect)
    shown, rest = some([*groups.values()], 50)
    for effects in shown:
        yield from _effects(effects)
        yield from _reasons(changes, effects[:1])
        yield ""
    yield from (say("diff.more.narrow", more=line) for line in rest)
    if idle := [cause for cause in changes.causes if not cause.downstream]:
        yield from (say("diff.also"), *_causes(idle), "")


def text(changes: Changes) -> str:
    shown, rest = some(changes.findings, 10)
    notes = [*map(facts.finding, shown), *rest, *map(facts.disclosure, changes.disclosures)]
    notes += [say("diff.submodule", path=path) for path in changes.not_compared]
    notes += [say("diff.partly", path=path) for path in changes.partly_compared]
    ending = f"{changes.old} -> {changes.new}: {summary(changes)}"
    return terminal.joined([*_groups(changes), *notes, ending])


def log_text(versions: Sequence[Version]) -> str:
    return terminal.joined(line for version in versions for line in _version(version))


def _version(version: Version) -> Iterator[str]:
    where = say("log.uncommitted")
    if commit := version.commit:
        where = say(
            "log.commit", commit=commit[:12], date=version.committed, subject=version.subject or ""
        ).rstrip()
    yield f"{version.hash[:7] if version.hash else say('log.gone').ljust(7)}  {where}"
    if version.data:
        yield from data.of_row(version.data)
    if not (changes := version.changes):
        yield f"  {say('log.first')}"
        return
    yield from (
        f"  {line}" for line in _effects([effect for effect in changes.effects if effect.metric])
    )
    made = {effect.path for effect in changes.effects}
    yield from (
        f"  {say('diff.partly', path=path)}" for path in changes.partly_compared if path in made
    )
    yield from _reasons(changes, changes.effects)


def json(changes: Changes) -> str:
    return as_json.dumps(_as_data(changes))


def log_json(versions: Sequence[Version]) -> str:
    keys = ("hash", "commit", "committed", "subject")
    listed = [
        {key: getattr(version, key) for key in keys}
        | (_as_data(version.changes) if version.changes else {"causes": [], "effects": []})
        | _data(version.data)
        for version in versions
    ]
    return as_json.dumps({"versions": listed})


def _data(change: DataChange | None) -> dict[str, Any]:
    """The key is there only if the data was asked for."""
    return {"data": data.as_json(change)} if change else {}


def _as_data(changes: Changes) -> dict[str, Any]:
    return {
        "old": changes.old,
        "new": changes.new,
        "causes": [{"id": id, **structs.asdict(cause)} for id, cause in enumerate(changes.causes)],
        "effects": [
            {"kind": "output" if effect.metric is None else "metric"}
            | {key: value for key, value in structs.asdict(effect).items() if key != "data"}
            | {"unexplained": effect.unexplained, **_data(effect.data)}
            for effect in changes.effects
        ],
        "findings": [*map(as_json.finding, changes.findings)],
        "disclosures": changes.disclosures,
        "not_compared": changes.not_compared,
        "partly_compared": changes.partly_compared,
    }
