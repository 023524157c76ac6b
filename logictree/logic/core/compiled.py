"""A tree or a rule set as one kind of thing: terms in tiers, each a cube with an answer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from math import prod
from typing import NamedTuple

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.covering import CubeSearch, NeedsSolverError
from logictree.logic.core.index import CubeIndex
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED, Precedence, Tiers
from logictree.model.condition import Condition, anything, set_bits
from logictree.model.ensemble import Ensemble
from logictree.model.formula import Compound, Formula, conditions_in
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Region, Tree, branches, edges_in, node_labels, regions
from logictree.model.values import Outcome, Value, value_key
from logictree.runtime.budget import Budget
from logictree.runtime.errors import LimitError

# Terms times cells. The cubes and their index take about half a byte for each.
MAX_SIZE = 2_000_000_000
MAX_UNINDEXED = 10_000_000_000
FEW_TERMS = 150
"""So few are quick to reason about, whether or not they are a partition."""
_GAPS_TO_A_TERM = 4


class Answers:
    """Numbers for outcomes, so that a set of answers is a bit mask."""

    def __init__(self, model: Model | None = None) -> None:
        """A model's own outcomes are numbered in their natural order."""
        self.outcomes: list[Outcome | None] = [None]
        self._numbers: dict[tuple[int, Value], int] = {}
        if model is not None:
            given = {value_key(each): each for each in outcomes_of(model) if each is not None}
            schema = model.schema
            for outcome in sorted(given.values(), key=lambda at: schema.target.point_of(at) or 0):
                self.number(schema.outcome(outcome))

    def number(self, outcome: Outcome | None) -> int:
        if outcome is None:
            return REFUSED
        number = self._numbers.setdefault(value_key(outcome), len(self.outcomes))
        if number == len(self.outcomes):
            self.outcomes.append(outcome)
        return number

    def outcome(self, answer: int) -> Outcome:
        """The outcome of an answer other than REFUSED."""
        found = self.outcomes[answer]
        assert found is not None
        return found


class Term(NamedTuple):
    """Matches the rows of `cube` on which all of `rest` holds. Without a rest it is *plain*."""

    cube: int
    rest: tuple[Formula, ...]
    answer: int
    tier: int = 0
    source: int = -1
    """The leaf or the position of the rule, if it comes from one."""


class Compiled(Precedence):
    """Terms in the order of their tiers. A set of them is a bit mask.

    They are a *partition* if they are plain and each row is in just one, as a tree's leaves are.
    """

    def __init__(
        self, space: Space, terms: Sequence[Term], otherwise: int, *, is_partition: bool = False
    ) -> None:
        self.space, self.terms, self.otherwise = space, terms, otherwise
        self.is_partition = is_partition
        super().__init__([term.tier for term in terms], [term.answer for term in terms])
        self.plain = self.everything ^ sum(1 << at for at, term in enumerate(terms) if term.rest)

    @cached_property
    def index(self) -> CubeIndex:
        _require_room(len(self.terms), self.space, MAX_SIZE)
        return CubeIndex(self.space, [term.cube for term in self.terms])

    def meeting(self, cube: int) -> int:
        """The terms whose cubes share a row with a cube."""
        return self.everything if cube == self.space.everything else self.index.meeting(cube)

    def first(self, members: int) -> Term:
        return self.terms[next(set_bits(members))]

    def as_partition(self, budget: Budget) -> "Compiled | None":
        """The same decision as a partition, if many terms are disjoint and leave few cubes over."""
        if self.is_partition:
            return self
        if self.plain != self.everything or len(self.terms) <= FEW_TERMS or self.space.links:
            return None
        space, whole = self.space, prod(self.space.sizes)
        terms, left = [term._replace(tier=0) for term in self.terms], whole
        for number, term in enumerate(terms):
            budget.check()
            if self.meeting(term.cube) != 1 << number:
                return None
            literals = space.literals(term.cube)
            cells = prod(literal.bit_count() for _, literal in literals)
            left -= whole // prod(space.sizes[place] for place, _ in literals) * cells
        if not left:
            partition = Compiled(space, terms, REFUSED, is_partition=True)
            partition.index = self.index
            return partition
        with suppress(NeedsSolverError):
            most = _GAPS_TO_A_TERM * len(terms)
            search = CubeSearch(self.index, budget, 2 * most)
            gaps = [*islice(search.parts(space.everything, self.everything), most)]
            if len(gaps) < most:
                terms += [Term(gap, (), self.otherwise) for gap in gaps]
                return Compiled(space, terms, REFUSED, is_partition=True)
        return None


def conditions_of(model: Model) -> Iterator[Condition]:
    """Every condition that the model tests."""
    if isinstance(model, Ensemble):
        return iter(model.tests)
    if isinstance(model, Tree):
        return (test for _, test in edges_in(model))
    formulas = [rule.formula for rule in model.rules]
    if model.dont_care is not None:
        formulas.append(model.dont_care)
    return conditions_in(*formulas)


def space_of(model: Model, first: Iterable[str] = (), also: Iterable[Condition] = ()) -> Space:
    """The cells of the attributes named `first`, and then of the others as the model tests them.

    The conditions in `also` count as the model's.
    """
    tests = [*conditions_of(model), *also]
    attributes = {name: model.schema[name] for name in first}
    for test in tests:
        attributes.setdefault(test.attribute.name, test.attribute)
    return Space(map(anything, attributes.values()), tests)


