"""How long reasons take for 10,000 rows of adult, beside a plain `predict` of the same rows.

Times are processor seconds, and include reading the rows.
"""

import warnings

import polars as pl

import logictree as lt
from benchmarks.harness import DATA, cpu_timed, print_table
from logictree.api.reading import read_table
from logictree.audit.explain.reasons import Reasons
from logictree.model.prediction import answer_rows, tested_attributes

ROWS = 10_000


def reason_column(tree: lt.Tree, rows: pl.DataFrame) -> list[str]:
    """What `predict --reasons` adds to each row."""
    table = read_table(tested_attributes(tree), rows)
    return Reasons(tree).texts(answer_rows(tree, table))


def measured(name: str, tree: lt.Tree, rows: pl.DataFrame) -> list[object]:
    plain, _ = cpu_timed(lambda: lt.predict(tree, rows))
    reasons, _ = cpu_timed(lambda: reason_column(tree, rows))
    whole, found = cpu_timed(lambda: lt.explain(tree, rows))
    return [name, len(tree.leaves), plain, reasons, whole, sum(each.proven for each in found)]


def main() -> None:
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    table = pl.read_csv(DATA / "tables" / "adult.csv")
    trees = {
        "default": lt.learn(table),
        "unpruned, up to 500 leaves": lt.learn(table, prune="none", max_leaves=500),
    }
    print_table(
        ["Tree", "Leaves", "predict s", "Reasons s", "explain s", "Proven smallest"],
        (measured(name, tree, table.head(ROWS)) for name, tree in trees.items()),
    )


if __name__ == "__main__":
    main()
