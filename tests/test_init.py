import shutil

import pytest
import yaml
from projects import ENV, PIPELINE, ROOT

STAGE = "a:\n    cmd: echo 1 > a.txt\n    outs: [a.txt]"


def test_the_first_repro_writes_the_xml_and_then_nothing_changes(wired):
    assert "[3] report: sh report.sh" in wired.read("metadata/lineage.xml")
    assert wired.settled()
    assert "Already wired" in wired.tool("init").stderr
    wired.dvc("repro")
    assert wired.git("status", "--porcelain") == ""


def test_every_clone_gives_the_committed_bytes(wired):
    emitted = wired.clone().tool("emit", "-o", "-", TZ="Asia/Tokyo", PYTHONHASHSEED="7").stdout
    assert emitted == wired.read("metadata/lineage.xml")


@pytest.mark.parametrize("command", [["repro"], ["repro", "lineage"], ["exp", "run"]])
def test_the_xml_follows_a_parameter(wired, command):
    wired.write({"params.yaml": "factor: 3\n"})
    wired.dvc(*command)
    assert "factor = 3" in wired.read("metadata/lineage.xml")
    assert wired.settled()
    assert wired.verdict("--strict")["passed"]


def test_an_experiment_run_elsewhere_brings_its_receipts(wired):
    wired.dvc("exp", "run", "--temp", "-n", "five", "-S", "factor=5")
    assert "factor = 2" in wired.read("metadata/lineage.xml")
    wired.dvc("exp", "apply", "five")
    assert "factor = 5" in wired.read("metadata/lineage.xml")
    assert wired.findings() == set()


def test_a_failed_run_keeps_the_last_good_xml(wired):
    before = wired.read("metadata/lineage.xml")
    wired.write({"metadata/lineage.yaml": "titel: x\n"})
    assert "Did you mean `title`?" in wired.dvc("repro", status=255).stderr
    assert wired.read("metadata/lineage.xml") == before


def test_the_naive_stage_works_and_is_converted(ran):
    naive = """\
  # Ours.
  iso:
    cmd: dvc-iso-lineage emit --dialect 19115-2  # for the archive
    deps: [dvc.lock]
    outs: [metadata/lineage.xml]
"""
    ran.write({"dvc.yaml": ran.read("dvc.yaml") + naive})
    assert ran.dvc("repro").stderr.count("dvc-iso-lineage init") == 1
    assert [step["id"] for step in ran.graph()["steps"]] == ["clean", "scale", "report"]
    ran.tool("init")
    ran.dvc("repro")
    assert "iso" not in yaml.safe_load(ran.read("dvc.yaml"))["stages"]
    assert "# Ours." in ran.read("dvc.yaml")
    assert "# for the archive" in ran.read("dvc.yaml")
    assert "gmi:LE_ProcessStep" in ran.read("metadata/lineage.xml")
    assert ran.settled()
    ran.commit()
    assert "metadata/lineage.xml" in ran.git("ls-files")
    assert {code for code, _ in ran.findings()} == {"before-adoption"}


def test_the_example_file_is_what_init_writes_and_runs(empty):
    parts = (ROOT / "dvc.yaml.example").read_text().split("\n---\n")
    example, ours = map(yaml.safe_load, parts)
    theirs = {"stages": {k: v for k, v in example["stages"].items() if k != "lineage"}}
    empty.write({"dvc.yaml": yaml.safe_dump(theirs), "readings.txt": "2\n1\n"}).tool("init")
    assert yaml.safe_load(empty.read("dvc.yaml")) == example
    assert yaml.safe_load(empty.read("metadata/dvc.yaml")) == ours
    empty.write(dict(zip(["dvc.yaml", "metadata/dvc.yaml"], parts, strict=True))).dvc("repro")
    empty.tool("validate", "metadata/lineage.xml")
    assert empty.settled()


@pytest.mark.parametrize(
    "text",
    [
        f"stages:\n  {STAGE}",
        f"\ufeff# Mine.\nstages:\n  {STAGE}\n".replace("\n", "\r\n"),
        f"stages:\n  {STAGE}\n\n# Shown in reports.\nmetrics: [a.txt]\n",
        f"stages:\n  {STAGE}\n...\n",
        "stages:\n     a:\n          outs: [a.txt]\n          cmd: |\n            echo é > a.txt",
        '{"stages": {"a": {"cmd": "echo 1 > a.txt", "outs": ["a.txt"]}}}',
    ],
)
def test_init_only_adds_to_the_users_text(empty, text):
    empty.write({"dvc.yaml": text.encode()}).tool("init")
    edited = (empty / "dvc.yaml").read_bytes().decode()
    remaining = iter(edited)
    assert all(character in remaining for character in text)
    assert edited.count("\r\n") in (0, edited.count("\n"))
    assert set(yaml.safe_load(edited)["stages"]) == {"a", "lineage"}
    empty.tool("init", "--remove")
    assert (empty / "dvc.yaml").read_bytes().decode().rstrip("\n") == text.rstrip("\n")


