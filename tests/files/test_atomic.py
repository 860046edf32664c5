"""A kill, a full disk or a second DVC loses nothing, and the next `dvc repro` mends the rest."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from projects import ENV, FRESH_RECORD, ROOT, Project

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files import atomic, trees
from dvc_iso_lineage.project.receipts import Shared
from dvc_iso_lineage.runs import report

# `train` gives other bytes each time, so a run that lost its receipt would look like an edit.
STAGES = {
    "dvc.yaml": """\
        stages:
          train:
            cmd: echo $LINEAGE_RUN_ID > model.txt
            deps: [data.txt]
            outs: [model.txt]
          tally:
            cmd: cat more.txt >> tally.txt
            deps: [more.txt]
            outs: [tally.txt: {persist: true}]
        """,
    "data.txt": "1\n",
    "more.txt": "1\n",
}


@pytest.fixture(scope="module")
def _trained(tmp_path_factory, _empty):
    root = shutil.copytree(_empty.root, tmp_path_factory.mktemp("trained") / "project")
    project = Project(root).write(STAGES)
    project.tool("init")
    project.dvc("repro")
    project.commit()
    return project


@pytest.fixture
def trained(_trained, tmp_path):
    return Project(shutil.copytree(_trained.root, tmp_path / "project"))


def with_fault(project, fault, at, *command, skip=0, **env):
    """Run a command, and give its result. See tests/faulty/sitecustomize.py."""
    note = project.root.parent / "fault"
    paths = filter(None, [str(ROOT / "tests/faulty"), ENV.get("PYTHONPATH")])
    env |= {"FAULT": fault, "FAULT_AT": at, "FAULT_SKIP": str(skip), "FAULT_NOTE": str(note)}
    env |= {"FAULT_ROOT": str(project.root.resolve()), "PYTHONPATH": os.pathsep.join(paths)}
    done = project.run(*command, status=None, **env)
    assert note.exists(), f"{at} never happened: {done.stdout}{done.stderr}"
    return done


def findings(project):
    return {(finding.code, finding.subject) for finding in api.check(folder=project.root).findings}


def assert_mended(project):
    assert ".tmp" not in project.git("status", "--porcelain", "--untracked-files=all")
    assert "dvc-iso-lineage:" not in project.dvc("repro").stderr
    project.commit()
    assert findings(project) == set()
    cited = {step.id: step.receipt for step in api.load(folder=project.root).steps}
    assert {each.basis for each in cited.values()} == {"measured"}
    assert cited["train"].id == project.read("model.txt").strip()


@pytest.mark.parametrize(
    "at",
    [
        "replace .dvc/tmp/lineage-receipts",
        "write dvc.lock",
        "replace metadata/receipts",
        "replace metadata/lineage.xml",
    ],
)
def test_a_kill_during_a_repro_is_mended_by_the_next(trained, at):
    trained.write({"data.txt": "2\n"})
    assert with_fault(trained, "kill", at, "dvc", "repro").returncode
    assert_mended(trained)


def test_a_kill_makes_no_edit_of_what_a_run_left_in_a_persistent_output(trained):
    trained.write({"more.txt": "2\n"})
    with_fault(trained, "kill", "replace .dvc/tmp/lineage-receipts", "dvc", "repro")
    assert_mended(trained)


def test_a_kill_does_not_hide_that_an_edit_was_committed(trained):
    trained.write({"model.txt": "edited\n"})
    with_fault(trained, "kill", "replace metadata/receipts", "dvc", "commit", "-f", "train")
    trained.dvc("repro")
    assert findings(trained) == {("unrecorded-change", "train")}


@pytest.mark.parametrize("at", ["replace metadata/receipts", "replace metadata/lineage.xml"])
def test_a_full_disk_is_reported_and_then_mended(trained, at):
    done = with_fault(trained.write({"data.txt": "2\n"}), "full", at, "dvc", "repro")
    assert "No space left on device" in done.stderr
    assert_mended(trained)


def test_a_killed_init_can_be_repeated(ran):
    with_fault(ran, "kill", "replace dvc.yaml", "dvc-iso-lineage", "init")
    assert ran.git("status", "--porcelain") == "?? metadata/"
    ran.tool("init")
    ran.dvc("repro")
    ran.commit()
    assert {code for code, _ in findings(ran)} == {"before-adoption"}


def test_a_project_that_takes_no_file_is_still_described_elsewhere(ran, tmp_path):
    command = "dvc-iso-lineage", "emit", "-o", tmp_path / "out.xml"
    done = with_fault(ran, "full", "replace metadata/history", *command)
    assert (done.returncode, "were not stored" in done.stderr) == (0, True)
    assert "scaled.txt" in (tmp_path / "out.xml").read_text()


def test_a_second_dvc_that_overtakes_our_stage_is_not_missed(trained):
    """DVC gives up its lock while our stage runs as a command, as it does to write a record."""
    trained.write({"data.txt": "2\n", "metadata/lineage.yaml": FRESH_RECORD})
    other = "echo 2 > more.txt && dvc repro -q tally && touch ../done"
    done = with_fault(trained, other, "replace metadata/lineage.xml", "dvc", "repro")
    assert (done.returncode, "Run `dvc repro` again" in done.stderr) == (0, True)
    assert (trained / "../done").exists()
    assert not trained.settled()
    assert_mended(trained)


def test_a_receipt_that_is_withdrawn_while_it_is_read_is_not_damaged(trained):
    class Overtaken(trees.Workspace):
        def list(self, folder):
            found = super().list(folder)
            Path(self.root, folder, found.files[0]).unlink()
            return found

    assert len(Shared(Overtaken(trained.root)).every()) == 1


def test_a_version_that_a_full_disk_cut_short_is_not_stated():
    records = report.parse(b"tool\tPython\t3.12.1\0tool\tnumpy\t2.1")
    assert report.pairs(records["tool"]) == [("Python", "3.12.1")]


def test_a_record_that_a_full_disk_cut_short_is_not_completed_by_the_next(folder):
    code = """\
        from resource import RLIM_INFINITY, RLIMIT_FSIZE, setrlimit
        from dvc_iso_lineage.runs.probe.sitecustomize import _append
        for room, record in ((99, "had\\ta"), (12, "had\\ttable.csv"), (99, "had\\tb")):
            setrlimit(RLIMIT_FSIZE, (room, RLIM_INFINITY))
            _append("report", record + "\\0")
        """
    folder.write({"report": "", "job.py": code}).run("python", "job.py")
    assert report.parse((folder / "report").read_bytes())["file"] == ["had\ta", "had\tb"]


def test_a_temporary_folder_that_takes_no_report_costs_no_receipt(trained):
    (trained / ".dvc/tmp/other").mkdir()
    trained.write({"data.txt": "2\n"})
    at, elsewhere = "write .*/lineage-report", str(trained / ".dvc/tmp/other")
    done = with_fault(trained, "full", at, "dvc", "repro", TMPDIR=elsewhere)
    assert "The files and libraries of train are not observed" in done.stderr
    assert "coverage" not in trained.receipts()[-1]
    assert_mended(trained)


def test_no_file_of_a_set_is_replaced_unless_all_fit(folder, monkeypatch):
    folder.write({"a": "old", "b": "old"})
    room = [None]

    def fsync(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(LineageError, match=r"b: cannot be written \(No space"):
        atomic.write_all({folder / "a": b"new", folder / "b": b"new"})
    assert {each.name: each.read_text() for each in folder.root.iterdir()} == dict.fromkeys(
        "ab", "old"
    )


def test_a_folder_that_is_mounted_apart_is_written_too(empty, monkeypatch):
    replace = os.replace

    def within_one_folder(source, target):
        if Path(source).parent != Path(target).parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, target)

    monkeypatch.setattr(os, "replace", within_one_folder)
    assert atomic.write(empty / "a", b"new")
    assert (empty.read("a"), [*empty.root.rglob("*.tmp")]) == ("new", [])
