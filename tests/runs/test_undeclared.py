"""What follows from the files that runs use undeclared, under real DVC."""

import re
import shutil

import pytest
from projects import Project

from dvc_iso_lineage import api

WEIGH = {
    "weigh.py": """\
        import glob, helper
        text = open("scaled.txt").read() + open("weights.csv").read() + helper.UNIT
        text += "".join(open(tile).read() for tile in sorted(glob.glob("tiles/*")))
        open("weighed.txt", "w").write(text), open("extra.csv", "w").write(text)
        """,
    "again.py": 'open("again.txt", "w").write(open("extra.csv").read() + open("clean.txt").read())',
    "helper.py": "UNIT = 'mm'\n",
    "weights.csv": "forest,1\n",
    **{f"tiles/{n}.txt": str(n) for n in range(10)},
}
STAGES = """\
    weigh: {cmd: python weigh.py, deps: [weigh.py, scaled.txt], outs: [weighed.txt]}
    again: {cmd: python again.py, deps: [again.py, weighed.txt], outs: [again.txt]}
    """
UNDECLARED = {("undeclared-input", "weigh"), ("undeclared-input", "again")}
AT_FIRST = UNDECLARED | {("undeclared-code", "weigh")}


@pytest.fixture(scope="session")
def _weighed(tmp_path_factory, _wired):
    project = Project(shutil.copytree(_wired.root, tmp_path_factory.mktemp("weighed") / "project"))
    project.write(WEIGH).add_stage(STAGES).dvc("repro", PYTHONDONTWRITEBYTECODE="1")
    project.commit()
    return project


@pytest.fixture
def weighed(_weighed, tmp_path):
    return Project(shutil.copytree(_weighed.root, tmp_path / "project"))


def stale(project):
    findings = project.verdict()["findings"]
    return {(*f["paths"], f["severity"]) for f in findings if f["code"] == "stale-input"}


def test_they_are_sources_software_and_links_in_every_form(weighed):
    lineage = api.load(folder=weighed.root)
    sources = {source.path: source.entry.undeclared for source in lineage.sources}
    assert sources == {"raw.txt": None, "tiles": "seen", "weights.csv": "seen"}
    *_, weigh, again = lineage.steps
    assert [entry.path for entry in weigh.software] == ["weigh.py", "helper.py"]
    assert {(link.producer, link.input.path) for link in again.links} == {
        ("weigh", "weighed.txt"),
        ("weigh", "extra.csv"),
        ("clean", "clean.txt"),
    }
    xml = weighed.read("metadata/lineage.xml")
    assert re.search(r"Input: weights.csv \(md5 \w+\), undeclared\n", xml)
    assert "from at least 3 sources" in xml
    assert weighed.findings() == AT_FIRST
    assert not api.check(folder=weighed.root).passes(strict=True)
    for dialect in ("19139", "19115-2", "19115-3"):
        weighed.tool("emit", "--dialect", dialect, "-o", "../other.xml")
        weighed.tool("validate", "--against-lock", "../other.xml")
    for form in ("json", "html", "mermaid", "dot", "prov-json", "prov-n", "openlineage"):
        text = weighed.tool("export", "--format", form, "-o", "-").stdout
        assert re.search(r"weights\.csv(?s:.){0,600}(?:undeclared|being declared)", text), form


def test_a_change_is_an_error_for_data_and_a_warning_for_code(weighed):
    weighed.write({"weights.csv": "forest,2\n", "helper.py": "UNIT = 'cm'\n", "tiles/1.txt": ""})
    weighed.commit()
    expected = {("weights.csv", "error"), ("tiles", "error"), ("helper.py", "warning")}
    assert stale(weighed) == stale(weighed.clone()) == expected
    remedy = weighed.verdict()["findings"][0]["remedy"]
    assert remedy.endswith("run `dvc repro -f -s weigh` and then `dvc repro`.")
    assert weighed.sh("dvc repro -f -s weigh; dvc repro").findings() == AT_FIRST
    causes = {(c.kind, c.name) for c in api.diff("HEAD", folder=weighed.root).causes}
    assert causes == {("source", "weights.csv"), ("source", "tiles"), ("code", "helper.py")}
    assert "undeclared source  weights.csv" in weighed.tool("diff", "HEAD").stdout


def test_a_file_that_is_new_in_a_folder_or_is_gone_is_a_warning(weighed):
    weighed.write({"tiles/README": ""}).git("rm", "-q", "weights.csv")
    assert stale(weighed) == {("tiles", "warning")}
    assert ("missing-file", "weights.csv") in weighed.findings()


def test_a_rerun_is_cited_if_it_read_other_bytes_and_only_on_its_branch(weighed):
    weighed.sh("dvc repro -f -s weigh; dvc repro", PYTHONDONTWRITEBYTECODE="1")
    assert not weighed.git("status", "--porcelain")
    weighed.git("checkout", "-qb", "other")
    weighed.write({"helper.py": "UNIT = 'mm'  # The same.\n"})
    weighed.sh("dvc repro -f -s weigh; dvc repro", PYTHONDONTWRITEBYTECODE="1").commit()
    assert weighed.clone().findings() == AT_FIRST
    weighed.git("checkout", "-q", "main")
    weighed.dvc("repro")
    assert (weighed.git("status", "--porcelain"), weighed.findings()) == ("", AT_FIRST)


