"""The cells of an xlsx sheet that hold an error or an uncalculated formula.

Calamine gives both as blanks, so they are looked up in the sheet's XML.
"""

import io
import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from logictree.model.errors import counted, note

# Most sheets have neither, and are spared a second parse.
_SIGNS = re.compile(rb't="e"|f>(?:<v ?/>|<v></v>)?</c>')


def note_valueless_cells(path: Path, sheet: str, source: str) -> None:
    try:
        errors, formulas = _valueless_cells(_sheet_xml(path, sheet))
    except (BadZipFile, KeyError, ElementTree.ParseError):  # One of the other kinds of workbook.
        return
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
