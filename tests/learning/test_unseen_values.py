"""What a learned tree declares: no default unless asked, and no values that it never tests."""

import itertools
import warnings

import duckdb
import polars as pl
import pytest

import logictree as lt
from tests.support.paths import case


def in_duckdb(path, **options):
    with duckdb.connect() as connection:
        return lt.learn_sql(connection, path, **options)


LEARNERS = {
    "greedy": lt.learn,
    "engine": in_duckdb,
    "optimal": lambda path, **options: lt.optimal_tree(path, max_depth=2, **options).tree,
    "smallest": lambda path, **options: lt.smallest_tree(path, **options).tree,
}
each_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)


@each_learner
@pytest.mark.parametrize("role", ["intruder", None])
def test_what_training_never_saw_gets_an_answer_only_if_asked(learner, role):
    rows = {"role": ["guest", role]}
    with pytest.raises(lt.LogicTreeError, match="role"):
        lt.predict(learner(case(40)), rows)
    with warnings.catch_warnings(action="ignore"):
        assert list(lt.predict(learner(case(40), unknown="default"), rows)) == ["deny", "allow"]


def test_a_branch_with_no_rows_takes_its_parents_vote():
    assert list(lt.predict(lt.learn(case(10)), {"vessel": ["barge"], "cargo": ["mail"]})) == [
        "south"
    ]


@each_learner
@pytest.mark.parametrize("unknown", ["error", "default"])
def test_no_file_holds_the_values_of_an_untested_column(learner, unknown, tmp_path):
    with warnings.catch_warnings(action="ignore"):
        tree = learner(case(46), unknown=unknown, numeric="x")
    assert "email" in tree.schema
    for name in ("tree.json", "tree.rules"):
        lt.save(tree, tmp_path / name)
        assert "@" not in (tmp_path / name).read_text()
    assert "@" not in repr(tree.graph)


@pytest.mark.parametrize("words", [(0, 1), ("F", "T"), ("off", "on"), (False, True)])
def test_a_complete_truth_table_is_not_pruned(words, tmp_path):
    bits = list(itertools.product([0, 1], repeat=6))
    rows = [
        dict(zip("abcdefg", [words[bit] for bit in (*row, sum(row) % 2)], strict=True))
        for row in bits
    ]
    assert len(lt.learn(rows).leaves) == 64
    pl.DataFrame(rows).with_columns(pl.col("a").cast(pl.String)).write_parquet(
        tmp_path / "rows.parquet"
    )
    assert len(in_duckdb(tmp_path / "rows.parquet").leaves) == 64


def test_an_engine_leaves_out_an_id_as_memory_does(tmp_path):
    pl.read_csv(case(22)).write_parquet(tmp_path / "rows.parquet")
    with pytest.warns(lt.LogicTreeWarning, match="named like an ID"):
        assert list(in_duckdb(tmp_path / "rows.parquet").schema) == list(lt.learn(case(22)).schema)


@pytest.mark.parametrize("options", [{}, {"increasing": ["x"]}], ids=str)
def test_an_untested_order_is_kept_only_if_the_user_listed_it(options):
    names = ["ann", "bob"]
    rows = pl.DataFrame(
        {"x": [1, 1, 2, 2], "who": names * 2, "y": [False, False, True, True]},
        schema_overrides={"who": pl.Enum(names)},
    )
    assert lt.learn(rows, **options).schema["who"].values == ()
    assert lt.verify(lt.learn(rows, increasing=["who"]), increasing=["who"])
    listed = lt.learn(rows, ordered={"who": names}, **options)
    assert listed.schema["who"].values == ("ann", "bob")
