"""Models as JSON, as docs/json-format.md describes it.

Nodes and formulas are flat lists, so no reader has to recurse on a model's depth. Each attribute,
node and rule has a line of its own, so that files compare well under version control.
"""

import json
import math
from collections.abc import Iterable, Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np

from logictree.formats.json.ensembles import link_entry, tree_entries
from logictree.model.condition import Condition, RangeCondition, SetCondition
from logictree.model.ensemble import Ensemble
from logictree.model.expression import Expression, Operand, kind_of
from logictree.model.formula import Compound, Step, postfix
from logictree.model.rules import Rule
from logictree.model.schema import Attribute
from logictree.model.tree import Model, Tree, edges_in, source_text
from logictree.model.validation import require_consistent_counts
from logictree.model.values import plain_text
from logictree.runtime.errors import ModelError

FORMAT = "logictree"
VERSION = 3
NODE_LABELS = (
    "attribute",
    "outcome",
    "rows",
    "samples",
    "counts",
    "probabilities",
    "mean",
    "variance",
)


def model_json(model: Model) -> Iterator[str]:
    """The text of a model's file, piece by piece."""
    if isinstance(model, Tree):
        require_consistent_counts(model)
    kind = "tree" if isinstance(model, Tree) else "rules"
    kind = "ensemble" if isinstance(model, Ensemble) else kind
    yield f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n  "kind": "{kind}"'
    yield from _list_member("attributes", map(_attribute, model.schema.attributes))
    yield _member("target", _attribute(model.schema.target))
    if model.schema.positive is not None:
        yield _member("positive", model.schema.positive)
    if (text := source_text(model)) is not None:
        yield from _list_member("source", text.removesuffix("\n").split("\n"))
    if isinstance(model, Tree):
        if "learning" in model.graph:
            yield _member("learning", model.graph["learning"])
        yield from _list_member("nodes", _nodes(model))
    elif isinstance(model, Ensemble):
        yield _member("link", link_entry(model))
        yield from _list_member("tests", map(_step, model.tests))
        yield from _list_member("trees", tree_entries(model))
    else:
        if model.comment:
            yield _member("comment", model.comment)
        defined: dict[str, Compound] = {}
        yield from _list_member("rules", (_rule(rule, defined) for rule in model.rules))
        if model.otherwise is not None:
            ending = _ending(model.otherwise, model.otherwise_line, model.otherwise_comment)
            yield _member("otherwise", ending)
        if model.dont_care is not None:
            yield _member("dont_care", list(map(_step, postfix(model.dont_care, defined))))
        yield _member("proven", model.proven)
    yield "\n}\n"


def _plain(value: object) -> Any:
    if isinstance(value, date | time):
        return plain_text(value)
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"it holds a {type(value).__name__}")


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain)


def _text(value: object) -> str:
    try:
        return _ENCODER.encode(value)
    except (TypeError, ValueError) as error:
        raise ModelError(f"The model cannot be written as JSON: {error}.") from None


def _member(key: str, value: object) -> str:
    return f',\n  "{key}": {_text(value)}'


def _list_member(key: str, entries: Iterable[object]) -> Iterator[str]:
    yield f',\n  "{key}": ['
    for index, entry in enumerate(entries):
        yield f"{',' if index else ''}\n    {_text(entry)}"
    yield "\n  ]"


def _attribute(attribute: Attribute) -> dict[str, Any]:
    if attribute.expression:
        return {"name": attribute.name, "expression": _operand(attribute.expression)}
    optional = {
        "values": attribute.values if attribute.kind == "category" else None,
        "ranked": attribute.ranked or None,
        "open": attribute.open or None,
        "nullable": attribute.nullable or None,
        "low": attribute.low,
        "high": attribute.high,
        "default": attribute.default,
        "declared": None if attribute.declared else False,
        "unquoted": attribute.unquoted or None,
        "commonest": attribute.commonest or None,
        "reading": attribute.reading.settings() or None,
    }
    given = {key: value for key, value in optional.items() if value is not None}
    return {"name": attribute.name, "kind": attribute.kind, **given}


def _operand(operand: Operand) -> dict[str, Any]:
    if isinstance(operand, Expression):
        return {"operator": operand.operator, "operands": list(map(_operand, operand.operands))}
    if isinstance(operand, Attribute):
        return {"attribute": operand.name}
    return {kind_of(operand): f"{operand:f}" if isinstance(operand, Decimal) else operand}


def _nodes(tree: Tree) -> Iterator[dict[str, Any]]:
    arrivals = [
        {"parent": parent, "condition": _condition(test)} for parent, test in edges_in(tree)
    ]
    for arrival, (_, labels) in zip([{}, *arrivals], tree.nodes(data=True), strict=True):
        yield arrival | {name: labels[name] for name in NODE_LABELS if name in labels}


def _condition(test: Condition) -> dict[str, Any]:
    missing = {"missing": True} if test.missing else {}
    if isinstance(test, RangeCondition):
        value_at = test.attribute.value_at
        spans = [
            [None if math.isinf(end) else value_at(end) for end in span] for span in test.spans
        ]
        return {"ranges": spans, **missing}
    assert isinstance(test, SetCondition)
    is_most = test.members.bit_count() > max(2, test.attribute.width // 2)
    if test.others or (is_most and not test.attribute.open):
        return {"not_in": (~test).values, **missing}
    return {"in": test.values, **missing}


def _rule(rule: Rule, defined: dict[str, Compound]) -> dict[str, Any]:
    steps = list(map(_step, postfix(rule.formula, defined)))
    return {"tier": rule.tier, **_ending(rule.outcome, rule.line, rule.comment), "formula": steps}


def _step(step: Step) -> dict[str, Any]:
    if isinstance(step, Condition):
        return {"attribute": step.attribute.name, **_condition(step)}
    if isinstance(step, str):
        return {"use": step}
    optional = {"name": step.name, "numbers": [f"{number:f}" for number in step.numbers]}
    given = {key: value for key, value in optional.items() if value}
    return {"connective": step.connective, "operands": step.operands, **given}


def _ending(outcome: object, line: int | None, comment: str) -> dict[str, Any]:
    remarks = {"line": line, "comment": comment}
    return {"outcome": outcome, **{key: value for key, value in remarks.items() if value}}
