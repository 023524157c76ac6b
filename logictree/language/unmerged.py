"""Formulas with a node for each test and connective that was written, and nothing merged."""

from logictree.language.meaning import Meanings
from logictree.language.syntax import Node, Test
from logictree.model.formula import Compound, Formula, named


class Unmerged(Meanings):
    """Builds formulas in which each written test stays apart, wrapped in an `and` of its own."""

    def formula(self, root: Node) -> Formula:
        done: list[Formula] = []
        pending: list[tuple[Node, int | None]] = [(root, None)]
        while pending:
            node, first = pending.pop()
            if isinstance(node, Test):
                done.append(self._wrapped(node))
            elif first is None:
                pending.append((node, len(done)))
                pending += [(operand, None) for operand in reversed(node.operands)]
            elif node.connective in ("and", "or", "not"):
                done[first:] = [Compound(node.connective, tuple(done[first:]))]
            else:
                done[first:] = [self._joined(node, done[first:])]
        return done[0]

    def question(self, root: Node) -> Formula:
        """The formula of a nested `if`, named so that the rules below it share it unmerged."""
        return named(f"the question at {root.start}", self.formula(root))

    def _wrapped(self, test: Test) -> Formula:
        """The formula of one test as a node of its own, or of one for each value in its list."""
        if len(test.values) > 1:
            singles = (Test(test.start, test.subject, "in", (each,)) for each in test.values)
            return Compound("or", tuple(map(self._wrapped, singles)))
        return Compound("and", (super().formula(test),))
