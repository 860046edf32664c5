"""Run the user's own `dvc`, which has the plug-ins for their remotes and may lack ours."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model import layout

_HOW_TO_ADD = """Install this package beside DVC, by the name, path or URL that you used for it:
  pip:      python -m pip install dvc-iso-lineage     (with the Python that runs DVC)
  pipx:     pipx inject dvc dvc-iso-lineage
  uv tool:  uv tool install dvc --with dvc-iso-lineage
  conda:    conda run -n DVC_ENV python -m pip install dvc-iso-lineage"""


def reproduce(folder: Path, *arguments: str) -> bool:
    """Reproduce single stages, and say whether the plugin answered."""
    dvc = [found] if (found := shutil.which("dvc")) else [sys.executable, "-m", "dvc"]
    # CI stops DVC's check for updates.
    env = {"DVC_NO_ANALYTICS": "1", "CI": "1", "DVC_ISO_LINEAGE": layout.ROLL_CALL}
    done = subprocess.run(
        [*dvc, "repro", "--single-item", *arguments],
        cwd=folder,
        env={**os.environ, **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        lines = (line for line in done.stderr.splitlines() if layout.ROLL_CALL not in line)
        said = " ".join(" ".join(lines).split()).removeprefix("ERROR: ")
        raise LineageError(f"Nothing was changed, because DVC fails on this project: {said}")
    return layout.ROLL_CALL in done.stderr


def about_plugin(has_plugin: bool) -> str:
    if not has_plugin:
        return (
            "The `dvc` on PATH does not have our plugin. It will not measure your runs, and may "
            f"need a second `dvc repro` to write the lineage last.\n{_HOW_TO_ADD}"
        )
    if os.environ.get("DVC_ISO_LINEAGE") == "0":
        return "The `dvc` on PATH has our plugin, but DVC_ISO_LINEAGE=0 turns it off."
    return "The `dvc` on PATH has our plugin, so it measures every run."
