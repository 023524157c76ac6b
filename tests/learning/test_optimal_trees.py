"""`optimal_tree` and `smallest_tree` on tables, against exhaustive search."""

import csv
import itertools
import math
import random
import threading
import warnings
from collections import Counter
from functools import cache

import networkx as nx
import numpy as np
import pytest

import logictree as lt
from logictree.api.reading import read_examples
from logictree.learning.optimal import bounds, deepening, shallow
from logictree.logic.trees import tree_of
from logictree.model.columns import CategoryColumn, Examples, OrderedColumn, Table
from logictree.model.points import read_points
from logictree.model.prediction import predict_table
from logictree.model.routing import leaves_reached
from logictree.runtime.budget import Budget
from tests.support.paths import DATA, RESTAURANT, case, needs_data, table

pytestmark = pytest.mark.filterwarnings("ignore:Rows with the same inputs")


def random_examples(rng, rows, columns, most_values=4):
    made = []
    for index in range(columns):
        width, blanks = rng.randint(1, most_values), rng.choice([0, 0, 0.2])
        cells = np.array(
            [-1 if rng.random() < blanks else rng.randrange(width) for _ in range(rows)]
        )
        if rng.random() < 0.5:
            values = tuple("abcdefghij"[:width])
            made.append(CategoryColumn(f"x{index}", "category", cells.astype(np.int32), values))
        else:
            cells = np.where(cells < 0, np.nan, cells * 2 + [rng.random() < 0.3 for _ in cells])
            made.append(OrderedColumn(f"x{index}", rng.choice(["number", "date"]), cells))
    classes = rng.choice([2, 2, 3, 4])
    answers = np.array([rng.randrange(classes) for _ in range(rows)], dtype=np.int32)
    return Examples(Table(made, rows), CategoryColumn("y", "category", answers, tuple("PQRS")))


def every_split(column, multiway):
    """Each way to split a column, as the rows of each branch; thresholds in rising order."""
    blank = frozenset(np.flatnonzero(column.blank).tolist())
    everything = frozenset(range(len(column.cells)))
    if isinstance(column, OrderedColumn):
        values = sorted(set(column.cells[~column.blank]))
        below = [frozenset(np.flatnonzero(column.cells <= value).tolist()) for value in values]
        lefts = [left for rows in below for left in (rows | blank, rows)]
    else:
        codes = [*range(len(column.values)), *[-1] * bool(blank)]
        groups = [frozenset(np.flatnonzero(column.cells == code).tolist()) for code in codes]
        if multiway:
            return [groups]
        subsets = (itertools.combinations(groups, size) for size in range(1, len(groups)))
        lefts = [frozenset().union(*some) for some in itertools.chain(*subsets)]
    return [[left, everything - left] for left in lefts]


def exhaustive(examples, depth=math.inf, leaves=math.inf, multiway=False):
    """The least (errors, leaves), and the first column that a tree with them has at its root."""
    answers = examples.target.cells.tolist()
    splits = [
        (name, parts)
        for name, column in examples.inputs.items()
        for parts in every_split(column, multiway)
    ]

    @cache
    def best(rows, depth, leaves):
        votes = Counter(answers[row] for row in rows)
        found = (len(rows) - max(votes.values(), default=0), 1), None
        for name, parts in splits if depth and len(votes) > 1 else ():
            parts = [part & rows for part in parts]
            if rows in parts:
                continue
            shares = [[leaves] * len(parts)]
            if leaves < math.inf:
                shares = [[left, leaves - left] for left in range(1, leaves)]
            for share in shares:
                costs = [best(*each)[0] for each in zip(parts, itertools.repeat(depth - 1), share)]
                cost = tuple(map(sum, zip(*costs, strict=True)))
                if cost < found[0]:
                    found = cost, name
        return found

    return best(frozenset(range(examples.rows)), depth, leaves)


