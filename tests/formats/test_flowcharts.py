"""Mermaid flowcharts as models."""

import math
import random
import warnings

import pytest

import logictree as lt
from logictree.formats.mermaid.reader import read_flowchart
from tests.support.paths import RESTAURANT, case
from tests.support.probes import telling_rows
from tests.support.random_models import (
    random_computed_schema,
    random_rules,
    random_schema,
    random_tree,
)


def chart(text):
    return read_flowchart(text.encode(), "chart.mmd")


def answers(model, rows):
    with warnings.catch_warnings(action="ignore"):
        return lt.predict(model, rows, unknown="skip").tolist()


def test_the_kettle():
    kettle = lt.load(case(60))
    assert list(kettle.schema) == ["Is it plugged in", "Lamp colour", "Is the fuse whole"]
    assert len(kettle.schema.classes) == 4
    rows = {
        "Is it plugged in?": ["Yes", "Yes", "No", "yes", "Yes"],
        "Lamp colour?": ["off", "off", "red", "red", "blue"],
        "Is the fuse whole": [True, False, True, True, True],
    }
    expected = ["Replace it", "Change the fuse", "Plug it in", "Descale it", None]
    assert answers(kettle, rows) == expected
    assert lt.check(kettle)


@pytest.mark.parametrize(
    "text",
    [
        "graph LR;q{Wet?}--Yes-->a(stay);q--No-->b((go));",
        "flowchart\r\nq{Wet?} ==>|yes| a>stay]\r\nq -.->|no| b[/go/]",
        'graph TD\nq{{"Wet?"}} == Y ==> a[[stay]]\nq -. N .-> b[(go)]',
        'graph TD\nq[Wet] ---->|"✅ Yes"| a(((stay))):::good\nq ---|else| b([go])',
        "graph TD\nq{Wet?} -- true --- a[\\stay/]\nq -- false --x go\nlegend[Key]\na ~~~ go",
        'flowchart TD\nq@{ shape: diam, label: "Wet?" }\nq e1@-->|yes| stay\nq -->|no| go',
        'graph TD\nq{"`**Wet?**`"} -->|yes| a["<b>st#97;y</b>"]\nq -->|no| b[fa:fa-car go]',
        "graph TD\ns([Start]) --> l[Look out] --> q{Wet?}\nq -->|yes| stay\nq -->|no| go\n"
        "stay & go --> log --> e([Good day])",
        "graph TD\nq{Wet?} -->|yes| stay --> e1[End]\nq -->|no| go --> e2[Stop]",
        "---\ntitle: Rain\n---\n%%{init: {\n'theme': 'dark'}}%%\nflowchart TB\n%% a --> b\n"
        "subgraph one [Morning]\ndirection LR\nq{Wet?} -->|yes| stay %% indoors\nend\n"
        "q\n -->|no| go\nclassDef good fill:#f9f,stroke:#333;\nclass stay good\n"
        'style go fill:#fff\nlinkStyle 0 stroke:red\nclick go "https://example.org" "a; b"',
        "graph TD\nq{Wet?} -- Yes, a lot --> stay\nq -- No<br/>See note 2 --> go",
        "```mermaid\ngraph TD\nq{Wet?} -->|yes| stay\nq -->|no| go\n```\n",
    ],
)
def test_every_way_to_draw_one_decision(text):
    assert answers(chart(text), {"Wet": [True, False]}) == ["stay", "go"]


@pytest.mark.parametrize(
    ("labels", "cells", "expected"),
    [
        (["< 18", "18-64", "65+"], [17.9, 18, 64, 64.5, 65], [0, 1, 1, None, 2]),
        (["under 18", "18 to 64", "else"], [17, 64, 64.5], [0, 1, 2]),
        (["≤ -1", "> -1 and < 1e3", "1,000 or more"], [-1, 0, 1000], [0, 1, 2]),
        (["age < 5", "Age >= 5", "missing"], [4, 5, None], [0, 1, 2]),
        (["up to $1,500.50", "over $1,500.50"], [1500.5, 1500.51], [0, 1]),
        (["10 kg or less", "more than 10 kg"], [10, 11], [0, 1]),
        (["1", "2 or 3", "-5 to -1"], [1, 3, -2, 4], [0, 1, 2, None]),
        (["before 2024-03-01", ">= 2024-03-01"], ["2024-02-29", "2024-03-01"], [0, 1]),
        (["red, green or blue", "grey", "otherwise"], ["green", "grey", "pink"], [0, 1, 2]),
        (["red", "not red"], ["red", "pink"], [0, 1]),
        (["fine", "not working"], ["fine", "not working", "pink"], [0, 1, None]),
        (["Yes", "Yes, twice", "No"], ["Yes", "Yes, twice", "No"], [0, 1, 2]),
        (["01", "1", "many"], ["01", "1", "many"], [0, 1, 2]),
    ],
)
def test_a_label_is_a_value_or_a_comparison(labels, cells, expected):
    arrows = [f'q{{Age?}} -->|"{label}"| e{at}[{at}]' for at, label in enumerate(labels)]
    assert answers(chart("\n".join(["graph TD", *arrows])), {"Age": cells}) == expected


