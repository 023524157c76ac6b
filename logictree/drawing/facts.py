"""What is said about an item: briefly on its card, and in full in its tooltip."""

import math
from typing import Literal, TypeAlias

from logictree.drawing.numbers import count_text, rows_text
from logictree.drawing.outline import Item, Outline
from logictree.drawing.palette import FAINT, MUTED, PAPER, RULE, blend, luminance
from logictree.drawing.wording import plainest, question, visible
from logictree.model import information
from logictree.model.values import name_text, number_text, percent_text, value_text
from logictree.runtime.errors import counted

Detail: TypeAlias = Literal["low", "normal", "full"]

_CLASSES_ON_CARD, _CLASSES_IN_TOOLTIP = 5, 30
_THINNEST, _UNWEIGHTED, _THICKEST = 1.3, 2, 20


def heading(outline: Outline, item: Item) -> str:
    """The first line of an item's card: its outcome, its question, or a count of branches."""
    if item.is_leaf:
        return outline.outcomes.text(item.outcome)
    if item.attribute is not None:
        return question(outline.graph.graph["schema"][item.attribute])
    return counted(len(item.nodes), "more branch", "more branches")


def remarks(outline: Outline, item: Item, detail: Detail) -> list[str]:
    """The lines under a card's bar."""
    tally, outcomes, everyone = item.tally, outline.outcomes, outline.root.tally.rows
    if tally.rows is None or detail == "low":
        return []
    if not tally.rows:
        return [rows_text(0)]
    lines = [rows_text(tally.rows, tally.samples)]
    if detail == "full":
        lines[0] += f" · {percent_text(tally.rows / everyone)}" if everyone else ""
        lines += outcomes.count_texts(tally.counts, _CLASSES_ON_CARD)
    elif item.outcome is not None and tally.counts:
        agreeing = outcomes.agreeing(tally.counts, item.outcome)
        lines = [f"{count_text(agreeing)} of {count_text(sum(tally.counts))}"]
        if tally.samples:
            lines = [rows_text(tally.samples), f"weight {lines[0]}"]
    elif item.is_folded and any(tally.counts):
        most, index = max((count, index) for index, count in enumerate(tally.counts))
        lines.insert(0, f"{percent_text(most / sum(tally.counts))} {outcomes.names[index]}")
    if detail == "full" and tally.mean is not None and not outcomes.is_probability:
        lines.insert(0, f"sd {math.sqrt(tally.variance):.3g}")
    if tally.mean is not None and not item.is_leaf:
        lines.insert(0, f"mean {outcomes.rounded(tally.mean)}")
    if detail == "full" and (bits := _gain(outline, item)) is not None:
        lines.append(f"gain {float(bits):.3g} bits")
    return lines


def fold_text(item: Item) -> str:
    """What a folded card says is under it, such as "+ 6 leaves"; empty for any other."""
    if not item.is_folded:
        return ""
    return f"+ {counted(item.leaves, 'leaf', 'leaves')}" if item.leaves else "+ more"


def change_text(item: Item) -> str:
    """The mark on a leaf or a folded card whose answers a comparison found changed."""
    if not item.changed or item.children:
        return ""
    return f"{item.changed:,} changed" if item.is_folded else "changed"


def shares(outline: Outline, item: Item) -> list[tuple[float, str]]:
    """Each class's part of an item's bar, with its colour."""
    counts, colours = item.tally.counts, outline.outcomes.colours
    total, parts = sum(counts), dict.fromkeys(colours, 0.0)
    for count, colour in zip(counts, colours, strict=False):
        parts[colour] += count
    return [(count / total, colour) for colour, count in parts.items() if count]


def leaf_tint(outline: Outline, item: Item) -> str:
    """A leaf's background, which is the stronger the purer the leaf."""
    counts, purity = item.tally.counts, 0.7 if item.tally.rows else 0.0
    if any(counts):
        purity = outline.outcomes.agreeing(counts, item.outcome) / sum(counts)
    return blend(PAPER, outline.outcomes.colour(item.outcome), 0.26 * purity**3)


