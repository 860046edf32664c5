"""Find what a stage's commands and code name: programs, files and R packages.

A name alone shows nothing. It ties to the stage what was opened while the stage ran.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from dvc_iso_lineage.graph.build import looks_like_code
from dvc_iso_lineage.model.content import parents
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.model.wiring import segments

# More code than this is not searched for names.
MAX_FILES, MAX_BYTES = 200, 2**22

_PREFIX = re.compile(r"\w+=.*|env|exec|nice|nohup|time|do|then|else|if|!")
_SHELL = re.compile(r"\b(?:ba|z)?sh -c ")
_WORD = re.compile(r"""[^\s"'`;&|()<>=,\\\[\]]+""")
_QUOTED = re.compile(r'"([^"\\\n]{1,200} [^"\\\n]{1,200})\\?"|\'([^\'\n]{1,200} [^\'\n]{1,200})\'')
_COMMENT = re.compile(r"(?m)^\s*(?:#|-- |//).*")
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$\w+|\{[^}]*\}|%\d*[ds]?")
_IMPORT = re.compile(r"\b(?:from|import|-m) +([\w., ]+)")
_R_PACKAGE = re.compile(
    r"""\b(?:library|require(?:Namespace)?)\(\W*([\w.]+)|\b([A-Za-z][\w.]*)::"""
)
# What these read without being told.
_IMPLIED = {
    "make": "Makefile makefile GNUmakefile",
    "just": "justfile",
    "snakemake": "Snakefile",
    "uv": "pyproject.toml uv.lock .python-version uv.toml",
    "poetry": "pyproject.toml poetry.lock",
    "pixi": "pixi.toml pixi.lock pyproject.toml",
    "Rscript": ".Rprofile .Renviron renv.lock",
}


def programs(commands: Iterable[str]) -> list[str]:
    """Give the word that each part of the commands starts with."""
    named = []
    for segment in segments((*commands,)):
        words = [word.strip("\"'(@") for word in _SHELL.sub("", segment).split()]
        named += [word for word in words if not _PREFIX.fullmatch(word)][:1]
    return named


class Mentions:
    def __init__(self, root: str, wdir: str, commands: Iterable[str]) -> None:
        self._root, self._wdir = root, wdir
        self._read: set[str] = set()
        self.words: set[str] = set()
        self.texts: list[str] = []
        # The lines that a shell runs, other than the commands themselves.
        self.script_lines: list[str] = []
        self.add_arguments(commands)

    def add_arguments(self, texts: Iterable[str]) -> None:
        """Take in commands or the values of parameters, and the scripts that they name."""
        self._add("\n".join(texts), are_arguments=True)

    def add_code(self, path: str) -> None:
        """Take in a script, or a VRT, which names its tiles."""
        is_naming = looks_like_code(path) or path.lower().endswith(".vrt")
        place = os.path.join(self._root, path)
        if is_naming and path not in self._read and len(self._read) < MAX_FILES:
            with suppress(OSError, ValueError):
                if os.path.isfile(place) and os.path.getsize(place) <= MAX_BYTES:
                    self._read.add(path)
                    with open(place, encoding="utf-8", errors="replace") as file:
                        text = _COMMENT.sub("", file.read())
                    if path.lower().endswith(("sh", "makefile", ".mk")):
                        self.script_lines += text.replace("\\\n", " ").splitlines()
                    self._add(text, are_arguments=False)

    def _add(self, text: str, are_arguments: bool) -> None:
        self.texts.append(text)
        words = {*_WORD.findall(text), *(one or other for one, other in _QUOTED.findall(text))}
        words.update(*(_IMPLIED[word].split() for word in words & _IMPLIED.keys()))
        new = words - self.words
        self.words |= words
        if are_arguments:
            self.words |= {f"{word.rstrip('/')}/**" for word in words if word.strip("./")}
        for name in ("_by_name", "_modules"):
            vars(self).pop(name, None)
        for word in sorted(word for word in new if len(word) < 300 and looks_like_code(word)):
            self.add_code(resolve(self._wdir, word))

    @property
    def r_packages(self) -> set[str]:
        if not self.words & {"Rscript", "R", "quarto"}:
            return set()
        return {one or other for text in self.texts for one, other in _R_PACKAGE.findall(text)}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for word in self.words:
            # Only what follows the last variable or dot says where a file is.
            ending = re.sub(r"^(?:.*[$}@][^/]*/|.*\./)", "", word.removeprefix(f"{self._root}/"))
            names.setdefault(posixpath.basename(word), []).append(ending)
        return names

    @cached_property
    def _modules(self) -> set[str]:
        lines = " ".join(names for text in self.texts for names in _IMPORT.findall(text))
        return set(re.findall(r"\w+", lines))

    def names(self, path: str) -> bool:
        """Whether a file is named outright, or is a module that is imported."""
        folder, name = posixpath.split(path)
        if name.endswith(".py"):
            module = posixpath.basename(folder) if name == "__init__.py" else name[:-3]
            if module in self._modules:
                return True
        endings = self._by_name.get(name, ())
        is_ending = any(f"/{path}".endswith(f"/{ending}") for ending in endings)
        return is_ending and ("." in name or path == resolve(self._wdir, name))

    def fitting(self, paths: Iterable[str]) -> Iterator[str]:
        """Yield the files that fit a wildcard, or lie in a folder that is an argument."""
        folders = {resolve(self._wdir, word[:-3]) for word in self.words if word.endswith("/**")}
        # A name that begins with a variable could be any file's.
        words = (word for word in self.words if not (word.endswith("/**") or _VARIABLE.match(word)))
        wild = (resolve(self._wdir, _VARIABLE.sub("*", word)) for word in words if len(word) < 200)
        patterns = [word for word in wild if 0 < word.count("*") < 4 and word.strip("*./")]
        wildcard = re.compile("|".join(re.escape(p).replace(r"\*", "[^/]*") for p in patterns))
        return (
            p for p in paths if wildcard.fullmatch(p) or not folders.isdisjoint(parents(p)[:-1])
        )
