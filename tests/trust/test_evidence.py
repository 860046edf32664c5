"""What the plugin saw decides whether an entry is sound."""

import re

import pytest
from projects import TOOL

BREAK = ("unrecorded-change", "scale")
GROW = "grow: {cmd: sh grow.sh, deps: [grow.sh, raw.txt], outs: [{all.txt: {persist: true}}]}"


def severities(project):
    return {(f["code"], f["subject"]): f["severity"] for f in project.verdict()["findings"]}


def statement(project):
    return "".join(project.xml().find("{*}statement").itertext())


def after(project, script, **env):
    project.sh(f"{script}; dvc repro", **env)
    project.commit()
    return project


@pytest.mark.parametrize(
    ("script", "path"),
    [
        ("echo 'factor: 3' > params.yaml; echo 9 > scaled.txt", "scaled.txt"),
        ("echo 'factor: 3' > params.yaml", "params.yaml"),
        ("echo 9 > raw.txt; dvc repro -s clean", "clean.txt"),
    ],
)
def test_what_is_locked_with_no_run_is_a_break_in_every_clone(wired, script, path):
    after(wired, f"{script}; dvc commit -f scale")
    assert severities(wired) == severities(wired.clone()) == {BREAK: "error"}
    [line] = [line for line in statement(wired).splitlines() if "break" in line]
    assert "the step scale" in line
    assert path in line


def test_a_change_to_code_alone_is_a_warning_that_a_rerun_ends(wired):
    after(wired, "echo '# a note' >> scale.sh; dvc commit -f scale")
    assert severities(wired) == {BREAK: "warning"}
    assert "break" not in statement(wired)
    assert "is traceable through 3 steps" in wired.tool("trace", "report.json").stdout
    assert severities(after(wired, "dvc repro -f -s scale")) == {}


def test_a_value_in_the_command_is_a_parameter_too(wired):
    wired.add_stage("say: {cmd: 'echo ${word} > said', outs: [said]}")
    after(wired, "echo 'word: one' >> params.yaml")
    after(wired, "sed -i s/one/two/ params.yaml; dvc commit -f say")
    assert severities(wired) == {("unrecorded-change", "say"): "error"}


def test_a_second_commit_or_a_rename_does_not_hide_an_edit(wired):
    after(wired, "cp scaled.txt ../good; echo 9 > scaled.txt; dvc commit -f scale")
    wired.edit("dvc.yaml", "  scale:", "  resize:")
    after(wired, "echo '# a note' >> scale.sh; dvc commit -f resize")
    assert severities(wired)["unrecorded-change", "resize"] == "error"
    after(wired, "cp ../good scaled.txt; dvc commit -f resize")
    assert severities(wired)["unrecorded-change", "resize"] == "warning"


def test_an_input_that_changed_during_the_run(wired):
    wired.add_stage("late: {cmd: cp in out; echo 2 > in, deps: [in], outs: [out]}")
    after(wired, "echo 1 > in")
    assert severities(wired) == {("unrecorded-change", "late"): "error"}
    assert "in changed while the step late ran" in statement(wired)


def test_an_edit_to_a_growing_output_lasts_until_it_is_made_anew(wired):
    after(wired.add_stage(GROW).write({"grow.sh": "cat raw.txt >> all.txt"}), ":")
    for script in ("echo invented >> all.txt; echo 4 > raw.txt", "echo 5 > raw.txt"):
        assert severities(after(wired, script)) == {("unrecorded-change", "grow"): "error"}
    assert severities(after(wired, "rm all.txt; dvc repro -f -s grow")) == {}


@pytest.mark.parametrize(("between", "found"), [(":", 0), ("echo invented >> all.txt", 1)])
def test_what_a_failed_run_left_is_no_edit(wired, between, found):
    after(wired.add_stage(GROW).write({"grow.sh": "cat raw.txt >> all.txt; exit ${FAIL:-0}"}), ":")
    wired.write({"raw.txt": "4\n"}).dvc("repro", "grow", FAIL="1", status=255)
    assert len(severities(after(wired, between))) == found


def test_what_an_abandoned_run_left_is_no_edit(wired):
    after(wired.add_stage(GROW).write({"grow.sh": "cat raw.txt >> all.txt"}), ":")
    tried = "echo 4 > raw.txt; dvc repro; git checkout .; git clean -fd; echo 5 > raw.txt"
    assert severities(after(wired, tried)) == {}


def test_a_renamed_input_is_no_break(wired):
    wired.edit("dvc.yaml", "raw.txt", "in.txt")
    after(wired, "mv raw.txt in.txt; dvc commit -f clean")
    assert severities(wired) == {("unrecorded-change", "clean"): "warning"}


