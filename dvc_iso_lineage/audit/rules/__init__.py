"""One rule for each finding, in a file that is named after its row of `Code`.

A rule defines any of these functions:

- `of_step(step, recorded)` judges one step by the committed files;
- `of_project(recorded)` judges the project as a whole by the committed files;
- `of_clone(clone)` judges by the data and Git's history, and may say what it could not check.
"""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

from dvc_iso_lineage.audit.evidence import Clone, Recorded
from dvc_iso_lineage.model.finding import Code, Finding, NotChecked

Result = Finding | NotChecked


@cache
def _all(function: str) -> list[Callable[..., Iterator[Any]]]:
    rules = (import_module(f"{__name__}.{code.name.lower()}") for code in Code)
    return [getattr(rule, function) for rule in rules if hasattr(rule, function)]


def findings(recorded: Recorded) -> Iterator[Finding]:
    """Yield the findings that are the same in every clone."""
    for step in recorded.lineage.steps:
        for rule in _all("of_step"):
            yield from rule(step, recorded)
    for rule in _all("of_project"):
        yield from rule(recorded)


def results(clone: Clone) -> Iterator[Result]:
    """Yield the further findings of this clone, and what could not be checked in it."""
    for rule in _all("of_clone"):
        yield from rule(clone)
