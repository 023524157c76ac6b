"""Row and class weights, against repeated rows and against the slow learner."""

import math
import random
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.tree import DecisionTreeClassifier

import logictree as lt
from logictree.model.information import total_entropy
from logictree.runtime import kernels
from tests.support.reference_learner import as_reference, random_table, weighted_reference_tree

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

CRITERIA = ["entropy", "gain_ratio", "gini", "mistakes", "square_loss"]
PAIR = {"a": list("xxyy"), "b": list("xyxy"), "y": list("pqqp")}


@pytest.fixture(params=["numpy", pytest.param("compiled", marks=pytest.mark.slow)])
def count(request, monkeypatch):
    """How many tables to try, with the kernels held to one way of running."""
    in_numpy = request.param == "numpy"
    monkeypatch.setattr(kernels, "STEPS_WORTH_LOADING", math.inf if in_numpy else 0)
    if in_numpy:
        monkeypatch.setattr(kernels, "_compiled", {})
    return 8 if in_numpy else 40


def tables(criterion, count):
    for seed in range(count):
        rng = random.Random(seed)
        table = random_table(rng, criterion == "square_loss", rng.choice([8, 20]))
        if criterion == "square_loss":
            table["y"] = [max(answer, -1e20) for answer in table["y"]]
        yield rng, table


def options_for(criterion):
    task = {"task": "regression"} if criterion == "square_loss" else {"criterion": criterion}
    return task | {"prune": "none"}


def content(tree, *labels):
    """A tree's schema, tests and outcomes, with some more of its labels."""
    nodes = [[node.get(name) for name in ("outcome", *labels)] for node in tree.nodes.values()]
    return (
        str(tree.schema.attributes),
        nodes,
        [str(test) for *_, test in tree.edges(data="condition")],
    )


@pytest.mark.parametrize("criterion", CRITERIA)
def test_whole_weights_give_the_tree_of_the_repeated_rows(criterion, count):
    for rng, table in tables(criterion, count):
        weights = [1, *rng.choices([0, 1, 1, 2, 3, 7], k=len(table["y"]) - 1)]
        repeated = {
            name: np.repeat(np.array(cells, object), weights).tolist()
            for name, cells in table.items()
        }
        more = [{}, {"splits": "binary"}, {"lookahead": True}, {"max_leaves": 4}, {"min_gain": 0.1}]
        options = options_for(criterion) | rng.choice(more)
        tree = lt.learn(table, weights=weights, **options)
        labels = "rows", "counts", "mean"
        assert content(tree, *labels) == content(lt.learn(repeated, **options), *labels)
        assert tree.nodes[0]["samples"] == np.count_nonzero(weights)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.slow
def test_fractional_weights_match_the_slow_learner(criterion, count):
    pools = [
        [Fraction(1, 3), Fraction(2, 7), Fraction(1), Fraction(2, 3)],
        [Fraction(1), 1 + Fraction(1, 10**15), Fraction(2)],
        [Fraction(1, 10**6), Fraction(3), Fraction(10**9 + 7, 10**9 + 9)],
        [Fraction(each) for each in np.random.default_rng(0).uniform(1, 4, 30)],
    ]
    for at, (rng, table) in enumerate(tables(criterion, count)):
        weights = rng.choices(pools[at % 4], k=len(table["y"]))
        given = list(map(float, weights)) if at % 4 == 3 else weights
        tree = lt.learn(table, weights=given, **options_for(criterion))
        assert as_reference(tree, table) == weighted_reference_tree(table, criterion, weights)


@pytest.mark.parametrize("criterion", ["entropy", "square_loss"])
@pytest.mark.slow
def test_groupings_are_the_same_with_long_masses(criterion, count):
    for rng, table in tables(criterion, count):
        weights = rng.choices(
            [Fraction(each) for each in np.random.default_rng(1).random(50).round(15).astype(str)],
            k=len(table["y"]),
        )
        tree = lt.learn(
            table, weights=weights, splits="binary", max_depth=1, **options_for(criterion)
        )
        wanted = weighted_reference_tree(table, criterion, weights, "binary")
        if len(tree) > 1:
            name, ways = as_reference(tree, table)
            assert (name, {frozenset(g) for g, _ in ways}) == (
                wanted[0],
                {frozenset(g) for g, _ in wanted[1]},
            )


@pytest.mark.parametrize("prune", ["none", "cost", "chi2"])
def test_scaling_all_weights_changes_no_split(prune):
    rng = random.Random(1)
    table = random_table(rng, rows=45) | {"y": rng.choices("pq", k=45)}
    weights = np.array(rng.choices([1, 2, 3, 6], k=45))
    wanted = content(lt.learn(table, weights=weights, prune=prune, folds=2))
    for factor in (0.25, 1000, 2.0**-40, 2.0**100):
        assert content(lt.learn(table, weights=weights * factor, prune=prune, folds=2)) == wanted


