"""The text of a module that defines `predict(row)`."""

import builtins
import inspect
import keyword
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from logictree.formats.comments import model_wording, opening_comments, python_comment
from logictree.formats.decision_list import require_exportable, steps_of
from logictree.formats.python import readers
from logictree.formats.python.expressions import Expressions, literal, tuple_text
from logictree.logic.numbering import leaves_by_rule, numbered
from logictree.model.formula import definitions_in
from logictree.model.prediction import class_shares
from logictree.model.probabilities import has_probabilities
from logictree.model.reading import TRUTH_WORDS
from logictree.model.rules import Comment, Wording
from logictree.model.schema import Attribute
from logictree.model.tree import Model, Tree
from logictree.model.values import Outcome

_INDENT = "    "
_WIDTH = 100
_HEADER = '''"""A decision model, exported by logictree. It needs only Python 3.10 or later."""'''
_PREDICT_DOCSTRING = '''"""The outcome for a row, a dict with None for a blank.

    A row that the model does not accept raises ValueError.
    """'''
_NUMBER_DOCSTRING = '''"""The number of the first rule that takes a row, counted from 1."""'''
_PREDICT_PROBA = '''def predict_proba(row: Mapping[str, Any]) -> list[float]:
    """The probability of each of CLASSES for a row."""
    probabilities = _PROBABILITIES[rule_number(row)]
    return [probabilities.get(place, 0.0) for place in range(len(CLASSES))]'''
_READERS: dict[str, list[Callable[..., object]]] = {
    "category": [readers._category, readers._tidy, readers._loose, readers._as_number],
    "boolean": [readers._boolean],
    "number": [readers._number, readers._amount],
    "integer": [readers._number, readers._amount],
    "date": [readers._date],
    "time": [readers._time],
}
_MODULES = ("datetime", "decimal", "fractions", "math", "unicodedata")
_RESERVED = frozenset(
    [*dir(builtins), *keyword.kwlist, *_MODULES, "row", "predict", "rule_number", "Any", "Mapping"]
)


def python_module(model: Model, *, keep_case: bool = False, rule_number: bool = False) -> str:
    """`predict` comes first, as the part to read, and the functions that it calls follow."""
    require_exportable(model)
    attributes = [model.schema[name] for name in model.tested]
    kinds = {attribute.kind for attribute in attributes}
    called = [reader for kind, some in _READERS.items() if kind in kinds for reader in some]
    called += [readers._cell, readers._blank] if called else []
    called += [readers._unmarked, readers._as_number] * any(
        each.reading.missing for each in attributes
    )
    imports = {
        "datetime": bool(kinds & {"date", "time"}),
        "decimal": bool(kinds & {"number", "integer", "category"}),
        "math": readers._as_number in called or bool(kinds & {"number", "integer", "category"}),
        "unicodedata": "category" in kinds,
    }
    names = model_wording(model).definitions
    variables = _variables([attribute.name for attribute in attributes], names)
    body = [line for each in attributes for line in _reading(each, variables[each.name], keep_case)]
    body += [""] * bool(body)
    constants, decision = _decision(model, model_wording(model), variables, _outcome_literal)
    types = dict.fromkeys(type(value).__name__ for value in model.schema.classes or [0.0])
    public = [_function("predict", " | ".join(types), _PREDICT_DOCSTRING, body + decision)]
    if rule_number or has_probabilities(model):
        wording = replace(model_wording(model), comments={})
        used, numbering = _decision(numbered(model), wording, variables, lambda at: str(int(at)))
        constants += [line for line in used if line not in constants]
        public.append(_function("rule_number", "int", _NUMBER_DOCSTRING, body + numbering))
    if isinstance(model, Tree) and has_probabilities(model):
        public += [_PREDICT_PROBA, _probabilities(model)]
    imports["fractions"] = any("fractions.Fraction(" in text for text in public)
    head = [_HEADER, "", *(f"import {module}" for module in _MODULES if imports[module])]
    head += ["from collections.abc import Mapping", "from typing import Any", ""]
    head += map(python_comment, opening_comments(model, with_formulas=False))
    head += [f"# {line}" for line in str(model.schema.only(model.tested)).split("\n")]
    head += [""] * bool(constants) + constants
    functions = [inspect.getsource(reader).rstrip() for reader in dict.fromkeys(called)]
    return "\n\n\n".join(["\n".join(head), *public, *functions]) + "\n"


