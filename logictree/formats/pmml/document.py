"""A PMML document as a Tree.

No row ever gets another answer than the file gives it. Where the file gives a row none, the tree
refuses the row if a narrower domain can say so, and otherwise has a leaf with no answer.
"""

from contextlib import suppress
from functools import reduce
from itertools import count, product
from typing import TypeAlias
from xml.etree.ElementTree import Element

from logictree.formats.outputs import loading
from logictree.formats.pmml.elements import child, choice, required, unsupported
from logictree.formats.pmml.fields import BLANKS, UNLISTED, Field, Narrowing
from logictree.formats.pmml.predicates import mentioned_values
from logictree.formats.pmml.scoring import Node, Place, Scoring
from logictree.formats.pmml.targets import Classes, Quantity
from logictree.formats.xml import parsed_xml
from logictree.model.condition import SetCondition
from logictree.model.limits import MAX_NODES
from logictree.model.schema import Schema, unused_name
from logictree.model.tree import Expansion, Region, Tree, narrowed, regions, unfold_tree
from logictree.runtime.errors import LimitError, LogicTreeError, ModelError, note

# Compound and surrogate predicates copy subtrees, so a small file can stand for a vast tree.
MAX_ADDED_NODES = 20_000
_NOT_MODELS = (
    "Header",
    "MiningBuildTask",
    "DataDictionary",
    "TransformationDictionary",
    "Extension",
)

_Rows: TypeAlias = tuple[Place, Region, Node | None]
"""Where some rows are, what they have in common, and the Node that their parent node stands for."""


