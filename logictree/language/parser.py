"""Rule text to rule sets, and claims to formulas."""

import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace

from logictree.language.definitions import require_sound_definitions, require_values_not_names
from logictree.language.diagnostics.lookalikes import note_lookalikes
from logictree.language.diagnostics.mistakes import MistakeError, placed, reported
from logictree.language.grammar import read_syntax
from logictree.language.inference import schema_of, value_of
from logictree.language.limits import MAX_TEXT_LENGTH, require_within_limits
from logictree.language.meaning import Meanings, unlisted
from logictree.language.syntax import Clause, Node, RuleFile, tests_in
from logictree.language.terms import Term
from logictree.language.wording import wording
from logictree.model.formula import Formula
from logictree.model.rules import Origin, Rule, RuleSet, Written
from logictree.model.schema import Schema
from logictree.model.values import Outcome, name_text
from logictree.runtime.errors import LogicTreeError, LogicTreeWarning, OptionError, require_choice

_LINE_END = re.compile(r"\r\n?|[\v\x85\u2028\u2029]")
_COMMENT = re.compile(r"[^\S\n]*#(.*)")


NOTATIONS = ("plain", "symbols", "latex", "algebra")
"""One grammar reads all but the last."""
SECONDS_A_CHARACTER = 4e-6
"""About what parsing takes, which no budget can stop."""


def parse_rule_set(text: str, source: str = "<text>", notation: str = "plain") -> RuleSet:
    """The rules, or the one bare formula, that the text holds. Errors name `source` as the file.

    >>> parse_rule_set("if age < 18 then reject else accept")
    attribute age: number
    target outcome: {accept, reject}
    <BLANKLINE>
    if age < 18 then reject
    else accept
    <BLANKLINE>
    """
    require_choice("notation", notation, NOTATIONS)
    plain = with_plain_lines(text)
    with reported(plain, source):
        require_within_limits(plain)
        return _read_algebra(plain) if notation == "algebra" else _read(plain)


def parse_again(
    text: str, nullable: Collection[str] = (), meanings: type[Meanings] = Meanings
) -> RuleSet:
    """The rules of a model's `source_text`, with `or missing` on some undeclared attributes."""
    # Its notes were given when it was first read.
    quietly = warnings.catch_warnings(action="ignore", category=LogicTreeWarning)
    with quietly, reported(text, "the model's source"):
        require_within_limits(text)
        return _read(text, nullable, meanings)


def parse_saved(text: str) -> RuleSet | None:
    """The rules of the text in a saved model, or None if today's language refuses it."""
    try:
        return parse_again(text)
    except LogicTreeError:
        return None


def _read(text: str, nullable: Collection[str] = (), kind: type[Meanings] = Meanings) -> RuleSet:
    file: RuleFile = read_syntax(text, "rule_file")
    require_sound_definitions(file.definitions, file.declarations)
    clauses = file.body if isinstance(file.body, list) else []
    if file.body == [] and not any(each.is_target for each in file.declarations):
        raise MistakeError(len(text.rstrip()), "Expected a formula or rules, but there are none.")
    bodies = {str(each.name.value): each.body for each in file.definitions}
    formulas = [body for body in bodies.values() if not isinstance(body, Term)]
    formulas += [clause.formula for clause in clauses if clause.formula]
    formulas += [] if isinstance(file.body, list) else [file.body]
    tests = [test for test in tests_in(formulas) if test.name.value not in bodies]
    require_values_not_names(file, tests)
    schema = schema_of(file.declarations, tests, [each.outcome for each in clauses], nullable)
    note_lookalikes(schema, tests, bodies, has_rules=bool(clauses))
    meanings = kind(schema)
    for name, body in bodies.items():
        if not isinstance(body, Term):
            meanings.define(name, body)
    if isinstance(file.body, list):
        rule_set = _rule_set(schema, meanings, clauses, text)
    else:
        rule_set = _bare_formula(schema, meanings, file.body, text)
    origin, texts = wording(text, file, formulas, meanings)
    rules = tuple(
        replace(rule, origin=Written(rule.formula, words))
        for rule, words in zip(rule_set.rules, texts, strict=True)
    )
    rule_set = replace(rule_set, rules=rules).with_origin(origin)
    return rule_set


def _read_algebra(text: str) -> RuleSet:
    from logictree.language.algebra import read_equation

    name, variables, formula = read_equation(text)
    schema = schema_of([], variables, [])
    if name:
        schema = Schema(schema.attributes, replace(schema.target, name=name))
    return _bare_formula(schema, Meanings(schema), formula, text)


def parse_claim(
    text: str,
    schema: Schema,
    source: str = "<claim>",
    *,
    with_target: bool = True,
    names: Origin | None = None,
) -> Formula:
    """A formula over a schema's attributes, its target and the `names` that `let` defined.

    Any other name or value is an error.
    """
    text, names = with_plain_lines(text), names or Origin()
    with reported(text, source):
        require_within_limits(text)
        target = {schema.target.name: schema.target} if with_target else {}
        claim = read_syntax(text, "claim", names.constants)
        return Meanings({**schema, **target}, names.formulas).formula(claim)


def require_readable(text: str, source: str) -> None:
    """Refuse rule text that is past a limit of the parser."""
    with reported(text, source):
        require_within_limits(with_plain_lines(text))


def with_plain_lines(text: str) -> str:
    """The text with no byte-order mark, and a line feed at the end of every line."""
    if not isinstance(text, str):
        raise OptionError(
            f"Expected rule text as a str, not {type(text).__name__}. Use load for a file, and "
            "from_sympy for a sympy expression."
        )
    if len(text) > MAX_TEXT_LENGTH:  # It is about to be refused, so spare the copy.
        return text
    return _LINE_END.sub("\n", text.removeprefix("\ufeff")).removesuffix("\n") + "\n"


def _bare_formula(schema: Schema, meanings: Meanings, formula: Node, text: str) -> RuleSet:
    target = schema.target
    if target.index_of(True) is None or target.index_of(False) is None:
        raise MistakeError(
            formula.start,
            f"A bare formula gives true or false, which are not the outcomes of "
            f"{name_text(target.name)}. Write it as a rule: if ... then ... else ...",
        )
    line = text.count("\n", 0, formula.start) + 1
    return RuleSet(schema, (Rule(meanings.formula(formula), True, line=line),), False)


def _rule_set(schema: Schema, meanings: Meanings, clauses: Sequence[Clause], text: str) -> RuleSet:
    tier = 0
    rules: list[Rule] = []
    for clause in clauses:
        formula = meanings.formula(clause.formula) if clause.formula else None
        outcome = _outcome(schema, clause.outcome)
        remark = _COMMENT.match(text, clause.outcome.end)
        comment = " ".join(remark[1].split()) if remark else ""
        if formula is None:
            return RuleSet(
                schema, tuple(rules), outcome, otherwise_line=clause.line, otherwise_comment=comment
            )
        tier += clause.opens_tier
        rules.append(Rule(formula, outcome, tier, clause.line, comment))
    return RuleSet(schema, tuple(rules))


def _outcome(schema: Schema, term: Term) -> Outcome:
    if not schema.is_regression and schema.target.index_of(value_of(term)) is None:
        raise unlisted(schema.target, term, "an outcome")
    with placed(term.start):
        return schema.outcome(term.value)
