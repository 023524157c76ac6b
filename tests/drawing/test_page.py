"""The HTML page, driven in headless Chromium."""

import random
import re
from itertools import product

import numpy as np
import pytest

import logictree as lt
from logictree.model.prediction import matching_rules
from logictree.model.values import plain_text
from tests.drawing.specimens import (
    AWKWARD_VALUES,
    MARKUP,
    awkward_tree,
    learned,
    seeded_tree,
    steps,
)
from tests.support.brute_force import all_rows
from tests.support.paths import RESTAURANT
from tests.support.random_models import BOUNDS, random_computed_schema, random_rules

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


def listed(page):
    return page.locator("#rules .text").all_text_contents()


def headings(page, selector=".item"):
    return page.locator(f"{selector} .heading").all_text_contents()


def camera(page):
    transform = page.locator("#sheet").evaluate("sheet => sheet.style.transform")
    return [float(number) for number in re.findall(r"-?[\d.]+", transform)[:3]]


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


def test_traced_outcomes_equal_predict_on_thousands_of_leaves(visit):
    tree, rng = steps(5000), random.Random(0)
    rows = [{"x": rng.randrange(10_000) / 2} for _ in range(100)]
    traced = visit(lt.to_html(tree)).evaluate(TYPE_ROWS, list(map(typed, rows)))
    assert traced == list(lt.predict(tree, rows))


NUMBER_TEXTS = (
    "47000|47,000|47.000|1,5|1,234.5|1.234,5|47 000|$50|50%| 7 |+7|-7|−7|7.|.5|007|1e3|1E-3|1e999|"
    "inf|NaN|NA|?|true|0x10|1_000|٧|7.5|41|40|0|101|-999|9007199254740993|9007199254740992|abc|"
)
DATE_TEXTS = (
    "2024-02-29|2023-02-29|2024-02-30|30 February|2024-3-1|2024-02-28|2024-13-01|2024-00-10|"
    "2024-04-31|03/04/2024|1900-02-29|0000-01-01|0099-12-31|9999-12-31|20240301|2024-03|7|"
)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize(
    ("declaration", "test", "texts"),
    [
        ("number default 3", "x > 40", NUMBER_TEXTS),
        ("number or missing", "x > 0 or x is missing", NUMBER_TEXTS),
        ('number default 3 read with missing "-999"', "x > 0", NUMBER_TEXTS),
        ("integer from 1 to 100", "x > 40", NUMBER_TEXTS),
        ("date default 2024-01-01", "x > 2024-02-28", DATE_TEXTS),
        ("date from 2024-02-01 to 2024-12-31", "x = 2024-02-29", DATE_TEXTS),
        ("time", "x > 09:30", "9:30|09:30:01|23:59:59|00:00|24:00|9:60|9:30 pm|930|9.30"),
    ],
    ids=["number", "nullable", "marker", "integer", "date", "bounded date", "time"],
)
def test_typed_text_gives_what_predict_gives_or_says_what_to_type(
    visit, tmp_path, declaration, test, texts
):
    tree = lt.parse(f"attribute x: {declaration}\nif {test} then high\nelse low")
    page, texts = visit(lt.to_html(tree)), texts.split("|")
    outcomes = page.evaluate(TYPE_ROWS, [{"x": text} for text in texts])
    assert {"high", "low", None} == set(outcomes)
    for text, outcome in zip(texts, outcomes, strict=True):
        if outcome:
            (tmp_path / "row.csv").write_text(f'id,x\n1,"{text}"\n', encoding="utf-8")
            assert lt.predict(tree, tmp_path / "row.csv")[0] == outcome, text
        else:
            page.evaluate(TYPE_ROWS, [{"x": text}])
            said = page.locator("#verdict").inner_text()
            assert re.search(r"[Tt]ype |has days|that it takes|Fill in", said), text


def test_a_fault_in_a_field_is_named_with_its_remedy(visit):
    page = visit(lt.to_html(lt.parse("income > 40000 and day > 2024-01-01")))
    page.get_by_label("income").fill("47,000")
    assert "type 47000 or 47," in page.locator("#verdict").inner_text()
    page.get_by_label("income").fill("47000")
    page.get_by_label("day").fill("2023-02-30")
    assert page.locator("#verdict").inner_text() == "day: February 2023 has days 1 to 28."
    assert page.locator(".marked").count() == 0


@pytest.mark.filterwarnings("ignore:.*read as the default")
def test_an_unseen_category_is_read_as_predict_reads_it(visit):
    tree = lt.learn(RESTAURANT, unknown="default")
    page = visit(lt.to_html(tree))
    page.get_by_label("Patrons").select_option(label="(an unseen value)")
    expected = lt.predict(tree, [dict.fromkeys(tree.tested) | {"Patrons": "Packed"}])[0]
    assert page.locator("#verdict").inner_text() == f"WillWait: {expected}"
    assert "unseen value is read as the default, Full" in page.locator("#notes").inner_text()
    page = visit(lt.to_html(lt.parse("attribute size: {s, m}\nsize = s")))
    page.get_by_label("size").select_option(label="(an unseen value)")
    assert "no default" in page.locator("#verdict").inner_text()