@pytest.mark.parametrize(
    ("asked", "rows"),
    [
        ("Is the credit score >= 700?", {"credit_score": [700, 699]}),
        ("Is it over 18?", {"Is it over 18?": [True, False]}),
        ("Amount &gt; $1,000", {"amount": [1001, 1000]}),
        ("x > 0 and y < 2", {"x": [1, 1], "y": [1, 2]}),
        ("else if zone = home", {"zone": ["home", "far"]}),
        ("debt / income > 0.4?", {"debt": [41, 40], "income": [100, 100]}),
        ("Is it > what we paid?", {"Is it > what we paid": [True, False]}),
    ],
)
def test_a_question_may_hold_the_comparison(asked, rows):
    model = chart(f'graph TD\nq{{"{asked}"}} -->|No| b\nq -->|Yes| a')
    assert answers(model, rows) == ["a", "b"]


def test_questions_on_one_name_share_an_attribute():
    model = chart("graph TD\np{Age > 65?} -- yes --> old\np -- no --> q{age?}\nq -->|>= 18| adult")
    assert answers(model, {"age": [66, 65, 17]}) == ["old", "adult", None]
    assert not lt.check(model)


@pytest.mark.parametrize(
    ("label", "cells"),
    [
        ("greater than or equal to 5", [5, 4.5]),
        ("=> 5", [5, 4.5]),
        ("5 or lower", [5, 5.5]),
        ("2, 3 or 7", [3, 4]),
        ("== admin", ["admin", "guest"]),
    ],
)
@pytest.mark.parametrize("rest", ["else", "All others"])
def test_other_ways_to_label_an_arrow(label, cells, rest):
    model = chart(f"graph TD\nq{{x}} -->|{label}| a\nq -->|{rest}| b")
    assert answers(model, {"x": cells}) == ["a", "b"]


@pytest.mark.parametrize(
    ("arrows", "cause"),
    [
        ("q{x} -->|not admin| a; q -->|else| b", "could be a value"),
        ("q{time?} -->|22:00-06:00| night; q -->|else| day", "line 1: .*wraps around"),
        ("q{x} -->|9-2| a; q -->|else| b", "lower end first"),
        ("q{x} -->|bigger than 5| a; q -->|else| b", "no range"),
        ("p{x > 5} -->|yes| s[x = 0] --> q{x > 9} -->|yes| a", "changes what"),
        ("s[x += 1] --> q{x > 9} -->|yes| a", "changes what"),
    ],
)
def test_a_chart_that_would_be_misread_is_refused(arrows, cause):
    with pytest.raises(lt.LogicTreeError, match=cause):
        chart(f"graph TD; {arrows}")


def test_a_range_that_wraps_around_is_written_as_its_two_sides():
    model = chart("graph TD; q{time?} -->|>= 22:00 or < 06:00| night; q -->|else| day")
    assert answers(model, {"time": ["23:00", "05:59", "12:00"]}) == ["night", "night", "day"]


