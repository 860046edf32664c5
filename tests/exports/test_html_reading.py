"""Selecting, searching and going back, in Chromium and in Firefox."""

import re

import pytest
from exports import synthetic
from exports.browsing import PHONE, in_chromium
from exports.reading import CASES, REASON
from selenium.webdriver import Keys

from dvc_iso_lineage.api import trace_path


def test_a_click_shows_the_facts_and_lights_the_trail(visit, storied):
    page = visit(storied)
    assert "Sums was made in 3 steps" in page.text("#panel")
    page.box("scale").click()
    assert page.names(".lit") == ["clean", "raw.txt", "scale"]
    assert len(page.texts(".arrow.lit")) == 2
    run, shown = storied.receipts()[-1], page.text("#panel")
    facts = [run["id"], run["time"][:19], run["outs"][0]["hash"]["value"], run["tools"]["DVC"]]
    assert [each for each in (*facts, "factor = 3") if each not in shown] == []
    page.driver.refresh()
    assert (page.title, page.names(".chosen")) == ("scale", ["scale"])


def test_back_and_forward_go_through_selections_and_searches(visit, storied):
    page = visit(storied)
    page.box("clean").click()
    page.box("scale").click()
    page.box("scale").click()
    page.select("raw.txt")
    for title, chosen in (("Search", []), ("scale", ["scale"]), ("clean", ["clean"]), ("", [])):
        page.back(title)
        assert page.names(".chosen") == chosen
    assert page.links("Results") == ["report.json"]
    page.driver.forward()
    page.until(lambda: page.title == "clean")


@pytest.mark.parametrize("address", ["#step-gone-0123456789", "#%E0%A4", "#panel"])
def test_an_unknown_address_says_so(visit, storied, address):
    page = visit(storied, address)
    assert page.title == "Not on this page"
    assert address in page.text("[role=alert]")
    assert page.links("Results") == ["report.json"]


def test_a_sound_result_is_not_blamed_for_its_sibling(visit, forest):
    page = visit(forest.write({"results/report.md": "edited\n"}))
    page.follow("results/carbon.gpkg")
    assert page.text("#panel .verdict b") == "Traceable"
    assert page.texts(".lit.broken, #panel .broken") == []
    page.box("results/report.md").click()
    assert page.text("#panel .verdict b") == "The trail is broken"
    assert page.links("Breaks on this trail") == ["results/report.md"]


def test_an_unbroken_trail_has_the_figures_of_trace(visit, folder):
    uses = synthetic.tangle(20, seed=2)
    page = visit(synthetic.write(folder, uses | {"end": ["s19.out", "s18.out", "s17.out"]}))
    page.select("end.out")
    said = trace_path("end.out", folder=folder.root).conclusion
    extent = re.search(r"through \d+ steps to \d+ sources", said)[0]
    unrun, unchecked = re.search(r"recorded for (\d+) steps; (\d+) checks", said).groups()
    silent = said.partition(" recorded no input")[0].rpartition("; ")[2]
    count = len(re.findall(r"s\d+", silent))
    assert page.text("#panel .verdict small") == (
        f"It leads {extent}. {count} step{'s' * (count != 1)} recorded no input. "
        f"No run was recorded for {unrun} steps. {unchecked} checks could not be made."
    )


def test_a_finding_lists_and_marks_the_results_that_it_affects(visit, folder):
    uses = {"a": ["x.csv"], "b": ["a.out"], "c": ["b.out"], "d": ["b.out"], "e": ["a.out"]}
    page = visit(synthetic.outdate(synthetic.write(folder, uses), "b"))
    for link in ("Input has changed since", "b ← a.out"):
        page.follow(link)
        assert page.text("#panel .verdict b") == "It affects 2 results."
        assert sorted(page.links("Results that it affects")) == ["c.out", "d.out"]
        assert page.names(".affected") == ["c.out", "d.out"]
        assert page.names(".lit") == ["b", "c", "c.out", "d", "d.out"]
    page.find("#panel summary").click()
    assert "Run dvc repro." in page.text("#panel")


def test_a_changed_file_between_steps_is_marked_by_more_than_colour(visit, wired):
    page = visit(wired.write({"clean.txt": "edited\n"}))
    assert page.texts(".box.broken") == ["cleanFile was changed"]
    assert len(page.texts(".arrow.broken .cross")) == 1
    assert "confirmed" not in page.text("#panel")
    page.follow("File was changed")
    assert page.names(".affected") == ["report.json"]


def test_a_disclosed_break_gives_its_reason(visit, storied):
    page = visit(storied)
    page.follow("report.json")
    assert page.text("#panel .verdict b") == "The trail has a break, which is disclosed"
    page.follow("report ← scaled.txt")
    assert REASON in page.text("#panel")


def test_whole_words_rank_first_and_each_match_says_why(visit, folder):
    keys = [f"{year}-{state:02}" for year in (2020, 2021) for state in range(1, 23)]
    uses = {f"make_blocks@{key}": ["states.csv"] for key in [*keys, "21-2021"]}
    page = visit(synthetic.write(folder, uses | {"idle": ["states.csv"], "restates": []}))
    page.search("blocks 2021 21")
    assert page.links("Matches")[0] == "make_blocks@2021-21"
    assert page.texts("#panel li:first-child mark") == ["blocks", "2021", "21"]
    assert page.texts("#panel li:first-child .why") == ["Found in its name"]
    page.search("states")
    page.section("Matches").find_element("tag name", "button").click()
    found = page.links("Matches")
    assert found[0] == "states.csv"
    assert found.index("idle") < found.index("restates")
    assert page.texts("#panel .why")[found.index("idle")].startswith("Input: states.csv")