def test_remove_restores_the_users_files_and_keeps_what_was_recorded(ran):
    before = ran.git("rev-parse", "HEAD")
    assert "plugin" in ran.tool("init").stderr
    ran.dvc("repro", "-f")
    ran.commit()
    ran.tool("init", "--remove")
    assert ran.git("diff", before, "--", "dvc.yaml", "dvc.lock") == ""
    assert ran.git("config", "--get-regexp", "^merge", status=1) == ""
    assert len(ran.receipts()) == 3
    assert (ran / "metadata/lineage.xml").exists()
    assert not (ran / "metadata/dvc.yaml").exists()
    assert ran.settled()


def test_init_says_how_to_add_a_plugin_that_dvc_lacks(ran, tmp_path):
    dvc = shutil.which("dvc", path=ENV["PATH"])
    ran.write({"../bin/dvc": f'#!/bin/sh\nDVC_ISO_LINEAGE=0 exec {dvc} "$@"\n'})
    (tmp_path / "bin/dvc").chmod(0o755)
    said = ran.tool("init", PATH=f"{tmp_path / 'bin'}:{ENV['PATH']}").stderr
    assert all(each in said for each in ("pip install", "pipx inject", "uv tool", "conda"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"metadata/dvc.yaml": "stages: {}\n"}, "metadata/dvc.yaml: was not written by"),
        ({"metadata/lineage.xml": "<mine/>"}, "metadata/lineage.xml: was not written by"),
        ({"dvc.yaml": "stages:\n  lineage: {cmd: make}\n"}, "a stage of yours named `lineage`"),
        ({"dvc.yaml": "stages:\n  a: {cmd: make, deps: [metadata]}\n"}, "uses all of metadata/"),
        (
            {"dvc.yaml": "stages:\n  a: {cmd: x, colour: red}\n"},
            "DVC fails",
        ),
    ],
)
def test_a_refused_init_changes_nothing(empty, files, cause):
    empty.write(PIPELINE).write(files).commit()
    assert cause in empty.tool("init", status=2).stderr
    assert empty.git("status", "--porcelain") == ""


def test_init_keeps_the_users_config(ran):
    ran.write({"metadata/lineage.yaml": "title: Mine  # and a comment\n"}).tool("init")
    assert ran.read("metadata/lineage.yaml") == "title: Mine  # and a comment\n"


def test_each_pipeline_of_a_monorepo_is_wired_alone(empty):
    def pipeline(deps):
        return f"stages:\n  make:\n    cmd: date > out.txt\n    deps: {deps}\n    outs: [out.txt]\n"

    empty.write({"base/dvc.yaml": pipeline([]), "other/dvc.yaml": pipeline([])})
    empty.write({"maps/dvc.yaml": pipeline(["../base/out.txt"])})
    assert "base/dvc.yaml, maps/dvc.yaml and other/dvc.yaml" in empty.tool("init", status=2).stderr
    empty.tool("init", cwd="maps")
    empty.dvc("repro", cwd="maps")
    assert not (empty / "other/out.txt").exists()
    first = empty.read("metadata/lineage.xml")
    assert "base/dvc.yaml:make" in first
    empty.tool("init", "other/dvc.yaml")
    empty.dvc("repro", cwd="other")
    assert "other/dvc.yaml:make" in empty.read("metadata/lineage-other.xml")
    assert empty.read("metadata/lineage.xml") == first
    assert empty.settled()
    empty.tool("init", "--remove", "other/dvc.yaml")
    assert empty.read("other/dvc.yaml") == pipeline([])
    empty.dvc("repro", cwd="maps")
    assert empty.read("metadata/lineage.xml") == first
    assert empty.settled()
    assert empty.findings() == set()


def test_a_stage_that_uses_the_xml_runs_after_it(wired):
    upload = "  upload:\n    cmd: cp metadata/lineage.xml sent.xml\n    outs: [sent.xml]\n"
    wired.write({"dvc.yaml": f"{wired.read('dvc.yaml')}{upload}    deps: [metadata/lineage.xml]\n"})
    wired.dvc("repro")
    assert "Left out, as they use the lineage: upload" in wired.dvc("repro").stderr
    assert wired.settled()
    assert wired.read("sent.xml") == wired.read("metadata/lineage.xml")


def test_two_branches_merge_with_no_conflict_in_receipts(wired):
    wired.git("switch", "-qc", "other")
    wired.add_stage("summary: {cmd: wc -c clean.txt > sum.txt, deps: [clean.txt], outs: [sum.txt]}")
    wired.dvc("repro", "-s", "summary")
    wired.dvc("repro")
    wired.commit()
    wired.git("switch", "-q", "main")
    wired.write({"params.yaml": "factor: 4\n"}).dvc("repro")
    wired.commit()
    wired.git("merge", "other", status=None)
    conflicts = set(wired.git("diff", "--name-only", "--diff-filter=U").split())
    assert conflicts <= {"metadata/dvc.lock", "metadata/lineage.xml"}
    wired.dvc("repro")
    assert len(wired.receipts()) == 6
    assert wired.findings() == set()
