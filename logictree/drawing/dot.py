"""A picture as Graphviz source, for those who want to lay it out or restyle it themselves."""

from collections.abc import Iterable
from html import escape

import graphviz

from logictree.drawing import facts
from logictree.drawing.cards import ANSWER, HEADING, MAX_HEADING_LINES, SMALL
from logictree.drawing.legend import colour_key
from logictree.drawing.outline import Item, Outline
from logictree.drawing.palette import ACCENT, INK, MUTED, PAPER, RULE, ink_on
from logictree.drawing.picture import MAX_ANSWER_LINES
from logictree.drawing.request import Request
from logictree.drawing.typesetting import wrapped

_WRAP, _BAR_WIDTH, _KEY_COLUMNS = 170, 60, 5
# With more ends than this, a tree is narrower on its side.
_MOST_DOWNWARD_ENDS = 16


def dot_text(request: Request, outline: Outline) -> str:
    is_wide = sum(not item.children for item in outline.items) > _MOST_DOWNWARD_ENDS
    sideways = request.direction == "right" or (request.direction == "auto" and is_wide)
    font = {"fontname": "Arial", "fontcolor": INK}
    graph = graphviz.Digraph(
        "tree",
        graph_attr=font | {"labelloc": "t", "ordering": "out", "pad": "0.25", "ranksep": "0.3"},
        node_attr=font | {"shape": "plain", "fontsize": str(HEADING.size)},
        edge_attr=font | {"arrowhead": "none", "fontsize": str(ANSWER.size)},
    )
    graph.attr(rankdir="LR" if sideways else "TB", label=_header(request, outline))
    for item in outline.items:
        tooltip = _tooltip(facts.node_tooltip(outline, item))
        graph.node(str(item.nodes[0]), _card(request, outline, item), tooltip=tooltip)
        if item.parent:
            lines = wrapped(item.answer, ANSWER, _WRAP, MAX_ANSWER_LINES)
            graph.edge(
                str(item.parent.nodes[0]),
                str(item.nodes[0]),
                _table([_cell(lines)], border=0, cellpadding=4),
                tooltip=_tooltip(facts.edge_tooltip(outline, item)),
                color=ACCENT if item.on_path else facts.branch_colour(outline, item),
                penwidth=f"{1 + facts.branch_thickness(outline, item) / 2:.1f}",
                style="dashed" if item.tally.rows == 0 else None,
            )
    source: str = graph.source
    return source


def _tooltip(text: str) -> str:
    # Graphviz reads entities in a tooltip, and expands its backslashes twice.
    spelt = text.replace("&", "&amp;").replace("\\", "\\" * 4).replace("\n", "\\n")
    plain: str = graphviz.nohtml(spelt)
    return plain


def _markup(text: str) -> str:
    # Even in an HTML label, Graphviz expands such escapes as \N, and it trips over a bracket.
    return escape(text).replace("\\", "\\\\").replace("]", "&#93;")


def _attributes(settings: dict[str, object]) -> str:
    return "".join(f' {name}="{value}"' for name, value in settings.items())


def _cell(
    lines: Iterable[str], colour: str = INK, size: float = 0, bold: bool = False, **cell: object
) -> str:
    text = "<br/>".join(f"<b>{text}</b>" if bold else text for text in map(_markup, lines))
    font = {"color": colour, "point-size": size or (HEADING if bold else ANSWER).size}
    return f"<td{_attributes(cell)}><font{_attributes(font)}>{text}</font></td>"


def _rows(rows: Iterable[str], **table: object) -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table{_attributes({'cellborder': 0, 'cellspacing': 0} | table)}>{body}</table>"


def _table(rows: Iterable[str], **table: object) -> str:
    """A whole HTML label."""
    return f"<{_rows(rows, **table)}>"


def _bar(shares: Iterable[tuple[float, str]]) -> list[str]:
    widths = [(width, colour) for share, colour in shares if (width := round(share * _BAR_WIDTH))]
    exact = {"height": 6, "fixedsize": "true"}
    cells = (_attributes({"bgcolor": colour, "width": width, **exact}) for width, colour in widths)
    parts = "".join(f"<td{cell}></td>" for cell in cells)
    size = {"width": sum(width for width, _ in widths), **exact}
    return [f"<td>{_rows([parts], border=0, cellpadding=0, **size)}</td>"] if parts else []


def _card(request: Request, outline: Outline, item: Item) -> str:
    lines = wrapped([facts.heading(outline, item)], HEADING, _WRAP, MAX_HEADING_LINES)
    if item.outcome is None:
        rows, frame, paper = [_cell(lines, bold=True, cellpadding=5)], RULE, PAPER
    else:
        frame, paper = outline.outcomes.colour(item.outcome), facts.leaf_tint(outline, item)
        rows = [_cell(lines, ink_on(frame), bold=True, bgcolor=frame, cellpadding=5)]
    if request.detail != "low":
        rows += _bar(facts.shares(outline, item))
    remarks = [*facts.remarks(outline, item, request.detail), facts.fold_text(item)]
    rows += [_cell([remark], MUTED, SMALL.size) for remark in remarks if remark]
    if change := facts.change_text(item):
        rows.append(_cell([change], ACCENT, SMALL.size, bold=True))
    is_marked = item.on_path or bool(change)
    return _table(
        rows,
        border=3 if is_marked else 1,
        color=ACCENT if is_marked else frame,
        bgcolor=paper,
        cellpadding=3,
        **({"style": "rounded"} if item.outcome is None else {}),
    )


def _header(request: Request, outline: Outline) -> str:
    rows = [_cell([request.heading], size=19, bold=True)] if request.heading else []
    rows += [_cell([line], MUTED) for line in (request.summary(outline), *request.notices(outline))]
    key = colour_key(outline)
    entries = [f'<font color="{colour}">■</font> {_markup(name)}' for name, colour in key]
    for start in range(0, len(key), _KEY_COLUMNS):
        rows.append(f"<td>{'&#8195;'.join(entries[start : start + _KEY_COLUMNS])}</td>")
    return _table(rows, border=0, cellpadding=3)
