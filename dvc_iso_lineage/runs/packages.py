"""Read the versions of Python's and R's packages from what their installers wrote."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from glob import escape, glob
from pathlib import Path

_INSTALLED = re.compile(r"(.*[/\\](?:site|dist)-packages)[/\\](.+)", re.DOTALL)
_RECORD = re.compile(r"([^-]+)-(\d[^-]*)(?:-py.*)?\.(?:dist|egg)-info")
# R opens this file of each package that it loads.
_NAMESPACE = "Meta/nsInfo.rds"


class Distributions:
    """`importlib.metadata.packages_distributions` takes half a second in a large environment."""

    def __init__(self) -> None:
        self._in_site = cache(_in_site)
        self._contents = cache(_contents)

    def of(self, files: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Yield the name and the version of the distribution that installed each module's file."""
        for match in filter(None, map(_INSTALLED.fullmatch, files)):
            site, path = match[1], match[2].replace("\\", "/")
            top = re.split(r"[./]", path)[0]
            with suppress(OSError):
                records = self._in_site(site, os.stat(site).st_mtime_ns)
                # Most are named after their module, which spares reading the others.
                for record in sorted(
                    records, key=lambda record: top.lower() not in record[1].lower()
                ):
                    listed = self._contents(os.path.join(site, record[0]))
                    if f"\n{path}," in listed or f"\n{top}\n" in listed:
                        yield record[1].lower().replace("_", "-"), record[2]
                        break


def _in_site(site: str, _changed: int) -> list[re.Match[str]]:
    return [*filter(None, map(_RECORD.fullmatch, os.listdir(site)))]


def _contents(record: str) -> str:
    """Give a wheel's list of files, or an egg's list of modules."""
    name = "RECORD" if record.endswith(".dist-info") else "top_level.txt"
    with suppress(OSError):
        return "\n" + Path(record, name).read_text(encoding="utf-8", errors="replace")
    return ""


def r_namespaces(
    names: set[str], programs: Iterable[str], env: Mapping[str, str], root: Path
) -> list[str]:
    """List each copy of some packages. Asking R where it looks would take a tenth of a second."""
    given = (env.get(name, "") for name in ("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE"))
    libraries = [escape(folder) for text in given for folder in text.split(os.pathsep) if folder]
    prefixes = {os.path.dirname(os.path.dirname(os.path.realpath(place))) for place in programs}
    for prefix in map(escape, {*prefixes, "/usr/local"}):
        libraries += [f"{prefix}/lib*/R/*library", f"{prefix}/*library"]
    libraries += [f"{escape(str(root))}/renv/library/*/*{more}" for more in ("", "/*")]
    libraries.append(os.path.expanduser("~/R/*/*"))
    folders = [os.path.abspath(folder) for pattern in libraries for folder in glob(pattern)]
    files = (f"{folder}/{name}/{_NAMESPACE}" for folder in folders for name in names)
    return [*filter(os.path.isfile, files)]


def r_versions(namespaces: Iterable[str]) -> Iterator[tuple[str, str]]:
    for folder in (Path(file).parents[1] for file in namespaces):
        with suppress(OSError):
            text = (folder / "DESCRIPTION").read_text(encoding="utf-8", errors="replace")
            if version := re.search(r"(?m)^Version: *(\S+)", text):
                yield f"{folder.name} (R)", version[1]
