"""The decision tables of a DMN file, versions 1.1 to 1.5."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias
from xml.etree.ElementTree import Element

import networkx as nx

from logictree.formats.decision_tables.cells import feel_cell, feel_value, shown
from logictree.formats.decision_tables.dmn_writer import EXTENSION
from logictree.formats.decision_tables.engine_cells import as_read, restored
from logictree.formats.decision_tables.feel import computation
from logictree.formats.decision_tables.inputs import inputs_of
from logictree.formats.decision_tables.spelling import read_reading
from logictree.formats.decision_tables.table import (
    AGGREGATIONS,
    ANY,
    SINGLE_HITS,
    Column,
    DecisionTable,
    Row,
    cell_place,
)
from logictree.formats.xml import parsed_xml
from logictree.model.spellings import loose
from logictree.model.values import name_text
from logictree.runtime.errors import ModelError, errors_in, note, suggestion
from logictree.runtime.phrases import Option, Phrase

_KINDS = {kind: kind for kind in ("boolean", "number", "integer", "date", "time")}
_KINDS |= {"string": "category", "double": "number", "long": "integer", "any": "", "": ""}
_KINDS |= {"decimal": "number", "float": "number", "int": "integer", "<undefined>": ""}
_OTHER_KINDS = re.compile(
    r"date ?(?:and )?time|(?:(?:days?|years?) ?(?:and )?(?:time|months?) ?)?duration"
    r"|list|context|function|range"
)
_LOGIC = (
    *("literalExpression", "context", "invocation", "relation", "list", "functionDefinition"),
    *("conditional", "filter", "for", "every", "some"),
)
_OPERATION = re.compile(
    r"[+*/<>=(\[{\"]|^[-!]|\s-|-\s|\s(?:and|or|in|then|instance of)\s|&&|\|\|"
    r"|\?.*:|% ?\d|^(?:true|false|null|[\d.]+)$"
)
_LOWERED = re.compile(r"lower case\(\s*([\w. ]+?)\s*\)")
_AS_A_COLUMN = (
    "To supply its value yourself, as a column that is independent of the others, put the "
    "expression in backticks."
)
_Source: TypeAlias = tuple[DecisionTable, int]


def dmn_table(content: bytes, wanted: str | None) -> DecisionTable:
    """The table of the `wanted` decision, or of the one that no other needs."""
    root = parsed_xml(content, "definitions", "DMN", skipped="extensionElements")
    return _Document(root).table(wanted)


def _text(element: Element | None) -> str:
    return "" if element is None else (element.findtext("text") or "").strip()


def _name(decision: Element) -> str:
    return decision.get("name") or decision.get("id", "")


def _type_name(text: str | None) -> str:
    """A type's name without the prefix or the namespace that DMN 1.1 gives it."""
    return re.split(r"[:}]", text or "")[-1].strip()