def test_steps_on_the_way_are_named_in_a_verdict():
    model = chart("graph TD\nq{Gift?} -->|yes| wrap --> send\nq -->|no| keep")
    assert "apart from the steps 'wrap'" in str(lt.check(model)).splitlines()[0]
    assert answers(model, {"Gift": [True, False]}) == ["send", "keep"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("q{Ok?} -->|no| fix --> q\nq -->|yes| a", "line 2: .*loop, through 'Ok\\?', 'fix'"),
        ("a <--> b", "loop"),
        ("q{Ok?} -->|yes| a\nq --> b", "line 3: .*no label"),
        ("q{Ok?} -->|yes| a & b", "both take"),
        ("q{n} -->|0-10| a\nq -->|10-20| b", "line 3: .*both take 10"),
        ("q{n} -->|< 10| a\nq -->|huge| b", "line 3: .*'huge' is none"),
        ("q{n} -->|< 500 g| a\nq -->|> 2 kg| b", "g and kg"),
        ("q{pay > 50k} -->|yes| a\nq -->|no| b", "plain numbers"),
        ("q{Ok?} -->|yes| a\nq -->|no| r{Why?}", "line 3: .*no arrow"),
        ("q{Ok?} -->|yes| a\nq -->|no| fix --> r{Ok?}\nr -->|yes| a", "asked again"),
        ("q{Ok?} -->|yes| a\nr{Hot?} -->|yes| a", "several places"),
        ("subgraph s\na\nend\nq{Ok?} -->|yes| s", "subgraph s as a whole"),
        ("a --> b --> c", "no question"),
        ("q{Ok? -->|yes| a", "line 2: expected an arrow"),
        ("q{Ok?} -->|yes| a[go\nq -->|no| b[stay]", "line 2: expected an arrow"),
        ("q{n} -->|a, b, +3 more| a\nq -->|any other| b", "cut short"),
        ("q -->", "expected a node"),
        ("", "no arrows"),
        (" & ".join(map(str, range(200))) + " --> " + " & ".join("a" * 200), "20,000 arrows"),
        ("%" * 2_000_000, "2 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_no_decision_is_refused_with_its_cause(text, cause):
    with pytest.raises(lt.LogicTreeError, match=cause):
        chart(f"graph TD\n{text}")


def test_another_kind_of_diagram_is_refused():
    with pytest.raises(lt.LogicTreeError, match=r"expected flowchart.*sequenceDiagram"):
        chart("sequenceDiagram\nA->>B: hi")


@pytest.mark.slow
def test_a_long_chain_of_questions():
    lines = [f"q{n}{{x > {-n}}} -->|yes| e{n % 3}\nq{n} -->|no| q{n + 1}" for n in range(1500)]
    assert answers(chart("graph TD\n" + "\n".join(lines)), {"x": [-1000.5]}) == ["e2"]


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 400), marks=pytest.mark.slow)])
def test_our_own_charts_load_back(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        schema = random_computed_schema(rng) if seed % 4 == 3 else random_schema(rng, awkward=True)
        model = random_tree(rng, schema)
        if seed % 4 == 2:
            model = lt.to_tree(random_rules(rng, schema))
        text = lt.to_mermaid(model)
        rows = telling_rows(model, seed, 40)
        rows = [row for row in rows if not {math.inf, -math.inf} & {*row.values()}]
        assert answers(chart(text), rows) == answers(model, rows), text


def test_markers_gaps_and_whole_numbers_survive():
    marked = lt.learn(case(48), missing="-999")
    rows = {marked.tested[0]: [-999, -1000, 5]}
    assert answers(chart(lt.to_mermaid(marked)), rows) == answers(marked, rows)
    thirds = lt.learn({"x": [1, 1, 1, 2], "y": [0, 0, 1.0, 7]}, task="regression", prune="none")
    assert answers(chart(lt.to_mermaid(thirds)), {"x": [1]}) == [1 / 3]
    gap = chart(lt.to_mermaid(lt.parse_rules("if x > 1 then a")))
    assert answers(gap, {"x": [2, 1]}) == ["a", None]


def test_an_edited_chart_means_what_it_shows():
    tree = lt.learn(RESTAURANT)
    text = lt.to_mermaid(tree)
    assert lt.equivalent(chart(text), tree)
    swapped = text.replace('"Some"', '"@"').replace('"None"', '"Some"').replace('"@"', '"None"')
    assert not lt.equivalent(chart(swapped), tree)
    bare = "".join(line for line in text.splitlines(keepends=True) if "%%" not in line)
    assert answers(chart(bare), RESTAURANT) == answers(tree, RESTAURANT)


@pytest.mark.parametrize(
    ("label", "passing"),
    [
        ("!= 5 and < 10", [1, 2]),
        ("≠ 1 and ≠ 2", [5, 20]),
        ("!= 1 or 2", [5, 20]),
        ("!= 1 or 5-10", [2, 20]),
    ],
)
@pytest.mark.parametrize("is_question", [False, True])
def test_an_opening_sign_of_inequality_covers_only_a_list(label, passing, is_question):
    question, arrow = (f"x {label}", "yes") if is_question and "-" not in label else ("x", label)
    rules = chart(f'graph TD\nq{{"{question}?"}} -->|"{arrow}"| a[in]\nq -->|else| b[out]')
    numbers = [1, 2, 5, 20]
    assert answers(rules, {"x": numbers}) == ["in" if x in passing else "out" for x in numbers]


def test_a_blank_passes_an_inequality_or_missing():
    rules = chart('graph TD\nq{x?} -->|"≠ 5 or missing"| a[in]\nq -->|else| b[out]')
    assert answers(rules, {"x": [None, 5, 6]}) == ["in", "out", "in"]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [(">= 18, < 65", "else", "a comma means or"), ("age < 18", "income > 50", "test both")],
)
def test_ranges_that_cannot_be_meant_as_read_stop(first, second, words):
    with pytest.raises(lt.LogicTreeError, match=words):
        chart(f'graph TD\nq{{Age and income?}} -->|"{first}"| a[in]\nq -->|"{second}"| b[out]')


def test_a_percentage_has_one_scale_in_a_formula_and_in_a_plain_question():
    rules = chart(
        "graph TD\nq{rate > 5% and vip?} -->|yes| a[x]\nq -->|no| r{rate > 10%?}\n"
        "r -->|yes| b[y]\nr -->|no| c[z]"
    )
    rows = {"rate": ["3%", "7%", "12%"], "vip": [True, True, False]}
    assert answers(rules, rows) == ["z", "x", "y"]


@pytest.mark.parametrize("amount", ["5 billion", "2 lakh", "5 pm"])
def test_a_word_that_changes_a_number_is_not_dropped_as_a_unit(amount):
    with pytest.raises(lt.LogicTreeError, match="Write plain numbers"):
        chart(f"graph TD\nq{{x > {amount}?}} -->|yes| a[in]\nq -->|no| b[out]")
