"""A Mermaid flowchart as rules: a question is an attribute, and an end is an outcome."""

import re
from collections.abc import Mapping
from dataclasses import replace

import networkx as nx

from logictree.drawing.wording import NO_ANSWER_TEXT
from logictree.formats.mermaid.labels import truth_in, values_by_label
from logictree.formats.mermaid.questions import Questions, Tests
from logictree.formats.mermaid.syntax import Arrow, Chart, Node, fault, read_chart, unescaped
from logictree.model.condition import Condition
from logictree.model.formula import Formula, any_of
from logictree.model.nested import Branch, End, Question, rules_from
from logictree.model.reading import TRUE_AND_FALSE
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute, Schema
from logictree.model.values import Outcome, some_of
from logictree.runtime.errors import LimitError, ModelError, errors_in
from logictree.runtime.files import decoded
from logictree.tables.raw import name_key

MAX_BYTES = 2_000_000
_CLOSING_WORDS = ("end", "stop", "done", "finish", "finished", "exit", "the end", "fin", "ende", "")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d+)?(e[+-]?\d\d?)?")
_ASSIGNMENT = re.compile(
    r"(?:set |let )?(?P<name>\w[\w ]{0,80}?) ?(?:(?P<change>[-+*/]=|\+\+|--)|:?=|←)(?P<value>.*)",
    re.IGNORECASE,
)
_UNROUNDED = re.compile(r"(\w+) shows (\S+) for (-?[\d.]+(?:e[+-]?\d+)?)")


def read_flowchart(content: bytes, source: str) -> RuleSet:
    """The rules that a flowchart draws.

    >>> print(read_flowchart(b"graph TD; q{Age?} -->|under 18| child; q -->|else| adult", "x"))
    attribute Age: number
    target outcome: {adult, child}
    <BLANKLINE>
    if Age < 18 then child
    else adult
    <BLANKLINE>
    """
    if len(content) > MAX_BYTES:
        raise LimitError(f"{source} is past the limit for a flowchart, {MAX_BYTES // 10**6} MB.")
    text = decoded(content, source)
    with errors_in(f"In {source}, "):
        return _rules(read_chart(text))


def _rules(chart: Chart) -> RuleSet:
    graph = _checked_graph(chart)
    nodes = {key: chart.nodes[key] for key in nx.topological_sort(graph)}
    asking = {key: node for key, node in chart.nodes.items() if key in nodes and _asks(node)}
    if not asking and len(nodes) > 1:
        raise ModelError("there is no question: no node has several arrows.")
    questions = Questions(asking, chart.comments)
    _refuse_repeats(nodes, questions)
    stops = _stops(nodes, graph)
    reached = {stops[a.head] for node in asking.values() for a in node.arrows} or set(nodes)
    ends = {key: node for key, node in nodes.items() if key in reached and key not in asking}
    target, outcomes = _outcomes(ends, questions, chart.comments)
    built: dict[str, Branch] = {key: End(outcomes[key], node.line) for key, node in ends.items()}
    for key in reversed(nodes):
        if key in asking:
            tests = questions.tests(key)
            branches = [built[stops[arrow.head]] for _, arrow in tests]
            built[key] = _chain(nodes[key], tests, branches)
    first = stops[next(iter(nodes))]
    later = nx.descendants(graph, first) - set(built) - _closing(nodes, graph)
    for key, node in nodes.items():
        if key not in built:
            _refuse_assignment(node, questions.schema, is_after_question=key in later)
    steps = [repr(node.text) for key, node in nodes.items() if key in later]
    rules = rules_from(Schema(questions.schema.attributes, target), built[first])
    return replace(rules, premises=(f"apart from the steps {some_of(steps)}",)) if steps else rules


