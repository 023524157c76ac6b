"""Growing a tree from rules: choose a test, simplify the rules on each side of it, repeat."""

from itertools import groupby

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.tiers import REFUSED, UNREACHED, Tiers
from logictree.logic.trees.joining import Joiner
from logictree.logic.trees.node import Node
from logictree.logic.trees.splitter import Splitter
from logictree.runtime.trampoline import Recursion, run


def grow_tree(circuit: Circuit, tiers: Tiers, joiner: Joiner, max_nodes: int) -> Node:
    """A tree for rules that have no conflict.

    Equal remainders of the rules are grown once, so a vast tree is often measured at once.
    """
    space, budget, splitter = circuit.space, joiner.budget, Splitter(circuit, joiner.budget)
    done: dict[tuple[Tiers, int], Node] = {}

    def grow(left: Tiers, region: int, filler: int) -> Recursion[Node]:
        """The subtree that decides a region. `filler` is its answer where any will do."""
        answers = {left.otherwise, *(answer for _, _, answer in left.rules)} - {UNREACHED}
        if len(answers) <= 1:
            return joiner.leaf(min(answers, default=filler))
        if space.is_ruled_out(region):
            return joiner.leaf(filler)
        supports, tested = circuit.supports(), space.links.fields if space.links else 0
        for node, _, _ in left.rules:
            tested |= supports[abs(node)]
        key = left, region & tested
        if not (found := done.get(key) or _chain(circuit, left, region, joiner)):
            place, literal = splitter.best_test(left, region)
            branches = []
            for side in (literal, region & space.fields[place] ^ literal):
                part = left.cofactor(circuit, side, budget)
                within = space.narrowed(region, place, side)
                branches.append((side, (yield grow(part, within, min(answers)))))
            found = joiner.split(place, branches)
            if found.size > max_nodes:
                budget.stop("memory")
        done[key] = found
        return found

    return run(grow(tiers.simplified(circuit), space.everything, REFUSED))


def _chain(circuit: Circuit, tiers: Tiers, region: int, joiner: Joiner) -> Node | None:
    """The tree for rules that are just a list of single tests, built in one pass; else None."""
    rules, last = tiers
    exits = [(node, answer) for node, _, answer in rules]
    if len(rules) == 1 and last != UNREACHED:
        exits, last = [(node, last) for node in circuit.disjuncts(-rules[0][0])], rules[0][2]
    links, left = [], region
    for node, answer in exits:
        if not (test := circuit.literal(node)):
            return None
        place, literal = test[0], test[1] & left
        left ^= literal
        if not (others := left & circuit.space.fields[place]):
            last = answer
            break
        if literal:
            links.append((place, literal, answer, others))
    chain = joiner.leaf(exits[-1][1] if last == UNREACHED else last)
    for place, group in groupby(reversed(links), key=lambda link: link[0]):
        alike = list(group)
        ways = [(literal, joiner.leaf(answer)) for _, literal, answer, _ in alike]
        chain = joiner.split(place, [*ways, (alike[0][3], chain)])
    return chain
