"""Rule text to rule sets, and claims to formulas."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from logictree.language import algebra
from logictree.language.attributes import schema_of
from logictree.language.declarations import unlisted, value_of
from logictree.language.diagnostics.doubts import require_forward_bands
from logictree.language.grammar import read_syntax
from logictree.language.latex import without_latex
from logictree.language.limits import MAX_TEXT_LENGTH, require_within_limits
from logictree.language.meaning import Meanings
from logictree.language.mistakes import MistakeError, placed, reported
from logictree.language.names import settle_words
from logictree.language.nesting import is_nested, nested_rules, require_true_indentation
from logictree.language.syntax import Block, Ending, Node, RuleFile, Test, clauses_in, tests_in
from logictree.language.terms import Term
from logictree.language.unparse import Unparser
from logictree.language.wording import origin_of_text, unparser_of
from logictree.model.expression import with_operands
from logictree.model.formula import Formula, all_of, any_of, conditions_in, negation
from logictree.model.nested import End, Question
from logictree.model.rules import (
    Origin,
    Rule,
    RuleSet,
    Written,
    origin_of,
    rules_and_else,
    unsettled_word,
)
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import Category, Outcome, name_text
from logictree.runtime.errors import LogicTreeError, LogicTreeWarning, OptionError, require_choice

_LINE_END = re.compile(r"\r\n?|[\v\x85\u2028\u2029]")
_COMMENT = re.compile(r"(?:[^\S\n]|[;)}])*#(.*)")
_FILE_NAME = re.compile(r"\s*[\w./\\-]+\.(?:rules|json|pmml|txt|csv|sql|dmn|xlsx|md|mmd|py)\s*")

NOTATIONS = ("plain", "symbols", "latex", "algebra")
"""All are read without being named. Naming the last settles text such as `AB`."""
SECONDS_A_CHARACTER = 8e-6
"""About what parsing takes, which no budget can stop."""


def parse_rule_set(
    text: str, source: str = "<text>", notation: str = "plain", *, is_typed: bool = True
) -> RuleSet:
    """The rules, or the one bare formula, that the text holds. Errors name `source` as the file.

    Text that a program wrote is not `is_typed`, and so is taken at its word.

    >>> parse_rule_set("if age < 18 then reject else accept")
    attribute age: number
    target outcome: {accept, reject}
    <BLANKLINE>
    if age < 18 then reject
    else accept
    <BLANKLINE>
    """
    require_choice("notation", notation, NOTATIONS)
    return _read(with_plain_lines(text), source, Meanings, notation == "algebra", is_typed)


def parse_again(text: str, meanings: type[Meanings] = Meanings) -> RuleSet:
    """The rules of text that has been read before. Its notes are not given again."""
    with warnings.catch_warnings(action="ignore", category=LogicTreeWarning):
        return _read(text, "the model's source", meanings)


def parse_saved(text: str) -> RuleSet | None:
    """The rules of the text in a saved model, or None if today's language refuses it."""
    try:
        return parse_again(text)
    except LogicTreeError:
        return None


def with_words_left_open(text: str, attributes: Iterable[Attribute]) -> str:
    """Rule text that we wrote, less each declaration that would settle an `unsettled_word`.

    An export from that text then still asks. Text that needs such a declaration keeps it.
    """
    lines, declarations = text.split("\n"), {f"attribute {each}": each for each in attributes}
    written = [declarations[line] for line in lines if line in declarations]
    if not (unsettled := list(filter(unsettled_word, written))):
        return text
    # Beside a declared `count`, an undeclared `country` would be taken for a misspelling.
    initials = {each.name[:1].casefold() for each in unsettled}
    alike = {each for each in written if not each.declared and each.name[:1].casefold() in initials}
    for dropped in ({*unsettled}, {*unsettled, *alike}):
        shorter = "\n".join(line for line in lines if declarations.get(line) not in dropped)
        read = parse_saved(with_plain_lines(shorter))
        if read and all(read.schema.get(each.name) == each for each in dropped):
            return shorter
    return text


