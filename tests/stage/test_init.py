import pytest
import yaml
from projects import PIPELINE, ROOT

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


def test_init_gives_a_pasted_stage_the_frozen_form_where_it_stands(ran):
    naive = """\
  # Ours.
  iso:
    cmd: dvc-iso-lineage emit --dialect 19115-2  # for the archive
    deps: [dvc.lock]
    outs: [metadata/lineage.xml]
"""
    ran.edit("dvc.yaml", "stages:\n", f"stages:\n{naive}")
    ran.dvc("repro", DVC_ISO_LINEAGE="0")
    ran.tool("init")
    ran.dvc("repro")
    command = "dvc-iso-lineage emit --dialect 19115-2"
    first = next(iter(yaml.safe_load(ran.read("dvc.yaml"))["stages"].items()))
    assert first == ("iso", {"cmd": command, "deps": ["dvc.lock"], "frozen": True})
    assert "# Ours.\n  # for the archive\n" in ran.read("dvc.yaml")
    assert "gmi:LE_ProcessStep" in ran.read("metadata/lineage.xml")
    assert ran.settled()
    ran.commit()
    assert "metadata/lineage.xml" in ran.git("ls-files")
    assert {code for code, _ in ran.findings()} == {"before-adoption"}


def test_the_example_and_the_manual_show_what_init_writes(empty):
    example = (ROOT / "dvc.yaml.example").read_text()
    theirs, name, rest = example.partition("  lineage:\n")
    empty.write({"dvc.yaml": theirs, "readings.txt": "2\n1\n"}).tool("init")
    assert empty.read("dvc.yaml").split() == example.split()
    for page in ("README.md", "docs/stage.md"):
        assert f"```yaml\n{name}{rest}```" in (ROOT / page).read_text()


@pytest.mark.parametrize(
    "lock",
    [
        "schema: '2.0'\nstages:\n  a:\n    cmd: " + "echo  1" * 30 + "\n",
        "schema: '2.0'\r\nstages:\r\n    # Mine.\r\n    a:\r\n        cmd: echo",
        '{"schema": "2.0", "stages": {"a": {"cmd": "echo", "params": {"p.yaml": {"k": .nan}}}}}',
    ],
)
def test_only_our_entry_changes_in_the_lock(empty, lock):
    empty.write({"dvc.yaml": f"stages:\n  {STAGE}", "dvc.lock": lock.encode()}).tool("init")
    assert next(iter(yaml.safe_load(empty.read("dvc.lock"))["stages"])) == "lineage"
    empty.tool("init", "--remove")
    assert (empty / "dvc.lock").read_bytes() == lock.encode()


def test_remove_leaves_nothing_of_ours_staged(ran):
    ran.dvc("config", "core.autostage", "true")
    ran.commit()
    ran.tool("init")
    assert ran.git("diff", "--cached") == ""
    ran.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    assert "metadata/lineage.xml" in ran.git("diff", "--cached", "--name-only")
    ran.tool("init", "--remove")
    assert ran.git("diff", "--cached", "--name-only") == "dvc.lock"
    assert "lineage" not in ran.git("show", ":dvc.lock")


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
    assert len(ran.receipts()) == 3
    assert (ran / "metadata/lineage.xml").exists()
    assert ran.settled()


def test_a_dvc_without_the_plugin_gets_the_form_that_it_runs(ran):
    said = ran.init_for_dvc_alone().stderr
    assert all(each in said for each in ("never clean", "pipx inject", "uv tool", "conda"))
    ran.write({"params.yaml": "factor: 3\n"})
    for _ in range(2):
        ran.dvc("repro", DVC_ISO_LINEAGE="0")
    assert "factor = 3" in ran.read("metadata/lineage.xml")
    assert "Already wired" in ran.init_for_dvc_alone().stderr
    ran.tool("init")
    assert ran.dvc("status", "--json", DVC_ISO_LINEAGE="0").stdout.strip() == "{}"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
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
