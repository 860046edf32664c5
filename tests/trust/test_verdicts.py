"""Verdicts that rest on several kinds of evidence at once."""

import hashlib
import re

import pytest
from projects import TOOL

from dvc_iso_lineage import api

EDIT = "echo '{}' > report.json; dvc commit -f report; dvc repro"


def errors(project, *arguments):
    findings = project.verdict(*arguments)["findings"]
    return {(f["code"], f["subject"]) for f in findings if f["severity"] == "error"}


@pytest.mark.parametrize("shared", ["count.sh", "rates.csv"])
def test_a_shared_file_is_stale_for_the_stage_that_was_not_rerun(wired, shared):
    for name in ("east", "west"):
        wired.add_stage(f"{name}: {{cmd: cp {shared} {name}, deps: [{shared}], outs: [{name}]}}")
    wired.sh(f"echo 1 > {shared}; dvc repro").commit()
    wired.sh(f"echo 2 > {shared}; dvc repro east").commit()
    assert errors(wired) == errors(wired.clone()) == {("stale-input", "west")}
    assert errors(wired, "east") == set()
    assert [f["code"] for f in wired.graph()["findings"]] == ["path-collision"]
    assert wired.paste_remedies() == set()


@pytest.mark.parametrize("word", ["EPSG:${code}", "--srs=${code}", "zone${code}N", "${code}.0"])
def test_a_variable_inside_a_word_is_a_parameter(wired, word):
    wired.add_stage(f"srs: {{cmd: 'echo {word} > srs', outs: [srs]}}")
    wired.sh("echo 'code: 27700' >> params.yaml; dvc repro")
    wired.sh("sed -i s/27700/2157/ params.yaml; dvc commit -f srs; dvc repro")
    assert errors(wired) == {("unrecorded-change", "srs")}


def test_what_a_stage_made_is_data_whatever_its_suffix(wired):
    wired.add_stage("make: {cmd: cp raw.txt made.py, deps: [raw.txt], outs: [made.py]}")
    wired.add_stage("use: {cmd: cp made.py used, deps: [made.py], outs: [used]}")
    wired.sh("dvc repro; echo 7 > raw.txt; dvc repro -s make; dvc commit -f use; dvc repro")
    assert errors(wired) == {("unrecorded-change", "use")}


@pytest.mark.parametrize(
    ("text", "copy", "expected"),
    [
        (b"x\n", b"x\n", set()),
        (b"x\r\n", b"x\r\n", set()),
        (b"x\n", b"edited\n", {("unrecorded-change", "s")}),
    ],
)
def test_a_cache_migration_is_judged_as_a_commit(empty, text, copy, expected):
    md5 = hashlib.md5(text.replace(b"\r", b"")).hexdigest()
    entries = {kind: f"[{{path: {kind}, md5: {md5}, size: {len(text)}}}]" for kind in "ab"}
    stage = "stages:\n  s: {{cmd: cp a b, deps: {a}, outs: {b}}}\n"
    empty.write({"dvc.yaml": stage.format(a="[a]", b="[b]"), ".gitignore": "/b\n"})
    empty.write({"dvc.lock": "schema: '2.0'\n" + stage.format(**entries)})
    empty.write(dict.fromkeys(("a", "b", f".dvc/cache/{md5[:2]}/{md5[2:]}"), text)).commit()
    empty.sh(f"{TOOL} init; dvc repro").commit()
    empty.write({"b": copy}).sh("dvc cache migrate --dvc-files; dvc repro")
    assert {pair for pair in empty.findings() if pair[0] != "before-adoption"} == expected


def test_a_trail_stops_at_a_disclosed_break_but_fails_for_one_behind_it(wired):
    wired.sh(f"{EDIT}; {TOOL} disclose unrecorded-change report --reason Emptied")
    wired.tool("trace", "report.json")
    wired.write({"raw.txt": "0\n"})
    said = wired.tool("trace", "report.json", status=1).stdout
    assert "raw.txt" in said.splitlines()[-1]
    assert "clean.txt" not in said


def test_strict_ignores_a_lowered_rating_but_not_a_disclosure(wired):
    wired.write({"metadata/lineage.yaml": "severity: {unrecorded-change: note}\n"}).sh(EDIT)
    assert errors(wired) == set()
    assert errors(wired, "--strict") == {("unrecorded-change", "report")}
    wired.sh(f"{TOOL} disclose unrecorded-change report --reason Emptied; dvc repro")
    assert wired.verdict("--strict")["passed"]


