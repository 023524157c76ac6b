"""What each column of a file is taken to be, and the task that follows."""

from datetime import date

import pytest

import logictree as lt
from logictree.api.reading import column_summary, read_examples
from tests.support.paths import (
    CLASSIFICATION_TABLES,
    REGRESSION_TABLES,
    case,
    needs_data,
    table,
)
from tests.tables.helpers import cells, csv_text, noted

HUNDREDS = [str(number) for number in range(300)]


@pytest.fixture
def read(saved):
    """The cells of a file's column x, as they are read."""

    def read_column(texts, delimiter=",", **options):
        path = saved(csv_text([["x", "y"], *([text, "p"] for text in texts)], delimiter=delimiter))
        return cells(read_examples(path, **options).inputs["x"])

    return read_column


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        (
            ["1", "-2.5", "+3e2", ".5", "", "−4", "１２"],
            {},
            [1.0, -2.5, 300.0, 0.5, None, -4.0, 12.0],
        ),
        (["1,234", "1,234,567", "12,34,567"], {}, [1234.0, 1234567.0, 1234567.0]),
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1,234"], {"decimal": "."}, [1234.0]),
        (["1.234"], {}, [1.234]),
        (["$1,200.50", "-$3"], {}, [1200.5, -3.0]),
        (["($1,200.50)", "$ (3.00)", "$ -", "4", "$   7"], {}, [-1200.5, -3.0, 0.0, 4.0, 7.0]),
        (["(2.5)", "1,200.00-", "3"], {}, [-2.5, -1200.0, 3.0]),
        (["(1)", "(2)"], {}, ["(1)", "(2)"]),
        (["15%", "(2.5%)"], {"numeric": "x"}, [15.0, -2.5]),
        (["<5%", "5%", "10%", ">10%"] * 2, {}, ["<5%", "5%", "10%", ">10%"] * 2),
        (["1e300", "9007199254740992"], {}, [1e300, 2.0**53]),
        (["007", "7", "NA"], {}, ["007", "7", "NA"]),
        (["007", "7"], {"numeric": "x"}, [7.0, 7.0]),
        (["1.5 kg", "2 kg"], {"numeric": "X"}, [1.5, 2.0]),
        (["2", "3", "4", "5more"] * 50, {}, ["2", "3", "4", "5more"] * 50),
        (["36 months", "60 months"], {}, ["36 months", "60 months"]),
        (["1", "2.0", ""], {"categorical": ["x"]}, [1, 2, None]),
        (["1.1", "1.10"], {"categorical": ["x"]}, ["1.1", "1.10"]),
        (["9007199254740993", "2"], {"categorical": "x"}, [9007199254740993, 2]),
        (["TRUE", "false", "True"], {}, [True, False, True]),
        (["TRUE", "TRUE"], {}, [True, True]),
        (["None", "NA", "?"], {}, ["None", "NA", "?"]),
        (["None", "NA", "?"], {"missing": ["NA", "?"]}, ["None", None, None]),
        (["-999", "-999.0", "inf", "1"], {"missing": [-999, "inf"]}, [None, None, None, 1.0]),
        (["red", "Red"], {"keep_case": True}, ["red", "Red"]),
        (["Maße", "Masse"], {}, ["Maße", "Masse"]),
        (["03/04/2024"], {"date_order": "dmy"}, [date(2024, 4, 3)]),
        (["03/04/2024", "03/14/2024"], {}, [date(2024, 3, 4), date(2024, 3, 14)]),
        (["24/03/15"], {"date_order": "ymd"}, [date(2024, 3, 15)]),
        (["Fri, 1st March 2024", ""], {}, [date(2024, 3, 1), None]),
        pytest.param([f"1{' ' * 100_000}x:"], {}, [f"1{' ' * 100_000}x:"], id="long"),
        (["1.2.10", "1.3.11"], {}, ["1.2.10", "1.3.11"]),
    ],
)
def test_cells_are_read_as_meant(read, texts, options, expected):
    assert repr(read(texts, **options)) == repr(expected)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["1,234", "5"], {}, r"row 1 \(line 2\), column x.*ambiguous.*1234 with decimal"),
        (["1.234"], {"delimiter": ";"}, "ambiguous.*decimal"),
        (["01/01/2024", "03/04/2024"], {}, "row 2.*2024-04-03 with date_order=.dmy."),
        (["24/03/15"], {}, "ambiguous.*date_order=.ymd."),
        (["1.5", "2.5", "3,5"], {}, "row 3.*decimal mark"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], {}, "row 3.*order of day and month"),
        ([*HUNDREDS, "12x"], {}, r'row 301 \(line 302\), column x: "12x".*categorical'),
        ([*HUNDREDS, *["unknown"] * 90], {}, "row 301.*missing"),
        (["1", "2", "#DIV/0!"], {}, "row 3.*not a number"),
        (["2024-01-01", "2024-01-02", "2024-02-29", "2024-02-30"], {}, "row 4.*not a date"),
        ([f"{number} kg" for number in range(30)], {}, "unit.*numeric"),
        (["5%", "7.5%", "0.4"], {}, "row 3.*no % sign"),
        ([f"{sign}{n}" for n in range(15) for sign in "$€"], {}, "row 2.*not in"),
        (["1", "12x"], {"numeric": "x"}, "row 2.*not a number"),
        (["1", "-inf"], {}, "row 2.*infinite"),
        (["1", "1e999"], {}, "row 2.*infinite"),
        (["9007199254740992", "9007199254740993"], {}, r"row 2.*2\*\*53.*categorical"),
        (["1"], {"ignore": "xx"}, "no column xx. Did you mean x"),
        (["1"], {"categorical": "x", "numeric": "x"}, "both"),
        (["1"], {"ignor": "x"}, "Did you mean ignore"),
        (["1"], {"encoding": "klingon"}, "not an encoding"),
        (["1"], {"categorical": [None]}, "must be text"),
        (["1"], {"skip_lines": "two"}, "whole number"),
        (["1"], {"sheet": "Data"}, "workbooks"),
    ],
)
def test_doubtful_cells_are_refused_by_place(read, texts, options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        read(texts, **options)


@pytest.mark.parametrize(
    ("texts", "message", "expected"),
    [
        (["1", "NA", "n/a", "?", "NaN", "NA"], "x: 5 rows with", [1.0, *[None] * 5]),
        (["TRUE", "NA"], "x: 1 row with NA", [True, None]),
        (["red", "RED", "red", "Red"], "letter case.*keep_case", ["red"] * 4),
        (["11.8%", "5 %", "0"], "as fractions", [0.118, 0.05, 0.0]),
        (["Yes", "yes", "YES", "yes", "No", "no"], "are merged", ["yes"] * 4 + ["No"] * 2),
        (["m", "M", "F", "f"], "are merged", ["M", "M", "F", "F"]),
        (["CA"] * 5 + ["ca"], "are merged", ["CA"] * 6),
        (["McDonald", "mcdonald"], "are merged", ["McDonald"] * 2),
        (["hid", "hId", "hEd", "hed"], "kept apart", ["hid", "hId", "hEd", "hed"]),
        (["AaBb", "AABB", "aabb"], "kept apart", ["AaBb", "AABB", "aabb"]),
        (["a", "A", "b", "B"], "kept apart", ["a", "A", "b", "B"]),
        (["red", "Red"], "letter case", ["Red"] * 2),
        (["Red", "red"], "letter case", ["Red"] * 2),
        (["2024-03-01T23:30:00+02:00"], "without their times", [date(2024, 3, 1)]),
    ],
)
def test_what_is_decided_for_the_user_gets_one_note(read, texts, message, expected):
    with noted(message):
        assert read(texts) == expected


@pytest.mark.parametrize("form", ["14/03/{}", "14.03.{}", "14 Mar {}", "14/03/{} 00:00"])
def test_two_digit_years_are_read_as_a_spreadsheet_does(read, form):
    found = read([form.format(year) for year in ("00", "29", "50", "60", "99")])
    assert [day.year for day in found] == [2000, 2029, 1950, 1960, 1999]
    for year in (30, 49):
        with pytest.raises(lt.LogicTreeError, match=r"row 2.*1900s or in the 2000s.*four digits"):
            read([form.format(60), form.format(year)])


def test_a_day_is_not_taken_for_a_doubtful_year(read):
    assert read(["31/03/24", "14/03/60"]) == [date(2024, 3, 31), date(1960, 3, 14)]


def test_another_column_settles_a_convention(saved):
    examples = read_examples(saved("a;b;c;d;y\n1.234;0,5;03/04/2024;31/12/2024;p\n"))
    assert cells(examples.inputs["a"]) == [1234]
    assert cells(examples.inputs["c"]) == [date(2024, 4, 3)]


def test_a_column_that_names_each_row_is_left_out_from_ten_rows(saved):
    def names(rows, **options):
        path = saved(csv_text([["id", "n", "y"], *([f"r{n}", n, n % 2] for n in range(rows))]))
        return list(read_examples(path, **options).inputs)

    assert names(9) == names(10, categorical="id") == ["id", "n"]
    with pytest.warns(lt.LogicTreeWarning, match="id is different in every row"):
        assert names(10) == ["n"]


def test_long_columns_of_names_are_left_out_but_not_those_of_amounts(saved):
    rows = ([f"u{n}", f"{n:07}", f"${3 * n}", f"{n},5", "p"] for n in range(10_001))
    path = saved(csv_text([["name", "code", "price", "mass", "y"], *rows]))
    with pytest.warns(lt.LogicTreeWarning, match="(name|code) is different in every row"):
        assert list(read_examples(path).inputs) == ["price", "mass"]


def test_rows_with_no_target_are_left_out_before_kinds_are_decided(saved):
    with pytest.warns(lt.LogicTreeWarning, match="2 rows with no value for the target y"):
        examples = read_examples(saved("x,y\n1,a\n5,\n2,b\nSource: survey,\n"))
    assert cells(examples.inputs["x"]) == [1, 2]
    assert examples.inputs.place(1) == "row 3 (line 4)"


@pytest.mark.parametrize(
    ("texts", "task", "expected"),
    [
        ([*range(20)] * 2, "auto", [*range(20)] * 2),
        (["10%", "20%"], "auto", ["10%", "20%"]),
        (range(21), "auto", [float(number) for number in range(21)]),
        (range(21), "classification", list(range(21))),
        (["1.0", "2.0"], "auto", [1, 2]),
        (["1", "2"], "regression", [1.0, 2.0]),
        (["1", "2.5"], "auto", [1.0, 2.5]),
        (["1", "2.5"], "classification", ["1", "2.5"]),
        (["01", "1"], "auto", ["01", "1"]),
        (["TRUE", "FALSE"], "auto", [True, False]),
    ],
)
def test_the_task_follows_the_target(texts, task, expected, saved):
    path = saved(csv_text([["x", "y"], *(["a", text] for text in texts)]))
    assert repr(cells(read_examples(path, task=task).target)) == repr(expected)


@pytest.mark.parametrize(
    ("column", "task", "message"),
    [
        (["a", "b"], "regression", "Regression needs a target of numbers. In row 1"),
        ([date(2024, 1, 1)], "auto", "holds dates"),
        ([None, None], "auto", "empty in every row"),
        (range(1001), "classification", "1,001 classes"),
        (["a"], "guess", "task must be one of"),
    ],
)
def test_an_impossible_task_is_refused(column, task, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        read_examples({"y": column}, task=task)


def test_too_many_categories_are_refused():
    with pytest.raises(lt.LimitError, match="10,001 categories"):
        read_examples({"x": [f"c{n // 2}" for n in range(20_002)], "y": [0, 1] * 10_001})


def test_the_target_is_the_last_column_that_is_not_ignored(saved):
    examples = read_examples(saved("a,y,b,c\n1,p,3,4\n"), ignore="b,c")
    assert column_summary(examples) == "1 row; 1 number (a); classification of y into 1 class."


def test_the_awkward_cases():
    assert read_examples(case(7)).target.values == (2, 9, 10)
    assert read_examples(case(8)).target.kind == "number"
    assert read_examples(case(13)).inputs["coating"].values == ("N/A", "NA", "None", "null", "zinc")
    codes = read_examples(case(14))
    assert codes.inputs["route"].values == ("007", "07", "070", "7")
    assert codes.target.values == ("01", "1", "alder", "birch", "cedar")
    export = read_examples(case(15))
    assert (list(export.inputs), export.target.values) == (["région", "cups"], ("café", "thé"))


@needs_data
@pytest.mark.parametrize("name", CLASSIFICATION_TABLES + REGRESSION_TABLES)
@pytest.mark.slow
def test_real_tables_load_as_polars_reads_them(name):
    import polars as pl

    examples, frame = read_examples(table(name)), pl.read_csv(table(name), infer_schema_length=None)
    assert (examples.target.kind == "number") == (name in REGRESSION_TABLES)
    read = {column.name: cells(column) for column in [*examples.inputs.values(), examples.target]}
    assert read == frame.to_dict(as_series=False)