def test_a_new_pipeline_that_is_not_committed_needs_no_committed_receipt(wired):
    wired.write({"sub/dvc.yaml": "stages: {a: {cmd: echo 1 > a, outs: [a]}}"})
    wired.dvc("repro", cwd="sub")
    assert severities(wired) == {}


def test_dvcs_advice_on_what_to_add_includes_the_xml(wired):
    said = wired.write({"params.yaml": "factor: 3\n"}).dvc("repro").stdout
    wired.run("sh", "-c", re.search("git add .*", said)[0])
    assert wired.git("status", "--porcelain", "metadata").count("\n ") == 0
    assert "lineage.xml" in wired.git("diff", "--cached", "--name-only")


def test_dvcs_advice_includes_the_receipt_when_our_stage_is_not_reached(wired):
    said = wired.write({"params.yaml": "factor: 3\n"}).dvc("repro", "scale").stdout
    wired.run("sh", "-c", re.search("git add .*", said)[0])
    assert "metadata/receipts/" in wired.git("diff", "--cached", "--name-only")


def test_a_receipt_settles_a_link_into_a_directory_where_there_is_no_data(wired):
    wired.add_stage("tiles: {cmd: mkdir t; cp seed t/a; date +%N > t/b, deps: [seed], outs: [t]}")
    wired.add_stage("pick: {cmd: cp t/a picked, deps: [t/a], outs: [picked]}")
    after(wired, "echo 1 > seed")
    after(wired, "dvc repro -f -s tiles")
    assert {each["status"] for each in wired.clone("sound").graph()["edges"]} == {"confirmed"}
    wired.write({"seed": "2"}).dvc("repro", "-s", "tiles")
    wired.commit()
    assert ("stale-input", "pick") in wired.clone("stale").findings()


def test_a_result_that_nothing_saw_passes_with_a_warning_and_is_not_verified(wired):
    verified = wired.verdict()["summary"]["files_verified"]
    after(wired, "echo 'factor: 3' > params.yaml; DVC_ISO_LINEAGE=0 dvc repro")
    assert severities(wired) == {("unwitnessed", name): "warning" for name in ("scale", "report")}
    assert wired.verdict()["summary"]["files_verified"] == verified - 2
    assert not wired.verdict("--strict")["passed"]
    assert len(wired.xml().findall(".//{*}dateTime")) == 1


def test_an_unseen_edit_of_an_adopted_result_is_found_without_history(ran):
    ran.tool("init")
    after(ran, ":")
    assert set(severities(ran).values()) == {"note"}
    ran.write({"scaled.txt": "9\n"}).dvc("commit", "-f", "scale", DVC_ISO_LINEAGE="0")
    ran.commit()
    assert severities(ran.clone())[BREAK] == "error"


def test_undoing_an_edit_brings_back_the_adopted_entry(ran):
    ran.tool("init")
    after(ran, "cp scaled.txt ../good; echo 9 > scaled.txt; dvc commit -f scale")
    assert BREAK in severities(ran)
    assert BREAK not in severities(after(ran, "cp ../good scaled.txt; dvc commit -f scale"))


def test_a_stage_that_reads_the_xml_is_checked_and_can_be_disclosed(wired):
    xml = "metadata/lineage.xml"
    after(wired.add_stage(f"pack: {{cmd: cp {xml} pack, deps: [{xml}], outs: [pack]}}"), ":")
    assert wired.tool("check", "--strict").stderr == ""
    after(wired, "echo 1 > pack; dvc commit -f pack")
    assert severities(wired) == {("unrecorded-change", "pack"): "error"}
    wired.tool("disclose", "unrecorded-change", "pack", "--reason", "Packed by hand")
    assert wired.verdict()["passed"]
    assert "Packed by hand" in wired.tool("trace", "pack").stdout


@pytest.mark.parametrize("stage", ["sh scale.sh 2", f"{TOOL} run -- sh scale.sh 2"])
def test_the_wrapper_vouches_for_no_other_command(empty, stage):
    empty.write({"dvc.yaml": f"stages:\n  s: {{cmd: {stage} > out, outs: [out]}}\n", "out": "1"})
    assert "names no files" in empty.tool("run", "--", "true", DVC_STAGE="s").stderr
    assert (empty.receipts(), [each["stage"] for each in empty.kept()]) == ([], [""])


@pytest.mark.parametrize("add", [["-u"], ["dvc.lock", "params.yaml"]])
def test_a_receipt_that_was_left_out_of_the_commit_fails_here_too(wired, add):
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    assert severities(wired) == {}
    wired.git("add", *add)
    wired.git("commit", "-qm", "half")
    assert not wired.clone().verdict()["passed"]
    assert severities(wired) == {("uncommitted-receipt", "metadata/receipts"): "error"}
    assert wired.paste_remedies() == set()
