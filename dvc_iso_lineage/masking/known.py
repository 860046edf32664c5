"""Collect a project's secret values, and find them in a time that their number does not change."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import quote

from dvc_iso_lineage.masking.secret_values import is_secret_parameter, named_items
from dvc_iso_lineage.model.snapshot import Snapshot

# Python's parser of patterns is recursive. This many choices tell any real secrets apart.
_MAX_NESTING = 20

_json = json.JSONEncoder(ensure_ascii=False).encode


def values_in(snapshot: Snapshot, exempt: frozenset[str]) -> set[str]:
    """Collect the secret values of a project's parameters and variables, current and locked."""
    holders = [
        *(stage.params for stage in snapshot.stages.values()),
        *snapshot.current_params.values(),
    ]
    # Many stages share one map of parameters, which is searched once.
    maps = {id(values): values for holder in holders for values in holder.values()}
    found = {value for values in maps.values() for value in _secret_values(values, exempt)}
    for address, definition in snapshot.definitions.items():
        if used := set(_secret_values(definition.variables, exempt)):
            found |= used
            stage = snapshot.stages.get(address)
            if stage and stage.commands != definition.commands:
                found.update(_former(definition.commands, stage.commands, used))
    # A path under a name such as `credentials` says where the secret is, not what.
    return found and found - {dep.path for stage in snapshot.stages.values() for dep in stage.deps}


def _secret_values(value: Any, exempt: frozenset[str], key: str = "") -> Iterator[str]:
    if isinstance(value, (dict, list)):
        for name, item in named_items(key, value):
            yield from _secret_values(item, exempt, name) if item else ()
    elif is_secret_parameter(key, value, exempt):
        yield str(value)


def _former(defined: tuple[str, ...], locked: tuple[str, ...], values: set[str]) -> Iterator[str]:
    """Yield a changed secret's old value: the words in its place in the locked command."""
    from difflib import SequenceMatcher

    now, then = " ".join(defined).split(), " ".join(locked).split()
    for change, start, end, old_start, old_end in SequenceMatcher(None, now, then).get_opcodes():
        if change == "replace" and any(value in " ".join(now[start:end]) for value in values):
            yield from then[old_start:old_end]


def spellings(value: str) -> set[str]:
    quoted = shlex.quote(value).removeprefix("'").removesuffix("'")
    return {value, quoted, quote(value, safe=""), _json(value)[1:-1]}


def in_text(forms: Iterable[str]) -> re.Pattern[str]:
    """Make a pattern that matches the longest of the forms at each place."""
    return re.compile(_any_of([*forms], _if_whole))


def in_json(forms: Iterable[str]) -> re.Pattern[bytes]:
    """Make a pattern that matches in any JSON that holds one of the forms."""
    return re.compile(_any_of([_json(form)[1:-1] for form in forms], lambda _: "").encode())


def _if_whole(form: str) -> str:
    """Give what must hold at the end of a secret. A short or plain one must be a whole word."""
    is_distinct = len(form) >= 8 and not (form.isalpha() and form.islower())
    return "" if is_distinct else rf"(?<![^\W_](?s:.{{{len(form)}}}))(?![^\W_])"


def _any_of(forms: list[str], end: Callable[[str], str], start: int = 0, depth: int = 0) -> str:
    """Nest the forms by their beginnings, as `re` would try a flat list one by one."""
    if len(forms) == 1 or depth == _MAX_NESTING:
        longest_first = sorted(forms, key=len, reverse=True)
        return "|".join(re.escape(form[start:]) + end(form) for form in longest_first)
    first, last, fork = min(forms), max(forms), start
    while fork < len(first) and first[fork] == last[fork]:
        fork += 1
    groups = defaultdict(list)
    for form in forms:
        groups[form[fork : fork + 1]].append(form)
    # In reverse, a form that ends here comes after those that go on.
    choices = (_any_of(groups[key], end, fork, depth + 1) for key in sorted(groups, reverse=True))
    return f"{re.escape(first[start:fork])}(?:{'|'.join(choices)})"
