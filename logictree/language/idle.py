"""Written tests that no row, or every row, meets. Once merged, a formula cannot show them."""

from collections.abc import Iterable, Iterator, Mapping

from logictree.language.meaning import opened_operands
from logictree.language.syntax import Join, Node, Test
from logictree.language.terms import Term
from logictree.language.unparse import Unparser
from logictree.model.condition import Condition
from logictree.model.formula import Formula
from logictree.model.rules import IdleTest

_Found = tuple[Condition, list[Node]]
"""An empty or a full condition, and the nodes that were merged into it."""


def idle_tests(
    text: str,
    bodies: Iterable[tuple[str | int, Node]],
    formulas: Mapping[Node, Formula],
    unparser: Unparser,
) -> Iterator[IdleTest]:
    """The always false or always true tests in each definition or rule, in the text's order."""
    found = {node: idle for node in formulas if (idle := _idle_at(node, formulas))}
    line, counted_to = 1, 0
    for key, body in bodies if found else ():
        line, counted_to = line + text.count("\n", counted_to, body.start), body.start
        pending = [body]
        while pending:
            node = pending.pop()
            for test, parts in found.get(node, ()):
                glue = f" {node.connective} " if isinstance(node, Join) else ""
                # A repeated plain test has the offset of its first use, so that can lie before.
                below = text.count("\n", body.start, max(node.start, parts[0].start))
                yield IdleTest(key, line + below, glue.join(map(unparser.formula, parts)), test)
            pending += reversed(node.operands) if isinstance(node, Join) else ()


def _idle_at(node: Node, formulas: Mapping[Node, Formula]) -> list[_Found]:
    """The always false or always true conditions that one node makes, each with its tests."""
    formula = formulas[node]
    if isinstance(node, Test):
        if not isinstance(formula, Condition) or not (formula.is_empty or formula.is_full):
            return []
        return [] if _restates_range(node, formula) else [(formula, [node])]
    if node.connective not in ("and", "or"):
        return []
    kept = [formula] if isinstance(formula, Condition) else formula.operands
    if len(kept) == len(node.operands) and Join not in set(map(type, node.operands)):
        return []  # No tests were merged.
    found: list[_Found] = []
    for merged in kept:
        if isinstance(merged, Condition) and (
            merged.is_empty if node.connective == "and" else merged.is_full
        ):
            parts = {
                part: test
                for part in opened_operands(node)
                if isinstance(test := formulas[part], Condition)
                and test.attribute == merged.attribute
            }
            if parts and merged not in parts.values():
                found.append((merged, [node] if node.chain else list(parts)))
    return found


def _restates_range(test: Test, condition: Condition) -> bool:
    """Whether the test only repeats an end of the declared range, as `0 <= age < 18` may."""
    attribute = condition.attribute
    ends = attribute.values if attribute.ranked else (attribute.low, attribute.high)
    end = {">=": ends[0], "<=": ends[-1]}.get(test.operator)
    return end is not None and isinstance(bound := test.values[0], Term) and bound.value == end
