"""Whether two models agree, and where they do not."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeGuard

from logictree.audit.diff.align import Alignment, align_models
from logictree.audit.diff.differences import Diff
from logictree.audit.diff.edits import Edit, deciding_edits
from logictree.audit.diff.impact import Impact
from logictree.audit.diff.probability_change import largest_change
from logictree.audit.diff.provisos import blank_advice, outcome_advice, word_marker_provisos
from logictree.audit.diff.regions import RegionSearch, comparison_of
from logictree.audit.diff.share import differing_share
from logictree.audit.restating import answered_leaves
from logictree.logic.core.comparison import Comparison
from logictree.logic.core.compiled import Answers
from logictree.model.columns import Table
from logictree.model.ensemble import Ensemble
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree
from logictree.runtime.budget import STEP_SHARE, TIME_LIMIT, Budget
from logictree.runtime.errors import LimitError, LogicTreeError, note
from logictree.runtime.phrases import Option, Phrase

MAX_REGIONS = 200


def comparing(time_limit: float) -> Budget:
    """The budget of one comparison."""
    return Budget(time_limit, task="Comparing the models")


def are_equivalent(
    first: Model,
    second: Model,
    budget: Budget,
    keep_case: bool = False,
    unstated_blanks: Collection[str] = (),
) -> bool:
    """Whether two models give the same answer, or none, on every row that is compared."""
    alignment = align_models(first, second, keep_case=keep_case, unstated_blanks=unstated_blanks)
    if _has_ensemble(alignment):
        return not diff_models(alignment, None, 1, budget)
    search = RegionSearch(alignment, None, budget)
    return search.comparison.agree() and not any(search.lost_markers())


def changed_leaves(
    tree: Tree,
    other: Model,
    keep_case: bool = False,
    unstated_blanks: Sequence[str] = (),
    time_limit: float = TIME_LIMIT,
) -> set[int]:
    """The leaves of a tree that hold some row on which the other model answers otherwise."""
    alignment = align_models(tree, other, keep_case=keep_case, unstated_blanks=unstated_blanks)
    comparison = comparison_of(alignment, Answers(), comparing(time_limit))
    own, theirs = comparison.first, comparison.second
    leaves = range(len(tree)) if isinstance(alignment.first.model, Tree) else answered_leaves(tree)
    changed = set()
    for at, (cube, rest, answer, _, source) in enumerate(own.model.terms):
        also = [own.matches(at)] if rest else []
        if alignment.left_out is not None:
            also.append(-comparison.circuit.formula(alignment.left_out))
        if source >= 0 and theirs.find(cube, ~(1 << answer), also) is not None:
            changed.add(leaves[source])
    return changed


def diff_models(
    alignment: Alignment, table: Table | None, max_regions: int, budget: Budget
) -> Diff:
    """Where two aligned models differ, and what that does to a table's rows."""
    provisos = list(alignment.provisos)
    if _has_ensemble(alignment):
        from logictree.audit.diff.of_ensembles import diff_ensembles

        found = replace(diff_ensembles(alignment, budget), listed=False)
        impact = None if table is None else Impact(alignment, table, Answers(), None)
        provisos += word_marker_provisos(alignment.columns.values())
    else:
        search = RegionSearch(alignment, table, budget)
        found, impact = _diff_by_regions(alignment, search, max_regions, budget), search.impact
    models = alignment.first.model, alignment.second.model
    advice = [outcome_advice(models[0].schema.target, models[1].schema.target)]
    advice += blank_advice(alignment.columns.values())
    return replace(
        found,
        rows=impact.rows if impact else None,
        moves=impact.moves if impact else [],
        provisos=tuple(provisos),
        _advice=[line for line in advice if line and found.regions],
    )


def _has_ensemble(alignment: Alignment) -> bool:
    return any(isinstance(view.model, Ensemble) for view in (alignment.first, alignment.second))


def _diff_by_regions(alignment: Alignment, search: RegionSearch, most: int, budget: Budget) -> Diff:
    comparison, (regions, complete, by_name) = search.comparison, search.regions(most)
    regions.sort(key=lambda each: (-(each.rows or 0), None in (each.before, each.after)))
    share = _share_of_inputs(
        comparison, alignment.shown, complete and not (by_name and regions), budget
    )
    regions += search.lost_markers()
    models = alignment.first.model, alignment.second.model
    chances = None if regions else largest_change(*models, comparison, alignment.shown)
    opens_with_regions = by_name and search.scores.has_moved_bound
    return Diff(regions, complete, share, probabilities=chances, _regions_first=opens_with_regions)


def _share_of_inputs(
    comparison: Comparison, columns: Sequence[str], listed: bool, budget: Budget
) -> Fraction | LimitError | None:
    """The share of all inputs that differ; None if they have no end, or the limit that was met."""
    space = comparison.space
    if any(space.domains[space.place[name]].size() is None for name in columns):
        return None
    share = budget.share(STEP_SHARE, "Counting the inputs on which they differ")
    try:
        return differing_share(comparison, listed, share)
    except LimitError as error:
        return error.with_traceback(None)


def edits_between(old: Model, new: Model, keep_case: bool, budget: Budget) -> list[Edit]:
    """The edited lines that make two rule files differ; none for any other models."""
    if not (_is_rule_file(old) and _is_rule_file(new)):
        return []
    from logictree.language.parser import SECONDS_A_CHARACTER, parse_again

    def agrees(text: str, aim: RuleSet) -> bool:
        budget.require(len(text) * SECONDS_A_CHARACTER)
        try:
            return are_equivalent(parse_again(text), aim, budget, keep_case)
        except LimitError:
            raise
        except LogicTreeError:  # Some edits need each other, as a name needs its `let`.
            return False

    try:
        return deciding_edits(old, new, agrees)
    except LimitError:
        remedy = Phrase("Raise {}.", Option("time_limit"))
        note("The edits that make the difference were not found in time.", remedy)
        return []


def _is_rule_file(model: Model) -> TypeGuard[RuleSet]:
    """Whether a model was read from rule text with lines to point at."""
    origin = model.origin if isinstance(model, RuleSet) else None
    return origin is not None and "\n" in (origin.text or "").strip()
