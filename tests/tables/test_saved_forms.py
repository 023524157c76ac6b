"""A table as people save it gives the clean result or a message, under both learn and predict."""

import csv
import re
import unicodedata
from datetime import date

import pytest

import logictree as lt
from logictree.api.reading import read_examples
from tests.support.paths import RESTAURANT, needs_data, table
from tests.tables.helpers import contents, csv_rows, csv_text

SALES = """day,amount,shop,visits,busy
2024-03-01,1234.5,café,1200,yes
2024-03-14,20.25,forêt,3,no
2024-04-02,7.125,café,15000,no
2024-05-23,-0.5,forêt,4,yes
2024-06-03,8,café,2,yes
2024-06-09,,forêt,1200,no
"""
NUMBER, DAY = re.compile(r"-?\d+(\.\d+)?"), re.compile(r"\d{4}-\d\d-\d\d")


def respelt(pattern, spell, **dialect):
    return lambda rows: csv_text(
        [[spell(cell) if pattern.fullmatch(cell) else cell for cell in row] for row in rows],
        **dialect,
    )


def grouped(thousands, decimal, **dialect):
    marks = str.maketrans({",": thousands, ".": decimal})
    return respelt(NUMBER, lambda c: f"{float(c):,}".removesuffix(".0").translate(marks), **dialect)


def dates(form):
    return respelt(DAY, lambda cell: date.fromisoformat(cell).strftime(form))


def padded(rows, *first_cells):
    return [*first_cells, *[""] * (len(rows[0]) - len(first_cells))]


FORMS = {
    "semicolons": lambda rows: csv_text(rows, delimiter=";"),
    "tabs": lambda rows: csv_text(rows, delimiter="\t"),
    "bars": lambda rows: csv_text(rows, delimiter="|"),
    "crlf": lambda rows: csv_text(rows, lineterminator="\r\n"),
    "cr": lambda rows: csv_text(rows, lineterminator="\r"),
    "doubled line ends": lambda rows: csv_text(rows, lineterminator="\r\r\n"),
    "no last line end": lambda rows: csv_text(rows).rstrip(),
    "byte-order mark": lambda rows: "\ufeff" + csv_text(rows, quoting=csv.QUOTE_ALL),
    "padding": lambda rows: csv_text([[f" {cell}\u00a0 " for cell in row] for row in rows]),
    "padded quotes": lambda rows: "".join('"' + '" , "'.join(row) + '"\n' for row in rows),
    "blank rows": lambda rows: csv_text([[], *rows[:3], ["  "], *rows[3:], [], []]),
    "separator rows": lambda rows: csv_text([*rows[:2], padded(rows), *rows[2:], padded(rows)]),
    "trailing separator": lambda rows: csv_text([[*row, ""] for row in rows]),
    "trailing separator in data": lambda rows: csv_text([rows[0], *([*r, ""] for r in rows[1:])]),
    "leading empty column": lambda rows: csv_text([["", *row] for row in rows]),
    "title": lambda rows: "Sales, by shop\n\n" + csv_text(rows, delimiter=";"),
    "padded title": lambda rows: csv_text([padded(rows, "Report"), padded(rows), *rows]),
    "export details": lambda rows: "Exported:,2024-01-01\n# by hand\n" + csv_text(rows),
    "sep line": lambda rows: "sep=;\n" + csv_text(rows, delimiter=";"),
    "decomposed accents": lambda rows: unicodedata.normalize("NFD", csv_text(rows)),
    "decimal commas": grouped("", ",", delimiter=";"),
    "quoted decimal commas": grouped("", ","),
    "thousands commas": grouped(",", "."),
    "thousands points": grouped(".", ",", delimiter=";"),
    "thousands spaces": grouped("\u202f", ",", delimiter=";"),
    "thousands apostrophes": grouped("'", "."),
    "exponents": respelt(NUMBER, lambda cell: f"{float(cell):.6E}"),
    "day first": dates("%d/%m/%Y"),
    "month first": dates("%m/%d/%Y"),
    "dotted dates": dates("%d.%m.%Y"),
    "year and slashes": dates("%Y/%m/%d"),
    "month names": dates("%B %d, %Y"),
    "short month names": dates("%d-%b-%y"),
    "midnights": dates("%Y-%m-%d 00:00:00"),
}


@pytest.fixture(
    scope="module", params=["restaurant", "sales", pytest.param("penguins", marks=needs_data)]
)
def clean(request, tmp_path_factory):
    path = {"restaurant": RESTAURANT, "penguins": table("penguins")}.get(request.param)
    if path is None:
        path = tmp_path_factory.mktemp("clean") / "sales.csv"
        path.write_text(SALES, encoding="utf-8")
    tree = lt.learn(path, prune="none")
    rows = csv_rows(path.read_text(encoding="utf-8"))
    return rows, contents(read_examples(path)), tree, lt.predict(tree, path).tolist()