def test_strict_fails_without_our_stage(ran):
    assert ran.verdict()["passed"]
    assert "init" in ran.tool("check", "--strict", status=1).stdout


@pytest.mark.parametrize("then", ["true", f"{TOOL} init; dvc repro"])
def test_deleting_the_stage_and_its_evidence_does_not_clear_an_edit(wired, then):
    wired.sh(EDIT).commit()
    wired.sh(f"{TOOL} init --remove; rm -r metadata .dvc/tmp/lineage-receipts").commit()
    wired.sh(then).commit()
    assert ("deleted-evidence", "metadata") in errors(wired)


REWORD = "sed -i 's|sh report.sh|sh ./report.sh|' dvc.yaml"
UNSEEN_COMMIT = "DVC_ISO_LINEAGE=0 dvc commit -f report"


@pytest.mark.parametrize(
    "script",
    [
        f"{REWORD}; {UNSEEN_COMMIT}",
        f"{TOOL} init --remove; {REWORD}; dvc commit -f; git commit -qam.; {TOOL} init",
    ],
)
def test_an_edit_outlasts_an_entry_that_no_plugin_saw(wired, script):
    wired.sh(EDIT).commit()
    wired.sh(f"{script}; dvc repro").commit()
    assert errors(wired) == errors(wired.clone()) == {("unrecorded-change", "report")}


def test_bytes_that_a_run_has_made_since_are_no_edit(wired):
    by_hand = "echo 'echo more' >> report.sh; echo more >> report.json"
    wired.sh(f"{by_hand}; dvc commit -f report; dvc repro").commit()
    wired.sh("dvc repro -f -s report; dvc repro").commit()
    wired.sh(f"{REWORD}; {UNSEEN_COMMIT}; dvc repro").commit()
    assert wired.findings() == {("unwitnessed", "report")}


def test_an_edit_to_a_growing_output_outlasts_a_run_that_no_plugin_saw(wired):
    wired.add_stage("add: {cmd: cat raw.txt >> a, deps: [raw.txt], outs: [{a: {persist: true}}]}")
    wired.sh("dvc repro; echo typed >> a; echo 4 > raw.txt; dvc repro").commit()
    wired.sh("echo 5 > raw.txt; dvc repro").commit()
    assert not any(effect.unexplained for effect in api.diff("HEAD~", folder=wired.root).effects)
    wired.sh("echo 6 > raw.txt; DVC_ISO_LINEAGE=0 dvc repro").commit()
    [remedy] = [f["remedy"] for f in wired.verdict()["findings"] if f["subject"] == "add"]
    assert "first move a away" in remedy
    wired.sh("echo 7 > raw.txt; dvc repro").commit()
    assert errors(wired) == {("unrecorded-change", "add")}


def test_renaming_a_stage_together_with_its_output_is_no_break(wired):
    wired.sh("sed -i 's/^  report:/  sum:/;s/report.json/sum.json/' dvc.yaml")
    wired.sh("mv report.json sum.json; dvc commit -f sum; dvc repro")
    assert errors(wired) == set()


def test_a_new_stage_does_not_explain_an_output_that_it_never_made(wired):
    wired.add_stage("new: {cmd: cp raw.txt new, deps: [raw.txt], outs: [new]}")
    wired.sh("echo typed > new; dvc commit -f new; dvc repro")
    assert [effect.unexplained for effect in api.diff(folder=wired.root).effects] == [True]


def test_taking_the_stage_out_is_no_fault(wired):
    wired.sh(f"{TOOL} init --remove").commit()
    assert errors(wired) == set()


def test_git_gets_every_run_that_a_growing_output_holds(wired):
    wired.add_stage("log: {cmd: sh log.sh, deps: [raw.txt], outs: [{ids: {persist: true}}]}")
    wired.write({"log.sh": "echo $LINEAGE_RUN_ID >> ids\n"})
    wired.sh("dvc repro; echo 4 > raw.txt; dvc repro; echo 5 > raw.txt; dvc repro").commit()
    ids = wired.read("ids").split()
    assert len(ids) == 3
    assert {r["id"] for r in wired.clone().receipts() if r["stage"] == "log"} == {*ids}


