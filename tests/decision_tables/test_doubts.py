import warnings

import openpyxl
import pytest
from openpyxl.styles import Font

import logictree as lt
from logictree.runtime.errors import ModelError
from tests.support.answers import answer
from tests.support.paths import CASES


def column(*cells):
    quoted = (cell.replace('"', '""') for cell in cells)
    return "x,y\n" + "".join(f'"{cell}",out{at}\n' for at, cell in enumerate(quoted))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (">=18, <30", "a comma means `or`"),
        ("<=2024-06-01, >2024-01-01", "a comma means `or`"),
        ("!=a, !=b", "a comma means `or`"),
        ("<> gold, silver", "a comma means `or`"),
        ("[18..65], != 30", "a comma means `or`"),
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
        *("not in (a, b)", "ALL", "other", "n/a", "not tin", "A*", "blank", "X", "1XX", "5xx"),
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
    ],
)
def test_calculations_are_refused(loaded, text, cause):
    with pytest.raises(ModelError, match=cause):
        loaded(text)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("all", "`all` means any value, write -"),
        ("x", "row 2, column coupon: if `X` means any value, write -"),
        ("merged", "row 3, column zone: the empty cell may mean any value, or `eu` again"),
        ("min_age", "min_age is named as a bound.* >=18"),
        ("priority", "nothing gives the order of priority among accept, reject"),
    ],
)
def test_cases_with_two_meanings_stop_with_the_edit_that_settles_them(name, cause):
    with pytest.raises(ModelError, match=cause):
        lt.load(CASES / f"45_{name}.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("priority,x,y\n2,>1,a\n1,>5,b\n", "may rank the rules"),
        ("tier,age,y\ngold,<18,a\n,>=18,b\ntin,<18,c\n", "merged cells"),
        ("tier,age,y\ngold,-,a\ntin,<18,b\n,>=18,c\n", "merged cells"),
        ("a,b,c,y\np,eu,<2,1\np,,>=2,2\np,us,<2,3\np,,>=2,4\n", "column b: the empty cell"),
        ("maxKg,zone,y\n2,eu,a\n5,eu,b\n", "named as a bound.* <=2"),
        ("description,kg,y\nrent,<2,a\nfood,>=2,b\n", "may hold remarks or be an input"),
        ("code,size,description\na,S,tiny\na,M,plain\n", "may hold remarks or be the output"),
        ("id,kg,y\n104,<2,a\n377,>=2,b\n", "may number the rules or be an input"),
        ("price,zone\n3.50,home\n9.90,eu\n", "price holds an amount in every rule"),
        ("due,y\n<14/03/35,a\n", "either century"),
    ],
)
def test_other_doubts_stop_too(loaded, text, cause):
    with pytest.raises(ModelError, match=cause):
        loaded(text)


def test_a_name_in_quotes_is_only_a_name(loaded):
    rules = loaded('"""priority""","""min_age""","""note""",y\n2,18,a,p\n2,21,a,q\n2,21,b,r\n')
    assert answer(rules, priority=2, min_age=21, note="a") == "q"


def test_a_description_that_rules_test_is_an_input(loaded):
    rules = lt.load(CASES / "45_description.csv")
    assert [answer(rules, description=each, amount=200) for each in ("food", "rent")] == [
        "deny",
        "allow",
    ]
    assert (
        answer(loaded("zone,kg,description\neu,<2,small\neu,>=2,big\n"), zone="eu", kg=1) == "small"
    )
    prose = loaded("description,kg,y\nletters go by post,<2,a\nthe rest by van,>=2,b\n")
    assert (list(prose.schema), prose.rules[1].comment) == (["kg"], "the rest by van")


def test_x_beside_yes_and_no_is_any_value(loaded):
    assert answer(loaded("a,b,y\nY,X,low\nN,Y,mid\nN,N,full\n"), a="Y", b="Y") == "low"
    assert answer(loaded("axis,y\nX,1\nY,2\nZ,3\n"), axis="Y") == 2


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
    with pytest.raises(ModelError, match="row 4, column 3 has text that is struck out"):
        lt.load(tmp_path / "t.xlsx")


def test_one_of_several_sheets_must_be_chosen(book, tmp_path):
    book.copy_worksheet(book.active)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ModelError, match="Choose one with decision: Sheet, Sheet Copy"):
        lt.load(tmp_path / "t.xlsx")
    assert len(lt.load(tmp_path / "t.xlsx", decision="sheet copy").rules) == 2


@pytest.mark.parametrize("row", ["over,64,3", "17,or less,3"])
def test_an_open_end_on_the_wrong_side_of_its_band_is_refused(loaded, row):
    with pytest.raises(ModelError, match="on the wrong side"):
        loaded(f"age from,age to,fee\n18,29,1\n30,64,2\n{row}\n", hit="first")


@pytest.mark.parametrize(
    ("header", "fee"),
    [
        ("min_x,max_x (exclusive)", 2),
        ("x from (incl.),x to (not included)", 2),
        ("x from (excl. VAT),x to (excl. VAT)", 1),
    ],
)
def test_a_header_may_say_that_its_end_is_excluded(loaded, header, fee):
    assert answer(loaded(f"{header},fee\n0,18,1\n18,65,2\n", hit="first"), x=18) == fee