def assert_is(best, examples, expected):
    """The result is proven, has the expected size and root, and tells the truth about its rows."""
    tree = best.tree
    assert best.proven
    assert ((best.errors, len(tree.leaves)), tree.nodes[0].get("attribute")) == expected
    lt.Tree.from_networkx(tree.copy())
    truth = np.array(examples.target.values, dtype=object)[examples.target.cells]
    assert (predict_table(tree, examples.inputs) != truth).sum() == best.errors
    points = read_points(tree.schema.attributes, examples.inputs)
    reached = leaves_reached(tree, points, examples.rows)
    for node, labels in tree.nodes(data=True):
        answers = truth[np.isin(reached, [node, *nx.descendants(tree, node)])].tolist()
        assert labels["rows"] == len(answers)
        assert labels["counts"] == tuple(map(answers.count, tree.schema.classes))


@pytest.fixture(params=["bitsets", "sweeps", pytest.param("cramped", marks=pytest.mark.slow)])
def every_path(request, monkeypatch):
    """Make small tables take the paths that large ones do."""
    if request.param == "sweeps":
        monkeypatch.setattr(shallow, "_MOST_WORDS_OF_TESTS", 0)
        monkeypatch.setattr("logictree.learning.optimal.bitsets._FEW_VALUES", 2)
        monkeypatch.setattr(deepening, "_QUICKLY_GROUPED_VALUES", 3)
    if request.param == "cramped":
        monkeypatch.setattr(bounds, "CACHE_BYTES", 60_000)
    if request.param != "bitsets":
        monkeypatch.setattr(shallow, "_STEPS_A_CALL", 1)
    return request.param


def check_optimal(seed, rows, most_values):
    rng = random.Random(seed)
    examples = random_examples(rng, rng.randint(1, rows), rng.randint(1, 4), most_values)
    depth, leaves = rng.choice([0, 1, 2, 2, 3, 3, 4]), rng.choice([None, None, 1, 2, 3, 4, 5, 6])
    best = lt.optimal_tree(examples, max_depth=depth, max_leaves=leaves)
    assert best.tree.depth <= depth
    assert_is(best, examples, exhaustive(examples, depth, leaves or math.inf))


def check_smallest(seed, rows, most_values):
    rng = random.Random(seed)
    examples = random_examples(rng, rng.randint(1, rows), rng.randint(1, 4), most_values)
    splits = rng.choice(["multiway", "binary"])
    best = lt.smallest_tree(examples, splits=splits)
    assert_is(best, examples, exhaustive(examples, multiway=splits == "multiway"))


def test_optimal_trees_agree_with_exhaustive_search(every_path):
    for seed in range(30):
        check_optimal(f"{every_path} {seed}", rows=18, most_values=4)


@pytest.mark.slow
def test_smallest_trees_agree_with_exhaustive_search(every_path):
    for seed in range(30):
        check_smallest(f"{every_path} {seed}", rows=13, most_values=4)


@pytest.mark.slow
def test_larger_cases_agree_with_exhaustive_search(every_path):
    for seed in range(50):
        check_optimal(f"large {every_path} {seed}", rows=24, most_values=6)
        check_optimal(f"long {every_path} {seed}", rows=200, most_values=2)
        check_smallest(f"large {every_path} {seed}", rows=16, most_values=6)


def test_the_restaurant_needs_six_leaves():
    examples = read_examples(RESTAURANT)
    best = lt.smallest_tree(RESTAURANT)
    assert len(best.tree.leaves) == 6
    assert_is(best, examples, exhaustive(examples, multiway=True))
    assert str(best).endswith(": proven best")


def multiplexer(selectors):
    names = [f"d{line}" for line in range(2**selectors)] + [f"s{bit}" for bit in range(selectors)]
    rows = [
        dict(zip(names, bits, strict=True))
        for bits in itertools.product([False, True], repeat=len(names))
    ]
    lines = [sum(row[f"s{bit}"] << bit for bit in range(selectors)) for row in rows]
    return [{**row, "out": row[f"d{line}"]} for row, line in zip(rows, lines, strict=True)]


