"""One offline HTML file in which to explore a whole tree. Its script and style are in assets/."""

import base64
import hashlib
import json
import math
import warnings
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from logictree.drawing import facts
from logictree.drawing.legend import colour_key
from logictree.drawing.outline import MAX_DRAWN_NODES, Item, Outline
from logictree.drawing.palette import ink_on
from logictree.drawing.request import Request
from logictree.drawing.wording import value_labels, visible
from logictree.model.condition import Condition, RangeCondition, SetCondition
from logictree.model.errors import LimitError, LogicTreeWarning
from logictree.model.rules import Rule
from logictree.model.schema import Attribute
from logictree.model.tree import possible_values
from logictree.model.values import Row, Value, plain_text, value_text

# Larger trees list one rule for each leaf, and leave out the gains, which are slow to spell.
MAX_MINIMISED_LEAVES = 64
MAX_NODES_WITH_GAINS = 2_000
_MINIMISING_SECONDS = 1


def page_text(request: Request, opening: Outline) -> str:
    """The page, on which the items of `opening` are in view at first."""
    if len(request.tree) > MAX_DRAWN_NODES:
        raise LimitError(
            f"The tree has {len(request.tree):,} nodes; the limit for a page is "
            f"{MAX_DRAWN_NODES:,}. Draw it as SVG, which folds, or learn a smaller one."
        )
    whole = Outline(request.tree, len(request.tree), request.path, request.changed or ())
    content = json.dumps(
        _content(request, whole, opening), ensure_ascii=False, separators=(",", ":")
    )
    frame, style, script = (
        files(__package__).joinpath("assets", f"page.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    return Template(frame).substitute(
        title=escape(request.heading or Request(request.tree).heading),
        summary=escape(request.summary(whole)),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        content=content.replace("<", "\\u003c"),  # Or "</script>" in a value would end the element.
    )


def _content(request: Request, whole: Outline, opening: Outline) -> dict[str, Any]:
    tree = request.tree
    places = {item: place for place, item in enumerate(whole.items)}
    columns = {name: place for place, name in enumerate(tree.tested)}
    opened = {item.nodes[0] for item in opening.items if item.children}
    nodes = []
    for item in whole.items:
        node = _node(request, whole, item)
        if item.parent:
            node |= {"parent": places[item.parent], **_edge(whole, item)}
        if item.attribute is not None:
            node |= {"attribute": columns[item.attribute], "open": item.nodes[0] in opened}
        nodes.append(node)
    return {
        "target": visible(tree.schema.target.name),
        "key": colour_key(whole),
        "attributes": [_field(tree.schema[name], request.highlight or {}) for name in columns],
        "tracing": request.highlight is not None,
        "nodes": nodes,
        "rules": _shortest_rules(whole, places),
    }


def _node(request: Request, outline: Outline, item: Item) -> dict[str, Any]:
    shares = facts.shares(outline, item) if request.detail != "low" else []
    has_gain = len(outline.items) <= MAX_NODES_WITH_GAINS
    node: dict[str, Any] = {
        "heading": facts.heading(outline, item),
        "bar": [(round(share, 3), colour) for share, colour in shares],
        "remarks": facts.remarks(outline, item, request.detail),
        "facts": facts.evidence(outline, item)
        + (facts.gain_lines(outline, item) if has_gain else []),
        "leaves": item.leaves,
    }
    if item.changed:
        node["changed"] = item.changed
    if item.outcome is not None:
        colour = outline.outcomes.colour(item.outcome)
        node["outcome"] = plain_text(item.outcome)
        node["then"] = value_text(item.outcome)
        node["colours"] = colour, ink_on(colour), facts.leaf_tint(outline, item)
    return node


def _edge(outline: Outline, item: Item) -> dict[str, Any]:
    assert item.test is not None
    text, connective = item.region[item.test.attribute.name].spelling()
    return {
        "answer": " ".join(item.answer),
        "condition": f"({text})" if connective == "or" else text,
        "test": _test(item.test),
        "line": (facts.branch_colour(outline, item), facts.branch_thickness(outline, item)),
    }


def _test(test: Condition) -> dict[str, Any]:
    """A condition as the script applies it: a hexadecimal mask, or spans with null for no end."""
    if isinstance(test, SetCondition):
        return {"missing": test.missing, "members": hex(test.members)}
    assert isinstance(test, RangeCondition)
    spans = [[end if math.isfinite(end) else None for end in span] for span in test.spans]
    return {"missing": test.missing, "spans": spans}


def _field(attribute: Attribute, row: Row) -> dict[str, Any]:
    """What the form needs to read one attribute as `predict` does."""

    def point(value: Value | None) -> float | None:
        return None if value is None else attribute.point_of(value)

    given = row.get(attribute.name)
    field: dict[str, Any] = {
        "name": visible(attribute.name),
        "kind": attribute.kind,
        "nullable": attribute.nullable,
        "default": point(attribute.default),
        "blank": _blank_meaning(attribute),
        "given": plain_text(given if attribute.is_ordered else point(given)),
    }
    if attribute.is_ordered:
        return field | {"extent": attribute.extent, "declaration": str(attribute)}
    return field | {"values": [*value_labels(attribute), *["any other"] * attribute.open]}


def _blank_meaning(attribute: Attribute) -> str:
    if attribute.nullable:
        return "(missing)"
    return (
        "" if attribute.default is None else f"(default: {visible(plain_text(attribute.default))})"
    )


def _shortest_rules(outline: Outline, places: dict[Item, int]) -> list[dict[str, Any]] | None:
    """Each rule with the leaves that it overlaps, or None to have the page list the paths."""
    tree = outline.tree
    leaves = [item for item in outline.items if item.outcome is not None]
    # With a single outcome, the one shortest rule would say nothing about the tree.
    is_constant = len({value_text(leaf.outcome) for leaf in leaves}) == 1
    if is_constant or outline.root.leaves > MAX_MINIMISED_LEAVES or tree.schema.is_regression:
        return None
    from logictree.logic.minimise import minimal_rules

    try:
        # Rules that were not proven shortest are right all the same, so that needs no note.
        with warnings.catch_warnings(action="ignore", category=LogicTreeWarning):
            rules = minimal_rules(tree, use_else=False, time_limit=_MINIMISING_SECONDS).rules
    except LimitError:
        return None
    return [
        {"text": str(rule), "leaves": [places[leaf] for leaf in leaves if _overlaps(rule, leaf)]}
        for rule in rules
    ]


def _overlaps(rule: Rule, leaf: Item) -> bool:
    return not any(
        (test & possible_values(leaf.region, test)).is_empty for test in rule.conditions or ()
    )
