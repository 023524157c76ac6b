"""Trees to draw, and a way to read their SVG."""

import random
import warnings
from functools import cache
from xml.etree import ElementTree

import logictree as lt
from logictree.model.condition import compare, one_of
from logictree.model.tree import build_tree
from tests.support.random_models import random_schema, random_tree

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "</script><b>bold</b>"
AWKWARD_VALUES = [MARKUP, "R&D &amp; co", "C:\\new\\N", 'say "x"', "]]>", "$x^2$", "a  b", "<!--"]


@cache
def learned(path, **settings):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lt.LogicTreeWarning)
        return lt.learn(path, **settings)


def seeded_tree(seed, **kind):
    rng = random.Random(seed)
    return random_tree(rng, random_schema(rng, **kind))


def fan(values, outcomes=None, name="part", target="shelf"):
    """One question, with a leaf of one row for each value."""
    outcomes = outcomes or values
    attribute = lt.Attribute(name, "category", tuple(values))
    schema = lt.Schema((attribute,), lt.Attribute(target, "category", tuple(outcomes)))
    counts = {each: tuple(int(each == kind) for kind in schema.classes) for each in set(outcomes)}
    leaves = [{"outcome": each, "rows": 1, "counts": counts[each]} for each in outcomes]
    root = {
        "attribute": name,
        "rows": len(values),
        "counts": tuple(map(outcomes.count, schema.classes)),
    }
    return build_tree(schema, [root, *leaves], [(0, one_of(attribute, [each])) for each in values])


def awkward_tree():
    return fan(AWKWARD_VALUES, name=f"{MARKUP}&", target=f"<i>{MARKUP}")


def steps(leaves, *, chain=False):
    """A tree on `x` whose leaves alternate, balanced or else as deep as can be."""
    x = lt.Attribute("x", "number")
    schema = lt.Schema((x,), lt.Attribute("y", "category", ("even", "odd")))
    nodes, edges, pending = [], [], [(0, leaves, None)]
    while pending:
        low, high, edge = pending.pop()
        edges += [edge] if edge else []
        odd = high // 2 - low // 2
        labels = {"rows": high - low, "counts": (high - low - odd, odd)}
        if high - low == 1:
            nodes.append({"outcome": schema.classes[odd], **labels})
            continue
        middle = low + 1 if chain else (low + high) // 2
        test = compare(x, "<=", middle - 0.5)
        pending += [(middle, high, (len(nodes), ~test)), (low, middle, (len(nodes), test))]
        nodes.append({"attribute": "x", **labels})
    return build_tree(schema, nodes, edges)


def groups(svg, role):
    return [
        each for each in ElementTree.fromstring(svg).iter(f"{SVG}g") if each.get("class") == role
    ]


def texts(element):
    return [text.text.replace("\xa0", " ") for text in element.findall(f"{SVG}text")]


def lines(svg, role):
    """The lines of text in the heading, on each card ("node") or in each answer ("edge")."""
    if role == "heading":
        return [texts(groups(svg, "graph")[0])]
    found = []
    for node in groups(svg, "node"):
        # An answer is written before its card's frame is drawn.
        frame = [each.tag for each in node].index(f"{SVG}path")
        cut = sum(each.tag == f"{SVG}text" for each in node[:frame])
        found.append(texts(node)[cut:] if role == "node" else texts(node)[:cut])
    return [each for each in found if each]


def labels(svg, role):
    return [" ".join(each) for each in lines(svg, role)]


def tooltips(svg, role):
    return [group.find(f"{SVG}title").text for group in groups(svg, role)]
