"""Rules from branches of which some give no answer, as NULL does in SQL and null in DMN."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from logictree.model.condition import Condition
from logictree.model.formula import Compound, Formula, all_of, negation
from logictree.model.values import Outcome
from logictree.runtime.errors import LimitError

MAX_EXCLUSIONS = 250_000


class Branch(NamedTuple):
    formula: Formula
    outcome: Outcome | None
    """None where no answer is given, and no later branch is tried."""
    line: int | None = None
    comment: str = ""


def answering(branches: Iterable[Branch]) -> Iterator[Branch]:
    """The branches that give an answer, each kept off the rows of earlier ones that give none."""
    blocks: list[Formula] = []
    work = 0
    for branch in branches:
        if branch.outcome is None:
            blocks.append(branch.formula)
            continue
        if (work := work + len(blocks)) > MAX_EXCLUSIONS:
            raise LimitError(
                f"over {MAX_EXCLUSIONS:,} pairs of its branches have one that gives null before "
                "one that gives an answer, which is the limit. Give those a value."
            )
        outside = [negation(block) for block in blocks if may_hold(block, branch.formula)]
        yield branch._replace(formula=all_of([branch.formula, *outside]))


def split_default(branches: Iterable[Branch]) -> tuple[list[Branch], Branch | None]:
    """The branches before a closing one that is `TRUE` and has no line, and that one."""
    branches = list(branches)
    if branches and branches[-1].line is None and is_true(branches[-1].formula):
        return branches[:-1], branches[-1]
    return branches, None


def is_true(formula: Formula) -> bool:
    """Whether a formula is plainly always true."""
    return all(isinstance(part, Condition) and part.is_full for part in conjuncts(formula))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    is_and = isinstance(formula, Compound) and formula.connective == "and"
    return formula.operands if isinstance(formula, Compound) and is_and else (formula,)


def may_hold(*formulas: Formula) -> bool:
    """False if the conditions that some formulas require plainly exclude each other."""
    return not any(
        part.is_empty
        if isinstance(part, Condition)
        else part.connective == "or" and not part.operands
        for part in conjuncts(all_of(formulas))
    )
