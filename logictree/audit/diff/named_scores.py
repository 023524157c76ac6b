"""Two rule sets with each score taken as one attribute, so that a difference reads `news = 5`.

Spelt out in its terms, a moved bound on a score makes hundreds of regions. Taken as an attribute
it makes one, though perhaps also some that no row is in, which the caller drops.
"""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from logictree.audit.diff.align import Alignment, View
from logictree.logic.core.circuit import Circuit
from logictree.model.condition import Condition, RangeCondition, anything, compare, one_of
from logictree.model.formula import (
    Compound,
    Formula,
    all_of,
    any_of,
    conditions_in,
    definitions_in,
    fold_nodes,
    is_score,
    negation,
    nodes_in,
    score_against,
)
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.scores import COMPARISONS
from logictree.model.tree import Model


class NamedScores:
    """The scores that both of two aligned models name, and the named formulas beside them."""

    def __init__(self, alignment: Alignment, circuit: Circuit) -> None:
        self._alignment = alignment
        old = _definitions(alignment.first.model)
        new = _definitions(alignment.second.model) if any(map(is_score, old.values())) else {}
        self._same: list[tuple[Compound, Compound]] = []
        self._edited: list[tuple[Compound, Compound]] = []
        for pair in ((old[name], new[name]) for name in old if name in new):
            is_same = _fingerprint(pair[0], circuit) == _fingerprint(pair[1], circuit)
            if all(map(is_score, pair)):
                (self._same if is_same else self._edited).append(pair)
            elif is_same and _spans_attributes(pair[0]):
                self._same.append(pair)
        targets = (view.model.schema.target.name for view in (alignment.first, alignment.second))
        self._taken = {*alignment.domains, *targets}
        self._meanings: dict[str, Compound] = {}

    @property
    def has_edited_score(self) -> bool:
        """Whether some score has other terms or points in the second model."""
        return bool(self._edited)

    @property
    def has_moved_bound(self) -> bool:
        """Whether the models compare one and the same score with different bounds."""
        models = self._alignment.first.model, self._alignment.second.model
        return any(
            _bounds(models[0], old) != _bounds(models[1], new)
            for old, new in self._same
            if is_score(old)
        )

    def alignment(self, with_edited: bool) -> Alignment | None:
        """The models over attributes that stand for the names; None if no score would have one.

        `with_edited`, a score that was edited stands as two attributes, the old and the new.
        """
        stand_ins: dict[Compound, Attribute] = {}
        for old, new in self._same:
            stand_ins[old] = stand_ins[new] = self._stand_in(old, old.name)
        for old, new in self._edited if with_edited else ():
            stand_ins[old] = self._stand_in(old, f"old_{old.name}")
            stand_ins[new] = self._stand_in(new, f"new_{new.name}")
        if not any(map(is_score, stand_ins)):
            return None
        plain = self._alignment
        return replace(
            plain,
            domains={each.name: anything(each) for each in _scores_first(stand_ins)}
            | plain.domains,
            first=_with_stand_ins(plain.first, stand_ins),
            second=_with_stand_ins(plain.second, stand_ins),
        )

    def _stand_in(self, node: Compound, name: str) -> Attribute:
        """A new attribute that takes the place of a named score or formula."""
        if name in self._taken:
            name = unused_name(name, self._taken)
        self._meanings[name] = node
        if not is_score(node):
            return Attribute(name, "boolean")
        is_whole = all(points == int(points) for points in node.numbers)
        low = float(sum(points for points in node.numbers if points < 0))
        high = float(sum(points for points in node.numbers if points > 0))
        return Attribute(name, "integer" if is_whole else "number", low=low, high=high)

    def meaning(self, test: Condition) -> Formula:
        """A condition on a stand-in as a formula of the real attributes; any other as it is."""
        if (node := self._meanings.get(test.attribute.name)) is None:
            return test
        if not isinstance(test, RangeCondition):
            return node if True in test else negation(node)
        return any_of(
            all_of(score_against(node, sign, Decimal(str(at))) for sign, at in test.bounds(span))
            for span in test.spans
        )


def _definitions(model: Model) -> dict[str, Compound]:
    rules = model.rules if isinstance(model, RuleSet) else ()
    return {node.name: node for node in definitions_in(rule.formula for rule in rules)}


def _fingerprint(node: Compound, circuit: Circuit) -> object:
    """What is equal for two definitions that are the same but for the order of a score's terms."""
    if is_score(node):
        return sorted(zip(map(circuit.formula, node.operands), node.numbers, strict=True))
    return circuit.formula(node)


def _spans_attributes(formula: Formula) -> bool:
    return len({test.attribute.name for test in conditions_in(formula)}) > 1


def _scores_first(stand_ins: dict[Compound, Attribute]) -> list[Attribute]:
    return sorted(stand_ins.values(), key=lambda each: not each.is_ordered)


def _bounds(model: Model, total: Compound) -> set[tuple[str, tuple[Decimal, ...]]]:
    assert isinstance(model, RuleSet)
    return {
        (node.connective, node.numbers)
        for node in nodes_in(rule.formula for rule in model.rules)
        if isinstance(node, Compound) and node.operands == (total,)
    }


def _with_stand_ins(view: View, stand_ins: dict[Compound, Attribute]) -> View:
    def rebuilt(node: Compound, parts: list[Any]) -> Any:
        if node in stand_ins:
            return stand_ins[node] if is_score(node) else one_of(stand_ins[node], [True])
        if node.connective in COMPARISONS and isinstance(parts[0], Attribute):
            return compare(parts[0], node.connective, float(node.numbers[0]))
        return replace(node, operands=tuple(parts))

    model, known = view.model, dict[Compound, Any]()
    assert isinstance(model, RuleSet)
    rules = tuple(
        replace(rule, formula=fold_nodes(rule.formula, lambda test: test, rebuilt, known=known))
        for rule in model.rules
    )
    used = (stand_ins[node] for node in known if node in stand_ins)
    schema = Schema((*model.schema.attributes, *dict.fromkeys(used)), model.schema.target)
    return View(RuleSet(schema, rules, model.otherwise, dont_care=model.dont_care), view.accepted)
