"""The restaurant problem from start to finish: gains, tree, rules, true error, learning curve.

The problem is from Russell and Norvig, Artificial Intelligence: A Modern Approach.

Run: python examples/restaurant.py [FOLDER for the pictures]
"""

import sys
from pathlib import Path

import logictree as lt

TABLE = Path(__file__).with_name("restaurant.csv")
TRUE_DECISION = Path(__file__).with_name("restaurant.rules")


def main(folder):
    print("Which attribute to test first?")
    for name, gain in lt.gains(TABLE).items():
        print(f"  Gain({name}) = {float(gain):.3f} bits")

    tree = lt.learn(TABLE)
    print("\nThe tree from 12 examples:")
    print(lt.to_text(tree))
    lt.draw(tree, folder / "restaurant.svg")

    rules = lt.to_rules(tree)
    print(f"\nThe same decision as rules:\n{rules}")
    print("Parsed back, they are equivalent:", lt.equivalent(tree, lt.parse(str(rules))))

    truth = lt.load(TRUE_DECISION)
    print("\nError on the examples:", lt.evaluate(tree, TABLE).error)
    print("Share of all inputs on which the tree is wrong:", lt.diff(tree, truth).share)
    print("An estimate of that share, from 1,000 new examples:")
    print(lt.evaluate(tree, lt.sample(truth, 1000, seed=1)))

    curve = lt.learning_curve(lt.sample(truth, 100), sizes=[1, 2, 5, 10, 20, 40, 60, 80, 90])
    print(f"\nMore examples give a better tree:\n{curve}")
    lt.draw(curve, folder / "learning-curve.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "."))
