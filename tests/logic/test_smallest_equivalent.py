"""`smallest_tree` on formulas, rules and trees, against exhaustive search."""

import itertools
import random
from functools import cache

import pytest

import logictree as lt
from logictree.logic.trees import diagram
from tests.support.brute_force import all_rows, outcome_of, telling_values
from tests.support.paths import TRUE_DECISION, case
from tests.support.random_models import random_rules, random_schema, random_tree

pytestmark = pytest.mark.filterwarnings("ignore:With a branch for each category")


def fewest_leaves(model, multiway):
    """By trying every split of every box of values, after dropping numbers that act alike."""
    schema = model.schema
    domains = [telling_values(attribute) for attribute in schema.attributes]
    rows = itertools.product(*(range(len(domain)) for domain in domains))
    outcomes = {at: outcome_of(model, row) for at, row in zip(rows, all_rows(schema), strict=True)}

    def distinct(axis):
        acts = {
            tuple(outcome for at, outcome in outcomes.items() if at[axis] == index): index
            for index in range(len(domains[axis]))
        }
        is_ordered = schema.attributes[axis].is_ordered
        return tuple(acts.values() if is_ordered else range(len(domains[axis])))

    def splits(axis, values):
        if multiway and not schema.attributes[axis].is_ordered:
            return [[(value,) for value in values]] if len(values) > 1 else []
        return [
            [some, tuple(value for value in values if value not in some)]
            for size in range(1, len(values) // 2 + 1)
            for some in itertools.combinations(values, size)
        ]

    @cache
    def best(box):
        if len({outcomes[at] for at in itertools.product(*box)}) == 1:
            return 1
        return min(
            sum(best((*box[:axis], part, *box[axis + 1 :])) for part in parts)
            for axis, values in enumerate(box)
            for parts in splits(axis, values)
        )

    return best(tuple(map(distinct, range(len(domains)))))


def check(model, splits):
    best = lt.smallest_tree(model, splits=splits)
    lt.Tree.from_networkx(best.tree.copy())
    assert all(
        outcome_of(best.tree, row) == outcome_of(model, row) for row in all_rows(model.schema)
    )
    assert (best.proven, best.errors) == (True, 0)
    assert len(best.tree.leaves) == fewest_leaves(model, splits == "multiway")


def check_random(seed):
    rng = random.Random(seed)
    size, kinds = rng.choice(
        [
            (5, ["boolean"]),
            (3, ["category", "boolean"]),
            (2, ["category", "number", "integer", "date"]),
        ]
    )
    schema = random_schema(rng, size, kinds, classes=rng.choice([0, 2, 2, 3]))
    model = rng.choice([random_rules, random_tree])(rng, schema)
    check(model, rng.choice(["multiway", "binary"]))


def test_random_models_agree_with_exhaustive_search():
    for seed in range(30):
        check_random(seed)


@pytest.mark.slow
def test_many_random_models_agree_with_exhaustive_search():
    for seed in range(60, 300):
        check_random(seed)


def multiplexer(selectors):
    """Data lines first, which is the worst order to test them in."""
    terms = (
        [f"d{line}", *(f"{'' if line >> bit & 1 else 'not '}s{bit}" for bit in range(selectors))]
        for line in range(2**selectors)
    )
    return lt.parse_rules(" or ".join(" and ".join(term) for term in terms))


@pytest.mark.parametrize(("selectors", "leaves"), [(2, 8), (3, 16)])
def test_multiplexers(selectors, leaves):
    best = lt.smallest_tree(multiplexer(selectors))
    assert (len(best.tree.leaves), best.proven) == (leaves, True)
    assert lt.equivalent(best.tree, multiplexer(selectors))


def test_the_restaurants_true_decision():
    rules = lt.load(TRUE_DECISION)
    best = lt.smallest_tree(rules)
    assert (len(best.tree.leaves), best.proven) == (13, True)
    assert lt.equivalent(best.tree, rules)


def test_a_long_conjunction_is_tested_in_the_order_of_its_attributes():
    names = [f"x{index}" for index in range(200)]
    best = lt.smallest_tree(lt.parse_rules(" and ".join(names)))
    tested = [name for _, name in best.tree.nodes(data="attribute") if name]
    assert (tested, best.proven) == (names, True)


def test_an_interval_is_one_test():
    assert len(lt.smallest_tree(lt.parse_rules("2 < x < 5")).tree.leaves) == 2


def test_a_note_says_when_groups_would_give_fewer_leaves():
    rules = lt.parse_rules("hue in {red, green, blue}")
    with pytest.warns(lt.LogicTreeWarning, match="needs at most 2"):
        assert len(lt.smallest_tree(rules).tree.leaves) == 4
    assert len(lt.smallest_tree(rules, splits="binary").tree.leaves) == 2


def test_at_a_limit_the_tree_is_still_equivalent(monkeypatch):
    rules = multiplexer(3)
    with pytest.warns(lt.LogicTreeWarning, match="time limit"):
        late = lt.smallest_tree(rules, time_limit=0)
    monkeypatch.setattr(diagram, "CACHE_BYTES", 10_000)
    with pytest.warns(lt.LogicTreeWarning, match="memory limit"):
        cramped = lt.smallest_tree(rules)
    for best in (late, cramped):
        assert not best.proven
        assert lt.equivalent(best.tree, rules)


def test_what_has_no_tree_is_refused():
    with pytest.raises(lt.LimitError, match="limit"):
        lt.smallest_tree(lt.parse_rules(case(18).read_text()))
    with pytest.raises(lt.LogicTreeError, match="conflict"):
        lt.smallest_tree(lt.parse_rules("if a then yes\nif b then no"))


def test_options_for_tables_are_refused():
    with pytest.raises(lt.LogicTreeError, match="ignore applies to a table"):
        lt.smallest_tree(lt.parse_rules("a"), ignore=["a"])
    with pytest.raises(lt.LogicTreeError, match="splits must be one of"):
        lt.smallest_tree(lt.parse_rules("a"), splits="auto")
