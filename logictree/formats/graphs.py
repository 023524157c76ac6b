"""Trees to and from plain networkx graphs, which users edit, build by hand or save as GraphML."""

import json
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from typing import Any

import networkx as nx

from logictree.model.computed import recomputed
from logictree.model.condition import Condition, SetCondition
from logictree.model.formula import Formula
from logictree.model.rules import RuleSet
from logictree.model.schema import Schema
from logictree.model.tree import CountedOn, Graph, Tree, edges_in
from logictree.model.validation import checked_tree
from logictree.model.values import value_text
from logictree.runtime.errors import ModelError

_STATISTICS = ("rows", "samples", "counts", "probabilities", "mean", "variance")
_LISTS = ("counts", "probabilities")


def plain_graph(tree: Tree) -> Graph:
    """A DiGraph with the tree's labels as text and numbers, which `tree_from_graph` reads back."""
    graph: Graph = nx.DiGraph(schema=_declarations(tree.schema))
    if "learning" in tree.graph:
        graph.graph["learning"] = json.dumps(tree.graph["learning"])
    edges = edges_in(tree)
    for (node, own), path in zip(tree.nodes(data=True), _path_digests(edges), strict=True):
        labels = {name: value for name, value in own.items() if value is not None}
        labels |= {name: json.dumps(own[name]) for name in _LISTS if name in own}
        if "outcome" in own and own["outcome"] is None:
            labels["no_answer"] = 1
        if "samples" in own:  # GEXF gives a label one type, and only some weights are whole.
            labels["rows"] = float(own["rows"])
        if _statistics(own):
            labels["counted_on"] = path
        graph.add_node(node, **labels)
    graph.nodes[0]["schema"] = graph.graph["schema"]  # GEXF drops a graph's own labels.
    if words := {each.name: each.unquoted for each in tree.schema.columns if each.unquoted}:
        graph.nodes[0]["unquoted"] = json.dumps(words)
    for child, (parent, test) in enumerate(edges, start=1):
        graph.add_edge(parent, child, condition=str(test))
    return graph


def tree_from_graph(graph: Graph) -> Tree:
    """The Tree that a directed graph describes, checked and numbered in preorder."""
    if not isinstance(graph, nx.DiGraph):
        raise ModelError(f"A tree needs a networkx DiGraph, not {type(graph).__name__}.")
    if len(graph) == 0 or graph.is_multigraph() or not nx.is_arborescence(graph):
        raise ModelError("A tree needs one root, and one path from it to each node.")
    root = next(node for node, degree in graph.in_degree if degree == 0)
    numbers = {node: index for index, node in enumerate(nx.dfs_preorder_nodes(graph, root))}
    arrivals = [next(iter(graph.pred[node].items())) for node in numbers if node != root]
    nodes = [_node_labels(graph.nodes[node]) for node in numbers]
    tests = [labels.get("condition") for _, labels in arrivals]
    outcomes = [nodes[at].get("outcome") for node, at in numbers.items() if not graph[node]]
    given = graph.graph.get("schema", graph.nodes[root].get("schema"))
    schema, parsed = _schema_and_tests(given, tests, outcomes)
    if isinstance(words := _from_json(nodes[0].pop("unquoted", None)), dict):
        schema, parsed = _schema_and_tests(_with_unquoted(schema, words), tests, outcomes)
    edges = []
    for (parent, _), test in zip(arrivals, tests, strict=True):
        condition = parsed[test] if isinstance(test, str) else test
        edges.append((numbers[parent], condition))
        if isinstance(condition, Condition):
            nodes[numbers[parent]].setdefault("attribute", condition.attribute.name)
    _drop_stale_statistics(nodes, edges, graph.graph.get("counted_on"))
    return checked_tree(schema, nodes, edges, _from_json(graph.graph.get("learning")))


def _declarations(schema: Schema) -> str:
    return str(RuleSet(schema, ())).strip()


def _from_json(label: Any) -> Any:
    """The list or the dict that a label spells. Anything else is left for the checks to name."""
    if isinstance(label, str):
        with suppress(ValueError, RecursionError):
            return json.loads(label)
    return label


