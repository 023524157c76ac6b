"""AUC and log loss with one class thinned to 3%, beside a tuned scikit-learn tree."""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import logictree as lt
from benchmarks.harness import DATA, print_table

SHARE, FOLDS = 0.03, 3
# The classes of each table that together make the rare one.
TABLES = {
    "adult": lambda answers: answers.str.startswith(">"),
    "letter": lambda answers: answers <= "M",
    "splice": lambda answers: answers != "N",
    "abalone": lambda answers: answers > 10,
    "nursery": lambda answers: answers == "spec_prior",
    "kr-vs-kp": lambda answers: answers == "won",
}
GRID = {"max_leaf_nodes": [4, 8, 16, 32, 64], "min_samples_leaf": [1, 10, 50]}


def thinned(name):
    """The inputs, and whether each row is of the rare class."""
    table = pd.read_csv(DATA / "tables" / f"{name}.csv")
    is_rare = TABLES[name](table.pop(table.columns[-1])).to_numpy()
    wanted = round((~is_rare).sum() * SHARE / (1 - SHARE))
    kept = ~is_rare
    kept[np.random.default_rng(0).choice(np.flatnonzero(is_rare), wanted, replace=False)] = True
    return table[kept], is_rare[kept]


def folds(is_rare):
    return StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(is_rare, is_rare)


def scores(is_rare, chances):
    return roc_auc_score(is_rare, chances), log_loss(is_rare, chances)


def ours(inputs, is_rare, **options):
    """The mean AUC, log loss and leaves over the folds."""
    results = []
    for training, test in folds(is_rare):
        table = inputs.iloc[training].assign(rare=is_rare[training])
        tree = lt.learn(table, unknown="default", **options)
        chances = lt.predict_proba(tree, inputs.iloc[test])[:, -1]
        results.append([*scores(is_rare[test], chances), len(tree.leaves)])
    return np.mean(results, axis=0)


def tuned_sklearn(inputs, is_rare):
    numbers, results = pd.get_dummies(inputs).to_numpy(np.float32), []
    for training, test in folds(is_rare):
        tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
        search = GridSearchCV(tree, GRID, scoring="roc_auc", cv=3)
        tree = search.fit(numbers[training], is_rare[training]).best_estimator_
        chances = tree.predict_proba(numbers[test])[:, -1]
        results.append([*scores(is_rare[test], chances), tree.get_n_leaves()])
    return np.mean(results, axis=0)


def main():
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    results = []

    def shown(numbers):
        return [f"{number:.{(3, 4, 0)[at % 3]}f}" for at, number in enumerate(numbers)]

    def rows():
        for name in sys.argv[1:] or TABLES:
            table = thinned(name)
            results.append(
                [*ours(*table, metric="log_loss"), *tuned_sklearn(*table), *ours(*table)]
            )
            yield name, *shown(results[-1])
        yield "mean", *shown(np.mean(results, axis=0))

    names = ["`log_loss`", "scikit-learn", "default"]
    print_table(
        ["Table", *(cell for name in names for cell in (name, "log loss", "leaves"))], rows()
    )


if __name__ == "__main__":
    main()
