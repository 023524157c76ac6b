"""A model as a workbook to print and hand over, with text, numbers and no formula.

The first sheet is the decision table, which loads back. Where rows were counted, a second gives
each rule in words with its figures, and says what they mean.
"""

import io
import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import xlsxwriter

from logictree.drawing.palette import FAINT, INK, MUTED, PAPER, RULE, blend, class_colours
from logictree.formats.decision_tables.figures import Figures
from logictree.formats.decision_tables.from_model import rounded, table_of
from logictree.formats.decision_tables.sheet_writer import sheet_rows
from logictree.formats.decision_tables.table import RULES_SHEET, SUMMARY_SHEET, DecisionTable
from logictree.model.rules import RuleSet, origin_of
from logictree.model.tree import Model, Tree
from logictree.model.values import Value, name_text, plain_text
from logictree.runtime.errors import LimitError, counted

_WIDEST_CELL, _WIDEST_RULE, _NOTE_LETTERS = 34, 64, 130
_LINE_HEIGHT, _TALLEST_ROW, _LONGEST_TEXT = 14, 409, 32_767
_PARTS = re.compile(r'"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|\([^()"`]*\)| and ')
_ONE_WORD = re.compile(r'["`](?:\w+[-/.&+])+\w+["`]|"\d+[a-z]+"')
_HEAD = {"bold": True, "font_color": PAPER, "bg_color": INK}
_DECLARATION = {"italic": True, "font_color": MUTED, "font_size": 9, "bg_color": "#f4f6f9"}
# Each figure's number format, and what it means. A name may end with a class in brackets.
_FIGURES = {
    "id": ("0", ""),
    "rows": ("#,##0", "the rows that the rule decides; each counts under the first that takes it"),
    "weight": ("#,##0.0", "the weight of those rows, by which the other figures go"),
    "share": ("0.0%", "their share of all rows"),
    "precision": ("0.0%", "the share of them that really have the rule's outcome"),
    "p": ("0.0%", "the probability that the model gives for that class"),
    "weighted p": (
        "0.0%",
        "the model's score for that class under class weights, and no real rate",
    ),
    "rate": ("0.0%", "the share of the rule's rows that really are of that class"),
    "interval_low": ("0.0%", "the lower end of Wilson's 95% interval for the {}"),
    "interval_high": ("0.0%", "the upper end of that interval"),
    "lift": ("0.00", "the {}, divided by its class's share of all rows"),
    "mean": ("General", "the mean of their actual values"),
    "rmse": ("General", "the root mean square error of the rule's outcome on them"),
    "psi": ("0.000", "the rule's part of the population stability index, which grows with drift"),
}


def workbook_file(*models: Model, figures: Figures | None = None) -> bytes:
    table, stream = table_of(models, figures), io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        _write_table(_Sheet(book, RULES_SHEET, models[0]), table)
        if figures is not None:
            _write_summary(_Sheet(book, SUMMARY_SHEET, models[0]), figures, models[0])
    return stream.getvalue()


class _Sheet:
    """A worksheet that prints one page wide, and whose rows grow to fit their text."""

    def __init__(self, book: Any, name: str, model: Model) -> None:
        self.cells = sheet = book.add_worksheet(name)
        self._format = cache(lambda **look: book.add_format(look))
        classes = model.schema.classes
        colours = zip(map(plain_text, classes), class_colours([1] * len(classes)), strict=True)
        self._tints = {name: blend(PAPER, colour, 0.25) for name, colour in colours}
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_margins(0.5, 0.5, 0.6, 0.7)
        sheet.set_footer("&L&A&RPage &P of &N")

    def outcome_look(self, outcome: Value | None) -> dict[str, Any]:
        return {"bold": True, "bg_color": self._tints.get(plain_text(outcome), FAINT)}

    def write(self, row: int, column: int, value: Value | None, **look: Any) -> None:
        """Write one cell. A number of over 15 digits is written as text, unless `look` has a
        `num_format`.
        """
        is_figure, look = "num_format" in look, {"valign": "vcenter", "align": "left"} | look
        if type(value) in (int, float) and (is_figure or float(f"{value:.15g}") == value):
            fault = self.cells.write_number(row, column, value, self._format(**look))
        else:
            style = self._format(**look | {"num_format": "@"})
            fault = self.cells.write_string(row, column, plain_text(value), style)
        if fault:
            raise LimitError(
                "The table has a longer cell, or more columns, than a workbook holds.",
                "Save it as .csv.",
            )

    def write_row(
        self,
        row: int,
        values: Sequence[Value | None],
        looks: Sequence[dict[str, Any]],
        widths: Sequence[int],
    ) -> None:
        lines = 1
        for column, (value, look, width) in enumerate(zip(values, looks, widths, strict=True)):
            look = {"bottom": 1, "bottom_color": RULE, "text_wrap": True, "indent": 1} | look
            self.write(row, column, value, **look)
            if isinstance(value, str) and look["text_wrap"]:
                lines = max(lines, sum(_line_count(part, width) for part in value.split("\n")))
        self.cells.set_row(row, min(lines * _LINE_HEIGHT + 5, _TALLEST_ROW))

    def write_header(
        self, row: int, names: Sequence[Any], looks: Sequence[dict[str, Any]], widths: Sequence[int]
    ) -> None:
        self.write_row(row, names, [look | _HEAD for look in looks], widths)
        for column, width in enumerate(widths):
            self.cells.set_column(column, column, width + 4)
        self.cells.repeat_rows(row)
        self.cells.freeze_panes(row + 1, 1)


