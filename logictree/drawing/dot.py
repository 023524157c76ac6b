"""The DOT source of a picture, from which Graphviz makes every format."""

import math
import re
from typing import NamedTuple, TypeVar

import graphviz

from logictree.drawing import facts, render
from logictree.drawing.cards import card
from logictree.drawing.charts import split_charts
from logictree.drawing.labels import FONTS, cell, columns, shortened, table, text, wrapped
from logictree.drawing.legend import legend
from logictree.drawing.outline import Item, Outline
from logictree.drawing.palette import ACCENT, INK, MUTED, PAPER, blend
from logictree.drawing.request import Request

PAGE_WIDTH, PAGE_HEIGHT = 1000, 1300
MAX_LABEL, MAX_REMARK, MAX_NOTICE = 150, 42, 1000
# A picture whose branches span more levels is laid out once, with Graphviz's searches cut short.
MAX_FITTED_SPAN = 400
_QUICK = {"nslimit": "0.01", "nslimit1": "0.01", "mclimit": "0.01"}
_LEAST_WIDTH, _LETTER_WIDTH, _RUN = 400, 7, 2000
_CONNECTIVE = re.compile(r"(?<=\S) (?=(?:and|or) \S.*\?$)")
"""Where a question of several conditions is best broken."""
_Key = TypeVar("_Key")


class _Layout(NamedTuple):
    direction: str
    letters: int
    """The width at which text wraps."""
    gap: int
    preference: float
    """How much its fit to the page counts."""


_LAYOUTS = [
    _Layout("down", 24, 24, 1.0),
    _Layout("down", 16, 10, 0.96),
    _Layout("down", 9, 7, 0.92),
    _Layout("right", 26, 10, 0.87),
    _Layout("right", 14, 8, 0.83),
]


def dot_source(request: Request) -> str:
    """The picture, in the layout whose text is largest when it is shrunk to fit a page."""
    outline = request.outline
    charts = split_charts(outline, request.sample) if request.sample else {}
    layouts = [each for each in _LAYOUTS if request.direction in ("auto", each.direction)]
    if outline.total_span > MAX_FITTED_SPAN:
        layout = layouts[0] if outline.is_shared else max(layouts, key=lambda each: each.letters)
        return _captioned(request, _graph(request, layout, charts), PAGE_WIDTH)
    tried: list[tuple[float, int, graphviz.Digraph]] = []
    for layout in layouts:
        if all(score < layout.preference for score, _, _ in tried):
            graph = _graph(request, layout, charts)
            width, height = render.sizes(graph.source)[""]
            # A page can be scrolled or continued downward, so height counts for less.
            fit = min(1, PAGE_WIDTH / width, math.sqrt(PAGE_HEIGHT / height))
            tried.append((fit * layout.preference, width, graph))
    _, width, graph = max(tried, key=lambda each: each[0])
    return _captioned(request, graph, width)


def _empty_graph() -> graphviz.Digraph:
    return graphviz.Digraph("picture", node_attr={"shape": "plain", "fontname": FONTS})


