"""Accuracy and size of `learn` with no options, against the recorded results of three peers."""

import csv
import sys
import time
import warnings

import numpy as np

import logictree as lt
from benchmarks.harness import DATA, print_table
from logictree.api.reading import read_examples

PEERS = ("j48", "rpart", "sklearn")
FOLDS = 5


def score(name, **options):
    """The mean accuracy or RMSE over the peers' folds, and the mean number of leaves."""
    examples = read_examples(DATA / "tables" / f"{name}.csv")
    order = np.random.default_rng(0).permutation(examples.rows)
    scores, leaves = [], []
    for fold in range(FOLDS):
        tested = np.arange(examples.rows) % FOLDS == fold
        tree = lt.learn(
            as_columns(examples.take(order[~tested])), task=task_of(examples), **options
        )
        error = lt.evaluate(tree, examples.take(order[tested])).error
        scores.append(error**0.5 if tree.schema.is_regression else 1 - error)
        leaves.append(len(tree.leaves))
    return float(np.mean(scores)), float(np.mean(leaves))


def task_of(examples):
    return "regression" if examples.target.kind == "number" else "classification"


def as_columns(examples):
    """Plain columns, so that a tree knows no category that only its test rows have."""
    return {
        column.name: np.array([*column.values, None], dtype=object)[column.cells]
        if hasattr(column, "values")
        else column.cells
        for column in (*examples.inputs.values(), examples.target)
    }


def compare(references, **options):
    """Print a row for each table, and give the rows' numbers."""
    results = []

    def rows():
        for reference in references:
            peers = [reference[f"{peer}_{what}"] for peer in PEERS for what in ("score", "leaves")]
            results.append(
                [*score(reference["table"], **options), *(float(x or "nan") for x in peers)]
            )
            yield reference["table"], *shown(results[-1])
        yield "mean", *shown(np.mean(results, axis=0))

    names = ["logictree", "J48", "rpart", "scikit-learn"]
    print_table(["Table", *(cell for name in names for cell in (name, "leaves"))], rows())
    return np.array(results)


def shown(numbers):
    return [
        f"{number:.0f}" if index % 2 else f"{number:.4f}" for index, number in enumerate(numbers)
    ]


def main():
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    options = {"lookahead": False} if "--no-lookahead" in sys.argv else {}
    with open(DATA / "reference" / "accuracy.csv", encoding="utf-8") as file:
        references = list(csv.DictReader(file))
    score("vote")  # Loads the kernels.
    started = time.perf_counter()
    compare([each for each in references if each["metric"] == "accuracy"], **options)
    print(f"Classification took {time.perf_counter() - started:.1f} s.\n")
    errors = compare([each for each in references if each["metric"] == "rmse"], **options)
    ratio = np.exp(np.log(errors[:, 0] / errors[:, 6]).mean())
    print(f"Geometric mean of RMSE against scikit-learn's: {ratio:.3f}")


if __name__ == "__main__":
    main()
