"""`cases` against real edits of rule text and of trees, judged by brute force."""

import math
import random
from datetime import date
from itertools import product

import numpy as np
import pytest

import logictree as lt
from logictree.api.cases import run_cases
from logictree.model.condition import compare
from logictree.model.prediction import matching_rules
from tests.support.auditing import answer, random_model
from tests.support.paths import case
from tests.support.policies import random_policy, single_edits
from tests.support.random_models import random_schema

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

NEAR = (0, 0.005, 0.01, 0.05, 0.1, 0.25)
RATES = {round(half / 2 + sign * step, 3) for half in range(7) for step in NEAR for sign in (1, -1)}
GRID = {
    "age": range(7),
    "rate": [None, *sorted(rate for rate in RATES if 0 <= rate <= 3)],
    "band": ["low", "mid", "high"],
    "hue": ["red", "green", "blue"],
    "a": [False, True],
    "b": [False, True],
}


def seeds(quick, all_told):
    slow = (pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, all_told))
    return [*range(quick), *slow]


def points_of(schema, columns):
    return {
        name: np.array([math.nan if v is None else schema[name].point_of(v) for v in values], float)
        for name, values in columns.items()
        if name in schema
    }


def grid_of(schema, axes):
    meshes = np.meshgrid(*points_of(schema, axes).values())
    return {name: mesh.ravel() for name, mesh in zip(axes, meshes, strict=True)}


def decided(rules, points):
    """Each row's class as a number, and -1 at a conflict."""
    chosen, rivals = matching_rules(rules, points, len(next(iter(points.values()))))
    outcomes = [*(rule.outcome for rule in rules.rules), rules.otherwise]
    return np.where(rivals, -1, np.array(list(map(rules.schema.classes.index, outcomes)))[chosen])


def real_and_missed_edits(text, rows, axes):
    rules = lt.parse_rules(text)
    grid = grid_of(rules.schema, axes)
    found = points_of(rules.schema, {name: [row[name] for row in rows] for name in rows[0]})
    labels = [rules.schema.classes.index(row[rules.schema.target.name]) for row in rows]
    assert decided(rules, found).tolist() == labels
    everywhere, real, missed = decided(rules, grid), 0, []
    for edited in single_edits(text, rules.schema.classes):
        try:
            mutant = lt.parse_rules(edited)
        except lt.LogicTreeError:
            continue
        if decided(mutant, found).tolist() != labels:
            real += 1
        elif (decided(mutant, grid) != everywhere).any():
            missed += set(edited.split("\n")) - set(text.split("\n")) or [edited]
    return real, missed


@pytest.mark.parametrize("read", [lt.parse_rules, pytest.param(lt.parse, marks=pytest.mark.slow)])
def test_few_cases_catch_every_edit_of_the_benefit_policy(read):
    text = case(38).read_text()
    rows = lt.cases(read(text))
    axes = {
        "age": [17, 18, 19, 65, 66, 67],
        "savings": [15999.995, 16000, 16000.005],
        "income": [at + by for at in (900, 1400, 1500, 1600, 2000) for by in (-0.005, 0, 0.005)],
        "children": [0, 1, 2],
        **{name: [False, True] for name in ("resident", "student", "disabled")},
        "claimed": [date(2025, 4, day) for day in (5, 6, 7)],
    }
    real, missed = real_and_missed_edits(text, rows, axes)
    assert (len(rows) <= 120, real > 100, missed) == (True, True, [])


@pytest.mark.parametrize("seed", seeds(1, 80))
def test_cases_catch_every_edit_of_a_random_policy(seed):
    text = random_policy(random.Random(seed))
    real, missed = real_and_missed_edits(text, lt.cases(lt.parse_rules(text)), GRID)
    assert real
    assert not missed, text