def _line_count(text: str, width: int) -> int:
    return 1 if len(text) <= width else len(textwrap.wrap(text, width))


def _width(name: Value | None, values: Sequence[Value | None], widest: int) -> int:
    """Room for a column's values, and for the longest word of its heading."""
    word = max(map(len, plain_text(name).split()), default=0) + 1
    texts = ("0.00000" if isinstance(each, float) else plain_text(each) for each in values)
    return min(max(word, *(len(line) for text in texts for line in text.split("\n"))), widest)


def _format_and_meaning(name: str) -> tuple[str, str]:
    return _FIGURES[name.removeprefix("training_").partition("(")[0]]


def _figure_look(name: str) -> dict[str, Any]:
    if name == "comment":
        return {}
    colour = MUTED if name.startswith("training_") else INK
    return {"num_format": _format_and_meaning(name)[0], "align": "right", "font_color": colour}


def _write_table(sheet: _Sheet, table: DecisionTable) -> None:
    header, *rows = sheet_rows(table)
    first_rule = len(rows) - len(table.rows) - table.has_default
    outputs = range(1 + len(table.inputs), 1 + len(table.inputs) + len(table.outputs))
    header[outputs.stop :] = [_heading(str(name)) for name in header[outputs.stop :]]
    looks: list[dict[str, Any]] = [{"font_color": MUTED}] + [{}] * (outputs.stop - 1)
    looks += map(_figure_look, table.annotations)
    columns = zip(header, *rows[:1], *rows[first_rule:], strict=True)
    widths = [_width(name, values, _WIDEST_CELL) for name, *values in columns]
    widths[0] = len(str(header[0]))
    outcomes = [*(row.outputs for row in table.rows), [each.default for each in table.outputs]]
    sheet.write_header(0, header, looks, widths)
    for at, row in enumerate(rows):
        own = [look | _DECLARATION | {"text_wrap": False} for look in looks]
        if at >= first_rule:
            given = outcomes[at - first_rule]
            own = [*looks[: outputs.start], *map(sheet.outcome_look, given), *looks[outputs.stop :]]
        sheet.write_row(at + 1, row, own, widths)


def _heading(name: str) -> str:
    return re.sub(r"^(training|interval)_", r"\1 ", name)


def _write_summary(sheet: _Sheet, figures: Figures, model: Model) -> None:
    rules = figures.lines
    names, target, top = list(rules[0]), model.schema.target.name, 3
    rows = counted(round(sum(line["rows"] for line in rules)), "row")
    facts = f"{counted(sum(line['id'] is not None for line in rules), 'rule')}, measured on {rows}"
    if figures.from_training:
        facts += " of training"
    if "psi" in names:
        psi = math.fsum(line["psi"] for line in rules)
        facts += f". Population stability index against training: {psi:.3f}"
    sheet.write(0, 0, f"Rules for {target}", bold=True, font_size=16)
    sheet.cells.set_row(0, 26)
    sheet.write(1, 0, f"{facts}.", font_color=MUTED)
    header = ["id", "if", target, *map(_heading, names[3:])]
    looks = [{"font_color": MUTED}, {}, {}, *map(_figure_look, names[3:])]
    lines = [[line["id"], _in_words(line["rule"], model), *[*line.values()][2:]] for line in rules]
    for line in lines:
        line[2] = rounded(line[2])
    columns = zip(header, *lines, strict=True)
    widths = [_width(name, values, _WIDEST_RULE) for name, *values in columns]
    sheet.write_header(top, header, looks, widths)
    for at, line in enumerate(lines, top + 1):
        sheet.write_row(at, line, [*looks[:2], sheet.outcome_look(line[2]), *looks[3:]], widths)
    bar = {"type": "data_bar", "bar_color": "#a3d2f2", "bar_solid": True}
    bar |= {"min_type": "num", "min_value": 0}
    shares = names.index("share")
    sheet.cells.conditional_format(top + 1, shares, top + len(lines), shares, bar)
    notes = (
        line for each in _legend_lines(names, model) for line in textwrap.wrap(each, _NOTE_LETTERS)
    )
    for at, text in enumerate(notes, top + len(lines) + 2):
        sheet.write(at, 0, text, font_color=MUTED, font_size=9)


def _in_words(rule: str, model: Model) -> str:
    """A rule without needless quotes and, if it is a tree's, with a line for each condition."""

    def plain(found: re.Match[str]) -> str:
        if found[0] == " and ":
            return "\nand " if isinstance(model, Tree) else found[0]
        return found[0][1:-1] if _ONE_WORD.fullmatch(found[0]) else found[0]

    return _PARTS.sub(plain, rule)[:_LONGEST_TEXT]


def _legend_lines(names: Sequence[str], model: Model) -> Iterator[str]:
    if isinstance(model, RuleSet):
        definitions = origin_of(model).definitions.items()
        yield from (f"{name_text(name)} = {text}" for name, text in definitions)
    has_rate = any(name.startswith("rate(") for name in names)
    for name in names[3:]:
        own = name.removeprefix("training_")
        is_of_rate = has_rate and (own != "lift" or model.schema.positive is not None)
        meaning = _format_and_meaning(name)[1].format("rate" if is_of_rate else "precision")
        if own != name:
            meaning = f"the rule's {own} in training"
        yield f"{_heading(name)}: {meaning}."
    yield f"This sheet is a report. The model is the sheet {RULES_SHEET}, so make any change there."
