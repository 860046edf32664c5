"""Each finding, caused under real DVC, beside the nearest case that must not cause it."""

import re

import pytest

from dvc_iso_lineage import api

CONFIG = "metadata/lineage.yaml"


def codes(project, *arguments):
    return {code for code, _ in project.findings(*arguments)}


def edit_by_hand(project):
    project.write({"scaled.txt": "100\n"}).dvc("commit", "-f", "scale")


def test_a_sound_project_passes_and_is_left_alone(wired):
    assert wired.tool("check", "--strict").stdout.startswith("Passed: 0 errors, 0 warnings, 0 not")
    assert wired.git("status", "--porcelain") == ""


def test_without_data_it_passes_only_what_it_could_check(wired):
    clone = wired.clone()
    verdict = clone.verdict()
    assert (verdict["passed"], verdict["findings"]) == (True, [])
    assert {e["subject"] for e in verdict["not_checked"]} == {
        "clean.txt",
        "scaled.txt",
        "report.json",
    }
    assert "3 not checked" in clone.tool("check", "--strict", status=1).stdout


def test_orphan_output(wired):
    assert wired.findings("report.json") == set()
    assert wired.write({"map.png": "x"}).findings("map.png") == {("orphan-output", "map.png")}
    wired.write({CONFIG: "deliverables: [report.json, ./map.png]"}).dvc("repro")
    assert wired.findings() == {("orphan-output", "map.png")}
    assert "no step made map.png" in wired.read("metadata/lineage.xml")


def test_a_stray_file_in_a_named_folder_is_an_orphan(empty):
    stage = "{cmd: mkdir -p maps && touch maps/a.png, outs: [maps/a.png]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n"}).dvc("repro")
    assert codes(empty, "maps") == {"before-adoption"}
    assert ("orphan-output", "maps/b.png") in empty.write({"maps/b.png": ""}).findings("maps")


def test_hash_mismatch_is_judged_within_the_named_paths_and_stays_out_of_the_xml(wired):
    wired.write({"report.json": "{}", "scale.sh": "# edited"})
    assert wired.findings() == {("hash-mismatch", "report.json"), ("hash-mismatch", "scale.sh")}
    assert wired.findings("clean.txt") == set()


def test_directories_and_legacy_hashes_are_hashed_as_dvc_does(empty):
    stages = "stages: {s: {cmd: mkdir d && cp in d/a, deps: [in], outs: [d]}}"
    empty.write({"dvc.yaml": stages, "in": "a\n", ".dvcignore": "*.tmp\n"}).dvc("repro")
    assert "hash-mismatch" not in codes(empty.write({"d/x.tmp": "ignored"}))
    empty.write({"in": b"a\r\n", "d/a": b"a\r\n"})
    assert {("hash-mismatch", "in"), ("hash-mismatch", "d")} <= empty.findings()
    empty.write({"dvc.lock": re.sub(r" +hash: md5\n", "", empty.read("dvc.lock"))})
    assert empty.verdict()["summary"]["files_verified"] == 2


def test_a_directory_whose_data_was_not_pulled_is_not_a_mismatch(empty):
    stages = "stages: {s: {cmd: cat data/a > out, deps: [data], outs: [out]}}"
    empty.write({"dvc.yaml": stages, "data/a": "1"}).dvc("add", "data/a")
    empty.dvc("repro")
    empty.commit()
    assert codes(empty.clone()) == {"before-adoption"}


def test_stale_input(wired):
    wired.write({"raw.txt": "2\n3\n1\n"}).dvc("repro", "-s", "clean")
    assert "stale-input" not in codes(wired)
    wired.write({"raw.txt": "7\n"}).dvc("repro", "-s", "clean")
    assert ("stale-input", "scale") in wired.findings()


def test_the_data_settles_a_link_that_the_lock_cannot(empty):
    stages = """\
        stages:
          a: {cmd: mkdir d && cp in d/x, deps: [in], outs: [d]}
          b: {cmd: cp d/x y, deps: [d/x], outs: [y]}
        """
    empty.write({"dvc.yaml": stages, "in": "1"}).dvc("repro")
    assert "stale-input" not in codes(empty)
    empty.write({"in": "2"}).dvc("repro", "-s", "a")
    assert ("stale-input", "b") in empty.findings()
    empty.commit()
    assert "stale-input" in {each["code"] for each in empty.clone().verdict()["not_checked"]}


