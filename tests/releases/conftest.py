import shutil

import pytest
from projects import FRESH_RECORD, Project

from dvc_iso_lineage import api

CONFIG = FRESH_RECORD.replace(
    "keep_fresh: true",
    """keep_fresh: true, licence: MIT, period: {start: 2020, end: 2021},
       targets: [report.json, tiles], uri: 'https://doi.org/10.5555/sums'""",
)
TILES = """\
    tile:
      cmd: mkdir -p tiles/é && cp scaled.txt "tiles/é/a b" && echo one > tiles/one
      deps: [scaled.txt]
      outs: [tiles]
    """


@pytest.fixture(scope="session")
def _released(tmp_path_factory, _wired):
    """A project with two editions, beside their bags, a key and the file that trusts it."""
    top = tmp_path_factory.mktemp("released")
    project = Project(shutil.copytree(_wired.root, top / "project", symlinks=True))
    project.edit("dvc.yaml", "[report.json]", "[{report.json: {cache: false}}]")
    project.edit(".gitignore", "/report.json\n", "")
    project.add_stage(TILES).write({"metadata/lineage.yaml": CONFIG})
    project.sh("ssh-keygen -q -t ed25519 -N '' -f ../key; dvc repro -f").commit()
    (top / "signers").write_text(f"data@example.org {(top / 'key.pub').read_text()}")
    api.release("1", top / "1", sign=top / "key", folder=project.root)
    project.commit()
    project.git("tag", "first")
    project.write({"params.yaml": "factor: 3\n"}).sh("dvc repro").commit()
    said = {"reason": "Probe <drift>", "approved_by": "Quality board"}
    api.release("2", top / "2", sign=top / "key", with_sources=True, folder=project.root, **said)
    project.commit()
    return top


@pytest.fixture
def released(_released, tmp_path):
    return Project(shutil.copytree(_released, tmp_path / "top", symlinks=True) / "project")


@pytest.fixture
def bag(_released, tmp_path):
    """The second edition, with the key and the file of signers beside it, and no project."""
    for name in ("signers", "key", "key.pub"):
        shutil.copy(_released / name, tmp_path)
    return Project(shutil.copytree(_released / "2", tmp_path / "bag"))
