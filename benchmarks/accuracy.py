"""Accuracy and size of `learn` with no options, against the recorded results of three peers."""

import csv
import sys
import time
import warnings

import numpy as np
from sklearn import datasets
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import logictree as lt
from benchmarks.harness import DATA, print_table
from logictree.api.reading import read_examples

PEERS = ("j48", "rpart", "sklearn")
FOLDS = 5


def folds(rows):
    """The training and test rows that the peers' results were recorded on."""
    order = np.random.default_rng(0).permutation(rows)
    for fold in range(FOLDS):
        tested = np.arange(rows) % FOLDS == fold
        yield order[~tested], order[tested]


def score(data, **options):
    """The mean accuracy or RMSE over the folds, and the mean number of leaves."""
    examples = read_examples(DATA / "tables" / f"{data}.csv" if isinstance(data, str) else data)
    scores, leaves = [], []
    for training, test in folds(examples.rows):
        tree = lt.learn(
            as_columns(examples.take(training)),
            task=task_of(examples),
            unknown="default",
            **options,
        )
        error = lt.evaluate(tree, examples.take(test)).error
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
    texts = [f"{number:.{0 if index % 2 else 4}f}" for index, number in enumerate(numbers)]
    return [text.replace("nan", "") for text in texts]


def tuned_sklearn(inputs, answers, regression):
    """As the recorded peer: `ccp_alpha` from ten values, by 3-fold cross-validation."""
    scores, leaves = [], []
    for training, test in folds(len(answers)):
        tree = (
            DecisionTreeRegressor() if regression else DecisionTreeClassifier(criterion="entropy")
        )
        rows = inputs[training], answers[training]
        alphas = tree.set_params(random_state=0).cost_complexity_pruning_path(*rows).ccp_alphas
        grid = {"ccp_alpha": np.quantile(alphas.clip(0), np.linspace(0, 1, 10))}
        tree = GridSearchCV(tree, grid, cv=3).fit(*rows).best_estimator_
        errors = tree.predict(inputs[test]) - answers[test]
        scores.append(np.mean(errors**2) ** 0.5 if regression else np.mean(errors == 0))
        leaves.append(tree.get_n_leaves())
    return np.mean(scores), np.mean(leaves)


def other_tables():
    """Tables that had no part in setting what `auto` does, with scikit-learn run beside."""
    for name, (inputs, answers), regression in [
        ("wine", datasets.load_wine(return_X_y=True), False),
        ("breast cancer (Wisconsin)", datasets.load_breast_cancer(return_X_y=True), False),
        ("digits", datasets.load_digits(return_X_y=True), False),
        ("moons", datasets.make_moons(1000, noise=0.3, random_state=0), False),
        ("diabetes progression, RMSE", datasets.load_diabetes(return_X_y=True), True),
        ("Friedman 1, RMSE", datasets.make_friedman1(1000, noise=1, random_state=0), True),
    ]:
        ours = score(np.column_stack([inputs, answers]))
        yield name, *shown([*ours, *tuned_sklearn(inputs, answers, regression)])


def main():
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    options = {"lookahead": False} if "--no-lookahead" in sys.argv else {}
    with open(DATA / "reference" / "accuracy.csv", encoding="utf-8") as file:
        references = list(csv.DictReader(file))
    score("vote")  # Loads the kernels.
    started = time.perf_counter()
    scores = compare([each for each in references if each["metric"] == "accuracy"], **options)
    print(f"Geometric mean of the leaves: {np.exp(np.log(scores[:, 1]).mean()):.2f}")
    print(f"Classification took {time.perf_counter() - started:.1f} s.\n")
    errors = compare([each for each in references if each["metric"] == "rmse"], **options)
    ratio = np.exp(np.log(errors[:, 0] / errors[:, 6]).mean())
    print(f"Geometric mean of RMSE against scikit-learn's: {ratio:.3f}\n")
    print_table(["Other tables", "logictree", "leaves", "scikit-learn", "leaves"], other_tables())


if __name__ == "__main__":
    main()
