"""Overfitting and its cures, on restaurant examples of which one in five is mislabelled.

Since the true decision is known, each tree's true error is counted over all inputs, not estimated.

Run: python examples/overfitting.py [FOLDER for the pictures]
"""

import random
import sys
import warnings
from pathlib import Path

import logictree as lt

TRUE_DECISION = Path(__file__).with_name("restaurant.rules")


def noisy_examples(truth, count, noise):
    rows, chance = lt.sample(truth, count), random.Random(0)
    for row in rows:
        if chance.random() < noise:
            row["WillWait"] = "No" if row["WillWait"] == "Yes" else "Yes"
    return rows


def main(folder):
    # A learned tree has defaults for unseen values and the true decision has none, as diff notes.
    warnings.filterwarnings("ignore", "The defaults differ", lt.LogicTreeWarning)

    truth = lt.load(TRUE_DECISION)
    rows = noisy_examples(truth, 600, noise=0.2)

    curve = lt.depth_curve(rows)
    print(f"Deeper trees fit the training rows better, and new rows worse:\n{curve}")
    lt.draw(curve, folder / "depth-curve.svg")

    tuning = lt.tune(rows)
    print("\nStopping early, as cross-validation suggests:", tuning.best)
    lt.draw(tuning, folder / "tuning.svg")

    trees = {"grown in full": lt.learn(rows, prune="none"), "stopped early": tuning.tree}
    for method in ("error", "chi2", "cost"):
        trees[f"pruned by {method}"] = lt.learn(rows, splits="multiway", prune=method)
    trees["no options"] = lt.learn(rows)

    print(f"\n{'tree':16}  leaves  training error  true error")
    for name, tree in trees.items():
        training_error, true_error = lt.evaluate(tree, rows).error, lt.diff(tree, truth).share
        print(f"{name:16}  {len(tree.leaves):6}  {training_error:14.3f}  {float(true_error):10.3f}")
    lt.draw(trees["pruned by cost"], folder / "pruned.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "."))
