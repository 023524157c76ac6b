"""Trees from rules, and rules from trees."""

from logictree.logic.minimise import DEFAULT_TIME_LIMIT, minimal_rules
from logictree.logic.paths import path_rules
from logictree.logic.to_tree import DEFAULT_MAX_NODES, tree_of
from logictree.model.errors import OptionError, require_choice, require_number
from logictree.model.limits import MAX_NODES
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree, require_model


def to_tree(model: Model, *, max_nodes: int = DEFAULT_MAX_NODES) -> Tree:
    """A small tree that decides as a formula or a rule set does, with no needless test."""
    _require_max_nodes(max_nodes)
    return tree_of(require_model(model), max_nodes)


def to_rules(
    model: Model,
    form: str = "minimal",
    use_else: bool = True,
    *,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> RuleSet:
    """Rules that decide as the model does."""
    require_choice("form", form, ["minimal", "paths"])
    if form == "paths":
        return path_rules(to_tree(model), use_else)
    return minimal_rules(require_model(model), use_else, time_limit)


def _require_max_nodes(max_nodes: int) -> None:
    require_number("max_nodes", max_nodes, least=1, whole=True)
    if max_nodes > MAX_NODES:
        raise OptionError(f"max_nodes can be at most {MAX_NODES:,}, not {max_nodes:,}.")
