"""The page that `diff` writes, driven in headless Chromium."""

import random

import pytest

import logictree as lt
from logictree.api.drawing import draw_changes
from logictree.model.values import value_text
from tests.drawing.specimens import steps
from tests.drawing.test_page import listed
from tests.drawing.test_page_view import in_view
from tests.support.paths import RESTAURANT
from tests.support.random_models import random_rules, random_schema, random_tree

pytestmark = pytest.mark.service

LOANS = (RESTAURANT.parent / "loans.rules").read_text()


@pytest.fixture
def compare(visit, tmp_path):
    def open_page(old, new):
        old, new = (lt.parse_rules(each) if isinstance(each, str) else each for each in (old, new))
        found, path = lt.diff(old, new), tmp_path / "diff.html"
        draw_changes(old, new, found, path, ("old", "new"), keep_case=False)
        return visit(path.read_text(encoding="utf-8")), found

    return open_page


def said(page):
    return page.locator("#verdict").inner_text()


def test_the_page_gives_what_the_terminal_gives(cli, visit, tmp_path):
    (old := tmp_path / "old.rules").write_text(LOANS)
    (new := tmp_path / "new.rules").write_text(LOANS.replace("if age < 18 then reject\n", ""))
    printed = cli("diff", old, new, "-o", tmp_path / "page.html").out
    page = visit((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert page.locator("h1").inner_text() == "old.rules → new.rules"
    assert page.locator("#titles p").inner_text() == "The models differ in 2 regions."
    assert page.locator("#rules-title").inner_text() == "1 edit, 2 regions"
    assert all(text in printed and "age < 18" in text for text in listed(page))
    assert said(page) == "Before: reject\nAfter: accept"
    page.get_by_label("age").fill("30")
    assert said(page) == "Before: accept\nAfter: accept (no change)"


def test_equal_models_have_no_differences(compare):
    page, _ = compare(LOANS, lt.parse(LOANS))
    assert page.locator("#titles p").inner_text().startswith("No differences.")
    assert page.locator(".change").count() == 0


def test_the_opening_view_holds_a_change(compare):
    edited = (old := steps(2000)).copy()
    leaf = edited.nodes[old.leaves[1500]]
    leaf["outcome"] = "odd" if leaf["outcome"] == "even" else "even"
    page, _ = compare(old, lt.Tree.from_networkx(edited))
    assert in_view(page, ".leaf:has(.change)") == 1


def test_each_region_traces_to_its_two_outcomes(compare):
    for seed in range(8):
        rng = random.Random(seed)
        schema = random_schema(rng)
        old = random_tree(rng, schema) if seed % 2 else random_rules(rng, schema, sound=False)
        page, found = compare(old, random_rules(rng, schema))
        for at, region in enumerate(found.regions[:4]):
            page.locator("#rules li").nth(at).click()
            before, after = said(page).split("\n")
            expected = "no answer" if region.before is None else value_text(region.before)
            assert before.startswith(f"Before: {expected}")
            assert after == f"After: {value_text(region.after)}"


def test_each_model_reads_a_cell_in_its_own_way(compare):
    page, _ = compare(
        "attribute role: {admin, guest} default admin\nif role = admin then allow else deny",
        "attribute role: {admin, guest, staff}\nif role = admin and hours < 9 then allow else deny",
    )
    page.get_by_label("hours").fill("1")
    page.get_by_label("role").select_option(label="staff")
    assert said(page) == "Before: allow\nAfter: deny"
    page.get_by_label("role").select_option("")
    assert said(page) == "Before: allow\nAfter: no answer (role: it is blank)"