def branch_colour(outline: Outline, item: Item) -> str:
    """Grey for a branch whose rows are mixed, turning to a class's colour as they agree."""
    tally, outcomes = item.tally, outline.outcomes
    if parts := sorted(shares(outline, item), reverse=True):
        lead = parts[0][0] - (parts[1][0] if len(parts) > 1 else 0)
        return blend(blend(RULE, FAINT, 0.3), _softened(parts[0][1]), lead)
    if not item.is_leaf and tally.mean is None:
        return blend(RULE, MUTED, 0.4) if outline.is_shared else RULE
    return RULE if tally.rows == 0 else _softened(outcomes.colour(item.outcome_or_mean))


def is_dashed(outline: Outline, item: Item) -> bool:
    """Whether no row took a branch or, as is usual in a decision diagram, it is that of false."""
    if outline.is_shared and item.test is not None:
        return (
            item.test.attribute.kind == "boolean" and False in item.test and True not in item.test
        )
    return item.tally.rows == 0


def _softened(colour: str) -> str:
    """A colour for a line, which must neither outshine the cards nor vanish on the paper."""
    return blend(colour, MUTED, 0.16) if luminance(colour) > 0.55 else blend(colour, PAPER, 0.28)


def branch_thickness(outline: Outline, item: Item) -> float:
    """In pixels, and in proportion to the rows that take the branch, if rows were counted."""
    rows, everyone = item.tally.rows, outline.root.tally.rows
    if rows is None or not everyone:
        return _UNWEIGHTED
    return round(max(_THICKEST * min(rows / everyone, 1), _THINNEST), 1)


def edge_tooltip(outline: Outline, item: Item) -> str:
    """The condition on the edge into an item, with every value and every digit."""
    assert item.parent is not None and item.test is not None  # noqa: PT018
    return str(plainest(item.test, outline.possible(item.parent)))


def node_tooltip(outline: Outline, item: Item) -> str:
    lines = [heading(outline, item)]
    if item.outcome is not None:
        lines = [f"{name_text(outline.outcomes.target.name)} = {value_text(item.outcome)}"]
    tests = [test.spelling() for test in item.region.values()]
    for place, (text, connective) in enumerate(tests):
        bracketed = f"({text})" if connective == "or" and len(tests) > 1 else text
        lines.append(f"{'and' if place else 'if'} {bracketed}")
    return "\n".join(map(visible, [*lines, *evidence(outline, item), *gain_lines(outline, item)]))


def evidence(outline: Outline, item: Item) -> list[str]:
    """Lines that give an item's rows, its class counts, and its mean and variance."""
    tally, everyone = item.tally, outline.root.tally.rows
    if not tally.rows:
        return [] if tally.rows is None else [rows_text(0)]
    lines = [rows_text(tally.rows, tally.samples)]
    if everyone and item.parent:
        lines[0] += f", {percent_text(tally.rows / everyone)} of all"
    if any(tally.counts):
        lines.append(", ".join(outline.outcomes.count_texts(tally.counts, _CLASSES_IN_TOOLTIP)))
    if tally.mean is not None:
        spread = "" if outline.outcomes.is_probability else f", variance {tally.variance:.4g}"
        lines.append(f"mean {number_text(tally.mean)}{spread}")
    return lines


def gain_lines(outline: Outline, item: Item) -> list[str]:
    bits = _gain(outline, item)
    if bits is None:
        return []
    exact, rounded = str(bits), f"{float(bits):.3g}"
    return [f"gain {rounded} bits" + ("" if exact == rounded else f", exactly {exact}")]


def _gain(outline: Outline, item: Item) -> information.Bits | None:
    """The exact gain of a question, over all its branches, if they count whole rows."""
    tree = outline.graph
    counts = [tree.nodes[child].get("counts", ()) for child in tree.successors(item.nodes[0])]
    # With many classes and many branches, nearly all counts are zero.
    present = [list(filter(None, each)) for each in counts]
    if item.attribute is None or not all(counts) or any(n % 1 for each in present for n in each):
        return None
    totals = list(map(sum, zip(*counts, strict=True)))
    return information.entropy(totals) - information.remainder(present)
