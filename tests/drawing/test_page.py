"""The HTML page, driven in headless Chromium."""

import csv
import random
import re

import pytest

import logictree as lt
from logictree.model.values import plain_text
from tests.drawing.specimens import (
    AWKWARD_VALUES,
    MARKUP,
    awkward_tree,
    learned,
    seeded_tree,
    steps,
)
from tests.support.paths import RESTAURANT, needs_data, table
from tests.support.random_models import BOUNDS

pytestmark = pytest.mark.service

TYPE_ROWS = """(rows) => rows.map((row) => {
  const form = document.getElementById("trace");
  for (const field of form.querySelectorAll("input, select")) {
    const text = row[field.name];
    const option = [...(field.options ?? [])].find((each) => each.label === text);
    field.value = option ? option.value : text;
  }
  form.dispatchEvent(new Event("input"));
  return document.getElementById("verdict").dataset.outcome;
})"""


def typed(row):
    return {name: plain_text(value) for name, value in row.items()}


def headings(page, selector=".item"):
    return page.locator(f"{selector} .heading").all_text_contents()


def camera(page):
    transform = page.locator("#sheet").evaluate("sheet => sheet.style.transform")
    return [float(number) for number in re.findall(r"-?[\d.]+", transform)]


@pytest.mark.filterwarnings("ignore:.*read as the default")
def test_traced_outcomes_equal_predict_for_every_kind_of_attribute(visit):
    for seed in range(18):
        rng, tree = random.Random(seed), seeded_tree(seed, classes=[2, 3, 0][seed % 3])
        choices = {
            name: [
                *(each.values or BOUNDS[each.kind]),
                *["any other"] * each.open,
                *[None] * (each.nullable or each.default is not None),
            ]
            for name, each in tree.schema.items()
        }
        rows = [{name: rng.choice(among) for name, among in choices.items()} for _ in range(30)]
        expected = list(map(plain_text, lt.predict(tree, rows).tolist()))
        assert visit(lt.to_html(tree)).evaluate(TYPE_ROWS, list(map(typed, rows))) == expected


@needs_data
def test_traced_outcomes_equal_predict_on_thousands_of_leaves(visit):
    tree = learned(table("adult"), prune="none")
    with table("adult").open(encoding="utf-8") as stream:
        rows = random.Random(0).sample(list(csv.DictReader(stream)), 100)
    expected = lt.predict(tree, [{name: row[name] or None for name in row} for row in rows])
    assert len(tree.leaves) > 5000
    assert visit(lt.to_html(tree)).evaluate(TYPE_ROWS, rows) == list(expected)


def test_a_row_is_traced_as_it_is_typed(visit):
    page = visit(lt.to_html(lt.parse("bill > 40 and member")))
    page.get_by_label("bill").press_sequentially("4")
    assert page.locator("#verdict").inner_text() == "outcome: false"
    page.get_by_label("bill").press_sequentially("1")
    assert page.locator("#verdict").inner_text() == "Fill in member to go on."
    page.get_by_label("member").select_option("true")
    assert page.locator("#verdict").inner_text() == "outcome: true"
    assert headings(page, ".marked.leaf") == ["true"]
    page.get_by_label("bill").fill("1,5")
    assert page.locator("#verdict").inner_text() == "1,5 does not fit bill: number."
    page.get_by_role("button", name="Clear").click()
    assert page.locator(".marked").count() == 0


def test_highlight_fills_in_the_form(visit):
    page = visit(lt.to_html(learned(RESTAURANT), highlight={"Patrons": "Full", "Hungry": "No"}))
    assert headings(page, ".marked") == ["Patrons?", "Hungry?", "No"]


def test_markup_in_a_value_stays_text(visit):
    page = visit(lt.to_html(awkward_tree(), title=MARKUP))
    assert page.locator("b, i").count() == 0
    assert page.title() == page.locator("h1").inner_text() == MARKUP
    assert page.locator(".answer").all_inner_texts() == AWKWARD_VALUES
    page.locator("select").select_option(label=MARKUP)
    assert page.locator("#verdict").inner_text() == f"<i>{MARKUP}: {MARKUP}"


def test_each_rule_lights_the_leaves_of_its_rows(visit):
    page = visit(lt.to_html(lt.parse("a and b or c and d")))
    page.get_by_role("option", name=re.compile("if (c and d|d and c) then true")).click()
    first = page.locator(".marked.leaf").count()
    assert set(headings(page, ".marked.leaf")) == {"true"}
    page.get_by_role("option", name=re.compile("if (a and b|b and a) then true")).click()
    # The pair that is asked about first settles in one leaf; the other's rows reach all three.
    assert sorted([first, page.locator(".marked.leaf").count()]) == [1, 3]
    page.keyboard.press("Escape")
    assert page.locator(".marked").count() == 0


def test_the_mouse_folds_pans_and_zooms(visit):
    page = visit(lt.to_html(learned(RESTAURANT)))
    page.locator(".heading", has_text="Hungry?").click()
    assert headings(page) == ["Patrons?", "Hungry?", "No", "Yes"]
    x, y, zoom = camera(page)
    page.locator(".heading", has_text="Patrons?").hover()
    page.mouse.down()
    page.mouse.move(500, 200, steps=3)
    page.mouse.up()
    assert camera(page)[:2] != [x, y]
    assert len(headings(page)) == 4
    page.get_by_role("button", name="Zoom in").click()
    assert camera(page)[2] == pytest.approx(1.25 * zoom, rel=1e-3)


def test_the_keyboard_reaches_everything(visit):
    page = visit(lt.to_html(learned(RESTAURANT)))

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press(*["Tab"] * 6)
    assert headings(page, ":focus") == ["Patrons?"]
    press("ArrowRight", "ArrowLeft")
    assert headings(page) == ["Patrons?", "Hungry?", "No", "Yes"]
    press("Enter", "ArrowDown")
    assert "if Patrons = Full and Hungry = No then No" in page.locator("#facts").inner_text()
    x, _, zoom = camera(page)
    press("Shift+ArrowRight")
    assert camera(page)[0] < x
    press("-")
    assert camera(page)[2] < zoom
    press(*["Tab"] * 4, "S")
    assert page.locator("#verdict").inner_text() == "WillWait: Yes"
    press("Tab", "Tab", "ArrowDown")
    assert page.locator("#rules li").nth(1).get_attribute("aria-selected") == "true"
    assert page.locator(".marked.leaf").count() > 0


@pytest.mark.parametrize(("leaves", "chain"), [(5000, False), (1200, True)])
def test_a_huge_tree_opens_folded_and_unfolds_whole(visit, leaves, chain):
    page = visit(lt.to_html(steps(leaves, chain=chain)))
    assert page.locator(".item").count() < 100
    assert page.locator("#rules li").count() == leaves
    page.locator("#rules li").first.focus()
    page.keyboard.press("End")
    assert page.locator("#facts").inner_text().startswith(f"if x > {leaves - 1.5} then odd")
    box = page.locator(".marked.leaf").bounding_box()
    assert 0 < box["x"] < 940
    assert 0 < box["y"] < 800
    page.locator("#open-all").click()
    assert page.locator(".leaf").count() == leaves


def test_a_lone_leaf_has_a_page(visit):
    page = visit(lt.to_html(lt.parse("a or not a")))
    assert headings(page) == ["true"]
    assert page.locator("#rules li").all_inner_texts() == ["if true then true"]
