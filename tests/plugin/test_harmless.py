"""DVC behaves as it did before the plugin and the stage were added."""

import re

import pytest
from projects import PIPELINE

OFF = {"DVC_ISO_LINEAGE": "0"}


def order(done):
    return re.findall(r"Running stage '(.*)'", done.stdout)


def test_a_python_without_dvc_loads_only_the_hook(folder):
    loaded = folder.run("python", "-c", "import sys; print(*sys.modules)").stdout.split()
    assert [name for name in loaded if "dvc" in name] == ["_dvc_iso_lineage_hook"]


def test_a_project_without_our_stage_is_left_alone(empty):
    script = "import sys; from dvc.repo import Repo; Repo().reproduce(); print(*sys.modules)"
    assert "msgspec" not in empty.write(PIPELINE).run("python", "-c", script).stdout
    assert not [*empty.root.glob("metadata"), *empty.root.glob(".dvc/tmp/lineage*")]


@pytest.mark.parametrize("before", [[], ["--force"]])
def test_a_repro_with_nothing_to_do_reads_nothing_of_ours(wired, before):
    script = "import sys; from dvc.repo import Repo; Repo().reproduce(); print(*sys.modules)"
    wired.dvc("repro", *before)
    assert "msgspec" not in wired.run("python", "-c", script).stdout


def test_force_skips_only_the_stage_that_does_nothing(wired, any_dvc):
    ours = "metadata/dvc.yaml:lineage"
    assert order(wired.dvc("repro", "--force")) == ["clean", "scale", "report", ours]
    wired.edit("dvc.yaml", "echo The lineage is up to date.", "echo Uploaded.")
    wired.dvc("repro")
    assert "\nUploaded." in wired.dvc("repro", "--force").stdout


def test_switched_off_it_gives_the_same_lock_and_a_true_xml(wired):
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    lock = wired.read("dvc.lock")
    wired.run(
        "sh", "-ec", "git checkout -q dvc.lock metadata; git clean -qf; rm -r .dvc/tmp .dvc/cache"
    )
    for _ in range(2):
        wired.dvc("repro", **OFF)
    assert wired.read("dvc.lock") == lock
    assert [each["basis"] for each in wired.receipts()[3:]] == ["observed"] * 2
    assert wired.settled()
    assert wired.verdict()["passed"]


def test_without_the_plugin_our_stage_may_run_before_any_other(empty):
    empty.write(PIPELINE).write({"metadata/lineage.yaml": "record: {keep_fresh: true}\n"}).tool(
        "init"
    )
    empty.dvc("repro", "lineage", **OFF)
    assert "has no step that has run yet" in empty.read("metadata/lineage.xml")
    empty.tool("validate", "metadata/lineage.xml")


def test_our_stage_runs_last_and_the_others_keep_their_order(empty, any_dvc):
    stages = "".join(f"  {name}: {{cmd: echo}}\n" for name in "zyx")
    empty.write({"dvc.yaml": f"stages:\n{stages}"}).tool("init")
    empty.add_stage("a: {cmd: echo}")
    assert order(empty.dvc("repro")) == [*"zyxa", "metadata/dvc.yaml:lineage"]
    assert empty.verdict()["summary"]["steps"] == 4


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["lineage"], {"scale", "report", "aside", "ours"}),
        (["--downstream", "scale"], {"scale", "report", "ours"}),
        (["--pipeline", "scale"], {"scale", "report"}),
        (["report"], {"scale", "report"}),
    ],
)
def test_a_target_runs_what_it_should(wired, arguments, expected):
    wired.add_stage("aside: {cmd: echo}").write({"params.yaml": "factor: 3\n"})
    ran = [
        name.replace("metadata/dvc.yaml:lineage", "ours")
        for name in order(wired.dvc("repro", *arguments))
    ]
    assert set(ran) == expected
    assert "ours" not in ran[:-1]


def test_a_dry_run_and_a_failure_leave_nothing_to_commit(wired, any_dvc):
    wired.write({"scale.sh": "exit 3\n"})
    wired.dvc("repro", "--dry")
    done = wired.dvc("repro", "--keep-going", status=255)
    assert order(done) == ["scale"]
    assert "dvc-iso-lineage:" not in done.stderr
    assert wired.git("status", "--porcelain", "metadata") == ""
    failed = wired.kept()[-1]
    assert (failed["stage"], failed["exit_status"]) == ("scale", 3)
    assert "which failed" in wired.tool("trace", "--run", failed["id"], status=None).stdout


def test_outputs_can_be_renamed_removed_or_missing(wired):
    wired.add_stage(
        "tile: {cmd: 'cp scaled.txt t-${factor}', deps: [scaled.txt], outs: ['t-${factor}']}"
    )
    wired.dvc("repro")
    wired.commit()
    wired.dvc("exp", "run", "--temp", "-S", "factor=5")
    clone = wired.clone().write({"metadata/lineage.yaml": "title: New\n"})
    clone.dvc("repro", "--allow-missing")
    assert "New was made" in clone.read("metadata/lineage.xml")
    wired.write({"dvc.yaml": wired.read("dvc.yaml").partition("  tile:")[0]})
    (wired / "t-2").unlink()
    wired.dvc("repro")
    assert wired.findings() == {("stale-lock-entry", "tile")}


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (
            "rm -r metadata/receipts; touch metadata/receipts",
            "metadata/receipts was not brought up",
        ),
        ("echo 'titel: x' > metadata/lineage.yaml", "the run of scale was not recorded: "),
    ],
)
def test_a_fault_of_ours_costs_one_line_and_stops_no_stage(wired, harm, said):
    wired.edit("scale.sh", "while", ': "${LINEAGE_RUN_ID?}"; while')
    wired.run("sh", "-ec", harm)
    [line] = wired.dvc("repro", "report").stderr.splitlines()
    assert said in line
    assert "report" in order(wired.dvc("repro", "-fs", "report"))


WRAP = "wrapping.wrap(dvc.repo.Repo)"


@pytest.mark.parametrize(
    ("move", "said"),
    [
        (f"f = run.cmd_run; del run.cmd_run; {WRAP}; run.cmd_run = f", "nothing is recorded"),
        (f"f = run.cmd_run; {WRAP}; run.cmd_run = f", "the run of scale was not recorded"),
    ],
    ids=["gone", "no longer called"],
)
def test_a_dvc_that_has_moved_what_we_wrap_goes_on(wired, move, said):
    script = (
        "import dvc.repo; from dvc.stage import run; from dvc_iso_lineage.plugin import wrapping"
    )
    script += f"; {move}; dvc.repo.Repo().reproduce('scale')"
    done = wired.write({"params.yaml": "factor: 3\n"}).run("python", "-c", script, **OFF)
    [line] = done.stderr.splitlines()
    assert said in line
    assert "factor: 3" in wired.read("dvc.lock")
    assert len(wired.kept()) == 3
