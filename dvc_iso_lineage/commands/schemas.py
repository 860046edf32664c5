"""Find the bundled schemas, so that other tools can use them."""

from pathlib import Path

from dvc_iso_lineage.model.profile import PROFILES
from dvc_iso_lineage.validation import (
    bundle,
    profiles,
)


def schema_paths() -> dict[str, Path]:
    """Give the bundled file of each edition and profile, for other tools to run."""
    editions = {name: bundle.path(name) for name in bundle.EDITIONS}
    config = {"config": bundle.SCHEMAS / "lineage.schema.json"}
    return editions | {name: profiles.path(name) for name in PROFILES} | config
