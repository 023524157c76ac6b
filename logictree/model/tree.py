"""A decision tree as a read-only networkx graph."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias, TypeVar

import networkx as nx

from logictree.model import hooks, information
from logictree.model.condition import Condition, anything
from logictree.model.limits import MAX_NODES
from logictree.model.rules import RuleSet
from logictree.model.schema import Schema
from logictree.model.values import name_text
from logictree.model.weights import whole_counts
from logictree.runtime.errors import LimitError, ModelError, counted
from logictree.runtime.phrases import Option, Phrase

if TYPE_CHECKING:
    Graph: TypeAlias = nx.DiGraph[Any]
else:
    Graph = nx.DiGraph

Region: TypeAlias = dict[str, Condition]
"""The rows that pass one condition on each of some attributes."""

_Source = TypeVar("_Source")
Expansion: TypeAlias = tuple[Mapping[str, Any], Sequence[tuple[Condition, _Source]]]
"""A node's labels, and each branch's condition with what lies under it; none for a leaf."""


class _ReadOnlyError(ModelError, nx.NetworkXError):
    pass


def _refuse_change(*_args: Any, **_keywords: Any) -> NoReturn:
    raise _ReadOnlyError(
        "A Tree is read-only. Edit tree.to_networkx(), then pass it to Tree.from_networkx."
    )


class Labels(dict[str, Any]):
    """Read-only labels of a node, an edge or the graph. Copies of them are plain dicts."""

    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = _refuse_change
    clear = pop = popitem = setdefault = update = _refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


@dataclass(frozen=True)
class CountedOn:
    """A tree as it was when its rows were counted, by which a copy's edits are found."""

    nodes: Mapping[int, Labels] = field(compare=False, repr=False)
    children: Mapping[int, Mapping[int, Labels]] = field(compare=False, repr=False)

    def edges(self) -> list[tuple[int, Condition]]:
        """The parent and the condition of each node after the root."""
        found = {
            child: (parent, edge["condition"])
            for parent, below in self.children.items()
            for child, edge in below.items()
        }
        return [found[node] for node in range(1, len(self.nodes))]


