"""Rows that refute a claim about an ensemble, its monotonicity or its independence."""

from collections.abc import Iterable
from itertools import pairwise

from logictree.audit.ensembles.goals import Goal, differing, falling, giving
from logictree.audit.ensembles.search import first_row
from logictree.audit.ensembles.sums import Sums, grid_of, predicted, row_points, side_of
from logictree.logic.trees import tree_of
from logictree.model.condition import Condition, anything, set_bits
from logictree.model.ensemble import USE_A_PART, Ensemble
from logictree.model.formula import Formula, conditions_in
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.tree import Region, regions
from logictree.model.values import Outcome, Row
from logictree.runtime.budget import Budget
from logictree.runtime.errors import LimitError


def row_where(model: Ensemble, formula: Formula, budget: Budget) -> tuple[Row, Outcome] | None:
    """A row on which a formula holds, with its outcome. The formula may test the target."""
    target, tests = model.schema.target, list(conditions_in(formula))
    require_columns(tests)
    grid = grid_of(model, [test for test in tests if test.attribute.name != target.name])
    sums = Sums(grid, budget, side_of(model, grid, budget))
    questions = []
    for region in regions_where([*model.schema.attributes, target], formula, budget):
        inputs = (test for name, test in region.items() if name != target.name)
        goals = giving(model, region.get(target.name, anything(target)))
        questions.append((sums, grid.cube_of(inputs), goals))
    if (found := first_row(questions)) is None:
        return None
    row = grid.example(grid.cube_at(found))
    return row, predicted(model, row)


def regions_where(attributes: list[Attribute], formula: Formula, budget: Budget) -> list[Region]:
    """Regions that share no row, and together have just the rows on which a formula holds."""
    truth = Attribute(unused_name("holds", (each.name for each in attributes)), "boolean")
    rules = RuleSet(Schema(tuple(attributes), truth), (Rule(formula, True),), False)
    tree = tree_of(rules, seconds=budget.seconds_left)
    return [region for node, region in regions(tree) if tree.nodes[node].get("outcome")]


def require_columns(tests: Iterable[Condition]) -> None:
    """Refuse a computed attribute, which the search would take to be free of its operands."""
    for attribute in (test.attribute for test in tests if test.attribute.expression is not None):
        raise LimitError(
            f"A proof about a sum of trees cannot compute {attribute.text} from its columns.",
            USE_A_PART,
        )


def fall(
    model: Ensemble, name: str, sign: int, positive: int | None, budget: Budget
) -> tuple[tuple[Row, Row], tuple[float, float]] | None:
    """Two rows, the lower in an attribute first, between which a score moves against `sign`.

    The score is the prediction, or the probability of the class at the index `positive`.
    """
    goals = falling(model, None if positive is None else model.schema.classes[positive])
    if (rows := _neighbours_meeting(model, name, goals, budget, sign)) is None:
        return None

    def score(row: Row) -> float:
        totals = model.totals(row_points(model, row), 1)
        if positive is None:
            return float(model.outcomes_of(totals)[0])
        return float(model.probabilities_of(totals)[0, positive])

    return rows, (score(rows[0]), score(rows[1]))


def dependence(
    model: Ensemble, name: str, budget: Budget
) -> tuple[tuple[Row, Row], tuple[Outcome, Outcome]] | None:
    """Two rows that differ in just one attribute, and in their outcomes."""
    rows = _neighbours_meeting(model, name, differing(model, model), budget)
    return rows and (rows, (predicted(model, rows[0]), predicted(model, rows[1])))


def _neighbours_meeting(
    model: Ensemble, name: str, goals: list[Goal], budget: Budget, sign: int = 0
) -> tuple[Row, Row] | None:
    """Two rows in neighbouring cells of an attribute that meet a goal as its two sides.

    A change between any two cells shows between some two neighbours. With a `sign`, *missing* and
    "any other" are left out, as they have no place in an order; -1 puts the higher row first.
    """
    if name not in model.tested:
        return None
    grid = grid_of(model)
    side, place = side_of(model, grid, budget), grid.place[name]
    cells = list(set_bits(grid.fields[place]))
    if sign:
        attribute = model.schema[name]
        cells = cells[: len(cells) - attribute.nullable - attribute.open]

    def question(pair: tuple[int, int]) -> tuple[Sums, int, list[Goal]]:
        sides = (side._replace(fixed={place: bit}) for bit in (pair[::-1] if sign < 0 else pair))
        cube = grid.replaced(grid.everything, place, 1 << pair[0])
        return Sums(grid, budget, *sides), cube, goals

    if (found := first_row(map(question, pairwise(cells)))) is None:
        return None
    low = grid.cube_at(found)
    high = grid.replaced(low, place, (low & grid.fields[place]) << 1)
    return grid.example(low), grid.example(high)
