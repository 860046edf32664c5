"""The project's own .gitignore and .dvcignore files. A user's global ones differ by machine."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.content import in_project, parents
from dvc_iso_lineage.model.paths import join

# Says whether a path below the file's folder is ignored; None if no line is about it.
Rules = Callable[[str], bool | None]

_LITERAL = re.compile(r"/[^*?\[\\\s]*[^*?\[\\\s/]")


def matcher(
    tree: Tree, names: tuple[str, ...] = (".gitignore", ".dvcignore")
) -> Callable[[str], bool]:
    """Make a test for paths from the root. Give a folder with a trailing slash."""

    @cache
    def rules(file: str) -> Rules:
        return _parse((tree.read(file) or b"").decode("utf-8-sig", "replace").splitlines())

    def ignored_by(name: str, path: str) -> bool:
        for folder in parents(path.rstrip("/")):
            inside = path if folder == "." else path[len(folder) + 1 :]
            if (answer := rules(join(folder, name))(inside)) is not None:
                return answer
        return False

    def is_ignored(path: str) -> bool:
        return in_project(path) and any(ignored_by(n, path) for n in names)

    return is_ignored


def _parse(lines: list[str]) -> Rules:
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    # DVC adds a line for each output. Compiling thousands of those would take seconds.
    ordered = any(line.startswith("!") for line in lines)
    literals = set() if ordered else {line for line in lines if _LITERAL.fullmatch(line)}
    patterns = [line for line in lines if line not in literals]
    matches = _compile(patterns) if patterns else lambda _: None
    return lambda path: f"/{path.rstrip('/')}" in literals or matches(path)


def _compile(lines: list[str]) -> Rules:
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines([])
    for line in lines:
        with suppress(ValueError, re.error):  # Git passes over a line that it cannot parse.
            spec += GitIgnoreSpec.from_lines([line])
    return lambda path: spec.check_file(path).include
