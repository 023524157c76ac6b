"""Trees from rules, and rules from trees."""

from collections.abc import Sequence
from typing import Unpack

from logictree.api.reading import Data, ReadOptions, read_labelled
from logictree.logic.coverage import with_coverage
from logictree.logic.minimise import DEFAULT_TIME_LIMIT, minimal_rules
from logictree.logic.paths import path_rules
from logictree.logic.trees import DEFAULT_MAX_NODES, checked_order, ordered_tree, tree_of
from logictree.model.errors import (
    OptionError,
    checked_seconds,
    require_choice,
    require_flag,
    require_number,
)
from logictree.model.limits import MAX_NODES
from logictree.model.prediction import tested_attributes
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree, require_model


def to_tree(
    model: Model, *, max_nodes: int = DEFAULT_MAX_NODES, order: Sequence[str] | None = None
) -> Tree:
    """A small tree that decides as a formula or a rule set does, with no needless test.

    >>> import logictree as lt
    >>> lt.to_tree(lt.parse_rules("member and bill > 40 or member and bill <= 40"))
    <Tree for outcome: 2 leaves, depth 1>

    Rules with a gap or a conflict are refused with an example row, and so are rules that need
    more than `max_nodes` nodes. The attributes named in `order` are tested in that order, and the
    rest follow as the model first uses them. Without `order`, a tree is returned as it is.
    """
    _require_max_nodes(max_nodes)
    if names := checked_order(order, require_model(model).schema):
        return ordered_tree(model, names, int(max_nodes))
    return tree_of(model, int(max_nodes))


def to_rules(
    model: Model,
    form: str = "minimal",
    use_else: bool | None = None,
    *,
    data: Data | None = None,
    target: str | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_nodes: int = DEFAULT_MAX_NODES,
    **reading: Unpack[ReadOptions],
) -> RuleSet:
    """Rules that decide as the model does on every row: one DNF for each outcome.

    >>> import logictree as lt
    >>> rules = lt.to_rules(lt.parse("member and bill > 40 or not member and bill > 40 or guest"))
    >>> rules.rules, rules.otherwise, rules.proven
    ((<Rule if bill <= 40 and not guest then false>,), True, True)

    Args:
        form: "minimal" for the fewest rules and then the fewest conditions, or "paths" for one
            rule for each leaf. `.proven` says whether no rules can be shorter.
        use_else: Whether the outcome with the longest rules becomes the `else`. Unless told,
            minimal rules have one and path rules do not.
        data: Labelled rows. Each rule gets a comment with its coverage and its precision.
        target: The column of `data` that holds the answers, if not the model's target.
        time_limit: The most seconds to spend on searching for shorter rules.
        max_nodes: The largest tree to build from a rule set, for "paths".
    """
    model = require_model(model)
    require_choice("form", form, ["minimal", "paths"])
    time_limit = checked_seconds(time_limit)
    _require_max_nodes(max_nodes)
    use_else = form == "minimal" if use_else is None else use_else
    require_flag("use_else", use_else)
    examples = None
    if data is not None:
        attributes = tested_attributes(model)
        examples = read_labelled(attributes, model.schema.target, data, target, **reading)
    elif unused := [*reading, *["target"] * (target is not None)]:
        raise OptionError(f"{unused[0]} is not an option here, or not without data (--data).")
    if form == "paths":
        rules = path_rules(tree_of(model, int(max_nodes)), bool(use_else))
    else:
        rules = minimal_rules(model, bool(use_else), time_limit)
    return rules if examples is None else with_coverage(rules, examples, sort=form == "minimal")


def _require_max_nodes(max_nodes: int) -> None:
    require_number("max_nodes", max_nodes, least=1, whole=True)
    if max_nodes > MAX_NODES:
        raise OptionError(f"max_nodes can be at most {MAX_NODES:,}, not {max_nodes:,}.")
