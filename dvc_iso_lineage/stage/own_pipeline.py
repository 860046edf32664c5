"""metadata/dvc.yaml, which holds our stages, and the two small files that each of them has."""

from pathlib import Path
from typing import Any

import msgspec
import yaml

from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.snapshot import Wiring, digest
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import wired_lineage

MARK = "# Written by dvc-iso-lineage"

# Neither text ends in a newline, so Git's line endings cannot change their hashes.
_ANCHOR_TEXT = b"DVC orders the lineage stages by this file."
_DIGEST_TEXT = MARK + ". Digest of the lineage: {}"
# A colleague who has only DVC must still be able to run the pipeline, and to keep an experiment.
# This runs only after a failure, and in a shell of its own, as DVC uses the user's.
_IF_NOT_INSTALLED = (
    "sh -c '! command -v dvc-iso-lineage >/dev/null && echo The lineage was not updated.'"
)


def anchor(name: str) -> str:
    """Give the file that our stage in the user's pipeline depends on. It never changes."""
    return layout.ANCHOR + name.removeprefix("lineage")


def digest_file(name: str) -> str:
    """Give the file that makes DVC rerun our stage when the lineage changes and the lock does not.

    It stands in for the receipts, dvc.yaml and the .dvc files. DVC forbids the last two as
    dependencies, and the receipts of all pipelines share one folder.
    """
    return layout.DIGEST + name.removeprefix("lineage")


def files(root: Path, wirings: dict[str, Wiring]) -> dict[str, bytes]:
    """Give the pipeline, and those of its small files that are not there yet."""
    small = {anchor(name): _ANCHOR_TEXT for name in wirings}
    small |= {digest_file(name): _DIGEST_TEXT.format("unknown").encode() for name in wirings}
    stages = {name: _stage(name, wiring) for name, wiring in sorted(wirings.items())}
    text = yaml.safe_dump({"stages": stages}, sort_keys=False, allow_unicode=True, width=2**16)
    absent = {path: content for path, content in small.items() if not (root / path).exists()}
    return absent | {layout.PIPELINE: f"{MARK}. Do not edit.\n{text}".encode()}


def _stage(name: str, wiring: Wiring) -> dict[str, Any]:
    deps = [layout.lock_of(wiring.pipeline), layout.CONFIG, digest_file(name)]
    outs = _literal([wiring.output, anchor(name)])
    return {
        "wdir": "..",
        "cmd": f"{layout.AS_STAGE} {name} || {_IF_NOT_INSTALLED}",
        "deps": _literal(deps),
        # `persist` stops DVC from deleting the last good XML before a run that then fails.
        "outs": [{path: {"cache": False, "persist": True}} for path in outs],
        "meta": _literal(msgspec.to_builtins(wiring)),
    }


def _literal(value: Any) -> Any:
    """Keep DVC from expanding a ${...} in a path."""
    if isinstance(value, dict):
        return {key: _literal(item) for key, item in value.items()}
    return value.replace("${", r"\${") if isinstance(value, str) else [*map(_literal, value)]


def write_digests(project: Project) -> list[str]:
    """Bring each stage's digest up to date, and give the files that hold them."""
    needed = {path for stage in project.snapshot.own for path in stage.deps}
    wirings = {
        digest_file(n): each
        for n, each in project.snapshot.wirings.items()
        if digest_file(n) in needed
    }
    for path, wiring in wirings.items():
        found = digest(msgspec.to_builtins(project.followed(wired_lineage(project, wiring))))
        atomic.write(project.root / path, _DIGEST_TEXT.format(found[:32]).encode())
    return [*wirings]


def outdate_digests(root: Path) -> None:
    """Make DVC run our stages, which then work out the digests."""
    for file in root.glob(f"{layout.DIGEST}*"):
        atomic.write(file, _DIGEST_TEXT.format("unknown").encode())