def _node_labels(given: Mapping[str, Any]) -> dict[str, Any]:
    labels = dict(given) | {name: _from_json(given[name]) for name in _LISTS if name in given}
    labels.pop("schema", None)
    if labels.pop("no_answer", False):
        labels.setdefault("outcome", None)
    return labels


def _schema_and_tests(
    schema: object, tests: Sequence[object], outcomes: Sequence[Any]
) -> tuple[Schema, dict[str, Any]]:
    """The schema, declared or inferred as `parse` does, and the condition that each text spells."""
    texts = list(dict.fromkeys(test for test in tests if isinstance(test, str)))
    if isinstance(schema, Schema) and not texts:
        return schema, {}
    if schema is None and not all(isinstance(test, str) for test in tests):
        raise ModelError(
            'Each edge needs a "condition".',
            'Give it as rule text, such as "income <= 20000", or put a Schema in graph["schema"].',
        )
    if not isinstance(schema, Schema | str | None):
        raise ModelError('graph["schema"] must be a Schema, or its declarations as rule text.')
    from logictree.language.parser import parse_claim, parse_rule_set

    if not isinstance(schema, Schema):
        ends = dict.fromkeys(value_text(each) for each in outcomes if each is not None)
        if not ends:
            raise ModelError('A tree needs a leaf with an "outcome".')
        first = next(iter(ends))
        lines = [f"if ({text}) then {first}" for text in texts]
        lines += [f"if true then {end}" for end in ends]
        rules = parse_rule_set("\n".join([schema or "", *lines]), "the graph's conditions")
        formulas = [rule.formula for rule in rules.rules[: len(texts)]]
        if schema is None and (closed := _closed(rules.schema, formulas)):
            return _schema_and_tests(closed, tests, outcomes)
        schema = rules.schema
    else:
        formulas = [parse_claim(text, schema, "a condition", with_target=False) for text in texts]
    for text, formula in zip(texts, formulas, strict=True):
        if not isinstance(formula, Condition):
            raise ModelError(f"An edge tests one attribute, but {value_text(text)} does not.")
    return schema, dict(zip(texts, formulas, strict=True))


def _with_unquoted(schema: Schema, words: Mapping[str, Any]) -> Schema:
    """The schema with the values that its author left without quotes, which may be columns."""
    columns = {
        each.name: replace(each, unquoted=tuple(word for word in listed if word in each.values))
        for each in schema.columns
        if isinstance(listed := words.get(each.name), list)
    }
    attributes = tuple(recomputed(each, columns) for each in schema.attributes)
    return Schema(attributes, schema.target, schema.positive)


def _closed(schema: Schema, tests: Sequence[Formula]) -> str:
    """Declarations that give a category just its listed values, where no edge takes any other."""
    has_others = {
        test.attribute.name for test in tests if isinstance(test, SetCondition) and test.others
    }
    return "\n".join(
        f"attribute {replace(each, open=False)}"
        for each in schema.columns
        if each.open and each.values and each.name not in has_others
    )


def _path_digests(edges: Sequence[tuple[int, object]]) -> list[str]:
    """For each node in preorder, a short text that changes if any condition above it does."""
    digests = ["root"]
    for parent, test in edges:
        path = f"{digests[parent]} {test}".encode(errors="backslashreplace")
        digests.append("path-" + blake2b(path, digest_size=8).hexdigest())
    return digests


def _statistics(labels: Mapping[str, Any]) -> Hashable:
    return tuple(repr(labels[name]) for name in _STATISTICS if name in labels)


def _drop_stale_statistics(
    nodes: list[dict[str, Any]], edges: Sequence[tuple[int, object]], record: object
) -> None:
    """Remove the counts of each node that other rows now reach than those that were counted."""
    paths_counted: dict[Hashable, set[str]] = {}
    if isinstance(record, CountedOn):
        for old, path in zip(record.nodes.values(), _path_digests(record.edges()), strict=True):
            paths_counted.setdefault(_statistics(old), set()).add(path)
    for labels, path in zip(nodes, _path_digests(edges), strict=True):
        counted_on = paths_counted.get(_statistics(labels), [labels.pop("counted_on", path)])
        if path not in counted_on:
            for name in _STATISTICS:
                labels.pop(name, None)
