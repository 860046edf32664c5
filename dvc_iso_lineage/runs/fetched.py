"""List the addresses that a run fetched, without what could be a key."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qs

from dvc_iso_lineage.model.content import MASK, Entry, Sight
from dvc_iso_lineage.model.paths import folded
from dvc_iso_lineage.model.wiring import segments
from dvc_iso_lineage.runs.mentions import programs
from dvc_iso_lineage.runs.toolchain import GDAL, name_of

# This many addresses below one are told as that one, as a folder of tiles is.
CROWD = 10

_IN_COMMAND = re.compile(r"""(?:\b(?:https?|ftp|s3|gs)://|/vsi(?:s3|gs|az)/)[^\s"'`<>|;()\\]+""")
_OF_GDAL = re.compile(r"/vsi(s3|gs|az|oss|swift|adls)(?:_streaming)?/")
_PARTS = re.compile(r"(\w+://)(?:[^/?#]*@)?([^/?#]+)([^?#]*)(\?)?")
# The masker leaves a hash or a UUID, but in an address that nobody has reviewed it may be a key.
_LIKE_A_KEY = re.compile(
    r"(?<=/)(?:[0-9a-f]{20,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){4}[0-9a-f]{8})(?=/|$)", re.I
)
# A cloud's libraries get their credentials there.
_METADATA_SERVICE = re.compile(r"169\.254\.|metadata\.google\.internal|\[fd00:ec2:")
_UPLOADS = re.compile(
    r"\s(?:-[a-zA-Z]*[dFTXI]|--(?:data|form|upload|json|request|head|post|spider))"
)


def entries(
    seen: Iterable[str], commands: Iterable[str], scripts: Iterable[str], ran: set[str]
) -> list[Entry]:
    """`seen` are those that a Python reported, and `ran` are the names of the programs that ran.

    A command's address counts as seen where it is given to a program that only fetches. Any other
    may be a citation or an upload.
    """
    sure, probable = {*seen}, set[str]()
    for line, is_fetched in _with_addresses(commands, ran):
        (sure if is_fetched else probable).update(_IN_COMMAND.findall(line))
    for line, is_fetched in _with_addresses(scripts, ran):
        probable.update(_IN_COMMAND.findall(line) if is_fetched else ())
    sights = dict.fromkeys(_folded(probable), Sight.INFERRED)
    sights |= dict.fromkeys(_folded(sure), Sight.SEEN)
    return [Entry(url, undeclared=sight) for url, sight in sorted(sights.items())]


def _with_addresses(commands: Iterable[str], ran: set[str]) -> Iterator[tuple[str, bool]]:
    for line in segments((*filter(_IN_COMMAND.search, commands),)):
        for name in map(name_of, programs([line])):
            is_download = name in ("curl", "wget", "aria2c") and not _UPLOADS.search(line)
            # GDAL cannot write over HTTP.
            is_read = GDAL.fullmatch(name) and not _OF_GDAL.search(line)
            yield line, name in ran and bool(is_download or is_read)


def cleaned(url: str) -> str:
    """Give an address as it may be stored, or an empty text if it is none of a source."""
    if url.startswith("/vsicurl?"):
        url = "".join(parse_qs(url.partition("?")[2]).get("url", ()))
    parts = _PARTS.search(_OF_GDAL.sub(r"/\1://", url))
    if not parts or _METADATA_SERVICE.match(parts[2]):
        return ""
    path = _LIKE_A_KEY.sub(MASK, parts[3])
    return (
        f"{parts[1]}{parts[2]}{path}?{MASK}" if parts[4] else parts[1] + parts[2] + path.rstrip("/")
    )


def _folded(urls: Iterable[str]) -> set[str]:
    kept = filter(None, map(cleaned, urls))
    # The host ends before the third slash.
    return {*folded(kept, lambda _, inside: len(inside) >= CROWD, range(3, 21))}
