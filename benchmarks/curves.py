"""The restaurant learning curve: its time beside scikit-learn's, and its agreement with theory."""

import numpy as np
import pandas as pd
from sklearn.model_selection import ShuffleSplit, learning_curve
from sklearn.tree import DecisionTreeClassifier

import logictree as lt
from benchmarks.harness import ROOT, print_table, timed

# Mean accuracy over 30 draws of 100 examples, computed by brute force apart from logictree.
EXPECTED = {5: 0.68, 10: 0.80, 20: 0.90, 40: 0.95, 80: 0.96}
DRAWS = 30


def peer_curve(rows):
    frame = pd.DataFrame(rows)
    answers = frame.pop("WillWait").to_numpy()
    inputs = pd.get_dummies(frame).to_numpy()
    splits = ShuffleSplit(20, test_size=1, random_state=0)
    learner = DecisionTreeClassifier(criterion="entropy")
    return learning_curve(learner, inputs, answers, train_sizes=range(1, 100), cv=splits)


def main():
    truth = lt.load(ROOT / "examples" / "restaurant.rules")
    rows = lt.sample(truth, 100)
    ours, peer = timed(lambda: lt.learning_curve(rows))[0], timed(lambda: peer_curve(rows))[0]
    header = ["1,980 fits: logictree, s", "scikit-learn, s", "ratio"]
    print_table(header, [[ours, peer, ours / peer]])

    samples = (lt.sample(truth, 100, seed) for seed in range(DRAWS))
    means = np.mean([lt.learning_curve(each, sizes=EXPECTED).accuracy for each in samples], axis=0)
    header = ["examples", "expected accuracy", f"mean of {DRAWS} draws"]
    print_table(header, zip(EXPECTED, EXPECTED.values(), means.tolist(), strict=True))


if __name__ == "__main__":
    main()
