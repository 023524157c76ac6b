"""Models from rule text, and to and from sympy."""

from collections.abc import Sequence
from typing import Any

from logictree.api.rules import outcome_in, to_tree
from logictree.logic.minimise import DEFAULT_TIME_LIMIT, outcome_dnf
from logictree.logic.trees import DEFAULT_MAX_NODES
from logictree.model.probabilities import evident_positive
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.tree import Model, Tree, require_model
from logictree.model.values import Outcome, some_of, value_text
from logictree.runtime.errors import OptionError, checked_seconds
from logictree.runtime.phrases import Option, Phrase

__all__ = ["DEFAULT_MAX_NODES", "DEFAULT_TIME_LIMIT"]  # For the commands' help.


def parse(
    text: str,
    *,
    max_nodes: int = DEFAULT_MAX_NODES,
    order: Sequence[str] | None = None,
    notation: str = "plain",
) -> Tree:
    """The tree that decides as a formula or as rules do. A gap is a leaf with no answer.

    A formula's tree can be exponentially larger than the formula: past `max_nodes` nodes comes a
    LimitError. The attributes named in `order` are tested in that order, and the rest follow.

    >>> parse("member and bill > 40")
    <Tree for outcome: 3 leaves, depth 2>
    """
    return to_tree(parse_rules(text, notation=notation), max_nodes=max_nodes, order=order)


def parse_rules(text: str, *, notation: str = "plain") -> RuleSet:
    """A formula or rules as they are written, gaps and conflicts included.

    Words, logic symbols, LaTeX and Boolean algebra such as `F = A'B + AC` are all read. Text such
    as `AB`, which could be one name or a product, is algebra only with `notation="algebra"`.

    >>> parse_rules("if age < 18 then reject else accept").rules
    (<Rule if age < 18 then reject>,)
    """
    from logictree.language.parser import parse_rule_set

    return parse_rule_set(text, notation=notation)


def to_sympy(
    model: Model, outcome: Outcome | None = None, *, time_limit: float = DEFAULT_TIME_LIMIT
) -> Any:
    """A sympy DNF that is true where the model gives `outcome`, by default the positive class.

    It holds on the assignments that satisfy `domain_constraints(model)`. Dates count days from
    1970-01-01. `time_limit` is that of `to_rules`.

    >>> to_sympy(parse("hue = red and load > 5"))
    hue = red & (load > 5)
    """
    from logictree.formats.sympy.writer import dnf_expression

    time_limit = checked_seconds(time_limit)
    model = require_model(model)
    wanted = formula_outcome(model.schema, outcome)
    return dnf_expression(outcome_dnf(model, wanted, time_limit))


def from_sympy(
    expr: Any, schema: Schema | None = None, *, max_nodes: int = DEFAULT_MAX_NODES
) -> Tree:
    """The tree of a Boolean sympy expression, whose symbols are named as `to_sympy` names them.

    Its outcomes are true and false, or the positive and the other class of a `schema` of two.

    >>> import sympy
    >>> member, bill = sympy.symbols("member bill")
    >>> from_sympy(member & (bill > 40))
    <Tree for outcome: 3 leaves, depth 2>
    """
    from logictree.formats.sympy.reader import formula_text
    from logictree.language.limits import MAX_FORMULA_LENGTH
    from logictree.language.parser import parse_claim, parse_rule_set, with_attributes_of

    if schema is not None and not isinstance(schema, Schema):
        raise OptionError(f"schema must be a model's .schema, not {type(schema).__name__}.")
    text, source = formula_text(expr, schema or {}, MAX_FORMULA_LENGTH), "the sympy expression"
    if schema is None:
        return to_tree(parse_rule_set(text, source, is_typed=False), max_nodes=max_nodes)
    formula = parse_claim(text, schema, source, with_target=False, is_typed=False)
    if len(schema.classes) != 2:
        target = Attribute(unused_name("outcome", schema), "boolean", declared=False)
        schema = Schema(schema.attributes, target)
    schema = with_attributes_of(schema, formula)
    true = formula_outcome(schema, None)
    false = schema.classes[schema.target.index_of(true) == 0]
    rules = RuleSet(schema, (Rule(formula, true),), false)
    return to_tree(rules, max_nodes=max_nodes)


def domain_constraints(model: Model) -> Any:
    """The axioms that tie together the symbols of `to_sympy`, for all of the model's attributes.

    A closed category has exactly one value and an open one at most one of those listed, *missing*
    among them. A number stays within its declared bounds.

    >>> domain_constraints(parse_rules("attribute hue: {red, blue}\\nhue = red"))
    (hue = blue | hue = red) & (~hue = blue | ~hue = red)
    """
    from logictree.formats.sympy.writer import domain_axioms

    return domain_axioms(require_model(model).schema.attributes)


def formula_outcome(schema: Schema, outcome: Outcome | None) -> Outcome:
    """The outcome where a formula is true: the one given, the positive one, or the last of two."""
    if outcome is not None:
        return outcome_in(schema, outcome)
    if len(schema.classes) in (1, 2) or schema.positive is not None:
        positive = evident_positive(schema)
        return schema.classes[-1 if positive is None else positive]
    choices = some_of(list(map(value_text, schema.classes)), 10) or "a number that it predicts"
    raise OptionError(
        "A formula is true for one outcome.",
        Phrase("Say which outcome with {}: {}.", Option("outcome"), choices),
    )
