"""A PMML document as a Tree.

No row ever gets another answer than the file gives it. Where the file gives a row none, the tree
refuses the row if a narrower domain can say so, and otherwise answers "no prediction".
"""

from contextlib import suppress
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from logictree.formats.pmml.elements import child, choice, required, unsupported
from logictree.formats.pmml.fields import Field, Narrowing
from logictree.formats.pmml.predicates import mentioned_values
from logictree.formats.pmml.scoring import Reached, Scoring
from logictree.formats.pmml.targets import Classes, Quantity
from logictree.model.condition import SetCondition
from logictree.model.errors import LimitError, LogicTreeError, ModelError, counted, note
from logictree.model.limits import MAX_NODES
from logictree.model.schema import Schema, unused_name
from logictree.model.tree import Region, Tree, build_tree
from logictree.model.values import row_text, value_text

# Compound and surrogate predicates copy subtrees, so a small file can stand for a vast tree.
MAX_ADDED_NODES = 20_000
_NOT_MODELS = (
    "Header",
    "MiningBuildTask",
    "DataDictionary",
    "TransformationDictionary",
    "Extension",
)


def read_pmml(content: bytes, source: str) -> Tree:
    """The tree of a PMML file with one TreeModel. `source` names the file in messages."""
    try:
        return _Document(_parsed(content), source).tree()
    except LogicTreeError as error:
        raise type(error)(f"Cannot load {source}: {error}") from None


