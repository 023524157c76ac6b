"""The shortest rules that decide as a model does: fewest terms, then fewest conditions.

Every outcome first gets a good cover. What is left of the budget goes on shortening the covers,
and on proving that none is shorter.
"""

from contextlib import suppress

from logictree.logic.core.compiled import Answers
from logictree.logic.core.tiers import REFUSED
from logictree.logic.minimise.budgets import DEFAULT_TIME_LIMIT as DEFAULT_TIME_LIMIT
from logictree.logic.minimise.budgets import Budgets
from logictree.logic.minimise.espresso import cost, first_cover, irredundant, refined
from logictree.logic.minimise.exact import BoundedCover, needs_more_terms, shortest_cover
from logictree.logic.minimise.on_set import OnSet
from logictree.logic.minimise.order import plainest
from logictree.logic.minimise.outcomes import is_out_of_reach, on_sets_of
from logictree.logic.trees.paths import Conjunction, path_rules, path_terms, rules_of
from logictree.model.formula import TRUE, Formula, all_of, negation
from logictree.model.limits import MAX_NODES
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree
from logictree.model.values import Outcome, value_key, value_text
from logictree.runtime.budget import OutOfBudgetError
from logictree.runtime.errors import LimitError, note
from logictree.runtime.phrases import Option, Phrase, Text

_FAILED_PROOFS = 2


def minimal_rules(
    model: Model,
    use_else: bool = True,
    time_limit: float = DEFAULT_TIME_LIMIT,
    first: Outcome | None = None,
    assume: Formula | None = None,
) -> RuleSet:
    """The shortest rules found that decide as the model does, those that cover most rows first.

    The rules of the outcome `first` precede the rest. With `use_else`, the other outcome whose
    rules would be longest is the `else`, unless that would fill a gap. There is one tier, unless
    rows that fail `assume` are don't-cares: covers may overlap there, so each outcome has a tier.
    """
    budgets = Budgets(model, time_limit)
    if isinstance(model, Tree) and (obstacle := budgets.obstacle(model)):
        note(Phrase("There is one rule for each leaf, since {}.", obstacle))
        return path_rules(model, use_else, first)
    with budgets.on_sets.shown():
        return _minimal_rules(model, use_else, first, _assumption(model, assume), budgets)


def _assumption(model: Model, assume: Formula | None) -> Formula | None:
    """The formula of the rows that matter: they meet `assume`, and are no don't-cares."""
    if isinstance(model, Tree) or model.dont_care is None:
        return assume
    return all_of([assume or TRUE, negation(model.dont_care)])


def _minimal_rules(
    model: Model, use_else: bool, first: Outcome | None, assume: Formula | None, budgets: Budgets
) -> RuleSet:
    """A minimised DNF for each outcome, but for the costliest if that may be the `else`."""
    answers = Answers(model)
    leading = answers.number(first)

    def can_be_else(some: list[int]) -> bool:
        return len(some) <= (1 if use_else else 0) and leading not in some

    on_sets, order = on_sets_of(model, answers, budgets.on_sets, can_be_else, assume)
    has_gap = on_sets.pop(REFUSED, None) is not None
    use_else = use_else and not has_gap
    without_dnf = [answer for answer, on_set in on_sets.items() if on_set.cubes is None]
    if not can_be_else(without_dnf):
        names = " and ".join(value_text(answers.outcome(answer)) for answer in without_dnf[:2])
        # One of them may be the `else`, so time helps if it can bring all the rest within reach.
        vast = [each for each in without_dnf[:2] if is_out_of_reach(model, answers, each)]
        else_helps = len(without_dnf) == 1 and leading not in without_dnf and not has_gap
        raise _too_long(f"DNF for {names}", budgets, not can_be_else(vast), else_helps)
    others = [answer for answer in on_sets if answer != leading]
    forced = others if can_be_else(others) else without_dnf
    known = {answer: each for answer, each in on_sets.items() if answer not in forced}
    found = _shortest_covers(
        known, budgets, else_candidates=others if use_else and not forced else []
    )
    costs = {answer: cost(on_sets[answer].space, each.cover) for answer, each in found.items()}
    otherwise, proven = REFUSED, True
    if use_else and others:
        otherwise = forced[0] if forced else max(sorted(others), key=costs.__getitem__)
        least = found.pop(otherwise, BoundedCover([])).lower_bound
        longest = max((costs[answer] for answer in found if answer != leading), default=(0, 0))
        proven = least >= longest or (
            bool(without_dnf) and needs_more_terms(on_sets[otherwise], longest[0], budgets.search())
        )
    proven &= all(each.lower_bound == costs[answer] for answer, each in found.items())
    proven &= all(each.lists_all_dont_cares for each in on_sets.values())
    cubes = [
        (cube, answer)
        for answer in sorted(found)
        for cube in plainest(on_sets[answer], found[answer].cover, budgets.needed)
    ]
    _note_if_cut_short(found.keys() & budgets.cut_short)
    cubes.sort(key=lambda rule: (rule[1] != leading, order.rank(rule[0])))
    terms = [(order.conditions(cube), answer) for cube, answer in cubes]
    return rules_of(model.schema, answers, terms, otherwise, proven, tiered=assume is not None)


