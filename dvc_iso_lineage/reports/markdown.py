"""A comparison as a comment for a pull request."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from dvc_iso_lineage.model.changes import Cause, Changes, Effect
from dvc_iso_lineage.model.layout import group_of
from dvc_iso_lineage.reports import changes as words
from dvc_iso_lineage.reports import data
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.text.wording import mermaid_label

# GitHub refuses a comment of over 65,536 characters, and draws no graph of over 500 edges.
MAX_BYTES = 60_000
MAX_NODES = 40
MAX_EDGES = 150
MAX_TEXT = 200

_SAFE = re.compile(r"[^`|<>&\\\s](?:[^`|<>&\\]*[^`|<>&\\\s])?")
_ACTIVE = re.compile(r"[`|<>&\\*_~\[\]$!\"']")


def comment(changes: Changes) -> str:
    """Write the comment, shortening its lists until it fits. The summary and counts stay whole."""
    for most in (200, 50, 10, 2):
        text = "\n".join(_sections(changes, most)) + "\n"
        if len(text.encode()) <= MAX_BYTES:
            break
    return text


def code(text: str, limit: int = MAX_TEXT) -> str:
    """Format a user's text as code, so that GitHub finds no links, mentions or markup in it."""
    text = wording.visible(text if len(text) <= limit else f"{text[:limit]}...")
    if _SAFE.fullmatch(text):
        return f"`{text}`"
    return f"<code>{_ACTIVE.sub(lambda match: f'&#{ord(match[0])};', text)}</code>"


def _sections(changes: Changes, most: int) -> Iterator[str]:
    yield from (f"### {say('comment.title', old=code(changes.old), new=code(changes.new))}", "")
    yield from (words.summary(changes), "")
    files = [effect for effect in changes.effects if effect.metric is None]
    brief = min(most, words.MOST)
    if unexplained := [effect for effect in files if effect.unexplained]:
        yield from (f"**{say('comment.unexplained')}**", "")
        yield from _table(
            "unexplained", unexplained, brief, lambda effect: [*_effect(effect), code(effect.step)]
        )
    if metrics := [effect for effect in changes.effects if effect.metric is not None]:
        yield from _table(
            "metrics",
            metrics,
            brief,
            lambda effect: [*_effect(effect), _because(effect, changes)],
        )
    if changes.causes:
        by_reach = sorted(changes.causes, key=lambda cause: -cause.downstream)
        yield from _table("causes", by_reach, brief, _cause)
    yield from _data(files, changes, brief)
    yield from _notes(changes, brief)
    if files:
        yield from ("```mermaid", *_graph(changes, min(most, MAX_NODES)), "```", "")
        yield from (
            f"<details><summary>{say('comment.files', count=len(files))}</summary>",
            "",
        )
        yield from _table(
            "files",
            files,
            most,
            lambda effect: [*_effect(effect), _because(effect, changes)],
        )
        yield "</details>"


def _table(
    name: str, items: Sequence[words.Item], most: int, row: Callable[[words.Item], list[str]]
) -> Iterator[str]:
    shown, rest = words.some(items, most)
    heads = say(f"comment.heads.{name}").split(" | ")
    for cells in (heads, ["---"] * len(heads), *map(row, shown)):
        yield f"| {' | '.join(cells)} |"
    yield ""
    yield from (say("comment.more", more=line) + "\n" for line in rest)


def _effect(effect: Effect) -> list[str]:
    change = " → ".join(map(code, words.effect_change(effect)))
    if effect.metric is None:
        return [code(effect.path), change]
    percentage = words.percentage(effect)
    name = say("comment.metric", metric=code(effect.metric), file=code(effect.path))
    return [name, f"{change} (**{percentage}**)" if percentage else change]


def _cause(cause: Cause) -> list[str]:
    change = words.cause_change(cause, MAX_TEXT // 2)
    shown = " → ".join(map(code, change)) if change[1:] else change[0]
    if items := words.changed_items(cause):
        shown = code(items)
    return [words.kind_of(cause), code(cause.name), shown, words.reach(cause)]


def _because(effect: Effect, changes: Changes) -> str:
    names = [say("comment.follows", path=code(path)) for path in effect.follows[:3]]
    names += [code(changes.causes[place].name) for place in effect.causes[:3]]
    rest = len(effect.causes) + len(effect.follows) - len(names)
    names += [say("list.more", count=rest)] if rest > 0 else []
    return ", ".join(names) or f"**{say('comment.no_cause')}**"


def _data(files: list[Effect], changes: Changes, most: int) -> Iterator[str]:
    compared = {effect.data.path: (effect.data, effect) for effect in files if effect.data}
    shown, rest = words.some(sorted(compared.values(), key=lambda p: not data.tells(p[0])), most)
    yield from (f"**{say('comment.data')}**", "") if shown else ()
    for change, effect in shown:
        yield f"- {code(change.path)} ({_because(effect, changes)})"
        lines = data.lines(change, code, min(most, data.MOST))
        yield from (f"{'  ' * (depth + 1)}- {line}" for depth, line in lines)
    yield from (*(f"- {say('comment.more', more=line)}" for line in rest), "") if shown else ()


def _notes(changes: Changes, most: int) -> Iterator[str]:
    notes = [f"- {say('diff.submodule', path=code(path))}" for path in changes.not_compared]
    notes += [f"- {say('diff.partly', path=code(path))}" for path in changes.partly_compared]
    notes += [
        "- "
        + say(
            "comment.disclosure",
            code=code(d.code),
            subject=code(d.subject),
            reason=code(d.reason, 1000),
        )
        for d in changes.disclosures
    ]
    notes += [
        f"- **{f.code}**: {code(f.message, 400)}" for f in changes.findings if not f.disclosure
    ]
    shown, rest = words.some(notes, most)
    yield from (*shown, *(f"- {line}" for line in rest), "") if notes else ()


def _graph(changes: Changes, most: int) -> Iterator[str]:
    """Draw the causes and the steps that they reach, with each foreach group as one box."""
    members = defaultdict(set)
    for effect in changes.effects:
        members[group_of(effect.step)].add(effect.step)
    causes = sorted(changes.causes, key=lambda cause: -cause.downstream)[: min(most, 10)]
    ids = {group: f"s{number}" for number, group in enumerate([*members][:most])}
    yield "flowchart LR"
    for group, id in ids.items():
        steps = members[group]
        name = say("comment.group", group=group, count=len(steps)) if len(steps) > 1 else min(steps)
        yield f"  {id}[{_quoted(name)}]"
    edges: dict[str, None] = {}
    for number, cause in enumerate(causes):
        targets = [ids[g] for step in cause.steps if (g := group_of(step)) in ids]
        if targets and cause.downstream:
            yield f"  c{number}([{_quoted(f'{cause.kind} {cause.name}')}])"
            edges |= {f"  c{number} -.-> {id}": None for id in targets}
    for effect in changes.effects:
        if effect.unexplained and (node := ids.get(group_of(effect.step))):
            edges[f'  unknown{{{{"{say("comment.no_cause")}"}}}} -.-> {node}'] = None
    for pair in changes.edges:
        start, end = (ids.get(group_of(step)) for step in pair)
        if start and end and start != end:
            edges[f"  {start} --> {end}"] = None
    yield from [*edges][:MAX_EDGES]
    if len(members) > len(ids) or len(edges) > MAX_EDGES or len(changes.causes) > len(causes):
        yield f'  more["{say("comment.partial")}"]'


def _quoted(text: str) -> str:
    return f'"{mermaid_label(text[:60])}"'