def parse_claim(
    text: str,
    schema: Schema,
    source: str = "<claim>",
    *,
    with_target: bool = True,
    names: Origin | None = None,
    is_typed: bool = True,
) -> Formula:
    """A formula over a schema's attributes, its target and the `names` that `let` defined.

    Its conditions may be on attributes that the schema lacks: those that it computes, and open
    categories with the further values that it names. Any other name or value is an error.
    """
    typed, names = with_plain_lines(text), names or Origin()
    attributes = dict(schema)
    if with_target:
        attributes[schema.target.name] = schema.target

    def meaning(claim: Node) -> Formula:
        tests = tests_in([claim])
        for test in tests:
            settle_words(test, attributes, names.formulas, is_typed=is_typed)
        require_forward_bands([claim], attributes)
        wider = _with_named_values(attributes, tests) if is_typed else attributes
        return Meanings(wider, names.formulas).formula(claim)

    with reported(typed, source):
        require_within_limits(typed)
        plain = without_latex(typed)
        try:
            return meaning(read_syntax(plain, "claim", names.constants))
        except MistakeError as mistake:
            # Every name is known here, so algebra is what the text is if it fits.
            with suppress(MistakeError):
                if not (equation := algebra.read_equation(plain)).name:
                    return meaning(equation.formula)
            raise mistake from None


def with_attributes_of(schema: Schema, claim: Formula) -> Schema:
    """The schema with the attributes that a claim computes."""
    tested = with_operands(test.attribute for test in conditions_in(claim))
    added = [each for each in tested if each.expression and each.name not in schema]
    return replace(schema, attributes=(*schema.attributes, *added))


def require_readable(text: str, source: str) -> None:
    """Refuse rule text that is past a limit of the parser."""
    with reported(text, source):
        require_within_limits(with_plain_lines(text))


def with_plain_lines(text: str) -> str:
    """The text with no byte-order mark, and a line feed at the end of every line."""
    if not isinstance(text, str):
        raise OptionError(
            f"Expected rule text as a str, not {type(text).__name__}.",
            "Use load for a file, and from_sympy for a sympy expression.",
        )
    if len(text) > MAX_TEXT_LENGTH:  # It is about to be refused, so spare the copy.
        return text
    return _LINE_END.sub("\n", text.removeprefix("\ufeff")).removesuffix("\n") + "\n"


def _read(
    typed: str,
    source: str,
    kind: type[Meanings],
    prefers_algebra: bool = False,
    is_typed: bool = True,
) -> RuleSet:
    with reported(typed, source):
        require_within_limits(typed)
        if is_typed and _FILE_NAME.fullmatch(typed):
            raise MistakeError(0, "This looks like a file's name. In Python, open it with load.")
        text = without_latex(typed)
        syntax = _syntax(text, prefers_algebra) if is_typed else read_syntax(text, "rule_file")
        if isinstance(syntax, algebra.Equation):
            return _of_equation(syntax, kind)
        return _of_file(typed, text, syntax, kind, is_typed)


def _syntax(text: str, prefers_algebra: bool) -> RuleFile | algebra.Equation:
    """The text as algebra, as an equation or as rule text: the first of these that fits it."""
    in_algebra = None
    if prefers_algebra or algebra.is_plainly_algebra(text):
        try:
            return algebra.read_equation(text)
        except MistakeError as mistake:
            in_algebra = mistake
    try:
        file: RuleFile | algebra.Equation = algebra.read_plain_equation(text) or read_syntax(
            text, "rule_file"
        )
    except MistakeError as mistake:
        if algebra.could_be_algebra(text):
            with suppress(MistakeError):
                return algebra.read_equation(text)
        raise in_algebra or mistake from None
    return file


def _of_equation(equation: algebra.Equation, kind: type[Meanings]) -> RuleSet:
    """The rule set of an equation: one rule, over booleans."""
    name = equation.name or unused_name("outcome", equation.variables)
    target, *variables = (
        Attribute(each, "boolean", declared=False) for each in (name, *equation.variables)
    )
    schema = Schema(tuple(variables), target)
    formula = kind(schema).formula(equation.formula)
    written = Written(formula, Unparser("", {}).formula(equation.formula))
    rule_set = RuleSet(schema, (Rule(formula, True, line=1, origin=written),), False)
    if equation.dont_care:
        return _with_dont_care(rule_set, Meanings(schema).formula(equation.dont_care))
    # It keeps no text, which a file would read without knowing that algebra was asked for.
    return rule_set.with_origin(Origin())