def test_the_remedys_lines_and_a_commit_need_no_rerun(weighed):
    run = api.load(folder=weighed.root).steps[-2].measured.id
    remedies = [f["remedy"] for f in weighed.verdict()["findings"] if f["subject"] == "weigh"]
    paths = [path for remedy in remedies for path in re.findall("`- (.*?)`", remedy)]
    assert paths == ["tiles", "weights.csv", "helper.py"]
    weighed.edit("dvc.yaml", "[weigh.py,", f"[weigh.py, {', '.join(paths)},")
    weighed.edit(
        "dvc.yaml", "outs: [weighed.txt]", "outs: [weighed.txt, {extra.csv: {cache: false}}]"
    )
    assert "run `dvc commit -f weigh` and then `dvc repro`" in remedies[0]
    weighed.sh("dvc commit -f weigh; dvc repro").commit()
    assert weighed.clone().findings() == {("undeclared-input", "again")}
    assert api.load(folder=weighed.root).steps[-2].measured.id == run


@pytest.mark.parametrize("name", ["${factor}.csv", "a: b.csv", "1.5", "null", "#é.csv"])
def test_a_remedys_line_names_the_file_to_dvc(wired, name):
    wired.write({name: "1\n", "copy.py": f"open('copy.txt', 'w').write(open({name!r}).read())"})
    wired.add_stage("copy: {cmd: python copy.py, deps: [copy.py], outs: [copy.txt]}")
    wired.sh("dvc repro").commit()
    [remedy] = [f["remedy"] for f in wired.verdict()["findings"] if f["subject"] == "copy"]
    wired.edit("dvc.yaml", "[copy.py]", f"[copy.py, {re.search('`- (.*?)`', remedy)[1]}]")
    wired.sh("dvc commit -f copy; dvc repro").commit()
    assert not wired.findings()


def test_declaring_other_bytes_is_a_break_and_a_commit_forgets_nothing(weighed):
    weighed.write({"weights.csv": "forest,2\n", "tiles/0.txt": "other"})
    weighed.edit("dvc.yaml", "[weigh.py,", "[weigh.py, weights.csv, helper.py,")
    weighed.sh("dvc commit -f weigh; dvc repro")
    [told] = [
        f["message"] for f in weighed.verdict()["findings"] if f["code"] == "unrecorded-change"
    ]
    assert told.endswith("although weights.csv is new")
    assert stale(weighed) == {("tiles", "error")}


def test_an_undeclared_output_is_traced_only_with_the_bytes_that_were_written(wired):
    wired.add_stage(
        """s: {cmd: "python -c \\"open('extra', 'w').write('1')\\"", deps: [scaled.txt]}"""
    )
    wired.dvc("repro")
    assert "raw.txt" in wired.tool("trace", "extra").stdout
    wired.write({"extra": "2"})
    assert "orphan-output" in wired.tool("trace", "extra", status=1).stdout


def test_reading_what_a_later_stage_left_is_no_cycle_and_no_error(wired):
    first = (
        "import os, time; os.path.exists('b') and open('b'); open('a', 'w').write(str(time.time()))"
    )
    wired.write({"first.py": first}).add_stage(
        """\
        first: {cmd: python first.py, deps: [first.py], outs: [a]}
        second: {cmd: cp a b, deps: [a], outs: [b]}
        """
    )
    wired.dvc("repro")
    wired.commit()
    wired.dvc("repro", "-f")
    assert stale(wired) == {("b", "warning")}
    assert wired.verdict()["passed"]
    assert "DVC cannot declare such a loop" in wired.tool("check", "--verbose").stdout
    assert "<- step second" in wired.tool("trace", "b").stdout


def test_trace_tells_of_another_result_from_the_same_inputs(wired):
    wired.add_stage("s: {cmd: date +%N > now, deps: [raw.txt], outs: [now]}").dvc("repro")
    wired.commit()
    said = "s gave another result before, from the same recorded inputs"
    assert said not in wired.tool("trace", "now").stdout
    wired.sh("dvc repro -f -s s; dvc repro")
    assert said in wired.tool("trace", "now").stdout


def test_a_run_that_nothing_saw_probably_read_the_same_files(weighed):
    weighed.write({"params.yaml": "factor: 3\n"}).dvc("repro", DVC_ISO_LINEAGE="0")
    weighed.commit()
    weighed.sh("dvc repro").commit()
    assert stale(weighed) == set()
    weighed.write({"weights.csv": "forest,2\n"}).commit()
    assert stale(weighed.clone()) == {("weights.csv", "warning")}


def test_a_params_file_is_declared_by_its_keys(wired):
    wired.write({"show.py": "open('shown', 'w').write(open('params.yaml').read())"})
    wired.add_stage("show: {cmd: python show.py, deps: [show.py], outs: [shown]}").dvc("repro")
    wired.commit()
    (finding,) = api.check(folder=wired.root).findings
    assert finding.remedy.startswith("List the keys that it needs under its `params`")
    wired.edit("dvc.yaml", "deps: [show.py]", "deps: [show.py], params: [factor]")
    wired.sh("dvc repro").commit()
    assert wired.findings() == set()