def _graph(request: Request, layout: _Layout, charts: dict[Item, str]) -> graphviz.Digraph:
    """The cards and the branches in one layout, with no heading yet."""
    outline = request.outline
    is_down, is_large = layout.direction == "down", outline.total_span > MAX_FITTED_SPAN
    cards, answers = _words(request, layout, charts)
    graph = _empty_graph()
    graph.graph_attr.update(
        rankdir="TB" if is_down else "LR",
        nodesep=f"{layout.gap / 72:.2f}",
        ranksep="0.5",
        outputorder="edgesfirst",
        **(_QUICK if is_large else {}),
    )
    if outline.is_shared:
        graph.edge_attr["arrowsize"] = "0.6"
        labels = {item: _with_exits(item, cards, answers, is_down) for item in cards}
    else:
        graph.graph_attr.update(ordering="out", splines="line" if is_large else "spline")
        graph.edge_attr.update(arrowhead="none", tailclip="false")
        labels = _with_answers(cards, answers, is_down, is_aligned=not is_large)
    for item, label in labels.items():
        tooltip = _escaped_tooltip(facts.node_tooltip(outline, item))
        graph.node(str(item.nodes[0]), f"<{label}>", tooltip=tooltip)
    near, far = "ns" if is_down else "we"
    # Inside a cluster, Graphviz stacks sideways branches from the bottom up.
    for item in outline.items[1:] if is_down else outline.items[:0:-1]:
        assert item.parent is not None
        # A compass point at the tail too would make a long branch bend back on itself.
        tail, head = "card:c", f"answer:{near}"
        if outline.is_shared:
            tail, head = f"to{item.nodes[0]}:{far}", "card:c"
        colour = _faded(facts.branch_colour(outline, item), outline, item.on_path)
        thickness = facts.branch_thickness(outline, item)
        graph.edge(
            f"{item.parent.nodes[0]}:{tail}",
            f"{item.nodes[0]}:{head}",
            tooltip=_escaped_tooltip(facts.edge_tooltip(outline, item)),
            color=ACCENT if item.on_path else colour,
            penwidth=f"{max(thickness, 3.5) if item.on_path else thickness:.1f}",
            minlen=str(span) if (span := outline.span(item)) > 1 else None,
            style="dashed" if facts.is_dashed(outline, item) else None,
        )
    return graph


