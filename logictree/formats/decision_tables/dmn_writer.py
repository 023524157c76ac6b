"""A decision table as DMN 1.3, the version that every current modeler opens.

An engine knows no defaults for inputs, so each cell also matches the blanks and the unseen values
that `predict` reads as a default which it passes. Attributes in a namespace of our own keep the
declarations, so that they come back on loading.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from logictree.formats.decision_tables.cells import cell_condition
from logictree.formats.decision_tables.domains import LISTED_KINDS, input_of
from logictree.formats.decision_tables.from_model import (
    input_column,
    require_no_conflict,
    rounded,
    table_of,
)
from logictree.formats.decision_tables.spelling import cell_of, cell_text, condition_cell, feel_text
from logictree.formats.decision_tables.table import ANY, Cell, Column, DecisionTable, Row
from logictree.formats.domains import widened, with_default
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute, unused_name
from logictree.model.statistics import Population
from logictree.model.tree import Model
from logictree.model.values import Value, plain_text

EXTENSION = "urn:logictree:dmn"

_NAMESPACES = {
    "xmlns": "https://www.omg.org/spec/DMN/20191111/MODEL/",
    "xmlns:dmndi": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "xmlns:dc": "http://www.omg.org/spec/DMN/20180521/DC/",
    "xmlns:di": "http://www.omg.org/spec/DMN/20180521/DI/",
    "xmlns:logictree": EXTENSION,
}
_TYPES = {str: "string", int: "number", bool: "boolean"}
_FEEL_WORDS = frozenset(
    {"and", "or", "not", "in", "if", "then", "else", "for", "return", "some", "every", "of"}
    | {"satisfies", "between", "instance", "function", "external", "true", "false", "null"}
    | {"date", "time", "duration", "item"}
)
_MOST_COPIES = 64
_INPUT_SIZE, _DECISION_SIZE, _GAP, _INPUT_TOP, _MARGIN = (125, 45), (180, 80), 25, 300, 100


def dmn_file(*models: Model, data: Population | None = None) -> str:
    """The models' table as one decision, with its inputs and a diagram of them."""
    table = table_of(models, data)
    if table.has_default:
        # Camunda passes over default outputs, so the `else` is a last row that always matches.
        for model in models:
            if isinstance(model, RuleSet):
                require_no_conflict(model)
        defaults = tuple(output.default for output in table.outputs)
        last = Row(len(table.rows) + 1, (ANY,) * len(table.inputs), defaults)
        table = replace(table, hit="first", rows=[*table.rows, last])
    names = _feel_names(column.name for column in (*table.inputs, *table.outputs))
    inputs, outputs = names[: len(table.inputs)], names[len(table.inputs) :]
    title = outputs[0] if len(outputs) == 1 else unused_name("decision", names)
    root = Element("definitions", _NAMESPACES, id="definitions", name=title)
    root.attrib |= {"namespace": f"{EXTENSION}:decision", "exporter": "logictree"}
    if any(column.kind == "integer" for column in table.inputs):
        # FEEL has only numbers, while Camunda has a type of this name.
        SubElement(SubElement(root, "itemDefinition", name="integer"), "typeRef").text = "number"
    types = [_declared_type(root, at, column) for at, column in enumerate(table.inputs, 1)]
    decision = SubElement(root, "decision", id="decision", name=title)
    result = _type_of(table.outputs[0]) if len(outputs) == 1 else "Any"
    SubElement(decision, "variable", id="result", name=title, typeRef=result)
    for at, (name, own_type) in enumerate(zip(inputs, types, strict=True), 1):
        needs = SubElement(decision, "informationRequirement", id=f"requirement_{at}")
        SubElement(needs, "requiredInput", href=f"#data_{at}")
        source = SubElement(root, "inputData", id=f"data_{at}", name=name)
        SubElement(source, "variable", id=f"variable_{at}", name=name, typeRef=own_type)
    decision.append(_table_element(table, inputs, outputs))
    root.append(_diagram(len(inputs)))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _declared_type(root: Element, at: int, column: Column) -> str:
    """The name of an input's type, which is defined under `root` if it has the input's bounds."""
    read = as_read(column)
    if not (read.values and read.may_be_null):
        return _type_of(column)
    definition = SubElement(root, "itemDefinition", name=f"tInput{at}")
    SubElement(definition, "typeRef").text = _type_of(column)
    _holding(definition, "allowedValues", read.values.text)
    return f"tInput{at}"


def _table_element(table: DecisionTable, inputs: list[str], outputs: list[str]) -> Element:
    element = Element("decisionTable", id="table", hitPolicy=table.hit.upper())
    for at, (name, column) in enumerate(zip(inputs, table.inputs, strict=True), 1):
        clause = _clause(element, "input", at, name, column)
        clause.set("logictree:values", _feel(column.values))
        if column.default is not None:
            clause.set("logictree:default", feel_text(column.default))
        _holding(clause, "inputExpression", name, id=f"expression_{at}", typeRef=_type_of(column))
        if (allowed := as_read(column).values) and not as_read(column).may_be_null:
            _holding(clause, "inputValues", allowed.text, id=f"input_values_{at}")
    for at, (name, column) in enumerate(zip(outputs, table.outputs, strict=True), 1):
        clause = _clause(element, "output", at, name, column)
        clause.attrib |= {"name": name, "typeRef": _type_of(column)}
        if column.values:
            _holding(clause, "outputValues", _feel(column.values), id=f"output_values_{at}")
    for number, (row, cells) in enumerate(_engine_rows(table), 1):
        rule = SubElement(element, "rule", id=f"rule_{number}")
        if description := _description(table, row):
            SubElement(rule, "description").text = _printable(description)
        for at, text in enumerate(cells, 1):
            _holding(rule, "inputEntry", text, id=f"test_{number}_{at}")
        for at, value in enumerate(row.outputs, 1):
            _holding(rule, "outputEntry", feel_text(value), id=f"value_{number}_{at}")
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
        cell = condition_cell(with_default(cell_condition(written[text], attributes[at])))
        ranges = [cell_of([test]) for test in cell.tests if len(test) > 1]
        rest = cell._replace(tests=tuple(test for test in cell.tests if len(test) == 1))
        return list(map(_feel, [*ranges, *[rest] * bool(rest.tests or not ranges)]))

    for row in table.rows:
        choices = [parts(at, cell.text) for at, cell in enumerate(row.cells)]
        if math.prod(map(len, choices)) > _MOST_COPIES:
            choices = [[", ".join(each)] for each in choices]
        yield from ((row, cells) for cells in product(*choices))


