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


def test_switched_off_it_gives_the_same_lock_and_a_true_xml(wired):
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    lock = wired.read("dvc.lock")
    wired.run(
        "sh", "-ec", "git checkout -q dvc.lock metadata; git clean -qf; rm -r .dvc/tmp .dvc/cache"
    )
    wired.dvc("repro", **OFF)
    assert wired.read("dvc.lock") == lock
    wired.dvc("repro")
    assert [receipt["basis"] for receipt in wired.receipts()[3:]] == ["observed"] * 2
    assert wired.settled()
    assert wired.verdict()["passed"]


def test_without_the_plugin_our_stage_may_run_before_any_other(empty):
    empty.write(PIPELINE | {"metadata/lineage.yaml": "record: {keep_fresh: true}\n"})
    empty.init_for_dvc_alone()
    empty.dvc("repro", "lineage", **OFF)
    assert "has no step that has run yet" in empty.read("metadata/lineage.xml")
    empty.tool("validate", "metadata/lineage.xml")


def test_our_stage_runs_last_and_the_others_keep_their_order(empty, any_dvc):
    stages = "".join(f"  {name}: {{cmd: echo}}\n" for name in "zyx")
    empty.write({"dvc.yaml": f"stages:\n{stages}"}).tool("init")
    empty.add_stage("a: {cmd: echo}")
    assert order(empty.dvc("repro")) == [*"zyxa", "lineage"]
    assert empty.verdict()["summary"]["steps"] == 4


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["lineage"], {"scale", "report", "aside", "lineage"}),
        (["upload"], {"scale", "report", "aside", "lineage", "upload"}),
        (["--downstream", "scale"], {"scale", "report", "lineage"}),
        (["--downstream", "lineage"], {"lineage", "upload"}),
        (["--pipeline", "scale"], {"scale", "report", "lineage"}),
        (["scale"], {"scale", "lineage"}),
        (["clean"], set()),
        (["--single-item", "scale"], {"scale"}),
        (["--single-item", "lineage"], {"lineage"}),
    ],
)
def test_a_target_runs_what_it_should(wired, arguments, expected):
    wired.add_stage("upload: {cmd: echo, deps: [metadata/lineage.xml]}")
    wired.add_stage("aside: {cmd: echo}").write({"params.yaml": "factor: 3\n"})
    done = wired.dvc("repro", *arguments)
    assert set(ran := order(done)) == expected
    assert ran == sorted(ran, key=lambda name: {"lineage": 1, "upload": 2}.get(name, 0))
    assert ("dvc repro --single-item lineage" in done.stdout) == (expected == {"scale"})


def test_a_failure_after_the_lock_has_changed_still_ends_with_our_stage(wired):
    wired.write({"params.yaml": "factor: 3\n", "report.sh": "exit 3\n"})
    assert order(wired.dvc("repro", status=255)) == ["scale", "report", "lineage"]
    assert "outdated-xml" not in {code for code, _ in wired.findings()}


def test_keep_going_does_not_upload_after_a_failure(wired):
    wired.add_stage("upload: {cmd: echo, deps: [metadata/lineage.xml]}")
    wired.write({"report.sh": "exit 3\n"})
    assert "upload" not in order(wired.dvc("repro", "--keep-going", status=255))


@pytest.mark.parametrize("has_ours", [False, True])
def test_a_database_import_has_no_path(empty, any_dvc, has_ours):
    table = "deps: [db: {file_format: csv, connection: field, table: plots}]"
    empty.write({"p.csv": "1\n", "p.csv.dvc": f"{{frozen: true, {table}, outs: [path: p.csv]}}"})
    empty.write({"dvc.yaml": "stages:\n  count: {cmd: wc p.csv > n, deps: [p.csv], outs: [n]}\n"})
    empty.dvc("commit", "-f", "p.csv.dvc", **OFF)
    if has_ours:
        empty.tool("init")
    assert "dvc-iso-lineage:" not in empty.dvc("repro").stderr
    assert [receipt["basis"] for receipt in empty.receipts()] == (["measured"] if has_ours else [])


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
        ("rm -r metadata/receipts; touch metadata/receipts", "cannot be written"),
        ("echo 'titel: x' > metadata/lineage.yaml", "Did you mean `title`?"),
        ("rm -r .dvc/tmp/lineage-receipts; touch .dvc/tmp/lineage-receipts", "was not recorded"),
    ],
)
def test_a_fault_of_ours_costs_one_line_and_stops_no_stage(wired, harm, said):
    wired.edit("scale.sh", "while", ': "${LINEAGE_RUN_ID?}"; while')
    wired.run("sh", "-ec", harm)
    [line] = wired.dvc("repro", "report").stderr.splitlines()
    assert said in line
    assert "report" in order(wired.dvc("repro", "-fs", "report"))


@pytest.mark.parametrize(
    ("fault", "is_shared"), [("titel: x", True), ("title: [", False), ("maks: {}", False)]
)
def test_a_faulty_config_loses_no_receipt_and_leaks_nothing(wired, fault, is_shared):
    mask = "mask: {patterns: [Plot-17]}\n"
    wired.add_stage("s: {cmd: echo Plot-17 > s, outs: [s]}")
    config = f"{mask}{fault}" if is_shared or "[" in fault else fault
    wired.write({"metadata/lineage.yaml": config}).dvc("repro", status=255)
    assert ("s" in {receipt["stage"] for receipt in wired.receipts()}) == is_shared
    assert order(wired.write({"metadata/lineage.yaml": mask}).dvc("repro")) == ["lineage"]
    [receipt] = [receipt for receipt in wired.receipts() if receipt["stage"] == "s"]
    assert (receipt["basis"], receipt["commands"]) == ("measured", ["echo *** > s"])
    assert "Plot-17" not in str(wired.kept())


def test_an_experiment_outlives_a_failure_of_our_stage(wired, any_dvc):
    wired.write({"metadata/lineage.yaml": "record: {keep_fresh: true}\n"}).commit()
    done = wired.dvc("exp", "run", "--temp", "-n", "five", "-S", "factor=5")
    assert "metadata/lineage.xml was not updated" in done.stderr
    wired.dvc("exp", "apply", "five")
    assert wired.receipts()[-2]["params"] == {"params.yaml": {"factor": 5}}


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
    assert said in done.stderr.splitlines()[-1]
    assert "factor: 3" in wired.read("dvc.lock")
    assert [each["basis"] for each in wired.kept()].count("measured") == 3


def test_a_pipeline_can_be_removed_whole(empty):
    stages = "stages:\n  draw: {cmd: touch map, outs: [map]}\n"
    empty.write({"dvc.yaml": stages, "maps/dvc.yaml": stages})
    empty.sh("dvc-iso-lineage init; dvc repro dvc.yaml; dvc remove dvc.yaml; dvc repro -P")
    assert (empty / "maps/map").exists()
