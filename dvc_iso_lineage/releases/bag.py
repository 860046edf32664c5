"""Write and check BagIt bags, as RFC 8493 defines them."""

import codecs
import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import say

PAYLOAD = "data"
DECLARATION = "bagit.txt"
INFO = "bag-info.txt"
MANIFEST = "manifest-sha512.txt"
TAG_MANIFEST = "tagmanifest-sha512.txt"
# The most files and folders in a bag, and the size of the largest file that is read whole.
MAX_NAMES = 1_000_000
MAX_TEXT = 2**28
# The most folders above a file, and the most characters in its path.
MAX_DEPTH, MAX_PATH = 64, 4096

_CHUNK = 2**22
_MANIFEST = re.compile(r"(tag)?manifest-(md5|sha1|sha224|sha256|sha384|sha512)\.txt")
_DECLARED = re.compile(rb"BagIt-Version: (\d+\.\d+)\nTag-File-Character-Encoding: ([\w.:-]+)\n?")
_LINE = re.compile(r"([0-9A-Fa-f]+)[ \t]+\*?(?:\./)?(.+)")
_ESCAPED = re.compile("(?i)%(0A|0D|25)")


class _Reader:
    """Reads a file once, for all its hashes and its copy."""

    def __init__(self, total: int, progress: Progress | None) -> None:
        self._total, self._progress = total, progress
        self._buffer, self._pool = memoryview(bytearray(_CHUNK)), ThreadPoolExecutor(2)

    def digests(self, file: str, algorithms: Iterable[str], copy: str = "") -> dict[str, str]:
        hashes = {name: hashlib.new(name, usedforsecurity=False) for name in algorithms}
        with (
            open(file, "rb", buffering=0) as source,
            open(copy, "xb") if copy else nullcontext() as to,
        ):
            jobs: list[Callable[[memoryview], object]] = [h.update for h in hashes.values()]
            jobs += [to.write] if to else []
            while count := source.readinto(self._buffer):
                chunk = self._buffer[:count]
                # Each job lets go of the GIL, but threads pay only for a large chunk.
                if count == _CHUNK:
                    for started in [self._pool.submit(job, chunk) for job in jobs]:
                        started.result()
                else:
                    for job in jobs:
                        job(chunk)
                if self._progress:
                    self._progress(count, self._total)
        return {name: hashed.hexdigest() for name, hashed in hashes.items()}


# --- Write a bag.


def refuse_name(name: str) -> None:
    """The RFC would escape these, and then neither `sha512sum` nor `bagit` finds the file."""
    if "%" in name or name != wording.visible(name) or name != name.rstrip():
        cause = "has a %, a control character or a final space in its name, or is not UTF-8"
        raise InputError(name, cause, "Standard tools could not verify it, so rename it.")


class Writer:
    def __init__(self, folder: Path) -> None:
        self.folder, self._size = folder, 0
        self._sha512s: dict[str, str] = {}

    def copy(self, files: Mapping[str, str], progress: Progress | None) -> dict[str, str]:
        """Copy files to their names in the bag, and give the MD5 of each by that name."""
        size = sum(map(os.path.getsize, files.values()))
        for folder in {os.path.dirname(name) for name in files}:
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
        reader, md5s = _Reader(size, progress), {}
        for name, file in files.items():
            digests = reader.digests(file, ("sha512", "md5"), f"{self.folder}/{name}")
            self._sha512s[name], md5s[name] = digests["sha512"], digests["md5"]
        self._size += size
        return md5s

    def add(self, name: str, content: bytes) -> None:
        self._sha512s[name] = self._write(name, content)
        self._size += len(content)

    def close(self, info: Mapping[str, str], tags: Mapping[str, str]) -> None:
        """Write the tag files. `info` has the fields of bag-info.txt, each on one line."""
        fields = {**info, "Payload-Oxum": f"{self._size}.{len(self._sha512s)}"}
        texts = {
            DECLARATION: "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
            INFO: "".join(f"{key}: {value}\n" for key, value in fields.items() if value),
            MANIFEST: _manifest(self._sha512s),
            **tags,
        }
        sha512s = {name: self._write(name, text.encode()) for name, text in texts.items()}
        self._write(TAG_MANIFEST, _manifest(sha512s).encode())

    def _write(self, name: str, content: bytes) -> str:
        _refuse_size(name, len(content))
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content)
        return hashlib.sha512(content).hexdigest()


def _manifest(sha512s: Mapping[str, str]) -> str:
    return "".join(f"{sha512s[name]}  {name}\n" for name in sorted(sha512s))


def _refuse_size(name: str, size: int) -> None:
    if size > MAX_TEXT:
        cause = f"is larger than the limit of {MAX_TEXT >> 20} MiB"
        raise InputError(name, cause, "Divide the dataset into several.")


def refuse_path(name: str) -> None:
    if len(name) > MAX_PATH or name.count("/") > MAX_DEPTH:
        cause = f"is past the limit of {MAX_DEPTH} folders or {MAX_PATH:,} characters in a path"
        raise InputError(f"{name[:60]}...", cause, "Shorten it.")


def refuse_count(name: str, count: int) -> None:
    if count > MAX_NAMES:
        cause = f"has more files and folders than the limit of {MAX_NAMES:,}"
        raise InputError(name, cause, "Divide the dataset into several.")