@pytest.mark.parametrize("form", FORMS)
def test_same_result_as_the_clean_file(clean, form, saved):
    rows, columns, tree, predictions = clean
    path = saved(FORMS[form](rows))
    assert contents(read_examples(path)) == columns
    assert lt.predict(tree, path).tolist() == predictions


@pytest.mark.parametrize(
    ("cause", "at", "extra"),
    [
        ("ragged", 3, lambda rows: rows[3][:-1]),
        ("ragged", 3, lambda rows: [*rows[3], "more"]),
        ("header again", 4, lambda rows: rows[0]),
        ("units", 1, lambda rows: padded(rows, "", "(cm)")),
        ("totals", None, lambda rows: padded(rows, "Total", "12")),
        ("quote", 2, lambda rows: [*rows[3][:-1], '"open']),
    ],
)
def test_a_row_that_is_not_data_is_named_and_can_be_skipped(clean, cause, at, extra, saved):
    rows, columns, tree, predictions = clean
    at = at or len(rows)
    path = saved("".join(",".join(row) + "\n" for row in [*rows[:at], extra(rows), *rows[at:]]))
    for read in (read_examples, lambda path: lt.predict(tree, path)):
        with pytest.raises(lt.LogicTreeError, match=f"line {at + 1} .*{cause}.*skip_lines"):
            read(path)
    assert contents(read_examples(path, skip_lines=at + 1)) == columns
    assert lt.predict(tree, path, skip_lines=[at + 1]).tolist() == predictions


def test_predict_finds_columns_in_any_order_case_or_spacing(clean, saved):
    rows, _, tree, predictions = clean
    header = [f" {name.upper().replace('_', ' ')} " for name in rows[0]]
    path = saved(csv_text([["extra", *reversed(row)] for row in [header, *rows[1:]]]))
    assert lt.predict(tree, path).tolist() == predictions


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_read_only_when_named(encoding, saved):
    path = saved(SALES.encode(encoding), "other.csv")
    with pytest.raises(lt.LogicTreeError, match="encoding"):
        read_examples(path)
    assert contents(read_examples(path, encoding=encoding)) == contents(read_examples(saved(SALES)))


def test_totals_with_no_label_are_known_by_their_sums(saved):
    path = saved("shop,a,b\nx,1,10\ny,2,20\nx,4,40\n,7,70\n")
    with pytest.raises(lt.LogicTreeError, match="totals"):
        read_examples(path)
    assert read_examples(path, keep_lines=5).rows == 4


@pytest.mark.parametrize(
    "text",
    [
        "damage,age,paid\nnone,3,no\npartial,5,no\ntotal,4,yes\n",
        "doors,y\n5more,a\n2,b\n3,a\n4,b\n",
        "x,y\n1,1\n2,2\n3,3\n6,6\n",
        "0,1,2\n1.5,2,3\n2.5,1,4\n3,3,3\n",
        "2023,2024,trend\n1,2,up\n3,1,down\n5,6,up\n",
        "tags,y\na;b;c,1\nd;e;f,0\na;b;d,1\n",
        "a,b,c,d,y\n1,,,,p\n2,,,,q\n3,1,1,1,p\n",
    ],
)
def test_data_is_not_taken_for_layout(text, saved):
    examples, rows = read_examples(saved(text)), csv_rows(text)
    assert ([*examples.inputs, examples.target.name], examples.rows) == (rows[0], len(rows) - 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('""\n""\n', "is empty"),
        ("a,b\n", "no rows"),
        ("a,b,a,y\n1,2,3,x\n", "columns 1 and 3 are both called a.*ignore"),
        ("5.1,3.5,setosa\n4.9,3,setosa\n7,3.2,other\n", "line 1 looks like data"),
        ("a,,y\n1,2,x\n2,3,z\n", "Column 2 has cells but no name"),
        ("a,y\n1,5,x\n2,5,z\n", "line 2 is ragged"),
        ("a,b,y\nr1,p,q,x\nr2,p,q,z\n", "line 2 is ragged"),
        ("name,y\nsmith, jo,x\nlee, al,z\nkim, bo,z\n", "line 2 is ragged"),
        ("a,y\nt,u,r,s\nt,u,v,w\np,q,v,x\n", "ragged"),
    ],
)
def test_a_table_with_no_sure_reading_is_refused(text, message, saved):
    with pytest.raises(lt.LogicTreeError, match=message):
        read_examples(saved(text))


def test_the_row_labels_of_a_dataframe_are_left_out(saved):
    with pytest.warns(lt.LogicTreeWarning, match="Column 1 has no name"):
        assert list(read_examples(saved(",a,y\n0,p,x\n1,q,z\n")).inputs) == ["a"]


def test_quoted_cells_keep_their_line_breaks_and_later_lines_are_counted(saved):
    path = saved('a,n,y\n"one\r\ntwo",1,p\n3" bolt,inf,q\n')
    with pytest.raises(lt.LogicTreeError, match=r"row 2 \(line 4\)"):
        read_examples(path)
    assert read_examples(path, ignore="n").inputs["a"].values == ('3" bolt', "one\ntwo")
