import csv
import json
import random
from datetime import date, time

import openpyxl
import pytest

import logictree as lt
from logictree.runtime.errors import ModelError, OptionError
from tests.support.answers import answer
from tests.support.paths import case

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

SHIPPING = list(csv.reader(case(39).read_text().splitlines()))
TWO_OUTPUTS = "zone,kg,price,days\neu,<=2,9.90,3\neu,>2,18.90,3\nworld,-,39.00,10\n"


def test_the_shipping_table_is_seven_sound_rules():
    rules = lt.load(case(39))
    assert len(rules.rules) == 7
    assert lt.check(rules).ok
    assert answer(rules, zone="eu", kg=25, express="no") == 29
    assert answer(lt.to_tree(rules), zone="eu", kg=10, express="yes") == 18.9


def test_a_workbook_a_page_and_a_european_file_read_as_the_csv_does(tmp_path, loaded):
    book = openpyxl.Workbook()
    book.active.append(["Shipping prices"])
    book.active.append([])
    for at, row in enumerate(SHIPPING):
        book.active.append(
            [None if c == "-" else c for c in row[:3]] + [float(row[3]) if at else row[3]]
        )
    book.save(tmp_path / "prices.xlsx")
    lines = ["| " + " | ".join(f"`{cell}`" for cell in row) + " |" for row in SHIPPING]
    page = "\n".join(["# Prices", "", lines[0], "|-|-|-|-|", *lines[1:], "", "Ask us."])
    european = "\n".join(";".join([*row[:3], row[3].replace(".", ",")]) for row in SHIPPING)
    for model in (lt.load(tmp_path / "prices.xlsx"), loaded(page, ".md"), loaded(european)):
        assert lt.equivalent(model, lt.load(case(39)))


@pytest.mark.parametrize(
    ("cell", "passing", "failing"),
    [
        ("]18..30[", [18.5, 29], [18, 30, None]),
        ("[18..30)", [18], [30]),
        ('"<5, >10"', [4, 11], [5, 10, None]),
        ("not(<5)", [5], [4, None]),
        ("not(5)", [4, None], [5]),
        ("≥ 2.5", [2.5], [2.4]),
        ("<>3", [2, None], [3]),
        ('"<0, null"', [-1, None], [0]),
        ('">1,000"', [1001], [2]),
        ('"1,2"', [1, 2], [1.2, 12]),
        (">15%", [0.16], [0.15]),
        ("<３．５０", [3.4], [3.5]),
        ("<=$20", [20], [21]),
        ("< 2024-03-01", [date(2024, 2, 29)], [date(2024, 3, 1)]),
        ("[09:00..17:30)", [time(9)], [time(17, 30)]),
        ('"Light Salad, Gold (old)"', ["Light Salad", "Gold (old)"], ["Gold", None]),
        ('"not(a, null)"', ["b"], ["a", None]),
        ("007", ["007"], ["07"]),
        ("TRUE", [True], [False, None]),
    ],
)
def test_cells_match_as_dmn_says(loaded, cell, passing, failing):
    rules = loaded(f"x,y\n{cell},in\n*,out\n", hit="first")
    answers = [answer(rules, x=value) for value in passing + failing]
    assert answers == ["in"] * len(passing) + ["out"] * len(failing)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("x > 5", "is an expression"),
        ("> limit", "is text"),
        ("18-25", r"\[18\.\.25\]"),
        ("65+", "means a range"),
        ("any", "write -"),
        ("N/A", "means any value"),
        ('"1,234"', "one number or a list"),
        ("#REF!", "the error"),
        ("<01/02/2024", "can be 2024-01-02 or 2024-02-01"),
        ("[1..", "is an expression"),
    ],
)
def test_a_doubtful_cell_is_refused_with_its_place(loaded, cell, cause):
    with pytest.raises(ModelError, match=f"row 4, column x: .*{cause}"):
        loaded(f"x,y\n<1,a\n>90,b\n{cell},c\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n<1,2\n>=1,x * 2\n>5,3\n", "row 3, column y: `x \\* 2` is a calculation"),
        ("x,y\n<1,a\n>=1,\n", "row 3, column y: the output is empty"),
        ("x,y\neu,a\nEU,b\n", "is spelt `eu` in another row"),
        ("x,y\neu,a\neu.,b\n", "is spelt `eu` in another row"),
        ("x,y\neu,a\nnot eu,b\n", "means several values"),
        ("x,y\n", "no rules"),
        ("hit: collect,x,y\n1,a,b\n", "collect, is not one of"),
        ('hit: any,x,y\nvalues,"red, blue",\n1,rde,b\n', "row 3, column x: .* Did you mean red"),
    ],
)
def test_other_faults_are_named(loaded, text, cause):
    with pytest.raises(ModelError, match=cause):
        loaded(text)


def test_a_formula_with_no_result_is_not_taken_for_any(tmp_path):
    book = openpyxl.Workbook()
    for row in (["x", "z", "y"], ["<1", "a", "low"], ['="<"&2', "b", "mid"]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ModelError, match="A3"):
        lt.load(tmp_path / "t.xlsx")


def test_hit_policies(loaded):
    text = "x,y\n>5,high\n-,low\n>0,high\n"
    assert answer(loaded(text, hit="first"), x=3) == "low"
    assert answer(loaded(text.replace("\n", '\n,"high, low"\n', 1), hit="priority"), x=3) == "high"
    assert answer(loaded(text, hit="any"), x=3) is None
    assert answer(loaded("F,x,y\n1,>5,high\n2,-,low\n"), x=9) == "high"
    with pytest.raises(OptionError, match="hit must be one of"):
        loaded(text, hit="collect")