# --- Check a stranger's bag. Only the plain files that a walk through it meets are ever opened.


class Bag:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The sentence of each fault, with its kind.
        self.faults: dict[str, str] = {}
        self.sizes = dict(self._walk())
        # By manifest, the digest of each file that it lists.
        self.listed: dict[str, dict[str, str]] = {}
        # The MD5 of each file that `check` read, by the name that a manifest gives it.
        self.md5s: dict[str, str] = {}
        # A copy through macOS may spell an accent in another way.
        self._spelled = {_composed(name): name for name in self.sizes if not name.isascii()}
        self._as_listed: dict[str, str] = {}
        self._version, self._encoding = "1.0", "utf-8"

    def fault(self, key: str, name: str, **values: object) -> None:
        self.faults[say(f"bag.{key}", name=name, **values)] = key

    def _walk(self) -> Iterator[tuple[str, int]]:
        waiting, count = [""], 0
        while waiting:
            with os.scandir(self.folder / (above := waiting.pop())) as entries:
                for entry in entries:
                    refuse_count(str(self.folder), count := count + 1)
                    refuse_path(above + entry.name)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(f"{above}{entry.name}/")
                    elif entry.is_file(follow_symlinks=False):
                        yield above + entry.name, entry.stat().st_size
                    else:
                        self.fault("special", above + entry.name)

    def read(self, name: str) -> bytes | None:
        if name not in self.sizes:
            return None
        _refuse_size(name, self.sizes[name])
        return (self.folder / name).read_bytes()

    def check(self, progress: Progress | None = None) -> None:
        """Add a fault for each way in which the bag is not complete and valid."""
        self._read_declaration()
        manifests = [*filter(None, map(_MANIFEST.fullmatch, sorted(self.sizes)))]
        payload = sorted(name for name in self.sizes if is_payload(name))
        if all(manifest[1] for manifest in manifests):
            self.fault("missing", MANIFEST)
        for manifest in manifests:
            listed = self.listed[manifest[0]] = self._read_manifest(manifest[0], bool(manifest[1]))
            for name in () if manifest[1] else payload:
                if name not in listed:
                    self.fault("unlisted", name, manifest=manifest[0])
        for line in self._lines("fetch.txt"):  # Nothing is fetched, so each file must be here.
            if (name := self._name(line.split(maxsplit=2)[-1])) not in self.sizes:
                self.fault("missing", name)
        self._compare({manifest[0]: manifest[2] for manifest in manifests}, progress)
        oxum = f"{sum(self.sizes[name] for name in payload)}.{len(payload)}"
        fields = (line.partition(":") for line in self._lines(INFO))
        stated = {value.strip() for key, _, value in fields if key.strip() == "Payload-Oxum"}
        if stated - {oxum} and not self.faults:  # Any other fault says more.
            self.fault("oxum", INFO, oxum=oxum)

    def _read_declaration(self) -> None:
        content = self.read(DECLARATION)
        if content is None:
            self.fault("missing", DECLARATION)
        elif declared := _DECLARED.fullmatch(re.sub(rb"\r\n?", b"\n", content)):
            self._version, self._encoding = declared[1].decode(), declared[2].decode()
        else:
            self.fault("malformed", DECLARATION)

    def _lines(self, name: str) -> list[str]:
        try:
            # Python also knows codecs that are no character set, and that take quadratic time.
            if codecs.lookup(self._encoding).name in ("punycode", "idna"):
                raise LookupError
            text = (self.read(name) or b"").decode(self._encoding)
        except (LookupError, ValueError):
            self.fault("encoding", name, encoding=self._encoding)
            return []
        lines = re.split("[\r\n]+", text, maxsplit=MAX_NAMES)
        refuse_count(name, len(lines))
        return [line for line in lines if line.strip()]

    def _name(self, written: str) -> str:
        if "%" in written and not self._version.startswith("0."):
            written = _ESCAPED.sub(lambda match: chr(int(match[1], 16)), written)
        if written in self.sizes or not (name := self._spelled.get(_composed(written))):
            return written
        self._as_listed[name] = written
        return name

    def _read_manifest(self, manifest: str, of_tags: bool) -> dict[str, str]:
        rows = [*map(_LINE.fullmatch, self._lines(manifest))]
        if not all(rows):
            self.fault("malformed", manifest)
        pairs = [(self._name(row[2]), row[1].lower()) for row in rows if row]
        for name, count in Counter(name for name, _ in pairs).items():
            if is_payload(name) == of_tags:
                self.fault("misplaced", name, manifest=manifest)
            elif name not in self.sizes:
                self.fault("missing", name)
            elif count > 1:
                self.fault("twice", name, manifest=manifest)
        return dict(pairs)

    def _compare(self, algorithms: dict[str, str], progress: Progress | None) -> None:
        names = sorted({name for listed in self.listed.values() for name in listed} & {*self.sizes})
        reader = _Reader(sum(self.sizes[name] for name in names), progress)
        for name in names:
            claims = {(algorithms[m], of[name]) for m, of in self.listed.items() if name in of}
            digests = reader.digests(f"{self.folder}/{name}", {"md5", *dict(claims)})
            self.md5s[self._as_listed.get(name, name)] = digests["md5"]
            if not claims <= digests.items():
                self.fault("changed", name)


def is_payload(name: str) -> bool:
    return name.startswith(f"{PAYLOAD}/")


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