class Tree(Graph):
    """Nodes are integers in preorder from the root, 0.

    An inner node has `attribute`, a leaf has `outcome`, which is None for no answer, and an edge
    has `condition`. Learned nodes also have `rows`, and `counts` in the order of `schema.classes`
    or, for regression, `mean` and `variance`. Where the rows had weights, `rows` and `counts` are
    sums of weights, and `samples` is the number of rows. `graph["learning"]` holds the settings
    that a learned tree came from.
    """

    origin: RuleSet | None = None
    """The rules that the tree was made from. They word its picture, and never change an answer."""
    frozen = True
    add_node = add_nodes_from = remove_node = remove_nodes_from = _refuse_change
    add_edge = add_edges_from = add_weighted_edges_from = _refuse_change
    remove_edge = remove_edges_from = clear = clear_edges = update = _refuse_change

    def __new__(cls, graph: Graph | None = None, **labels: Any) -> Any:
        # networkx makes its copies and views by calling a graph's class, then fills them in.
        return nx.DiGraph(**labels) if graph is None else cls.from_networkx(graph)

    def __init__(self, graph: Graph | None = None, **labels: Any) -> None:
        """`Tree(graph)` is `Tree.from_networkx(graph)`."""

    @classmethod
    def from_networkx(cls, graph: Graph) -> "Tree":
        """The Tree that a directed graph describes, checked and renumbered.

        Each edge has a `condition`, which may be rule text, and each leaf an `outcome`. With no
        `graph["schema"]`, one is inferred as `parse` does. Counts that an edit made false go.

        >>> graph = nx.DiGraph()
        >>> graph.add_edge("income?", "low", condition="income <= 20000")
        >>> graph.add_edge("income?", "high", condition="income > 20000")
        >>> nx.set_node_attributes(graph, {"low": "refuse", "high": "lend"}, "outcome")
        >>> Tree.from_networkx(graph)
        <Tree for outcome: 2 leaves, depth 1>
        """
        tree: Tree = hooks.tree_from_graph(graph)
        return tree

    def to_networkx(self) -> Graph:
        """A plain DiGraph whose labels are text and numbers, for GraphML, GEXF or JSON."""
        graph: Graph = hooks.plain_graph(self)
        return graph

    @cached_property
    def _pred(self) -> dict[int, dict[int, Any]]:
        """networkx's table of parents. Little needs it, so it is made when first asked for."""
        parents: dict[int, dict[int, Any]] = {node: {} for node in self}
        for parent, child, labels in self.edges(data=True):
            parents[child][parent] = labels
        return parents

    @property
    def schema(self) -> Schema:
        schema: Schema = self.graph["schema"]
        return schema

    @property
    def leaves(self) -> list[int]:
        """The leaves, left to right."""
        return [node for node, children in self.adjacency() if not children]

    @property
    def depth(self) -> int:
        """The number of tests on the longest path."""
        return max(node_depths(self))

    @property
    def tested(self) -> list[str]:
        """The names of the attributes that some node tests, in the schema's order."""
        return list(self._tested)

    @cached_property
    def _tested(self) -> tuple[str, ...]:
        names = set(node_labels(self, "attribute"))
        return tuple(name for name in self.schema if name in names)

    def entropy(self, node: int = 0) -> Any:
        """The entropy in bits of the classes at a node of a learned tree, as a sympy expression."""
        return information.entropy(*whole_counts([self._counts(node)])).to_sympy()

    def gain(self, node: int = 0) -> Any:
        """The information gain in bits of a node's test, as a sympy expression; 0 at a leaf."""
        self._counts(node)
        return information.gain(whole_counts(map(self._counts, self[node]))).to_sympy()

    def _counts(self, node: int) -> Sequence[float]:
        if node not in self:
            raise ModelError(f"The tree has no node {node!r}; its nodes are 0 to {len(self) - 1}.")
        counts: Sequence[float] | None = self.nodes[node].get("counts")
        if not counts:
            raise ModelError(
                f"Node {node} has no counts of classes. Entropy and gain need a "
                "classification tree that was learned from rows."
            )
        return counts

    def __reduce__(self) -> tuple[Any, ...]:
        labels = [dict(labels) for _, labels in self.nodes(data=True)]
        parts = self.schema, labels, edges_in(self), self.graph.get("learning")
        return build_tree, (*parts, self.origin)

    def __repr__(self) -> str:
        leaves = counted(len(self.leaves), "leaf", "leaves")
        return f"<Tree for {name_text(self.schema.target.name)}: {leaves}, depth {self.depth}>"

    __str__ = __repr__

    def _repr_svg_(self) -> str:
        return hooks.to_svg(self)


Model: TypeAlias = Tree | RuleSet


def require_model(model: object) -> Model:
    """The model itself, or that of a fitted estimator. Raises for anything else."""
    if isinstance(model, Tree | RuleSet):
        return model
    if isinstance(own := getattr(model, "tree_", None), Tree):
        return own
    if hasattr(model, "predict"):
        imported: Model = hooks.from_estimator(model)
        return imported
    advice = "Use parse for rule text, load for a file, and Tree.from_networkx for a graph."
    if isinstance(getattr(model, "tree", None), Tree):
        advice = "Pass its .tree."
    raise ModelError(f"Expected a Tree or a RuleSet, not {type(model).__name__}.", advice)


def rules_behind(model: Model) -> RuleSet | None:
    """The model itself if it is rules, or else the rules that the tree was made from."""
    return model if isinstance(model, RuleSet) else model.origin


def source_text(model: Model) -> str | None:
    """The rule text that a model was read from, if it was."""
    rules = rules_behind(model)
    return rules.origin.text if rules and rules.origin else None