def test_unlisted_values_and_blanks_are_answered_only_where_the_table_always_answers(loaded):
    total = loaded("tier,y\ngold,2\nsilver,1\n-,0\n", hit="first")
    assert [answer(total, tier=tier) for tier in ("tin", None)] == [0, 0]
    assert answer(lt.load(case(39)), zone="mars", kg=1, express="no") is None
    assert "Assuming that zone is one of domestic, eu, world." in str(lt.check(lt.load(case(39))))
    assert lt.check(loaded("tier,x,y\ngold,>1,a\n-,<=1,b\n")).gaps


def test_rule_numbers_and_remarks_are_no_inputs(loaded):
    rules = loaded("Rule,x,y,Comment\nR1,<5,a,small\nR2,<9,b,\n")
    assert list(rules.schema) == ["x"]
    assert rules.rules[0].comment == "small"
    assert lt.check(rules).conflicts


def test_check_names_rows_and_overlaps_that_agree(loaded):
    text = "zone,kg,price\neu,<=2,5\neu,<=1,5\neu,(2..10),7\neu,>10,7\nus,<3,9\nus,>=3,9\n"
    report = lt.check(loaded(text))
    assert [each.lines for each in report.conflicts] == [(2, 3)]
    assert "rows 2 and 3 overlap; both give 5, but the hit policy is unique" in str(report)
    assert "add the row | eu | 10 | ? |" in str(report)
    assert [(m["rows"], m["row"]["kg"]) for m in report.to_dict()["merges"]] == [
        ([2, 3], "<=2"),
        ([6, 7], "-"),
    ]
    mended = lt.check(loaded(text + "eu,10,7\n", hit="any"))
    assert not mended.gaps
    assert not mended.conflicts
    assert "row 3 is redundant" in str(mended)


def test_rows_are_not_merged_across_another_output_under_first(loaded):
    assert not lt.check(loaded("x,z,y\na,-,1\n-,p,2\nb,-,1\n-,-,3\n", hit="first")).merges


def test_load_needs_a_target_among_several_outputs(loaded):
    with pytest.raises(OptionError, match="price, days"):
        loaded(TWO_OUTPUTS, outputs=["price", "days"])
    assert (
        answer(loaded(TWO_OUTPUTS, outputs="price,days", target="days"), zone="world", kg=1) == 10
    )
    assert answer(loaded(TWO_OUTPUTS, target="price"), zone="world", kg=1) == 39
    with pytest.raises(OptionError, match=r"no output zone.* with outputs"):
        loaded(TWO_OUTPUTS, outputs="days", target="zone")


def test_commands_work_through_several_outputs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(TWO_OUTPUTS)
    (tmp_path / "b.csv").write_text(TWO_OUTPUTS.replace(",10", ",12"))
    (tmp_path / "rows.csv").write_text("zone,kg\neu,3\n")
    both = ["--outputs", "price,days"]
    assert cli("check", "a.csv", *both).code == 0
    assert cli("predict", "a.csv", "rows.csv", *both).out == "zone,kg,price,days\neu,3,18.9,3\n"
    changed = cli("diff", "a.csv", "b.csv", *both, "--json")
    assert changed.code == 1
    assert [len(each["regions"]) for each in json.loads(changed.out).values()] == [0, 1]
    for name in ("out.csv", "out.xlsx", "out.md", "out.dmn", "out.sql"):
        assert cli("export", "a.csv", *both, "-o", name).code == 0
        assert cli("diff", "a.csv", name, *both).code == 0, name
    assert "price, days" in cli("rules", "a.csv", *both).err
    assert "then 10" in cli("rules", "a.csv", *both, "--target", "days", "--no-else").out


def test_options_that_a_format_lacks_are_refused(loaded):
    with pytest.raises(OptionError, match="hit"):
        loaded("a and b", ".rules", hit="first")


def test_a_markdown_row_of_the_wrong_length_is_refused(loaded):
    with pytest.raises(ModelError, match="line 3 has 3 cells"):
        loaded("| x | y |\n|-|-|\n| a | b | c |\n", ".md")


@pytest.mark.parametrize("seed", range(12))
def test_the_rows_that_check_advises_leave_no_gap_and_no_overlap(loaded, seed):
    rng = random.Random(seed)
    bands, tiers = ["<18", "[18..40)", "[50..65]", ">70"], ["a", "b", "c"]
    pairs = rng.sample([(band, tier) for band in bands for tier in tiers], 5)
    text = "age;tier;kg;y\n" + "".join(f"{a};{t};{rng.choice('<>')}2;no\n" for a, t in pairs)
    for gap in lt.check(loaded(text), max_findings=100).to_dict()["gaps"]:
        text += "".join(";".join(row.values()).replace("?", "yes") + "\n" for row in gap["rows"])
    report = lt.check(loaded(text))
    assert not report.gaps
    assert not report.conflicts


def test_diff_says_which_values_it_assumed_of_a_table(loaded):
    rules = lt.parse_rules("if kids = 0 then a else if kids = 1 then b else c")
    assert "kids: {0, 1}" in str(lt.diff(loaded("kids,y\n0,a\n1,b\n"), rules))


def test_an_unsound_table_gets_advice_for_a_table(tmp_path):
    (path := tmp_path / "fees.csv").write_text("weight,out:fee\n< 5,1\n>= 4,2\n")
    with pytest.raises(lt.LogicTreeError, match='hit="first"'):
        lt.to_sql(lt.load(path))
    assert lt.predict(lt.to_tree(lt.load(path, hit="first")), {"weight": 4.5})[0] == 1