def _parsed(content: bytes) -> Element:
    try:
        root: Element = fromstring(content)
    except DefusedXmlException:
        raise ModelError("it declares XML entities, which are never expanded.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise ModelError(f"it is not well-formed XML: {error}.") from None
    # Each version of PMML has a namespace of its own, and an Extension may hold anything.
    pending = [root]
    while pending:
        element = pending.pop()
        element.tag = element.tag.rpartition("}")[2]
        if element.tag == "Extension":
            element.clear()
        pending.extend(element)
    if root.tag != "PMML":
        raise ModelError(f"it is XML with the root {root.tag}, not PMML.")
    return root


def _tree_model(root: Element) -> Element:
    models = [element for element in root if element.tag not in _NOT_MODELS]
    if [model.tag for model in models] != ["TreeModel"]:
        held = ", ".join(model.tag for model in models) or "no model"
        raise ModelError(f"it holds {held}, and only a single TreeModel can be read.")
    choice(models[0], "isScorable", ("true", "1"), "true")
    if len(models[0].findall("Node")) != 1:
        raise ModelError("its TreeModel needs one root Node.")
    return models[0]


class _Document:
    def __init__(self, root: Element, source: str) -> None:
        self._source, self._model = source, _tree_model(root)
        declared = child(root, "DataDictionary").findall("DataField")
        self._data = {required(field, "name"): field for field in declared}
        self._mining = child(self._model, "MiningSchema").findall("MiningField")
        self._mentioned = mentioned_values(self._model)
        self._inputs = {
            required(field, "name"): field
            for field in self._mining
            if field.get("usageType", "active") == "active"
        }
        derived = {field.get("name") for field in root.iter("DerivedField")}
        for name in self._mentioned:
            if name in derived:
                raise unsupported(f"the DerivedField {name}")
            if name not in self._data or name not in self._inputs:
                raise ModelError(f"a predicate tests {name}, which is not an active field.")
        self._target = self._read_target()
        self._size = sum(1 for _ in self._model.iter("Node"))

    def tree(self) -> Tree:
        widest = self._widest()
        fields, reached = widest
        narrowing = Narrowing(frozenset(n for n, f in fields.items() if not f.attribute.nullable))
        while unanswered := [node.region for node in reached if node.source is None]:
            narrower = _without(unanswered, narrowing)
            if narrower is None or narrower == narrowing:
                # A region of plain values makes the best example.
                region = min(unanswered, key=lambda one: _without([one], narrowing) is not None)
                return self._with_no_prediction(*widest, region)
            narrowing = narrower
            fields, reached = self._walk(narrowing)
        return self._built(fields, reached)

    def _widest(self) -> tuple[dict[str, Field], list[Reached]]:
        try:
            return self._walk(Narrowing())
        except _TooLargeError:
            found = self._walk(Narrowing(frozenset(self._inputs)))
        note(
            f"{self._source}: following its surrogate splits would add over {MAX_ADDED_NODES:,} "
            "nodes, so the tree refuses rows with blanks. It answers all others as the file does."
        )
        return found

    def _walk(self, narrowing: Narrowing) -> tuple[dict[str, Field], list[Reached]]:
        fields = self._fields(narrowing)
        most = min(MAX_NODES, 2 * self._size + MAX_ADDED_NODES)
        scoring = Scoring(self._model, fields, self._target.has_score)
        reached = list(islice(scoring.walk(), most + 1))
        if len(reached) > most:
            raise _TooLargeError(f"its predicates need a tree past the limit of {most:,} nodes.")
        return fields, reached

    def _fields(self, narrowing: Narrowing) -> dict[str, Field]:
        """The active fields. One that no predicate tests is left out if it cannot be read."""
        fields = {}
        for name, mining in self._inputs.items():
            if name in self._mentioned:
                fields[name] = Field(self._data[name], mining, self._mentioned[name], narrowing)
            elif name in self._data:
                with suppress(LogicTreeError):
                    fields[name] = Field(self._data[name], mining, [], Narrowing())
        return fields

    def _read_target(self, extra: str | None = None) -> Classes | Quantity:
        names = [
            required(field, "name")
            for field in self._mining
            if field.get("usageType") in ("predicted", "target")
        ]
        if len(names) > 1:
            raise unsupported(f"several targets ({', '.join(names)})")
        name = names[0] if names else unused_name("outcome", self._data)
        if choice(self._model, "functionName", ("classification", "regression")) == "regression":
            return Quantity(name, self._model)
        unlisted = Element("DataField", name=name, dataType="string")
        return Classes(self._data.get(name, unlisted), self._model, extra)

    def _with_no_prediction(
        self, fields: dict[str, Field], reached: list[Reached], region: Region
    ) -> Tree:
        example = row_text({name: cells.example() for name, cells in region.items()})
        if isinstance(self._target, Quantity):
            raise unsupported(f"a null prediction (noTrueChildStrategy), as for {example}")
        extra = unused_name("no prediction", self._target.attribute.values)
        self._target = self._read_target(extra)
        leaves = counted(sum(node.source is None for node in reached), "leaf", "leaves")
        note(
            f"{self._source} gives some rows a null prediction (noTrueChildStrategy), such as "
            f"{example}. They get the class {value_text(extra)}, in {leaves}."
        )
        return self._built(fields, reached, extra)

    def _built(
        self, fields: dict[str, Field], reached: list[Reached], unanswered: str | None = None
    ) -> Tree:
        nodes: list[dict[str, Any]] = []
        for node in reached:
            if node.source is None:
                nodes.append({"outcome": unanswered})
                continue
            labels = self._target.statistics(node.source, is_whole=node.is_whole)
            if node.attribute is None:
                nodes.append({"outcome": self._target.outcome(node.source), **labels})
            else:
                nodes.append({"attribute": node.attribute, **labels})
        schema = Schema(tuple(field.attribute for field in fields.values()), self._target.attribute)
        return build_tree(schema, nodes, [node.edge for node in reached if node.edge])


class _TooLargeError(LimitError):
    pass


def _without(regions: list[Region], narrowing: Narrowing) -> Narrowing | None:
    """Domains that leave these regions out by losing only blanks and unlisted values, if any do."""
    never_missing, closed = map(set, narrowing)
    for region in regions:
        for name, cells in reversed(region.items()):
            is_set = isinstance(cells, SetCondition)
            if not (cells.values if isinstance(cells, SetCondition) else cells.has_values):
                never_missing |= {name} if cells.missing else set()
                closed |= {name} if is_set and cells.has_values else set()
                break
        else:
            return None
    return Narrowing(frozenset(never_missing), frozenset(closed))