def _of_file(
    typed: str, text: str, file: RuleFile, kind: type[Meanings], is_typed: bool
) -> RuleSet:
    """The rule set of a file's syntax. `text` is `typed` without its LaTeX."""
    is_empty = isinstance(file.body, Block) and not file.body.clauses
    if is_empty and not any(each.is_target for each in file.declarations):
        raise MistakeError(len(text.rstrip()), "Expected a formula or rules, but there are none.")
    schema = schema_of(text, file, is_typed=is_typed)
    meanings, unparser = kind(schema), unparser_of(text, file)
    for name, body, *_ in file.definitions:
        if not isinstance(body, Term):
            meanings.define(str(name.value), body)
    dont_cares = list(map(meanings.formula, file.dont_cares))
    if isinstance(file.body, Block):
        rule_set = _of_block(text, file.body, schema, meanings, unparser)
    else:
        rule_set = _of_formula(text, file.body, schema, meanings, unparser)
    origin = replace(origin_of_text(text, file, meanings, unparser), text=typed)
    if nested := rule_set.origin:
        ways = {name: each for name, each in nested.formulas.items() if name not in origin.formulas}
        origin = replace(
            origin,
            questions=nested.questions,
            definitions={**origin.definitions, **{name: nested.definitions[name] for name in ways}},
            formulas={**origin.formulas, **ways},
        )
    if dont_cares:
        rule_set = _with_dont_care(rule_set, dont_care := any_of(dont_cares))
        if origin.questions:
            origin = replace(origin, questions=Question(dont_care, End(None), origin.questions))
    return rule_set.with_origin(origin)


def _with_computed(schema: Schema, meanings: Meanings) -> Schema:
    with placed(0):
        return replace(schema, attributes=(*schema.attributes, *meanings.operands.made))


def _of_formula(
    text: str, node: Node, schema: Schema, meanings: Meanings, unparser: Unparser
) -> RuleSet:
    """The rule set of a bare formula: `if formula then true else false`."""
    target = schema.target
    if target.index_of(True) is None or target.index_of(False) is None:
        raise MistakeError(
            node.start,
            f"A bare formula gives true or false, which are not the outcomes of "
            f"{name_text(target.name)}. Write it as a rule: if ... then ... else ...",
        )
    formula, line = meanings.formula(node), text.count("\n", 0, node.start) + 1
    rule = Rule(formula, True, line=line, origin=Written(formula, unparser.formula(node)))
    return RuleSet(_with_computed(schema, meanings), (rule,), False)


def _of_block(
    text: str, block: Block, schema: Schema, meanings: Meanings, unparser: Unparser
) -> RuleSet:
    """The rule set of `if` rules, nested or flat."""
    meaning = meanings.question if is_nested(block) else meanings.formula
    formulas, ends = {}, {}
    for clause in clauses_in(block):
        if clause.formula:
            formulas[clause] = meaning(clause.formula)
        if isinstance(clause.body, Ending):
            remark = _COMMENT.match(text, clause.body.term.end)
            comment = " ".join(remark[1].split()) if remark else ""
            ends[clause] = End(_outcome(schema, clause.body.term), clause.line, comment)
    schema = _with_computed(schema, meanings)
    if is_nested(block):
        require_true_indentation(text, block)
        return nested_rules(schema, block, formulas, ends, unparser.formula)
    tier, closing = 0, End(None)
    rules: list[Rule] = []
    for clause, end in ends.items():
        if clause.formula is None or end.outcome is None:
            closing = end
            continue
        tier += clause.follows_else
        written = Written(formulas[clause], unparser.formula(clause.formula))
        rules.append(Rule(written.formula, end.outcome, tier, end.line, end.comment, written))
    return RuleSet(schema, tuple(rules), closing.outcome, False, closing.line, closing.comment)


def _outcome(schema: Schema, term: Term) -> Outcome:
    value = value_of(term, schema.target)
    if not schema.is_regression and schema.target.index_of(value) is None:
        raise unlisted(schema.target, term, "an outcome")
    with placed(term.start):
        return schema.outcome(value)


def _with_dont_care(rule_set: RuleSet, dont_care: Formula) -> RuleSet:
    """The rules, narrowed so that none matches a don't-care, but still shown in their own words."""
    rules = []
    for rule in rules_and_else(rule_set):
        formula = all_of([rule.formula, negation(dont_care)])
        rules.append(replace(rule, formula=formula, origin=Written(formula, rule.words)))
    made = RuleSet(rule_set.schema, tuple(rules), dont_care=dont_care)
    return made.with_origin(origin_of(made))


def _with_named_values(
    attributes: Mapping[str, Attribute], tests: Sequence[Test]
) -> dict[str, Attribute]:
    """The attributes, with each open category also listing the values that a claim names."""
    named: defaultdict[str, list[Category]] = defaultdict(list)
    for test in tests:
        own = None if test.name is None else attributes.get(test.name)
        if own and own.open and not own.ranked and test.operator in ("=", "!=", "in"):
            forms = ("TEXT",) if own.values else ("TEXT", "WORD", "NUMBER")
            values = (each.value for each in test.terms if each.form in forms)
            named[own.name] += [each for each in values if isinstance(each, str | int)]
    wider = dict(attributes)
    for name, more in named.items():
        with placed(0):
            wider[name] = replace(wider[name], values=(*wider[name].values, *more))
    return wider
