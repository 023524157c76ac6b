"""Accuracy and size of pruned rules, against the exact rules and the recorded results of JRip."""

import csv
import time
import warnings

import numpy as np

import logictree as lt
from benchmarks.accuracy import as_columns, folds
from benchmarks.harness import DATA, print_table
from logictree.api.reading import read_examples

# The exact rules of larger trees take the minimiser's whole time limit in every fold.
MOST_ROWS = 10_000


def references(name):
    with open(DATA / "reference" / name, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def score(examples):
    """Means over the folds: accuracy and conditions, pruned and exact, and seconds to prune."""
    results = []
    for training, test in folds(examples.rows):
        rows = as_columns(examples.take(training))
        tree = lt.learn(rows, task="classification", unknown="default")
        started = time.process_time()
        pruned = lt.prune_rules(tree, rows)
        seconds = time.process_time() - started
        results.append([])
        for rules in (pruned, lt.to_rules(tree, time_limit=1)):
            accuracy = 1 - lt.evaluate(rules, examples.take(test)).error
            results[-1] += [accuracy, sum(len(rule.conditions) for rule in rules.rules)]
        results[-1].append(seconds)
    return np.mean(results, axis=0).tolist()


def lines(peers):
    """A line for each table, with its peer's figures after ours, and a line of means."""
    results = []
    for name, peer in peers.items():
        examples = read_examples(DATA / "tables" / f"{name}.csv")
        if examples.rows <= MOST_ROWS:
            results.append([*score(examples), *map(float, peer)])
            yield name, *shown(results[-1])
    yield "mean", *shown(np.mean(results, axis=0))


def shown(numbers):
    return [f"{number:.{digits}f}" for number, digits in zip(numbers, "4141231", strict=False)]


def main():
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    header = ["Table", "Pruned", "conditions", "Exact", "conditions", "Seconds to prune"]
    jrip = {
        each["table"]: (each["accuracy"], each["conditions"]) for each in references("jrip.csv")
    }
    print_table([*header, "JRip", "conditions"], lines(jrip))
    names = [each["table"] for each in references("accuracy.csv") if each["metric"] == "accuracy"]
    print_table(header, lines({name: () for name in names if name not in jrip}))


if __name__ == "__main__":
    main()