def read_pmml(content: bytes, source: str) -> Tree:
    """The tree of a PMML file with one TreeModel. `source` names the file in messages."""
    with loading(source):
        return _Document(parsed_xml(content, "PMML", "PMML", skipped="Extension"), source).tree()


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
    """The fields, the target and the TreeModel of one file."""

    def __init__(self, root: Element, source: str) -> None:
        self._source, self._model = source, _tree_model(root)
        declared = child(root, "DataDictionary").findall("DataField")
        self._data = {required(field, "name"): field for field in declared}
        self._mining = child(self._model, "MiningSchema").findall("MiningField")
        self._inputs = {
            required(field, "name"): field
            for field in self._mining
            if field.get("usageType", "active") == "active"
        }
        self._derived = {required(each, "name"): each for each in root.iter("DerivedField")}
        self._casts: dict[str, tuple[str, list[Element]]] = {}
        self._mentioned: dict[str, list[str]] = {}
        for name, values in mentioned_values(self._model).items():
            origin, _ = self._casts[name] = self._origin(name)
            self._mentioned.setdefault(origin, []).extend(values)
        self._target = self._read_target()
        self._size = sum(1 for _ in self._model.iter("Node"))

    def _origin(self, name: str) -> tuple[str, list[Element]]:
        """The active field that a predicate's field stands for, and the casts applied to it."""
        casts: dict[str, Element] = {}
        while name in self._derived:
            reference = self._derived[name].find("FieldRef")
            if reference is None or name in casts:
                raise unsupported(f"the DerivedField {name}")
            casts[name], name = self._derived[name], required(reference, "field")
        if name not in self._data or name not in self._inputs:
            raise ModelError(f"a predicate tests {name}, which is not an active field.")
        return name, [*reversed(casts.values())]

    def tree(self) -> Tree:
        """The tree, on narrower domains if that leaves out all the rows with no prediction."""
        for output in self._model.iterfind("Output/OutputField"):
            if output.get("feature") in ("transformedValue", "decision"):
                name = output.get("name")
                note(f"{self._source}: the tree gives the prediction, not the OutputField {name}.")
        narrowing, widest = self._widest()
        tree, allowed = widest, _allowed_narrowing(widest)
        while unanswered := _unanswered(tree):
            needed = [_leaving_out(region, allowed) for region in unanswered]
            if not all(needed) or (narrower := narrowing.union(*needed)) == narrowing:
                return widest
            narrowing, tree = self._narrowed(narrower)
            allowed -= narrower - narrowing
        return tree

    def _widest(self) -> tuple[Narrowing, Tree]:
        """The tree on whole domains or, if that is too large, on domains with no blanks."""
        try:
            return self._narrowed(frozenset())
        except _TooLargeError:
            found = self._narrowed(frozenset((name, BLANKS) for name in self._inputs))
        note(
            f"{self._source}: following its surrogate splits would add over {MAX_ADDED_NODES:,} "
            "nodes, so the tree refuses rows with blanks. It answers all others as the file does."
        )
        return found

    def _narrowed(self, narrowing: Narrowing) -> tuple[Narrowing, Tree]:
        """The part of a narrowing whose fields the tree still tests, and that tree."""
        tree = self._unfolded(narrowing)
        while untested := {(name, part) for name, part in narrowing if name not in tree.tested}:
            tree = self._unfolded(narrowing := narrowing - untested)
        return narrowing, tree

    def _unfolded(self, narrowing: Narrowing) -> Tree:
        """The tree on these domains. Rows with no prediction reach a leaf with no answer."""
        fields, target = self._fields(narrowing), self._target
        seen = {
            name: reduce(Field.cast, casts, fields[origin])
            for name, (origin, casts) in self._casts.items()
        }
        scoring, numbers = Scoring(self._model, seen), count(1)
        most = min(MAX_NODES, 2 * self._size + MAX_ADDED_NODES)
        fallback = target.default() or {"outcome": None}

        def expand(rows: _Rows) -> Expansion[_Rows]:
            if next(numbers) > most:
                raise _TooLargeError(
                    f"its predicates need a tree past the limit of {most:,} nodes."
                )
            start, region, above = rows
            (node, _), ways = scoring.next_split(start, region)
            if node is None:
                return fallback, []
            labels = target.statistics(node.element, is_whole=node is not above)
            if not ways:
                return {"outcome": target.outcome(node.element), **labels}, []
            below = [(test, (onward, narrowed(region, test), node)) for onward, test in ways]
            return {"attribute": ways[0][1].attribute.name, **labels}, below

        schema = Schema(tuple(field.attribute for field in fields.values()), target.attribute)
        root: _Rows = (scoring.start, {}, None)
        return unfold_tree(schema, root, expand)

    def _fields(self, narrowing: Narrowing) -> dict[str, Field]:
        """The active fields. One that no predicate tests is left out if it cannot be read."""
        fields = {}
        for name, mining in self._inputs.items():
            if name in self._mentioned:
                fields[name] = Field(self._data[name], mining, self._mentioned[name], narrowing)
            elif name in self._data:
                with suppress(LogicTreeError):
                    fields[name] = Field(self._data[name], mining, [], frozenset())
        return fields

    def _read_target(self) -> Classes | Quantity:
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
        return Classes(self._data.get(name, unlisted), self._model)


class _TooLargeError(LimitError):
    """The file's predicates stand for a tree with too many nodes."""


def _unanswered(tree: Tree) -> list[Region]:
    """The regions of the leaves that have no prediction."""
    return [region for node, region in regions(tree) if tree.nodes[node] == {"outcome": None}]


def _allowed_narrowing(tree: Tree) -> Narrowing:
    """All that may be left out of a tree's domains.

    `predict` refuses a cell only in a tested column, so no other may be narrowed. A category stays
    open if a branch for its unlisted values has an answer.
    """
    answered = {
        (name, UNLISTED)
        for node, region in regions(tree)
        if tree.nodes[node].get("outcome") is not None
        for name, cells in region.items()
        if isinstance(cells, SetCondition) and cells.others
    }
    return frozenset(product(tree.tested, (BLANKS, UNLISTED))) - answered


def _leaving_out(region: Region, allowed: Narrowing) -> Narrowing:
    """A part of `allowed` that leaves no row in a region; empty if there is none."""
    for name, cells in reversed(region.items()):
        has_listed = cells.values if isinstance(cells, SetCondition) else cells.has_values
        has_part = {BLANKS: cells.missing, UNLISTED: cells.has_values}
        parts = frozenset((name, part) for part in has_part if has_part[part])
        if not has_listed and parts <= allowed:
            return parts
    return frozenset()
