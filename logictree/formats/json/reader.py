"""Models from the JSON that `writer` writes. Nothing in a file is taken on trust."""

import json
import math
import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from logictree.formats.json.ensembles import read_ensemble
from logictree.formats.json.writer import FORMAT, VERSION
from logictree.model.computed import computed
from logictree.model.condition import Condition, one_of, within
from logictree.model.expression import MAX_PARTS, Expression, Operand
from logictree.model.formula import Compound, Formula, Operation, Step, from_postfix, is_score
from logictree.model.limits import MAX_NODES
from logictree.model.reading import Reading
from logictree.model.rules import Rule, RuleSet
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Model, Tree
from logictree.model.validation import checked_tree, require_consistent_counts
from logictree.model.values import Category, name_text
from logictree.runtime.errors import LimitError, ModelError, errors_in, suggestion
from logictree.runtime.files import decoded

_Shape = Mapping[str, tuple[type, ...]]

_NUMBER = (int, float)
_VALUE = (str, int, float, bool)
_HEAD: _Shape = {
    "format": (str,),
    "version": (int,),
    "kind": (str,),
    "attributes": (list,),
    "target": (dict,),
}
_MODEL: _Shape = {**_HEAD, "positive": (str, int, bool), "source": (list,)}
_TREE: _Shape = {**_MODEL, "learning": (dict,), "nodes": (list,)}
_RULE_SET: _Shape = {
    **_MODEL,
    "comment": (str,),
    "rules": (list,),
    "otherwise": (dict,),
    "dont_care": (list,),
    "proven": (bool,),
}
_ENSEMBLE: _Shape = {
    **_HEAD,
    "positive": _MODEL["positive"],
    "link": (dict,),
    "tests": (list,),
    "trees": (list,),
}
_ATTRIBUTE: _Shape = {
    **dict.fromkeys(["name", "kind"], (str,)),
    **dict.fromkeys(["ranked", "open", "nullable", "declared"], (bool,)),
    **dict.fromkeys(["low", "high", "default"], _VALUE),
    **dict.fromkeys(["values", "unquoted", "commonest"], (list,)),
    "reading": (dict,),
}
_OPERAND: _Shape = {
    **dict.fromkeys(["operator", "attribute", "number", "date", "text"], (str,)),
    "operands": (list,),
}
_READING: _Shape = {name: (type(value),) for name, value in vars(Reading()).items()} | {
    "missing": (list,)
}
_NODE: _Shape = {
    **dict.fromkeys(["rows", "mean", "variance"], _NUMBER),
    "parent": (int,),
    "samples": (int,),
    "condition": (dict,),
    "attribute": (str,),
    "outcome": (*_VALUE, type(None)),
    "counts": (list,),
    "probabilities": (list,),
}
_CONDITION: _Shape = {"in": (list,), "not_in": (list,), "ranges": (list,), "missing": (bool,)}
_TEST: _Shape = {**_CONDITION, "attribute": (str,)}
_STEP: _Shape = {"connective": (str,), "operands": (int,), "name": (str,), "numbers": (list,)}
_ENDING: _Shape = {"outcome": _VALUE, "line": (int,), "comment": (str,)}
_RULE: _Shape = {**_ENDING, "tier": (int,), "formula": (list,)}
_YEAR = re.compile(r'"(\d{4})-\d\d-\d\d"')
_DECIMAL = re.compile(r"-?[0-9]{1,40}(?:\.[0-9]{1,40})?")


def read_json(content: bytes, source: str) -> Model:
    return model_from_json(decoded(content, source), source)


def model_from_json(text: str, source: str) -> Model:
    document = _document(text, source)
    try:
        model: Model
        if document["version"] < 3:
            _keep_century(document, [int(year) for year in _YEAR.findall(text)])
        if document.get("kind") == "tree":
            model = _tree(_fields(document, _TREE, *_HEAD, "nodes"))
        elif document.get("kind") == "rules":
            model = _rule_set(_fields(document, _RULE_SET, *_HEAD, "rules"))
        elif document.get("kind") == "ensemble":
            model = _ensemble(_fields(document, _ENSEMBLE, *_HEAD, "link", "tests", "trees"))
        else:
            raise ModelError('Its "kind" is not "tree", "rules" or "ensemble".')
        if not all(isinstance(line, str) for line in document.get("source", ())):
            raise ModelError('"source" has a value of the wrong type.')
    except ModelError as error:
        raise error.prefixed(f"{source} is damaged. ") from None
    if lines := document.get("source"):
        from logictree.formats.json.origin import with_origin

        return with_origin(model, "\n".join(lines) + "\n")
    return model


