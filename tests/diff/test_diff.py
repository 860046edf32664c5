import json

import pytest
from markdown_it import MarkdownIt
from projects import ENV

from dvc_iso_lineage.diff.causes import of_step
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Definition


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
    without_cache = changes(wired, "-C", "../clone", "HEAD~", "HEAD")
    assert without_cache["causes"] == changes(wired, "HEAD~..HEAD")["causes"]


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
    assert [version["commit"] for version in versions] == [
        None,
        second,
        ran.git("rev-parse", "HEAD~2"),
    ]
    assert [[c["name"] for c in version["causes"]] for version in versions] == [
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


def locked(project, old, new):
    """Commit a lock with one value of the parameter `p`, and leave another in the workspace."""
    for value, md5 in ((old, "a"), (new, "b")):
        project.commit()
        stage = {"cmd": "x", "params": {"params.yaml": {"p": value}}}
        project.write(
            {"dvc.lock": json.dumps({"s": stage | {"outs": [{"path": "o", "md5": md5}]}})}
        )
    return project.tool("diff").stdout.splitlines()[1]


MANY = [f"station{n}" for n in range(80)]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (MANY, [*MANY[:40], "lerwick", *MANY[40:]], 'added "lerwick"'),
        (MANY, [*MANY[1:], "lerwick"], 'added "lerwick"; removed "station0"'),
        (MANY, MANY[::-1], "the order changed"),
        (MANY, MANY[:1], 'removed "station1", "station2", "station3", "station4", 75 more'),
        ([1, 1, 2], [1, 2], "removed 1"),
        ([0, 0, 10, 10], [0, 0, 10, 20], "[3] 10 -> 20"),
        ([4, 50], [50, 4], "[0] 4 -> 50, [1] 50 -> 4"),
        (
            [{"n": 1, "at": MANY}],
            [{"n": 2, "at": MANY[1:]}],
            '[0].at (removed "station0"), [0].n 1 -> 2',
        ),
        (["--password", "hunter2-old"], ["--password", "hunter2-new"], "a masked item changed"),
        ("x" * 300 + "old", "x" * 300 + "new", f"...{'x' * 20}old -> ...{'x' * 20}new"),
    ],
)
def test_a_long_value_is_shown_by_what_changed(empty, old, new, shown):
    assert locked(empty, old, new) == f"  parameter  p  {shown}  1 file downstream"


def test_changed_items_are_text_in_markdown_and_whole_in_json(empty):
    locked(empty, MANY, [*MANY, "<b>|@all"])
    html = MarkdownIt().enable("table").render(empty.tool("diff", "--format=markdown").stdout)
    assert "<td><code>added &quot;&lt;b&gt;|@all&quot;</code></td>" in html
    assert changes(empty)["causes"][0]["old"] == MANY


def test_a_tool_is_blamed_only_if_both_measured_runs_used_it():
    def blamed(command, basis):
        def step(version, basis, **tools):
            tools |= {"DVC": version, "jq": version}
            receipt = Receipt(id="", basis=basis, stage="s", signature="", time=None, tools=tools)
            return Step("s", 1, "", ".", (command,), None, {}, (), (), (), (), receipt=receipt)

        stage = Definition("s", "", "s", ".", (command,))
        steps = step("1", Basis.MEASURED, numpy="1"), step("2", basis, scipy="2")
        return [cause.name for cause in of_step(*steps, stage, stage)]

    assert blamed("jq . in.dvc > out", Basis.MEASURED) == ["jq"]
    assert blamed("dvc get . in && jq . in", Basis.MEASURED) == ["DVC", "jq"]
    assert blamed("jq . in", Basis.NOTICED) == blamed("jq . in", Basis.LOCKED) == []


@pytest.mark.parametrize(
    ("out", "listed"),
    [
        ("{'${to}/score.json': {cache: false}}", "${to}/score.json"),
        ("out/score.json", "${to}"),
        ("out", "${to}/${name}.json"),
        ("{out: {cache: false}}", "out"),
    ],
)
def test_metrics_are_found_through_variables_and_in_folders(empty, out, listed):
    stage = f"{{cmd: mkdir -p out && cp in out/score.json, deps: [in], outs: [{out}]}}"
    pipeline = f"vars: [name: score]\nstages:\n  s: {stage}\nmetrics: ['{listed}']\n"
    empty.write({"dvc.yaml": pipeline, "params.yaml": "to: out\n"})
    for value in (4, 5):
        empty.write({"in": json.dumps({"rmse": value})}).dvc("repro")
        empty.commit()
    assert empty.tool("diff", "HEAD~", "HEAD").stdout.startswith("rmse  4 -> 5  (+25.0%)\n")
    assert "rmse  4 -> 5" in empty.tool("log", "out/score.json").stdout


