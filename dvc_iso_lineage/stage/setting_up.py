"""What our stage needs around it: files in metadata/, and the plugin in the user's DVC."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.paths import PathIndex, folder_of, join
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.text.language import listed

# --- What the stage needs in metadata/. `init` provides it, or else a pasted stage's first run.

# The new content of each file, or None for one that is to be deleted.
Plan = dict[str, bytes | None]

_CONFIG = b"""\
# Settings of dvc-iso-lineage. All are optional.

# The name of what the pipeline makes. It opens the lineage statement.
title:

# 19139 is accepted everywhere. 19115-2 and 19115-3 add structured outputs and parameters.
dialect: 19139

# Who runs the pipeline.
# processor:
#   organisation:
#   email:

# What DVC cannot know about a source: title, licence, doi, uuid or url.
# sources:
#   data/elevation.tif:
#     title:
#     licence:

# For a whole catalogue record, `dvc-iso-lineage record` lists the keys to add under `record`.
"""

# GitHub and GitLab fold these in a pull request.
_FOLDED = b"linguist-generated gitlab-generated"
_ATTRIBUTES = [
    b"/lineage*.xml eol=lf",
    b"/receipts/** " + _FOLDED,
    b"/history/** " + _FOLDED,
    b"/geodata/** " + _FOLDED,
]
# The lines of formats 1 and 2.
_FORMER_ATTRIBUTES = [
    b"/dvc.lock -merge",
    b"/lineage*.xml -merge eol=lf",
    b"/dvc.yaml merge=union",
    b"*.xml merge=dvc-iso-lineage",
    b"/dvc.lock merge=dvc-iso-lineage " + _FOLDED,
    b"/.digest* merge=dvc-iso-lineage " + _FOLDED,
    b"/dvc.yaml merge=union " + _FOLDED,
    b"/.anchor* " + _FOLDED,
]


def adding(project: Project, outputs: Iterable[str]) -> Plan:
    """Plan the files that stages with these outputs need."""
    root = project.root
    plan: Plan = {} if (root / layout.CONFIG).exists() else {layout.CONFIG: _CONFIG}
    lines = _attributes(root, _FORMER_ATTRIBUTES)
    plan[layout.ATTRIBUTES] = _joined(lines + [line for line in _ATTRIBUTES if line not in lines])
    return plan | unignoring(root, outputs)


def unignoring(root: Path, outputs: Iterable[str]) -> Plan:
    """DVC told Git to ignore the XML if it was ever a cached output."""
    plan: Plan = {}
    for output in outputs:
        ignore, line = join(folder_of(output), ".gitignore"), f"/{Path(output).name}".encode()
        if content := plan.get(ignore) or read(root / ignore):
            kept = (kept for kept in content.splitlines(True) if kept.strip() != line)
            plan[ignore] = b"".join(kept)
    return plan


def removing(project: Project) -> Plan:
    """Plan to delete what the last stage leaves unneeded. What was recorded or edited stays."""
    root = project.root
    empty = (name for name, locking in project.snapshot.history.items() if not locking.results)
    plan: Plan = dict.fromkeys(f"{layout.HISTORY}/{name}" for name in empty)
    plan[layout.ATTRIBUTES] = _joined(_attributes(root, _FORMER_ATTRIBUTES + _ATTRIBUTES))
    if (read(root / layout.CONFIG) or b"").replace(b"\r\n", b"\n") == _CONFIG:
        plan[layout.CONFIG] = None
    return plan


def _attributes(root: Path, unwanted: list[bytes]) -> list[bytes]:
    lines = (read(root / layout.ATTRIBUTES) or b"").splitlines()
    return [line for line in lines if line not in unwanted]


def _joined(lines: list[bytes]) -> bytes | None:
    return b"".join(line + b"\n" for line in lines) or None


def refuse_shared_folder(project: Project) -> None:
    """A stage that reads all of metadata/ would change it by its own receipt, and never settle."""
    snapshot = project.whole.snapshot
    stages = snapshot.definitions.values()
    paths = [(path, stage.id) for stage in stages for path in (*stage.deps, *stage.outs)]
    paths += [(tracked.path, tracked.file) for tracked in snapshot.tracked]
    if users := PathIndex(paths).holding(layout.FOLDER):
        raise LineageError(
            f"{users[0]} uses all of {layout.FOLDER}/, where the lineage is kept. "
            "Give it the files that it needs one by one, or another folder."
        )


def apply(root: Path, plan: Plan) -> list[str]:
    """Write all the files or none, and then delete the others. Give those that changed."""
    changes = {}
    for path, content in plan.items():
        old = read(root / path)
        if content not in (old, old and old.replace(b"\r\n", b"\n")):  # Git may have added CRs.
            changes[path] = content
    atomic.write_all({root / path: new for path, new in changes.items() if new is not None})
    for file in (root / path for path, new in changes.items() if new is None):
        file.unlink()
        if file.is_relative_to(root / layout.FOLDER) and not any(file.parent.iterdir()):
            file.parent.rmdir()
    return [*changes]


def read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def warn_of_ignored(project: Project, outputs: Iterable[str]) -> None:
    samples = (*outputs, f"{layout.RECEIPTS}/*.json", f"{layout.HISTORY}/*.json")
    with project.if_git_refuses("It was not checked whether Git ignores our files."):
        if ignored := git.ignored(project.root, samples):
            project.warn(
                f"Git ignores {listed(ignored)}, which must be committed. Edit .gitignore."
            )


# --- Ask the user's own `dvc` whether it has our plugin. It may be installed apart from us.

_WITHOUT_PLUGIN = """\
The `dvc` on PATH does not have our plugin, so the stage has the form that DVC alone runs. With it,
no run is measured, `dvc status` is never clean, the stage may run too early and need a second
`dvc repro`, and its entry in dvc.lock conflicts between branches.
To end that, install this package beside DVC, by the name, path or URL that you used for it, and
run init again:
  pip:      python -m pip install dvc-iso-lineage     (with the Python that runs DVC)
  pipx:     pipx inject dvc dvc-iso-lineage
  uv tool:  uv tool install dvc --with dvc-iso-lineage
  conda:    conda run -n DVC_ENV python -m pip install dvc-iso-lineage"""


def has_plugin(root: Path, pipelines: list[str]) -> bool:
    """Have DVC list the pipelines' stages, which also shows that it accepts their files."""
    dvc = [program] if (program := shutil.which("dvc")) else [sys.executable, "-m", "dvc"]
    # CI stops DVC's check for updates.
    env = {"DVC_NO_ANALYTICS": "1", "CI": "1", "DVC_ISO_LINEAGE": layout.ROLL_CALL}
    done = subprocess.run(
        [*dvc, "stage", "list", "--fail", "--name-only", "--", *pipelines],
        cwd=root,
        env={**os.environ, **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = " ".join(done.stderr.replace(layout.ROLL_CALL, "").split()).removeprefix("ERROR: ")
        raise LineageError(f"Nothing was changed, because DVC fails on this project: {said}")
    return layout.ROLL_CALL in done.stderr


def about_plugin(has_plugin: bool) -> str:
    if not has_plugin:
        return _WITHOUT_PLUGIN
    if os.environ.get("DVC_ISO_LINEAGE") == "0":
        return "The `dvc` on PATH has our plugin, but DVC_ISO_LINEAGE=0 turns it off."
    return "The `dvc` on PATH has our plugin, so it measures every run."
