"""Gaps, conflicts and dead rules, found without building a tree."""

from itertools import islice

from logictree.audit.check.dead_rules import DeadRules
from logictree.audit.check.findings import CheckReport, Conflict, Gap
from logictree.audit.check.notes import likely_slips, unused_outcomes
from logictree.audit.restating import needed_columns
from logictree.logic.core.compiled import Answers, compile_model, space_of
from logictree.logic.core.soundness import Checker
from logictree.logic.core.tiers import REFUSED
from logictree.model.tree import Model, Tree, node_labels
from logictree.runtime.budget import STEP_SHARE, Budget, OutOfBudgetError
from logictree.runtime.errors import LimitError

MAX_FINDINGS = 200


def check_model(model: Model, max_findings: int, budget: Budget) -> CheckReport:
    """Every dead rule, and up to `max_findings` each of gaps and conflicts.

    If time runs out, the report has what was found by then. With nothing, that is an error.
    """
    if isinstance(model, Tree):
        gaps = _leaves_with_no_answer(model, max_findings + 1)
        complete = len(gaps) <= max_findings
        return CheckReport(gaps[:max_findings], [], [], complete, unused_outcomes(model))
    checker, shown = Checker(model, budget), needed_columns(model)
    space, (cubes, complete) = checker.space, checker.gaps(max_findings)
    gaps = [Gap(space.conditions(cube), space.example(cube), shown) for cube in cubes]
    conflicts, search = list[Conflict](), DeadRules(model, checker.decider)
    try:
        for rules, cube in islice(checker.conflicts(), max_findings + 1):
            conflicts.append(Conflict(rules, space.example(cube), shown))
        search.run()
    except OutOfBudgetError as error:
        if not (gaps or conflicts or search.found):
            cause = error.cause
            if (checked := len(model.rules) - search.unchecked) > 1:
                cause += (
                    f" There are no gaps or conflicts, and the last {checked:,} rules are alive."
                )
            raise LimitError(cause, error.remedy) from None
    complete &= len(conflicts) <= max_findings and not search.unchecked
    dead = [search.found[place] for place in sorted(search.found)]
    notes = likely_slips(model, {each.rule for each in dead}, budget.share(STEP_SHARE))
    notes += unused_outcomes(model)
    return CheckReport(gaps, conflicts[:max_findings], dead, complete, notes, search.unchecked)


def _leaves_with_no_answer(tree: Tree, most: int) -> list[Gap]:
    outcomes = node_labels(tree, "outcome")
    if all(outcomes[leaf] is not None for leaf in tree.leaves):
        return []
    space, shown = space_of(tree, [each.name for each in tree.schema.columns]), needed_columns(tree)
    leaves = compile_model(tree, space, Answers()).terms
    cubes = (
        leaf.cube for leaf in leaves if leaf.answer == REFUSED and space.is_possible(leaf.cube)
    )
    return [Gap(space.conditions(cube), space.example(cube), shown) for cube in islice(cubes, most)]
