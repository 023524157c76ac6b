"""A decision table as DMN 1.3, the version that every current modeler opens.

Attributes in a namespace of our own keep the declarations that DMN has no place for, so that they
come back on loading.
"""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from logictree.formats.decision_tables.cells import cell_condition
from logictree.formats.decision_tables.domains import input_of
from logictree.formats.decision_tables.engine_cells import (
    as_read,
    engine_condition,
    feel_cell_text,
    folds_case,
    type_of,
)
from logictree.formats.decision_tables.feel import feel_expression
from logictree.formats.decision_tables.figures import Figures
from logictree.formats.decision_tables.from_model import rounded, table_of
from logictree.formats.decision_tables.spelling import (
    cell_of,
    condition_cell,
    feel_text,
    reading_text,
)
from logictree.formats.decision_tables.table import ANY, Column, DecisionTable, Row
from logictree.logic.core.soundness import require_no_conflict
from logictree.model.expression import columns_of
from logictree.model.floats import is_in_floats
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute, unused_name
from logictree.model.tree import Model
from logictree.model.values import name_text, plain_text
from logictree.runtime.errors import ModelError

EXTENSION = "urn:logictree:dmn"

_NAMESPACES = {
    "xmlns": "https://www.omg.org/spec/DMN/20191111/MODEL/",
    "xmlns:dmndi": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "xmlns:dc": "http://www.omg.org/spec/DMN/20180521/DC/",
    "xmlns:di": "http://www.omg.org/spec/DMN/20180521/DI/",
    "xmlns:camunda": "http://camunda.org/schema/1.0/dmn",
    "xmlns:logictree": EXTENSION,
}
_FEEL_WORDS = frozenset(
    {"and", "or", "not", "in", "if", "then", "else", "for", "return", "some", "every", "of"}
    | {"satisfies", "between", "instance", "function", "external", "true", "false", "null"}
    | {"date", "time", "duration", "item"}
)
_MOST_COPIES = 64
_DAYS_OF_HISTORY = "180"
_INPUT_SIZE, _DECISION_SIZE, _GAP, _INPUT_TOP, _MARGIN = (125, 45), (180, 80), 25, 300, 100


def dmn_file(*models: Model, figures: Figures | None = None) -> str:
    """The models' table as one decision, with its inputs and a diagram of them."""
    table = table_of(models, figures)
    if table.has_default:
        # Camunda passes over default outputs, so the `else` is a last row that always matches.
        for model in models:
            if isinstance(model, RuleSet):
                require_no_conflict(model)
        defaults = tuple(output.default for output in table.outputs)
        last = Row(len(table.rows) + 1, (ANY,) * len(table.inputs), defaults)
        table = replace(table, hit="first", rows=[*table.rows, last])
    given = [column for column in table.inputs if not column.computation]
    names = _feel_names(column.name for column in (*given, *table.outputs))
    variables = dict(zip((column.name for column in given), names, strict=False))
    computed = {each.name: each for model in models for each in model.schema.computed}
    inputs = [
        variables.get(e.name) or _computed_input_text(computed[e.name], variables)
        for e in table.inputs
    ]
    outputs = names[len(given) :]
    title = outputs[0] if len(outputs) == 1 else unused_name("decision", names)
    logic = _table_element(table, inputs, outputs)
    key = _decision_id(title, logic)
    root = Element("definitions", _NAMESPACES, id=f"definitions_{key}", name=title)
    root.attrib |= {"namespace": f"{EXTENSION}:{key}", "exporter": "logictree"}
    if any(column.kind == "integer" for column in table.inputs):
        # FEEL has only numbers, while Camunda has a type of this name.
        SubElement(SubElement(root, "itemDefinition", name="integer"), "typeRef").text = "number"
    types = [_define_input_type(root, at, column) for at, column in enumerate(given, 1)]
    decision = SubElement(root, "decision", id=key, name=title)
    # From version 7.20, Camunda deploys no decision without this.
    decision.set("camunda:historyTimeToLive", _DAYS_OF_HISTORY)
    result = type_of(table.outputs[0]) if len(outputs) == 1 else "Any"
    SubElement(decision, "variable", id="result", name=title, typeRef=result)
    for at, (name, own_type) in enumerate(zip(variables.values(), types, strict=True), 1):
        needs = SubElement(decision, "informationRequirement", id=f"requirement_{at}")
        SubElement(needs, "requiredInput", href=f"#data_{at}")
        source = SubElement(root, "inputData", id=f"data_{at}", name=name)
        SubElement(source, "variable", id=f"variable_{at}", name=name, typeRef=own_type)
    decision.append(logic)
    root.append(_diagram(key, len(given)))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _decision_id(title: str, logic: Element) -> str:
    """An id of these rules' own, since an engine replaces a decision that has the same id."""
    texts = [each.text for each in logic.iter("text")]
    digest = hashlib.sha256(ascii([title, logic.get("hitPolicy"), texts]).encode()).hexdigest()
    return f"{re.sub('[^A-Za-z0-9]', '_', title)[:40]}_{digest[:10]}"