@pytest.mark.parametrize(("selectors", "leaves"), [(2, 8), (3, 16)])
def test_a_multiplexers_truth_table(selectors, leaves):
    best = lt.smallest_tree(multiplexer(selectors))
    assert (len(best.tree.leaves), best.errors, best.proven) == (leaves, 0, True)


def test_row_order_changes_nothing():
    for seed in range(6):
        rng = random.Random(seed)
        examples = random_examples(rng, 20, 3)
        shuffled = examples.take(np.array(rng.sample(range(20), 20)))
        for find in (lambda rows: lt.optimal_tree(rows, max_depth=3), lt.smallest_tree):
            assert nx.utils.graphs_equal(find(examples).tree, find(shuffled).tree)


def test_ties_go_to_the_lower_threshold_and_the_last_class(every_path):
    data = {"x": [0.1, 0.2, 0.3, 0.4], "same": [0.1, 0.2, 0.3, 0.4], "y": ["a", "b", "b", "a"]}
    for best in (lt.optimal_tree(data, max_depth=1), lt.smallest_tree(data)):
        assert str(best.tree.edges[0, 1]["condition"]) == "x <= 0.15"
    assert lt.optimal_tree(data, max_depth=0).tree.nodes[0]["outcome"] == "b"


def test_a_branch_with_no_rows_takes_its_parents_vote():
    cells = np.array([0, 0, 1], dtype=np.int32)
    column = CategoryColumn("x", "category", cells, ("a", "b", "c"))
    examples = Examples(Table([column], 3), CategoryColumn("y", "category", cells, ("no", "yes")))
    tree = lt.smallest_tree(examples).tree
    assert dict(tree.nodes[3]) == {"outcome": "no", "rows": 0, "counts": (0, 0)}


def test_conflicting_rows_are_counted_and_noted():
    data = {"x": ["a", "a", "a", "b"], "y": ["no", "no", "yes", "yes"]}
    with pytest.warns(lt.LogicTreeWarning, match="at least 1 row wrong"):
        best = lt.smallest_tree(data)
    assert (best.errors, len(best.tree.leaves), best.proven) == (1, 2, True)


def test_a_deep_chain_needs_no_recursion():
    with warnings.catch_warnings(action="ignore"):
        best = lt.smallest_tree(case(16), time_limit=0.3)
    assert best.errors == 0
    assert len(best.tree.leaves) == read_examples(case(16)).rows


def wide_category(values):
    rng = random.Random(0)
    rows = [(rng.randrange(values), rng.random()) for _ in range(values * 12)]
    return {
        "code": [f"c{code}" for code, _ in rows],
        "x": [x for _, x in rows],
        "y": [rng.choice("ab") for _ in rows],
    }


def test_one_level_covers_every_grouping_of_any_category():
    data = wide_category(100)
    pairs = Counter(zip(data["code"], data["y"], strict=True))
    least = sum(min(pairs[code, "a"], pairs[code, "b"]) for code in set(data["code"]))
    best = lt.optimal_tree(data, max_depth=1, ignore=["x"])
    assert (best.errors, best.proven) == (least, True)


def test_groupings_left_out_are_not_called_proven(monkeypatch):
    monkeypatch.setattr(deepening, "MAX_GROUPED_VALUES", 8)
    with pytest.warns(lt.LogicTreeWarning, match="every grouping of more than 8"):
        assert not lt.optimal_tree(wide_category(20), max_depth=2).proven


def test_with_no_time_the_greedy_tree_comes_back():
    with pytest.warns(lt.LogicTreeWarning, match="time limit of 0 s"):
        best = lt.smallest_tree(RESTAURANT, time_limit=0)
    assert (len(best.tree.leaves), best.errors, best.proven) == (8, 0, False)


