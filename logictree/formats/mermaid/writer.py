"""A tree as a Mermaid flowchart."""

import re

from logictree.drawing.outcomes import Outcomes
from logictree.drawing.palette import ink_on
from logictree.drawing.wording import answers, question
from logictree.model.tree import Tree, branches, possible_values, regions
from logictree.runtime.errors import note

# Mermaid's own limits, unless a page raises maxEdges and maxTextSize.
_MOST_EDGES, _MOST_CHARACTERS = 500, 50_000
# Whatever Mermaid could read as syntax, HTML, Markdown, mathematics or an icon.
# Some patterns, such as `direction LR`, are looked for anywhere in a line, even between quotes.
_MARKUP = re.compile(
    r"[^\w ?,.≤≥≠=/()…'-]|(?<![^\W_])_|_(?![^\W_])|^[-\s]|(?<=\d)[.)](?= )"
    r"|(?<=direction) |s(?=tyle)|c(?=lassDef)"
)


def mermaid_chart(tree: Tree) -> str:
    """Questions in boxes, answers on arrows, and leaves in the colours of every other picture."""
    outcomes = Outcomes(tree, (tree.nodes[leaf]["outcome"] for leaf in tree.leaves))
    lines, arrows = [], []
    leaves_by_colour: dict[str, list[str]] = {}
    for node, region in regions(tree):
        labels, ways = tree.nodes[node], branches(tree, node)
        if not ways:
            lines.append(f"n{node}([{_label(outcomes.text(labels['outcome']))}])")
            leaves_by_colour.setdefault(outcomes.colour(labels["outcome"]), []).append(f"n{node}")
            continue
        lines.append(f"n{node}[{_label(question(labels['attribute']))}]")
        tests = [test for _, test in ways]
        phrases = answers(tests, possible_values(region, tests[0]), {})
        for (child, _), answer in zip(ways, phrases, strict=True):
            arrows.append(f"n{node} -->|{_label(' '.join(answer))}| n{child}")
    lines += arrows
    for index, (colour, leaves) in enumerate(leaves_by_colour.items()):
        lines.append(
            f"classDef outcome{index} fill:{colour},stroke:{colour},color:{ink_on(colour)}"
        )
        lines.append(f"class {','.join(leaves)} outcome{index}")
    chart = "flowchart TD\n" + "".join(f"  {line}\n" for line in lines)
    if len(arrows) > _MOST_EDGES or len(chart) > _MOST_CHARACTERS:
        note(
            f"Mermaid draws at most {_MOST_EDGES} arrows and {_MOST_CHARACTERS:,} characters "
            f"unless it is set to allow more; this chart has {len(arrows):,} and {len(chart):,}."
        )
    return chart


def _label(text: str) -> str:
    return '"' + _MARKUP.sub(lambda found: f"#{ord(found[0])};", text) + '"'
