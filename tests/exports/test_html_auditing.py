"""What an auditor does with the page, and must not be misled in, in Chromium and in Firefox."""

import json
import re

import pytest
from exports import synthetic
from exports.browsing import DESKTOP, SMALL, in_chromium
from exports.reading import REASON
from selenium.webdriver import Keys

from dvc_iso_lineage import api

RESULTS = ["results/carbon.gpkg", "results/metrics.json", "results/report.md"]


@pytest.fixture
def tampered(forest):
    """One result was edited, which is disclosed. Then a file upstream of all three was changed."""
    forest.write({"results/metrics.json": "{}\n"})
    api.disclose("hash-mismatch", "results/metrics.json", reason=REASON, folder=forest.root)
    return forest.write({"build/north.tif": "edited\n"})


def test_a_disclosure_does_not_cover_another_break(visit, tampered):
    page = visit(tampered)
    assert page.texts(".box.result .caption") == ["trail is broken"] * 3
    for result in RESULTS:
        page.box(result).click()
        assert page.text("#panel .verdict b") == "The trail is broken"
        assert "build/north.tif" in page.links("Breaks on this trail")


def test_a_marked_box_keeps_its_mark_and_explains_it(visit, tampered):
    page = visit(tampered)
    page.box("clip").click()
    for title in ("clip", "clip@north"):
        assert (page.title, page.names(".chosen.broken")) == (title, ["clip"])
        assert page.texts("#panel .verdict b") == [
            "File was changed: build/north.tif",
            "Up to here: Traceable",
        ]
        assert page.links("Why its box is marked") == ["build/north.tif"]
        page.follow("clip@north" if title == "clip" else "build/north.tif")
    assert sorted(page.links("Results that it affects")) == RESULTS
    page.select("clip@south")
    assert (page.texts("#panel .verdict b"), page.names(".chosen.broken")) == (["Traceable"], [])


def test_an_error_that_is_no_break_is_explained_too(visit, folder):
    page = visit(synthetic.define(synthetic.write(folder, {"a": ["x"]}), {"a": ["x", "y"]}))
    page.box("a").click()
    assert page.text("#panel .verdict.error b") == "Step edited since it ran: a"
    assert page.names(".chosen.error") == ["a"]


def test_steps_from_before_the_records_affect_only_their_own_results(visit, ran):
    ran.add_stage("new: {cmd: cp raw.txt new.txt, deps: [raw.txt], outs: [new.txt]}")
    ran.tool("init")
    ran.dvc("repro")
    page = visit(ran)
    for link in ("Ran before runs were recorded", "3 steps"):
        page.follow(link)
        assert page.links("Results that it affects") == page.names(".affected") == ["report.json"]
    page.follow("report.json")
    assert page.links("Its other findings") == ["3 steps"]


@pytest.mark.parametrize(
    ("step", "results", "planned"),
    [
        ("feeds", ["a.out"], 0),
        ("newly-read", ["b.out"], 0),
        ("first", ["last.out"], 1),
        ("last", ["last.out"], 1),
    ],
)
def test_a_step_that_never_ran_affects_what_needs_it(visit, folder, step, results, planned):
    synthetic.write(folder, {"a": ["feeds.out"], "b": ["x.csv"], "c": ["x.csv"]})
    unrun = {"feeds": [], "newly-read": [], "first": ["x.csv"], "last": ["first.out"]}
    page = visit(synthetic.define(folder, unrun | {"b": ["x.csv", "newly-read.out"]}))
    page.follow("Step never ran")
    assert page.text("#panel .verdict b") == "It affects 3 results."
    page.follow(step)
    assert page.links("Results that it affects") == results
    assert page.text("#panel").count("planned result") == planned


def test_a_finding_with_no_result_says_whether_it_spares_them(visit, wired):
    wired.write({"metadata/lineage.xml": "<edited/>"})
    wired.edit("dvc.lock", "stages:\n", "stages:\n  gone:\n    cmd: make\n")
    page = visit(wired)
    page.follow("Description is out of date")
    assert page.text("#panel .verdict b") == "It concerns the project's records as a whole."
    page.back("")
    page.follow("Step was removed")
    assert page.text("#panel .verdict b") == "No result on this page depends on it."


def test_every_box_is_found_by_the_name_that_it_shows(visit, folder):
    long = "collect-" * 8 + "isbns"
    uses = synthetic.chain(8) | {"cluster-hashes": ["s7.out"], "cluster": ["s7.out"], long: []}
    synthetic.write(folder, uses).sh("mkdir book-links; mv dvc.* book-links")
    page = visit(folder)
    [cut] = [name for name in page.names(".box.step") if name.startswith("…")]
    for shown, name in (("book-links:cluster", "cluster"), (cut, long)):
        page.search(shown)
        assert page.links("Matches")[0] == f"book-links/dvc.yaml:{name}"
        assert page.sees(page.box(shown))


@pytest.mark.parametrize("size", [DESKTOP, *SMALL.values()], ids=["desktop", *SMALL])
def test_a_match_is_in_view_and_marked_when_it_is_opened(visit, folder, size):
    synthetic.write(folder, {"run": [f"src/m{n}.py" for n in range(300)]})
    lock = json.loads(folder.read("dvc.lock"))
    lock["stages"]["run"]["cmd"] = "make " + "--flag " * 300 + "needle"
    page = visit(folder.write({"dvc.lock": json.dumps(lock)}), size=size)
    for words in ("needle", synthetic.entry("src/m299.py")["md5"]):
        page.select(words)
        assert (page.title, page.texts("#panel mark")) == ("run", [words])
        assert page.sees("#panel mark")
    page.driver.refresh()
    assert "Software: src/m299.py" in page.section("What matched").text


