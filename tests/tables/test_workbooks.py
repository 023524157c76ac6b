"""Sheets of every kind of workbook, and plain grids of cells."""

import re
import zipfile
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter
from openpyxl.styles import Font
from openpyxl.xml.constants import SHEET_MAIN_NS

import logictree as lt
from logictree.api.reading import read_examples
from logictree.tables.sources.grid import read_grid
from tests.support.paths import ROOT, case
from tests.tables.helpers import cells

ROWS = [["shop", "discount", "y"], ["north", 0.45, "a"], [None, 0.05, "b"], ["south", 0.3, "a"]]
POINTS = "attribute discount: number read with percent points\ndiscount > 20"


def xlsx(path, rows, merged=()):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell_range in merged:
        workbook.active.merge_cells(cell_range)
    workbook.save(path)
    return path


def ods(path, *rows):
    """A sheet of rows given as XML, in the least that makes an .ods file."""
    with ZipFile(case(47)) as source, ZipFile(path, "w") as archive:
        for name in ("mimetype", "META-INF/manifest.xml"):
            archive.writestr(name, source.read(name))
        head, _, _ = source.read("content.xml").decode().partition("><office:body>")
        archive.writestr(
            "content.xml",
            f'{head} xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0">'
            '<office:automatic-styles><style:style style:name="out"><style:text-properties '
            'style:text-line-through-style="solid"/></style:style></office:automatic-styles>'
            '<office:body><office:spreadsheet><table:table table:name="S">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def text(word, more=""):
    start = f'<table:table-cell office:value-type="string" {more}>'
    return f"{start}<text:p>{word}</text:p></table:table-cell>"


def percent(share):
    return f'<table:table-cell office:value-type="percentage" office:value="{share}"/>'


@pytest.fixture(params=["xlsx", "xls", "ods"])
def shops(request, tmp_path):
    """ROWS, with north merged down, the discounts as percentages and south struck out."""
    path = tmp_path / f"shops.{request.param}"
    if request.param == "xls":
        return ROOT / "tests" / "tables" / "shops.xls"
    if request.param == "ods":
        return ods(
            path,
            "".join(map(text, ROWS[0])),
            text("north", 'table:number-rows-spanned="2"') + percent(0.45) + text("a"),
            "<table:covered-table-cell/>" + percent(0.05) + text("b"),
            text("south", 'table:style-name="out"') + percent(0.3) + text("a"),
        )
    workbook = openpyxl.load_workbook(xlsx(path, ROWS, ["A2:A3"]))
    for cell in workbook.active["B"]:
        cell.number_format = "0.0%"
    workbook.active["A4"].font = Font(strike=True)
    workbook.save(path)
    return path


def test_every_kind_of_workbook_has_its_merged_cells_percentages_and_strikes(shops):
    examples = read_examples(shops, percent="fraction")
    assert cells(examples.inputs["shop"]) == ["north", "north", "south"]
    assert lt.predict(lt.parse(POINTS), shops).tolist() == [True, False, True]
    assert read_grid(str(shops), None).struck == [(4, 0)]


def test_the_ods_case_counts_in_points():
    assert lt.predict(lt.parse(POINTS), case(47)).tolist() == [True, False]


@pytest.mark.parametrize(
    ("cell", "cause"), [("#DIV/0!", "the error #DIV/0! in A3"), ("=A2*2", "no saved result in A3")]
)
def test_a_cell_without_a_value_is_refused_if_it_is_used(cell, cause, tmp_path):
    path = xlsx(tmp_path / "book.xlsx", [["x", "z", "y"], [1, 5, "a"], [cell, 5, "b"], [3, 6, "a"]])
    for read in (read_examples, lambda path: read_grid(str(path), None)):
        with pytest.raises(lt.LogicTreeError, match=cause):
            read(path)
    with pytest.raises(lt.LogicTreeError, match=cause):
        lt.predict(lt.parse("x is missing or x > 2"), path)
    assert list(read_examples(path, ignore="x").inputs) == ["z"]
    assert read_examples(path, skip_lines=3).rows == 2


def test_an_error_can_be_read_as_a_blank(tmp_path):
    path = xlsx(tmp_path / "book.xlsx", [["x", "y"], [1, "a"], ["#N/A", "b"], ["#REF!", "a"]])
    assert cells(read_examples(path, missing="#REF!").inputs["x"]) == [1, None, None]


@pytest.mark.parametrize(
    "rows", [[["x", "=1+1"], [1, 2]], [["x", "y"], [1, 2], [], ["=A2", "=B2"]]]
)
def test_a_formula_is_found_in_the_header_and_past_the_last_value(rows, tmp_path):
    with pytest.raises(lt.LogicTreeError, match="no saved result"):
        read_examples(xlsx(tmp_path / "book.xlsx", rows))


def test_a_formula_with_no_result_in_an_ods_file_is_refused(tmp_path):
    formula = '<table:table-cell table:formula="of:=1+1"/>'
    path = ods(tmp_path / "book.ods", text("x") + text("y"), formula + text("a"))
    with pytest.raises(lt.LogicTreeError, match="no saved result in A2"):
        read_examples(path)


@pytest.mark.parametrize(
    ("cell", "is_saved"),
    [
        ('<c r="A2"><f>1+1</f>\n</c>', False),
        (f'<x:c xmlns:x="{SHEET_MAIN_NS}" r="A2"><x:f>1+1</x:f></x:c>', False),
        ('<c r="A2" t="str"><f>""</f><v></v></c>', True),
        ('<c r="A2" t="str"><f>""</f><v/></c>', True),
    ],
)
def test_formulas_as_other_programs_write_them(cell, is_saved, tmp_path):
    """A result that is the empty text, as IF often gives, is a blank."""
    plain, path = xlsx(tmp_path / "a.xlsx", [["x", "y"], [7, "a"], [1, "b"]]), tmp_path / "b.xlsx"
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w") as copy:
        for name in source.namelist():
            xml = source.read(name).decode().replace('fullCalcOnLoad="1"', "")
            copy.writestr(name, re.sub('<c r="A2".*?</c>', cell, xml))
    if is_saved:
        assert cells(read_examples(path).inputs["x"]) == [None, 1]
    else:
        with pytest.raises(lt.LogicTreeError, match="no saved result in A2"):
            read_examples(path)


def test_the_zeros_that_stand_in_for_results_are_not_results(tmp_path):
    def written(results):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_column("B1", ["y", "a", "b"])
            sheet.write("A1", "x")
            for row, result in enumerate(results, 1):
                sheet.write_formula(row, 0, "=ROW()-2", value=result)
        return tmp_path / "book.xlsx"

    assert cells(read_examples(written([0, 1])).inputs["x"]) == [0, 1]
    with pytest.raises(lt.LogicTreeError, match="no saved result in A2"):
        read_examples(written([0, 0]))


def test_a_grid_keeps_titles_and_ragged_rows(saved, tmp_path):
    grid = read_grid(str(saved("Fees\n\na;b;c\n1;;3;4\n5;6\n")), None)
    assert grid.separator == ";"
    assert dict(grid.records) == {1: ["Fees"], 3: [*"abc"], 4: ["1", None, "3", "4"], 5: ["5", "6"]}
    path = xlsx(tmp_path / "book.xlsx", [["Fees"], ["a", "b", "c"]], ["A1:C1"])
    assert read_grid(str(path), None).merged == [(1, 0, 2)]
