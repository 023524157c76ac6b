"""A model as a Mermaid flowchart, which loads back as the same decision."""

import re

from logictree.drawing.outcomes import Outcomes
from logictree.drawing.palette import ink_on
from logictree.drawing.wording import answers, question
from logictree.formats.mermaid.labels import is_rest, label_condition
from logictree.logic.trees import tree_of
from logictree.model.condition import Condition, anything, nothing
from logictree.model.prediction import tested_attributes
from logictree.model.rules import require_settled_words
from logictree.model.tree import Model, Tree, branches, possible_values, regions
from logictree.model.values import plain_text
from logictree.runtime.errors import ModelError, note

# Mermaid's own limits, unless a page raises maxEdges and maxTextSize.
_MOST_EDGES, _MOST_CHARACTERS = 500, 50_000
# Whatever Mermaid could read as syntax, HTML, Markdown, mathematics or an icon.
# Some patterns, such as `direction LR`, are looked for anywhere in a line, even between quotes.
_MARKUP = re.compile(
    r"[^\w ?,.≤≥≠=/()…'-]|(?<![^\W_])_|_(?![^\W_])|^[-\s]|(?<=\d)[.)](?= )"
    r"|(?<=direction) |s(?=tyle)|c(?=lassDef)"
)
_MARKUP_IN_COMMENTS = re.compile(r'[%#&<>"`\\]|(?<=direction) |s(?=tyle)|c(?=lassDef)')


def mermaid_chart(model: Model) -> str:
    """Questions in boxes, answers on arrows, and leaves in the colours of every other picture.

    Closing comments hold what the picture does not show, such as the attributes' declarations.
    """
    require_settled_words(tested_attributes(model))
    tree = tree_of(model)
    outcomes = Outcomes(tree, (tree.nodes[leaf]["outcome"] for leaf in tree.leaves))
    lines, arrows, comments = [], [], _declarations(tree)
    leaves_by_colour: dict[str, list[str]] = {}
    for node, region in regions(tree):
        labels, ways = tree.nodes[node], branches(tree, node)
        if not ways:
            outcome, text = labels["outcome"], outcomes.text(labels["outcome"])
            lines.append(f"n{node}([{_label(text)}])")
            leaves_by_colour.setdefault(outcomes.colour(outcome), []).append(f"n{node}")
            if isinstance(outcome, float) and text != plain_text(outcome):
                comments.append(f"n{node} shows {text} for {plain_text(outcome)}")
            continue
        tests = [test for _, test in ways]
        lines.append(f"n{node}[{_label(question(tests[0].attribute))}]")
        texts = _arrow_labels(tests, possible_values(region, tests[0]))
        for (child, _), text in zip(ways, texts, strict=True):
            arrows.append(f"n{node} -->|{_label(text)}| n{child}")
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
    return chart + "".join(f"  %% {_escaped(each, _MARKUP_IN_COMMENTS)}\n" for each in comments)


def _declarations(tree: Tree) -> list[str]:
    """The declarations of what the tree tests, and a test of each attribute that it computes."""
    schema = tree.schema.only(tree.tested)
    if len({question(each) for each in schema.attributes}) < len(schema):
        raise ModelError("Two attributes would be drawn as the same question.", "Rename one.")
    lines = str(schema).splitlines()
    lines += [f"let {each}" for each in schema.computed if not each.is_unnamed]
    for each in schema.computed:
        lines.append(f"computed {each.text} > 0" if each.is_numeric else f"computed {each.text}")
    return lines


def _arrow_labels(tests: list[Condition], possible: Condition) -> list[str]:
    """The words of any other picture or, where those would read back otherwise, rule text."""
    attribute = possible.attribute
    texts = [" ".join(phrases) for phrases in answers(tests, possible, {})]
    meanings = [label_condition(attribute, text) for text in texts]
    taken = nothing(attribute)
    for at in sorted(range(len(tests)), key=lambda at: meanings[at] is None and is_rest(texts[at])):
        meaning = meanings[at]
        if meaning is None and is_rest(texts[at]):
            meaning = anything(attribute) - taken
        if meaning is None or meaning & possible != tests[at] & possible:
            meaning, texts[at] = tests[at] & possible, str(tests[at] & possible)
        if not (meaning & taken).is_empty:
            return [str(test & possible) for test in tests]
        taken |= meaning
    return texts


def _label(text: str) -> str:
    return f'"{_escaped(text, _MARKUP)}"'


def _escaped(text: str, markup: re.Pattern[str]) -> str:
    return markup.sub(lambda found: f"#{ord(found[0])};", text)
