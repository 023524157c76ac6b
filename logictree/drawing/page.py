"""One offline HTML file in which to explore a whole tree. Its scripts and style are in assets/."""

import base64
import hashlib
import json
import warnings
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from logictree.drawing import facts
from logictree.drawing.legend import colour_key
from logictree.drawing.outcomes import Outcomes
from logictree.drawing.outline import MAX_DRAWN_NODES, Item, Outline
from logictree.drawing.page_logic import Form, Logic, traced_attributes
from logictree.drawing.palette import ink_on, scale_colour
from logictree.drawing.request import Compared, Request
from logictree.drawing.wording import visible
from logictree.logic.trees.paths import path_rules
from logictree.model.formula import TRUE
from logictree.model.rules import Rule, rules_and_else
from logictree.model.spellings import PADDING
from logictree.model.tree import Tree
from logictree.model.values import Outcome, plain_text, value_text
from logictree.runtime.errors import LimitError, LogicTreeWarning

# Larger trees list one rule for each leaf, and leave out the gains, which are slow to spell.
MAX_MINIMISED_LEAVES = 64
MAX_NODES_WITH_GAINS = 2_000
_MINIMISING_SECONDS = 1
_SCRIPTS = ("model", "camera", "layout", "tree", "rules", "kinds", "arithmetic", "form", "start")


def page_text(request: Request) -> str:
    """The HTML of a page that has the whole tree, and opens with the request's outline in view."""
    compared = request.compared
    for model in (request.tree, compared and compared.old):
        if isinstance(model, Tree) and len(model) > MAX_DRAWN_NODES:
            raise LimitError(
                f"The tree has {len(model):,} nodes; the limit for a page is {MAX_DRAWN_NODES:,}.",
                "Draw it as SVG, which folds, or learn a smaller one.",
            )
    content = json.dumps(_content(request), ensure_ascii=False, separators=(",", ":"))
    frame, style, *scripts = (
        files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", *(f"{name}.js" for name in _SCRIPTS))
    )
    script = "\n".join(['"use strict";', *scripts])
    return Template(frame).substitute(
        title=escape(request.name),
        summary=escape(_verdict(compared) if compared else request.summary()),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        content=content.replace("<", "\\u003c"),  # Or "</script>" in a value would end the element.
    )


def _content(request: Request) -> dict[str, Any]:
    """All the data that the page's script reads."""
    whole = Outline(request.tree, len(request.tree), request.path, request.changed or ())
    tree, own, compared, outcomes = request.tree, request.rules, request.compared, whole.outcomes
    places = {item: place for place, item in enumerate(whole.items)}
    attributes = traced_attributes(own or tree, tree)
    form = Form(attributes + traced_attributes(compared.old) if compared else attributes)
    logic = Logic(attributes, form, bool(compared and compared.keep_case))
    opened = {item.nodes[0] for item in request.outline.items if item.children}
    nodes = []
    for item in whole.items:
        node = _node_entry(request, whole, item)
        if item.parent:
            node |= {"parent": places[item.parent], **_edge_entry(whole, item, logic)}
        if item.attribute is not None:
            node |= {"attribute": logic.places[item.attribute], "open": item.nodes[0] in opened}
        nodes.append(node)
    scale = None
    if outcomes.is_regression:
        ends = [outcomes.text(end) for end in (outcomes.low, outcomes.high)]
        scale = {"colours": [scale_colour(step / 4) for step in range(5)], "ends": ends}
    rules = rules_and_else(own) if own else _shortest_rules(whole)
    return {
        "target": visible(tree.schema.target.name),
        "key": [] if scale else colour_key(whole),
        "scale": scale,
        "padding": PADDING,
        "fields": form.fields(),
        "attributes": logic.attributes(),
        "row": None if request.highlight is None else form.filled(request.highlight),
        "comparison": compared and _comparison(compared, form),
        "nodes": nodes,
        "rules": [_rule_entry(outcomes, rule, logic) for rule in rules] or None,
        "rulesName": "The rules as written" if own else "The shortest rules",
    }


