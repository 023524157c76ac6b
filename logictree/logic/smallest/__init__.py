"""The tree with the fewest leaves that decides as a model does."""

from logictree.logic.cubes import Space
from logictree.logic.searching import BestTree, Clock
from logictree.logic.smallest.diagram import Decision
from logictree.logic.smallest.plans import Plan, plan_of, tree_of_plan
from logictree.logic.smallest.search import Search
from logictree.logic.steps import Steps, run
from logictree.model.tree import Tree


def smallest_equivalent(tree: Tree, splits: str, clock: Clock) -> BestTree:
    """Shrink a tree in rounds, each of which solves the subtrees that can be made small enough."""
    space, multiway = Space(tree), splits == "multiway"
    # The root hangs from a holder, so that it is replaced as any other node is.
    holder, proven = [plan_of(tree, space, multiway=multiway)], False
    clock.reserve_for_nodes(2 * holder[0].leaves)
    with clock.running():
        search = Search(space, tree.schema, clock, multiway=multiway)
        decision = run(search.diagram.of_plan(holder[0]))
        _shrink_in_rounds(search, holder, decision)
        if not search.complete:
            search.start_again_thoroughly()
            _shrink_in_rounds(search, holder, decision)
        proven = True
    return BestTree(tree_of_plan(holder[0], space, tree.schema), 0, proven)


def _shrink_in_rounds(search: Search, holder: list[Plan], decision: Decision) -> None:
    def shrink(siblings: list[Plan], index: int, decision: Decision) -> Steps[bool]:
        """Whether the subtree is now as small as this search can make it."""
        plan = siblings[index]
        size, best = yield search.solve(decision, min(reach, plan.leaves))
        if best and size <= plan.leaves:
            siblings[index] = best
        if best or size > plan.leaves:
            return True
        for branch, literal in enumerate(plan.literals):
            part = yield search.diagram.given(decision, plan.place, literal)
            yield shrink(plan.children, branch, part)
        plan.leaves = sum(child.leaves for child in plan.children)
        return False

    reach = 1
    while not run(shrink(holder, 0, decision)):
        reach += 1 + reach // 4