def test_a_remedy_with_a_masked_path_touches_no_other_file(wired):
    wired.write({"params.yaml": "factor: 2\npassword: marigold\n"})
    outs = "marigold.csv other.csv"
    wired.add_stage(f"two: {{cmd: touch {outs}, params: [password], outs: {outs.split()}}}")
    wired.sh("dvc repro; rm *.csv; echo slip > marigold.csv; echo work > other.csv")
    [remedy] = [f["remedy"] for f in wired.verdict()["findings"] if "***" in f["subject"]]
    wired.run("sh", "-c", re.search("`(dvc checkout.*?)`", remedy)[1], status=None)
    assert wired.read("other.csv") == "work\n"


@pytest.mark.parametrize("option", ["--literal-pathspecs", "--glob-pathspecs", "--work-tree=."])
def test_a_git_hook_gets_the_verdict_that_is_given_by_hand(wired, option):
    wired.write({".git/hooks/pre-commit": f"#!/bin/sh\n{TOOL} check\n"})
    (wired / ".git/hooks/pre-commit").chmod(0o755)
    wired.sh("echo 'factor: 3' > params.yaml; dvc repro; git add -u")
    assert "uncommitted-receipt" in wired.run("git", option, "commit", "-m.", status=1).stderr
    wired.git("add", "-A")
    wired.git(option, "commit", "-m.")


def test_a_partial_clone_that_cannot_fetch_leaves_its_history_unchecked(wired):
    wired.sh("echo 'factor: 3' > params.yaml; DVC_ISO_LINEAGE=0 dvc repro").commit()
    wired.sh("dvc repro; git config uploadpack.allowFilter true").commit()
    partial = wired.clone(option="--filter=blob:none")
    partial.git("remote", "set-url", "origin", wired / "gone")
    verdict = partial.verdict()
    assert verdict["passed"]
    assert "unrecorded-change" in {doubt["code"] for doubt in verdict["not_checked"]}


def test_a_squashed_run_names_a_commit_that_has_its_code(wired):
    wired.sh("git switch -qc side; echo true >> scale.sh; git commit -qam edit; dvc repro").commit()
    wired.sh("git switch -q main; git merge -q --squash side; git branch -qD side")
    squashed = wired.commit()
    trail = wired.clone(option="--no-local").tool("trace", "scaled.txt").stdout
    assert f"Commit {squashed[:12]} has all of this software" in trail


@pytest.mark.parametrize("is_edited_again", [False, True])
def test_code_that_is_committed_after_its_run_is_found_there(wired, is_edited_again):
    wired.write({"src/a.sh": "echo a\n"}).add_stage(
        "a: {cmd: sh src/a.sh > a, deps: [src], outs: [a]}"
    )
    wired.sh("dvc repro" + ("; echo true >> src/a.sh" if is_edited_again else ""))
    commit = wired.commit()
    trail = wired.tool("trace", "a", "--rev", "HEAD").stdout
    assert "with code that was not yet committed" in trail
    assert (f"Commit {commit[:12]} has all of this software" in trail) != is_edited_again


@pytest.mark.parametrize(("sizes", "is_stale"), [("[0, 2]", False), ("[1, 3]", True)])
def test_a_parameter_can_be_named_by_a_negative_index(empty, sizes, is_stale):
    empty.write({"dvc.yaml": "stages: {s: {cmd: touch a, params: [sizes.-1], outs: [a]}}"})
    empty.sh("echo 'sizes: [1, 2]' > params.yaml; dvc repro")
    empty.write({"params.yaml": f"sizes: {sizes}\n"})
    assert (not empty.settled()) == bool(errors(empty)) == is_stale


def test_a_required_pin_must_not_move(empty):
    fixed, moving = ["2.1", "[a, b]", "v3"], ["[a, latest]", "HEAD", "main", "'>=2'", "'1.*'"]
    values = dict(enumerate(fixed + moving))
    stages = (f"  s{n}: {{cmd: touch {n}, params: [p{n}], outs: ['{n}']}}\n" for n in values)
    empty.write({"dvc.yaml": f"stages:\n{''.join(stages)}"})
    empty.write({"params.yaml": "".join(f"p{n}: {{pin: {v}}}\n" for n, v in values.items())})
    empty.write({"metadata/lineage.yaml": "require: {params: [pin]}\n"}).dvc("repro")
    lacking = [f.subject for f in api.check(folder=empty.root).findings if f.required]
    assert [values[int(name[1:])] for name in lacking] == moving
