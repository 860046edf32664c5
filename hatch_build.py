"""Bundle the ISO schemas, which are not ours to commit. See schemas/NOTICE.md."""

import hashlib
import shutil
import tomllib
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SCHEMAS = Path(__file__).parent / "schemas"
XSD = SCHEMAS / "xsd"
MANIFEST = tomllib.loads((SCHEMAS / "manifest.toml").read_text(encoding="utf-8"))


def unverified() -> list[str]:
    """Name each schema that is absent, altered or not in the manifest."""
    found = {
        path.relative_to(XSD).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in XSD.rglob("*.xsd")
    }
    return sorted({name for name, _ in found.items() ^ MANIFEST["sha256"].items()})


def copy_schemas() -> None:
    shutil.rmtree(XSD, ignore_errors=True)
    for origin in MANIFEST["origin"]:
        for file in distribution(origin["package"]).files or ():
            if file.suffix == ".xsd" and file.is_relative_to(origin["from"]):
                target = XSD / origin["to"] / file.relative_to(origin["from"])
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file.locate(), target)


class BundleSchemas(BuildHookInterface):
    def dependencies(self) -> list[str]:
        pins = {f"{origin['package']}=={origin['version']}" for origin in MANIFEST["origin"]}
        return sorted(pins) if unverified() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if unverified():
            copy_schemas()
        if wrong := unverified():
            raise RuntimeError(f"These do not match schemas/manifest.toml: {', '.join(wrong)}")
        # An editable install reads schemas/ where it is.
        if self.target_name == "wheel" and version != "editable":
            build_data["force_include"][str(SCHEMAS)] = "dvc_iso_lineage/schemas"