STATE = """
const scrolls = ["panel", "graph"].map((id) => document.getElementById(id).scrollTop);
return {
  scrolls, zoom: document.querySelector(".sheet").style.transform,
  only: document.getElementById("only").checked,
  filters: [...document.querySelectorAll("#panel input")].map((each) => each.value),
  text: document.getElementById("panel").innerText,
};
"""


def test_back_and_forward_return_to_a_view_as_it_was_left(visit, folder):
    page = visit(synthetic.write(folder, {f"s{n}": [f"raw{n}.csv"] for n in range(120)}))
    fresh = page.run(STATE)
    results = page.section("Results")
    results.find_element("tag name", "input").send_keys("1")
    results.find_element("tag name", "button").click()
    page.find("#larger").click()
    page.run("document.getElementById('graph').scrollTop = 900")
    entry = results.find_elements("tag name", "a")[-1]
    page.run("arguments[0].scrollIntoView()", entry)
    left, name = page.run(STATE), entry.text
    assert [key for key in left if left[key] == fresh[key]] == ["only"]
    entry.click()
    page.find("#only").click()
    opened = page.run(STATE)
    page.back("")
    assert page.run(STATE) == left
    assert page.texts("a:focus") == [name]
    page.driver.forward()
    page.until(lambda: page.title == name)
    assert page.run(STATE) == opened


def test_where_the_record_begins_the_graph_shows_what_follows(visit, folder):
    uses = synthetic.chain(25) | {"fetch": [], "a": ["x.csv", "fetch.out"], "b": ["a.out"]}
    page = visit(synthetic.write(folder, uses))
    assert sorted(page.links("Sources")) == ["grid.csv", "raw.csv", "x.csv"]
    for start in ("x.csv", "fetch"):
        page.select(start)
        assert page.names(".box") == page.names(".box.lit") == ["a", "b", "b.out", start]
        assert page.links("Results made from it") == ["b.out"]


def test_the_overview_has_the_sources_and_the_commit(visit, forest):
    page = visit(forest)
    assert page.links("Sources") == [
        "data/biomass.tif",
        "data/districts.geojson",
        "data/factors.csv",
    ]
    assert "Synthetic biomass grid" in page.section("Sources").text
    commit = forest.git("rev-parse", "HEAD")
    assert page.sees("#commit")
    assert commit[:12] in page.text("#commit")
    assert commit in page.text("#panel footer")


@in_chromium
def test_paper_has_every_verdict_and_what_each_finding_affects(visit, folder):
    uses = {"a": ["x.csv"], "b": ["a.out"], "few": ["a.out"], "sound": ["x.csv"]}
    synthetic.write(folder, uses | {f"many{n}": ["b.out"] for n in range(7)})
    page = visit(synthetic.outdate(synthetic.outdate(folder, "b"), "few"))
    page.box("a").click()
    for _ in range(2):
        page.driver.print_page()
    assert (page.title, page.names(".chosen")) == ("a", ["a"])
    try:
        page.emulate("print")
        listed = re.findall(r"(\S+\.out)\s+(The trail is broken|Traceable)", page.text("#paper"))
        printed = " ".join(page.text("#panels").split())
    finally:
        page.emulate("")
    broken = dict.fromkeys(("few.out", *map("many{}.out".format, range(7))), "The trail is broken")
    assert dict(listed) == broken | {"sound.out": "Traceable"}
    assert "· break What it affects It affects 1 result. few.out What it means" in printed
    first, last = re.search(
        r"affects 7 results\. In the list of results: (\d) to (\d)\.", printed
    ).groups()
    assert {name[:4] for name, _ in listed[int(first) - 1 : int(last)]} == {"many"}
    assert re.search(r" b step · no run recorded ?trail is broken", printed)


@pytest.mark.parametrize("size", SMALL.values(), ids=SMALL)
def test_all_is_usable_on_a_small_screen(visit, folder, size):
    page = visit(synthetic.write(folder, synthetic.paper(10)), size=size)
    assert [part for part in ("h1", "#verdict b", ".box", "#panel a") if not page.sees(part)] == []
    page.select("plot-7")
    frame = page.rectangle("main")
    assert 0 <= frame["top"] < frame["bottom"] <= size[1]
    for control in page.driver.find_elements("css selector", "nav > *, .tools > *"):
        edges = page.rectangle(control)
        assert (
            not control.is_displayed()
            or frame["left"] < edges["left"] < edges["right"] < frame["right"]
        )
    assert page.rectangle("#graph")["height"] > 150
    assert page.rectangle("#search")["width"] > 80
    assert page.sees(".chosen")
    assert page.sees("#panel .verdict b")
    assert page.run("return document.documentElement.scrollWidth") <= size[0]
    page.press(Keys.ESCAPE)
    assert page.sees("#verdict b")


EVERY_VIEW = """
return [{ id: "" }, ...named.values()].map(({ id }) => (go(`#${id}`), document.body.innerText));
"""


@in_chromium
def test_no_view_has_backticks_commands_or_our_own_jargon(visit, folder):
    synthetic.write(folder, {"a": ["x.csv"], "b": ["a.out"]}).git("init", "-q")
    page = visit(synthetic.define(synthetic.outdate(folder, "b"), {"c": []}))
    views = page.run(EVERY_VIEW)
    assert len(views) > 15
    assert re.findall(r"`|adoption|dvc repro|stale-input", " ".join(views)) == []
    page.select("c never ran")
    assert page.section("Words used here").text.count("The record of the files that each") == 1
    assert "receipt" not in page.text("#panel")