def _clause(table: Element, tag: str, at: int, variable: str, column: Column) -> Element:
    own = {"logictree:name": feel_text(column.name), "logictree:variable": variable}
    own["logictree:kind"] = column.kind
    return SubElement(table, tag, {"id": f"{tag}_{at}", "label": _printable(column.name), **own})


def _holding(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = text


def _feel(cell: Cell | None) -> str:
    return cell_text(cell or ANY, feel_text)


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


def _type_of(column: Column) -> str:
    if column.kind not in LISTED_KINDS:
        return column.kind
    types = {_TYPES[type(value)] for value in column.values.values} if column.values else set()
    return types.pop() if len(types) == 1 else "Any"


def as_read(column: Column) -> Column:
    """A fully declared column as DMN's own means state it: a type, and the values it accepts."""
    wide = widened(input_of(column, []).attribute)
    # Null belongs to every type, so bounds that let it through are stated as a type.
    may_be_null = wide.nullable and (wide.is_ordered or wide.open or wide.kind == "boolean")
    stated = Attribute(wide.name, "boolean") if wide.open else wide
    values = input_column(replace(stated, nullable=wide.nullable and not may_be_null)).values
    is_vacuous = values is None or (may_be_null and values.negated)
    allowed = None if values is None or is_vacuous else values._replace(text=_feel(values))
    kind = {"string": "category", "Any": ""}.get(_type_of(column), _type_of(column))
    return Column(column.name, kind, allowed, may_be_null)


def restored(table: DecisionTable, at: int, declared: Column) -> DecisionTable:
    """The table with an input as it was declared, unless it has been edited to decide otherwise."""
    cells = {row.cells[at].text: row.cells[at] for row in table.rows}
    own = input_of(declared, []).attribute
    wide = widened(own)
    mentioned = (value for cell in cells.values() for value in cell.values)
    if not wide.is_ordered and any(wide.index_of(value) is None for value in mentioned):
        return table
    tests = {text: cell_condition(cell, wide) for text, cell in cells.items()}

    def rows_for(value: Value | None) -> list[object]:
        matching = (row for row in table.rows if value in tests[row.cells[at].text])
        return [(row.cells[:at], row.cells[at + 1 :], repr(row.outputs)) for row in matching]

    read_as_default: list[Value | None] = [None] * (wide.nullable and not own.nullable)
    read_as_default += [wide.value_at(len(wide.values))] if wide.open and not own.open else []
    if any(rows_for(value) != rows_for(own.default) for value in read_as_default):
        return table
    tests = {text: cell_condition(cell, own) for text, cell in cells.items()}
    narrowed = {text: condition_cell(test) for text, test in tests.items() if not test.is_empty}
    rows = [
        row._replace(cells=(*row.cells[:at], narrowed[row.cells[at].text], *row.cells[at + 1 :]))
        for row in table.rows
        if row.cells[at].text in narrowed
    ]
    inputs = [*table.inputs[:at], declared, *table.inputs[at + 1 :]]
    return replace(table, inputs=inputs, rows=rows)


def _diagram(inputs: int) -> Element:
    """The decision above a row of its inputs, with an arrow from each."""
    root = Element("dmndi:DMNDI")
    diagram = SubElement(root, "dmndi:DMNDiagram", id="diagram")
    pitch = _INPUT_SIZE[0] + _GAP
    middle = _MARGIN + max(inputs * pitch - _GAP, _DECISION_SIZE[0]) // 2
    for name, left, top, (width, height) in _shapes(inputs, middle, pitch):
        shape = SubElement(diagram, "dmndi:DMNShape", id=f"shape_{name}", dmnElementRef=name)
        bounds = {"x": left, "y": top, "width": width, "height": height}
        SubElement(shape, "dc:Bounds", {key: str(each) for key, each in bounds.items()})
    for at in range(1, inputs + 1):
        edge = SubElement(diagram, "dmndi:DMNEdge", id=f"edge_{at}")
        edge.set("dmnElementRef", f"requirement_{at}")
        start = _MARGIN + (at - 1) * pitch + _INPUT_SIZE[0] // 2, _INPUT_TOP
        for x, y in (start, (middle, _MARGIN + _DECISION_SIZE[1])):
            SubElement(edge, "di:waypoint", x=str(x), y=str(y))
    return root


def _shapes(
    inputs: int, middle: int, pitch: int
) -> Iterator[tuple[str, int, int, tuple[int, int]]]:
    yield "decision", middle - _DECISION_SIZE[0] // 2, _MARGIN, _DECISION_SIZE
    for at in range(inputs):
        yield f"data_{at + 1}", _MARGIN + at * pitch, _INPUT_TOP, _INPUT_SIZE