def _node_entry(request: Request, outline: Outline, item: Item) -> dict[str, Any]:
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
    if item.is_leaf:
        colour = outline.outcomes.colour(item.outcome)
        node |= _outcome_texts(outline.outcomes, item.outcome)
        node["colours"] = colour, ink_on(colour), facts.leaf_tint(outline, item)
        if counts := item.tally.counts:
            node["agreeing"] = outline.outcomes.agreeing(counts, item.outcome)
    return node


def _outcome_texts(outcomes: Outcomes, outcome: Outcome | None) -> dict[str, str]:
    """An outcome as a cell shows it, in full as the `key` of its rules, and short after `then`."""
    if outcome is None:
        return {"key": outcomes.text(None), "then": outcomes.text(None)}
    then = outcomes.text(outcome) if outcomes.is_regression else value_text(outcome)
    return {"outcome": plain_text(outcome), "key": value_text(outcome), "then": then}


def _edge_entry(outline: Outline, item: Item, logic: Logic) -> dict[str, Any]:
    assert item.test is not None
    text, connective = item.region[item.test.attribute.name].spelling()
    return {
        "answer": " ".join(item.answer),
        "condition": f"({text})" if connective == "or" else text,
        "test": logic.test(item.test),
        "line": (facts.branch_colour(outline, item), facts.branch_thickness(outline, item)),
    }


def _rule_entry(outcomes: Outcomes, rule: Rule, logic: Logic) -> dict[str, Any]:
    outcome = _outcome_texts(outcomes, rule.outcome)
    text = f"if {rule.words} then {outcome['then']}"
    if rule.tier:
        text = f"else {outcome['then'] if rule.formula is TRUE else text}"
    remarks = [rule.line_text if rule.line else "", rule.comment]
    return outcome | {
        "text": text,
        "remarks": [each for each in remarks if each],
        "line": rule.line,
        "tier": rule.tier,
        "formula": list(logic.steps(rule.formula)),
        "colour": outcomes.colour(rule.outcome),
    }


def _verdict(compared: Compared) -> str:
    """What the terminal says below the edits and the regions."""
    found, text = compared.found, str(compared.found)
    verdict = text[text.rindex(found.verdict) :]
    return verdict if found or found.probabilities else f"No differences. {verdict}"


def _comparison(compared: Compared, form: Form) -> dict[str, Any]:
    """The old model, to trace a row through, and the differences, each region with its example."""
    old, found = compared.old, compared.found
    logic = Logic(traced_attributes(old), form, compared.keep_case)
    rules = rules_and_else(path_rules(old) if isinstance(old, Tree) else old)
    differences: list[dict[str, Any]] = [
        {"text": str(edit), "line": edit.line} for edit in found.edits
    ]
    for region in found.regions:
        text, _, example = str(region).partition("\n")
        differences.append(
            {"text": text, "remarks": [example.strip()], "row": form.filled(region.example)}
        )
    return {
        "attributes": logic.attributes(),
        "rules": [
            {
                "tier": rule.tier,
                "formula": list(logic.steps(rule.formula)),
                "key": value_text(rule.outcome),
            }
            for rule in rules
        ],
        "differences": differences,
    }


def _shortest_rules(outline: Outline) -> Sequence[Rule]:
    """The tree's shortest rules, or none where the page is to list only its paths."""
    tree = outline.tree
    # With a single outcome, the one shortest rule would say nothing about the tree.
    is_constant = len({value_text(item.outcome) for item in outline.items if item.is_leaf}) == 1
    if is_constant or outline.root.leaves > MAX_MINIMISED_LEAVES or tree.schema.is_regression:
        return ()
    from logictree.logic.minimise import minimal_rules

    try:
        # Rules that were not proven shortest are right all the same, so that needs no note.
        with warnings.catch_warnings(action="ignore", category=LogicTreeWarning):
            return minimal_rules(tree, use_else=False, time_limit=_MINIMISING_SECONDS).rules
    except LimitError:
        return ()