def _words(
    request: Request, layout: _Layout, charts: dict[Item, str]
) -> tuple[dict[Item, str], dict[Item, str]]:
    """The table of each card, and that of the answer on each branch."""
    outline = request.outline
    headings = {item: facts.heading(outline, item) for item in outline.cards}
    remarks = {item: facts.remarks(outline, item, request.detail) for item in outline.cards}
    phrases = [phrase for item in outline.items for phrase in item.answer]
    short = shortened([*headings.values(), *phrases], MAX_LABEL)
    brief = shortened((line for lines in remarks.values() for line in lines), MAX_REMARK)

    def lines(phrases: list[str]) -> list[str]:
        # However tight the page, a long text is not made a tower of single words.
        phrases = [part for phrase in phrases for part in _CONNECTIVE.split(short[phrase])]
        return wrapped(phrases, max(layout.letters, min(len(" ".join(phrases)) // 3, 28)))

    cards, answers = {}, {}
    for item, heading in headings.items():
        said = [brief[line] for line in remarks[item]]
        look = card(outline, item, request.detail, lines([heading]), said, charts.get(item, ""))
        cards[item] = _faded(look, outline, not outline.path.isdisjoint(item.nodes))
    for item in outline.items[1:]:
        said = lines(item.answer)
        # Graphviz measures text of this size with hinting, a little narrower than an SVG shows it.
        slack = _blank_cell("width", max(map(columns, said)) // 4)
        words = text(said, 13, cellpadding=3 if layout.direction == "down" else 5)
        answers[item] = _faded(table([slack + words + slack]), outline, item.on_path)
    return cards, answers


def _with_answers(
    cards: dict[Item, str], answers: dict[Item, str], is_down: bool, is_aligned: bool
) -> dict[Item, str]:
    """Each card of a tree after the answer that leads to it.

    Graphviz centres the nodes of a rank, and stretches a table to fill its cell. So the parts
    are measured first, and padded until the cards of a rank start in line and keep their size.
    """
    parts = {(0, item): answer for item, answer in answers.items()}
    parts |= {(1, item): look for item, look in cards.items()}
    measured = _measured(parts) if is_aligned else {}
    along, across = ("height", "width") if is_down else ("width", "height")

    def size(part: int, item: Item, side: str) -> int:
        return measured.get((part, item), (0, 0))[side == "height"]

    longest: dict[tuple[int, int], int] = {}
    for part, item in parts:
        longest[part, item.depth] = max(longest.get((part, item.depth), 0), size(part, item, along))
    labels = {}
    for item, look in cards.items():
        if item.parent is None:
            labels[item] = look
            continue
        before, after = (
            _blank_cell(along, longest[n, item.depth] - size(n, item, along)) for n in (0, 1)
        )
        if margin := _blank_cell(across, (size(0, item, across) - size(1, item, across)) // 2):
            look = _column_or_row([margin, cell(look), margin], not is_down)
        labels[item] = _column_or_row(
            [before, cell(answers[item], port="answer"), cell(look), after], is_down
        )
    return labels


def _measured(labels: dict[_Key, str]) -> dict[_Key, tuple[int, int]]:
    """The width and height that Graphviz gives each label."""
    graph = _empty_graph()
    for index, label in enumerate(labels.values()):
        graph.node(str(index), f"<{label}>")
    sizes = render.sizes(graph.source)
    return {key: sizes[str(index)] for index, key in enumerate(labels)}


def _blank_cell(side: str, length: int) -> str:
    return cell(**{side: length}) if length > 0 else ""


def _with_exits(item: Item, cards: dict[Item, str], answers: dict[Item, str], is_down: bool) -> str:
    """A diagram's card before its own answers, since many branches may lead to it."""
    exits = [
        cell(answers[child], port=f"to{child.nodes[0]}", cellpadding=2 if is_down else 0)
        for child in item.children
    ]
    if not exits:
        return cards[item]
    return _column_or_row([cell(cards[item]), cell(_column_or_row(exits, not is_down))], is_down)


def _column_or_row(cells: list[str], is_down: bool) -> str:
    return table(cells if is_down else ["".join(cells)])


def _faded(look: str, outline: Outline, on_path: bool) -> str:
    """A colour or a label, made pale if it lies beside a highlighted path."""
    if on_path or not outline.path:
        return look
    pale = re.sub(r'(?:^|(?<=color="))#\w{6}', lambda found: blend(found[0], PAPER, 0.62), look)
    return re.sub(r'<font color="#\w{6}"', f'<font color="{MUTED}"', pale)


def _escaped_tooltip(words: str) -> str:
    # Graphviz reads entities in a tooltip, and expands its backslashes twice. Its scanner refuses
    # a run of 16 kB, so a long text is continued over several lines.
    runs = (
        words[start : start + _RUN]
        .replace("&", "&amp;")
        .replace("\\", "\\" * 4)
        .replace("\n", r"\n")
        for start in range(0, len(words), _RUN)
    )
    return str(graphviz.nohtml("\\\n".join(runs)))


def _captioned(request: Request, graph: graphviz.Digraph, width: int) -> str:
    """The graph under its heading and legend, and over the notes on how to read it."""
    width = round(min(max(width, _LEAST_WIDTH), 1.4 * PAGE_WIDTH))

    def prose(words: str, size: int, colour: str, bold: bool = False) -> str:
        letters = round(width / size * (1.8 if bold else 2.1))
        lines = wrapped(shortened([words], MAX_NOTICE).values(), letters)
        return text(lines, size, colour, bold=bold, align="left", balign="left", cellpadding=1)

    key = legend(request.outline, width // _LETTER_WIDTH)
    used = _measured({row: table([row]) for row in key})
    header = [
        prose("" if request.title == "" else request.name, 19, INK, bold=True),
        prose(request.summary(), 13, MUTED),
        *(prose(notice, 13, INK) for notice in request.notices()),
        cell(height=4, width=width),
        *(cell(table([row + _blank_cell("width", width - used[row][0])])) for row in key),
        cell(height=6),
    ]
    notes = prose(" ".join(request.reading_notes()), 12, MUTED)
    picture = _empty_graph()
    picture.edge_attr = graph.edge_attr
    picture.graph_attr.update(
        graph.graph_attr, fontname=FONTS, pad="0.2", labelloc="t", labeljust="l", margin="0"
    )
    # A graph has one label, so the notes are that of a cluster which holds everything.
    with picture.subgraph(name="cluster", body=graph.body) as cluster:
        footer = f"<{table([cell(height=14, width=width), notes])}>" if notes else ""
        cluster.attr(label=footer, labelloc="b", peripheries="0", margin="0")
    picture.attr(label=f"<{table([cell(width=8) + cell(table(header))])}>")
    return str(picture.source)
