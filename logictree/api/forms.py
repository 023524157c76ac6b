"""A model as a logic course writes it: a formula in normal form, or a truth table."""

import re

from logictree.api.conversion import formula_outcome, parse_rules
from logictree.api.rules import assumption
from logictree.language.notations import (
    form_text,
    normal_form,
    require_algebra,
)
from logictree.language.parser import NOTATIONS
from logictree.language.steps import steps_of
from logictree.logic.core.truth_table import truth_rows
from logictree.logic.minimise import DEFAULT_TIME_LIMIT, shortest_dnf
from logictree.model.prediction import tested_attributes
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, require_model, rules_behind
from logictree.model.values import Outcome, value_text
from logictree.runtime.errors import (
    OptionError,
    checked_seconds,
    note,
    require_choice,
    require_flag,
)
from logictree.runtime.phrases import Option, Phrase
from logictree.study.truth_table import TruthTable as TruthTable


def to_formula(
    model: Model,
    outcome: Outcome | None = None,
    *,
    form: str = "dnf",
    notation: str = "plain",
    assume: str | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> str:
    """The shortest formula that is true where the model gives `outcome`.

    >>> import logictree as lt
    >>> to_formula(lt.parse_rules("p xor q"), notation="symbols")
    '(¬p ∧ q) ∨ (p ∧ ¬q)'
    >>> to_formula(lt.parse_rules("p xor q"), form="cnf", notation="algebra")
    "(p + q)(p' + q')"

    Args:
        outcome: Left out, it is the positive class or else the last of two.
        form: "dnf" for an or of ands, or "cnf" for an and of ors.
        notation: "plain", "symbols", "algebra" or "latex". Each parses back.
        assume: A formula that every input meets. Other inputs are don't-cares.
        time_limit: As in `to_rules`. A note says if it ends before the formula is proven shortest.
    """
    model = require_model(model)
    wanted = formula_outcome(model.schema, outcome)
    require_choice("form", form, ["dnf", "cnf"])
    require_choice("notation", notation, NOTATIONS)
    time_limit, is_cnf = checked_seconds(time_limit), form == "cnf"
    for attribute in tested_attributes(model) if notation == "algebra" else ():
        require_algebra(attribute)
    assumed = None if assume is None else assumption(model, assume)
    terms, proven = shortest_dnf(model, wanted, time_limit, negated=is_cnf, assume=assumed)
    if not proven:
        note("The formula is equivalent to the model, but not proven to be the shortest.")
    return form_text(normal_form(terms, list(model.schema), is_cnf), notation)


def formula_subject(model: Model, outcome: Outcome | None) -> str | None:
    """The outcome of `to_formula` as rule text, such as `wait = Yes`; None if it is just true."""
    wanted = formula_outcome(model.schema, outcome)
    return None if wanted is True else f"{model.schema.target.text} = {value_text(wanted)}"


def preferring_algebra(model: Model) -> Model:
    """Rules from text such as `AB`, read as a product. Longer words stay names."""
    text = model.origin.text if isinstance(model, RuleSet) and model.origin else None
    if text is None or any(re.search("[a-z]{4}", name) for name in model.schema):
        return model
    return parse_rules(text, notation="algebra")


def truth_table(model: Model, *, steps: bool = False) -> TruthTable:
    """The outcome for every combination of values, as a list of dicts that prints as a table.

    A number, a date or a time appears as the intervals between which some outcome changes.
    Combinations that no row can have are left out. `steps` adds a column for each subformula.

    >>> import logictree as lt
    >>> truth_table(lt.parse_rules("member and bill > 40"))
    member  bill        outcome
    false   bill <= 40  false
    false   bill > 40   false
    true    bill <= 40  false
    true    bill > 40   true
    """
    require_flag("steps", steps)
    model = require_model(model)
    formulas = {}
    if steps:
        if (rules := rules_behind(model)) is None:
            raise OptionError(
                Phrase("{} needs a formula or rules, but this is a tree.", Option("steps", True))
            )
        model, formulas = rules, steps_of(rules)
    unnamed = (each.name for each in model.schema.computed if each.is_unnamed)
    return TruthTable(truth_rows(model, formulas), [*formulas, *unnamed])
