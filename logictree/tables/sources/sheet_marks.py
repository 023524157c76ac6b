"""What calamine does not tell of a sheet: percentages, struck-out cells and uncalculated formulas.

A cell's place is its row and its column, both from 0.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from io import StringIO
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml import ElementTree

Place: TypeAlias = tuple[int, int]
Rows: TypeAlias = Sequence[Sequence[Any]]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


@dataclass
class Marks:
    percent: set[Place] = field(default_factory=set)
    struck: set[Place] = field(default_factory=set)
    uncalculated: set[Place] = field(default_factory=set)
    errors: dict[Place, str] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    """The first and the last place of each merged cell. As with `errors`, only for .ods."""

    def add_style(self, place: Place, number_format: str, is_struck: bool) -> None:
        # A quoted or escaped % is only a label.
        if "%" in "".join(number_format.replace("\\%", "").split('"')[::2]):
            self.percent.add(place)
        if is_struck:
            self.struck.add(place)


def sheet_marks(path: Path, name: str, rows: Rows, styled_rows: int) -> Marks:
    """The marks of the sheet that holds `rows`. Styles are sure only in the first `styled_rows`."""
    with path.open("rb") as stream:
        is_zip = stream.read(2) == b"PK"  # `is_zipfile` would find the theme inside an .xls file.
    if not is_zip:
        return _xls_marks(path, name, styled_rows)
    with ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return _ods_marks(ElementTree.fromstring(archive.read("content.xml")), name, rows)
        return _xlsx_marks(archive, path, name, rows, styled_rows)


def _xls_marks(path: Path, name: str, styled_rows: int) -> Marks:
    import xlrd

    marks = Marks()
    with (
        suppress(xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError),  # It is the stricter.
        xlrd.open_workbook(path, StringIO(), formatting_info=True, on_demand=True) as book,
    ):
        sheet = book.sheet_by_name(name)
        for place in product(range(min(sheet.nrows, styled_rows)), range(sheet.ncols)):
            style = book.xf_list[sheet.cell_xf_index(*place)]
            number_format = book.format_map[style.format_key].format_str or ""
            marks.add_style(place, number_format, book.font_list[style.font_index].struck_out)
    return marks


def _xlsx_marks(archive: ZipFile, path: Path, name: str, rows: Rows, styled_rows: int) -> Marks:
    """The marks, from openpyxl. It is slow, so a file that plainly has none is not given to it."""

    def parts(word: str) -> Iterator[bytes]:
        return (archive.read(n) for n in archive.namelist() if word in n and n.endswith(".xml"))

    marks, signs = Marks(), (b"%", b'numFmtId="9"', b'numFmtId="10"', b"strike")
    if any(sign in xml for xml in parts("styles") for sign in signs):
        with suppress(TypeError, ValueError, LookupError):  # Some programs write invalid styles.
            for place, cell in _xlsx_cells(path, name, styled_rows):
                marks.add_style(place, cell.number_format, cell.font.strike)
    # A program that cannot calculate asks for that on opening, and saves no result, or else 0.
    awaits_opening = any(b"fullCalcOnLoad" in xml for xml in parts("workbook"))
    if not all(_plainly_has_results(xml, awaits_opening) for xml in parts("worksheets")):
        cells = _xlsx_cells(path, name, None)
        saved = {place: _cell_at(rows, place) for place, cell in cells if cell.data_type == "f"}
        are_stand_ins = awaits_opening and all(each in (None, 0) for each in saved.values())
        marks.uncalculated = {at for at in saved if are_stand_ins or saved[at] is None}
    return marks


def _plainly_has_results(sheet: bytes, doubts_zero: bool) -> bool:
    """Whether each formula is followed by a result, in just the way that Excel writes one."""
    if b":f>" in sheet or b"</f><v></v>" in sheet or (doubts_zero and b"</f><v>0</v>" in sheet):
        return False
    return sheet.count(b"</f>") == sheet.count(b"</f><v>")


def _xlsx_cells(path: Path, name: str, last_row: int | None) -> Iterator[tuple[Place, Any]]:
    import openpyxl

    with (
        warnings.catch_warnings(action="ignore"),  # Of what saving the workbook would lose.
        path.open("rb") as stream,
        closing(openpyxl.load_workbook(stream, read_only=True, keep_links=False)) as book,
    ):
        book[name].reset_dimensions()  # The size that a sheet states may be wrong.
        for row, cells in enumerate(book[name].iter_rows(max_row=last_row)):
            yield from (((row, at), c) for at, c in enumerate(cells) if c.value is not None)


def _cell_at(rows: Rows, place: Place) -> Any:
    row, column = place
    return rows[row][column] if row < len(rows) and column < len(rows[row]) else None


def _ods_marks(content: Element, name: str, rows: Rows) -> Marks:
    struck_styles = {
        style.get(_STYLE + "name")
        for style in content.iter(_STYLE + "style")
        if any(each.get(_STYLE + "text-line-through-style", "none") != "none" for each in style)
    }
    tables = (each for each in content.iter(_TABLE + "table") if each.get(_TABLE + "name") == name)
    marks = Marks()
    for place, cell in _ods_cells(next(tables), rows):
        kind = cell.get(_OFFICE + "value-type")
        if kind == "percentage":
            marks.percent.add(place)
        if cell.get(_TABLE + "style-name") in struck_styles:
            marks.struck.add(place)
        if cell.get(_CALC + "value-type") == "error":
            marks.errors[place] = "".join(cell.itertext()).strip()
        elif cell.get(_TABLE + "formula") and kind is None and not len(cell):
            marks.uncalculated.add(place)
        down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if down * across > 1:
            marks.merged.append((place, (place[0] + down - 1, place[1] + across - 1)))
    return marks


def _ods_cells(table: Element, rows: Rows) -> Iterator[tuple[Place, Element]]:
    """The cells that are not bare. A repeat may fill the sheet, so it stops past the `rows`."""
    top, width = 0, max(map(len, rows), default=0)
    for row in table.iter(_TABLE + "table-row"):
        left, bottom = 0, top + _count(row, "rows-repeated")
        for cell in row:
            right = left + _count(cell, "columns-repeated")
            if len(cell) or cell.get(_TABLE + "formula") or cell.get(_OFFICE + "value-type"):
                lines = range(top, min(bottom, len(rows) + 1))
                yield from ((at, cell) for at in product(lines, range(left, min(right, width))))
            left = right
        top = bottom


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
