import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from projects import ENV, PIPELINE, ROOT, TOOL

from dvc_iso_lineage import api

DIGEST = "example/gdal@sha256:" + "ab" * 32


def wrap(project, command, more=""):
    stage = f"    cmd: dvc-iso-lineage run -- {command}\n    outs: [out.txt]\n{more}"
    return project.write({"dvc.yaml": f"stages:\n  s:\n{stage}"})


def test_new_entries_are_observed_where_there_is_no_plugin(empty):
    wired = empty.write(PIPELINE)
    wired.edit("dvc.yaml", "[report.json]", "[{report.json: {cache: false}}]")
    wired.init_for_dvc_alone()
    wired.commit()
    wired.dvc("repro", DVC_ISO_LINEAGE="0")
    receipts = wired.receipts()
    assert [(receipt["basis"], receipt["stage"]) for receipt in receipts] == [
        ("observed", name) for name in ("clean", "scale", "report")
    ]
    last = receipts[-1]
    assert (last["commit"], last["uncommitted"]) == (wired.git("rev-parse", "HEAD"), False)
    assert last["metrics"] == {"report.json": {"total": 12}}
    assert not {"user", "host", "started", "tools"} & set(last)
    assert "Run: not measured; its result was first recorded" in wired.read("metadata/lineage.xml")


def test_entries_from_before_get_no_invented_facts(ran):
    ran.tool("init")
    ran.edit("report.sh", "t=0", "t=1")
    ran.dvc("repro")
    assert [(receipt["stage"], receipt["uncommitted"]) for receipt in ran.receipts()] == [
        ("report", True)
    ]
    assert len(ran.xml().findall(".//{*}dateTime")) == 1


def test_a_restore_from_the_run_cache_finds_the_old_receipts(wired):
    first = wired.read("metadata/lineage.xml")
    for factor in (3, 2):
        wired.write({"params.yaml": f"factor: {factor}\n"}).dvc("repro")
        wired.commit()
    assert len(wired.receipts()) == 5
    assert wired.read("metadata/lineage.xml") == first


def test_only_known_programs_are_asked_and_never_one_of_the_users(empty, tmp_path):
    script = '#!/bin/sh\necho "$0 $1" >> {log}\necho "GDAL 9.8.7"\n'.format(log=tmp_path / "log")
    outside = ("../tools/gdalwarp", "../tools/gdalinfo", "../tools/unknown", "../own/curl")
    for name in ("bin/jq", "own.sh", *outside):
        empty.write({name: script})
        (empty / name).chmod(0o755)
    stage = "{cmd: 'jq; bin/jq; ./own.sh; ../own/curl; unknown; gdalwarp > out', outs: [out]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n"}).tool("init")
    empty.dvc(
        "repro", PATH=os.pathsep.join([str(empty / "bin"), str(tmp_path / "tools"), ENV["PATH"]])
    )
    assert set(re.findall(r"(\w+) --", (tmp_path / "log").read_text())) == {"gdalinfo"}
    assert empty.receipts()[0]["tools"]["GDAL (command line)"] == "9.8.7"


def test_a_measured_run(empty):
    script = """\
        import os, pyproj
        print(os.environ["LINEAGE_RUN_ID"], os.environ["LINEAGE_CODE_VERSION"])
        """
    wrap(empty, "python make.py > out.txt", "    deps: [make.py]\n").write({"make.py": script})
    commit = empty.commit()
    empty.dvc("repro", LINEAGE_CONTAINER=DIGEST)
    (receipt,) = empty.receipts()
    assert empty.read("out.txt").split() == [receipt["id"], commit]
    assert (receipt["basis"], receipt["exit_status"], receipt["container"]) == (
        "measured",
        0,
        DIGEST,
    )
    assert receipt["started"] < receipt["time"]
    assert "PROJ (pyproj)" in receipt["tools"]
    assert "rasterio" not in receipt["tools"]
    (step,) = empty.graph()["steps"]
    assert (step["commands"], step["receipt"]["id"]) == (
        ["python make.py > out.txt"],
        receipt["id"],
    )

    empty.edit("make.py", "import", "import  ")
    empty.dvc("repro")
    assert empty.read("out.txt").split()[1] == f"{commit}-dirty"
    assert len(empty.receipts()) == 2


def test_an_identical_rerun_leaves_nothing_to_commit(empty):
    wrap(empty, "echo 1 > out.txt", "    always_changed: true\n").tool("init")
    empty.dvc("repro")
    empty.dvc("repro")
    assert (len(empty.kept()), len(empty.receipts())) == (2, 1)
    assert empty.findings() == set()


def test_the_wrapper_hashes_as_dvc_does(empty):
    stages = """\
        stages:
          s:
            foreach: ["a:b"]
            do:
              wdir: ..
              cmd: dvc-iso-lineage run -- sh -c 'mkdir -p d/e; cp in d/e/é; date > d/skip'
              deps: [in]
              outs: [d]
        """
    empty.write({"sub/dvc.yaml": stages, "in": b"a\r\n", ".dvcignore": "skip\n"})
    empty.dvc("repro", "sub/dvc.yaml")
    assert empty.graph()["steps"][0]["receipt"]["basis"] == "measured"


def test_an_unchanged_file_keeps_its_legacy_hash_and_its_receipt(empty):
    wrap(empty, "cp in out.txt", "    deps: [in]\n").write({"in": b"a\r\n"}).dvc("repro")
    legacy = "md5: 60b725f10c9c85c70d97880dfe8191b3"
    empty.write({"dvc.lock": re.sub(r"hash: md5\n +md5: \w+", legacy, empty.read("dvc.lock"))})
    empty.dvc("repro", "-f")
    assert legacy in empty.read("dvc.lock")
    empty.commit()
    assert empty.findings() == set()


