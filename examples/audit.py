"""Audit a learned decision: learn, export, edit by hand, check, diff, verify, explain.

It exits 1 if the edited rules fail a check or a claim, so it can serve as a step in CI.

Run: python examples/audit.py [FOLDER for the exported rules]
"""

import sys
from pathlib import Path

import logictree as lt

TABLE = Path(__file__).with_name("loans.csv")
EDITED = Path(__file__).with_name("loans.rules")
CLAIMS = [
    "age < 18 implies decision = reject",
    "age >= 18 and guarantor = yes implies decision = accept",
]


def main(folder: Path) -> bool:
    # The edited rules fill blanks, so this tree does too. If not, each blank would be a difference.
    learned = lt.learn(TABLE, unknown="default")
    lt.save(lt.to_rules(learned), folder / "learned.rules")
    assert lt.equivalent(learned, lt.load(folder / "learned.rules"))
    print("The table has no minors, so the learned tree was never told about them:")
    print(lt.verify(learned, CLAIMS[0]))

    edited = lt.load(EDITED)
    report = lt.check(edited)
    print(f"\nThe edited rules:\n{report}")
    print(f"\nWhat the edits change:\n{lt.diff(learned, edited, TABLE)}\n")
    verdicts = [lt.verify(edited, claim) for claim in CLAIMS]
    print(*verdicts, sep="\n")

    applicant = {"age": 30, "income": 36000, "guarantor": "no"}
    print(f"\nFor {applicant}:\n{lt.explain(edited, applicant, keep=['age', 'guarantor'])}")
    return report.ok and all(verdict.ok for verdict in verdicts)


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1] if sys.argv[1:] else ".")) else 1)
