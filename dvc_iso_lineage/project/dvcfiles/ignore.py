"""Apply the project's .gitignore and .dvcignore files. Global ones vary, so they are not read."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model.content import in_project, parents
from dvc_iso_lineage.model.paths import join

# Says whether a path, relative to the ignore file, is ignored. It gives None if no line matches.
Rules = Callable[[str], bool | None]

_LITERAL = re.compile(r"/[^*?\[\\\s]*[^*?\[\\\s/]")


def matcher(
    tree: Tree, names: tuple[str, ...] = (".gitignore", ".dvcignore")
) -> Callable[[str], bool]:
    """Return a test of whether a path from the root is ignored. A folder must end in a slash."""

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
    # Look up literal paths in a set. DVC adds a line for each output, and compiling thousands of
    # them would take seconds.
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