class _Document:
    def __init__(self, root: Element) -> None:
        self._decisions = root.findall("decision")
        self._types = {each.get("name"): each for each in root.findall("itemDefinition")}
        self._variables = {
            each.get("name", ""): each.get("typeRef") for each in root.findall("*/variable")
        }
        self._given = {each.get("id"): _name(each) for each in root.findall("inputData")}
        self._tested = set(map(_expression, root.findall("decision/decisionTable/input")))
        by_id = {each.get("id"): each for each in self._decisions}
        self._needs: nx.DiGraph[Element] = nx.DiGraph()
        self._needs.add_nodes_from(self._decisions)
        self._imported: dict[Element, str] = {}
        for decision in self._decisions:
            for link in decision.findall("informationRequirement/requiredDecision"):
                href = link.get("href", "")
                if (needed := by_id.get(href.rpartition("#")[2])) is not None:
                    self._needs.add_edge(decision, needed)
                else:
                    self._imported[decision] = href
        self._tables: dict[Element, DecisionTable] = {}

    def table(self, wanted: str | None) -> DecisionTable:
        if not nx.is_directed_acyclic_graph(self._needs):
            circle = ", ".join(name_text(_name(edge[0])) for edge in nx.find_cycle(self._needs))
            raise ModelError(f"its decisions need each other in a circle: {circle}.")
        chosen = self._chosen(wanted)
        needed = list(nx.dfs_postorder_nodes(self._needs, chosen))
        for decision in reversed(needed):
            self._require_table(decision, chosen)
        for decision in needed:
            self._tables[decision] = self._table(decision)
        return self._tables[chosen]

    def _chosen(self, wanted: str | None) -> Element:
        """The decision with this name or id or, without one, the one that no other needs."""
        if not self._decisions:
            raise ModelError("it holds no decision.")
        if wanted is None:
            found = [each for each in self._decisions if not self._needs.in_degree(each)]
        else:
            found = [each for each in self._decisions if wanted in (_name(each), each.get("id"))]
            found = found or [e for e in self._decisions if loose(wanted) == loose(_name(e))]
        if len(found) != 1:
            names = list(map(_name, found or self._decisions))
            opening = "it has several decisions" if found else f"it has no decision {wanted}"
            nearest = "" if found else suggestion(str(wanted), names)
            listed = ", ".join(map(name_text, names))
            remedy = Phrase("Choose one with {}: {}.", Option("decision"), listed)
            raise ModelError(f"{opening}.{nearest}", remedy)
        return found[0]

    def _fault(self, decision: Element) -> str:
        """Why a decision is not a table with one result; empty if it is one."""
        if decision in self._imported:
            return f"needs {self._imported[decision]}, which is not in the file"
        if (table := decision.find("decisionTable")) is None:
            held = next((each.tag for each in decision if each.tag in _LOGIC), None)
            return f"is a {held}, not a decision table" if held else "has no logic"
        if _hit(table) in (*SINGLE_HITS, *AGGREGATIONS):
            return ""
        return f"has the hit policy {table.get('hitPolicy')}, which gives a list and not one result"

    def _require_table(self, decision: Element, chosen: Element) -> None:
        """Refuse a decision that is no table, and offer those that can be loaded."""
        if not (cause := self._fault(decision)):
            return
        others = [
            name_text(_name(each))
            for each in self._decisions
            if not any(map(self._fault, (each, *nx.descendants(self._needs, each))))
        ]
        needed = "" if decision is chosen else f", which {name_text(_name(chosen))} needs,"
        remedy = Phrase(
            "With {}, choose one that is all tables: {}.", Option("decision"), ", ".join(others)
        )
        raise ModelError(
            f"the decision {name_text(_name(decision))}{needed} {cause}.", remedy if others else ""
        )

    def _table(self, decision: Element) -> DecisionTable:
        """The table of one decision, once those that it needs have been read."""
        logic = decision.findall("decisionTable")[0]
        name, hit = _name(decision), _hit(logic)
        clauses, ends = logic.findall("input"), logic.findall("output")
        if not ends or (hit in AGGREGATIONS and len(ends) > 1):
            raise ModelError(f"the table {name_text(name)} has {len(ends)} outputs.")
        sources = self._sources(decision)
        columns = {each: each for each in (*self._variables, *self._given.values())}
        for clause in clauses:
            if (variable := _expression(clause)).isidentifier():
                columns[variable] = _column_name(clause, variable)
        inputs = [self._input(name, clause, sources, columns) for clause in clauses]
        tested = {column.name for column in inputs}
        inputs = [
            replace(column, operands=tuple(e for e in column.operands if e.name not in tested))
            for column in inputs
        ]
        outputs = [self._output(decision, clause, is_alone=len(ends) == 1) for clause in ends]
        rules = enumerate(logic.findall("rule"), 1)
        rows = [_row(rule, number, name, inputs, outputs) for number, rule in rules]
        if hit == "count" and len({repr(row.outputs) for row in rows}) < len(rows):
            note(
                f"{name_text(name)} counts the rows that match. Some engines count their distinct "
                "outputs, which here can be fewer."
            )
        table = DecisionTable(name, hit, inputs, outputs, rows)
        for at, clause in enumerate(clauses):
            declared = _recorded_input(clause)
            if not declared and _LOWERED.fullmatch(_text(clause.find("inputExpression"))):
                _require_lower_case(table, at)
                inputs[at] = replace(inputs[at], is_lowered=True)
            if declared and not inputs[at].computation and as_read(declared) == inputs[at]:
                table = restored(table, at, declared)
        return table

    def _sources(self, decision: Element) -> dict[str, list[_Source]]:
        """The outputs that a decision needs, under each name by which its inputs can mean them."""
        owned: dict[str, list[_Source]] = {}
        inner: dict[str, list[_Source]] = {}
        for needed in self._needs.successors(decision):
            table, variable = self._tables[needed], needed.find("variable")
            owners = {_name(needed), needed.get("id", "")}
            owners |= set() if variable is None else {variable.get("name", "")}
            for at, output in enumerate(table.outputs):
                # Camunda's engine passes each output on under its own name.
                inner.setdefault(output.name, []).append((table, at))
                names = [f"{owner}.{output.name}" for owner in owners]
                names += owners if len(table.outputs) == 1 else []
                owned |= {name: [(table, at)] for name in names}
        links = decision.findall("informationRequirement/requiredInput")
        given = {self._given.get(link.get("href", "").rpartition("#")[2]) for link in links}
        return {name: each for name, each in (inner | owned).items() if name not in given}

    def _input(
        self,
        table: str,
        clause: Element,
        sources: Mapping[str, list[_Source]],
        columns: Mapping[str, str],
    ) -> Column:
        expression, text = clause.find("inputExpression"), _expression(clause)
        if expression is None or not text:
            raise ModelError(f"an input of the table {name_text(table)} has no expression.")
        variable = text[1:-1] if re.fullmatch("`[^`]+`", text) else text
        name = _column_name(clause, text) if _recorded(clause, "variable") == text else variable
        with errors_in(cell_place(table, name, None)):
            column = self._typed(name, expression.get("typeRef"), self._path_type(variable))
            if values := _text(clause.find("inputValues")):
                column = replace(column, values=feel_cell(values), may_be_null=values == ANY.text)
            if found := sources.get(variable):
                if found[1:]:
                    raise ModelError(
                        "several of the tables that it needs have an output of that name.",
                        f"Name one, as in {found[0][0].name}.{variable}.",
                    )
                return replace(column, source=found[0])
            if variable != text or text in columns:
                return column
            owner = text.rpartition(".")[0]
            is_value = owner in self._tested or owner in sources or self._is_plain(owner)
            if is_value and self._path_type(text) is None:
                cause = f"{shown(text)} is a property of {name_text(owner)}, which is not computed."
                raise ModelError(cause, _AS_A_COLUMN)
            # Without spaces, loan-amount is one name, unless its parts are names or numbers.
            is_difference = all(part in columns or part.isdigit() for part in text.split("-"))
            if _OPERATION.search(text) or is_difference:
                return self._computed(column, text, sources, columns)
            return column

    def _is_plain(self, variable: str) -> bool:
        """Whether a variable is declared as one value, such as a date, and not as a structure."""
        types = self._ancestry(self._path_type(variable))
        return any(_KINDS.get(_base_type(each).lower()) for each in types)

    def _computed(
        self, column: Column, text: str, sources: Container[str], columns: Mapping[str, str]
    ) -> Column:
        """The input with its expression. Raises if that is not one that can be computed."""
        try:
            found = computation(text, columns)
            names = dict.fromkeys(each.name for each in found.variables)
            variables = {name: variable for variable, name in columns.items()}
            types = {name: self._path_type(variables.get(name, name)) for name in names}
            operands = (self._typed(name, None, own) for name, own in types.items())
            computed = replace(column, computation=found, operands=tuple(operands))
            inputs = inputs_of([DecisionTable("", "any", [computed], [], [])])
            found.value({name: each.attribute for name, each in inputs.items()}, None)
        except ModelError as error:
            raise ModelError(error.cause, error.remedy or _AS_A_COLUMN) from None
        if needed := next((name for name in names if name in sources), None):
            raise ModelError(
                f"it computes with the result of another table, {name_text(needed)}, which is not "
                "supported.",
                "Test that result in a column of its own.",
            )
        return computed

    def _output(self, decision: Element, clause: Element, is_alone: bool) -> Column:
        table, variable = _name(decision), decision.find("variable")
        name = clause.get("name") or (table if is_alone else clause.get("label", "output"))
        whole_type = None if variable is None else variable.get("typeRef")
        own = self._types.get(_type_name(whole_type))
        own = own if is_alone else _component(own, name)
        written = clause.get("typeRef") or (whole_type if is_alone else None)
        name = _column_name(clause, name)
        with errors_in(cell_place(table, name, None)):
            column = self._typed(name, written, own, is_output=True)
            if listed := _text(clause.find("outputValues")):
                column = replace(column, values=feel_cell(listed))
            default = feel_value(_text(clause.find("defaultOutputEntry")))
        kind = "ordered" if _recorded(clause, "kind") == "ordered" else column.kind
        reading = read_reading(_recorded(clause, "reading"))
        positive = feel_value(_recorded(clause, "positive"))
        return replace(column, kind=kind, default=default, reading=reading, positive=positive)

    def _path_type(self, path: str) -> Element | None:
        """The definition of the type of a variable, or of a part of one, such as Loan.amount."""
        first, *parts = path.split(".")
        found = Element("itemDefinition", typeRef=self._variables.get(first) or "")
        for part in parts:
            owner = next((e for e in self._ancestry(found) if e.findall("itemComponent")), None)
            if (component := _component(owner, part)) is None:
                return None
            found = component
        return found

    def _ancestry(self, definition: Element | None) -> list[Element]:
        """A type's definition, then that of the type which it narrows, and so on."""
        found: list[Element] = []
        while definition is not None and definition not in found:
            found.append(definition)
            definition = self._types.get(_base_type(definition))
        return found

    def _typed(
        self, name: str, written: str | None, own: Element | None, is_output: bool = False
    ) -> Column:
        """A column with the kind and the allowed values of its `written` type, or of its `own`."""
        types = self._ancestry(Element("itemDefinition", typeRef=written or ""))
        types += self._ancestry(own)
        # A type that the file defines is no built-in one, whatever it is called. FEEL has no
        # integers, so a definition of that name can only add to its meaning.
        names = map(_base_type, types)
        bases = [each.lower() for each in names if each not in self._types or each == "integer"]
        unread = next(filter(_OTHER_KINDS.fullmatch, bases), None)
        if any(each.get("isCollection") == "true" for each in types):
            unread = "list"
        if unread and not is_output:
            raise ModelError(f"its type is {unread}, which no condition tests.")
        kind = next(filter(None, map(_KINDS.get, bases)), "")
        limits = (each.find(tag) for each in types for tag in ("typeConstraint", "allowedValues"))
        allowed = next(filter(None, map(_text, limits)), None)
        return Column(name, kind, feel_cell(allowed) if allowed else None, may_be_null=True)