def compile_model(
    model: Model,
    space: Space,
    answers: Answers,
    accepted: Region | None = None,
    *,
    whole_rules: bool = False,
) -> Compiled:
    """A term for each leaf, or for each side of each rule's `or` unless `whole_rules`.

    Terms with an empty cube are left out. The model refuses every row outside `accepted`.
    """
    _require_room(
        len(model.leaves if isinstance(model, Tree) else model.rules), space, MAX_UNINDEXED
    )
    inside, terms = space.everything, []
    for place, literal in map(space.literal, (accepted or {}).values()):
        if outside := space.fields[place] ^ literal:
            terms.append(Term(space.narrowed(inside, place, outside), (), REFUSED, -1))
            inside ^= outside
    if isinstance(model, Tree):
        terms += _leaf_terms(model, space, answers, inside)
        return Compiled(space, terms, REFUSED, is_partition=True)
    for position, rule in enumerate(model.rules):
        answer = answers.number(rule.outcome)
        for cube, rest in conjunctions(rule.formula, space, whole=whole_rules):
            terms.append(Term(cube, rest, answer, rule.tier, position))
    return Compiled(space, terms, answers.number(model.otherwise))


def conjunctions(
    formula: Formula, space: Space, *, whole: bool = False
) -> Iterator[tuple[int, tuple[Formula, ...]]]:
    """The cube and the rest of each side of a formula's `or`, or of the `whole` formula."""
    for side in [formula] if whole else _operands(formula, "or"):
        parts = _operands(side, "and")
        tests = [part for part in parts if not isinstance(part, Compound)]
        if (cube := _passing(space, space.everything, tests)) is not None:
            yield cube, tuple(part for part in parts if isinstance(part, Compound))


def _require_room(count: int, space: Space, limit: int) -> None:
    if count * (cells := space.everything.bit_count()) > limit:
        raise LimitError(
            f"{count:,} leaves or rules over {cells:,} thresholds and categories are too "
            f"many for a proof; the limit on their product is {limit:,}."
        )


def compile_for_claim(tree: Tree, tests: list[Condition], answers: Answers) -> Compiled:
    """A tree that computes nothing, over its columns and target, in cells that fit a claim's tests.

    Of the leaves that those tests cannot tell apart, one stands for all, so a tree of any size
    takes few cells. The partition is then of just the rows in those leaves.
    """
    domains = [anything(each) for each in (*tree.schema.attributes, tree.schema.target)]
    coarse, outcomes = Space(domains, tests), node_labels(tree, "outcome")
    names, leaves = {test.attribute.name for test in tests}, set(tree.leaves)
    # For each answer and set of coarse cells, the shortest path among those with fewest blanks.
    best: dict[tuple[Outcome | None, type, int], tuple[tuple[int, int], Region]] = {}
    for node, region in regions(tree):
        if node not in leaves:
            continue
        cube = coarse.everything
        for name in names & region.keys():
            cube = coarse.replaced(cube, coarse.place[name], coarse.touched(region[name]))
        key = outcomes[node], type(outcomes[node]), cube  # The type tells 1 from true.
        if key in best and best[key][0] <= (0, len(region)):
            continue
        blanks = [test for test in region.values() if not test.has_values]
        cost = len(blanks), len(region)
        if all(test.missing for test in blanks) and (key not in best or cost < best[key][0]):
            best[key] = cost, region
    kept = [(answers.number(key[0]), path.values()) for key, (_, path) in best.items()]
    space = Space(domains, [*tests, *(test for _, path in kept for test in path)])
    _require_room(len(kept), space, MAX_UNINDEXED)
    terms = [
        Term(_passing(space, space.everything, path) or 0, (), answer) for answer, path in kept
    ]
    return Compiled(space, terms, REFUSED, is_partition=True)


def wire_rules(rule_set: RuleSet, circuit: Circuit, answers: Answers) -> Tiers:
    """Each rule as a node of a circuit, with its conditions in the order written."""
    rules = [
        (circuit.formula(rule.formula), rule.tier, answers.number(rule.outcome))
        for rule in rule_set.rules
    ]
    return Tiers(rules, answers.number(rule_set.otherwise))


def _leaf_terms(tree: Tree, space: Space, answers: Answers, root: int) -> Iterator[Term]:
    pending, outcomes = [(0, root)], node_labels(tree, "outcome")
    while pending:
        node, cube = pending.pop()
        ways = branches(tree, node)
        if not ways:
            yield Term(cube, (), answers.number(outcomes[node]), 0, node)
        for child, test in reversed(ways):
            if (part := _passing(space, cube, [test])) is not None:
                pending.append((child, part))


def _passing(space: Space, cube: int, tests: Iterable[Condition]) -> int | None:
    for place, literal in map(space.literal, tests):
        if not cube & literal:
            return None
        cube ^= cube & (space.fields[place] ^ literal)
    return cube


def _operands(formula: Formula, connective: str) -> Sequence[Formula]:
    if isinstance(formula, Compound) and formula.connective == connective:
        return formula.operands
    return [formula]


def outcomes_of(model: Model) -> list[Outcome | None]:
    """The outcome of each node, or of each rule and the `else`; None where there is none."""
    if isinstance(model, Tree):
        return node_labels(model, "outcome")
    return [*(rule.outcome for rule in model.rules), model.otherwise]
