"""The text of a module that defines `predict(row)`."""

import builtins
import inspect
import keyword
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from logictree.formats.comments import model_origin, opening_comments, python_comment
from logictree.formats.decision_list import Step, require_exportable, steps_of
from logictree.formats.python import readers
from logictree.formats.python.ensembles import ensemble_functions
from logictree.formats.python.expressions import (
    PREDICT_DOCSTRING,
    Expressions,
    function_text,
    literal,
    tuple_text,
)
from logictree.logic.trees.numbering import leaves_by_rule
from logictree.model.ensemble import Ensemble
from logictree.model.expression import with_operands
from logictree.model.floats import is_in_floats
from logictree.model.formula import definitions_in
from logictree.model.prediction import class_shares
from logictree.model.probabilities import evident_positive, has_probabilities, is_class_weighted
from logictree.model.reading import TRUTH_WORDS
from logictree.model.rules import Comment, Origin
from logictree.model.schema import Attribute
from logictree.model.tree import Model, Tree
from logictree.model.values import Outcome

_INDENT = "    "
_WIDTH = 100
_HEADER = '''"""A decision model, exported by logictree. It needs only Python 3.10 or later."""'''
_NUMBER_DOCSTRING = '''"""The number of the first rule that takes a row, counted from 1."""'''
_PREDICT_PROBA = '''def predict_proba(row: Mapping[str, Any]) -> list[float]:
    """The {} of each of CLASSES for a row."""
    probabilities = _PROBABILITIES[rule_number(row)]
    return [probabilities.get(place, 0.0) for place in range(len(CLASSES))]'''
_MODULES = ("datetime", "decimal", "fractions", "math", "unicodedata")
_OWN_NAMES = "row predict predict_proba rule_number CLASSES POSITIVE Any Mapping"
_RESERVED = frozenset([*dir(builtins), *keyword.kwlist, *_MODULES, *_OWN_NAMES.split()])


def python_module(model: Model, *, keep_case: bool = False, rule_number: bool = False) -> str:
    """`predict` comes first, as the part to read, and the functions that it calls follow."""
    require_exportable(model)
    schema, origin = model.schema.only(model.tested), model_origin(model)
    attributes = with_operands([*schema.columns, *schema.computed])
    variables = _variables(schema, [name for name in origin.definitions if name not in schema])
    body = [line for each in attributes for line in _assignment(each, variables, keep_case)]
    if body:
        body.append("")
    constants, public = _public_functions(model, body, variables, rule_number)
    functions = _readers_called_by("\n".join(public))
    code = "\n".join([*constants, *public, *functions])
    head = [_HEADER, "", *(f"import {module}" for module in _MODULES if f"{module}." in code)]
    head += ["from collections.abc import Mapping", "from typing import Any", ""]
    head += map(python_comment, opening_comments(model, with_formulas=False))
    head += [f"# {line}" for line in str(schema).split("\n")]
    if constants:
        head += ["", *constants]
    return "\n\n\n".join(["\n".join(head), *public, *functions]) + "\n"


def _public_functions(
    model: Model, body: list[str], variables: dict[str, str], rule_number: bool
) -> tuple[list[str], list[str]]:
    """The lines that define constants, and `predict` and its kin, which all open with `body`."""
    if isinstance(model, Ensemble) and not rule_number:
        return [], ensemble_functions(model, body, variables)
    origin, steps = model_origin(model), steps_of(model, inline_names=False)
    constants, decision = _decision(steps, origin, variables, _outcome_literal)
    types = dict.fromkeys(type(value).__name__ for value in model.schema.classes or [0.0])
    has_gaps = any(step.outcome is None and not step.opens_block for step in steps)
    or_none = " | None" if has_gaps else ""
    result = " | ".join(types) + or_none
    public = [function_text("predict", result, [*PREDICT_DOCSTRING, *body, *decision])]
    if rule_number or has_probabilities(model):
        steps = steps_of(model, inline_names=False, rule_numbers=True)
        origin = replace(origin, comments={})
        used, numbering = _decision(steps, origin, variables, lambda at: str(int(at)))
        constants += [line for line in used if line not in constants]
        lines = [_NUMBER_DOCSTRING, *body, *numbering]
        public.append(function_text("rule_number", "int" + or_none, lines))
    if isinstance(model, Tree) and has_probabilities(model):
        what = "weighted probability" if is_class_weighted(model) else "probability"
        public += [_PREDICT_PROBA.format(what), _probability_tables(model)]
    return constants, public


def _readers_called_by(code: str) -> list[str]:
    """The source of each function of `readers` that the code needs, directly or through another."""
    sources: dict[str, str] = {}
    pending = [code]
    while pending:
        for name in re.findall(r"\b_[a-z_]+\b", pending.pop()):
            if name not in sources and inspect.isfunction(function := getattr(readers, name, None)):
                sources[name] = inspect.getsource(function).rstrip()
                pending.append(sources[name])
    return list(sources.values())


