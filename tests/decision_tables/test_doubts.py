import warnings

import openpyxl
import pytest
from openpyxl.styles import Font

import logictree as lt
from logictree.runtime.errors import ModelError
from tests.support.answers import answer


def column(*cells):
    quoted = (cell.replace('"', '""') for cell in cells)
    return "x,y\n" + "".join(f'"{cell}",out{at}\n' for at, cell in enumerate(quoted))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (">=18, <30", "a comma means `or`"),
        ("<=2024-06-01, >2024-01-01", "a comma means `or`"),
        ("!=a, !=b", "a comma means `or`"),
        ("[22:00..06:00]", "runs backwards"),
        ("<5%, >20", "`20` has no % sign"),
    ],
)
def test_tests_that_cannot_mean_what_they_say_are_refused(loaded, cell, cause):
    with pytest.raises(ModelError, match=f"row 2, column x: .*{cause}"):
        loaded(column(cell))


@pytest.mark.parametrize(
    "text",
    [
        *("10k-20k", "50k+", "between 1 and 5", "18 years and over", "under 18 years"),
        *("don't care", "--", "is null", "!gold", "except gold", "gold & tin", "'tin'"),
        "not in (a, b)",
    ],
)
def test_a_test_in_words_is_refused_until_it_is_quoted(loaded, text):
    with pytest.raises(ModelError, match=r"row 3, column x: if .* means .* tripled"):
        loaded(column("gold", text))
    assert answer(loaded(column("gold", f'"{text}"')), x=text) == "out1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("amount,fee\n>5,amount * 0.02\n", "is a calculation"),
        ("amount,fee\n>5,2% of amount\n", "is a calculation"),
        ("Conditions,R1,R2\nmember,Y,N\ndiscount,Y,N\n", "Transpose"),
        ("Input,Input,Output\ntier,zone,way\ngold,eu,air\n", "only groups the columns"),
    ],
)
def test_calculations_and_other_layouts_are_refused(loaded, text, cause):
    with pytest.raises(ModelError, match=cause):
        loaded(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (column("gold", "ALL"), "`ALL` is read as a value"),
        (column("gold", "not tin"), "`not tin` is read as a value"),
        ("min_age,band\n0,child\n18,adult\n", "min_age is read as an input that must equal"),
        ("priority,x,y\n2,>1,a\n1,>5,b\n", "If it ranks the rules"),
        ("tier,age,y\ngold,<18,a\n,>=18,b\ntin,<18,c\n", "not as the one above"),
    ],
)
def test_what_may_be_meant_as_written_gets_a_note(loaded, text, said):
    with pytest.warns(lt.LogicTreeWarning, match=said):
        loaded(text)


def test_sound_cells_that_look_alike_pass_in_silence(loaded):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert answer(loaded(column(">=22:00, <06:00")), x="23:00") == "out0"
        assert answer(loaded(column("<=0", "(0..5%]")), x=0.03) == "out1"
        assert answer(loaded(column("R&D", "Gold (1,2)")), x="Gold (1,2)") == "out1"
        assert answer(loaded("kg,way\n<2,air/sea\n>=2,kg-based\n"), kg=3) == "kg-based"


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in (["Rates"], [], ["smoker", "ill", "y"], ["no", None, "low"], ["-", None, "high"]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A5:B5")
    return book


def test_a_value_merged_across_inputs_is_not_taken_for_any(book, tmp_path):
    book.save(tmp_path / "t.xlsx")
    assert len(lt.load(tmp_path / "t.xlsx").rules) == 2
    book.active.merge_cells("A4:B4")
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ModelError, match="row 4 has `no` merged across"):
        lt.load(tmp_path / "t.xlsx")


def test_a_rule_that_is_struck_out_is_not_taken_to_hold(book, tmp_path):
    book.active["C4"].font = Font(strike=True)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ModelError, match="struck out in C4"):
        lt.load(tmp_path / "t.xlsx")


def test_another_sheet_is_chosen_by_the_flag_that_a_model_takes(book, tmp_path):
    book.copy_worksheet(book.active)
    book.save(tmp_path / "t.xlsx")
    with pytest.warns(lt.LogicTreeWarning, match="another with --decision"):
        lt.load(tmp_path / "t.xlsx")
