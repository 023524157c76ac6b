"""What calamine does not tell of an xlsx sheet, looked up in its XML.

That is which blanks are errors or uncalculated formulas, which numbers are percentages, and what is
struck out.
"""

import io
import re
from collections.abc import Container
from itertools import chain, islice
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from logictree.runtime.errors import DataError, counted, note

# Most sheets have neither, and are spared a second parse.
_SIGNS = re.compile(rb't="e"|f>(?:<v ?/>|<v></v>)?</c>')
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
# In a number format, a quoted or escaped % is only a label.
_LITERAL = re.compile(r'"[^"]*"|\\.')
_GLANCE_ROWS = 1_000


def percent_columns(path: Path, sheet: str, lines: Container[int]) -> list[int]:
    """The positions of the columns whose first numbers on these lines all show as percentages."""
    try:
        styles = _percent_styles(path)
        xml = _sheet_xml(path, sheet) if styles else b"<none/>"
        rows = (e for _, e in ElementTree.iterparse(io.BytesIO(xml)) if e.tag.endswith("}row"))
        is_percent: dict[str, bool] = {}
        for cell in chain.from_iterable(islice(rows, _GLANCE_ROWS)):
            place = re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", ""))
            is_number = cell.get("t", "n") == "n" and cell.findtext("{*}v")
            if place and is_number and int(place[2]) in lines:
                is_percent[place[1]] = is_percent.get(place[1], True) and cell.get("s") in styles
    except (BadZipFile, KeyError, ElementTree.ParseError):  # One of the other kinds of workbook.
        return []
    return [_position(letters) for letters, verdict in is_percent.items() if verdict]


def refuse_struck_cells(path: Path, sheet: str, first_line: int, source: str) -> None:
    """Refuse a cell that is struck out, from a line on: its rule may be withdrawn, or not."""
    try:
        styles = _struck_styles(path)
        cells = ElementTree.fromstring(_sheet_xml(path, sheet) if styles else b"<none/>")
    except (BadZipFile, KeyError, ElementTree.ParseError):  # One of the other kinds of workbook.
        return
    for cell in cells.iterfind(".//{*}c"):
        place = re.fullmatch(r"[A-Z]+(\d+)", cell.get("r", ""))
        if cell.get("s") in styles and len(cell) and place and int(place[1]) >= first_line:
            raise DataError(
                f"{source} has text that is struck out in {place[0]}. Delete it, or clear the mark."
            )


def _styles(path: Path) -> ElementTree.Element:
    with ZipFile(path) as archive:
        return ElementTree.fromstring(archive.read("xl/styles.xml"))


def _struck_styles(path: Path) -> set[str]:
    styles = _styles(path)
    fonts = {
        str(at)
        for at, font in enumerate(styles.iterfind("{*}fonts/{*}font"))
        if any(mark.get("val", "1") in ("1", "true") for mark in font.iterfind("{*}strike"))
    }
    cells = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at) for at, style in cells if style.get("fontId") in fonts}


def _percent_styles(path: Path) -> set[str]:
    styles = _styles(path)
    formats = _BUILT_IN_PERCENT_FORMATS | {
        each.get("numFmtId")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL.sub("", each.get("formatCode", ""))
    }
    cells = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at) for at, style in cells if style.get("numFmtId") in formats}


def _position(letters: str) -> int:
    """A column's position from 0.

    >>> _position("A"), _position("AB")
    (0, 27)
    """
    return sum((ord(each) - ord("@")) * 26**power for power, each in enumerate(letters[::-1])) - 1


def note_valueless_cells(path: Path, sheet: str, source: str, refuse: bool) -> None:
    try:
        errors, formulas = _valueless_cells(_sheet_xml(path, sheet))
    except (BadZipFile, KeyError, ElementTree.ParseError):  # One of the other kinds of workbook.
        return
    if refuse and (errors or formulas):
        what = errors[0] if errors else f"a formula with no saved result in {formulas[0]}"
        raise DataError(f"{source} has {what}. Mend it, and save the workbook again.")
    if errors:
        note(
            f"{source}: {counted(len(errors), 'cell')} with an error, read as missing. The first "
            f"is {errors[0]}."
        )
    if formulas:
        note(
            f"{source}: {counted(len(formulas), 'formula')} with no saved result, read as missing. "
            f"The first is in {formulas[0]}. Open and save the workbook to calculate them."
        )


def _sheet_xml(path: Path, name: str) -> bytes:
    with ZipFile(path) as archive:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        ids = {
            sheet.get("name"): value
            for sheet in sheets
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        part = {link.get("Id"): link.attrib["Target"] for link in links}[ids[name]]
        return archive.read(part[1:] if part.startswith("/") else f"xl/{part}")


def _valueless_cells(xml: bytes) -> tuple[list[str], list[str]]:
    errors: list[str] = []
    formulas: list[str] = []
    for _, row in ElementTree.iterparse(io.BytesIO(xml)) if _SIGNS.search(xml) else ():
        if not row.tag.endswith("}row"):
            continue
        space = row.tag.removesuffix("row")
        for cell in row:
            place, value = cell.get("r", "a cell"), cell.findtext(f"{space}v")
            if cell.get("t") == "e":
                errors.append(f"{value} in {place}")
            elif not value and cell.get("t") != "str" and cell.find(f"{space}f") is not None:
                formulas.append(place)
        row.clear()
    return errors, formulas
