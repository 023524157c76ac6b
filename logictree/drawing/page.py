"""One offline HTML file in which to explore a whole tree. Its scripts and style are in assets/."""

import base64
import hashlib
import json
import math
import warnings
from collections.abc import Iterator, Sequence
from decimal import Decimal
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from logictree.drawing import facts
from logictree.drawing.legend import colour_key
from logictree.drawing.outline import MAX_DRAWN_NODES, Item, Outline
from logictree.drawing.palette import ink_on, scale_colour
from logictree.drawing.request import Request
from logictree.drawing.wording import value_labels, visible
from logictree.model.condition import Condition, RangeCondition, SetCondition, anything
from logictree.model.formula import TRUE, Formula, postfix
from logictree.model.rules import Rule, RuleSet, rules_and_else
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS, in_whole_units
from logictree.model.values import Row, plain_text, value_text
from logictree.runtime.errors import LimitError, LogicTreeWarning

# Larger trees list one rule for each leaf, and leave out the gains, which are slow to spell.
MAX_MINIMISED_LEAVES = 64
MAX_NODES_WITH_GAINS = 2_000
_MINIMISING_SECONDS = 1
_SCRIPTS = ("model", "camera", "layout", "tree", "rules", "kinds", "form", "start")


def page_text(request: Request, opening: Outline, rules: RuleSet | None = None) -> str:
    """The page, with the items of `opening` in view, listing the `rules` that the tree is of."""
    if len(request.tree) > MAX_DRAWN_NODES:
        raise LimitError(
            f"The tree has {len(request.tree):,} nodes; the limit for a page is "
            f"{MAX_DRAWN_NODES:,}. Draw it as SVG, which folds, or learn a smaller one."
        )
    whole = Outline(request.tree, len(request.tree), request.path, request.changed or ())
    content = json.dumps(
        _content(request, whole, opening, rules), ensure_ascii=False, separators=(",", ":")
    )
    frame, style, *scripts = (
        files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", *(f"{name}.js" for name in _SCRIPTS))
    )
    script = "\n".join(['"use strict";', *scripts])
    return Template(frame).substitute(
        title=escape(request.heading or Request(request.tree).heading),
        summary=escape(request.summary(whole)),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        content=content.replace("<", "\\u003c"),  # Or "</script>" in a value would end the element.
    )


def _content(
    request: Request, whole: Outline, opening: Outline, own: RuleSet | None
) -> dict[str, Any]:
    tree, outcomes = request.tree, whole.outcomes
    places = {item: place for place, item in enumerate(whole.items)}
    columns = {name: place for place, name in enumerate((own or tree).tested)}
    opened = {item.nodes[0] for item in opening.items if item.children}
    nodes = []
    for item in whole.items:
        node = _node(request, whole, item)
        if item.parent:
            node |= {"parent": places[item.parent], **_edge(whole, item, columns)}
        if item.attribute is not None:
            node |= {"attribute": columns[item.attribute], "open": item.nodes[0] in opened}
        nodes.append(node)
    scale = (
        {
            "colours": [scale_colour(step / 4) for step in range(5)],
            "ends": [outcomes.text(end) for end in (outcomes.low, outcomes.high)],
        }
        if outcomes.is_regression
        else None
    )
    rules = rules_and_else(own) if own else _shortest_rules(whole)
    return {
        "target": visible(tree.schema.target.name),
        "key": [] if scale else colour_key(whole),
        "scale": scale,
        "attributes": [
            _field((own or tree).schema[name], request.highlight or {}) for name in columns
        ],
        "tracing": request.highlight is not None,
        "nodes": nodes,
        "rules": [_rule(whole, rule, columns) for rule in rules] or None,
        "rulesName": "The rules as written" if own else "The shortest rules",
    }


def _node(request: Request, outline: Outline, item: Item) -> dict[str, Any]:
    shares = facts.shares(outline, item) if request.detail != "low" else []
    has_gain = len(outline.items) <= MAX_NODES_WITH_GAINS
    node: dict[str, Any] = {
        "heading": facts.heading(outline, item),
        "bar": [(round(share, 3), colour) for share, colour in shares],
        "remarks": facts.remarks(outline, item, request.detail),
        "facts": facts.evidence(outline, item),
        "gain": facts.gain_lines(outline, item) if has_gain else [],
        "rows": item.tally.rows,
        "leaves": item.leaves,
    }
    if item.changed:
        node["changed"] = item.changed
    if item.outcome is not None:
        colour = outline.outcomes.colour(item.outcome)
        node["outcome"] = plain_text(item.outcome)
        node["then"] = value_text(item.outcome)
        node["colours"] = colour, ink_on(colour), facts.leaf_tint(outline, item)
        if counts := item.tally.counts:
            node["agreeing"] = counts[int(outline.outcomes.point(item.outcome))]
    return node


