"""Invented loans for docs/risk-scores.md. Run `python examples/borrowers.py [FOLDER]`.

It writes history.csv to learn from, holdout.csv to measure on, and next_quarter.csv, whose
borrowers owe more, may state no income, and whose outcomes are not known yet.
"""

import csv
import math
import random
import sys
from pathlib import Path

ARREARS = {"none": 0.0, "one": 1.0, "several": 2.0}


def loans(count: int, seed: int, usual_debt: float = 30) -> list[dict[str, object]]:
    """About one borrower in twenty defaults, more often with debt and arrears, less with income."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        debt = min(round(rng.gammavariate(4, usual_debt / 4)), 100)
        income = 500 * round(rng.lognormvariate(4.4, 0.45))
        (arrears,) = rng.choices(list(ARREARS), [80, 14, 6])
        log_odds = -5.6 + debt / 20 + ARREARS[arrears] - 1.5 * math.log(income / 40_000)
        status = "default" if rng.random() < 1 / (1 + math.exp(-log_odds)) else "paid"
        rows.append({"debt": debt, "income": income, "arrears": arrears, "status": status})
    for row in rows:  # Sex has no bearing on anything else.
        row["sex"] = rng.choice(["female", "male"])
    return rows


def write_tables(folder: Path) -> None:
    inputs = ["debt", "income", "arrears"]
    applications = loans(1000, seed=3, usual_debt=40)
    for row in applications[49::50]:
        row["income"] = None
    for name, rows, columns in (
        ("history", loans(4000, seed=1), [*inputs, "status"]),
        ("holdout", loans(2000, seed=2), [*inputs, "sex", "status"]),
        ("next_quarter", applications, inputs),
    ):
        with (folder / f"{name}.csv").open("w", newline="") as stream:
            writer = csv.DictWriter(stream, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    write_tables(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