def test_the_outcome_shown_is_always_that_of_the_lit_path(visit):
    page = visit(lt.to_html(learned(RESTAURANT), highlight={"Patrons": "Some"}))
    page.locator("#fields select").last.focus()
    for _ in range(6):
        page.keyboard.press("Tab")
        assert headings(page, ".marked") == ["Patrons?", "Yes"]
    page.get_by_role("option", name="if Patrons = None").click()
    assert page.locator("#verdict").get_attribute("data-outcome") is None
    page.get_by_role("button", name="Trace").click()
    assert headings(page, ".marked") == ["Patrons?", "Yes"]


def test_the_footer_tells_of_the_chosen_rule_and_bounds_its_rows(visit):
    rows = [dict(zip("abcd", bits, strict=True)) for bits in product([False, True], repeat=4)]
    rows = [row | {"y": (row["a"] and row["b"]) or (row["c"] and row["d"])} for row in rows]
    page = visit(lt.to_html(lt.learn(rows, target="y", prune="none")))
    for at, text in enumerate(listed(page)):
        page.locator("#rules li").nth(at).click()
        assert page.locator("#rule").inner_text() == text
        counts = re.match(r"(?:(\d+) to )?(\d+) rows", page.locator("#counts").inner_text())
        # Each shortest rule fixes two of the four attributes.
        assert int(counts[1] or counts[2]) <= 4 <= int(counts[2])


def test_rules_are_filtered_and_sorted_to_find_the_biggest_leaf(visit):
    rng = random.Random(0)
    rows = [
        {"x": rng.random(), "z": rng.random(), "y": rng.choice(["bad", "good"])} for _ in range(700)
    ]
    tree = lt.learn(rows, target="y", prune="none")
    sizes = [node["rows"] for node in tree.nodes.values() if node.get("outcome") == "bad"]
    page = visit(lt.to_html(tree))
    page.get_by_label("Outcome to list").select_option("bad")
    page.get_by_label("Sort the rules").select_option("Most rows")
    shown = [int(text.split()[0]) for text in page.locator("#rules small").all_text_contents()]
    assert shown == sorted(sizes, reverse=True)
    wanted = [text for text in listed(page) if "z <= 0.5" in text]
    page.get_by_label("Find in the rules").fill("Z <= 0.5")
    assert listed(page) == wanted != []
    assert page.locator("#rules-title").inner_text() == f"{len(wanted)} of {len(tree.leaves)} rules"


def test_a_rules_file_lists_its_own_rules_and_each_lights_the_leaves_that_it_decides(
    visit, tmp_path
):
    lines = ["if a xor b then p", "if a and not b and c then p", "else if a implies c then q"]
    lines += ["else if not a and c then r", "else r"]
    (tmp_path / "own.rules").write_text("\n".join(lines))
    rules = lt.load(tmp_path / "own.rules")
    page = visit(lt.to_html(rules))
    assert listed(page) == lines
    decided = [set() for _ in lines]
    for bits in product([False, True], repeat=3):
        row = dict(zip("abc", bits, strict=True))
        page.evaluate(TYPE_ROWS, [typed(row)])
        at = matching_rules(rules, {name: np.array([row[name]], float) for name in row}, 1)[0][0]
        assert page.locator("#notes").inner_text() == f"Decided by the rule on line {at + 1}."
        decided[at].add(page.locator("#rule").inner_text())
    for at in (0, 2, 3, 4):
        page.locator("#rules li").nth(at).click()
        assert page.locator(".marked.leaf").count() == len(decided[at])
        assert ("decides no row" in page.locator("#counts").inner_text()) == (at == 3)


def test_rules_with_names_and_scores_are_traced_and_lit(visit):
    lines = [
        "let either = a or b",
        "let s = sum(0.1 if a, 0.2 if b, -1 if c, 0.5 if either and d)",
        "if s > 0.3 and s != 0.7 then p",
        "else if count(either, c, d) = 2 then q",
        "else if -1 < s <= 0.2 then p",
        "else if s >= 0.7 or not either then q",
        "else r",
    ]
    rules = lt.parse_rules("\n".join(lines))
    page, decided = visit(lt.to_html(rules)), [set() for _ in lines[2:]]
    for bits in product([False, True], repeat=4):
        row = dict(zip("abcd", bits, strict=True))
        assert page.evaluate(TYPE_ROWS, [typed(row)]) == lt.predict(rules, row).tolist()
        at = matching_rules(rules, {name: np.array([row[name]], float) for name in row}, 1)[0][0]
        assert page.locator("#notes").inner_text() == f"Decided by the rule on line {at + 3}."
        decided[at].add(page.locator("#rule").inner_text())
    for at, leaves in enumerate(decided):
        page.locator("#rules li").nth(at).click()
        assert page.locator(".marked.leaf").count() == len(leaves)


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
    assert page.locator("#verdict").inner_text() == "bill: type 1.5, with no separator or unit."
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
    page.locator("#fields select").select_option(label=MARKUP)
    assert page.locator("#verdict").inner_text() == f"<i>{MARKUP}: {MARKUP}"