def _computed_input_text(attribute: Attribute, variables: dict[str, str]) -> str:
    """A computed input in FEEL. Raises if an engine would compute another value."""
    if is_in_floats(attribute):
        raise ModelError(
            f"The model's source computes `{attribute.text}` in floats, which round, but a DMN "
            "engine uses decimals.",
            "For exact arithmetic, save the model as rules and delete `read with floats true`.",
        )
    for column in columns_of([attribute]):
        if column.default is not None or column.blanks:
            raise ModelError(
                f"DMN cannot compute {attribute.text} as the model does, since "
                f"{name_text(column.name)} has a default or a marker for blanks.",
                "Declare it with `or missing` instead, or export to another form.",
            )
    return feel_expression(attribute, variables)


def _define_input_type(root: Element, at: int, column: Column) -> str:
    """The name of an input's type, which is defined under `root` if it has the input's bounds."""
    read = as_read(column)
    if not (read.values and read.may_be_null):
        return type_of(column)
    definition = SubElement(root, "itemDefinition", name=f"tInput{at}")
    SubElement(definition, "typeRef").text = type_of(column)
    _add_text(definition, "allowedValues", read.values.text)
    return f"tInput{at}"


def _table_element(table: DecisionTable, inputs: list[str], outputs: list[str]) -> Element:
    element = Element("decisionTable", id="table", hitPolicy=table.hit.upper())
    for at, (name, column) in enumerate(zip(inputs, table.inputs, strict=True), 1):
        clause = _add_column(element, "input", at, name, column)
        is_folded = not column.computation and folds_case(input_of(column, []).attribute)
        text = f"lower case({name})" if is_folded else name
        _add_text(clause, "inputExpression", text, id=f"expression_{at}", typeRef=type_of(column))
        if column.computation:
            continue
        clause.set("logictree:values", feel_cell_text(column.values))
        if column.default is not None:
            clause.set("logictree:default", feel_text(column.default))
        if (allowed := as_read(column).values) and not as_read(column).may_be_null:
            _add_text(clause, "inputValues", allowed.text, id=f"input_values_{at}")
    for at, (name, column) in enumerate(zip(outputs, table.outputs, strict=True), 1):
        clause = _add_column(element, "output", at, name, column)
        clause.attrib |= {"name": name, "typeRef": type_of(column)}
        if column.positive is not None:
            clause.set("logictree:positive", feel_text(column.positive))
        if column.values:
            _add_text(
                clause, "outputValues", feel_cell_text(column.values), id=f"output_values_{at}"
            )
    for number, (row, cells) in enumerate(_engine_rows(table), 1):
        rule = SubElement(element, "rule", id=f"rule_{number}")
        if row.dont_cares:
            rule.set("logictree:dontCares", " ".join(map(str, row.dont_cares)))
        if description := _description(table, row):
            SubElement(rule, "description").text = _printable(description)
        for at, text in enumerate(cells, 1):
            _add_text(rule, "inputEntry", text, id=f"test_{number}_{at}")
        for at, value in enumerate(row.outputs, 1):
            _add_text(rule, "outputEntry", feel_text(value), id=f"value_{number}_{at}")
    return element


