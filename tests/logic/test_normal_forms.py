import csv
import random
import warnings
from html.parser import HTMLParser
from itertools import product

import pandas as pd
import pytest

import logictree as lt
from tests.logic.test_minimise import every_term, least_size
from tests.support.brute_force import all_rows, outcome_of
from tests.support.executed import exported_predict, in_sqlite
from tests.support.random_models import random_rules, random_schema, random_tree

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")


def any_model(seed, **options):
    rng = random.Random(seed)
    schema = random_schema(rng, **options)
    return random_tree(rng, schema) if seed % 2 else random_rules(rng, schema)


def indicator(model, outcome):
    """Rules that give true where the model gives the outcome, on the same attributes."""
    paths = lt.to_rules(model, "paths")
    rules = tuple(lt.Rule(rule.formula, True) for rule in paths.rules if rule.outcome == outcome)
    schema = lt.Schema(model.schema.attributes, lt.Attribute("is it", "boolean"))
    return lt.RuleSet(schema, rules, False)


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 400), marks=pytest.mark.slow)])
def test_a_formula_parses_back(seeds):
    for seed in seeds:
        model = any_model(seed, awkward=seed % 4 > 1)
        outcome = model.schema.classes[seed % 2]
        wanted = indicator(model, outcome)
        for form, notation in product(["dnf", "cnf"], ["plain", "symbols"]):
            text = lt.to_formula(model, outcome, form=form, notation=notation)
            assert lt.equivalent(lt.parse_rules(text), wanted), (seed, text)


def random_function(rng, names):
    rows = [bits for bits in product([0, 1], repeat=len(names)) if rng.random() < 0.5]
    terms = [" ".join(n + "'" * (not b) for n, b in zip(names, bits, strict=True)) for bits in rows]
    return lt.parse_rules(f"F({','.join(names)}) = {' + '.join(terms) or 0}", notation="algebra")


@pytest.mark.parametrize("names", ["ABC", "or", "not", ["x1", "x10", "y"]])
def test_algebra_parses_back(names):
    rng = random.Random(0)
    for model in (random_function(rng, names) for _ in range(8)):
        for form in ("dnf", "cnf"):
            text = lt.to_formula(model, form=form, notation="algebra")
            assert lt.equivalent(lt.parse_rules(text, notation="algebra"), model), text


