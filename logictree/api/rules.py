"""Trees from rules, and rules from trees."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from logictree.api.reading import Data, ReadOptions, read_labelled
from logictree.logic.minimise import DEFAULT_TIME_LIMIT, minimal_rules
from logictree.logic.trees import DEFAULT_MAX_NODES, checked_order, ordered_tree, tree_of
from logictree.logic.trees.paths import path_rules
from logictree.model.expression import columns_of
from logictree.model.formula import Formula, conditions_in
from logictree.model.limits import MAX_NODES
from logictree.model.prediction import tested_attributes
from logictree.model.probabilities import is_wanted, probability_tree
from logictree.model.rules import RuleSet, origin_of
from logictree.model.schema import Schema
from logictree.model.statistics import population_of
from logictree.model.tree import Model, Tree, require_model, rules_behind
from logictree.model.values import Category, Outcome
from logictree.runtime.errors import (
    ModelError,
    OptionError,
    checked_seconds,
    refuse_without_data,
    require_choice,
    require_flag,
    require_number,
)
from logictree.runtime.phrases import Option, Phrase
from logictree.study.coverage import with_coverage
from logictree.tables.options import checked_options


def to_tree(
    model: Model, *, max_nodes: int = DEFAULT_MAX_NODES, order: Sequence[str] | None = None
) -> Tree:
    """A small tree that decides as a formula or a rule set does, with no needless test.

    >>> import logictree as lt
    >>> lt.to_tree(lt.parse_rules("member and bill > 40 or member and bill <= 40"))
    <Tree for outcome: 2 leaves, depth 1>

    A gap in the rules becomes a leaf whose outcome is None. A conflict is refused with an example
    row, and so are rules that need more than `max_nodes` nodes. The attributes named in `order`
    are tested in that order, and the rest follow as the model first uses them. Without `order`, a
    tree is returned as it is.
    """
    _require_max_nodes(max_nodes)
    model = require_model(model)
    if names := checked_order(order, model.schema):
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
    outcome: Outcome | None = None,
    assume: str | None = None,
    proba: Category = False,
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
            minimal rules have one and path rules do not. A model with a gap never gets one.
        data: Labelled rows. Each rule gets a comment with its coverage and its precision.
        target: The column of `data` that holds the answers, if not the model's target.
        time_limit: About the most seconds to spend on minimal rules.
        max_nodes: The largest tree to build from a rule set, for "paths".
        outcome: The outcome whose rules come first. It is never the `else`.
        assume: A formula that every input meets. Other inputs are don't-cares, on which the
            rules may decide otherwise, and a comment says so.
        proba: True for rules that give the positive class's probability in place of a class, or
            the class whose probability to give. Only leaves of equal probability are then merged.
    """
    model = require_model(model)
    if is_wanted(proba):
        if data is not None:
            raise OptionError(
                Phrase("{} cannot go with {}.", Option("proba"), Option("data")),
                "For each rule's probability and rows, export a rule table.",
            )
        model = probability_tree(model, proba)
    require_choice("form", form, ["minimal", "paths"])
    time_limit = checked_seconds(time_limit)
    _require_max_nodes(max_nodes)
    use_else = form == "minimal" if use_else is None else use_else
    require_flag("use_else", use_else)
    first = None if outcome is None else outcome_in(model.schema, outcome)
    if assume is not None and form == "paths":
        raise OptionError(
            Phrase("{} shortens minimal rules, so it cannot go with paths.", Option("assume"))
        )
    assumed = None if assume is None else assumption(model, assume)
    examples = None
    if data is not None:
        tests = conditions_in(assumed) if assumed else ()
        named = [each.name for each in columns_of(test.attribute for test in tests)]
        attributes = model.schema.only([*model.tested, *named]).attributes
        examples = read_labelled(attributes, model.schema.target, data, target, **reading)
    else:
        refuse_without_data({**reading, "target": target})
    if form == "paths":
        rules = path_rules(tree_of(model, int(max_nodes)), bool(use_else), first)
    else:
        rules = minimal_rules(model, bool(use_else), time_limit, first, assumed)
    if assume is not None:
        rules = replace(rules, comment=f"Assumes that every input meets: {assume.strip()}")
    elif isinstance(model, RuleSet) and model.dont_care is not None:
        rules = replace(rules, comment=f"Any outcome will do where: {model.dont_care}")
    if examples is None:
        return rules
    return with_coverage(rules, population_of(rules, examples), sort=form == "minimal", first=first)


def prune_rules(
    model: Model, data: Data, *, target: str | None = None, **reading: Unpack[ReadOptions]
) -> RuleSet:
    """Fewer and shorter rules that do about as well on labelled rows, as C4.5rules finds them.

    They are a different decision, and their `.comment` says how many of the rows change.

    >>> import logictree as lt
    >>> rows = lt.sample(lt.parse_rules("member and (weekday or not weekday) or guest"), 100)
    >>> lt.prune_rules(lt.parse("member and weekday or guest"), rows).tested
    ['member', 'guest']

    Args:
        target: The column of `data` that holds the answers, if not the model's target.
    """
    from logictree.study.prune_rules import pruned_rules

    model = require_model(model)
    schema = model.schema
    if schema.is_regression:
        raise ModelError(
            "Rules are pruned by the rows whose class they get wrong, but this model predicts "
            "numbers.",
            Phrase("Learn a smaller tree, as with {}.", Option("max_leaves")),
        )
    checked_options(reading)  # Refuses `weights`, which the reader would take and pruning ignore.
    attributes = tested_attributes(model)
    return pruned_rules(model, read_labelled(attributes, schema.target, data, target, **reading))


def printed_rules(rules: RuleSet) -> str:
    """The text that the `rules` command prints, from which an export asks as from the rules."""
    from logictree.language.parser import with_words_left_open

    return with_words_left_open(str(rules), rules.schema.columns)


def outcome_in(schema: Schema, outcome: Any) -> Outcome:
    """An outcome as the schema holds it. One taken from `predict` is a numpy scalar."""
    return schema.outcome(outcome.item() if getattr(outcome, "shape", None) == () else outcome)


def assumption(model: Model, text: str) -> Formula:
    """The formula of the text given as `assume`, over the model's columns."""
    from logictree.language.parser import parse_claim

    if not isinstance(text, str):
        raise OptionError(f"assume must be a formula as text, not {type(text).__name__}.")
    rules = rules_behind(model)
    names = None if rules is None else origin_of(rules)
    formula = parse_claim(text, model.schema, "<assume>", with_target=False, names=names)
    for column in columns_of(test.attribute for test in conditions_in(formula)):
        if column != model.schema[column.name]:
            raise OptionError(
                f"The assumption names a value of {column.text} that the model does not list.",
                "The model cannot tell that value from any other, so leave it out.",
            )
    return formula


def _require_max_nodes(max_nodes: int) -> None:
    require_number("max_nodes", max_nodes, least=1, whole=True)
    if max_nodes > MAX_NODES:
        raise OptionError(f"max_nodes can be at most {MAX_NODES:,}, not {max_nodes:,}.")
