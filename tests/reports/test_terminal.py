"""`check` and the statement, as their readers meet them."""

import re

import pytest

from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Code, Verdict
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.reports import terminal
from dvc_iso_lineage.text.statement import sentences
from dvc_iso_lineage.text.verdicts import new_finding


def statement(project):
    return "".join(project.xml().find("{*}statement").itertext()).strip().splitlines()


def test_a_sound_project_prints_one_line(wired):
    done = wired.tool("check")
    assert done.stdout + done.stderr == (
        "Passed: 0 errors, 0 warnings, 0 not checked (3 steps, 6 files verified).\n"
    )


def test_each_kind_is_told_once_and_a_broken_record_first(wired):
    wired.add_stage("new: {foreach: [a, b, c, d], do: {cmd: echo}}")
    lines = wired.tool("check", status=1).stdout.splitlines()
    assert lines[0].endswith("(and 3 more like it)")
    assert lines[-2] == "    Run `dvc repro`."
    assert lines[-1].startswith("Failed, as the pipeline needs `dvc repro`: 5 errors")
    assert wired.tool("check", "--verbose", status=1).stdout.count("never-run") == 4
    lines = wired.write({"report.json": "{}"}).tool("check", status=1).stdout.splitlines()
    assert lines[0].startswith("error: hash-mismatch: report.json")
    assert lines[-1].startswith("Failed, as the trail is broken and the pipeline needs")


@pytest.mark.parametrize(
    "harm",
    [
        "echo 9 > scaled.txt",
        "echo 9 > scaled.txt; dvc commit -f scale; dvc repro",
        "dvc freeze report; echo 9 > raw.txt; dvc repro",
        "echo 'factor: 3' > params.yaml; DVC_ISO_LINEAGE=0 dvc repro; dvc repro",
        "echo ' ' >> metadata/lineage.xml",
        "rm scale.sh",
        "mkdir sub; echo 'stages: {a: {cmd: echo 1 > a, outs: [a]}}' > sub/dvc.yaml",
    ],
)
def test_a_remedy_clears_its_finding_from_any_folder(wired, harm):
    wired.sh(f"{harm}; mkdir -p 'deep/er still'")
    assert wired.findings()
    assert wired.paste_remedies(cwd="deep/er still") == set()


def test_the_statement_is_in_plain_words(ran):
    ran.write({"scaled.txt": "9\n"}).tool("init")
    ran.dvc("commit", "-f", "scale")
    ran.edit("dvc.lock", "stages:\n", "stages:\n  abandoned:\n    cmd: echo\n")
    ran.tool("disclose", "unrecorded-change", "scale", "--reason", "An outlier was removed")
    kept = statement(ran)
    ran.tool("init", "--remove")
    assert kept[4].startswith("Each step says whether its run was witnessed")
    assert kept[:4] + kept[5:] == statement(ran)[:4] + statement(ran)[7:]
    assert [re.sub(r"\d{4}-\d\d-\d\d", "DAY", line) for line in statement(ran)[1:]] == [
        "The result is report.json.",
        "The source is raw.txt.",
        "The steps, in order, are clean (Sort the readings), scale and report.",
        "Of 2 links between steps, 1 is confirmed by matching hashes and 1 is broken.",
        "Of the 3 recorded steps, 1 was entered in the lock without being run, on DAY; "
        "2 have no recorded run time, and were committed to Git on DAY.",
        "Sources may be missing, as 3 steps were not fully observed.",
        "There is a break in the trail: "
        "the present version of scaled.txt was not made by a run of the step scale.",
        "There is a break in the trail: "
        "the step report used another version of scaled.txt than the one that is recorded now.",
        "The makers disclosed on DAY, about scale: An outlier was removed.",
    ]


def test_a_rerun_leaves_the_statement_as_it_is(ran):
    ran.tool("init")
    before = statement(ran)
    ran.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    assert statement(ran) == before


def test_settings_are_no_sources_and_a_download_has_an_unknown_one(empty):
    stages = """\
        stages:
          fetch: {cmd: touch a log, deps: [conf/site.yml, .env, config.yaml], outs: [a, log]}
          use: {cmd: touch b, deps: [a], outs: [b]}
        """
    files = dict.fromkeys(["conf/site.yml", ".env", "config.yaml"], "x: 1")
    empty.write({"dvc.yaml": stages, **files}).dvc("repro")
    assert statement(empty)[0].endswith("with no recorded source.")
    assert statement(empty)[1] == "The results are b and log."
    graph = empty.graph()
    assert (graph["sources"], len(graph["steps"][0]["settings"])) == ([], 3)
    empty.write({"metadata/lineage.yaml": "sources: {config.yaml: {title: Site list}}"})
    assert statement(empty)[2] == "The source is Site list."


def test_many_results_are_named_by_their_folders():
    paths = ["map.pdf", "doc/a.md", *(f"tiles/{x}/{y}.png" for x in range(50) for y in range(5))]
    step = Step("s", 1, "dvc.yaml", ".", (), None, {}, (), (), tuple(map(Entry, paths)), ())
    assert sentences(Lineage((step,), ()))[1] == (
        "The results are map.pdf, doc/a.md and 250 outputs in tiles/."
    )


@pytest.mark.parametrize(
    ("frozen", "folder", "program"),
    [("reproject", ".", "dvc"), ("b", "../reprojection", "dvc --cd ../reprojection")],
)
def test_the_shared_remedy_is_not_cut_at_a_name_that_starts_with_repro(frozen, folder, program):
    stages = [
        Definition(frozen, "dvc.yaml", frozen, ".", (), frozen=True),
        Definition("c", "dvc.yaml", "c", ".", ()),
    ]
    findings = [
        new_finding(Code.NEVER_RUN, stage.id, rerun=[stage], lock="dvc.lock") for stage in stages
    ]
    verdict = terminal.placed(Verdict((*findings,), (), 0, 0), folder, "")
    assert f"Run `{program} repro --all-pipelines`." in terminal.brief_verdict(
        verdict, strict=False
    )


def test_many_changed_parameters_are_counted(empty):
    empty.write({"dvc.yaml": "stages: {s: {cmd: touch a, params: [w], outs: [a]}}"})
    empty.write({"params.yaml": f"w: {dict.fromkeys('abcdefghij', 1)}"}).dvc("repro")
    empty.write({"params.yaml": f"w: {dict.fromkeys('abcdefghij', 2)}"})
    said = empty.tool("check", status=1).stdout
    assert ("w.c" in said, "w.d" in said, "7 more" in said) == (True, False, True)
