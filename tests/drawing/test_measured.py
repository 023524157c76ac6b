"""Pictures measured as Chromium lays them out."""

from pathlib import Path

import pytest

import logictree as lt
from tests.drawing.specimens import AWKWARD_VALUES, awkward_tree, fan, learned, seeded_tree, steps
from tests.support.paths import RESTAURANT, TRUE_DECISION, case, needs_data, table

pytestmark = pytest.mark.service

FAULTS = Path(__file__).with_name("collisions.js").read_text(encoding="utf-8")
REAL_TREES = [
    ("credit-g", {}),
    ("credit-g", {"prune": "none"}),
    ("mushroom", {}),
    ("mushroom", {"splits": "multiway"}),
    ("penguins", {}),
    ("soybean", {}),
    ("auto-mpg", {}),
    ("adult", {"prune": "none"}),
]


def faults(visit, model, **options):
    return visit(lt.to_svg(model, **options), ".svg").evaluate(FAULTS)


def test_the_measurement_finds_faults(visit):
    svg = lt.to_svg(learned(RESTAURANT)).replace('font-size="', 'font-size="1')
    svg = svg.replace('stroke-width="', 'stroke-width="9')
    found = " ".join(visit(svg, ".svg").evaluate(FAULTS))
    for fault in ["clipped", "overlaps", "frame", "crosses"]:
        assert fault in found


@pytest.mark.parametrize("direction", ["down", "right"])
def test_nothing_collides_in_awkward_trees(visit, direction):
    long_words = [f"{word * 12} {word}" for word in ["Wm", "long name ", "Москва", "歯車"]]
    models = [learned(RESTAURANT), lt.load(TRUE_DECISION), learned(case(3)), learned(case(11))]
    models += [learned(case(37), prune="none"), fan(["שלום עולם!", "مرحبا بالعالم", "你好，世界"])]
    for model in [*models, awkward_tree(), fan(long_words, name="W" * 200), steps(300)]:
        assert faults(visit, model, direction=direction) == []


def test_nothing_collides_in_random_trees(visit):
    for seed in range(20):
        tree = seeded_tree(seed, awkward=seed % 2, classes=seed % 4)
        assert faults(visit, tree, direction=["down", "right", "auto"][seed % 3]) == []
        assert faults(visit, tree, share=True) == []


@needs_data
@pytest.mark.parametrize(("name", "settings"), REAL_TREES)
def test_nothing_collides_in_real_trees(visit, name, settings):
    tree = learned(table(name), **settings)
    assert faults(visit, tree) == []
    assert faults(visit, tree, direction="down", detail="full") == []
    assert faults(visit, tree, direction="right", data=table(name)) == []


def test_markup_in_a_value_stays_text(visit):
    page = visit(lt.to_svg(awkward_tree()), ".svg")
    assert page.locator("b, i, script").count() == 0
    shown = [each.locator("text").first.text_content() for each in page.locator(".node").all()]
    assert [each.replace("\xa0", " ") for each in shown[1:]] == AWKWARD_VALUES


def test_nothing_crosses_its_card_in_a_wider_font(visit):
    rows = {"marital-status": ["a", "b"] * 4, "y": list("abababaa")}
    svg = lt.to_svg(lt.learn(rows, weights=[123456] * 8, prune="none"))
    wider = svg.replace("Arial,Helvetica,Liberation Sans,", "")
    assert visit(wider, ".svg").evaluate(FAULTS) == []
    assert visit(wider.replace("textLength", "data-length"), ".svg").evaluate(FAULTS) != []
