"""Nested rules, against the Python that the same text would be."""

import random
from itertools import product

import pytest

import logictree as lt
from logictree.model.nested import End, branches_in, questions_of
from tests.support.paths import case

NAMES = ["p", "q", "r", "s"]
ROWS = [dict(zip(NAMES, bits, strict=True)) for bits in product([False, True], repeat=4)]
DECLARED = "".join(f"attribute {name}: boolean\n" for name in NAMES)


def random_block(chance, depth):
    """A list of (test or None for else, outcome or block)."""
    tests = [
        f"{chance.choice(['', 'not '])}{chance.choice(NAMES)}" for _ in range(chance.randint(1, 3))
    ]
    if chance.random() < 0.8:
        tests.append(None)
    nests = [depth and chance.random() < 0.5 for _ in tests]
    return [
        (test, random_block(chance, depth - 1) if nest else chance.choice("abc"))
        for test, nest in zip(tests, nests, strict=True)
    ]


def text_of(block, chance, indent=""):
    lines = []
    for at, (test, body) in enumerate(block):
        opening = f"{chance.choice(['elif', 'else if']) if at else 'if'} {test} then"
        if not isinstance(body, str):
            body = f"(\n{text_of(body, chance, indent + '  ')}\n{indent})"
        lines.append(f"{indent}{opening if test else 'else'} {body}")
    return "\n".join(lines)


def answer(block, row):
    for test, body in block:
        if test is None or row[test[-1]] != test.startswith("not"):
            return body if isinstance(body, str) else answer(body, row)
    return None


def test_random_nests_decide_as_they_read():
    chance = random.Random(0)
    for _ in range(40):
        block = random_block(chance, 2)
        rules = lt.parse_rules(text := DECLARED + text_of(block, chance))
        expected = [answer(block, row) for row in ROWS]
        for model in (rules, lt.parse_rules(str(rules)), lt.to_tree(rules)):
            assert lt.predict(model, ROWS, unknown="skip").tolist() == expected, text


def test_the_authors_questions_are_kept_through_a_file(tmp_path):
    for name in ("tax.rules", "tax.json"):
        lt.save(lt.load(case(52)), tmp_path / name)
        branches = branches_in(questions_of(lt.load(tmp_path / name)))
        assert [each.outcome if isinstance(each, End) else each.words for each in branches] == [
            *("married", "joint", "together", "apart"),
            *("dependent and pays_for_home", "head", "single"),
        ]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("if a then\n  if b then x\nelse y", 3),
        ("if a then if b then x\nelse y", 2),
        ("if a then\n\tif b then x\n\telse y\n\telse z", 4),
        ("if a then\n  if b then x\n  if c then y\nelse z", 3),
        ("if a then\n  if b then\n    if c then x\n  elif d then y\nelse z", 4),
    ],
)
def test_indentation_that_misleads_is_an_error(text, line):
    with pytest.raises(lt.LogicTreeError, match="indent") as raised:
        lt.parse_rules(text)
    assert raised.value.line == line


@pytest.mark.parametrize(
    "text",
    [
        "if a then if b then x else y else z",
        "if a then\nif b then x\nelse y\nelse z",
        "if a\n  then if b then x else y\n  else z",
        "if a then\n  if b then x\n  else y\n  end if\nelse z\nend if",
        "CASE WHEN a THEN CASE WHEN b THEN x ELSE y END ELSE z END",
        "if a then\n  if b then x else y\nif not a then z",
        "if a then (\n  if b then x\n  if not b then y\n) else z",
    ],
)
def test_other_layouts_mean_the_same(text):
    plain = lt.parse_rules("if a and b then x else if a then y else z")
    assert lt.equivalent(lt.parse_rules(text), plain)


def test_ifs_side_by_side_can_still_conflict():
    assert lt.check(lt.parse_rules("if a then if b then x else y\nif b then z\nelse y")).conflicts


def test_a_deep_nest_neither_recurses_nor_grows_by_its_square():
    depth = 1_100
    text = "".join(f"if p{at} then " for at in range(depth)) + "x" + " else y" * depth
    rules = lt.parse_rules(text)
    assert len(str(rules)) < 30 * len(text)
    row = dict.fromkeys(rules.schema, True)
    assert lt.predict(rules, [row, row | {"p1000": False}]).tolist() == ["x", "y"]


def test_cases_pin_every_nested_question():
    rules = lt.load(case(52))
    rows = lt.cases(rules)
    for old, new in [("joint", "true"), (" and pays_for_home", ""), ("dependent and ", "")]:
        edited = lt.parse_rules(case(52).read_text().replace(old, new))
        assert lt.predict(edited, rows).tolist() != [row["outcome"] for row in rows]
