from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
CASES = ROOT / "tests" / "cases"
RESTAURANT = EXAMPLES / "restaurant.csv"
TRUE_DECISION = EXAMPLES / "restaurant.rules"
DATA = ROOT.parent / "shared" / "data"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the benchmark data is not here")

REGRESSION_TABLES = ["abalone", "auto-mpg", "concrete", "cpu", "servo"]
CLASSIFICATION_TABLES = sorted(
    path.stem for path in DATA.glob("tables/*.csv") if path.stem not in REGRESSION_TABLES
)


# Case 36 is ambiguous on purpose, and is refused. From 40 on, most are not tables of examples.
LEARNABLE_CASES = [
    path
    for path in sorted(CASES.glob("*.csv"))
    if path.name < "40" and not path.name.startswith("36_")
]


def case(number):
    return next(CASES.glob(f"{number:02}_*"))


def table(name):
    return DATA / "tables" / f"{name}.csv"
