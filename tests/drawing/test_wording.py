"""An edge's words, read back as a person would, must admit just the values that take the edge."""

import operator
import random
from datetime import date, time

import pytest

import logictree as lt
from logictree.drawing.numbers import rounding, short_texts
from logictree.drawing.outline import Outline
from logictree.drawing.wording import answers
from logictree.model.condition import anything, one_of
from logictree.model.values import plain_text
from tests.drawing.specimens import seeded_tree
from tests.support.random_models import BOUNDS

SIGNS = {"≤": operator.le, "≥": operator.ge, "<": operator.lt, ">": operator.gt}
SIGNS |= {"=": operator.eq, "≠": operator.ne}


def admits(label, attribute, value):
    word = "missing" if value is None else plain_text(value)
    if label == "any":
        return True
    for opening in ("not ", "all but "):
        if label.startswith(opening):
            return word not in label.removeprefix(opening).split(", ")
    is_run = attribute.ranked and (label[0] in SIGNS or " to " in label)
    if not (attribute.is_ordered or is_run):
        return word in label.split(", ")
    ways = [way.strip("()") for way in label.split(" or ")]
    if value is None:
        return "missing" in ways
    read = {"date": date.fromisoformat, "time": time.fromisoformat}.get(attribute.kind, float)
    if is_run:
        if value not in attribute.values:
            return False
        value, read = attribute.values.index(value), attribute.values.index
    ways = ["≥ " + way.replace(" to ", " and ≤ ") if " to " in way else way for way in ways]
    return any(
        all(SIGNS[bound[0]](value, read(bound[2:])) for bound in way.split(" and "))
        for way in ways
        if way != "missing"
    )


def probes(attribute):
    values = list(attribute.values or BOUNDS[attribute.kind])
    if attribute.kind == "number":
        values += [value + step for value in values for step in (-0.01, 0.01)]
    return [*values, "unlisted", None]


def test_answers_mean_what_their_edges_test():
    checked = 0
    for seed in range(150):
        outline = Outline(seeded_tree(seed), depth=9)
        for item in (each for each in outline.items if each.children):
            possible = outline.possible(item)
            labels = [" ".join(child.answer) for child in item.children]
            for value in (each for each in probes(possible.attribute) if each in possible):
                taken = [
                    label
                    for label in labels
                    if label != "any other" and admits(label, possible.attribute, value)
                ]
                right = [
                    text
                    for text, child in zip(labels, item.children, strict=True)
                    if value in child.test
                ]
                assert (taken or ["any other"]) == right, (seed, value)
                checked += 1
    assert checked > 2000


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ("a", ["a", "not a"]),
        ("abc", ["a, b, c", "all but a, b, c"]),
        ("abcde", ["a, b, c, d, e", "any other"]),
        ("abcdefghij", ["a, b, c, d, e, +5 more", "any other"]),
    ],
)
def test_long_sets_are_cut_short_or_shown_as_their_complement(chosen, expected):
    letter = lt.Attribute("letter", "category", tuple("abcdefghijklmnopqrstuvwxyz"))
    test = one_of(letter, chosen)
    assert [" ".join(each) for each in answers([test, ~test], anything(letter), {})] == expected


def test_a_value_with_a_comma_is_quoted_in_a_list():
    part = lt.Attribute("part", "category", ("bolt", "nut, brass", "nut, steel"))
    test = one_of(part, ["nut, steel"])
    assert answers([test, ~test], anything(part), {}) == [["nut, steel"], ["bolt,", '"nut, brass"']]


def test_a_value_that_reads_as_a_list_of_others_is_quoted():
    part = lt.Attribute("part", "category", ("a", "a, b", "b"))
    test = one_of(part, ["a, b"])
    assert answers([test, ~test], anything(part), {}) == [['"a, b"'], ["a,", "b"]]


def test_no_line_breaks_inside_one_range_of_several():
    tree = lt.parse("1 <= x < 2 or 3 <= x < 7 or x > 9")
    labels = [child.answer for child in Outline(tree, depth=9).root.children]
    assert ["(≥ 1 and < 2)", "or (≥ 3 and < 7)", "or > 9"] in labels


def test_short_numbers_are_true_prefixes_and_all_differ():
    rng = random.Random(0)
    for _ in range(200):
        base = rng.uniform(-1, 1) * 10.0 ** rng.randint(-20, 20)
        numbers = {base * (1 + 10.0 ** -rng.randint(1, 16)) for _ in range(5)}
        texts = short_texts(numbers)
        assert len(set(texts.values())) == len(numbers)
        for number, text in texts.items():
            start, cut, end = text.partition("…")
            assert repr(number).startswith(start)
            assert repr(number).endswith(end)
            assert cut or float(text) == number


def test_means_keep_three_figures_at_any_size():
    for mean in (1.23456e-300, -0.0123456, 12.3456, 123456.7, 1.23456e300, 0.0):
        assert float(rounding([mean, -mean])(mean)) == pytest.approx(mean, rel=0.005, abs=0)
