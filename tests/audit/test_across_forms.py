"""Verdicts on a model and its own exports, and on code beside the rules that it should follow."""

from pathlib import Path

import pytest

import logictree as lt

CASES = Path(__file__).parents[1] / "cases"
pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")


def function(tmp_path, signature, body):
    (tmp_path / "code.py").write_text(f"def decide({signature}):\n    return {body}\n")
    return lt.load(tmp_path / "code.py")


@pytest.mark.parametrize("suffix", [".json", ".rules", ".sql", ".csv", ".dmn", ".mmd"])
@pytest.mark.parametrize(
    ("table", "options"),
    [("40_roles.csv", {"unknown": "default"}), ("48_marker.csv", {"missing": ["-999"]})],
)
def test_a_learned_tree_is_equivalent_to_its_export(table, options, suffix, tmp_path):
    tree = lt.learn(CASES / table, **options)
    lt.save(tree, path := tmp_path / f"tree{suffix}")
    assert lt.diff(tree, lt.load(path)).verdict == "The models are equivalent."


def test_code_that_tests_the_end_of_a_text_is_compared_with_its_rules(tmp_path):
    code = function(tmp_path, "email", "'block' if email.endswith('@test.example') else 'allow'")
    rules = 'if email ends with "{}" then block else allow'
    found = lt.diff(lt.parse_rules(rules.format("@test.example")), code)
    assert (
        found.verdict
        == "The models are equivalent, with email in the letter case that the models use."
    )
    wider = lt.parse_rules(rules.format(".example"))
    (region,) = lt.diff(wider, code).regions
    assert [lt.predict(each, [region.example])[0] for each in (wider, code)] == ["block", "allow"]
    with pytest.raises(lt.LogicTreeError, match="letter case"):
        lt.diff(lt.parse_rules(rules.format("@TEST.example")), code)


def test_an_integer_annotation_binds_rules_that_declare_nothing(tmp_path):
    code = function(tmp_path, "age: int", "'adult' if age > 17 else 'minor'")
    found = lt.diff(code, lt.parse_rules("if age >= 18 then adult else minor"))
    assert found.verdict == (
        "The models are equivalent, given the first's declaration (age: integer)."
    )


def test_no_edits_are_sought_between_texts_that_share_hardly_a_line():
    def ladder(name):
        return lt.parse_rules("\nelse ".join(f"if {name} < {at} then {at}" for at in range(30)))

    found = lt.diff(ladder("x"), ladder("y"), max_regions=1)
    assert found.regions
    assert found.edits == []


@pytest.mark.parametrize(
    ("premise", "holds"),
    [("age > 40", True), ("not age < 18", False), ("age is missing or age > 40", False)],
)
def test_a_claim_sees_a_blank_only_where_it_differs_from_the_default(premise, holds):
    rules = lt.parse_rules("attribute age: integer default 0\nif age >= 18 then adult else minor")
    verdict = lt.verify(rules, f"{premise} implies outcome = adult")
    assert verdict.holds == holds
    assert holds or verdict.counterexample == {"age": None}


def test_a_claim_compares_classes_that_are_whole_numbers():
    fees = lt.load(CASES / "59_fees.py")
    assert lt.verify(fees, "zone = home and kg > 0 implies fee <= 7").ok
    verdict = lt.verify(fees, "kg > 0 implies 0 <= fee < 40")
    assert lt.predict(fees, [verdict.counterexample])[0] == verdict.outcome == 40
    with pytest.raises(lt.LogicTreeError, match="7"):
        lt.verify(fees, "fee != 7")


def test_an_imported_column_of_true_and_false_meets_a_boolean():
    pd, trees = pytest.importorskip("pandas"), pytest.importorskip("sklearn.tree")
    rows = pd.DataFrame({"a": [False, False, True, True], "b": [False, True, False, True]})
    tree = lt.from_sklearn(trees.DecisionTreeClassifier().fit(rows, rows.a ^ rows.b))
    regions = lt.diff(tree, lt.parse("a or b")).regions
    assert [each.example for each in regions if each.after is not None] == [{"a": True, "b": True}]
    for each in regions:
        assert lt.predict(tree, [each.example])[0] == each.before


def test_padding_counts_where_a_model_reads_text_verbatim():
    rules = "attribute c: {{{}, ...}} read with keep_case true, verbatim true\nif {} then p else q"
    old = lt.parse_rules(rules.format("a", "c = a"))
    new = lt.parse_rules(rules.format('a, " a"', 'c in {a, " a"}'))
    (region,) = lt.diff(old, new).regions
    assert [lt.predict(each, [region.example])[0] for each in (old, new)] == ["q", "p"]


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ("<5,low\n-,high", "The models are equivalent, apart from blanks in x."),
        ("<6,low\n-,high", "The models differ in 1 region, apart from blanks in x."),
        ("<5,low\nnull,high\n-,high", "The models differ in 1 region."),
    ],
)
def test_blanks_that_a_table_never_asked_for_are_not_compared(rows, verdict, tmp_path):
    (tmp_path / "table.csv").write_text(f"x,y\n{rows}\n")
    table, rules = (
        lt.load(tmp_path / "table.csv", hit="first"),
        lt.parse("if x < 5 then low else high"),
    )
    assert lt.diff(table, rules).verdict == lt.diff(rules, table).verdict == verdict
    assert lt.equivalent(table, rules) == ("equivalent" in verdict)
