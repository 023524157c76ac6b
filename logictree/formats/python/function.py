"""A Python function as rules. It is read with `ast`, and never run.

`function_source` finds the function, `function_flow` lists its steps, `function_types` gives its
parameters their kinds, and `function_tests` turns its tests into formulas. Where Python would
return None or raise, the rules have no answer.
"""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TypeAlias

from logictree.formats.python.function_flow import Step, is_test, steps_of
from logictree.formats.python.function_source import Module, refusal
from logictree.formats.python.function_tests import Test, Translator
from logictree.formats.python.function_types import attributes_of
from logictree.model.condition import Condition, anything, is_missing
from logictree.model.expression import Expression, Operand, columns_of, with_operands, written_out
from logictree.model.formula import FALSE, TRUE, Compound, Formula, conditions_in, negation
from logictree.model.nested import Branch, End, Question, branches_in, rules_from
from logictree.model.reading import Reading
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute, Kind, Schema, unused_name
from logictree.model.values import Outcome
from logictree.runtime.errors import LimitError, ModelError, errors_in

MAX_BYTES = 1_000_000

Known: TypeAlias = dict[Attribute, Condition]
"""What holds on every way to a step, as far as one attribute at a time shows it."""


def read_function(content: bytes, source: str, decision: str | None = None) -> RuleSet:
    """The rules of the function called `decision`, or of the file's only public one.

    >>> print(read_function(b"def size(kg): return 'big' if kg > 20 else 'small'", "x"))
    attribute kg: number
    target size: {big, small}
    <BLANKLINE>
    if kg > 20 then big
    else small
    <BLANKLINE>
    """
    if len(content) > MAX_BYTES:
        raise LimitError(f"{source} is past the limit for Python, {MAX_BYTES // 10**6} MB.")
    with errors_in(f"In {source}, "):
        module = Module(content)
        function = module.function(decision)
        steps = steps_of(function, module)
        parameters = attributes_of(function, steps)
        rules = _rules(function.name, steps, parameters)
        rounded = columns_of(e for e in rules.schema.computed if _may_round(written_out(e)))
        for each in rounded:
            parameters[each.name] = replace(each, reading=Reading(floats=True))
        return _rules(function.name, steps, parameters) if rounded else rules


def _rules(name: str, steps: Sequence[Step], parameters: Mapping[str, Attribute]) -> RuleSet:
    root = _questions(steps, Translator(parameters))
    return rules_from(_schema(name, parameters, root), root)


def _may_round(value: Operand) -> bool:
    """Whether Python's floats can make a test of this value differ from the exact test.

    One division of whole numbers cannot, short of 15 digits: it rounds just as its bound does.
    """
    if not isinstance(value, Expression):
        return False
    if value.operator in ("+", "-", "*", "/"):
        return not all(map(_is_whole, value.operands))
    return any(map(_may_round, value.operands))


def _is_whole(value: Operand) -> bool:
    if isinstance(value, Expression):
        return value.operator != "/" and all(map(_is_whole, value.operands))
    if isinstance(value, Attribute):
        return value.kind == "integer"
    return isinstance(value, Decimal) and value % 1 == 0