class _OneAgainstRest(Answers):
    """Numbers one outcome ON, and all others and no answer OFF; if `negated`, the reverse."""

    ON, OFF = 1, 2

    def __init__(self, outcome: Outcome, negated: bool) -> None:
        super().__init__()
        self._key, self._negated = value_key(outcome), negated

    def number(self, outcome: Outcome | None) -> int:
        is_it = outcome is not None and value_key(outcome) == self._key
        return self.ON if is_it != self._negated else self.OFF


def outcome_dnf(
    model: Model, outcome: Outcome, time_limit: float = DEFAULT_TIME_LIMIT
) -> list[Conjunction]:
    """The terms of a shortest DNF for the rows that get one outcome."""
    return shortest_dnf(model, outcome, time_limit)[0]


def shortest_dnf(
    model: Model,
    outcome: Outcome,
    time_limit: float,
    *,
    negated: bool = False,
    assume: Formula | None = None,
) -> tuple[list[Conjunction], bool]:
    """The terms of a shortest DNF for one outcome, and whether it is proven the shortest.

    If `negated`, it is for the rows that get any other outcome, so its negation is a shortest CNF.
    The rows that fail `assume` are don't-cares.
    """
    budgets, answers = Budgets(model, time_limit), _OneAgainstRest(outcome, negated)
    answer = answers.ON
    if isinstance(model, Tree) and budgets.obstacle(model):
        return path_terms(model, answers).get(answer, []), False

    with budgets.on_sets.shown():
        on_sets, order = on_sets_of(
            model,
            answers,
            budgets.on_sets,
            lambda lacking: answer not in lacking,
            _assumption(model, assume),
        )
        if answer not in on_sets:
            return [], True
        on_set = on_sets[answer]
        if on_set.cubes is None:
            what = f"{'CNF' if negated else 'DNF'} for {value_text(outcome)}"
            raise _too_long(what, budgets, is_out_of_reach(model, answers, answer))
        found = _shortest_covers({answer: on_set}, budgets, else_candidates=[])[answer]
        cover = plainest(on_set, found.cover, budgets.needed)
        _note_if_cut_short(budgets.cut_short)
        terms = [order.conditions(cube) for cube in sorted(cover, key=order.rank)]
        return terms, on_set.lists_all_dont_cares and found.lower_bound == cost(on_set.space, cover)


def _shortest_covers(
    on_sets: dict[int, OnSet], budgets: Budgets, *, else_candidates: list[int]
) -> dict[int, BoundedCover]:
    """The shortest cover found for each outcome, easiest first.

    An outcome that may be the `else` is not minimised once it is proven to need the most terms.
    """
    covers: dict[int, list[int]] = {outcome: [] for outcome in on_sets}
    # The outcome with most cubes is the likeliest `else`, so it loses least if time runs out.
    for outcome in sorted(on_sets, key=lambda outcome: len(on_sets[outcome].cubes or ())):
        covers[outcome], is_prime = first_cover(on_sets[outcome], budgets.needed)
        if not is_prime:
            budgets.cut_short.add(outcome)
    search = budgets.search()
    found: dict[int, BoundedCover] = {}
    cubes_left, failures, longest = sum(map(len, covers.values())), 0, 0
    for outcome in sorted(covers, key=lambda outcome: len(covers[outcome])):
        on_set, cover = on_sets[outcome], covers[outcome]
        is_last, portion = len(cover) == cubes_left, len(cover) / cubes_left
        cubes_left -= len(cover)
        if len(cover) == 1 and not on_set.dont_cares:
            found[outcome] = BoundedCover(cover, cost(on_set.space, cover))
        elif search.is_spent:
            found[outcome] = BoundedCover(cover)
        elif (
            is_last
            and outcome in else_candidates
            and needs_more_terms(on_set, longest, search.share(0.1))
        ):
            found[outcome] = BoundedCover(cover, (longest + 1, 0))
        else:
            found[outcome] = BoundedCover(refined(on_set, cover, search.share(0.4 * portion)))
            if failures < _FAILED_PROOFS:
                share = search.share(1 if is_last else 0.6)
                best, bound = shortest_cover(on_set, found[outcome].cover, share)
                failures += (has_failed := bound < cost(on_set.space, best))
                with suppress(OutOfBudgetError):
                    if has_failed and best is not found[outcome].cover:
                        best = irredundant(on_set, best, budgets.needed)
                    found[outcome] = BoundedCover(best, bound)
        longest = max(longest, len(found[outcome].cover))
    return found


def _note_if_cut_short(answers: set[int]) -> None:
    if answers:
        note(
            "The rules are correct, but some may have needless conditions.",
            Phrase("A higher {} shortens them.", Option("time_limit")),
        )


def _too_long(what: str, budgets: Budgets, is_vast: bool, else_helps: bool = False) -> LimitError:
    """The error to raise for a DNF or a CNF that could not be found, with what would help."""
    remedy: Text
    if is_vast:
        cause = f": multiplied out, it is past the limit of {MAX_NODES:,} terms"
        remedy = "Keep the rules as they are written"
    else:
        cause = f" within the limit of {budgets.seconds:g} seconds' work"
        remedy = Phrase("Raise {}", Option("time_limit"))
    if else_helps:
        remedy += ", or let that outcome be the else"
    return LimitError(f"The {what} is too long to find{cause}.", remedy + ".")
