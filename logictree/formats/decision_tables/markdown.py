"""The table in a Markdown page, and rows of text as one."""

import re
from collections.abc import Sequence

from logictree.formats.decision_tables.rule_columns import is_section
from logictree.model.spellings import loose
from logictree.runtime.errors import ModelError, counted
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.layout.header import Record

_BAR = re.compile(r"(?<!\\)\|")
_LOOSE_ACTIONS = re.compile(r"\| *actions? *\|", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*|~$]|<(?![=\d-])|&(?=#?\w+;)|\](?=[(\[])|(?<![^\W_])_|_(?![^\W_])")


def markdown_records(text: str, wanted: str | None) -> list[Record]:
    """The rows of the page's one table, or of the one whose heading or number is `wanted`."""
    from markdown_it import MarkdownIt

    lines = re.split(r"\r\n?|\n", text)
    tables: list[tuple[str, list[Record]]] = []
    heading = opened = ""
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        parts = token.children or []
        content = "".join(" " if part.content.startswith("<br") else part.content for part in parts)
        if token.type == "table_open":
            tables.append((heading, []))
        elif token.type == "tr_open" and token.map:
            tables[-1][1].append(Record(token.map[0] + 1, []))
        elif opened == "heading_open":
            heading = content
        elif opened == "paragraph_open" and tables and _LOOSE_ACTIONS.match(content):
            raise ModelError(
                "its actions stand apart from the table of their conditions.",
                "Remove the blank line above them.",
            )
        elif opened in ("th_open", "td_open"):
            if any(part.type == "s_open" for part in parts):
                raise ModelError(f"line {tables[-1][1][-1][0]} has text that is struck out.")
            # Logic courses set each variable and truth value in LaTeX, as $p$.
            symbol = re.fullmatch(r"\$(\w+)\$", token.content)
            tables[-1][1][-1][1].append(symbol[1] if symbol else content)
        opened = token.type
    rows = _chosen_table(_with_actions_joined(tables), wanted)
    names = rows[0].cells
    for line, cells in rows[1:]:
        # Markdown pads a short row and cuts a long one, in silence.
        inner = re.sub(r"^[\s>]*\||(?<!\\)\|\s*$", "", lines[line - 1])
        if (width := len(_BAR.split(inner))) != len(names) and not (
            width == 1 and is_section(cells)
        ):
            raise ModelError(
                f"line {line} has {counted(width, 'cell')}, but the header has {len(names)}."
            )
    return [row for row in rows if any(row.cells)]


def _with_actions_joined(
    tables: Sequence[tuple[str, list[Record]]],
) -> list[tuple[str, list[Record]]]:
    """The tables, with one of actions under that of its conditions if they have the same rules."""
    joined: list[tuple[str, list[Record]]] = []
    for heading, rows in tables:
        corner, *rules = rows[0].cells
        has_same_rules = joined and (not any(rules) or rules == joined[-1][1][0].cells[1:])
        if has_same_rules and loose(corner) in ("action", "actions"):
            joined[-1][1].extend(rows)
        else:
            joined.append((heading, rows))
    return joined


def _chosen_table(tables: Sequence[tuple[str, list[Record]]], wanted: str | None) -> list[Record]:
    if not tables:
        raise ModelError("it holds no table, with a line such as |---|---| below its header.")
    found = [
        rows
        for number, (heading, rows) in enumerate(tables, 1)
        if wanted is None or loose(wanted) in (loose(heading), str(number))
    ]
    if len(found) != 1:
        listed = (f"{at} ({heading or 'no heading'})" for at, (heading, _) in enumerate(tables, 1))
        cause = "it has several tables." if found else f"it has no table {wanted}."
        raise ModelError(
            cause, Phrase("Choose one with {}: {}.", Option("decision"), ", ".join(listed))
        )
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
