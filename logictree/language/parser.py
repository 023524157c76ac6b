"""Rule text to rule sets, and claims to formulas."""

import re
import warnings
from collections.abc import Collection, Sequence

from logictree.language.grammar import read_syntax
from logictree.language.inference import schema_of, value_of
from logictree.language.limits import MAX_TEXT_LENGTH, require_within_limits
from logictree.language.meaning import Meanings, unlisted
from logictree.language.mistakes import MistakeError, placed, reported
from logictree.language.syntax import Clause, Node, RuleFile, tests_in
from logictree.language.terms import Term
from logictree.model.errors import LogicTreeWarning, OptionError
from logictree.model.formula import Formula
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Schema, is_unsure_of_missing
from logictree.model.tree import set_source_text
from logictree.model.values import Outcome, name_text

_LINE_END = re.compile(r"\r\n?|[\v\x85\u2028\u2029]")
_COMMENT = re.compile(r"[^\S\n]*#(.*)")


def parse_rule_set(text: str, source: str = "<text>") -> RuleSet:
    """The rules, or the one bare formula, that the text holds. Errors name `source` as the file.

    >>> parse_rule_set("if age < 18 then reject else accept")
    attribute age: number
    target outcome: {accept, reject}
    <BLANKLINE>
    if age < 18 then reject
    else accept
    <BLANKLINE>
    """
    text = _with_plain_lines(text)
    rule_set = _read(text, source)
    if any(is_unsure_of_missing(each) for each in rule_set.schema.attributes):
        set_source_text(rule_set, text)
    return rule_set


def parse_again(text: str, nullable: Collection[str] = ()) -> RuleSet:
    """The rules of a model's `source_text`, with `or missing` on some undeclared attributes."""
    with warnings.catch_warnings(action="ignore", category=LogicTreeWarning):  # Given already.
        return _read(text, "the model's source", nullable)


def _read(text: str, source: str, nullable: Collection[str] = ()) -> RuleSet:
    with reported(text, source):
        require_within_limits(text)
        file: RuleFile = read_syntax(text, "rule_file")
        if not isinstance(file.body, list):
            schema = schema_of(file.declarations, tests_in([file.body]), [], nullable)
            return _bare_formula(schema, file.body, text)
        if not file.body and not any(each.is_target for each in file.declarations):
            raise MistakeError(
                len(text.rstrip()), "Expected a formula or rules, but there are none."
            )
        formulas = [clause.formula for clause in file.body if clause.formula]
        outcomes = [clause.outcome for clause in file.body]
        schema = schema_of(file.declarations, tests_in(formulas), outcomes, nullable)
        return _rule_set(schema, file.body, text)


def parse_claim(
    text: str, schema: Schema, source: str = "<claim>", *, with_target: bool = True
) -> Formula:
    """A formula over a schema's attributes and its target; any other name or value is an error."""
    text = _with_plain_lines(text)
    with reported(text, source):
        require_within_limits(text)
        target = {schema.target.name: schema.target} if with_target else {}
        return Meanings({**schema, **target}).formula(read_syntax(text, "claim"))


def require_readable(text: str, source: str) -> None:
    """Refuse rule text that is past a limit of the parser."""
    with reported(text, source):
        require_within_limits(_with_plain_lines(text))


def _with_plain_lines(text: str) -> str:
    if not isinstance(text, str):
        raise OptionError(
            f"Expected rule text as a str, not {type(text).__name__}. Use load for a file, and "
            "from_sympy for a sympy expression."
        )
    if len(text) > MAX_TEXT_LENGTH:  # It is about to be refused, so spare the copy.
        return text
    return _LINE_END.sub("\n", text.removeprefix("\ufeff")) + "\n"


def _bare_formula(schema: Schema, formula: Node, text: str) -> RuleSet:
    target = schema.target
    if target.index_of(True) is None or target.index_of(False) is None:
        raise MistakeError(
            formula.start,
            f"A bare formula gives true or false, which are not the outcomes of "
            f"{name_text(target.name)}. Write it as a rule: if ... then ... else ...",
        )
    line = text.count("\n", 0, formula.start) + 1
    return RuleSet(schema, (Rule(Meanings(schema).formula(formula), True, line=line),), False)


def _rule_set(schema: Schema, clauses: Sequence[Clause], text: str) -> RuleSet:
    meanings, tier = Meanings(schema), 0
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