def test_unrecorded_change_is_published_and_a_true_rerun_clears_it(wired):
    edit_by_hand(wired)
    wired.dvc("repro")
    assert wired.settled()
    wired.commit()
    assert wired.clone().findings() == {("unrecorded-change", "scale")}
    assert "scaled.txt was not made by a run of the step scale" in wired.read(
        "metadata/lineage.xml"
    )
    wired.dvc("repro", "-f")
    assert wired.findings() == set()


def test_before_adoption_an_edit_cannot_be_told_from_a_rerun(ran):
    edit_by_hand(ran)
    ran.commit()
    assert "unrecorded-change" not in codes(ran)
    ran.tool("init")
    ran.dvc("repro")
    assert codes(ran) == {"before-adoption"}


def test_unrecorded_change_that_only_the_history_shows(wired):
    for files in ({"params.yaml": "factor: 3\n"}, {"scaled.txt": "9\n"}):
        wired.write(files).dvc("commit", "-f", "scale", DVC_ISO_LINEAGE="0")
        wired.commit()
    assert ("unrecorded-change", "scale") in wired.findings()
    assert "unrecorded-change" in {each["code"] for each in wired.clone().verdict()["not_checked"]}


def test_a_measured_run_or_a_fetch_explains_other_bytes(empty):
    stages = """\
        stages:
          fetch: {cmd: date +%N > a, outs: [a]}
          poll: {cmd: date +%N > b, deps: [in], outs: [b], always_changed: true}
          wrapped: {cmd: dvc-iso-lineage run -- date +%N > c, deps: [in], outs: [c]}
        """
    empty.write({"dvc.yaml": stages, "in": ""}).tool("init")
    for _ in range(2):
        empty.dvc("repro", "-f")
        empty.commit()
    assert empty.findings() == set()
    empty.write({"in": "never read"}).dvc("commit", "-f", "wrapped")
    assert ("unrecorded-change", "wrapped") in empty.findings()


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("params.yaml", "2", "5", {"scale"}),
        ("params.yaml", "2", "2\nunused: 1", set()),
        ("dvc.yaml", "sort raw", "sort -r raw", {"clean"}),
        ("dvc.yaml", "[raw.txt]", "[raw.txt, scale.sh]", {"clean"}),
        ("dvc.yaml", "[raw.txt]", "[./raw.txt]  # respelt", set()),
    ],
)
def test_definition_changed(wired, file, old, new, changed):
    wired.edit(file, old, new)
    assert {s for code, s in wired.findings() if code == "definition-changed"} == changed


def test_never_run_and_stale_lock_entry(wired):
    wired.edit("dvc.yaml", "  report:", "  summary:")
    assert {("never-run", "summary"), ("stale-lock-entry", "report")} <= wired.findings()
    assert wired.findings("scaled.txt") == set()


def test_outdated_xml(wired):
    wired.write(
        {"metadata/lineage.xml": wired.read("metadata/lineage.xml").replace("\n", "\r\n").encode()}
    )
    assert wired.findings() == set()
    wired.edit("dvc.yaml", "Sort the readings", "Order them")
    (finding,) = wired.verdict()["findings"]
    assert (finding["code"], finding["subject"]) == ("outdated-xml", "metadata/lineage.xml")
    wired.run(*re.search("`(.*?)`", finding["remedy"])[1].split())
    assert wired.findings() == set()


def test_undeclared_source(wired):
    wired.git("rm", "--cached", "raw.txt")
    assert wired.findings() == {("undeclared-source", "raw.txt")}
    assert (wired.verdict()["passed"], wired.verdict("--strict")["passed"]) == (True, False)
    assert (
        wired.write({CONFIG: "sources: {raw.txt: {title: Mine}}"}).findings("report.json") == set()
    )
    wired.write({CONFIG: ""}).dvc("add", "raw.txt")
    assert wired.findings("report.json") == set()


def test_path_collision(ran):
    ran.dvc("stage", "add", "-n", "count", "-d", "raw.txt", "--run", "wc raw.txt")
    assert "path-collision" not in codes(ran)
    ran.write({"raw.txt": "4\n"}).dvc("repro", "-s", "count")
    assert codes(ran) == {"path-collision", "stale-input", "before-adoption"}
    assert len(ran.xml().findall("{*}source")) == 2


def test_unpinned_and_the_configs_severities(ran):
    assert ran.findings() == {("before-adoption", "dvc.lock")}
    assert not ran.write({CONFIG: "severity: {before-adoption: error}"}).verdict()["passed"]
    ran.write({CONFIG: "severity: {unpinned: note}\nrequire: {container: true, stages: [scale]}"})
    errors = [f["subject"] for f in ran.verdict()["findings"] if f["severity"] == "error"]
    assert errors == ["scale"]


