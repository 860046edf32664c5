import json

import pytest
from markdown_it import MarkdownIt
from projects import ENV


def changes(project, *arguments):
    return json.loads(project.tool("diff", "--format", "json", *arguments).stdout)


def causes(found):
    return [(cause["kind"], cause["name"], cause["downstream"]) for cause in found["causes"]]


def test_a_parameter_is_the_cause_and_not_the_command_that_it_reaches(wired):
    assert "Nothing that the locks record has changed" in wired.tool("diff").stdout
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    lines = wired.tool("diff").stdout.splitlines()
    assert lines[:3] == [
        "total  12 -> 18  (+50.0%)",
        "  parameter  factor  2 -> 3  2 files downstream",
        "",
    ]
    wired.commit()
    wired.git("clone", "-q", ".", "../clone")
    assert changes(wired, "-C", "../clone", "HEAD~", "HEAD") == changes(wired, "HEAD~..HEAD")


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("raw.txt", "3", "9")], [("source", "raw.txt", 3)]),
        ([("raw.txt", "3\n1", "1\n3")], [("source", "raw.txt", 0)]),
        ([("report.sh", "t=0", "t=1")], [("code", "report.sh", 1)]),
        ([("dvc.yaml", "sort raw", "sort -r raw")], [("command", "clean", 2)]),
        ([("dvc.yaml", "  scale:", "  grow:")], [("stage", "grow", 0)]),
        (
            [
                ("dvc.yaml", "sh scale.sh ${factor}", "sh ./scale.sh ${factor}"),
                ("params.yaml", "2", "3"),
            ],
            [("parameter", "factor", 2), ("command", "scale", 2)],
        ),
    ],
)
def test_each_kind_of_cause(ran, edits, expected):
    for edit in edits:
        ran.edit(*edit)
    ran.dvc("repro")
    assert causes(changes(ran)) == expected


def test_a_variable_that_no_stage_tracks_is_a_parameter(ran):
    ran.edit("dvc.yaml", "    params: [factor]\n", "")
    ran.dvc("repro")
    ran.commit()
    ran.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    assert causes(changes(ran)) == [("parameter", "factor", 2)]


def test_a_stage_added_and_one_removed(ran):
    ran.dvc("remove", "report")
    ran.dvc(
        "stage", "add", "-n", "top", "-d", "clean.txt", "-o", "top", "--run", "cp clean.txt top"
    )
    found = changes(ran)
    assert [(c["old"], c["new"]) for c in found["causes"]] == [(None, "top"), ("report", None)]
    assert causes(changes(ran, "--for", "top")) == [("stage", "top", 1)]


def test_a_tool_version_is_a_cause(empty, tmp_path):
    stage = "{cmd: dvc-iso-lineage run -- jq > out, deps: [in], outs: [out]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n", "in": ""})
    for version in ("1.6", "1.7"):
        empty.commit()
        empty.write({"../tools/jq": f"#!/bin/sh\necho jq-{version}"})
        (tmp_path / "tools/jq").chmod(0o755)
        empty.dvc("repro", "-f", PATH=f"{tmp_path / 'tools'}:{ENV['PATH']}")
    assert [(c["kind"], c["old"], c["new"]) for c in changes(empty)["causes"]] == [
        ("tool", "1.6", "1.7")
    ]


def test_an_output_with_no_cause_comes_first(wired):
    wired.write({"scaled.txt": "100\n"}).dvc("commit", "-f", "scale")
    wired.dvc("repro")
    found = changes(wired)
    assert found["causes"] == []
    assert [(e["path"], e["unexplained"], e["follows"]) for e in found["effects"][:2]] == [
        ("scaled.txt", True, []),
        ("report.json", False, ["scaled.txt"]),
    ]
    assert "NO RECORDED CAUSE" in wired.tool("diff").stdout.splitlines()[1]