def test_streams_and_exit_status_pass_through(empty):
    wrap(empty, "sh -c 'cat; echo e >&2; exit 7'")
    done = empty.tool(
        "run", "--", "sh", "-c", "cat; echo e >&2; exit 7", stdin="o", status=7, DVC_STAGE="s"
    )
    assert (done.stdout, done.stderr) == ("o", "e\n")
    assert [(each["exit_status"], each.get("outs")) for each in empty.kept()] == [(7, None)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_signals_pass_through(empty, number):
    command = [TOOL, "run", "--", "sh", "-c", "echo ready; exec sleep 60"]
    options = {"cwd": empty.root, "env": ENV, "stdout": subprocess.PIPE, "start_new_session": True}

    def heed():  # A test runner in the background ignores interrupts.
        signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(command, preexec_fn=heed, **options) as wrapper:
        wrapper.stdout.readline()
        wrapper.send_signal(number)
    assert wrapper.returncode == empty.kept()[0]["exit_status"] == -number


def test_the_users_own_sitecustomize_still_runs(empty):
    empty.write({"lib/sitecustomize.py": "print('mine')"})
    done = empty.tool("run", "--", "env", "python", "-c", "pass", PYTHONPATH=str(empty / "lib"))
    assert done.stdout == "mine\nmine\n"
    assert empty.kept()[0]["tools"]["Python"] == sys.version.split()[0]


def test_stages_that_run_at_once_lose_no_receipt(empty):
    wrap(empty, "true")
    command, env = [TOOL, "run", "--", "true"], {**ENV, "DVC_STAGE": "s"}
    running = [subprocess.Popen(command, cwd=empty.root, env=env) for _ in range(4)]
    assert [each.wait() for each in running] == [0] * 4
    assert len(empty.kept()) == 4


def test_run_refuses_to_start_without_a_required_pin(empty):
    wrap(empty, "touch out.txt", "    params: [factor_version]\n")
    config = "identity: true\nrequire: {container: true, params: [factor_version]}\n"
    empty.write({"metadata/lineage.yaml": config, "params.yaml": "factor_version: latest\n"})
    said = empty.dvc("repro", status=255, LINEAGE_CONTAINER="example/gdal:3").stderr
    assert "lacks a container digest, a fixed value for the parameter factor_version" in said
    assert not (empty / "out.txt").exists()
    empty.write({"params.yaml": "factor_version: 2026.1\n"}).dvc("repro", LINEAGE_CONTAINER=DIGEST)
    assert empty.findings() == set()
    assert {"user", "host"} <= set(empty.receipts()[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:50], "is damaged"),
        (lambda text: text.replace("measured", "observed"), "is damaged"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "has format version 4"),
    ],
)
def test_a_damaged_or_newer_receipt_is_named(wired, change, message):
    file = min((wired / "metadata/receipts").iterdir())
    file.write_text(change(file.read_text()))
    assert f"{file.name}: {message}" in wired.tool("check", status=2).stderr


def test_a_reformatted_receipt_is_not_damaged(wired):
    for file in (wired / "metadata/receipts").iterdir():
        text = json.dumps(json.loads(file.read_text()), indent=4, sort_keys=True)
        file.write_bytes(text.replace("\n", "\r\n").encode())
    assert wired.findings() == set()


@pytest.mark.parametrize(
    ("version", "bases", "reason"),
    [
        ("1", [["observed", "reproduced"], ["measured"], ["observed"]], "Corrected by hand"),
        ("2", [[], ["measured"], ["locked"], ["measured"], ["measured"]], "Rounded by hand"),
    ],
)
def test_stored_files_still_apply(folder, version, bases, reason):
    """tests/stored is never regenerated: it stands for what users have committed."""
    shutil.copytree(
        ROOT / "tests/stored" / version, folder.write(PIPELINE).root, dirs_exist_ok=True
    )
    lineage = api.load(folder=folder.root)
    assert [[receipt.basis for receipt in step.receipts] for step in lineage.steps] == bases
    assert [finding.disclosure.reason for finding in lineage.findings] == [reason]
    assert all(step.receipt or (step.locked_in and step.before_adoption) for step in lineage.steps)
    assert {link.status for step in lineage.steps for link in step.links} == {"confirmed"}


def test_what_format_3_stored_still_applies(folder):
    shutil.copytree(ROOT / "tests/stored/3", folder.write(PIPELINE).root, dirs_exist_ok=True)
    lineage = api.load(folder=folder.root)
    *_, weigh, count = lineage.steps
    assert [
        (entry.path, entry.undeclared, len(entry.files)) for entry in (*weigh.read, *count.read)
    ] == [
        ("clean.txt", "seen", 0),
        ("tiles", "seen", 10),
        ("weights.csv", "seen", 0),
        ("weights.csv", "inferred", 0),
    ]
    assert (weigh.measured.coverage.unhashed, count.measured.coverage.gaps) == (
        (".env",),
        ("inferred",),
    )
    assert (weigh.written[0].path, [*weigh.measured.packages]) == ("extra.log", ["pyyaml"])
    assert weigh.measured.retry_of
    assert [(finding.subject, bool(finding.disclosure)) for finding in lineage.findings] == [
        ("weigh", True),
        ("count", False),
    ]


def test_every_step_of_the_forest_example_is_measured_with_no_wrapper(forest):
    assert "dvc-iso-lineage" not in forest.read("dvc.yaml").partition("  lineage:")[0]
    assert [step["receipt"]["basis"] for step in forest.graph()["steps"]] == ["measured"] * 9
