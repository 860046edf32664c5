"""What the page says, read without a browser."""

import json
import re

import lxml.html
import pytest
from exports import synthetic
from exports.reading import REASON

from dvc_iso_lineage.api import trace_path
from dvc_iso_lineage.commands.export import export
from dvc_iso_lineage.model.finding import Code
from dvc_iso_lineage.text import verdicts
from dvc_iso_lineage.text.language import ENGLISH, say


def parsed(project, *targets):
    return lxml.html.fromstring(export("html", targets, folder=project.root))


def verdict(project):
    found = parsed(project).get_element_by_id("verdict")
    return found.get("class").split()[1], found.findtext(".//b")


def states(project):
    panels = parsed(project).xpath("//*[@id='items']/*[@data-state]")
    return {panel.findtext(".//b"): panel.get("data-state") for panel in panels}


def traced(project, name):
    found = trace_path(name, folder=project.root)
    if verdicts.breaks(found.branches):
        return "disclosed" if found.accounted_for else "broken"
    return "unchecked" if "could not be made" in found.conclusion else "whole"


def test_the_overall_verdict_is_that_of_check(wired):
    assert verdict(wired) == ("whole", "Passed")
    assert verdict(wired.clone()) == ("unchecked", "Passed what could be checked")
    wired.write({"clean.txt": "edited\n"})
    assert verdict(wired) == ("broken", "Failed, as the trail is broken")
    wired.tool("disclose", "hash-mismatch", "clean.txt", "--reason", REASON)
    wired.tool("emit")
    assert verdict(wired) == ("disclosed", "Passed, with a break in the trail")


@pytest.mark.parametrize(
    "edited", ["results/report.md", "build/north.tif", "data/factors.csv", "src/clip.py"]
)
def test_every_step_and_file_has_the_verdict_of_trace(forest, edited):
    with (forest.root / edited).open("ab") as file:
        file.write(b"\n")
    found = states(forest)
    assert set(found.values()) == {"whole", "broken"}
    assert found == {name: traced(forest, name) for name in found}


def test_a_disclosed_break_hides_no_other_from_the_verdict(wired):
    wired.write({"raw.txt": "edited\n", "scaled.txt": "edited\n"})
    wired.tool("disclose", "hash-mismatch", "scaled.txt", "--reason", REASON)
    found = states(wired)
    assert (found["scale"], found["scaled.txt"]) == ("broken", "broken")
    assert found == {name: traced(wired, name) for name in found}


@pytest.mark.parametrize(("made", "read"), [("d/a", "d"), ("d", "d/a")])
def test_a_break_reaches_a_step_that_reads_its_folder_or_a_part_of_it(empty, made, read):
    stages = {
        "make": {"cmd": "mkdir -p d && echo 1 > d/a", "outs": [made]},
        "copy": {"cmd": "cat d/a > copy.txt", "deps": [read], "outs": ["copy.txt"]},
    }
    empty.write({"dvc.yaml": json.dumps({"stages": stages})}).dvc("repro")
    assert traced(empty, "copy.txt") == "whole"
    empty.write({"d/a": "edited\n"})
    assert traced(empty, "copy.txt") == states(empty)["copy.txt"] == "broken"


def test_the_verdicts_agree_in_a_tangle_without_data(folder):
    uses = synthetic.tangle(20, seed=1)
    stale = next(name for name, deps in uses.items() if deps and deps[0].endswith(".out"))
    found = states(synthetic.outdate(synthetic.write(folder, uses), stale))
    assert set(found.values()) == {"unchecked", "broken"}
    assert found == {name: traced(folder, name) for name in found}


def test_a_deliverable_that_nothing_made_is_a_broken_result(ran):
    ran.write({"metadata/lineage.yaml": "deliverables: [map.pdf]\n"})
    assert states(ran)["map.pdf"] == "broken"


def test_a_file_that_is_only_uploaded_is_still_a_result(ran):
    ran.add_stage("upload: {cmd: cat report.json, deps: [report.json]}").dvc("repro")
    assert parsed(ran).xpath("//*[@data-kind='result']/summary/b/text()") == ["report.json"]


def test_the_summary_does_not_call_the_links_confirmed_beside_a_break(wired):
    def summary():
        return parsed(wired).get_element_by_id("statement").text_content()

    assert "confirmed" in summary()
    wired.write({"clean.txt": "edited\n"})
    assert "confirmed" not in summary()