def _edge(outline: Outline, item: Item, columns: dict[str, int]) -> dict[str, Any]:
    assert item.test is not None
    text, connective = item.region[item.test.attribute.name].spelling()
    return {
        "answer": " ".join(item.answer),
        "condition": f"({text})" if connective == "or" else text,
        "test": _test(item.test, columns),
        "line": (facts.branch_colour(outline, item), facts.branch_thickness(outline, item)),
    }


def _test(test: Condition, columns: dict[str, int]) -> dict[str, Any]:
    """A condition as the script applies it: a hexadecimal mask, or spans with null for no end."""
    common = {"attribute": columns[test.attribute.name], "missing": test.missing}
    if isinstance(test, SetCondition):
        return common | {"members": hex(test.members)}
    assert isinstance(test, RangeCondition)
    spans = [[end if math.isfinite(end) else None for end in span] for span in test.spans]
    return common | {"spans": spans}


def _field(attribute: Attribute, row: Row) -> dict[str, Any]:
    """What the form needs to read one attribute as `predict` does."""
    given, default = row.get(attribute.name), attribute.default
    field: dict[str, Any] = {
        "name": visible(attribute.name),
        "kind": attribute.kind,
        "nullable": attribute.nullable,
        "blanks": [
            value if attribute.is_numeric else attribute.point_of(value)
            for value in attribute.blanks
            if attribute.is_ordered or value in attribute.values
        ],
    }
    if default is not None:
        field["usual"] = {
            "point": attribute.point_of(default),
            "text": visible(plain_text(default)),
        }
    if attribute.is_ordered:
        return field | {
            "given": plain_text(given),
            "decimal": attribute.reading.decimal,
            "extent": attribute.extent,
            "ends": [plain_text(attribute.value_at(end)) for end in attribute.extent],
            "example": plain_text(anything(attribute).example() if default is None else default),
        }
    return field | {
        "given": "" if given is None else plain_text(attribute.point_of(given)),
        "values": [*value_labels(attribute), *["any other"] * attribute.open],
        "closed": attribute.kind == "category" and not attribute.open,
    }


def _rule(outline: Outline, rule: Rule, columns: dict[str, int]) -> dict[str, Any]:
    then = value_text(rule.outcome)
    text = f"else {then if rule.formula is TRUE else rule}" if rule.tier else str(rule)
    return {
        "text": text,
        "remarks": [f"line {rule.line}"] * bool(rule.line) + [rule.comment] * bool(rule.comment),
        "line": rule.line,
        "tier": rule.tier,
        "formula": list(_steps(rule.formula, columns)),
        "outcome": plain_text(rule.outcome),
        "then": then,
        "colour": outline.outcomes.colour(rule.outcome),
    }


def _steps(formula: Formula, columns: dict[str, int]) -> Iterator[Any]:
    """The formula in postfix. A score's comparison has the points and bound in whole units."""
    points_of: dict[str, tuple[Decimal, ...]] = {}
    points: tuple[Decimal, ...] = ()
    for step in postfix(formula):
        if isinstance(step, Condition):
            yield _test(step, columns)
        elif isinstance(step, str):
            points = points_of[step]
            yield step
        elif step.connective in COMPARISONS:
            yield [*step[:3], in_whole_units(points + step.numbers)[0]]
        else:
            points = points_of[step.name] = step.numbers
            yield step[:3]


def _shortest_rules(outline: Outline) -> Sequence[Rule]:
    """The tree's shortest rules, or none where the page is to list only its paths."""
    tree = outline.tree
    # With a single outcome, the one shortest rule would say nothing about the tree.
    is_constant = (
        len({value_text(item.outcome) for item in outline.items if item.outcome is not None}) == 1
    )
    if is_constant or outline.root.leaves > MAX_MINIMISED_LEAVES or tree.schema.is_regression:
        return ()
    from logictree.logic.minimise import minimal_rules

    try:
        # Rules that were not proven shortest are right all the same, so that needs no note.
        with warnings.catch_warnings(action="ignore", category=LogicTreeWarning):
            return minimal_rules(tree, use_else=False, time_limit=_MINIMISING_SECONDS).rules
    except LimitError:
        return ()
