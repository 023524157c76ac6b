"""The text of a module that defines `predict(row)`."""

import builtins
import inspect
import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

from logictree.formats.clauses import Clause, joined
from logictree.formats.decision_list import steps_of
from logictree.formats.python import readers
from logictree.model.condition import Condition, RangeCondition, SetCondition, Span
from logictree.model.formula import Connective, fold
from logictree.model.schema import Attribute
from logictree.model.tree import Model
from logictree.model.values import Value, number_text

_INDENT = "    "
_WIDTH = 100
_HEADER = '''"""A decision model, exported by logictree. It needs only Python 3.10 or later."""'''
_PREDICT_DOCSTRING = '''"""The outcome for a row, a dict with None for a blank.

    A row that the model does not accept raises ValueError.
    """'''
_READERS: dict[str, list[Callable[..., object]]] = {
    "category": [readers._category, readers._tidy, readers._loose, readers._as_number],
    "boolean": [readers._boolean],
    "number": [readers._number, readers._amount],
    "integer": [readers._number, readers._amount],
    "date": [readers._date],
    "time": [readers._time],
}
_MODULES = ("datetime", "decimal", "math", "unicodedata")
_RESERVED = frozenset([*dir(builtins), *keyword.kwlist, *_MODULES, "row", "predict"])


def python_module(model: Model, keep_case: bool) -> str:
    """`predict` comes first, as the part to read, and the functions that it calls follow."""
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
    head = [_HEADER, "", *(f"import {module}" for module in _MODULES if imports[module])]
    head += ["from collections.abc import Mapping", "from typing import Any", ""]
    head += [f"# {line}" for line in str(model.schema.only(model.tested)).split("\n")]
    functions = [inspect.getsource(reader).rstrip() for reader in dict.fromkeys(called)]
    return (
        "\n\n\n".join(["\n".join(head), _predict(model, attributes, keep_case), *functions]) + "\n"
    )


def _predict(model: Model, attributes: list[Attribute], keep_case: bool) -> str:
    variables = _variables(attribute.name for attribute in attributes)
    body = [line for each in attributes for line in _reading(each, variables[each.name], keep_case)]
    body += [""] if body else []

    @cache
    def spelt(test: Condition) -> Clause:
        variable = variables[test.attribute.name]
        if isinstance(test, SetCondition):
            return _set_test(test, variable)
        assert isinstance(test, RangeCondition)
        return _range_test(test, variable)

    for level, test, outcome in steps_of(model):
        if test is not None:
            body.append(f"{_INDENT * level}if {fold(test, spelt, _compound).text}:")
        if outcome is not None:
            result = repr(outcome) if isinstance(outcome, float) else _literal(outcome)
            body.append(f"{_INDENT * (level + (test is not None))}return {result}")
    types = dict.fromkeys(type(value).__name__ for value in model.schema.classes or [0.0])
    signature = f"def predict(row: Mapping[str, Any]) -> {' | '.join(types)}:"
    return "\n".join(
        [signature, *(line and _INDENT + line for line in [_PREDICT_DOCSTRING, *body])]
    )


def _variables(names: Iterable[str]) -> dict[str, str]:
    """A distinct identifier like each name. Python itself reads identifiers in NFKC form."""
    variables, taken = {}, set(_RESERVED)
    for name in names:
        stem = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name.lower())))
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
    arguments = ["row", _literal(attribute.name)]
    if attribute.reading.missing:
        markers = dict.fromkeys(map(_literal, [*attribute.blanks, *attribute.reading.missing]))
        arguments[0] = f"_unmarked(row, {arguments[1]}, {_tuple(markers)})"
    keep_case = keep_case or attribute.reading.keep_case
    if attribute.kind == "category":
        arguments.append(_tuple([*map(_literal, attribute.values), *["..."] * attribute.open]))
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
    arguments += [f"{key}={_literal(value)}" for key, value in options.items() if value is not None]
    opening = f"{variable} = {_READERS[attribute.kind][0].__name__}("
    if len(line := f"{opening}{', '.join(arguments)})") <= _WIDTH - len(_INDENT):
        return [line]
    return [opening, *(f"{_INDENT}{argument}," for argument in arguments), ")"]


def _set_test(test: SetCondition, variable: str) -> Clause:
    if test.is_empty or test.is_full:
        return Clause(str(test.is_full))
    attribute, others = test.attribute, ~test
    if attribute.kind == "boolean" and not attribute.nullable:
        return Clause(variable if True in test else f"not {variable}")
    negated = test.others or (not attribute.open and (others.size() or 0) < (test.size() or 0))
    listed = others if negated else test
    values: list[Value | None] = [*listed.values, *[None] * listed.missing]
    if {bool, int} <= set(map(type, attribute.values)):
        # Python would take 1 and True for the same.
        variable, values = f"repr({variable})", [repr(value) for value in values]
    if len(values) > 1:
        return Clause(f"{variable} {'not in' if negated else 'in'} {_tuple(map(_literal, values))}")
    is_singleton = values[0] is None or isinstance(values[0], bool)
    sign = ("is", "is not")[negated] if is_singleton else ("==", "!=")[negated]
    return Clause(f"{variable} {sign} {_literal(values[0])}")


def _range_test(test: RangeCondition, variable: str) -> Clause:
    if test.is_empty or test.is_full:
        return Clause(str(test.is_full))
    blank_is_none = not test.attribute.is_numeric
    missing = f"{variable} is None" if blank_is_none else f"math.isnan({variable})"
    present = f"{variable} is not None" if blank_is_none else f"not {missing}"
    if not (~test).has_values:
        return Clause(present)
    spans = [_span_test(test, span, variable) for span in test.spans]
    if test.missing:
        return joined("or", [missing, *spans])
    inside = joined("or", spans)
    return joined("and", [present, inside]) if blank_is_none and test.attribute.nullable else inside


def _span_test(test: RangeCondition, span: Span, variable: str) -> str:
    first, last = test.ends(span)
    if first == last:
        return f"{variable} == {_literal(test.attribute.value_at(first))}"
    *lower, (sign, bound) = test.bounds(span)
    opening = "".join(f"{_literal(low)} {above.replace('>', '<')} " for above, low in lower)
    return f"{opening}{variable} {sign} {_literal(bound)}"


def _compound(connective: Connective, parts: list[Clause]) -> Clause:
    if connective in ("and", "or"):
        return joined(connective, parts or [str(connective == "and")])
    bracketed = [f"({part.text})" for part in parts]
    if connective == "not":
        return Clause(f"not {bracketed[0]}")
    if connective == "implies":
        return joined("or", [f"not {bracketed[0]}", parts[1]])
    if len(parts) == 2:
        return Clause((" == " if connective == "iff" else " != ").join(bracketed))
    return Clause(f"sum([{', '.join(part.text for part in parts)}]) % 2 == 1")


def _tuple(items: Iterable[str]) -> str:
    items = list(items)
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _literal(value: Value | None) -> str:
    if isinstance(value, float):
        return number_text(value).replace("inf", "math.inf")
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return f'"{repr(str(value))[1:-1]}"'
    return repr(str(value) if isinstance(value, str) else value)
