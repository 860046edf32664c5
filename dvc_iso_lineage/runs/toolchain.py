"""Find out which tools a run used, and their versions."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from dvc_iso_lineage.model.config import Tools
from dvc_iso_lineage.project.dvcfiles import dvc_internals
from dvc_iso_lineage.runs.probe import sitecustomize as probe

Versions = dict[str, str]

TIMEOUT = 30

_PROGRAMS = dict.fromkeys(
    """apptainer bash cdo conda curl docker duckdb gmt grass jq julia make mamba micromamba mlr
    ncks node osmium pdal perl pixi podman poetry psql qgis_process R Rscript saga_cmd
    singularity sqlite3 tippecanoe uv wget whitebox_tools""".split(),
    "--version",
) | {"java": "-version"}
GDAL = re.compile(r"gdal(?:_?[a-z0-9_]+)?(?:\.py)?|ogr(?:2ogr|info|merge|tindex)|nearblack")
_PROJ = frozenset({"cct", "cs2cs", "geod", "proj", "projinfo"})
_VERSION = re.compile(r"\d+(?:\.\d+)+")


class Toolchain:
    """Only the programs that are listed here or in the config are ever run."""

    def __init__(self, root: Path, config: Tools) -> None:
        self._root = root
        words = (program.split() for program in config.programs if program.strip())
        self._named = {name_of(first): rest or ["--version"] for first, *rest in words}
        self._ask = cache(_ask)
        self._of_program = cache(self._version_of)

    def knows(self, word: str) -> bool:
        name = name_of(word)
        is_listed = name in self._named or name in _PROGRAMS or name in _PROJ
        return is_listed or bool(GDAL.fullmatch(name))

    def of_programs(self, places: Iterable[str], nearby: Container[str]) -> Versions:
        """Give the versions of the known ones among the programs in these files.

        The command reached those that are `nearby` by a relative path.
        """
        safe = (place for place in places if self._is_safe(place, place in nearby))
        return merged(pair for place in safe for pair in self._of_program(place).items())

    def _is_safe(self, program: str, is_nearby: bool = False) -> bool:
        """A program of the user's own may be a script that does work, whatever it is asked."""
        place = Path(program)
        is_users = is_nearby or place.parent.resolve().is_relative_to(self._root)
        return (
            not is_users
            or name_of(program) in self._named
            or any(map(is_environment, place.parents[:2]))
        )

    def _version_of(self, place: str) -> Versions:
        name = name_of(place)
        if not self.knows(name):
            return {}
        if name in self._named:
            return _first_version(name, self._ask(place, *self._named[name]))
        if name in _PROGRAMS:
            return _first_version(name, self._ask(place, _PROGRAMS[name]))
        folder = os.path.dirname(place)
        tools: Versions = {}
        if GDAL.fullmatch(name) and (gdalinfo := shutil.which("gdalinfo", path=folder)):
            tools |= _first_version("GDAL (command line)", self._ask(gdalinfo, "--version"))
            proj = self._ask(gdalinfo, "--build").partition("PROJ_RUNTIME_VERSION")[2]
            tools |= _first_version("PROJ (command line)", proj)
        elif name in _PROJ and (cs2cs := shutil.which("cs2cs", path=folder)):
            tools |= _first_version("PROJ (command line)", self._ask(cs2cs))
        if tools and (projinfo := shutil.which("projinfo", path=folder)):
            with suppress(sqlite3.Error, KeyError):
                if data := probe.proj_data(self._ask(projinfo, "--searchpaths").splitlines()):
                    tools["PROJ data (command line)"] = data
        return tools

    def dvc(self) -> Versions:
        """Name the DVC on PATH, which is not ours if it was installed apart."""
        dvc = shutil.which("dvc")
        if dvc and Path(dvc).resolve().parent == Path(sys.executable).parent.resolve():
            return {"DVC": dvc_internals.version()}
        return (
            _first_version("DVC", self._ask(dvc, "--version")) if dvc and self._is_safe(dvc) else {}
        )


def is_environment(folder: str | Path) -> bool:
    return any(os.path.exists(os.path.join(folder, sign)) for sign in ("pyvenv.cfg", "conda-meta"))


def name_of(word: str) -> str:
    return os.path.basename(word).removesuffix(".exe")


def _ask(*command: str) -> str:
    """Return all that a program prints, or nothing if it fails: the version then stays unknown."""
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
            check=True,
        )
        return done.stdout or done.stderr
    return ""


def _first_version(name: str, text: str) -> Versions:
    version = _VERSION.search(text)
    return {name: version[0]} if version else {}


def merged(pairs: Iterable[tuple[str, str]]) -> Versions:
    """One run may use two versions of a tool."""
    versions: dict[str, set[str]] = {}
    for name, version in pairs:
        versions.setdefault(name, set()).add(version)
    return {name: " and ".join(sorted(versions[name])) for name in sorted(versions)}