def test_a_starting_tree_that_comes_too_late_is_not_waited_for(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(deepening, "learn_tree", lambda *_: released.wait())
    monkeypatch.setattr(deepening, "GRACE_SECONDS", 0)
    try:
        with pytest.raises(lt.LimitError, match="Raise time_limit"):
            lt.smallest_tree(RESTAURANT, time_limit=0)
    finally:
        released.set()


def test_the_time_limit_covers_the_first_tree_of_a_formula():
    parity = lt.parse_rules(" xor ".join(f"a{at}" for at in range(15)))
    with pytest.raises(lt.LimitError, match="Raise time_limit"):
        tree_of(parity, seconds=0)


def test_ctrl_c_at_any_moment_gives_the_best_so_far(monkeypatch):
    examples = random_examples(random.Random(5), 200, 8)
    costs = []
    for moment in (0, 20, 200, 2000):
        ticks = itertools.count()

        def check(budget, ticks=ticks, moment=moment):
            if next(ticks) == moment:
                raise KeyboardInterrupt

        monkeypatch.setattr(Budget, "check", check)
        monkeypatch.setattr(Budget, "wait_for", lambda budget, outcome: outcome.result())
        with pytest.warns(lt.LogicTreeWarning, match="interrupted"):
            best = lt.optimal_tree(examples, max_depth=4)
        assert not best.proven
        assert lt.evaluate(best.tree, examples).error == pytest.approx(best.errors / 200)
        costs.append((best.errors, len(best.tree.leaves)))
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] < costs[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": -1}, "max_depth must be"),
        ({"max_depth": None}, "max_depth must be"),
        ({"max_depth": 2.5}, "max_depth must be"),
        ({"max_depth": 2, "max_leaves": 0}, "max_leaves must be"),
        ({"max_depth": 2, "time_limit": "soon"}, "time_limit must be"),
        ({"max_depth": 2, "time_limit": math.nan}, "time_limit must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.optimal_tree(RESTAURANT, **options)


def test_a_quantity_is_refused_as_the_target():
    with pytest.raises(lt.LogicTreeError, match="target y is a quantity"):
        lt.optimal_tree({"x": [1, 2, 3], "y": [0.5, 1.5, 2.25]}, max_depth=1)


def known_optima(depths):
    if not DATA.is_dir():
        return []
    with open(DATA / "binary" / "optimal.csv") as file:
        found = [
            (row["name"], int(row["depth"]), int(row["min_errors"])) for row in csv.DictReader(file)
        ]
    return [each for each in found if each[1] in depths]


@needs_data
@pytest.mark.parametrize(
    ("name", "depth", "errors"),
    [
        *known_optima([3]),
        *(pytest.param(*each, marks=pytest.mark.slow) for each in known_optima([2, 4])),
    ],
)
@pytest.mark.slow
def test_known_optima(name, depth, errors):
    best = lt.optimal_tree(DATA / "binary" / f"{name}.csv", max_depth=depth)
    assert (best.errors, best.proven) == (errors, True)


@needs_data
@pytest.mark.slow
def test_no_tree_of_two_levels_does_better_on_raw_credit_data():
    examples = read_examples(table("credit-g"))
    lefts = [left for column in examples.inputs.values() for left, _ in every_split(column, False)]
    lefts = list(dict.fromkeys(lefts))
    tests = np.zeros((len(lefts), examples.rows), dtype=np.float32)
    for test, left in zip(tests, lefts, strict=True):
        test[list(left)] = 1

    def errors_under(roots):
        """For each root's side, the errors of the best second test."""
        sides = [roots * (examples.target.cells == label) for label in (0, 1)]
        passing = [side @ tests.T for side in sides]
        failing = [side.sum(1)[:, None] - each for side, each in zip(sides, passing, strict=True)]
        return (np.minimum(*passing) + np.minimum(*failing)).min(axis=1)

    best = lt.optimal_tree(examples, max_depth=2)
    assert (best.errors, best.proven) == (
        (errors_under(tests) + errors_under(1 - tests)).min(),
        True,
    )