def test_labels_and_findings_are_found(visit, storied):
    page = visit(storied)
    for words, first in (
        ("frozen", "report"),
        ("tools used", "scale"),
        (storied.receipts()[-1]["id"][:13].upper(), "scale"),
        ("never ran", "Step never ran"),
        ("later never-run", "later"),
        ("report", "report"),
    ):
        page.search(words)
        assert page.links("Matches")[0] == first
        assert all(page.texts("#panel .why"))
    page.search("no such thing anywhere")
    assert "0 matches" in page.text("#panel")


def test_the_trail_comes_first_and_long_lists_are_folded(visit, folder):
    uses = {"prepare": ["x.csv"], "run": ["prepare.out", *(f"src/m{n}.py" for n in range(300))]}
    page = visit(synthetic.write(folder, uses))
    page.box("run").click()
    assert page.sees(page.section("Comes from").find_element("tag name", "a"))
    assert page.run("return document.getElementById('panel').scrollHeight") < 2000
    software = page.section("Software")
    software.find_element("tag name", "input").send_keys("m299")
    assert [element.text[:11] for element in software.find_elements("tag name", "li")] == [
        "src/m299.py"
    ]


def test_a_group_has_a_trail_and_a_filter(visit, folder):
    page = visit(synthetic.write(folder, synthetic.tiles(300)))
    assert page.names(".box") == ["mask", "mosaic", "mosaic.out", "raw/…", "warp"]
    page.box("mask").click()
    assert (page.links("Comes from"), page.links("Leads to")) == (["warp"], ["mosaic"])
    assert "through 600 steps to 300 sources" in page.text("#panel .verdict")
    page.section("Members").find_element("tag name", "button").click()
    assert len(page.links("Members")) == 56
    page.section("Members").find_element("tag name", "input").send_keys("77", Keys.ENTER)
    assert page.title == "mask@77"
    page.find("#only").click()
    assert page.names(".box") == ["mask@77", "raw/77.tif", "warp@77"]


def test_the_keyboard_reaches_everything(visit, storied):
    page = visit(storied)
    page.run("document.getElementById('fit').focus()")
    for _ in range(2):  # Firefox stops at the area that scrolls, too.
        if not page.names(".box:focus"):
            page.press(Keys.TAB)
    page.press(Keys.DOWN, Keys.DOWN, Keys.UP, Keys.ENTER)
    assert (page.title, page.names(".box:focus")) == ("clean", ["clean"])
    page.press(Keys.TAB, Keys.ENTER)
    assert page.title == "raw.txt"
    page.press(Keys.ESCAPE)
    assert (page.title, page.names(".lit")) == ("", [])
    page.press("/", "scale", Keys.DOWN, Keys.ENTER)
    assert page.title == "scale"


def test_awkward_text_stays_text(visit, hostile):
    page = visit(hostile)
    for case in ("script", "quotes", "bar"):
        page.select(f"{case}@{CASES[case]}")
        assert page.title == f"{case}@{CASES[case]}"
    assert len(page.texts("script")) == 1
    policy = page.find("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


def test_on_a_phone_what_was_asked_for_is_in_view(visit, folder):
    page = visit(synthetic.write(folder, synthetic.paper(30)), size=PHONE)
    page.find("#expand").click()
    assert page.rectangle("#graph")["height"] > PHONE[1] / 2
    for act, title in (
        (lambda: page.box("bounds").click(), "bounds"),
        (lambda: page.search("plot"), "Search"),
        (lambda: page.follow("plot-19"), "plot-19"),
        (lambda: page.follow("paper"), "paper"),
        (page.driver.refresh, "paper"),
    ):
        act()
        assert page.title == title
        assert page.sees("#panel h2")
        assert page.sees("#panel :is(.verdict, a)")
    assert page.sees(".chosen")
    assert page.run("return document.documentElement.scrollWidth") <= PHONE[0]


@in_chromium
def test_it_is_dark_on_a_dark_screen_and_whole_on_paper(visit, storied):
    def ink():
        return int(page.run("return getComputedStyle(document.body).color")[4:].split(",")[0])

    page = visit(storied)
    page.box("clean").click()
    try:
        page.emulate("screen", "dark")
        assert ink() > 200
        page.emulate("print", "dark")
        page.run("dispatchEvent(new Event('beforeprint'))")
        assert ink() < 50
        printed = page.text("body")
        assert [e for e in ("Sums was made", "factor = 3", REASON) if e not in printed] == []
        assert (page.box("report").is_displayed(), page.names(".lit")) == (True, [])
        assert not page.find("#search").is_displayed()
    finally:
        page.emulate("")


@in_chromium
def test_the_facts_can_be_read_without_scripts(visit, storied):
    page = visit(storied)
    page.box("scale").click()
    page.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        page.open(page.driver.current_url, PHONE)
        assert page.names(".box") == []
        page.until(lambda: "factor = 3" in page.text("#items"))
    finally:
        page.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
        page.driver.refresh()
