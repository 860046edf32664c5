"""The way from a file or a run back to its sources."""

from msgspec import Struct

from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.lineage import Source, Step


class Branch(Struct, frozen=True):
    """A node of the tree: a file or a step. Its children follow it, one level deeper."""

    depth: int
    entry: Entry | None = None
    step: Step | None = None
    source: Source | None = None
    findings: tuple[Finding, ...] = ()
    # Whether the trail stops here, at a break.
    stops: bool = False
    # A step that is shown in full further up.
    repeated: bool = False


class Trace(Struct, frozen=True):
    branches: tuple[Branch, ...]
    # One sentence for a verifier.
    conclusion: str
    # Whether every break on the way, if there is one, was disclosed.
    accounted_for: bool
