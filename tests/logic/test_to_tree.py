import csv
import random
from collections import defaultdict

import pytest

import logictree as lt
from logictree.model.formula import Compound
from logictree.model.rules import Rule, RuleSet
from logictree.model.tree import Tree, branches, regions
from tests.support.brute_force import CONFLICT, GAP, all_rows, holds, outcome_of
from tests.support.logic_benchmarks import cnf_formula
from tests.support.paths import DATA, TRUE_DECISION, case, needs_data
from tests.support.random_models import random_formula, random_rules, random_schema, random_tree


def assert_agrees_with_no_needless_test(tree, rules):
    Tree.from_networkx(tree.copy())
    answers = [(row, outcome_of(rules, row)) for row in all_rows(rules.schema)]
    assert all(outcome_of(tree, row) == outcome for row, outcome in answers)
    for node, region in regions(tree):
        if name := tree.nodes[node].get("attribute"):
            by_the_rest = defaultdict(set)
            for row, outcome in answers:
                if all(holds(test, row) for test in region.values()):
                    by_the_rest[tuple(row[other] for other in row if other != name)].add(outcome)
            assert any(len(outcomes) > 1 for outcomes in by_the_rest.values())


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 800), marks=pytest.mark.slow)])
def test_formulas_and_rules_agree_with_their_truth_tables(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        schema = random_schema(rng, classes=rng.choice([2, 3, 0]))
        rules = random_rules(rng, schema)
        if seed % 2 and schema.classes:
            no, yes = schema.classes[:2]
            rules = RuleSet(schema, (Rule(random_formula(rng, schema, 4), yes),), no)
        assert_agrees_with_no_needless_test(lt.to_tree(rules), rules)


@pytest.mark.filterwarnings("ignore:With a branch for each category")
def test_gaps_survive_every_conversion_and_conflicts_are_refused():
    with_gaps = 0
    for seed in range(60):
        rng = random.Random(seed)
        rules = random_rules(rng, random_schema(rng, 2), 1 + seed % 4, sound=False)
        rows = all_rows(rules.schema)
        outcomes = [outcome_of(rules, row) for row in rows]
        if CONFLICT in outcomes:
            for convert in (lt.to_tree, lt.to_rules):
                with pytest.raises(lt.LogicTreeError, match="conflict"):
                    convert(rules)
            continue
        with_gaps += GAP in outcomes
        assert_agrees_with_no_needless_test(tree := lt.to_tree(rules), rules)
        ordered, smallest = lt.to_tree(rules, order=["x1"]), lt.smallest_tree(rules).tree
        paths = lt.to_rules(tree, "paths", use_else=True)
        for form in (ordered, smallest, paths, lt.to_rules(rules), lt.to_rules(tree)):
            assert [outcome_of(form, row) for row in rows] == outcomes
        assert bool(lt.check(tree).gaps) == (GAP in outcomes)
    assert with_gaps > 10


@pytest.mark.parametrize("use_else", [False, True])
def test_path_rules_parse_back_to_the_same_decision(use_else):
    for seed in range(15):
        rng = random.Random(seed)
        tree = random_tree(rng, random_schema(rng, awkward=True, classes=rng.choice([2, 3, 0])))
        paths = lt.to_rules(tree, "paths", use_else)
        outcomes = [tree.nodes[leaf]["outcome"] for leaf in tree.leaves]
        assert len(paths.rules) == sum(outcome != paths.otherwise for outcome in outcomes)
        assert (paths.otherwise is not None) == use_else
        back = lt.parse(str(paths))
        assert all(outcome_of(back, row) == outcome_of(tree, row) for row in all_rows(tree.schema))


@pytest.mark.parametrize(
    ("formula", "leaves"),
    [
        ("a or not a", 1),
        ("x > 5 and x < 3", 1),
        ("(a and b) or (not a and b)", 2),
        ("a and (b xor c) or not a and (b and not c or c and not b)", 4),
        ("s and a or not s and b or a and b", 4),
        ("x < 1 or x > 5", 2),
    ],
)
def test_trees_are_as_small_as_can_be(formula, leaves):
    assert len(lt.parse(formula).leaves) == leaves


def test_bands_of_one_attribute_make_one_node():
    tree = lt.parse("if x < 10 then low else if x < 20 then mid else high")
    assert [str(test) for _, test in branches(tree, 0)] == ["x < 10", "10 <= x < 20", "x >= 20"]


def test_the_restaurant_rules_give_the_textbook_tree_or_a_smaller():
    tree = lt.to_tree(lt.load(TRUE_DECISION))
    assert tree.nodes[0]["attribute"] == "Patrons"
    assert len(tree.leaves) <= 13


def test_a_vast_tree_is_refused_by_its_limit():
    with pytest.raises(lt.LimitError, match=r"100,000 nodes.*max_nodes"):
        lt.parse(case(18).read_text())
    rules = lt.parse_rules("a xor b xor c")
    assert len(lt.to_tree(rules, max_nodes=15)) == 15
    with pytest.raises(lt.LimitError, match="14 nodes"):
        lt.to_tree(rules, max_nodes=14)


def test_a_vast_part_that_does_not_matter_is_no_obstacle():
    wide = case(18).read_text()
    assert len(lt.parse(f"(({wide}) and z) or (not ({wide}) and z)").leaves) == 2


@pytest.mark.parametrize("connective", ["and", "or"])
def test_depth_is_no_obstacle(connective):
    assert lt.parse(f" {connective} ".join(f"a{at}" for at in range(1200))).depth == 1200


def test_nesting_is_no_obstacle():
    rules = lt.parse_rules("a and b")
    formula = rules.rules[0].formula
    for _ in range(3000):
        formula = Compound("not", (formula,))
    assert len(lt.to_tree(RuleSet(rules.schema, (Rule(formula, True),), False)).leaves) == 3


@pytest.mark.slow
@needs_data
def test_trees_of_cnf_files_have_their_model_counts():
    with open(DATA / "logic" / "cnf" / "status.csv", newline="") as stream:
        for row in csv.DictReader(stream):
            tree = lt.parse(cnf_formula(DATA / "logic" / "cnf" / f"{row['name']}.cnf"))
            sizes = [len(at) for node, at in regions(tree) if tree.nodes[node].get("outcome")]
            assert sum(2 ** (int(row["variables"]) - size) for size in sizes) == int(row["models"])