def _row(
    rule: Element, number: int, table: str, inputs: Sequence[Column], outputs: Sequence[Column]
) -> Row:
    """One rule of a table, with its cells parsed."""
    tests, values = rule.findall("inputEntry"), rule.findall("outputEntry")
    if (len(tests), len(values)) != (len(inputs), len(outputs)):
        raise ModelError(f"in table {name_text(table)}, row {number} lacks a cell, or has extra.")
    cells, given = [], []
    try:
        for entry in tests:
            cells.append(feel_cell(_text(entry)))
        for entry in values:
            given.append(feel_value(_text(entry)))
    except ModelError as error:
        column = [*inputs, *outputs][len(cells) + len(given)]
        raise error.prefixed(cell_place(table, column.name, number)) from None
    marked = _recorded(rule, "dontCares").split()
    dont_cares = tuple(at for at, value in enumerate(given) if value is None and str(at) in marked)
    remarks = [rule.findtext("description"), *map(_text, rule.findall("annotationEntry"))]
    comment = " ".join(" ".join(filter(None, remarks)).split())
    return Row(number, tuple(cells), tuple(given), comment, dont_cares)


def _hit(table: Element) -> str:
    """A table's hit policy in lower case or, for collect, its aggregation."""
    policy = table.get("hitPolicy", "UNIQUE").lower()
    return table.get("aggregation", policy).lower() if policy == "collect" else policy