def _decision(
    model: Model, wording: Wording, variables: dict[str, str], spelt: Callable[[Outcome], str]
) -> tuple[list[str], list[str]]:
    """The lines that define the constants in use, and those that decide once the cells are read."""
    steps = steps_of(model, inline_names=False)
    expressions, lines = Expressions(variables, wording.constant_names), list[str]()

    def add(level: int, line: str, comment: Comment) -> None:
        lines.extend(_INDENT * level + python_comment(text) for text in comment.above)
        remark = f"  {python_comment(comment.beside)}" if comment.beside else ""
        lines.append(_INDENT * level + line + remark)

    for node in definitions_in(step.test for step in steps if step.test is not None):
        assignment = f"{variables[node.name]} = {expressions.text(replace(node, name=''))}"
        add(0, assignment, wording.comments.get(node.name, Comment()))
    lines += [""] * bool(lines)
    for level, test, outcome, comment in steps:
        if test is not None:
            add(level, f"if {expressions.text(test)}:", comment)
            level, comment = level + 1, Comment()
        if outcome is not None:
            add(level, f"return {spelt(outcome)}", comment)
    constants = [
        f"{variables[name]} = {literal(value)}"
        for name, value in wording.constants.items()
        if name in expressions.used
    ]
    return constants, lines


def _outcome_literal(outcome: Outcome) -> str:
    return repr(outcome) if isinstance(outcome, float) else literal(outcome)


def _function(name: str, result: str, docstring: str, body: list[str]) -> str:
    signature = f"def {name}(row: Mapping[str, Any]) -> {result}:"
    return "\n".join([signature, *(line and _INDENT + line for line in [docstring, *body])])


def _probabilities(tree: Tree) -> str:
    lines = [
        f"CLASSES = {tuple_text(map(literal, tree.schema.classes))}",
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


def _reading(attribute: Attribute, variable: str, keep_case: bool) -> list[str]:
    """The lines that read one cell into its variable."""
    arguments = ["row", literal(attribute.name)]
    if attribute.reading.missing:
        markers = dict.fromkeys(map(literal, [*attribute.blanks, *attribute.reading.missing]))
        arguments[0] = f"_unmarked(row, {arguments[1]}, {tuple_text(markers)})"
    keep_case = keep_case or attribute.reading.keep_case
    if attribute.kind == "category":
        arguments.append(tuple_text([*map(literal, attribute.values), *["..."] * attribute.open]))
    if attribute.kind == "boolean" and attribute.reading.booleans:
        spellings = (
            [word for word, each in TRUTH_WORDS.items() if each == truth] for truth in (False, True)
        )
        arguments.append(
            f"words={tuple_text(tuple_text(map(literal, each)) for each in spellings)}"
        )
    options = {
        "percent": (attribute.is_numeric and attribute.reading.percent) or None,
        "unit": (attribute.is_numeric and attribute.reading.unit) or None,
        "whole": attribute.kind == "integer" or None,
        "low": attribute.low,
        "high": attribute.high,
        "default": attribute.default,
        "missing": attribute.nullable or None,
        "keep_case": (keep_case and attribute.kind == "category") or None,
    }
    arguments += [f"{key}={literal(value)}" for key, value in options.items() if value is not None]
    opening = f"{variable} = {_READERS[attribute.kind][0].__name__}("
    if len(line := f"{opening}{', '.join(arguments)})") <= _WIDTH - len(_INDENT):
        return [line]
    return [opening, *(f"{_INDENT}{argument}," for argument in arguments), ")"]
