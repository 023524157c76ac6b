"""Decision trees as logic: learn them, turn them into rules and back, prove, export and draw.

>>> import logictree as lt
>>> tree = lt.parse("member and bill > 40")
>>> lt.equivalent(tree, lt.to_rules(tree))
True

The public names are those of `__init__.pyi`. Each loads on first use, so that importing the
package costs nothing. Subpackages other than `logictree.sklearn` are private.
"""

import typing as _typing

import lazy_loader

from logictree.model import hooks as _hooks

if _typing.TYPE_CHECKING:
    from logictree.model.tree import Graph, Model, Tree

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


# The model package imports none above it, so the four things that it needs from them are handed in.


def _to_svg(tree: "Tree") -> str:
    from logictree.api.drawing import to_svg

    return to_svg(tree)


def _tree_from_graph(graph: "Graph") -> "Tree":
    from logictree.formats.graphs import tree_from_graph

    return tree_from_graph(graph)


def _plain_graph(tree: "Tree") -> "Graph":
    from logictree.formats.graphs import plain_graph

    return plain_graph(tree)


def _from_estimator(estimator: object) -> "Model":
    from logictree.api.importing import from_sklearn

    return from_sklearn(estimator)


_hooks.to_svg, _hooks.from_estimator = _to_svg, _from_estimator
_hooks.tree_from_graph, _hooks.plain_graph = _tree_from_graph, _plain_graph