def edited_trees(tree):
    for node, labels in tree.nodes(data=True):
        if "outcome" in labels:
            for other in set(tree.schema.classes) - {labels["outcome"]}:
                graph = tree.copy()
                graph.nodes[node]["outcome"] = other
                yield graph
            continue
        attribute, (low, high) = tree.schema[labels["attribute"]], tree[node]
        (cut,) = tree[node][low]["condition"].cuts
        tests = [compare(attribute, "<=", cut + by) for by in (1, -1, 0.01, -0.01, 99)]
        for test in [*tests, compare(attribute, "<", cut)]:
            graph = tree.copy()
            graph[node][low]["condition"], graph[node][high]["condition"] = test, ~test
            yield graph


def walked(graph, row):
    node = 0
    while "outcome" not in graph.nodes[node]:
        value = row[graph.nodes[node]["attribute"]]
        node = next(child for child, edge in graph[node].items() if value in edge["condition"])
    return graph.nodes[node]["outcome"]


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_cases_catch_every_edit_of_a_learned_tree(seed):
    rng = random.Random(seed)
    table = {name: [rng.randrange(5) + 0.5 for _ in range(20)] for name in "uv"}
    tree = lt.learn(table | {"y": rng.choices("pqr", k=20)})
    rows = lt.cases(tree)
    axis = [whole / 2 + by for whole in range(-1, 12) for by in (-0.005, 0, 0.005)]
    grid = [{"u": u, "v": v} for u, v in product(axis, axis)]
    assert len(tree.leaves) > 4
    assert all(walked(tree, row) == row["y"] for row in rows)
    for graph in edited_trees(tree):
        if all(walked(graph, row) == row["y"] for row in rows):
            assert all(walked(graph, row) == walked(tree, row) for row in grid)


@pytest.mark.parametrize("seed", seeds(6, 60))
def test_any_model_passes_its_own_cases_from_a_file(seed, cli, tmp_path):
    rng = random.Random(seed)
    model = random_model(rng, random_schema(rng, 3, awkward=True))
    lt.save(model, tmp_path / "model.json")
    made = cli("cases", tmp_path / "model.json", "-o", tmp_path / "cases.csv")
    if made.code:
        assert "no row an outcome" in made.err
        return
    assert cli("test", tmp_path / "model.json", tmp_path / "cases.csv").code == 0
    assert all(answer(model, row) == [*row.values()][-1] for row in lt.cases(model))


def test_cases_keep_to_the_time_limit():
    with pytest.raises(lt.LimitError, match="Finding the cases"):
        lt.cases(lt.load(case(38)), time_limit=0)


def test_cases_avoid_a_gap_and_say_so():
    with pytest.warns(lt.LogicTreeWarning, match="gap"):
        rows = lt.cases(lt.parse_rules("if x < 5 then a\nif x > 5 then b"))
    assert {row["x"]: row["outcome"] for row in rows} == {4.999: "a", 5.001: "b"}


def test_no_answer_is_given_where_floats_would_round(tmp_path):
    source = "def f(a: float, b: float):\n    return 'over' if a + b > 0.3 else 'under'\n"
    (tmp_path / "f.py").write_text(source)
    model, row = lt.load(tmp_path / "f.py"), {"a": 0.1, "b": 0.2}
    with pytest.raises(lt.LogicTreeError, match="rounds to floats"):
        lt.explain(model, row)
    with pytest.raises(lt.LogicTreeError, match="rounds to floats"):
        run_cases(model, [row | {model.schema.target.name: "under"}])
    assert lt.explain(model, {"a": 0.25, "b": 0.25}).outcome == "over"


def test_rows_step_aside_from_a_bound_at_which_floats_round(tmp_path):
    (tmp_path / "f.py").write_text("def f(a: float):\n    return 1 if a * 1.1 > 55 else 0\n")
    model = lt.load(tmp_path / "f.py")
    assert lt.explain(model, {"a": 60}).counterfactual == {"a": 49}
    rows = lt.cases(model)
    assert all([*row.values()] == [row["a"], row["a"] * 1.1 > 55] for row in rows)
    assert {row["a"] > 50 for row in rows if abs(row["a"] - 50) < 0.01} == {False, True}