def _questions(steps: Sequence[Step], translator: Translator) -> Branch:
    """The steps as nested questions. One that may raise is first asked whether it does."""
    tests: dict[Step, Test] = {}
    known: dict[Step, Known] = {steps[0]: {}}
    for step in steps:
        here = known[step]
        holds, raises = _test_of(step, translator)
        tests[step] = Test(holds, FALSE if _is_ruled_out(raises, here) else raises)
        here = _narrowed(here, negation(raises))
        for way, later in step.after.items():
            there = _narrowed(here, holds if way else negation(holds))
            known[later] = _either(known[later], there) if later in known else there
    built: dict[Step, Branch] = {}
    for step in reversed(steps):
        (holds, raises), line = tests[step], step.line
        branch: Branch
        if step.kind == "test":
            yes, no = built[step.after[True]], built[step.after[False]]
            branch = Question(holds, yes, no, step.words, line)
        elif step.kind == "compute":
            branch = built[step.after[True]]
        elif isinstance(step.code, ast.Constant):
            branch = End(step.code.value, line)  # type: ignore[arg-type]
        elif _is_ruled_out(holds, known[step]) or _is_ruled_out(negation(holds), known[step]):
            branch = End(not _is_ruled_out(holds, known[step]), line)
        else:
            branch = Question(
                holds, End(True, line), End(False, line), ast.unparse(step.code), line
            )
        built[step] = (
            branch if raises is FALSE else Question(raises, End(None, line), branch, "", line)
        )
    return built[steps[0]]


def _test_of(step: Step, translator: Translator) -> Test:
    """What a step asks or returns, and where it has no answer."""
    code = step.code
    try:
        if step.kind == "compute" or isinstance(code, ast.Constant):
            return Test(TRUE, translator.raises(code))
        if step.kind == "test" or is_test(code):
            return translator.test(code)
    except (ModelError, LimitError) as error:
        raise error.prefixed(f"line {step.line}: ") from None
    attribute = translator.attributes[code.id] if isinstance(code, ast.Name) else None
    if attribute is None or attribute.kind != "boolean":
        code.lineno = step.line
        raise refusal(
            code,
            "is returned, but an outcome must be a constant, or True or False.",
            "Return the rate or the band, and compute the amount elsewhere.",
        )
    return Test(translator.test(code).holds, is_missing(attribute))


def _either(one: Known, other: Known) -> Known:
    """What is known where two ways join."""
    shared = ((each, one[each], other[each]) for each in one if each in other)
    return {each: a if a is b else a | b for each, a, b in shared}


def _narrowed(known: Known, formula: Formula, holds: bool = True) -> Known:
    """What is known once a formula holds, or else fails."""
    if isinstance(formula, Condition):
        before = known.get(formula.attribute) or anything(formula.attribute)
        return known | {formula.attribute: before & (formula if holds else ~formula)}
    if formula.connective == "not":
        return _narrowed(known, formula.operands[0], not holds)
    for operand in formula.operands if holds == (formula.connective == "and") else ():
        known = _narrowed(known, operand, holds)
    return known


def _is_ruled_out(formula: Formula, known: Known) -> bool:
    """Whether what is known shows at a glance that a formula is false."""
    if isinstance(formula, Compound) and formula.connective != "not":
        combine = any if formula.connective == "and" else all
        return combine(_is_ruled_out(operand, known) for operand in formula.operands)
    return isinstance(formula, Condition) and _narrowed(known, formula)[formula.attribute].is_empty


def _schema(name: str, parameters: Mapping[str, Attribute], root: Branch) -> Schema:
    """The parameters, all that is computed from them, and a target for the returned values."""
    branches = branches_in(root)
    tests = conditions_in(*(each.formula for each in branches if isinstance(each, Question)))
    attributes = with_operands([*parameters.values(), *(test.attribute for test in tests)])
    ends = [each for each in branches if isinstance(each, End)]
    outcomes: list[Outcome] = [each.outcome for each in ends if each.outcome is not None]
    if not outcomes:
        raise ModelError(f"{name} never returns a value.")
    name, types = unused_name(name, parameters), set(map(type, outcomes))
    if types == {bool} or (float in types and types <= {int, float}):
        kind: Kind = "boolean" if types == {bool} else "number"
        return Schema(tuple(attributes), Attribute(name, kind, declared=False))
    for end in (each for each in ends if isinstance(each.outcome, float)):
        raise ModelError(
            f"line {end.line}: a fraction is returned beside outcomes of another type."
        )
    classes = tuple(each for each in outcomes if not isinstance(each, float))
    return Schema(tuple(attributes), Attribute(name, "category", classes, declared=False))