def unfold_tree(
    schema: Schema,
    root: _Source,
    expand: Callable[[_Source], Expansion[_Source]],
    learning: Mapping[str, Any] | None = None,
    origin: RuleSet | None = None,
) -> Tree:
    """The Tree that results from expanding `root`, and then each of its children, in preorder."""
    nodes: list[Mapping[str, Any]] = []
    parents: list[int] = []
    tests: list[Any] = []
    pending: list[tuple[_Source, int, Condition | None]] = [(root, -1, None)]
    while pending and (node := len(nodes)) <= MAX_NODES:
        source, parent, test = pending.pop()
        labels, below = expand(source)
        nodes.append(labels if type(labels) is Labels else Labels(labels))
        parents.append(parent)
        tests.append(test)
        for condition, child in reversed(below):
            pending.append((child, node, condition))
    return build_tree(schema, nodes, zip(parents[1:], tests[1:], strict=True), learning, origin)


def build_tree(
    schema: Schema,
    nodes: Sequence[Mapping[str, Any]],
    edges: Iterable[tuple[int, Condition]],
    learning: Mapping[str, Any] | None = None,
    origin: RuleSet | None = None,
) -> Tree:
    """A Tree from parts that are known to be sound.

    `nodes` holds each node's labels in preorder, and `edges` the parent and the condition of each
    node after the root.
    """
    if len(nodes) > MAX_NODES:
        raise LimitError(
            f"The tree has at least {len(nodes):,} nodes; the limit is {MAX_NODES:,}.",
            Phrase("Learn a smaller one with {} or {}.", Option("max_depth"), Option("max_leaves")),
        )
    # Time goes on making objects and on the garbage collector's visits to them, so make few.
    no_children: Any = Labels()
    edge_labels: dict[int, Labels] = {}
    successors = dict.fromkeys(range(len(nodes)), no_children)
    for child, (parent, condition) in enumerate(edges, start=1):
        if successors[parent] is no_children:
            successors[parent] = {}
        if (labels := edge_labels.get(id(condition))) is None:
            labels = edge_labels[id(condition)] = Labels(condition=condition)
        successors[parent][child] = labels
    # Filling networkx's own dicts is several times faster than adding edge by edge.
    tree: Any = object.__new__(Tree)
    nx.DiGraph.__init__(tree)
    tree._node = {
        node: labels if type(labels) is Labels else Labels(labels)
        for node, labels in enumerate(nodes)
    }
    tree._adj, tree.origin = successors, origin
    del tree._pred
    about: dict[str, Any] = {"learning": dict(learning)} if learning else {}
    if "rows" in nodes[0] or "counts" in nodes[0]:
        about["counted_on"] = CountedOn(tree._node, successors)
    tree.graph = Labels(schema=schema, **about)
    built: Tree = tree
    return built


def branches(tree: Graph, node: int) -> list[tuple[int, Condition]]:
    """Each child of a node with the condition that leads to it; none for a leaf."""
    children = tree._adj[node]  # type: ignore[attr-defined]
    return [(child, labels["condition"]) for child, labels in children.items()]


def edges_in(tree: Tree) -> list[tuple[int, Condition]]:
    """The parent and the condition of each node after the root, as `build_tree` takes them."""
    return CountedOn(tree._node, tree._adj).edges()  # type: ignore[attr-defined]


def node_labels(tree: Tree, label: str) -> list[Any]:
    """One label of every node, in preorder; None where a node lacks it."""
    return [labels.get(label) for _, labels in tree.nodes(data=True)]


def node_depths(tree: Tree) -> list[int]:
    depths = [0] * len(tree)
    for parent, child in tree.edges:
        depths[child] = depths[parent] + 1
    return depths


def regions(tree: Tree) -> Iterator[tuple[int, Region]]:
    """Each node in preorder with the rows that reach it, attributes in the order first tested."""
    pending: list[tuple[int, Region]] = [(0, {})]
    while pending:
        node, region = pending.pop()
        yield node, region
        pending.extend(
            (child, narrowed(region, test)) for child, test in reversed(branches(tree, node))
        )


def narrowed(region: Region, test: Condition) -> Region:
    """The part of a region that passes a test."""
    name = test.attribute.name
    return {**region, name: region[name] & test if name in region else test}


def possible_values(region: Region, test: Condition) -> Condition:
    """What the attribute of `test` can be within a region."""
    return region.get(test.attribute.name) or anything(test.attribute)