def _description(table: DecisionTable, row: Row) -> str:
    """A row's comment and its figures. Some engines fail on DMN's own annotation columns."""
    figures = [
        f"{name} {plain_text(rounded(figure))}"
        for name, column in table.annotations.items()
        if name != "comment" and (figure := column[row.number - 1]) is not None
    ]
    return "; ".join(filter(None, [row.comment, ", ".join(figures)]))


def _engine_rows(table: DecisionTable) -> Iterator[tuple[Row, Sequence[str]]]:
    """Each row with its cells in FEEL, matching also what the inputs' defaults stand for.

    Some engines misread a range in a list, so it takes a row of its own, if few rows come of it.
    """
    attributes = [input_of(column, []).attribute for column in table.inputs]
    written = {cell.text: cell for row in table.rows for cell in row.cells}

    @cache
    def parts(at: int, text: str) -> list[str]:
        cell = written[text]
        if not table.inputs[at].computation:
            cell = condition_cell(engine_condition(cell_condition(cell, attributes[at])))
        ranges = [cell_of([test]) for test in cell.tests if len(test) > 1]
        rest = cell._replace(tests=tuple(test for test in cell.tests if len(test) == 1))
        return list(map(feel_cell_text, [*ranges, rest] if rest.tests or not ranges else ranges))

    for row in table.rows:
        choices = [parts(at, cell.text) for at, cell in enumerate(row.cells)]
        if math.prod(map(len, choices)) > _MOST_COPIES:
            choices = [[", ".join(each)] for each in choices]
        yield from ((row, cells) for cells in product(*choices))


def _add_column(table: Element, tag: str, at: int, variable: str, column: Column) -> Element:
    own = {"logictree:name": feel_text(column.name), "logictree:variable": variable}
    own["logictree:kind"] = column.kind
    if reading := reading_text(column.reading):
        own["logictree:reading"] = reading
    return SubElement(table, tag, {"id": f"{tag}_{at}", "label": _printable(column.name), **own})


def _add_text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = text


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)


def _feel_names(names: Iterable[str]) -> list[str]:
    """Distinct names that any engine reads as variables. One that is so already is kept."""
    names = list(names)
    taken = {name for name in names if name.isidentifier() and name not in _FEEL_WORDS}
    kept, found = set(taken), []
    for name in names:
        if name not in kept:
            name = "_".join(re.findall(r"\w+", name))
            name = name if name.isidentifier() else "_" + re.sub(r"\W", "", name, flags=re.ASCII)
            taken.add(name := unused_name(name, taken | _FEEL_WORDS))
        found.append(name)
    return found


def _diagram(decision: str, inputs: int) -> Element:
    """The decision above a row of its inputs, with an arrow from each."""
    root = Element("dmndi:DMNDI")
    diagram = SubElement(root, "dmndi:DMNDiagram", id="diagram")
    pitch = _INPUT_SIZE[0] + _GAP
    middle = _MARGIN + max(inputs * pitch - _GAP, _DECISION_SIZE[0]) // 2
    shapes = {decision: (middle - _DECISION_SIZE[0] // 2, _MARGIN, *_DECISION_SIZE)}
    for at in range(inputs):
        shapes[f"data_{at + 1}"] = (_MARGIN + at * pitch, _INPUT_TOP, *_INPUT_SIZE)
    for name, bounds in shapes.items():
        shape = SubElement(diagram, "dmndi:DMNShape", id=f"shape_{name}", dmnElementRef=name)
        sides = zip(("x", "y", "width", "height"), map(str, bounds), strict=True)
        SubElement(shape, "dc:Bounds", dict(sides))
    for at in range(1, inputs + 1):
        edge = SubElement(diagram, "dmndi:DMNEdge", id=f"edge_{at}")
        edge.set("dmnElementRef", f"requirement_{at}")
        start = _MARGIN + (at - 1) * pitch + _INPUT_SIZE[0] // 2, _INPUT_TOP
        for x, y in (start, (middle, _MARGIN + _DECISION_SIZE[1])):
            SubElement(edge, "di:waypoint", x=str(x), y=str(y))
    return root
