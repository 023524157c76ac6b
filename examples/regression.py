"""A regression tree finds a hidden tariff in noisy taxi fares, and gives it back as rules and SQL.

Run: python examples/regression.py [FOLDER for the pictures]
"""

import random
import sys
from pathlib import Path

import logictree as lt

TARIFF = """
attribute km: number from 0 to 30
attribute night: boolean
attribute payment: {card, cash}
target fare: number

if km <= 5 then 8.5
if 5 < km <= 15 and not night then 17
if 5 < km <= 15 and night then 23
if km > 15 and not night then 35
if km > 15 and night then 46
"""


def journeys(count, seed):
    """Fares off the tariff by noise of variance 4, so that no model can do better than that."""
    rows, chance = lt.sample(lt.parse_rules(TARIFF), count, seed), random.Random(seed)
    for row in rows:
        row["fare"] = round(row["fare"] + chance.gauss(0, 2), 2)
    return rows


def main(folder):
    training, test = journeys(400, seed=0), journeys(1000, seed=1)

    full = lt.learn(training, prune="none")
    print(f"Grown in full, the tree has {len(full.leaves)} leaves and repeats the noise:")
    print(lt.evaluate(full, test))

    tree = lt.learn(training)
    print("\nPruned, each leaf gives the mean of many fares:")
    print(lt.to_text(tree))
    print(lt.evaluate(tree, test))
    print("Importances:", {name: round(share, 3) for name, share in lt.importances(tree).items()})

    print(f"\nAs rules:\n{lt.to_rules(tree)}")
    print(f"As SQL:\n{lt.to_sql(tree)}")
    lt.draw(tree, folder / "fares.svg")
    lt.draw(lt.depth_curve(training, max_depth=10), folder / "fares-by-depth.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "."))