def test_both_forms_are_as_short_as_brute_force_finds():
    rng = random.Random(1)
    for model in (random_function(rng, "ABCD") for _ in range(10)):
        rows = all_rows(model.schema)
        terms = list(every_term(model.schema, rows))
        for form, glue in (("dnf", " or "), ("cnf", " and ")):
            side = [at for at, row in enumerate(rows) if outcome_of(model, row) == (form == "dnf")]
            text = lt.to_formula(model, form=form)
            size = text.count(glue) + 1, sum(map(text.count, "ABCD"))
            assert size == least_size(terms, sum(1 << at for at in side))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a and b or not a and c or b and c", {}, "(not a and c) or (a and b)"),
        ("p iff q", {"form": "cnf", "notation": "symbols"}, "(p ∨ ¬q) ∧ (¬p ∨ q)"),
        ("p or not p", {"notation": "symbols"}, "⊤"),
        ("p or not p", {"form": "cnf"}, "true"),
        ("p and not p", {"notation": "algebra"}, "0"),
        ("p and not p", {"form": "cnf", "notation": "latex"}, r"\bot"),
        ("x1 and not x12", {"notation": "latex"}, r"x_{1} \land \neg x_{12}"),
        ('`a and b` != "not <="', {"notation": "symbols"}, '`a and b` ≠ "not <="'),
        (
            '`5% off` in {"$\\\\input{x}", b} or day >= 2024-03-01',
            {"notation": "latex"},
            r"\textit{5\% off} \in \{\textrm{\$\textbackslash{}input\{x\}}, \textrm{b}\} "
            r"\lor \mathit{day} \ge \textrm{2024-03-01}",
        ),
        ("attribute b: {low < mid < high, ...}\nb >= mid", {}, "b in {high, mid}"),
        ("attribute n: {1, 2, more}\nn = 1", {}, "attribute n: {1, 2, more}\nn = 1"),
    ],
)
def test_spelling(text, options, expected):
    assert lt.to_formula(lt.parse_rules(text), **options) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("member", {"notation": "algebra"}, "member cannot be written"),
        ("x > 5", {"notation": "algebra"}, "the model has x: number"),
        ("a", {"form": "nnf"}, "form must be one of dnf, cnf"),
        ("if a then x else if b then y else z", {}, "Say which outcome"),
        ("if a then x\nif b then y", {}, "conflict"),
    ],
)
def test_refusals(text, options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.to_formula(lt.parse_rules(text), **options)


def test_only_an_unproven_formula_gets_a_note():
    model = random_function(random.Random(0), "ABCDE")
    with pytest.warns(lt.LogicTreeWarning, match="not proven"):
        lt.to_formula(model, time_limit=0)
    with warnings.catch_warnings(action="error"):
        lt.to_formula(model)


def test_every_input_is_in_one_row_of_the_truth_table_with_its_outcome():
    for seed in range(20):
        model = any_model(seed, classes=[2, 3, 0][seed % 3])
        table = lt.truth_table(model)
        *names, target = table[0]
        assert target == "y"

        def cell_of(name, value, model=model, table=table):
            attribute = model.schema[name]
            if value is None or not attribute.is_ordered:
                return "other" if value == "something else" else value
            texts = {row[name] for row in table} - {None}
            declared = f"attribute {attribute}\n"
            (text,) = (
                text
                for text in texts
                if text == "any" or outcome_of(lt.parse_rules(declared + text), {name: value})
            )
            return text

        listed = {tuple(row.values())[:-1]: row["y"] for row in table}
        assert len(listed) == len(table)
        rows = all_rows(model.schema)
        cells = {(n, v): cell_of(n, v) for n in names for v in {row[n] for row in rows}}
        for row in rows:
            assert listed[tuple(cells[n, row[n]] for n in names)] == outcome_of(model, row)


def test_a_truth_table_keeps_idle_variables_but_not_idle_thresholds():
    assert lt.truth_table(lt.parse("p or not p")) == [
        {"p": False, "outcome": True},
        {"p": True, "outcome": True},
    ]
    table = lt.truth_table(lt.parse_rules("x > 5 or x > 7 and (a or not a) or x is missing"))
    assert [row["x"] for row in table[::2]] == ["x <= 5", "x > 5", None]
    assert lt.truth_table(lt.parse_rules("true")) == [{"outcome": True}]


@pytest.mark.slow
def test_the_size_of_a_truth_table_is_limited():
    def wide(count):
        return lt.parse_rules(" xor ".join(f"x{at}" for at in range(count)))

    with pytest.raises(lt.LimitError, match="131,072 rows; the limit is 65,536"):
        lt.truth_table(wide(17))
    with pytest.raises(lt.LimitError, match=r"about 10\^602 rows"):
        lt.truth_table(wide(2000))


def test_text_stays_text_in_a_truth_table(tmp_path):
    table = lt.truth_table(lt.parse_rules('if `<b>|` = "=1+1" then "[50%]" else "*a_b*"'))
    shown = []
    parser = HTMLParser()
    parser.handle_data = shown.append
    parser.feed(table._repr_html_())
    assert shown == ["<b>|", "outcome", "=1+1", "[50%]", "other", "*a_b*"]
    table.to_csv(tmp_path / "table.csv")
    with open(tmp_path / "table.csv", newline="") as file:
        assert list(csv.reader(file))[1] == ["'=1+1", "[50%]"]
    assert r"| \<b>\| | outcome" in table.to_markdown()
    assert r"=1+1 & {[}50\%] \\" in table.to_latex(tmp_path / "table.tex")
    assert r"other & {*}a\_b{*} \\" in (tmp_path / "table.tex").read_text()


@pytest.mark.parametrize("names", ["AB", "ABCDEGH"])
@pytest.mark.parametrize("words", [("false", "true"), ("0", "1"), ("F", "T")])
def test_a_truth_table_learns_back(names, words, tmp_path):
    model, path = random_function(random.Random(4), names), tmp_path / "table.csv"
    lt.truth_table(model).to_csv(path)
    path.write_text(path.read_text().replace("false", words[0]).replace("true", words[1]))
    assert lt.equivalent(lt.learn(path, booleans=True), model)


@pytest.mark.parametrize("suffix", [".json", ".rules"])
def test_a_model_records_that_0_and_1_are_booleans(suffix, tmp_path):
    frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0.0, 1, 0, 1], "n": [2] * 4, "f": [0, 1, 1, 0]})
    tree = lt.learn(frame, booleans=True)
    assert [each.kind for each in tree.schema.attributes] == ["boolean", "boolean", "number"]
    lt.save(tree, tmp_path / f"xor{suffix}")
    model, rows = lt.load(tmp_path / f"xor{suffix}"), frame.to_dict("records")
    expected = [False, True, True, False]
    assert lt.predict(model, frame).tolist() == expected
    assert lt.evaluate(model, frame).error == 0
    assert list(map(exported_predict(model), rows)) == expected
    assert in_sqlite(model, {"a": "integer", "b": "double"}, rows) == expected
    assert lt.predict(lt.parse("a xor b"), frame, booleans=True).tolist() == expected
    assert lt.learn(frame, booleans=True, numeric="a").schema["a"].kind == "number"
    with pytest.raises(lt.LogicTreeError, match="not a boolean"):
        lt.predict(model, {"a": [2], "b": [0]})


@pytest.mark.parametrize("slip", ["10", "l"])
def test_a_slip_among_0_and_1_gets_a_note(slip, tmp_path):
    (tmp_path / "table.csv").write_text(f"A,B,F\n0,0,0\n0,1,1\n1,0,1\n{slip},1,0\n")
    with pytest.warns(lt.LogicTreeWarning, match=f'A is not read as booleans.*"{slip}"'):
        lt.learn(tmp_path / "table.csv", booleans=True)
