"""Trees whose right shape is known from the textbook, from Weka, or by construction."""

import itertools
import math

import networkx as nx
import numpy as np
import polars as pl
import pytest

import logictree as lt
from logictree.model.information import Bits, gain
from tests.support.paths import CLASSIFICATION_TABLES, DATA, RESTAURANT, case, needs_data, table
from tests.support.reference_learner import candidates, rows_by_node


def paths(tree):
    return {
        " / ".join(str(tree.edges[edge]["condition"]) for edge in nx.utils.pairwise(path)): outcome
        for node, path in nx.shortest_path(tree, 0).items()
        if (outcome := tree.nodes[node].get("outcome")) is not None
    }


def thresholds(tree):
    return sorted({cut for *_, test in tree.edges(data="condition") for cut in test.cuts})


def test_the_restaurant_by_entropy():
    hungry = "Patrons = Full / Hungry = Yes / Type ="
    assert paths(lt.learn(RESTAURANT)) == {
        "Patrons = None": "No",
        "Patrons = Some": "Yes",
        "Patrons = Full / Hungry = No": "No",
        f"{hungry} Burger": "Yes",
        f"{hungry} French": "Yes",
        f"{hungry} Italian": "No",
        f"{hungry} Thai / `Fri/Sat` = No": "No",
        f"{hungry} Thai / `Fri/Sat` = Yes": "Yes",
    }


def test_the_restaurant_by_mistakes():
    tree = lt.learn(RESTAURANT, criterion="mistakes")
    tested = [name for _, name in tree.nodes(data="attribute") if name]
    assert tested == ["Patrons", "Alternate", "Price", "Fri/Sat"]


def two_columns(totals, **firsts):
    """For each column, (positive, negative) rows take its first value."""
    columns = {
        name: [
            cell
            for total, n in zip(totals, first, strict=True)
            for cell in "a" * n + "b" * (total - n)
        ]
        for name, first in firsts.items()
    }
    return columns | {"y": ["+"] * totals[0] + ["-"] * totals[1]}


def root(columns):
    return lt.learn(columns, prune="none", max_depth=1).nodes[0]["attribute"]


def test_an_exact_tie_goes_to_the_earlier_column():
    assert root(two_columns((7, 3), A=(1, 2), B=(3, 0))) == "A"
    assert root(two_columns((7, 3), B=(3, 0), A=(1, 2))) == "B"


def test_a_lead_of_5e_17_bits_wins_in_either_order():
    totals, a, b = (15013, 9973), (6740, 4643), (3117, 2207)
    assert root(two_columns(totals, A=a, B=b)) == root(two_columns(totals, B=b, A=a)) == "A"
    lead = gain([a, np.subtract(totals, a)]) - gain([b, np.subtract(totals, b)])
    assert Bits() < lead
    assert float(lead.to_sympy().evalf(30)) == pytest.approx(4.9e-17, rel=0.02)


@pytest.mark.parametrize("criterion", ["entropy", "gain_ratio", "gini"])
@pytest.mark.parametrize(
    ("number", "leaves", "errors"),
    [
        *[(1, 8, 0), (2, 9, 0), (3, 1, 0), (4, 2, 3), (5, 3, 0), (6, 3, 0), (9, 2, 0), (10, 4, 0)],
        *[(11, 7, 0), (12, 6, 0), (13, 5, 0), (14, 5, 0), (15, 2, 0), (16, 20, 0)],
    ],
)
def test_awkward_cases_have_their_sizes(number, leaves, errors, criterion):
    tree = lt.learn(case(number), criterion=criterion, prune="none")
    assert sum(tree.nodes[leaf]["rows"] > 0 for leaf in tree.leaves) == leaves
    assert lt.evaluate(tree, case(number)).error == errors / tree.nodes[0]["rows"]


def test_awkward_cases_in_detail():
    assert lt.learn(case(1)).nodes[0]["attribute"] == "clay"
    assert lt.learn(case(2)).tested == ["strip", "season"]
    assert paths(lt.learn(case(4))) == {"oven = gas": "risen", "oven = wood": "flat"}
    low, high = thresholds(lt.learn(case(5)))
    assert low == 0.3
    assert 1900000001 <= high < 1900000002
    assert thresholds(lt.learn(case(6))) == [5.1e-7, 2.035e-6]
    assert paths(lt.learn(case(9))) == {
        "voltage is not missing": "lit",
        "voltage is missing": "dark",
    }


def test_regression_with_a_large_offset():
    tree = lt.learn(case(8))
    assert tree.nodes[0]["variance"] == 0.0625
    assert paths(tree) == {"step <= 3.5": 4000000000.25, "step > 3.5": 4000000000.75}


@pytest.mark.slow
def test_a_chain_of_1200_rows(tmp_path):
    rows = {"plank": range(1200), "colour": ["white", "black"] * 600}
    tree = lt.learn(rows, prune="none", numeric="plank")
    assert tree.depth == 1199
    lt.save(tree, tmp_path / "chain.json")
    assert list(lt.predict(lt.load(tmp_path / "chain.json"), rows)) == rows["colour"]


def test_thresholds_between_extreme_numbers():
    numbers = [-1.7e308, -5e-324, -0.0, 5e-324, 1.0, math.nextafter(1, 2), 1.6e308, 1.7e308]
    rows = {"x": numbers, "y": list("abcdefgh")}
    assert list(lt.predict(lt.learn(rows), rows)) == rows["y"]


def weka_nodes(name):
    """What Weka's tree does at the end of each path of (attribute, value)."""
    nodes, path = {}, []
    for line in (DATA / "reference" / "id3" / f"{name}.txt").read_text().splitlines():
        test, _, outcome = line.lstrip("| ").partition(": ")
        attribute, _, value = test.partition(" = ")
        path[line.count("|  ") :] = [(attribute, value.lower())]
        nodes[tuple(path[:-1])] = attribute
        nodes[tuple(path)] = outcome
    return nodes


@needs_data
@pytest.mark.parametrize("name", [path.stem for path in sorted(DATA.glob("reference/id3/*.txt"))])
def test_weka_differs_only_at_ties_and_zero_gains(name):
    columns = pl.read_csv(table(name), infer_schema=False).to_dict(as_series=False)
    tree = lt.learn(columns, prune="none", categorical=list(columns))
    theirs, reaching, pending = weka_nodes(name), rows_by_node(tree, columns), [(0, ())]
    while pending:
        node, path = pending.pop()
        ours = tree.nodes[node].get("attribute")
        if ours is None:
            assert theirs[path] == (tree.nodes[node]["outcome"] if reaching[node] else "null")
        elif ours == theirs[path]:
            for child, edge in tree[node].items():
                pending.append((child, (*path, (ours, edge["condition"].example().lower()))))
        else:
            merits = {each[1]: each[0] for each in candidates(columns, reaching[node], "entropy")}
            assert merits[ours] == merits.get(theirs[path], 1)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIFICATION_TABLES)
def test_a_tree_its_rules_and_its_file_are_one_decision(name, tmp_path):
    tree = lt.learn(table(name), prune="none")
    lt.save(tree, tmp_path / "tree.json")
    rules = [str(lt.to_rules(tree, form=form)) for form in ("paths", "minimal")]
    expected = lt.predict(tree, table(name))
    for twin in itertools.chain(
        map(lt.parse_rules, rules), [lt.parse(rules[0]), lt.load(tmp_path / "tree.json")]
    ):
        assert lt.equivalent(tree, twin)
        assert (lt.predict(twin, table(name)) == expected).all()