def test_a_required_pin_covers_a_group_in_a_folder_with_an_at_sign(empty):
    group = "stages: {fit: {foreach: [a, b], do: {cmd: 'echo > ${item}', outs: ['${item}']}}}"
    require = "require: {container: true, stages: ['v@2/dvc.yaml:fit']}"
    empty.write({"v@2/dvc.yaml": group, CONFIG: require}).dvc("repro", "-P")
    errors = [f["subject"] for f in empty.verdict()["findings"] if f["severity"] == "error"]
    assert errors == ["v@2/dvc.yaml:fit@a", "v@2/dvc.yaml:fit@b"]


@pytest.mark.parametrize("script", ["fit.sh", '"fit.sh"'])
def test_a_script_that_nothing_versions_is_unpinned(empty, script):
    stage = f"stages:\n  fit:\n    cmd: dvc-iso-lineage run -- sh {script}\n    outs: [out]\n"
    empty.write({"dvc.yaml": stage, "fit.sh": "echo > out"}).dvc("repro")
    assert [f["message"] for f in empty.verdict()["findings"]] == [
        "fit runs a script that is neither a dependency nor at a commit",
        "fit used the code in fit.sh, which it does not declare",
    ]


def test_a_floating_value_is_unpinned(wired):
    wired.edit("dvc.yaml", "params: [factor]", "params: [factor, table]")
    wired.write({"params.yaml": "factor: 2\ntable: {version: latest}\n"}).dvc("repro")
    assert [f["message"] for f in wired.verdict()["findings"]] == [
        "scale has table.version = latest"
    ]


def test_missing_file(wired):
    clone = wired.clone()
    (wired / "scaled.txt").unlink()
    (clone / "raw.txt").unlink()
    assert wired.findings() == {("missing-file", "scaled.txt")}
    assert clone.findings() == {("missing-file", "raw.txt")}


def test_annotations_keep_a_path_on_one_line(wired):
    lines = wired.tool(
        "check", "a\n::add-mask::b", "--format", "github", status=1
    ).stdout.splitlines()
    assert len(lines) == 2
    assert lines[0].startswith("::error file=a%0A%3A%3Aadd-mask%3A%3Ab,title=orphan-output::")


def test_a_stage_with_only_parameters_does_not_pass_for_a_fetch(empty):
    stage = "{cmd: echo 1 > out, params: [k], outs: [out]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n", "params.yaml": "k: 1"}).tool("init")
    empty.dvc("repro")
    empty.write({"out": "5"}).dvc("commit", "-f", "s", DVC_ISO_LINEAGE="0")
    assert ("unrecorded-change", "s") in empty.findings()


def test_bytecode_in_a_folder_of_code_is_warned_of_and_is_no_false_alarm(empty):
    stage = "{cmd: python src/make.py > out, deps: [src], outs: [out]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n", ".gitignore": "__pycache__\n"})
    empty.write({"src/make.py": "import shared", "src/shared.py": ""}).tool("init")
    assert "add that name to .dvcignore" in empty.dvc("repro", PYTHONDONTWRITEBYTECODE="").stderr
    empty.commit()
    verdict = empty.clone().verdict()
    assert verdict["findings"] == []
    assert "src" in {each["subject"] for each in verdict["not_checked"]}

    assert ".dvcignore" not in empty.write({".dvcignore": "__pycache__\n"}).dvc("repro").stderr
    (empty / "src/shared.py").unlink()
    assert empty.findings() == {("hash-mismatch", "src")}


def test_hashing_reports_every_byte(wired):
    told = []
    wired.write({"raw.txt": b"0" * 600_000})
    api.check(folder=wired.root, progress=lambda count, total: told.append((count, total)))
    assert len(told) > 6
    assert sum(count for count, _ in told) == told[0][1]


def test_a_remedy_works_for_a_file_that_is_named_like_an_option(empty):
    empty.write(
        {"-n.txt": "1", "dvc.yaml": "stages: {s: {cmd: touch a, deps: [-n.txt], outs: [a]}}"}
    )
    empty.sh("dvc add ./-n.txt; dvc remote add -d store ../store; dvc repro; dvc push").commit()
    (empty / "-n.txt").unlink()
    assert ("missing-file", "-n.txt") in empty.findings()
    assert ("missing-file", "-n.txt") not in empty.paste_remedies()
