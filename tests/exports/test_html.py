"""The page, in headless Chromium."""

from itertools import combinations

import lxml.html
import pytest
from exports import synthetic
from exports.reading import CASES, REASON

from dvc_iso_lineage.commands.export import export


def parsed(project, *targets):
    return lxml.html.fromstring(export("html", targets, folder=project.root))


def verdict(project):
    found = parsed(project).get_element_by_id("verdict")
    return found.get("class").split()[1], found.findtext("b")


def names(page, selector):
    return sorted(page.locator(f"{selector} .name").all_text_contents())


def box(page, name):
    return page.locator(".box").filter(has=page.get_by_text(name, exact=True))


def test_the_verdict_is_that_of_check(wired):
    assert verdict(wired) == ("passed", "Passed")
    clone = wired.clone()
    assert verdict(clone) == ("unchecked", "Passed what could be checked")
    assert (
        "not checked: hash-mismatch" in parsed(clone).get_element_by_id("findings").text_content()
    )
    wired.write({"clean.txt": "edited\n"})
    assert verdict(wired) == ("error", "Failed, as the record is broken")
    (marked,) = parsed(wired).xpath("//a[contains(@class, 'fault')]/title/text()")
    assert marked == "clean: ✖ hash-mismatch"
    wired.tool("disclose", "hash-mismatch", "clean.txt", "--reason", REASON)
    wired.tool("emit")
    assert verdict(wired) == ("disclosed", "Passed, with a break in the record")


def test_a_deliverable_that_nothing_made_is_drawn(ran):
    ran.write({"metadata/lineage.yaml": "deliverables: [map.pdf]\n"})
    assert parsed(ran).xpath("//a[contains(@class, 'fault')]/title/text()") == [
        "map.pdf: ✖ orphan-output"
    ]


def test_a_click_shows_the_record_and_lights_what_is_upstream(visit, storied):
    page = visit(storied)
    assert "Sums was made in 3 steps" in page.inner_text("aside")
    box(page, "scale").click()
    assert names(page, ".lit") == ["clean", "raw.txt", "scale"]
    assert page.locator(".arrow.lit").count() == 2
    run, shown = storied.receipts()[-1], page.inner_text("aside")
    facts = [run["id"], run["time"][:19], run["outs"][0]["hash"]["value"], run["tools"]["DVC"]]
    assert [each for each in (*facts, "factor = 3") if each not in shown] == []
    page.reload()
    assert names(page, ".chosen") == ["scale"]


def test_a_break_is_marked_by_more_than_colour(visit, storied):
    page = visit(storied)
    assert page.locator(".arrow.broken .cross").count() == 1
    assert page.text_content(".box.fault .caption") == "✖ stale-input (disclosed)"
    assert REASON in page.inner_text("#findings")
    page.get_by_label("Show report").first.click()
    assert REASON in page.inner_text("#panel")


def test_the_keyboard_reaches_everything(visit, storied):
    page = visit(storied)
    page.focus("#fit")
    for key in ("Tab", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#panel h3") == "clean"
    page.keyboard.press("Tab")
    assert page.locator("aside :focus").count() == 1
    page.keyboard.press("Escape")
    assert (names(page, ".lit"), names(page, ".box:focus")) == ([], ["clean"])
    page.keyboard.press("/")
    page.keyboard.type(storied.receipts()[-1]["id"][:13].upper())
    assert names(page, ".lit") == ["scale"]
    page.keyboard.press("Enter")
    assert page.inner_text("#panel h3") == "scale"


def test_awkward_text_stays_text_in_the_browser(visit, hostile):
    page = visit(hostile)
    page.fill("#search", f"script@{CASES['script']}")
    page.keyboard.press("Enter")
    assert page.inner_text("#panel h3") == f"script@{CASES['script']}"
    assert page.locator("script").count() == 1
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


def test_it_is_dark_on_a_dark_screen_and_whole_on_paper(visit, storied):
    def ink():
        return int(page.evaluate("getComputedStyle(document.body).color")[4:].split(",")[0])

    page = visit(storied, color_scheme="dark")
    assert ink() > 200
    box(page, "clean").click()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert ink() < 50
    assert "Sums was made" in page.inner_text("body")
    assert "factor = 3" in page.inner_text("body")
    assert page.is_visible("svg")
    assert not page.is_visible("#search")


def test_a_box_leads_to_its_record_without_scripts(visit, storied):
    page = visit(storied, java_script_enabled=False)
    box(page, "scale").click()
    assert "factor = 3" in page.inner_text("#records")


def test_groups_are_collapsed_and_their_members_reachable(visit, folder):
    page = visit(synthetic.write(folder, synthetic.tiles(1000)))
    assert names(page, ".box") == ["mask", "mosaic", "mosaic.out", "raw/…", "warp"]
    box(page, "mask").click()
    page.get_by_role("button", name="Show more (950 left)").first.click()
    page.locator("#panel li a").nth(99).click()
    assert page.inner_text("#panel h3").startswith("mask@")
    assert "Upstream: 1 step, 1 source" in page.inner_text("#panel")


def test_two_thousand_separate_stages_can_be_searched(visit, folder):
    page = visit(synthetic.write(folder, synthetic.chain(2000)))
    page.fill("#search", "s1500")
    page.keyboard.press("Enter")
    assert "Upstream: 1,500 steps, 2 sources" in page.inner_text("#panel")
    chosen, window = (page.locator(each).bounding_box() for each in (".chosen", "#graph"))
    assert 0 < chosen["y"] - window["y"] < window["height"]


@pytest.mark.parametrize(
    ("uses", "boxes", "arrows"),
    [
        (synthetic.chain(12), 15, 25),
        ({f"s{n}": [f"s{n // 2}.out"] for n in range(1, 200)}, 300, 299),
        ({"a": [], "b": [], "c": ["x.csv"]}, 7, 4),
        ({"a@1": ["x.csv"], "b@1": ["a@1.out"], "a@2": ["b@1.out"], "b@2": ["a@2.out"]}, 4, 4),
    ],
    ids=["long arrows", "wide", "unconnected", "groups that feed each other"],
)
def test_all_is_drawn_and_no_box_covers_another(folder, uses, boxes, arrows):
    page = parsed(synthetic.write(folder, uses))
    places = [[*map(int, each.get("transform")[10:-1].split())] for each in page.find_class("box")]
    assert (len(places), len(page.find_class("arrow"))) == (boxes, arrows)
    assert min(map(min, places)) >= 0
    assert not [
        (a, b) for a, b in combinations(places, 2) if a[1] == b[1] and abs(a[0] - b[0]) < 216
    ]
