"""The page's drawing, in Chromium and in Firefox."""

from itertools import combinations

import pytest
from exports import synthetic
from exports.browsing import DESKTOP, PHONE
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

sizes = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])

BOXES = """
return [...document.querySelectorAll(".box")].map((box) => {
  const { left, right, top, bottom, width } = box.getBoundingClientRect();
  const sizes = [...box.children].map((each) => parseFloat(getComputedStyle(each).fontSize));
  const isCut = [...box.querySelectorAll(".name span")].some((e) => e.scrollWidth > e.clientWidth);
  return { left, right, top, bottom, isCut, text: Math.min(...sizes) * width / box.offsetWidth };
});
"""
# An arrow that passed behind a box would seem to end there.
HIDDEN_ARROWS = """
const boxes = [...document.querySelectorAll(".box")].map((e) => [e.offsetLeft, e.offsetTop]);
const { offsetWidth, offsetHeight } = document.querySelector(".box");
return [...document.querySelectorAll(".arrow .line")].filter((line) => {
  for (let along = 0, length = line.getTotalLength(); along < length; along += 25) {
    const { x, y } = line.getPointAtLength(along);
    const covers = ([left, top]) =>
      x > left + 1 && x < left + offsetWidth - 1 && y > top + 1 && y < top + offsetHeight - 1;
    if (boxes.some(covers)) return true;
  }
}).length;
"""


def assert_readable(page):
    boxes, window = page.run(BOXES), page.rectangle("#graph")
    assert min(box["text"] for box in boxes) >= 10
    assert not any(box["isCut"] for box in boxes)
    assert all(window["left"] <= box["left"] < box["right"] <= window["right"] for box in boxes)
    assert not [
        (a, b)
        for a, b in combinations(boxes, 2)
        if a["left"] < b["right"] and b["left"] < a["right"]
        if a["top"] < b["bottom"] and b["top"] < a["bottom"]
    ]


@sizes
@pytest.mark.parametrize(
    ("uses", "boxes", "arrows"),
    [
        (synthetic.chain(12), 15, 25),
        ({f"s{n}": [f"s{n // 2}.out"] for n in range(1, 100)}, 150, 149),
        (synthetic.paper(20), 67, 104),
        ({"a": [], "b": [], "c": ["x.csv"]}, 7, 4),
        ({"a@1": ["x.csv"], "b@1": ["a@1.out"], "a@2": ["b@1.out"], "b@2": ["a@2.out"]}, 4, 4),
    ],
    ids=["long arrows", "tree", "wide", "unconnected", "groups that feed each other"],
)
def test_all_is_drawn_and_nothing_is_covered(visit, folder, size, uses, boxes, arrows):
    page = visit(synthetic.write(folder, uses), size=size)
    assert (len(page.texts(".box")), len(page.texts(".arrow"))) == (boxes, arrows)
    assert_readable(page)
    assert page.run(HIDDEN_ARROWS) == 0


@sizes
def test_the_first_screen_has_the_name_the_verdict_the_results_and_the_graph(visit, folder, size):
    page = visit(synthetic.write(folder, synthetic.paper(50)), size=size)
    assert page.text("h1") == folder.root.name
    assert page.links("Results") == ["paper.out", "aside.out"]
    assert [e for e in ("h1", "#verdict b", "#panel a", ".box") if not page.sees(e)] == []


@sizes
def test_a_fitted_trail_is_readable_and_can_stand_alone(visit, folder, size):
    page = visit(synthetic.write(folder, synthetic.paper(50)), size=size)
    page.follow("paper.out")
    for count in (154, 157):
        page.find("#smaller").click()
        page.find("#fit").click()
        assert (len(page.texts(".box")), len(page.texts(".box.lit"))) == (count, 154)
        assert page.sees(".chosen")
        assert_readable(page)
        page.find("#only").click()


def test_a_tangle_is_drawn_again_when_the_window_narrows(visit, folder):
    page = visit(synthetic.write(folder, synthetic.tangle(60, seed=3)))
    assert page.run(HIDDEN_ARROWS) == 0
    page.resize(PHONE)
    page.until(lambda: page.rectangle(".frame")["width"] < PHONE[0])
    assert_readable(page)


def test_dragging_and_the_wheel_move_and_zoom_it(visit, folder):
    page = visit(synthetic.write(folder, synthetic.paper(30)))
    box, over = page.box("bounds"), ScrollOrigin.from_element(page.find("#graph"))
    start = page.rectangle(box)
    ActionChains(page.driver).click_and_hold(box).move_by_offset(0, -20).move_by_offset(
        0, -30
    ).release().perform()
    assert page.rectangle(box)["top"] == pytest.approx(start["top"] - 50, abs=1)
    assert page.title == ""
    ActionChains(page.driver).scroll_from_origin(over, 0, 200).perform()
    page.until(lambda: page.rectangle(box)["top"] < start["top"] - 200)
    zooming = ActionChains(page.driver).key_down(Keys.CONTROL).scroll_from_origin(over, 0, -100)
    zooming.key_up(Keys.CONTROL).perform()
    page.until(lambda: page.rectangle(box)["width"] > start["width"] * 1.2)


def test_two_thousand_steps_can_be_searched_and_followed(visit, folder):
    page = visit(synthetic.write(folder, synthetic.chain(2000)))
    page.select("s1500")
    assert "through 1,501 steps to 2 sources" in page.text("#panel .verdict")
    assert page.names(".chosen") == ["s1500"]
    assert page.sees(".chosen")