def _document(text: str, source: str) -> dict[str, Any]:
    try:
        document = json.loads(text, parse_constant=_finite, parse_float=_finite)
    except json.JSONDecodeError as error:
        if not text[error.pos :].strip() or error.msg.startswith("Unterminated"):
            raise ModelError(f"{source} is damaged: it ends too soon.") from None
        place = f"line {error.lineno}, column {error.colno}"
        raise ModelError(f"{source} is damaged: it is not valid JSON at {place}.") from None
    except (ValueError, RecursionError):
        raise ModelError(f"{source} is damaged: it holds a value that no model has.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ModelError(f"{source} is JSON, but not a model that logictree saved.")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise ModelError(f"{source} is damaged: it gives no format version.")
    if version > VERSION:
        raise ModelError(
            f"{source} was saved by a newer logictree, in format version {version}; this one reads "
            f"up to version {VERSION}. Upgrade logictree to open it."
        )
    return document


def _keep_century(document: dict[str, Any], years: list[int]) -> None:
    """Before version 3, 14/03/60 was in 2060. Its own years show if a model rests on that."""
    if not years or min(years) < 1969:  # No two digits stood for so early a year.
        return
    entries = document.get("attributes")
    for entry in entries if isinstance(entries, list) else ():
        is_date = isinstance(entry, dict) and entry.get("kind") == "date"
        if is_date and isinstance(reading := entry.setdefault("reading", {}), dict):
            reading |= {"last_year": 2068} if max(years) >= 2030 else {"asks_century": True}


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _fields(entry: object, shape: _Shape, *required: str) -> dict[str, Any]:
    """The entry, if it has the required keys, no unknown ones, and values of the right types."""
    if not isinstance(entry, dict):
        raise ModelError("It is not a JSON object.")
    for key, value in entry.items():
        if key not in shape:
            raise ModelError(f"{json.dumps(key[:40])} is not a known key.{suggestion(key, shape)}")
        if type(value) not in shape[key]:
            raise ModelError(f'"{key}" has a value of the wrong type.')
    for key in required:
        if key not in entry:
            raise ModelError(f'"{key}" is absent.')
    return entry


def _schema(document: dict[str, Any]) -> Schema:
    attributes: list[Attribute] = []
    named: dict[str, Attribute] = {}
    for index, entry in enumerate(document["attributes"], start=1):
        with errors_in(f"In attribute {index}: "):
            is_computed = isinstance(entry, dict) and "expression" in entry
            attributes.append(
                _computed_attribute(entry, named) if is_computed else _attribute(entry)
            )
            named[attributes[-1].name] = attributes[-1]
    with errors_in("In the target: "):
        target = _attribute(document["target"])
    return Schema(tuple(attributes), target, _positive(document, target))


def _positive(document: dict[str, Any], target: Attribute) -> Category | None:
    """The positive class. Before version 3, a tree's constraints were about its last class."""
    settings = document.get("learning", {})
    is_constrained = settings.get("increasing") or settings.get("decreasing")
    if document["version"] < 3 and is_constrained and target.values:
        return target.values[-1]
    return document.get("positive")


def _computed_attribute(entry: object, named: Mapping[str, Attribute]) -> Attribute:
    fields = _fields(entry, {"name": (str,), "expression": (dict,)}, "name")
    expression = _operand(fields["expression"], named, MAX_PARTS)
    if not isinstance(expression, Expression):
        raise ModelError("Its expression has no operator.")
    return computed(expression, fields["name"])


def _operand(entry: object, named: Mapping[str, Attribute], depth_left: int) -> Operand:
    fields = _fields(entry, _OPERAND)
    if fields.keys() == {"operator", "operands"} and depth_left:
        operands = [_operand(each, named, depth_left - 1) for each in fields["operands"]]
        return Expression(fields["operator"], tuple(operands))
    match list(fields.items()):
        case [("attribute", name)] if name in named:
            return named[name]
        case [("number", digits)] if _DECIMAL.fullmatch(digits):
            return Decimal(digits)
        case [("text" | "date" as kind, written)]:
            constant: str | date = _value(kind, written)
            return constant
    raise ModelError("An operand is an operation, a known attribute, a number, a date or text.")


def _attribute(entry: object) -> Attribute:
    fields = _fields(entry, _ATTRIBUTE, "name", "kind")
    for key in fields.keys() & {"low", "high", "default"}:
        fields[key] = _value(fields["kind"], fields[key])
    fields["values"] = tuple(fields.get("values", ()))
    fields["unquoted"] = tuple(map(str, fields.get("unquoted", ())))
    fields["commonest"] = tuple(_value("category", each) for each in fields.get("commonest", ()))
    settings = _fields(fields.get("reading", {}), _READING)
    settings["missing"] = tuple(settings.get("missing", ()))
    fields["reading"] = Reading(**settings)
    return Attribute(**fields)


def _value(kind: str, written: Any) -> Any:
    if type(written) not in _VALUE:
        raise ModelError("A value is text, a number or a boolean.")
    if kind not in SCALES or SCALES[kind].column_kind == "number":
        return written
    try:
        return SCALES[kind].read(written)
    except (TypeError, ValueError):
        raise ModelError(f"{json.dumps(written)[:40]} is not a {kind}.") from None


def _condition(attribute: Attribute, fields: dict[str, Any]) -> Condition:
    forms = fields.keys() & {"in", "not_in", "ranges"}
    missing = fields.get("missing", False)
    if len(forms) != 1 or ("ranges" in forms) != attribute.is_ordered:
        raise ModelError(f"The condition does not suit {name_text(attribute.name)}.")
    if missing and not attribute.nullable:
        raise ModelError(f"{name_text(attribute.name)} is never missing.")
    if attribute.is_ordered:
        return within(attribute, [_span(attribute, pair) for pair in fields["ranges"]], missing)
    listed = one_of(attribute, [_value(attribute.kind, each) for each in fields[forms.pop()]])
    return (listed if "in" in fields else ~listed).with_missing(missing)


def _span(attribute: Attribute, pair: object) -> tuple[float, float]:
    if not isinstance(pair, list) or len(pair) != 2:
        raise ModelError("A range has two ends.")
    low, high = (
        endless if end is None else attribute.point_of(_value(attribute.kind, end))
        for end, endless in zip(pair, (-math.inf, math.inf), strict=True)
    )
    if low is None or high is None or low >= high:
        raise ModelError(f"A range does not fit {attribute}.")
    return low, high


def _tree(document: dict[str, Any]) -> Tree:
    schema, nodes, edges = _schema(document), document["nodes"], []
    if len(nodes) > MAX_NODES:
        raise LimitError(f"The tree has {len(nodes):,} nodes; the limit is {MAX_NODES:,}.")
    for node, entry in enumerate(nodes):
        with errors_in(f"In node {node}: "):
            _fields(entry, _NODE, *(("parent", "condition") if node else ()))
            parent, test = entry.pop("parent", None), entry.pop("condition", None)
            if "attribute" in entry and "outcome" in entry:
                raise ModelError("It has both an attribute and an outcome.")
            if node:
                if not 0 <= parent < node or "attribute" not in nodes[parent]:
                    raise ModelError("Its parent is not an earlier node with an attribute.")
                attribute = schema.attribute(nodes[parent]["attribute"])
                edges.append((parent, _condition(attribute, _fields(test, _CONDITION))))
    tree = checked_tree(schema, nodes, edges, document.get("learning"))
    require_consistent_counts(tree)
    return tree


def _ensemble(document: dict[str, Any]) -> Model:
    schema, tests = _schema(document), []
    for index, entry in enumerate(document["tests"]):
        with errors_in(f"In test {index}: "):
            tests.append(_test(schema, entry))
    return read_ensemble(schema, document["link"], tests, document["trees"])


def _test(schema: Schema, entry: object) -> Condition:
    fields = _fields(entry, _TEST, "attribute")
    return _condition(schema.attribute(fields["attribute"]), fields)


def _rule_set(document: dict[str, Any]) -> RuleSet:
    schema = _schema(document)
    rules: list[Rule] = []
    names: dict[str, Compound] = {}
    for index, entry in enumerate(document["rules"], start=1):
        with errors_in(f"In rule {index}: "):
            fields = _fields(entry, _RULE, "tier", "outcome", "formula")
            if fields["tier"] < (rules[-1].tier if rules else 0):
                raise ModelError("Its tier is out of order.")
            fields["formula"] = _formula(schema, fields["formula"], names)
            fields["outcome"] = schema.outcome(fields["outcome"])
            rules.append(Rule(**fields))
    ending: dict[str, Any] = {}
    if "otherwise" in document:
        with errors_in("In the closing else: "):
            ending = _fields(document["otherwise"], _ENDING, "outcome")
            ending["outcome"] = schema.outcome(ending["outcome"])
    dont_care = None
    if "dont_care" in document:
        with errors_in('In "dont_care": '):
            dont_care = _formula(schema, document["dont_care"], names)
    return RuleSet(
        schema,
        tuple(rules),
        otherwise=ending.get("outcome"),
        proven=document.get("proven", False),
        otherwise_line=ending.get("line"),
        otherwise_comment=ending.get("comment", ""),
        comment=document.get("comment", ""),
        dont_care=dont_care,
    )


def _formula(schema: Schema, steps: list[object], names: dict[str, Compound]) -> Formula:
    formula = from_postfix((_step(schema, step) for step in steps), names)
    if is_score(formula):
        raise ModelError("Its score is compared with nothing.")
    return formula


def _step(schema: Schema, entry: object) -> Step:
    if isinstance(entry, dict) and "use" in entry:
        return str(_fields(entry, {"use": (str,)})["use"])
    if not (isinstance(entry, dict) and "connective" in entry):
        return _test(schema, entry)
    fields = _fields(entry, _STEP, "connective", "operands")
    numbers = fields.pop("numbers", ())
    if not all(isinstance(each, str) and _DECIMAL.fullmatch(each) for each in numbers):
        raise ModelError('"numbers" holds decimals as text.')
    return Operation(**fields, numbers=tuple(map(Decimal, numbers)))