def test_a_weight_too_small_for_the_unit_still_keeps_its_row():
    tree = lt.learn(PAIR, weights=[1e-300, 1, 1, 1e300])
    assert tree.nodes[0]["rows"] == pytest.approx(1e300)
    assert lt.predict(tree, PAIR).tolist() == PAIR["y"]


def test_the_least_difference_in_weight_picks_the_split():
    table = {"a": list("xyxy"), "b": list("xyyx"), "y": list("pqpp")}
    for heavy, winner in [(2, "a"), (3, "b")]:
        weights = [1.0] * 4
        weights[heavy] = math.nextafter(1, 2)
        assert lt.learn(table, weights=weights).nodes[0]["attribute"] == winner


@pytest.mark.parametrize("digits", [20, 60, 290, 330])
def test_close_calls_between_huge_masses_agree_with_long_decimals(digits):
    def as_decimal(counts):
        return sum(counts) * Decimal(sum(counts)).ln() - sum(c * Decimal(c).ln() for c in counts)

    rng = random.Random(digits)
    for _ in range(3):
        masses = [rng.randrange(10 ** (digits // 2), 10**digits) for _ in range(2)]
        nudged = [masses[0] + 1, masses[1] - 1]
        # Dividing keeps the terms within the range of doubles, and changes no order.
        first, second = (total_entropy(c) * Fraction(1, 10**digits) for c in (masses, nudged))
        with localcontext(prec=digits + 50):
            wanted = 1 if as_decimal(masses) > as_decimal(nudged) else -1
        assert (first - second).sign() == wanted
        assert (first * first - second * second).sign() == wanted
        assert total_entropy([3 * mass for mass in masses]) * Fraction(1, 3 * 10**digits) == first


def test_class_weights_multiply_row_weights():
    table = random_table(random.Random(5), rows=45) | {"y": list("pqq" * 15)}
    weights = [1, 2, 3] * 15
    balanced = lt.learn(table, weights=weights, class_weight="balanced")
    assert balanced.nodes[0]["counts"] == (45, 45)
    named = lt.learn(table, weights=weights, class_weight={"p": 3, "q": 0.6})
    by_row = lt.learn(table, weights=[3, 1.2, 1.8] * 15)
    assert content(balanced, "counts") == content(named, "counts") == content(by_row, "counts")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, -2, 1, 1]}, "row 2 is negative"),
        ({"weights": [1, 1, math.inf, 1]}, "row 3 is infinite"),
        ({"weights": [1, 1, 1, None]}, "row 4 is blank"),
        ({"weights": np.array([math.nan, 1, 1, 1])}, "row 1 is blank"),
        ({"weights": [0, 0, 0, 0]}, "Every weight is zero"),
        ({"weights": [1, 2]}, "4 rows, but 2 weights"),
        ({"weights": "wt"}, "no column wt"),
        ({"weights": [1e308] * 4}, "more than a float holds"),
        ({"weights": [1e200] * 4, "class_weight": {"p": 1e200}}, "more than a float holds"),
        ({"class_weight": {"r": 2}}, "names r, which is no class"),
        ({"class_weight": {"p": -1}}, "for p must be a number from 0 up"),
        ({"class_weight": {"p": 0, "q": 0}}, "weight of zero"),
        ({"class_weight": "even"}, 'must be "balanced"'),
    ],
)
def test_unfit_weights_are_refused(options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.learn(PAIR, **options)


def test_rows_and_weight_are_shown_and_saved_apart(tmp_path):
    tree = lt.learn(PAIR | {"w": [0.5, 1, 2, 0.25]}, weights="w")
    assert (tree.schema.target.name, list(tree.schema)) == ("y", ["a", "b"])
    assert lt.to_text(tree).startswith("y  (4 rows, weight 3.8: p 0.75, q 3)")
    assert "4 rows, weight 3.8" in lt.to_dot(tree)
    assert sympy.simplify(tree.entropy() - lt.entropy([0.75, 3])) == 0
    assert sum(lt.importances(tree).values()) == pytest.approx(1)
    lt.save(tree, tmp_path / "tree.json")
    assert dict(lt.load(tmp_path / "tree.json").nodes) == dict(tree.nodes)


def test_an_imported_tree_keeps_its_weights_as_rows_and_counts():
    fitted = DecisionTreeClassifier().fit([[0], [1], [2]], [0, 0, 1], sample_weight=[1, 2.5, 4])
    root = lt.from_sklearn(fitted).nodes[0]
    assert (root["rows"], root["counts"], root["samples"]) == (7.5, (3.5, 4), 3)


def test_held_out_error_is_weighted():
    training = {"x": [1, 2], "w": [1, 1], "y": ["p", "q"]}
    dev = {"x": [1, 2, 2], "w": [5, 2, 1], "y": ["p", "q", "p"]}
    assert lt.learn(training, weights="w", dev=dev).graph["learning"]["development_error"] == 1 / 8
    tuning = lt.tune(training, weights="w", class_weight={"q": 2}, dev=dev, grid={"max_depth": [1]})
    assert tuning.error == pytest.approx(1 / 10)
    assert content(lt.learn(training, **tuning.best), "counts") == content(tuning.tree, "counts")


@pytest.mark.parametrize("criterion", ["entropy", "square_loss"])
@pytest.mark.slow
def test_an_engine_gives_the_same_tree(criterion, tmp_path):
    rng, connection = np.random.default_rng(0), duckdb.connect()
    frame = pd.DataFrame(
        {"x": rng.integers(0, 9, 30) / 2, "band": rng.choice(["lo", "mid", "hi"], 30)}
    )
    frame["y"] = (
        rng.integers(0, 3, 30) / 4
        if criterion == "square_loss"
        else rng.choice(["p", "q", "r"], 30)
    )
    options = options_for(criterion) | {"weights": "w", "max_depth": 3}
    more = {"increasing": ["band"], "ordered": {"band": ["lo", "rare", "mid", "hi"]}}
    if criterion == "entropy":
        more |= {"class_weight": "balanced", "metric": "log_loss", "positive": "p"}
    for weights, extra in [(rng.integers(0, 30, 30) / 10, more), (rng.lognormal(0, 3, 30), more)]:
        connection.register("rows", frame.assign(w=weights))
        frame.assign(w=weights).to_csv(tmp_path / "rows.csv", index=False)
        labels = "rows", "samples", "counts", "mean", "probabilities"
        wanted = content(lt.learn(frame.assign(w=weights), **options, **extra), *labels)
        for table in ("rows", tmp_path / "rows.csv"):
            assert content(lt.learn_sql(connection, table, **options, **extra), *labels) == wanted
    assert lt.learn_sql(connection, "rows", **options | {"prune": "cost"}).nodes[0]["samples"] < 30
    connection.register("rows", frame.assign(w=-1.0))
    with pytest.raises(lt.LogicTreeError, match="w is negative in 30 rows"):
        lt.learn_sql(connection, "rows", **options)


@pytest.mark.slow
@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_screen_passes_over_no_winner(criterion, monkeypatch):
    """An engine's counts are never screened, and repeated rows have a screen of their own."""
    monkeypatch.setattr(kernels, "STEPS_WORTH_LOADING", 0)
    rng, rows, connection = np.random.default_rng(0), 1500, duckdb.connect()
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc")).round({"c": 1})
    frame["y"] = (frame.a + frame.b * frame.c + rng.normal(size=rows)).round().clip(-1, 1)
    frame.loc[::17, "b"] = None
    options = {"task": "classification", "max_depth": 7} | options_for(criterion)
    weights = rng.integers(1, 5, rows)
    repeated = lt.learn(frame.loc[frame.index.repeat(weights)], **options)
    assert content(lt.learn(frame, weights=weights, **options)) == content(repeated)
    for spread, min_leaf in [(1, 1), (6, 4)]:
        weighted = frame.assign(w=rng.lognormal(0, spread, rows))
        connection.register("rows", weighted)
        options |= {"weights": "w", "min_leaf": min_leaf}
        assert content(lt.learn(weighted, **options)) == content(
            lt.learn_sql(connection, "rows", **options)
        )


@pytest.mark.parametrize(
    "work",
    [
        lt.gains,
        partial(lt.gains, steps=True),
        partial(lt.remainder, attribute="a"),
        partial(lt.optimal_tree, max_depth=1),
        lt.smallest_tree,
        partial(lt.prune_rules, lt.parse_rules("if a = p then yes else no")),
    ],
)
def test_work_that_counts_each_row_once_refuses_the_weights_that_a_file_marks(work, tmp_path):
    path = tmp_path / "marked.tab"
    path.write_text("a\tw\ty\nd\tc\td\n\tweight\tclass\np\t9.5\tyes\nq\t1\tno\n")
    with pytest.raises(lt.LogicTreeError, match=r"marks a column of weights.*ignore"):
        work(path)
    assert str(work(path, ignore="w")) == str(work({"a": ["p", "q"], "y": ["yes", "no"]}))
