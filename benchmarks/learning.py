"""The learner's speed and memory beside scikit-learn and LightGBM, from dataframe to tree."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1, make_regression
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import logictree as lt
from benchmarks.harness import DATA, ROOT, cpu_timed, print_table, timed

learn = partial(lt.learn, prune="none", threads=1)


FULL_DEPTH = """
import sys, time
import pandas as pd, logictree as lt
from sklearn import datasets
inputs, answers = (
    datasets.make_friedman1(200_000, 24, noise=1, random_state=0)
    if sys.argv[1] == "regression"
    else datasets.make_classification(200_000, 24, n_informative=10, flip_y=0.05, random_state=0)
)
table, seconds = pd.DataFrame(inputs).add_prefix("x").assign(y=answers), []
for _ in range(3):
    started = time.process_time()
    tree = lt.learn(table, prune="none", threads=1)
    seconds.append(time.process_time() - started)
    del tree
print(min(seconds))
"""


def frame(inputs, answers):
    return pd.DataFrame(inputs).add_prefix("x").assign(y=answers)


def classification(rows):
    return frame(*make_classification(rows, 20, n_informative=10, flip_y=0.05, random_state=0))


def sklearn_tree(table, depth=None, regression=False):
    inputs = table.iloc[:, :-1]
    texts = inputs.select_dtypes(exclude="number")
    if len(texts.columns):
        coded = OneHotEncoder(sparse_output=False, dtype=np.float32).fit_transform(texts)
        inputs = np.hstack([inputs.select_dtypes("number").to_numpy(np.float32), coded])
    kind = (
        DecisionTreeRegressor
        if regression
        else partial(DecisionTreeClassifier, criterion="entropy")
    )
    return kind(max_depth=depth, random_state=0).fit(inputs, table.iloc[:, -1])


def lightgbm_tree(table, depth, leaves):
    import lightgbm

    settings = {"objective": "binary", "num_leaves": leaves, "max_depth": depth or -1}
    settings |= {
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 0,
        "num_threads": 1,
        "verbose": -1,
    }
    return lightgbm.train(settings, lightgbm.Dataset(table.iloc[:, :-1], table["y"]), 1)


def growth():
    table = classification(200_000)
    for depth in (8, None):
        label = f"200,000 × 20, depth {depth or 'unlimited'}"
        ours, tree = timed(partial(learn, table, max_depth=depth), 5)
        yield label, ours, "scikit-learn", timed(partial(sklearn_tree, table, depth))[0]
        yield (
            label,
            ours,
            "LightGBM",
            timed(partial(lightgbm_tree, table, depth, len(tree.leaves)), 3)[0],
        )
        yield (
            f"{label}, two threads",
            timed(partial(learn, table, max_depth=depth, threads=2), 5)[0],
            "one thread",
            ours,
        )
    table = frame(*make_regression(200_000, 20, n_informative=10, noise=10, random_state=0))
    for depth in (8, None):
        ours = timed(partial(learn, table, max_depth=depth), 3)[0]
        theirs = timed(partial(sklearn_tree, table, depth, regression=True))[0]
        yield f"Regression, depth {depth or 'unlimited'}", ours, "scikit-learn", theirs


def default_regression():
    """`learn` with no options, which cross-validates, against one unpruned fit. Processor time."""
    tables = {
        "linear": make_regression(100_000, 24, n_informative=10, noise=10, random_state=0),
        "Friedman 1": make_friedman1(100_000, 24, noise=1, random_state=0),
    }
    for name, columns in tables.items():
        table = frame(*columns)
        ours = min(cpu_timed(partial(lt.learn, table, threads=1))[0] for _ in range(3))
        theirs = min(cpu_timed(partial(sklearn_tree, table, regression=True))[0] for _ in range(2))
        yield f"Default regression, 100,000 × 24, {name}", ours, "scikit-learn", theirs


def full_depth():
    """Against another release, unpacked in the folder that `LOGICTREE_OLD` names."""
    for task in ("classification", "regression") if "LOGICTREE_OLD" in os.environ else ():
        seconds = []
        for folder in (ROOT, os.environ["LOGICTREE_OLD"]):
            # -P keeps the working folder off the path, so that each imports its own release.
            command = [sys.executable, "-P", "-c", FULL_DEPTH, task]
            environment = os.environ | {"PYTHONPATH": str(folder)}
            seconds.append(float(subprocess.check_output(command, env=environment)))
        yield f"Unpruned {task}, 200,000 × 24", seconds[0], "the other release", seconds[1]


def public_tables():
    for name in ("adult", "letter", "mushroom") if DATA.is_dir() else ():
        table = pd.read_csv(DATA / "tables" / f"{name}.csv", keep_default_na=False, na_values=[""])
        theirs = timed(partial(sklearn_tree, table), 5)[0]
        yield f"{name}, unpruned", timed(partial(learn, table), 5)[0], "scikit-learn", theirs


def prediction():
    table = classification(1_000_000)
    inputs = table.iloc[:, :-1]
    for depth in (8, None):
        ours, theirs = learn(table[:50_000], max_depth=depth), sklearn_tree(table[:50_000], depth)
        yield (
            f"Predict 1,000,000 rows, depth {depth or 'unlimited'}",
            timed(partial(lt.predict, ours, inputs), 5)[0],
            "scikit-learn",
            timed(partial(theirs.predict, inputs), 5)[0],
        )


def start_up():
    with tempfile.TemporaryDirectory() as empty_cache:

        def seconds(*arguments):
            environment = os.environ | {"NUMBA_CACHE_DIR": empty_cache}
            command = [sys.executable, *arguments]
            return timed(
                partial(
                    subprocess.check_output, command, env=environment, stderr=subprocess.DEVNULL
                ),
                5,
            )[0]

        ours = seconds("-m", "logictree", "learn", ROOT / "examples" / "restaurant.csv")
        yield (
            "`logictree learn` on the restaurant",
            ours,
            "`import sklearn.tree`",
            seconds("-c", "import sklearn.tree"),
        )


def scaling():
    """Each size runs in a process of its own, so that its peak memory is its own."""
    for rows in (200_000, 2_000_000):
        with tempfile.TemporaryDirectory() as folder:
            classification(rows).to_pickle(path := f"{folder}/table")
            command = [sys.executable, "-m", "benchmarks.learning", "--measure", path]
            yield f"{rows:,} × 20", *map(float, subprocess.check_output(command).split())


def wall_and_user(table):
    """A virtual machine can take seconds to hand out fresh memory, which user time leaves out."""
    before = os.times().user
    return timed(partial(learn, table, max_depth=8))[0], os.times().user - before


def measure(path):
    table = pd.read_pickle(path)
    size = table.memory_usage().sum() / 1e6
    seconds, user_seconds = map(min, zip(*(wall_and_user(table) for _ in range(5)), strict=True))
    with open("/proc/self/status", encoding="ascii") as status:
        peak = (
            next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6
        )
    print(seconds, user_seconds, size, peak, peak / size)


def main():
    learn(classification(20_000))  # Loads the kernels.
    parts = [growth, default_regression, full_depth, public_tables, prediction, start_up]
    rows = (
        row for part in parts if part.__name__ in sys.argv or not sys.argv[1:] for row in part()
    )
    print_table(
        ["Task", "logictree, s", "Peer", "Peer, s", "Times as fast"],
        ((task, ours, peer, theirs, theirs / ours) for task, ours, peer, theirs in rows),
    )
    if "scaling" in sys.argv or not sys.argv[1:]:
        header = ["Seconds", "User seconds", "Table, MB", "Peak memory, MB", "Peak / table"]
        print_table(["Depth 8", *header], scaling())


if __name__ == "__main__":
    measure(sys.argv[2]) if "--measure" in sys.argv else main()
