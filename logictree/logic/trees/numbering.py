"""The number of the first rule that takes a row, alike in rule tables, `predict`, SQL and Python.

Rules count from 1, and the `else` follows the last. A tree's rules are its path rules.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.logic.core.compiled import Answers
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute
from logictree.model.tree import Model, Tree, build_tree, edges_in, node_labels


def leaves_by_rule(tree: Tree) -> list[int]:
    """The leaves that have an answer, in the order of their rules: by outcome, then leftmost."""
    answers, outcomes = Answers(tree), node_labels(tree, "outcome")
    answered = (leaf for leaf in tree.leaves if outcomes[leaf] is not None)
    return sorted(answered, key=lambda leaf: answers.number(outcomes[leaf]))


def rule_count(model: Model) -> int:
    if isinstance(model, Tree):
        return len(leaves_by_rule(model))
    return len(model.rules) + (model.otherwise is not None)


def leaf_numbers(tree: Tree) -> NDArray[np.int32]:
    """The number of each node's rule; 0 for an inner node, or a leaf with no answer."""
    leaves, numbers = leaves_by_rule(tree), np.zeros(len(tree), dtype=np.int32)
    numbers[leaves] = np.arange(1, len(leaves) + 1)
    return numbers


def numbered(model: Model) -> Model:
    """The model with each rule's number as its outcome. It must have no conflict."""
    schema = replace(
        model.schema, target=Attribute(model.schema.target.name, "number"), positive=None
    )
    if isinstance(model, Tree):
        nodes: list[dict[str, Any]] = [
            {"outcome": None} if name is None else {"attribute": name}
            for name in node_labels(model, "attribute")
        ]
        for number, leaf in enumerate(leaves_by_rule(model), 1):
            nodes[leaf] = {"outcome": float(number)}
        return build_tree(schema, nodes, edges_in(model))
    rules = tuple(Rule(rule.formula, at + 1.0, tier=at) for at, rule in enumerate(model.rules))
    return RuleSet(schema, rules, None if model.otherwise is None else len(rules) + 1.0)