def _decision(
    steps: list[Step], origin: Origin, variables: dict[str, str], spelt: Callable[[Outcome], str]
) -> tuple[list[str], list[str]]:
    """The lines that define the constants in use, and those that decide once the cells are read."""
    expressions, lines = Expressions(variables, origin.constant_names), list[str]()

    def add(level: int, line: str, comment: Comment) -> None:
        lines.extend(_INDENT * level + python_comment(text) for text in comment.above)
        remark = f"  {python_comment(comment.beside)}" if comment.beside else ""
        lines.append(_INDENT * level + line + remark)

    for node in definitions_in(step.test for step in steps if step.test is not None):
        assignment = f"{variables[node.name]} = {expressions.text(replace(node, name=''))}"
        add(0, assignment, origin.comments.get(node.name, Comment()))
    if lines:
        lines.append("")
    for level, test, outcome, comment, opens_block in steps:
        if test is not None:
            add(level, f"if {expressions.text(test)}:", comment)
            level, comment = level + 1, Comment()
        if not opens_block:
            add(level, f"return {None if outcome is None else spelt(outcome)}", comment)
    constants = [
        f"{variables[name]} = {literal(value)}"
        for name, value in origin.constants.items()
        if name in expressions.used
    ]
    return constants, lines


def _outcome_literal(outcome: Outcome) -> str:
    return repr(outcome) if isinstance(outcome, float) else literal(outcome)


def _probability_tables(tree: Tree) -> str:
    lines = [f"CLASSES = {tuple_text(map(literal, tree.schema.classes))}"]
    if (positive := evident_positive(tree.schema)) is not None:
        lines.append(f"POSITIVE = {literal(tree.schema.classes[positive])}")
    lines += [
        "# For each rule, the probabilities that are not 0, by their place in CLASSES.",
        "_PROBABILITIES: dict[int, dict[int, float]] = {",
    ]
    for number, shares in enumerate(class_shares(tree)[leaves_by_rule(tree)], 1):
        present = {int(at): float(shares[at]) for at in shares.nonzero()[0]}
        lines.append(f"{_INDENT}{number}: {present},")
    return "\n".join([*lines, "}"])


def _variables(attributes: Iterable[str], defined: Collection[str]) -> dict[str, str]:
    """A distinct identifier like each name. Python itself reads identifiers in NFKC form."""
    variables, taken = {}, set(_RESERVED)
    for name in (*attributes, *defined):
        spelt = unicodedata.normalize("NFKC", name if name in defined else name.lower())
        stem = "_".join(re.findall(r"[^\W_]+", spelt))
        stem = stem if stem.isidentifier() else f"x_{stem}"
        variable = stem = stem if stem.isidentifier() else "x"
        count = 1
        while variable in taken:
            variable = f"{stem}_" if count == 1 and stem in _RESERVED else f"{stem}_{count + 1}"
            count += 1
        variables[name] = variable
        taken.add(variable)
    return variables


def _assignment(attribute: Attribute, variables: dict[str, str], keep_case: bool) -> list[str]:
    """The lines that read one cell into its variable, or that compute it from earlier ones."""
    variable = variables[attribute.name]
    if attribute.expression:
        value = Expressions(variables, {}).computed(
            attribute.expression, keep_case, is_in_floats(attribute)
        )
        return [f"{variable} = {value}"]
    arguments = ["row", literal(attribute.name)]
    if attribute.reading.missing:
        markers = dict.fromkeys(map(literal, [*attribute.blanks, *attribute.reading.missing]))
        arguments[0] = f"_unmarked(row, {arguments[1]}, {tuple_text(markers)})"
    if attribute.kind == "category":
        listed = list(map(literal, attribute.values))
        arguments.append(tuple_text([*listed, "..."] if attribute.open else listed))
    if attribute.kind == "boolean" and attribute.reading.booleans:
        spellings = (
            [word for word, each in TRUTH_WORDS.items() if each == truth] for truth in (False, True)
        )
        arguments.append(
            f"words={tuple_text(tuple_text(map(literal, each)) for each in spellings)}"
        )
    reader = "_number" if attribute.is_numeric else f"_{attribute.kind}"
    options = attribute.reading.settings() | {
        "whole": attribute.kind == "integer" or None,
        "low": attribute.low,
        "high": attribute.high,
        "default": attribute.default,
        "missing": attribute.nullable or None,
        "keep_case": keep_case or attribute.reading.keep_case or None,
    }
    taken = getattr(readers, reader).__kwdefaults__
    arguments += [f"{key}={literal(options[key])}" for key in taken if options.get(key) is not None]
    opening = f"{variable} = {reader}("
    if len(line := f"{opening}{', '.join(arguments)})") <= _WIDTH - len(_INDENT):
        return [line]
    return [opening, *(f"{_INDENT}{argument}," for argument in arguments), ")"]