def test_nested_rules_and_scores_are_explored_as_written(visit):
    text = """let risk = sum(2 if a, 1 if b, 1 if x / y > 2)
if risk >= 3 then p
else if b then
  if x > 4 then q else p
else q"""
    rows = [
        dict(zip("abxy", each, strict=True))
        for each in product(*[[False, True]] * 2, [1, 5], [0, 1])
    ]
    for model in (lt.parse_rules(text), lt.parse(text)):
        page = visit(lt.to_html(model))
        assert headings(page, ".item:not(.leaf)") == ["risk >= 3?", "b?", "x > 4?"]
        traced = page.evaluate(TYPE_ROWS, list(map(typed, rows)))
        assert traced == lt.predict(model, rows).tolist()
        for at in range(4):
            page.locator("#rules li").nth(at).click()
            assert page.locator(".marked.leaf").count() == 1
        page.evaluate(TYPE_ROWS, [{"a": "true", "b": "true", "x": "1", "y": ""}])
        assert page.locator("#verdict").inner_text() == "Fill in y to go on."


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
    press(*["Tab"] * 5, "S")
    assert page.locator("#verdict").inner_text() == "WillWait: Yes"
    press(*["Tab"] * 6, "Enter", "ArrowDown")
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
    page.wait_for_selector("#view[aria-busy=false]")
    page.locator('.item[tabindex="0"]').focus()
    page.keyboard.press("End")
    page.keyboard.press("ArrowUp")
    assert f"{leaves - 2.5} < x <= {leaves - 1.5} then even" in page.locator("#rule").inner_text()


def test_a_lone_leaf_has_a_page(visit):
    page = visit(lt.to_html(lt.parse("a or not a")))
    assert headings(page) == ["true"]
    assert page.locator("#rules .text").all_inner_texts() == ["if true then true"]


def test_computed_attributes_are_traced_from_their_columns(visit):
    for seed in range(12):
        rng = random.Random(seed)
        rules = random_rules(rng, schema := random_computed_schema(rng))
        rows, page = rng.sample(all_rows(schema), 60), visit(lt.to_html(rules))
        assert page.evaluate(TYPE_ROWS, list(map(typed, rows))) == lt.predict(rules, rows).tolist()
        names = page.locator("#fields span").all_text_contents()
        assert names == [each.name for each in schema.only(rules.tested).columns]


def test_arithmetic_is_exact_on_what_is_typed(visit):
    rules = lt.parse_rules("if a + b > 0.3 then over else if a / b >= 0.5 then half else under")
    cells = [(0.1, 0.2), (0.1, 0.20000000000000004), (0.3, 1e-300), (1e-300, 0.3), (0.3, -1e-300)]
    cells += [(0.1, 0), (-0.1, -0.2), (0.049999999999999996, 0.1), (1e308, 1e308), (-1e308, -1e-9)]
    rows, page = [{"a": a, "b": b} for a, b in cells], visit(lt.to_html(rules))
    assert page.evaluate(TYPE_ROWS, list(map(typed, rows))) == lt.predict(rules, rows).tolist()
    page.evaluate(TYPE_ROWS, [{"a": "0.1", "b": "0.2"}])
    assert "a / b = 0.5" in page.locator("#notes").inner_text()


def test_a_gap_is_traced_to_no_answer(visit):
    page = visit(lt.to_html(lt.parse_rules("if x < 5 then low\nif x > 7 then high")))
    assert page.evaluate(TYPE_ROWS, [{"x": "4"}, {"x": "6"}]) == ["low", None]
    assert page.locator("#verdict").inner_text() == "outcome: no answer"
    assert headings(page, ".marked.leaf") == ["no answer"]


def test_clear_leaves_no_old_answer_in_the_footer(visit):
    page = visit(lt.to_html(learned(RESTAURANT)))
    before = page.locator("#facts").inner_text()
    page.get_by_label("Patrons").select_option(label="Some")
    assert "then Yes" in page.locator("#facts").inner_text()
    page.get_by_role("button", name="Clear").click()
    assert page.locator("#facts").inner_text() == before


def test_rules_of_a_regression_show_the_numbers_of_its_leaves(visit):
    tree = lt.learn(
        {"x": [1, 1, 1, 2, 2, 2], "y": [0.1, 0.2, 0.7, 1.5, 2.5, 4.0]},
        target="y",
        task="regression",
        prune="none",
    )
    page = visit(lt.to_html(tree))
    assert listed(page) == ["if x <= 1.5 then 0.333", "if x > 1.5 then 2.67"]


def test_the_search_takes_the_signs_of_the_cards_and_escape_empties_only_it(visit):
    page = visit(lt.to_html(lt.parse("bill > 40 and member")))
    page.get_by_label("bill").fill("4")
    page.get_by_label("Find in the rules").fill("≤")
    assert listed(page) == ["if bill <= 40 then false"]
    page.keyboard.press("Escape")
    assert len(listed(page)) == 3
    assert page.locator("#verdict").inner_text() == "outcome: false"
