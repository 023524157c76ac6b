"""The edits with which `diff` of two rule files opens."""

import random

import pytest

import logictree as lt
from tests.support.paths import case
from tests.support.policies import random_policy, single_edits

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
POLICY = """attribute age: integer from 0 to 120
let ADULT = 18
let risky = count(a, b, c) >= 2
if age < ADULT then no
else if risky then refer
else if age > 90 then old
else if age < 5 then never
else yes
"""


def edits(*replacements, text=POLICY):
    new = text
    for before, after in zip(replacements[::2], replacements[1::2], strict=True):
        assert before in new
        new = new.replace(before, after)
    return lt.diff(lt.parse_rules(text), lt.parse_rules(new))


def test_diff_opens_with_the_edits_and_their_lines():
    found = edits("> 16000", ">= 16000", ">= 66", ">= 67", text=case(38).read_text())
    assert str(found).startswith(
        "Changed on line 15:\n"
        "  - else if savings > 16000 then none\n"
        "  + else if savings >= 16000 then none\n"
        "Changed on line 18:\n"
        "  - else if age >= 66 then refer\n"
        "  + else if age >= 67 then refer\n"
    )
    assert [edit["line"] for edit in found.to_dict()["edits"]] == [15, 18]


@pytest.mark.parametrize(
    ("replacements", "lines"),
    [
        (["= 18", "= 21"], [(2, 2)]),
        ([">= 2", ">= 3", "else yes", "else fine"], [(3, 3), (8, 8)]),
        (["to 120", "to 130"], [(1, 1)]),
        (["let ADULT", "# A comment.\nlet ADULT", "> 90", "> 91"], [(6, 7)]),
        (["if age < ADULT", "if z then out\nelse if age < ADULT"], [(None, 4)]),
        (["if age < ADULT then no\nelse ", ""], [(4, None)]),
        (["else if risky", "if risky"], [(5, 5)]),
        (["let risky", "let OLD = 80\nlet risky", "> 90", "> OLD"], [(None, 3), (6, 7)]),
        (
            ["else if risky then refer\n", "", "else yes", "else if risky then refer\nelse yes"],
            [(5, 7)],
        ),
        # Each of these has one edit that matters, among others that change nothing.
        (["= 18", "= 21", "> 90", ">= 91", "< 5", "< 6"], [(2, 2)]),
        (["= 18", "= 21", "risky", "doubtful"], [(2, 2)]),
        (["= 18", "= 21", "else if age < 5 then never\n", ""], [(2, 2)]),
        (["> 90", "> 80", "= 18", "= 17", "< ADULT", "<= ADULT"], [(6, 6)]),
        (["> 90", ">= 91"], []),
    ],
)
def test_just_the_edits_that_matter_are_listed(replacements, lines):
    assert [(edit.old_line, edit.line) for edit in edits(*replacements).edits] == lines


@pytest.mark.parametrize("seed", range(3))
def test_a_single_edit_is_listed_if_it_changes_the_decision(seed):
    rng = random.Random(seed)
    text = random_policy(rng)
    old = lt.parse_rules(text)
    for edited in rng.sample(list(single_edits(text, "pqr")), 10):
        try:
            found = lt.diff(old, lt.parse_rules(edited), max_regions=1)
        except lt.LogicTreeError:
            continue
        pairs = enumerate(zip(text.split("\n"), edited.split("\n"), strict=True), start=1)
        lines = [line for line, (one, other) in pairs if one != other]
        assert [edit.line for edit in found.edits] == lines * bool(found)


def test_an_edit_of_nested_rules_is_the_line_that_was_edited():
    text = "if secured then\n  if years >= 2 then approve\n  else refer\nelse decline\n"
    edited = text.replace("secured", "secured or backed").replace("years >= 2", "not years < 2")
    (edit,) = lt.diff(lt.parse_rules(text), lt.parse_rules(edited)).edits
    assert (edit.line, edit.before, edit.after) == (
        1,
        "if secured then",
        "if secured or backed then",
    )