def _checked_graph(chart: Chart) -> "nx.DiGraph[str]":
    """The nodes that arrows join, which have one start and no loop. The rest are captions."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_edges_from((key, a.head) for key, node in chart.nodes.items() for a in node.arrows)
    if not graph and len(chart.nodes) != 1:
        raise ModelError("there are no arrows.")
    graph.add_nodes_from([] if graph else chart.nodes)
    for node in (chart.nodes[key] for key in graph if key in chart.subgraphs):
        cause = f"an arrow joins the subgraph {node.text} as a whole."
        raise fault(node.line, cause, "Join one of its nodes.")
    if not nx.is_directed_acyclic_graph(graph):
        loop = [chart.nodes[key] for key, *_ in nx.find_cycle(graph)]
        cause = f"the arrows make a loop, through {some_of([repr(each.text) for each in loop])}."
        raise fault(loop[0].line, cause, "A decision asks each question once: end each path.")
    starts = [chart.nodes[key] for key, arriving in graph.in_degree if not arriving]
    if starts[1:]:
        cause = f"the chart starts in several places: {some_of([repr(s.text) for s in starts])}."
        raise fault(starts[1].line, cause, "Keep one decision to a file.")
    return graph


def _asks(node: Node) -> bool:
    """Whether a node is a question. Any other is an end, or a step that has one way on."""
    if node.is_diamond and not node.arrows:
        raise fault(node.line, f"the question {node.text!r} has no arrow.", "Draw its answers.")
    if len(node.arrows) == 1 and not node.is_diamond:
        label = node.arrows[0].label
        return bool(label) and (node.text.endswith("?") or truth_in(label) is not None)
    for arrow in node.arrows:
        if not arrow.label:
            cause = f"an arrow of {node.text!r} has no label, so nothing says when it is taken."
            raise fault(arrow.line, cause, "Label it with an answer, or with else.")
    return bool(node.arrows)


def _refuse_repeats(nodes: Mapping[str, Node], questions: Questions) -> None:
    """Refuse a question that one path asks twice: "Does it work?" may have a new answer."""
    bits: dict[str, int] = {}
    asked_before = dict.fromkeys(nodes, 0)
    for key, node in nodes.items():
        name = questions.plain_subject(key)
        bit = bits.setdefault(name, 1 << len(bits)) if name else 0
        if asked_before[key] & bit:
            cause = f"{node.text!r} is asked again on one path, but an attribute has one value."
            raise fault(node.line, cause, "If the answer can change, word it differently.")
        for arrow in node.arrows:
            asked_before[arrow.head] |= asked_before[key] | bit


def _refuse_assignment(step: Node, schema: Schema, is_after_question: bool) -> None:
    """Refuse a step such as x = x - 5. A first one such as bmi = kg / m² only defines an input."""
    found = _ASSIGNMENT.fullmatch(step.text)
    if not found or name_key(found["name"]) not in map(name_key, schema):
        return
    if is_after_question or found["change"] or found["name"] in re.findall(r"\w+", found["value"]):
        cause = f"{step.text!r} changes what a question asks about, but an attribute has one value."
        raise fault(step.line, cause, "Put the arithmetic in the question.")


def _closing(nodes: Mapping[str, Node], graph: "nx.DiGraph[str]") -> set[str]:
    """The last nodes that tell no outcome: those called End, and those that every path takes."""
    ends = [key for key, node in nodes.items() if not node.arrows]
    closing = {key for key in ends if nodes[key].text.lower().strip(".! ") in _CLOSING_WORDS}
    while len(ends) == 1 and not _asks(nodes[ends[0]]):
        closing.add(ends[0])
        ends = list(graph.predecessors(ends[0]))
    return closing


def _stops(nodes: Mapping[str, Node], graph: "nx.DiGraph[str]") -> dict[str, str]:
    """For each node, the question or the outcome that its steps lead to."""
    closing, stops = _closing(nodes, graph), dict[str, str]()
    for key, node in reversed(list(nodes.items())):
        goes_on = node.arrows and not _asks(node) and node.arrows[0].head not in closing
        stops[key] = stops[node.arrows[0].head] if goes_on else key
    return stops


def _outcomes(
    ends: Mapping[str, Node], questions: Questions, comments: list[str]
) -> tuple[Attribute, dict[str, Outcome | None]]:
    """The target, and the outcome of each end."""
    texts = {key: node.text for key, node in ends.items() if node.text.lower() != NO_ANSWER_TEXT}
    for match in filter(None, map(_UNROUNDED.fullmatch, map(unescaped, comments))):
        if texts.get(match[1]) == match[2]:
            texts[match[1]] = match[3]
    target = questions.schema.target
    if not target.declared:
        target = _inferred_target(target.name, set(texts.values()))
    classes = values_by_label(target)
    outcomes: dict[str, Outcome | None] = dict.fromkeys(ends)
    for key, text in texts.items():
        try:
            spelt = text.lower() if target.kind == "boolean" else text
            outcomes[key] = float(text) if target.is_numeric else classes[spelt]
        except (KeyError, ValueError):
            raise fault(ends[key].line, f"{text!r} is not an outcome of {target}.") from None
    return target, outcomes


def _inferred_target(name: str, texts: set[str]) -> Attribute:
    numbers = [match for text in texts if (match := _NUMBER.fullmatch(text))]
    if all(text.lower() in TRUE_AND_FALSE for text in texts):
        return Attribute(name, "boolean", declared=False)
    if len(numbers) < len(texts):
        return Attribute(name, "category", tuple(texts), declared=False)
    if any(match[1] or match[2] for match in numbers):
        return Attribute(name, "number", declared=False)
    return Attribute(name, "category", tuple(map(int, texts)), declared=False)


def _chain(node: Node, tests: Tests, branches: list[Branch]) -> Branch:
    """Questions that try each arrow in turn. A value that no arrow takes has no answer."""

    def asked(test: Formula, arrow: Arrow, yes: Branch, no: Branch) -> Question:
        words = node.text if truth_in(arrow.label) else f"{node.text.rstrip('?: ')}: {arrow.label}"
        return Question(test, yes, no, words, node.line)

    others = tests[:-1]
    either = any_of(test for test, _ in tests)
    # Any other formula is that of a question of yes or no.
    is_complete = either.is_full if isinstance(either, Condition) else bool(others)
    chain = branches[-1]
    if not is_complete:
        chain = asked(*tests[-1], chain, End(None, node.line))
    for (test, arrow), branch in reversed(list(zip(others, branches, strict=False))):
        chain = asked(test, arrow, branch, chain)
    return chain
