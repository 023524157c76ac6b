"""The table in a Markdown page, and rows of text as one."""

import re
from collections.abc import Sequence

from logictree.formats.decision_tables.sheet_reader import Sheet
from logictree.model.spellings import loose
from logictree.runtime.errors import ModelError, counted
from logictree.tables.kinds.conventions import shown_conventions

_BAR = re.compile(r"(?<!\\)\|")
_MARKUP = re.compile(r"[\\`*|~$]|<(?![=\d-])|&(?=#?\w+;)|\](?=[(\[])|(?<![^\W_])_|_(?![^\W_])")


def markdown_sheet(text: str, wanted: str | None) -> Sheet:
    """The page's one table, or the one that `wanted` picks by its heading or its number."""
    from markdown_it import MarkdownIt

    lines = re.split(r"\r\n?|\n", text)
    tables: list[tuple[str, list[tuple[int, list[str]]]]] = []
    heading = opened = ""
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        parts = token.children or []
        content = "".join(" " if part.content.startswith("<br") else part.content for part in parts)
        if token.type == "table_open":
            tables.append((heading, []))
        elif token.type == "tr_open" and token.map:
            tables[-1][1].append((token.map[0] + 1, []))
        elif opened == "heading_open":
            heading = content
        elif opened in ("th_open", "td_open"):
            if any(part.type == "s_open" for part in parts):
                raise ModelError(f"line {tables[-1][1][-1][0]} has text that is struck out.")
            tables[-1][1][-1][1].append(content)
        opened = token.type
    (_, names), *rows = _chosen(tables, wanted)
    for line, _ in rows:
        # Markdown pads a short row and cuts a long one, in silence.
        inner = re.sub(r"^[\s>]*\||(?<!\\)\|\s*$", "", lines[line - 1])
        if (width := len(_BAR.split(inner))) != len(names):
            raise ModelError(
                f"line {line} has {counted(width, 'cell')}, but the header has {len(names)}."
            )
    rows = [row for row in rows if any(row[1])]
    conventions = {"usual_decimal": ".", **shown_conventions([cells for _, cells in rows])}
    return Sheet(names, rows, conventions)


def _chosen(
    tables: Sequence[tuple[str, list[tuple[int, list[str]]]]], wanted: str | None
) -> list[tuple[int, list[str]]]:
    if not tables:
        raise ModelError("it holds no table, with a line such as |---|---| below its header.")
    found = [
        rows
        for number, (heading, rows) in enumerate(tables, 1)
        if wanted is None or loose(wanted) in (loose(heading), str(number))
    ]
    if len(found) != 1:
        listed = (f"{at} ({heading or 'no heading'})" for at, (heading, _) in enumerate(tables, 1))
        raise ModelError(f"choose one of its tables with --decision: {', '.join(listed)}.")
    return found[0]


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its header, and in which no text is taken for markup.

    >>> print(markdown_table([["kg", "price"], ["<=2", "*a|b*"]]), end="")
    | kg  | price    |
    |-----|----------|
    | <=2 | \\*a\\|b\\* |
    """
    cells = [[_MARKUP.sub(r"\\\g<0>", " ".join(c.splitlines())) for c in row] for row in rows]
    widths = [min(max(map(len, column)), 40) for column in zip(*cells, strict=True)]
    lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells]
    lines.insert(1, "|" + "|".join("-" * (width + 2) for width in widths) + "|")
    return "\n".join(lines) + "\n"
