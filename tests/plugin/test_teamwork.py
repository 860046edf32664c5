"""What a team meets in its first weeks."""

import re
import shutil

import pytest
from projects import ENV, FRESH_RECORD

TRAIN = {
    "dvc.yaml": "stages:\n  train: {cmd: od -N8 /dev/urandom > model, deps: [a], outs: [model]}\n"
}
MATRIX = {
    "params.yaml": "level: {north: 1, south: 2}\n",
    "dvc.yaml": """\
        stages:
          part:
            foreach: ${level}
            do: {cmd: "mkdir -p parts; echo ${item} > parts/${key}", outs: ["parts/${key}"]}
          join: {cmd: cat parts/* > all, deps: [parts], outs: [all]}
        """,
}


def adopted(project, files):
    project.write(files).tool("init")
    project.dvc("repro")
    project.commit()
    return project


@pytest.fixture
def only_dvc(tmp_path):
    """A PATH with DVC's program, but not ours."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/dvc").symlink_to(shutil.which("dvc", path=ENV["PATH"]))
    return f"{tmp_path / 'bin'}:/usr/bin:/bin"


def test_a_colleague_without_this_package_can_still_run_the_pipeline(wired, only_dvc):
    without = {"PATH": only_dvc, "DVC_ISO_LINEAGE": "0"}
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro", **without)
    wired.dvc("status", "-q", **without)
    wired.dvc("exp", "run", "--temp", "-n", "mine", "-S", "factor=4", **without)
    assert "mine" in wired.dvc("exp", "list").stdout
    assert ("outdated-xml", "metadata/lineage.xml") in wired.findings()
    wired.dvc("repro")
    assert "factor = 3" in wired.read("metadata/lineage.xml")


def test_a_fault_in_our_stage_still_fails_it(wired):
    wired.write({"metadata/lineage.yaml": "titel: x\n"}).dvc("repro", status=255)


@pytest.mark.parametrize("config", ["", FRESH_RECORD], ids=["in DVC's process", "as a command"])
def test_the_stage_finds_our_program_beside_dvc(wired, only_dvc, config):
    wired.write({"params.yaml": "factor: 3\n", "metadata/lineage.yaml": config})
    wired.dvc("repro", PATH=only_dvc)
    assert "factor = 3" in wired.read("metadata/lineage.xml")


def test_a_shorter_matrix_reaches_the_xml_although_nothing_runs(empty):
    stages = MATRIX["dvc.yaml"].rpartition("          join")[0]
    adopted(empty, MATRIX | {"dvc.yaml": stages}).dvc("repro")
    empty.write({"params.yaml": "level: {north: 1}\n"}).dvc("repro")
    assert "part@south" not in empty.read("metadata/lineage.xml")


def test_links_into_a_folder_of_outputs_are_judged(empty):
    def statuses():
        return {edge["from"]: edge["status"] for edge in empty.graph()["edges"]}

    adopted(empty, MATRIX)
    assert statuses() == {"part@north": "confirmed", "part@south": "confirmed"}
    empty.write({"params.yaml": "level: {north: 7, south: 2}\n"}).dvc("repro", "part@north")
    assert statuses() == {"part@north": "broken", "part@south": "confirmed"}
    empty.dvc("repro")
    assert "parameter  level.north  1 -> 7  2 files" in empty.tool("diff").stdout


def test_a_retrained_model_is_explained_by_its_run(empty):
    adopted(empty, TRAIN | {"a": "1"}).dvc("repro", "-f")
    said = empty.tool("diff").stdout
    assert "rerun  train  ran again" in said
    assert "NO RECORDED CAUSE" not in said


def test_a_branch_from_before_adoption_brings_no_fault(empty):
    empty.write(TRAIN | {"a": "1"}).dvc("repro")
    empty.commit()
    empty.git("branch", "old")
    adopted(empty, {})
    empty.git("checkout", "-q", "old")
    empty.dvc("repro", "-f")
    empty.commit()
    empty.git("checkout", "-q", "main")
    empty.git("merge", "--no-edit", "old")
    empty.dvc("repro")
    empty.commit()
    assert empty.clone().findings() == empty.findings() == {("before-adoption", "dvc.lock")}


def test_an_unseen_result_is_compared_with_that_of_the_last_run(empty):
    project = adopted(empty, TRAIN | {"a": "1"})
    project.dvc("repro", "--force")
    project.commit()
    last = project.graph()["steps"][0]["outputs"][0]["hash"]
    project.dvc("repro", "--force", "--single-item", "train", DVC_ISO_LINEAGE="0")
    project.dvc("repro")
    [finding] = project.verdict()["findings"]
    assert f"model went from md5 {last}" in finding["message"]


def test_adoption_does_not_conflict_with_a_branch_that_changed_the_last_output(ran):
    ran.git("checkout", "-b", "open")
    ran.write({"params.yaml": "factor: 1000\n"}).dvc("repro")
    ran.commit()
    ran.git("checkout", "-")
    ran.dvc("checkout")
    adopted(ran, {}).git("merge", "open")
    ran.dvc("repro")
    assert ran.dvc("status", "--json").stdout.strip() == "{}"
    assert "factor = 1000" in ran.read("metadata/lineage.xml")


def test_a_receipt_that_a_stash_left_behind_is_put_back_with_no_rerun(empty):
    project = adopted(empty, TRAIN | {"a": "1"})
    project.write({"a": "2"}).dvc("repro")
    model = (project / "model").read_bytes()
    project.git("stash")
    project.dvc("checkout")
    project.dvc("repro")
    project.git("stash", "pop")
    project.dvc("checkout")
    project.commit()
    assert {code for code, _ in project.findings()} == {"uncommitted-receipt", "outdated-xml"}
    assert not project.clone().verdict()["passed"]
    remedy = re.search("`(dvc repro.*?)`", project.tool("check", status=1).stdout)[1]
    project.run(*remedy.split())
    assert (project / "model").read_bytes() == model
    project.git("commit", "--all", "--allow-empty", "-m", "Without the new files")
    assert "Failed, as some files were not added to Git" in project.tool("check", status=1).stdout
    project.commit()
    assert project.findings() == set()


def test_a_saved_experiment_has_its_receipts(empty, any_dvc):
    adopted(empty, TRAIN | {"a": "1"}).dvc("repro", "--force")
    empty.dvc("exp", "save", "-n", "saved")
    empty.dvc("exp", "branch", "saved", "kept")
    assert empty.findings() == set()
    empty.git("clone", "-qb", "kept", ".", "../clone")
    assert empty.findings("-C", "../clone") == set()


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_dvc_commit_neither_asks_about_our_stage_nor_locks_its_old_xml(wired, any_dvc, options):
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro", "--no-commit", "report")
    wired.dvc("commit", *options)
    wired.dvc("repro")
    assert "factor = 3" in wired.read("metadata/lineage.xml")
    assert wired.findings() == set()


def test_rerunning_a_colleagues_unwitnessed_step_passes_before_it_is_committed(wired):
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro", "report", DVC_ISO_LINEAGE="0")
    wired.commit()
    wired.dvc("repro")
    wired.commit()
    assert wired.findings() == {("unwitnessed", "scale"), ("unwitnessed", "report")}
    assert wired.paste_remedies() == set()


def test_what_a_failed_run_left_is_no_break(wired):
    wired.write({"params.yaml": "factor: 1/0\n"}).dvc("repro", status=255)
    said = wired.tool("check", status=1).stdout
    assert "scaled.txt differs from the lock, and the last run of scale failed" in said
    assert "Failed, as the pipeline needs `dvc repro`" in said
    assert wired.write({"scaled.txt": "by hand"}).verdict()["summary"]["broken"]


def test_data_that_was_never_pulled_is_only_not_checked(wired):
    wired.dvc("remote", "add", "-d", "store", wired.root.parent / "store")
    wired.dvc("push")
    wired.commit()
    clone = wired.clone()
    clone.dvc("pull", "report.json")
    verdict = clone.verdict()
    assert verdict["findings"] == []
    assert {each["subject"] for each in verdict["not_checked"]} == {"clean.txt", "scaled.txt"}


def test_a_directory_that_was_pulled_in_part_is_only_not_checked(empty):
    stage = "stages:\n  s: {cmd: mkdir d; echo 1 > d/a; echo 2 > d/b, outs: [d]}\n"
    empty.dvc("remote", "add", "-d", "store", empty.root.parent / "store")
    adopted(empty, {"dvc.yaml": stage}).dvc("push")
    clone = empty.clone()
    clone.dvc("pull", "d/b")
    verdict = clone.verdict()
    assert (verdict["findings"], [e["subject"] for e in verdict["not_checked"]]) == ([], ["d"])
    assert clone.write({"d/b": "by hand"}).findings() == {("hash-mismatch", "d")}
    (empty / "d/a").unlink()
    assert empty.findings() == {("hash-mismatch", "d")}


@pytest.mark.parametrize(
    ("work", "found"),
    [
        ("dvc repro", set()),
        ("echo 7 > scaled.txt; dvc commit -f scale; dvc repro", {("unrecorded-change", "scale")}),
    ],
)
def test_a_shared_run_cache_brings_the_receipts_of_another_branch(wired, work, found):
    wired.sh(f"git checkout -qb theirs; echo 'factor: 5' > params.yaml; {work}").commit()
    wired.git("checkout", "-q", "main")
    clone = wired.clone(option="--no-single-branch")
    clone.dvc("config", "--local", "cache.dir", wired / ".dvc/cache")
    said = clone.sh("dvc checkout").write({"params.yaml": "factor: 5\n"}).dvc("repro").stdout
    assert "'scale' is cached" in said
    clone.commit()
    assert clone.clone("ci").findings() == found


def test_ci_names_the_receipts_that_a_nightly_job_left_out(wired):
    wired.sh("echo 7 >> raw.txt; dvc repro; git commit -qam Nightly")
    said = wired.clone().tool("check", status=1).stdout
    assert "if clean, scale and report ran with the plugin, commit metadata/receipts" in said
    assert "--verbose has the remedy for each." in said


def test_news_of_one_pipeline_reaches_the_xml_of_the_next(wired):
    stage = "stages:\n  copy: {cmd: cp ../report.json copy, deps: [../report.json], outs: [copy]}\n"
    wired.write({"next/dvc.yaml": stage}).tool("init", "next")
    wired.sh("dvc repro -P").commit()
    wired.sh("echo '# A note' >> scale.sh; dvc repro -s scale; dvc repro").commit()
    assert wired.findings() == set()
    wired.sh("echo 7 >> raw.txt; dvc repro -P; git commit -qam Nightly")
    assert "Run `dvc repro --all-pipelines`" in wired.clone().tool("check", status=1).stdout
