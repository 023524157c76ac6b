"""What the HTML page keeps in view, on large trees and small screens."""

import random

import pytest

import logictree as lt
from tests.drawing.specimens import fan, steps

pytestmark = pytest.mark.service

CARDS_IN_VIEW = """(cards) => {
  const view = document.getElementById("view").getBoundingClientRect();
  return cards.map((card) => card.getBoundingClientRect()).filter((box) =>
    box.left > view.left - 1 && box.right < view.right + 1 &&
    box.top > view.top - 1 && box.bottom < view.bottom + 1).length;
}"""
DESKTOP, PHONE, PHONE_ON_ITS_SIDE = (1300, 800), (390, 844), (844, 390)


def in_view(page, selector=".item"):
    return page.locator(f"{selector} .card").evaluate_all(CARDS_IN_VIEW)


def open_all(page):
    page.locator("#open-all").click()
    page.wait_for_selector("#view[aria-busy=false]")


def card_height(page):
    return page.locator(".card").first.bounding_box()["height"]


@pytest.fixture
def visit_at(browser, tmp_path):
    """Open a model's page on a screen of some size, and fail if it meets an error."""
    pages, errors = [], []

    def open_page(model, size=DESKTOP):
        lt.draw(model, path := tmp_path / "tree.html")
        width, height = size
        pages.append(browser.new_page(viewport={"width": width, "height": height}, has_touch=True))
        pages[-1].on("pageerror", lambda error: errors.append(error))
        pages[-1].goto(path.as_uri())
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()
    assert errors == []


@pytest.mark.parametrize("size", [DESKTOP, PHONE_ON_ITS_SIDE])
def test_fit_shows_every_card(visit_at, size):
    open_all(page := visit_at(steps(300), size))
    page.locator("#fit").click()
    assert in_view(page) == 599


def test_no_pan_or_zoom_loses_the_tree(visit_at):
    open_all(page := visit_at(steps(100)))
    page.mouse.move(400, 400)
    rng = random.Random(0)
    for _ in range(25):
        page.mouse.wheel(rng.randint(-4000, 4000), rng.randint(-4000, 4000))
        page.evaluate("new Promise(requestAnimationFrame)")
        assert in_view(page) > 0
        page.keyboard.press(rng.choice("++-"))
        assert in_view(page) > 0


def test_zoom_keys_work_without_a_focused_card_but_not_in_a_field(visit_at):
    page = visit_at(steps(4))
    fitted = card_height(page)
    for keys, factor in [("+", 1.25), ("--", 0.8), ("0", 1)]:
        page.keyboard.type(keys)
        assert card_height(page) == pytest.approx(fitted * factor, rel=1e-2)
    page.locator("#search").press("-")
    assert card_height(page) == pytest.approx(fitted, rel=1e-2)


def test_zoom_keeps_the_focused_card_in_view(visit_at):
    open_all(page := visit_at(steps(300)))
    page.locator(".leaf").last.focus()
    page.keyboard.type("0" + "+" * 16)
    assert in_view(page, ":focus") == 1
    assert page.locator(":focus .card").bounding_box()["height"] > 30


@pytest.mark.parametrize(("size", "least_height"), [(DESKTOP, 25), (PHONE, 10)])
def test_a_traced_path_is_all_in_view(visit_at, size, least_height):
    page = visit_at(steps(2000), size)
    page.locator("#fields input").fill("1234")
    assert in_view(page, ".marked") == page.locator(".marked").count() == 12
    assert card_height(page) > least_height


@pytest.mark.parametrize("size", [PHONE, PHONE_ON_ITS_SIDE])
def test_a_long_key_leaves_room_for_the_tree_and_its_counts(visit_at, size):
    page = visit_at(fan([f"a-disease-of-the-leaf-{number}" for number in range(19)]), size)
    assert page.locator("#view").bounding_box()["height"] > 180
    page.locator("#rules li").last.click()
    counts = page.locator("#counts")
    assert "a-disease-of-the-leaf-9 1" in counts.inner_text()
    assert counts.bounding_box()["y"] + counts.bounding_box()["height"] <= size[1]
    assert page.locator("#facts").evaluate("facts => facts.scrollHeight <= facts.clientHeight")
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]


def test_two_fingers_zoom(visit_at):
    page = visit_at(steps(4), PHONE)
    before, browser = card_height(page), page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80)]:
        fingers = [{"x": 195 + side * reach, "y": 280} for side in (-1, 1)]
        browser.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert card_height(page) == pytest.approx(2 * before, rel=0.02)


def test_the_key_of_a_regression_is_a_named_scale(visit_at):
    page = visit_at(lt.parse("target price: number\nif big then 90\nelse 10"))
    assert page.locator("#key li").all_text_contents() == ["price", "1090"]
    assert "gradient" in page.locator(".ramp").evaluate("ramp => ramp.style.background")


def test_opening_a_huge_tree_shows_progress_and_can_be_called_off(visit_at):
    page = visit_at(steps(6000))
    progress = page.evaluate(
        """() => ["open-all", "fold-all"].map((id) => {
          document.getElementById(id).click();
          return document.getElementById("progress").textContent;
        })"""
    )
    assert progress[0].endswith("of 11,999 cards…")
    assert (progress[1], page.locator(".item").count()) == ("", 3)
    open_all(page)
    page.locator("#fit").click()
    page.locator("#view").click()
    assert 0 < in_view(page) <= page.locator(".item").count() < 200
    assert card_height(page) > 30


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_open_all_shows_what_it_opened(visit_at, size):
    open_all(page := visit_at(steps(300), size))
    assert in_view(page) == 599


def test_a_click_on_text_too_small_to_read_goes_closer(visit_at):
    open_all(page := visit_at(steps(32)))
    assert 8 < card_height(page) < 25
    page.locator("[aria-expanded] .card").first.click()
    assert page.locator(".item").count() == 63
    assert card_height(page) > 40


def test_resizing_keeps_the_readers_place(visit_at):
    open_all(page := visit_at(steps(100)))
    (leaf := page.locator(".leaf").nth(80)).locator(".card").click()
    height = card_height(page)
    for width, tall in [(1000, 600), PHONE, DESKTOP]:
        page.set_viewport_size({"width": width, "height": tall})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        assert leaf.locator(".card").evaluate_all(CARDS_IN_VIEW) == 1
        assert card_height(page) == pytest.approx(height, rel=1e-3)


@pytest.mark.parametrize("size", [PHONE, PHONE_ON_ITS_SIDE])
def test_the_counts_of_many_classes_do_not_fill_a_phone(visit_at, size):
    page = visit_at(fan([f"a-long-disease-of-the-leaf-{number}" for number in range(30)]), size)
    assert page.locator("footer").bounding_box()["height"] < 90