def test_log_gives_each_version_with_its_causes(ran):
    ran.write({"raw.txt": "9\n"}).dvc("repro", "-s", "clean")
    ran.commit()
    ran.dvc("repro")
    second = ran.commit()
    ran.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    versions = json.loads(ran.tool("log", "report.json", "--format", "json").stdout)["versions"]
    assert [each["commit"] for each in versions] == [None, second, ran.git("rev-parse", "HEAD~2")]
    assert [[c["name"] for c in each["causes"]] for each in versions] == [
        ["factor"],
        ["raw.txt"],
        [],
    ]
    text = ran.tool("log", "report.json", "-n", "1").stdout
    assert "total  18 -> 27" in text
    assert "raw.txt" not in text
    assert ran.tool("log", "report.json").stdout.endswith("  first recorded\n")


def test_what_cannot_be_compared_gets_its_remedy(ran):
    assert "no revision `nope`" in ran.tool("diff", "nope", status=2).stderr
    assert "no dvc.lock" in ran.tool("diff", "HEAD~", status=2).stderr
    assert "No stage" in ran.tool("diff", "--for", "nope", status=2).stderr
    assert "No stage" in ran.tool("log", "nope", status=2).stderr
    clone = ran.clone()
    for command in (["diff", "HEAD~"], ["log", "report.json"]):
        assert "git fetch --unshallow" in clone.tool(*command, status=2).stderr


def rendered_after_change(project, lock):
    project.write({"dvc.lock": json.dumps(lock("a"))}).commit()
    project.write({"dvc.lock": json.dumps(lock("b"))})
    text = project.tool("diff", "--format", "markdown").stdout
    return text, MarkdownIt("commonmark").enable("table").render(text)


def test_markdown_keeps_text_as_text(empty):
    odd = "<script>\"'`|*x*[a](b)\n```"

    def lock(value):
        outs = [{"path": odd, "md5": value}]
        return {odd: {"cmd": "x", "params": {"p": {odd: odd + value}}, "outs": outs}}

    _, html = rendered_after_change(empty, lock)
    for markup in ("<script", "<em>", "<a "):
        assert markup not in html
    assert html.count("<td>") == 7
    assert html.count("<pre>") == 1


def test_markdown_fits_a_comment_at_2000_stages(empty):
    def lock(value):
        def stage(n):
            deps = [{"path": f"{'long/' * 30}in{n}", "md5": value}]
            return {"cmd": "x", "deps": deps, "outs": [{"path": f"{'é' * 150}{n}", "md5": value}]}

        return {f"s{n}": stage(n) for n in range(2000)}

    text, html = rendered_after_change(empty, lock)
    assert len(text.encode()) < 65_536
    assert "2,000 files changed, from 2,000 causes" in text
    assert "language-mermaid" in html


def test_two_causes_at_once_are_told_apart_by_what_each_reaches(forest):
    forest.edit("params.yaml", "bilinear", "cubic")
    forest.edit("data/factors.csv", "0.48", "0.50")
    forest.dvc("repro")
    found = changes(forest)
    because = {
        effect["metric"] or effect["path"]: {found["causes"][id]["name"] for id in effect["causes"]}
        for effect in found["effects"]
    }
    assert because["build/north.tif"] == {"reproject.resampling"}
    assert because["build/factors.json"] == {"data/factors.csv"}
    assert because["total_tco2e"] == {"reproject.resampling", "data/factors.csv"}
    assert causes(changes(forest, "--for", "build/factors.json")) == [
        ("source", "data/factors.csv", 1)
    ]


def test_a_hand_edit_is_not_blamed_on_an_earlier_harmless_change(wired):
    wired.write({"report.sh": wired.read("report.sh") + "# A comment.\n"}).dvc("repro")
    wired.commit()
    wired.write({"report.json": "{}"}).dvc("commit", "-f", "report")
    newest = json.loads(wired.tool("log", "report.json", "--format", "json").stdout)["versions"][0]
    assert (newest["causes"], newest["effects"][0]["unexplained"]) == ([], True)
    assert changes(wired, "HEAD~")["effects"][0]["unexplained"]
