"""The shortest rules that decide as a model does: fewest terms, then fewest conditions.

Every outcome first gets a good cover. What is left of the budget goes on shortening the covers,
and on proving that none is shorter.
"""

from logictree.logic.core.budget import Budget
from logictree.logic.core.compiled import Answers
from logictree.logic.core.tiers import REFUSED
from logictree.logic.minimise.espresso import cost, first_cover, refined
from logictree.logic.minimise.exact import Found, needs_more_terms, shortest_cover
from logictree.logic.minimise.on_set import OnSet
from logictree.logic.minimise.order import plainest
from logictree.logic.minimise.outcomes import is_too_large, on_sets_of
from logictree.logic.paths import Conjunction, path_rules, path_terms, rules_of
from logictree.model.errors import LimitError, note
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree
from logictree.model.values import Outcome, value_text

DEFAULT_TIME_LIMIT = 10.0
# About half of what an ordinary machine does, so that the count ends the search, not the clock.
STEPS_PER_SECOND = 1_200_000
_FAILED_PROOFS = 2


class _Budgets:
    """A short time limit cuts the search short, but not the work that any answer needs."""

    def __init__(self, time_limit: float) -> None:
        ample = max(time_limit, DEFAULT_TIME_LIMIT)
        self._time_limit = time_limit
        self.on_sets = Budget(steps=ample * STEPS_PER_SECOND)
        self.needed = Budget(4 * ample, steps=3 * ample * STEPS_PER_SECOND)

    def search(self) -> Budget:
        """What the time limit leaves after the work so far."""
        steps = self._time_limit * STEPS_PER_SECOND - self.needed.spent
        return Budget(self._time_limit, steps=steps)


def minimal_rules(
    model: Model, use_else: bool = True, time_limit: float = DEFAULT_TIME_LIMIT
) -> RuleSet:
    """One tier of prime, irredundant conjunctions, those that cover most rows first.

    With `use_else`, the outcome whose rules would be longest is the `else`.
    """
    if isinstance(model, Tree) and is_too_large(model):
        note("The tree is too large to minimise, so there is one rule for each leaf.")
        return path_rules(model, use_else)
    budgets, answers = _Budgets(time_limit), Answers(model)
    on_sets, order = on_sets_of(model, answers, budgets.on_sets, lambda vast: len(vast) <= use_else)
    vast = [outcome for outcome, on_set in on_sets.items() if on_set.cubes is None]
    if len(vast) > use_else:
        raise _too_long(answers, vast, time_limit, else_would_help=len(vast) == 1)
    known = {outcome: each for outcome, each in on_sets.items() if outcome not in vast}
    found = _shortest_covers(known, budgets, spare_one=use_else and not vast)
    costs = {outcome: cost(on_sets[outcome].space, each.cover) for outcome, each in found.items()}
    otherwise, proven = REFUSED, True
    if use_else:
        otherwise = vast[0] if vast else max(sorted(costs), key=costs.__getitem__)
        least = found.pop(otherwise, Found([])).least
        longest = max((costs[outcome] for outcome in found), default=(0, 0))
        proven = least >= longest or (
            bool(vast) and needs_more_terms(on_sets[otherwise], longest[0], budgets.search())
        )
    proven &= all(each.least == costs[outcome] for outcome, each in found.items())
    cubes = [
        (cube, outcome)
        for outcome in sorted(found)
        for cube in plainest(on_sets[outcome], found[outcome].cover, budgets.needed)
    ]
    _note_if_cut_short(budgets.needed)
    cubes.sort(key=lambda rule: order.rank(rule[0]))
    terms = [(order.conditions(cube), outcome) for cube, outcome in cubes]
    return rules_of(model.schema, answers, terms, otherwise, proven)


def outcome_dnf(
    model: Model, outcome: Outcome, time_limit: float = DEFAULT_TIME_LIMIT
) -> list[Conjunction]:
    """The terms of a shortest DNF for the rows that get one outcome."""
    budgets, answers = _Budgets(time_limit), Answers(model)
    answer = answers.number(outcome)
    if isinstance(model, Tree) and is_too_large(model):
        return path_terms(model, answers).get(answer, [])
    on_sets, order = on_sets_of(
        model, answers, budgets.on_sets, lambda lacking: answer not in lacking
    )
    if answer not in on_sets:
        return []
    on_set = on_sets[answer]
    if on_set.cubes is None:
        raise _too_long(answers, [answer], time_limit, else_would_help=False)
    found = _shortest_covers({answer: on_set}, budgets, spare_one=False)
    cover = plainest(on_set, found[answer].cover, budgets.needed)
    _note_if_cut_short(budgets.needed)
    return [order.conditions(cube) for cube in sorted(cover, key=order.rank)]


def _shortest_covers(
    on_sets: dict[int, OnSet], budgets: _Budgets, *, spare_one: bool
) -> dict[int, Found]:
    """Each outcome's cover, easiest first. One that is surely the longest may be spared."""
    covers = {outcome: first_cover(each, budgets.needed) for outcome, each in on_sets.items()}
    search = budgets.search()
    found: dict[int, Found] = {}
    cubes_left, failures, longest = sum(map(len, covers.values())), 0, 0
    for outcome in sorted(covers, key=lambda outcome: len(covers[outcome])):
        on_set, cover = on_sets[outcome], covers[outcome]
        is_last, portion = len(cover) == cubes_left, len(cover) / cubes_left
        cubes_left -= len(cover)
        if len(cover) == 1:
            found[outcome] = Found(cover, cost(on_set.space, cover))
        elif is_last and spare_one and needs_more_terms(on_set, longest, search.share(0.1)):
            found[outcome] = Found(cover, (longest + 1, 0))
        else:
            found[outcome] = Found(refined(on_set, cover, search.share(0.4 * portion)))
            if failures < _FAILED_PROOFS:
                share = search.share(1 if is_last else 0.6)
                found[outcome] = shortest_cover(on_set.space, found[outcome].cover, share)
                failures += found[outcome].least < cost(on_set.space, found[outcome].cover)
        longest = max(longest, len(found[outcome].cover))
    return found


def _note_if_cut_short(needed: Budget) -> None:
    if needed.is_spent:
        note(
            "The rules are correct, but some may have needless conditions. "
            "A higher time_limit (--time-limit) shortens them."
        )


def _too_long(
    answers: Answers, vast: list[int], time_limit: float, *, else_would_help: bool
) -> LimitError:
    names = " and ".join(value_text(answers.outcome(answer)) for answer in vast[:2])
    seconds = max(time_limit, DEFAULT_TIME_LIMIT)
    return LimitError(
        f"The DNF for {names} is too long to find within the limit of {seconds:g} seconds' work. "
        "Raise time_limit (--time-limit)"
        + (", or let that outcome be the else." if else_would_help else ".")
    )
