"""Turn the files that a run used undeclared into a short list of entries, with their hashes."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice

from dvc_iso_lineage.graph.build import looks_like_code
from dvc_iso_lineage.graph.sidecars import sidecars
from dvc_iso_lineage.masking import secrets
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, Sight
from dvc_iso_lineage.model.paths import PathIndex, folded, within
from dvc_iso_lineage.project.dvcfiles import dvc_internals, hashing
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs.attribution import Use

# This many datasets in a folder are one entry.
CROWD = 10
# A folder of which a run read this share has DVC's hash, as if it had been declared.
MOST_OF_A_FOLDER = 0.9
# A folder lists the files that were used, up to this many.
MAX_LISTED = 100
MAX_ENTRIES = 200
# A larger entry has only its size, unless DVC has hashed it anyway.
MAX_HASHED = 4 * 2**30
# The content of a larger file cannot be guessed from its hash.
MAX_SECRET = 2**14

_ONE_DATASET = (".zarr", ".gdb", ".safe", ".parquet")
_SECRETS = r"(?:api|access)_?keys?|credentials?|creds|logins?|passw(?:or)?ds?|secrets?"
# In a path, or in the first line of a table.
_SURE_SIGN = re.compile(rf"(?<![a-z])(?:{_SECRETS})(?![a-z])", re.IGNORECASE)
# In the name of a file that is not data, as a table of tokens is.
_LIKELY_SIGN = re.compile(
    r"""(?<![a-z])(?:auth|keys?|pass|pgpass|tokens?|pem|p12|pfx|id_rsa|id_ed25519|s3cfg)(?![a-z])
    |\.(?:env|renviron)(?![a-z])|^\.\w+rc$""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME_OF_DATA = re.compile(
    r"\.(?:[ct]sv|geojson|gpkg|tiff?|vrt|nc|parquet|np[yz]|sh[px]|dbf|prj|cpg|tfw|aux\.xml)$", re.I
)


def _is_one_entry(folder: str, inside: list[str]) -> bool:
    is_crowded = len(inside) > MAX_LISTED or len(inside) - len(sidecars(inside)) >= CROWD
    return is_crowded or folder.lower().endswith(_ONE_DATASET)


class Describer:
    def __init__(self, project: Project, large_md5: Callable[[str], str] | None) -> None:
        """`large_md5` hashes a large file, and spares reading one that it has hashed before."""
        self._project, self._root = project, os.path.join(project.root, "")
        self._large_md5 = large_md5

    def entries(
        self, uses: Mapping[str, Use], unsteady: Iterable[str]
    ) -> tuple[list[Entry], list[str]]:
        """Give the entries, and apart from them the files that hold secrets.

        `unsteady` are the paths that the stage writes, so that no folder around them has one hash.
        """
        groups = dict(islice(sorted(self._folded(uses).items()), MAX_ENTRIES + 1))
        listed = [path for files in groups.values() if len(files) <= MAX_LISTED for path in files]
        small = [p for p in listed if uses[p].size <= MAX_SECRET and not self._of_dvc.holding(p)]
        private = {path for path in small if not looks_like_code(path) and self._tells(path)}
        # A file that is kept out of Git may hold nothing but a password, whatever its name.
        doubted = (path for path in small if not _NAME_OF_DATA.search(path))
        unhashed = private.union(filter(self._project.ignores, doubted))
        written = PathIndex.of(unsteady)
        entries = []
        for path, files in groups.items():
            with suppress(OSError):  # It is gone, or only the run could read it.
                if path not in private:
                    used = {file: uses[file] for file in sorted(files)}
                    entries.append(self._entry(path, used, unhashed, not written.within(path)))
        return entries, sorted(private & groups.keys())

    def _folded(self, uses: Mapping[str, Use]) -> dict[str, list[str]]:
        """Group the files by the entry that stands for them."""
        config, are_few = self._project.config, len(uses) <= MAX_ENTRIES
        own = (path for path in uses if are_few or path.endswith(".py"))
        alone = {path: [path] for path in own if looks_like_code(path) or config.source(path)}
        rest = (path for path in uses if path not in alone)
        return alone | folded(rest, _is_one_entry, range(1, sys.maxsize))

    def _entry(self, path: str, used: dict[str, Use], unhashed: set[str], is_steady: bool) -> Entry:
        sight = (
            Sight.SEEN if any(use.sight == Sight.SEEN for use in used.values()) else Sight.INFERRED
        )
        sizes = {file: use.size for file, use in used.items()}
        count = None if path in used else len(used)
        is_guessable = sum(sizes.values()) <= MAX_SECRET and not unhashed.isdisjoint(used)
        if is_guessable or not all(use.is_intact for use in used.values()):
            return Entry(path, nfiles=count, undeclared=sight)
        whole = self._whole(path, sizes) if count and is_steady else None
        size = sum((whole or sizes).values())
        if size > MAX_HASHED and not self._of_dvc.holding(path):
            return Entry(path, None, size, count, undeclared=sight)
        if not count:
            return Entry(path, Hash(HashKind.MD5, self._md5(path, size)), size, undeclared=sight)
        md5s = {file: self._md5(file, size) for file, size in (whole or sizes).items()}
        md5 = dvc_internals.directory_md5((within(path, file), md5s[file]) for file in md5s)
        listed = used if count <= MAX_LISTED and unhashed.isdisjoint(used) else ()
        files = tuple(Entry(within(path, file), Hash(HashKind.MD5, md5s[file])) for file in listed)
        content = Hash(HashKind.DIRECTORY, md5) if whole else Hash(HashKind.LISTING, md5[:-4])
        return Entry(path, content, size, len(md5s), files, sight)

    def _whole(self, folder: str, used: dict[str, int]) -> dict[str, int] | None:
        """Give the size of each file that DVC counts in a folder, if the run used most of them."""
        most = int(len(used) / MOST_OF_A_FOLDER)
        places = islice(self._find(self._project.root / folder), most + 1)
        files = [place[len(self._root) :].replace(os.sep, "/") for place in places]
        if len(files) > most or used.keys() - files:
            return None
        return {file: used.get(file) or os.path.getsize(self._root + file) for file in files}

    def _md5(self, path: str, size: int) -> str:
        if size >= hashing.LARGE_FILE and self._large_md5:
            return self._large_md5(self._root + path)
        with open(self._root + path, "rb", buffering=0) as file:
            return hashing.md5_in(file, size)

    def _tells(self, path: str) -> bool:
        """Whether a file's name or its text shows a secret."""
        name, text = path.rpartition("/")[2], ""
        with suppress(OSError), open(self._root + path, encoding="utf-8", errors="replace") as file:
            text = file.read(MAX_SECRET).partition("\0")[0]
        if _NAME_OF_DATA.search(name):
            has_sign = _SURE_SIGN.search(f"{path} {text}".partition("\n")[0])
        else:
            has_sign = _SURE_SIGN.search(path) or _LIKELY_SIGN.search(name)
        named = secrets.find(text) if secrets.may_hold_one(text) else ()
        return bool(has_sign) or any(secret.name != "home folder" for secret in named)

    @cached_property
    def _find(self) -> Callable[..., Iterable[str]]:
        return dvc_internals.file_finder(self._project.root)

    @cached_property
    def _of_dvc(self) -> PathIndex[str]:
        """What DVC has hashed. Those hashes are in Git already."""
        snapshot = self._project.snapshot
        paths = [
            path for stage in snapshot.definitions.values() for path in (*stage.outs, *stage.deps)
        ]
        paths += [tracked.path for tracked in snapshot.tracked]
        return PathIndex.of(path for path in paths if path != ".")