def test_a_metric_that_stays_nan_has_not_changed(empty):
    stage = "{cmd: cp in m.json, deps: [in], metrics: [m.json]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n", "in": '{"a": NaN, "b": 1}'}).dvc("repro")
    empty.commit()
    empty.tool("init")
    empty.write({"in": '{"a": NaN, "b": Infinity}'}).dvc("repro")
    found = [(e["metric"], e["old"], e["new"]) for e in changes(empty)["effects"] if e["metric"]]
    assert found == [("b", 1, "Infinity")]


def many_metrics(project, values, cache):
    stage = f"{{cmd: cp in.json m.json, deps: [in.json], metrics: [m.json: {{cache: {cache}}}]}}"
    if not (project / "metadata").exists():
        project.write({"dvc.yaml": f"stages:\n  s: {stage}\n"}).tool("init")
    project.write({"in.json": json.dumps(values)}).dvc("repro")
    project.commit()


def numbers(found):
    return {e["metric"]: (e["old"], e["new"]) for e in found["effects"] if e["metric"]}


def test_metrics_past_a_receipts_limit_are_compared_or_said_not_to_be(empty):
    values = {f"k{number}": number for number in range(60)}
    many_metrics(empty, values, "false")
    assert "any after the first 50 in m.json" in empty.read("metadata/lineage.xml")
    many_metrics(empty, {"first": 1} | values | {"k0": 7, "k59": 8}, "false")
    found = changes(empty, "HEAD~", "HEAD")
    assert numbers(found) == {"first": (None, 1), "k0": (0, 7), "k59": (59, 8)}
    assert found["partly_compared"] == []

    empty.sh("rm -rf m.json .dvc/cache; git commit -qa --amend -m.")  # Only its receipt is left.
    found = changes(empty, "HEAD~")
    assert (numbers(found), found["partly_compared"]) == ({"k0": (0, 7)}, ["m.json"])
    for command in (["diff", "HEAD~"], ["diff", "HEAD~", "--format=markdown"], ["log", "m.json"]):
        assert "Not all the values in" in empty.tool(*command).stdout


def test_a_metric_that_was_edited_in_git_is_pointed_out(empty):
    many_metrics(empty, {"total": 1}, "false")
    empty.write({"m.json": b'{"total":\r\n1}\r\n'}).commit()
    assert changes(empty, "HEAD~", "HEAD")["findings"] == []
    empty.write({"m.json": '{"total": 999}'}).commit()
    [finding] = changes(empty, "HEAD~", "HEAD")["findings"]
    assert (finding["code"], finding["subject"]) == ("hash-mismatch", "m.json")


def test_each_value_of_a_group_has_its_own_line_in_the_xml(empty):
    stage = "stages: {s: {cmd: echo 1 > out, params: [grid], outs: [out]}}"
    empty.write({"dvc.yaml": stage, "params.yaml": "grid: {size: 4, names: [a], none: {}}"})
    empty.dvc("repro")
    lines = empty.tool("emit", "-o", "-").stdout.splitlines()
    assert [line.partition(":grid.")[2] for line in lines if line.startswith("Parameter")] == [
        'names = ["a"]',
        "none = {}",
        "size = 4",
    ]


def test_parameters_with_one_dotted_name_stay_apart(empty):
    stage = "stages: {s: {cmd: date +%N > out, params: [fit, fit.lr], outs: [out]}}"
    empty.write({"dvc.yaml": stage, "params.yaml": "fit: {lr: 1, a.b: 7, a: {b: 8}}"}).dvc("repro")
    assert empty.tool("emit", "-o", "-").stdout.count("fit.lr = 1") == 1
    empty.commit()
    empty.edit("params.yaml", "7", "9")
    assert ("definition-changed", "s") in empty.findings()
    empty.dvc("repro")
    assert [(c["kind"], c["old"], c["new"]) for c in changes(empty)["causes"]] == [
        ("parameter", 7, 9)
    ]


def test_an_edit_to_metrics_too_large_for_a_receipt_is_pointed_out(empty):
    stage = "stages: {s: {cmd: cp in m.json, deps: [in], metrics: [{m.json: {cache: false}}]}}"
    empty.write({"dvc.yaml": stage, "in": json.dumps({f"k{n}": 0.5 for n in range(2000)})})
    empty.sh("dvc repro").commit()
    empty.edit("m.json", '"k0": 0.5', '"k0": 0.9')
    empty.commit()
    assert "m.json" in empty.tool("diff", "HEAD~", "HEAD").stdout
