"""Trees that are provably the most accurate, or the smallest."""

from typing import Unpack

from logictree.api.reading import Data, ReadOptions, read_examples
from logictree.learning.weighting import require_unweighted
from logictree.logic.trees.best import GRACE_SECONDS, BestTree
from logictree.model.columns import CategoryColumn, Examples
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree
from logictree.model.values import name_text, number_text
from logictree.runtime.budget import CACHE_BYTES, Budget
from logictree.runtime.errors import (
    DataError,
    OptionError,
    checked_seconds,
    counted,
    note,
    require_choice,
    require_number,
)
from logictree.runtime.phrases import Option, Phrase


def optimal_tree(
    data: Data,
    target: str | None = None,
    *,
    max_depth: int,
    max_leaves: int | None = None,
    unknown: str = "error",
    time_limit: float = 60,
    **reading: Unpack[ReadOptions],
) -> BestTree:
    """The tree of two-way splits that gets the fewest rows wrong, within a depth.

    Of equally accurate trees it is the one with the fewest leaves. After `time_limit` seconds, or
    on Ctrl-C, it is the best so far, and `.proven` is false. `unknown` is as in `learn`.

    >>> xor = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "odd": ["no", "yes", "yes", "no"]}
    >>> optimal_tree(xor, max_depth=2)
    <BestTree 0 errors, 4 leaves, depth 2: proven best>
    >>> optimal_tree(xor, max_depth=2, max_leaves=3).errors
    1
    """
    require_number("max_depth", max_depth, least=0, whole=True)
    if max_leaves is not None:
        require_number("max_leaves", max_leaves, least=1, whole=True)
        max_leaves = int(max_leaves)
    budget = Budget(checked_seconds(time_limit))
    from logictree.learning.optimal.deepening import fewest_errors

    examples = _read_classes(data, target, reading)
    best = fewest_errors(examples, int(max_depth), max_leaves, unknown, budget)
    _note_if_unproven(best, budget, time_limit)
    return best


def smallest_tree(
    data_or_model: Data | Model,
    target: str | None = None,
    *,
    splits: str = "multiway",
    unknown: str = "error",
    time_limit: float = 60,
    **reading: Unpack[ReadOptions],
) -> BestTree:
    """The tree with the fewest leaves that fits a table, or that decides as a model does.

    `splits` is "multiway", a branch for each category, or "binary", two groups of them. After
    `time_limit` seconds, or on Ctrl-C, the tree is the best so far, and `.proven` is false. If no
    tree that fits is known by then, it is a LimitError. For a table, `unknown` is as in `learn`.

    >>> import logictree as lt
    >>> smallest_tree(lt.parse_rules("(s and a) or (not s and b) or (a and b)"))
    <BestTree 0 errors, 4 leaves, depth 2: proven best>
    """
    require_choice("splits", splits, ["multiway", "binary"])
    budget = Budget(checked_seconds(time_limit))
    if isinstance(data_or_model, Tree | RuleSet):
        given = list(reading)
        if target is not None:
            given.append("target")
        if unknown != "error":
            given.append("unknown")
        if given:
            raise OptionError(
                Phrase("{} applies to a table, but this is a model.", Option(given[0]))
            )
        best = _smallest_of_model(data_or_model, splits, budget)
    else:
        from logictree.learning.optimal.deepening import fewest_leaves

        best = fewest_leaves(_read_classes(data_or_model, target, reading), splits, unknown, budget)
        if best.errors:
            note(
                "Rows with the same inputs have different classes, so every tree gets at least "
                f"{counted(best.errors, 'row')} wrong."
            )
    _note_if_unproven(best, budget, time_limit)
    return best


def _smallest_of_model(model: Model, splits: str, budget: Budget) -> BestTree:
    from logictree.logic.trees import tree_of
    from logictree.logic.trees.smallest import smallest_equivalent

    start = tree_of(model, seconds=budget.seconds_left + GRACE_SECONDS)
    best = smallest_equivalent(start, splits, budget)
    if len(best.tree.leaves) > len(start.leaves):
        note(
            f"With a branch for each category the tree has {len(best.tree.leaves):,} leaves.",
            Phrase(
                "{} groups categories, and needs at most {:,}.",
                Option("splits", "binary"),
                len(start.leaves),
            ),
        )
    return best


def _read_classes(data: Data, target: str | None, reading: ReadOptions) -> Examples:
    examples = read_examples(data, target, **reading)
    require_unweighted(examples, "the search")
    if not isinstance(examples.target, CategoryColumn):
        name = name_text(examples.target.name)
        raise DataError(
            f"The search counts wrong classes, but the target {name} is a quantity.",
            Phrase(
                "If each of its numbers is a class, say so with {}.",
                Option("categorical", [examples.target.name]),
            ),
        )
    return examples


def _note_if_unproven(best: BestTree, budget: Budget, time_limit: float) -> None:
    """Say why the search stopped short, if the tree is not proven best."""
    if best.proven:
        return
    from logictree.learning.optimal.deepening import MAX_GROUPED_VALUES

    causes = {
        "time": f"reached its time limit of {number_text(time_limit)} s",
        "memory": f"reached its memory limit of {CACHE_BYTES >> 20} MB",
        "interrupt": "was interrupted",
        None: f"does not try every grouping of more than {MAX_GROUPED_VALUES} categories",
    }
    if best.tree.schema.computed:
        causes[None] = "does not use how computed attributes depend on their columns"
    remedy = Phrase("Raise {}.", Option("time_limit")) if budget.stopped_by == "time" else ""
    note(f"The search {causes[budget.stopped_by]}, so a better tree may exist.", remedy)
