"""Find the values that are known to be secret. The time does not grow with their number."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable
from urllib.parse import quote

# Python's parser of patterns is recursive. This many choices tell any real secrets apart.
_MAX_NESTING = 20

_json = json.JSONEncoder(ensure_ascii=False).encode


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