def test_the_name_is_the_title_or_the_repository_or_the_folder(ran):
    assert parsed(ran).findtext(".//h1") == ran.root.name
    ran.git("remote", "add", "origin", "git@git.example.org:maps/rivers.git")
    assert parsed(ran).findtext(".//h1") == "rivers"
    ran.write({"metadata/lineage.yaml": "title: Rivers of the north\n"})
    assert parsed(ran).findtext(".//h1") == "Rivers of the north"


def test_it_uses_plain_words_and_the_key_has_every_finding(storied):
    page = parsed(storied.clone())
    headings = " ".join(each.text_content() for each in page.iter("summary", "dt"))
    assert "Not checked: whether files still match their recorded hash" in headings
    assert "not seen running" in headings
    assert [word for word in (*Code, "observed", "measured") if word in headings] == []
    terms = {term.text for term in page.get_element_by_id("key").iter("b")}
    assert terms >= {say(f"page.finding.{code}") for code in Code}


def test_no_outcome_of_check_reaches_the_header_with_a_command_in_it():
    keys = ENGLISH.keys("verdict.failed")
    shown = [say(f"page.{key}" if ENGLISH.has(f"page.{key}") else key) for key in keys]
    assert len(shown) > 5
    assert [outcome for outcome in shown if re.search("`|dvc|Git|XML", outcome)] == []


def test_a_step_that_is_out_of_date_does_not_hide_its_break_from_the_header(folder):
    synthetic.outdate(synthetic.write(folder, synthetic.chain(2) | {"end": ["s1.out"]}), "end")
    assert verdict(folder)[1] == "Failed, as some steps are out of date, with a break in the trail"


def test_backticks_are_kept_only_where_the_user_wrote_them(folder):
    synthetic.write(folder, {"a": ["`x`.csv"], "b": ["y.csv"]}).git("init", "-q")
    folder.edit("dvc.lock", '"cmd": "make"', '"cmd": "make `date` img:latest"')
    page = parsed(folder)
    text = " ".join(page.get_element_by_id("panels").itertext())
    assert "`x`.csv is not here" in text
    assert "make `date`" in text
    assert "`" not in text.replace("`x`", "").replace("`date`", "")
    assert {"latest", "sources", "dvc repro"} <= {code.text for code in page.iter("code")}


def commit_named(project):
    """Give the commit that the page says it was made from. Both places must agree."""
    page = parsed(project)
    named = re.findall(r"[0-9a-f]{40}", page.findtext(".//footer"))
    header = page.get_element_by_id("commit").text
    assert re.findall(r"[0-9a-f]{12}", header) == [commit[:12] for commit in named]
    return "".join(named) or header


def test_it_names_the_commit_that_it_was_made_from(wired):
    head = wired.git("rev-parse", "HEAD")
    assert commit_named(wired) == commit_named(wired.clone()) == head
    for earlier in ("lineage.html", "site/pages/lineage.html"):
        export("html", folder=wired.root, output=wired / earlier)
    assert commit_named(wired) == head
    head = wired.write({"report.sh": "edited, never run, and committed\n"}).commit()
    assert commit_named(wired) == head


@pytest.mark.parametrize(
    "change",
    [
        "echo >> scale.sh",
        "echo >> scale.sh; git add scale.sh",
        "rm report.sh",
        "echo >> clean.txt",
        "mkdir more; echo 'stages: {}' > more/dvc.yaml",
        "git rm -q --cached dvc.lock; echo dvc.lock >> .gitignore; git commit -qam untrack",
        "echo > a.html; git add a.html; git commit -qm page; echo >> a.html",
        "echo '  web: {cmd: make, deps: [a.html]}' >> dvc.yaml; git commit -qam web; echo > a.html",
    ],
)
def test_it_names_no_commit_for_a_workspace_that_differs(wired, change):
    wired.sh(change)
    assert commit_named(wired) == "Made from files with changes that are in no commit"


def test_it_names_no_commit_where_git_has_none_of_the_project(folder):
    synthetic.write(folder, synthetic.chain(1))
    assert commit_named(folder) == "Made from no known commit"
    folder.git("init", "-q", "..")
    assert commit_named(folder) == "Made from no known commit"
    folder.write({"../.gitignore": "project\n"}).sh("git add ../.gitignore; git commit -qm a")
    assert commit_named(folder) == "Made from files with changes that are in no commit"


@pytest.mark.parametrize("shape", [synthetic.chain, synthetic.tiles, synthetic.paper])
def test_its_size_grows_no_faster_than_the_project(folder, shape):
    def size(count):
        return len(export("html", folder=synthetic.write(folder, shape(count)).root))

    small, middle, large = map(size, (100, 200, 400))
    assert large - middle < 2.1 * (middle - small)
