"""The goals that catch the edits of a tree: a bound moved, a test dropped, a leaf changed."""

from collections.abc import Mapping

from logictree.audit.cases.search import Search
from logictree.logic.core.circuit import ALWAYS
from logictree.logic.core.compiled import Answers
from logictree.logic.core.tiers import Outputs, matching
from logictree.model.condition import Condition, set_bits
from logictree.model.tree import Tree, branches, edges_in


def cover_tree(search: Search, tree: Tree, edited: Mapping[Condition, list[Condition]]) -> None:
    """Add rows that catch each edit of a tree: those just outside a branch that it would change."""
    circuit, outputs, reached = search.circuit, _outputs(search, tree), [ALWAYS]
    for parent, test in edges_in(tree):
        reached.append(circuit.all_of([reached[parent], search.test(test)]))
    for node in tree:
        ways = branches(tree, node)
        for child, test in ways:
            place, literal = search.space.literal(test)
            given = [reached[node], search.differs(outputs[node], outputs[child])]
            search.meet_around(test, given, among=~literal)
            for other in edited.get(test, ()):
                search.meet([search.test(other), -search.test(test), *given])
            if len(ways) == 2 and not test.attribute.is_ordered:  # A value may change sides.
                for cell in set_bits(search.space.fields[place] ^ literal):
                    search.meet([circuit.test(place, 1 << cell), *given])
    for leaf in tree.leaves:
        if tree.nodes[leaf]["outcome"] is not None:
            search.meet([reached[leaf]])


def _outputs(search: Search, tree: Tree) -> dict[int, Outputs]:
    """What each subtree would answer on any row."""
    circuit, answers, outputs = search.circuit, Answers(), dict[int, Outputs]()
    for node in reversed(range(len(tree))):
        search.budget.check()
        ways = [
            (circuit.all_of([search.test(test), gate]), 0, answer)
            for child, test in branches(tree, node)
            for answer, gate in outputs[child].items()
        ]
        own = ways or [(ALWAYS, 0, answers.number(tree.nodes[node]["outcome"]))]
        outputs[node] = matching(circuit, own)
    return outputs
