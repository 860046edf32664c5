"""Every run gets a receipt, and so does what the lock hides."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from projects import ENV

from dvc_iso_lineage.runs import report

DIGEST = "example/gdal@sha256:" + "ab" * 32


def receipt_of(project, stage):
    return next(step["receipt"] for step in project.graph()["steps"] if step["id"] == stage)


def changes(project, stage):
    found = receipt_of(project, stage).get("changes", [])
    return [(each["kind"], each.get("path")) for each in found]


def test_a_run_is_measured_as_it_is(wired, any_dvc):
    script = """\
        import os, pyproj
        print(os.environ["LINEAGE_RUN_ID"], os.environ["LINEAGE_CODE_VERSION"])
        """
    wired.add_stage("make: {cmd: python make.py > id.txt, deps: [make.py], outs: [id.txt]}")
    config = "require: {stages: [make], container: true, commit: true}\n"
    commit = wired.write({"make.py": script, "metadata/lineage.yaml": config}).commit()
    wired.dvc("repro", LINEAGE_CONTAINER=DIGEST)
    receipt = receipt_of(wired, "make")
    assert wired.read("id.txt").split() == [receipt["id"], commit]
    assert (receipt["basis"], receipt["exit_status"], receipt["container"]) == (
        "measured",
        0,
        DIGEST,
    )
    assert receipt["started"] < receipt["time"]
    assert receipt["tools"]["DVC"] == wired.dvc("--version").stdout.strip()
    assert "PROJ (pyproj)" in receipt["tools"]
    assert set(receipt_of(wired, "clean")["tools"]) == {"DVC"}
    assert wired.settled()
    assert wired.verdict("--strict")["passed"]


@pytest.mark.parametrize(
    "command",
    [
        "dvc repro scale",
        "mkdir sub; cd sub; dvc repro -s ../dvc.yaml:scale",
        "dvc exp run",
        "python -c 'from dvc.repo import Repo; Repo().reproduce()'",
    ],
)
def test_every_way_to_run_a_stage_is_measured(wired, any_dvc, command):
    wired.write({"params.yaml": "factor: 3\n"}).run("sh", "-ec", command)
    receipt = receipt_of(wired, "scale")
    assert (receipt["basis"], receipt["params"]) == ("measured", {"params.yaml": {"factor": 3}})


@pytest.mark.parametrize("how", ["--temp", "--temp scale", "--queue"])
def test_an_experiment_elsewhere_brings_its_receipts(wired, any_dvc, how):
    wired.dvc("exp", "run", "-n", "five", "-S", "factor=5", *how.split())
    if how == "--queue":
        wired.dvc("exp", "run", "--run-all")
    assert wired.git("status", "--porcelain") == ""
    wired.dvc("exp", "apply", "five")
    receipt = receipt_of(wired, "scale")
    assert (receipt["basis"], receipt["params"]) == ("measured", {"params.yaml": {"factor": 5}})
    assert wired.findings() == ({("stale-input", "report")} if "scale" in how else set())


def test_a_stage_that_is_added_and_run_at_once_is_measured(wired):
    wired.dvc("stage", "add", "--run", "-n", "new", "-o", "new.txt", "echo 1 > new.txt")
    assert receipt_of(wired, "new")["basis"] == "measured"


def test_values_that_yaml_respells_still_find_their_receipt(wired):
    values = "a: '1'\nc: [1e-06, .nan, NO, 0755]\nd: {1: é}\n"
    wired.add_stage("odd: {cmd: echo, params: [{odd.yaml: }]}").write({"odd.yaml": values})
    wired.dvc("repro")
    assert receipt_of(wired, "odd")["basis"] == "measured"


def test_a_rerun_that_supplies_a_required_pin_is_the_one_cited(wired):
    wired.write({"metadata/lineage.yaml": "require: {stages: [clean], container: true}\n"})
    wired.dvc("repro")
    assert wired.findings() == {("unpinned", "clean")}
    wired.dvc("repro", "-f", LINEAGE_CONTAINER=DIGEST)
    assert wired.findings() == set()


def test_the_config_names_further_tools(wired):
    wired.write({"tools/mapper": '#!/bin/sh\n[ "$1" = -V ] && echo Mapper 4.5.6; true\n'})
    (wired / "tools/mapper").chmod(0o755)
    config = "tools: {programs: [tools/mapper -V, git], libraries: [click, absent]}\n"
    wired.add_stage("s: {cmd: 'timeout 9 tools/mapper; python -c \"import click\"'}")
    wired.write({"metadata/lineage.yaml": config}).dvc("repro")
    tools = receipt_of(wired, "s")["tools"]
    assert (tools["mapper"], set(tools)) == ("4.5.6", {"DVC", "Python", "click", "mapper"})


def test_an_entry_locked_without_a_run_is_recorded(wired, any_dvc):
    wired.dvc("commit", "-f")
    assert wired.git("status", "--porcelain") == ""
    wired.write({"params.yaml": "factor: 3\n", "scaled.txt": "edited\n"}).dvc(
        "commit", "-f", "scale"
    )
    assert receipt_of(wired, "scale")["basis"] == "locked"
    assert changes(wired, "scale") == [
        ("command", None),
        ("params", "params.yaml"),
        ("out", "scaled.txt"),
    ]
    wired.dvc("freeze", "clean")
    wired.write({"raw.txt": "9\n"}).dvc("repro", "-f", "clean")
    assert receipt_of(wired, "clean")["basis"] == "locked"
    assert changes(wired, "clean") == [("dep", "raw.txt")]
    assert (
        wired.xml().xpath("count(//*[starts-with(@id, 'step-clean')]/*[local-name() = 'dateTime'])")
        == 0
    )


@pytest.mark.parametrize("force", [[], ["-f"]])
def test_what_changed_during_a_run_is_recorded(wired, any_dvc, force):
    wired.add_stage("""\
        s:
          cmd:
            - 'echo late >> in; echo "k: 2" > p.yaml; date >> d/a'
            - mkdir src/__pycache__; date > src/__pycache__/a.pyc
          deps: [in, src, d]
          params: [{p.yaml: [k]}]""")
    wired.write({"in": "1\n", "p.yaml": "k: 1\n", "src/a.py": "", "d/a": "1\n"}).dvc(
        "repro", *force
    )
    assert sorted(changes(wired, "s")) == [("dep", "d"), ("dep", "in"), ("params", "p.yaml")]


def test_an_edit_between_runs_of_a_growing_output_is_recorded(wired, any_dvc):
    wired.add_stage(
        "grow: {cmd: cat raw.txt >> all, deps: [raw.txt], outs: [{all: {persist: true}}]}"
    )
    for edit, expected in (("", []), ("", []), ("echo invented >> all;", [("out", "all")])):
        wired.sh(f"{edit} echo 1 >> raw.txt; dvc repro grow")
        assert changes(wired, "grow") == expected


def test_the_directory_around_a_file_that_was_read_is_recorded(wired):
    wired.add_stage("tiles: {cmd: 'mkdir -p t/sub; date | tee t/a t/b > t/sub/c', outs: [t]}")
    wired.add_stage("pick: {cmd: cat t/a, deps: [t/a, t/sub]}").dvc("repro")
    made, read = (receipt_of(wired, stage) for stage in ("tiles", "pick"))
    parts = [{"path": each["path"][2:], "hash": each["hash"]} for each in read["deps"]]
    assert made["directories"] == read["directories"] == [made["outs"][0] | {"files": parts}]


@pytest.mark.parametrize("apart", ["", "env -u LINEAGE_TOOLS_FILE "])
def test_a_wrapped_command_has_one_receipt(wired, apart):
    """Without that variable, the wrapper is as cut off from the plugin as in a container."""
    wrapper = f"{apart}dvc-iso-lineage run --container {DIGEST} --"
    wired.add_stage(f"s: {{cmd: '{wrapper} printenv LINEAGE_RUN_ID > id', outs: [id]}}").dvc(
        "repro"
    )
    [receipt] = [receipt for receipt in wired.receipts() if receipt["stage"] == "s"]
    assert (receipt["id"], receipt["container"]) == (wired.read("id").strip(), DIGEST)
    assert "Python" not in receipt["tools"]
    assert len(wired.kept()) == 4


def other_pythons():
    """Find the other Pythons that this machine has, as far back as 2.7."""
    names = (shutil.which(name, path=os.defpath) for name in ("python2", "python3"))
    return [
        *filter(None, names),
        *map(str, Path.home().glob(".pyenv/versions/[23].[67].*/bin/python")),
    ]


def test_the_probe_is_harmless_in_any_python(wired):
    script = """\
        import multiprocessing, os, sys
        if __name__ == "__main__":
            pool = multiprocessing.Pool(2)
            print([sys.path, pool.map(abs, [-1]), hasattr(sys, "mine"), os.getenv("PYTHONPATH")])
            pool.terminate()
        """
    pythons = [sys.executable, *other_pythons()]
    runs = (f"{python} -W error::SyntaxWarning a.py >> out 2>> out" for python in pythons)
    command = "; ".join(["rm -f out", *runs])
    wired.write({"a.py": script, "lib/sitecustomize.py": "import sys; sys.mine = 1"})
    wired.add_stage(f"s: {{cmd: '{command}', outs: [out]}}")
    for env in ({}, {"PYTHONPATH": str(wired / "lib")}):
        alone = wired.run("sh", "-c", f"{command}; cat out", **env).stdout
        wired.dvc("repro", "-fs", "s", **env)
        assert wired.read("out") == alone
    versions = {subprocess.getoutput(f"{python} -V").split()[1] for python in pythons}
    assert set(receipt_of(wired, "s")["tools"]["Python"].split(" and ")) == versions


@pytest.mark.parametrize(
    ("command", "is_set"),
    [
        ("/other/bin/python3.8 a.py > out", True),
        ("mkdir -p d && /other/bin/python -u -m a", True),
        (f"{sys.executable} a.py", False),
        ("sh go.sh", False),
        ("make", False),
        ("uv run /other/bin/python a.py", False),
        ("/other/bin/python a.py && sh go.sh", False),
        ("/other/bin/python a.py $(sh go.sh)", False),
        ("/other/bin/python -u -I a.py", False),
        ("PYTHONPATH=lib /other/bin/python a.py", False),
    ],
)
def test_pythonpath_is_set_only_for_a_python_that_lacks_our_hook(command, is_set):
    assert bool(report.python_path({}, (command,), Path())) == is_set


def test_a_script_keeps_its_default_pythonpath(wired):
    script = 'export PYTHONPATH="${PYTHONPATH:-lib}"; python -c "import mine, pyproj"'
    wired.write({"go.sh": script, "lib/mine.py": ""}).add_stage("s: {cmd: sh go.sh}").dvc("repro")
    assert "pyproj" in receipt_of(wired, "s")["tools"]


def test_code_that_changes_between_two_stages_is_noticed(wired):
    steps = {"a": "echo", "b": "echo '#' >> scale.sh", "c": "git commit -qam b", "d": "echo d"}
    for name, command in steps.items():
        wired.add_stage(f"{name}: {{cmd: {json.dumps(command)}}}")
    first = wired.commit()
    wired.dvc("repro", "-s", *steps)
    found = [(each["commit"] == first, each["uncommitted"]) for each in wired.kept()[3:]]
    assert found == [(True, False), (True, False), (True, True), (False, False)]


def test_a_command_that_sets_pythonpath_gets_what_it_set(wired):
    code = "import os, pyproj; print(os.environ['PYTHONPATH'])"
    stage = {"cmd": f'PYTHONPATH=$PYTHONPATH:src python -c "{code}" > out', "outs": ["out"]}
    wired.add_stage(f"s: {json.dumps(stage)}").dvc("repro")
    assert wired.read("out") == f"{ENV.get('PYTHONPATH', '')}:src\n"
    assert "pyproj" in receipt_of(wired, "s")["tools"]