def _base_type(definition: Element) -> str:
    return _type_name(definition.findtext("typeRef") or definition.get("typeRef"))


def _component(definition: Element | None, name: str) -> Element | None:
    parts: Sequence[Element] = [] if definition is None else definition.findall("itemComponent")
    return next((part for part in parts if part.get("name") == name), None)


def _expression(clause: Element) -> str:
    """An input's expression, with `lower case(x)` as just x, since `predict` ignores case."""
    text = _text(clause.find("inputExpression"))
    if lowered := _LOWERED.fullmatch(text):
        return lowered[1]
    return (text if '"' in text else " ".join(text.split())) or clause.get("label", "")


def _require_lower_case(table: DecisionTable, at: int) -> None:
    """Refuse a cell with capitals under an input such as `lower case(tier)`."""
    for row in table.rows:
        if any(isinstance(each, str) and each != each.lower() for each in row.cells[at].values):
            cause = "it tests text in lower case for a value with capitals, which never matches."
            raise table.fault(table.inputs[at], row, cause)


def _recorded(element: Element, key: str) -> str:
    """What our own writer has recorded on an element beyond DMN's means; empty if nothing."""
    return element.get(f"{{{EXTENSION}}}{key}", "")


def _column_name(clause: Element, variable: str) -> str:
    """The name of the column that our own writer gave this variable to, or else the variable."""
    return (
        str(feel_value(_recorded(clause, "name")))
        if _recorded(clause, "variable") == variable
        else variable
    )


def _recorded_input(clause: Element) -> Column | None:
    """An input as our own writer has declared it."""
    if not _recorded(clause, "kind"):
        return None
    return Column(
        str(feel_value(_recorded(clause, "name"))),
        _recorded(clause, "kind"),
        feel_cell(_recorded(clause, "values")),
        default=feel_value(_recorded(clause, "default")),
        reading=read_reading(_recorded(clause, "reading")),
    )
