import itertools
import random
import zipfile

import openpyxl
import pytest

import logictree as lt
from logictree.runtime.errors import LimitError, ModelError, OptionError
from tests.support.answers import answer
from tests.support.paths import CASES

pytestmark = pytest.mark.filterwarnings("error::logictree.LogicTreeWarning")

ORDERS = "paid,stock,action\nY,Y,ship\nY,N,wait\nN,-,cancel\n"


def test_rules_may_stand_in_columns():
    rules = lt.load(CASES / "56_rules_in_columns.csv")
    assert answer(rules, **{"Paid": "Y", "In stock": "Y"}) == "ship"
    assert lt.check(rules).ok


@pytest.mark.parametrize(
    "text",
    [
        ",1,2,3\npaid,Y,Y,N\nstock,Y,N,-\naction,ship,wait,cancel\n",
        "Order,Happy,Slow,Lost\npaid,Y,Y,N\nstock,Y,N,\naction,ship,wait,cancel\n",
        "paid,Y,Y,N\nstock,Y,N,X\naction,ship,wait,cancel\n",
        "paid,Y,Y,N\nstock,Y,N,-\naction,ship,wait,cancel\nU,1,2,3\n",
        "Orders\n\n,R1,R2,R3\nConditions\npaid,Y,Y,N\nstock,Y,N,-\nActions\naction,ship,wait,cancel\n",
        ",,a,b,c\nConditions,paid,Y,Y,N\n,stock,Y,N,-\nActions,action,ship,wait,cancel\n",
        "Id,Stub,R1,R2,R3\nC1,paid,Y,Y,N\nC2,stock,Y,N,-\nA1,action,ship,wait,cancel\n",
        "Conditions,Rule 1,Rule 2,Else\npaid,Y,Y,\nstock,Y,N,\naction,ship,wait,cancel\n",
        ",R1,R2,R3,Notes\npaid,Y,Y,N,in full\nstock,Y,N,-,\naction,ship,wait,cancel,\n",
        "Factor,Case A,Case B,Case C\npaid,Y,Y,N\nstock,Y,N,-\naction,ship,wait,cancel\n",
        "Bedingungen,R1,R2,R3\npaid,Y,Y,N\nstock,Y,N,-\nAktionen,,,\naction,ship,wait,cancel\n",
        ",R1,R2,R3\npaid,Y,Y,N\nstock,Y,N,-\nRule count,1,1,2\naction,ship,wait,cancel\n",
        ",Rules,,\nIf,1,2,3\npaid,Y,Y,N\nstock,Y,N,-\nThen,1,2,3\naction,ship,wait,cancel\n",
        ",Order,,Happy,Slow,Lost\n,paid,,Y,Y,N\n,stock,,Y,N,-\n,action,,ship,wait,cancel\n",
        ",U,paid,stock,action\n,1,Y,Y,ship\n,2,Y,N,wait\n,3,N,-,cancel\n",
        "Conditions,,Actions\n" + ORDERS,
        "Input,Input,Output\n" + ORDERS,
        "paid,stock,action,\nY,Y,ship,the usual way\nY,N,wait,\nN,-,cancel,after a week\n",
        'U,paid,stock,action\n,"Y, N","Y, N","ship, wait, cancel"\n'
        "1,Y,Y,ship\n2,Y,N,wait\n3,N,-,cancel\n",
        ORDERS.replace("\n", '\n"Y, N",,"ship, wait, cancel"\n', 1),
    ],
)
def test_each_layout_gives_the_same_decision(loaded, text):
    rules = loaded(text)
    assert (list(rules.schema), rules.schema.target.name) == (["paid", "stock"], "action")
    answers = [answer(rules, paid=paid, stock=stock) for paid in "YN" for stock in "YN"]
    assert answers == ["ship", "wait", "cancel", "cancel"]
    assert lt.check(rules).ok


@pytest.mark.parametrize(
    "text",
    [
        "condition,age,price\nnew,<2,10\nused,>=2,5\n",
        "condition,colour,action\nnew,red,keep\nused,blue,sell\n",
        "input,action,result\nkey,press,beep\nmouse,drag,move\n",
        "direction,size,fee\ninput,<2,low\noutput,>=2,high\n",
        "tier,x1,x2\ngold,<2,a\ntin,>=2,b\n",
    ],
)
def test_a_rule_to_a_row_is_not_transposed(loaded, text):
    assert list(loaded(text).schema) == text.split(",")[:2]


@pytest.mark.parametrize(
    "header",
    ["", ",1,2,3,4", ",A,B,C,D", "Condition,I,II,III,IV", "Week,Ash,Birch,Elm,Oak"],
)
def test_rules_in_columns_may_hold_only_words(loaded, header):
    rows = "sky,sun,sun,rain,rain\nday,work,free,work,free\nplan,cycle,swim,drive,read\n"
    rules = loaded(f"{header}\n{rows}".lstrip())
    assert answer(rules, sky="rain", day="work") == "drive"
    assert lt.check(rules).ok


def test_the_output_settles_which_way_the_rules_run(loaded):
    text = "Factor,Gold,Basic\ntier,gold,basic\noffer,lounge,voucher\n"
    with pytest.raises(ModelError, match='outputs="offer" for rules in columns, outputs="Basic"'):
        loaded(text)
    assert answer(loaded(text, outputs="offer"), tier="gold") == "lounge"
    assert list(loaded(text, outputs="Basic").schema) == ["Factor", "Gold"]


@pytest.mark.parametrize(
    "text",
    [
        "tier,gold,tin\noffer,10,5\n",
        "tier,gold,tin,lead\nzone,eu,eu,us\noffer,lounge,voucher,nothing\n",
        "tier,gold,tin,lead\nkg,<2,>=2,-\nmember,yes,no,no\noffer,lounge,voucher,nothing\n",
        "doors,2,4,5\nmember,Y,N,N\noffer,lounge,voucher,nothing\n",
    ],
)
def test_a_first_row_that_may_be_a_condition_stops_until_the_rules_are_numbered(loaded, text):
    with pytest.raises(ModelError, match=r"stand in (rows or in )?columns"):
        loaded(text)
    lines = [line.split(",") for line in text.splitlines()]
    numbers = "".join(f",R{at}" for at in range(1, len(lines[0])))
    rules = loaded(f"Conditions{numbers}\n{text}")
    assert [*rules.schema, rules.schema.target.name] == [line[0] for line in lines]


@pytest.mark.parametrize(
    "text",
    [
        "tier,zone,result\ngold,eu,lounge\ntin,us,voucher\n",
        "country,zone,carrier\nuk,eu,van\nfr,eu,rail\nus,world,air\n",
        "status,country,allowed\nbanned,-,no\nnew,us,review\nold,-,yes\n",
        "tier,member,allowed\ngold,-,yes\ntin,yes,yes\n-,no,no\n",
        "color,size,price\nred,small,low\nblue,large,high\n",
        "country,currency,zone\nFR,EUR,eu\nUS,USD,na\nJP,JPY,asia\n",
        "status,vip,approve\nclosed,Y,no\nopen,N,no\n",
        "tier,member,offer\ngold,yes,lounge\ntin,no,voucher\n",
        "code,zone,way\n" + "".join(f"c{at}x,z{at}x,w{at}x\n" for at in range(9)),
    ],
)
def test_words_in_rows_load_with_no_question(loaded, text):
    assert list(loaded(text).schema) == text.split(",")[:2]


def test_a_first_input_that_no_row_tests_is_no_column_of_names(loaded):
    assert answer(loaded("tier,kg,fee\n,<=2,5\n,>2,9\n"), kg=3) == 9


def test_an_output_that_copies_a_condition_is_no_heading(loaded):
    assert answer(loaded("member,yes,no\nresult,yes,no\n"), member="no") == "no"
    assert "member" in loaded("member,yes,no\nzone,eu,us\nresult,yes,no\n").schema


def test_rows_of_declarations_are_not_taken_for_conditions(loaded):
    rules = loaded('hit: any,tier,offer\nvalues,"gold, tin",\ndefault,tin,\n1,gold,lounge\n')
    assert answer(rules, tier="gold") == "lounge"


@pytest.mark.parametrize("header", ["Week,Ash,Birch,Elm,Oak", ",R1,R2,R3,R4"])
@pytest.mark.parametrize("order", [(1, 2, 3, 4), (1, 2, 3, 4, 0)])
def test_rules_in_columns_need_their_names_down_the_left(loaded, header, order):
    rows = [header, "sky,sun,sun,rain,rain", "day,work,free,work,free", "plan,bike,swim,bus,read"]
    with pytest.raises(ModelError, match="no first column names the conditions"):
        loaded("\n".join(",".join(row.split(",")[at] for at in order) for row in rows))


def test_a_lookup_table_in_two_rows_is_not_taken_for_one_rule(loaded):
    text = "tier,gold,silver,tin\ndiscount,10,5,0\n"
    with pytest.raises(ModelError, match="in rows or in columns"):
        loaded(text)
    assert answer(loaded(text, outputs="discount"), tier="silver") == 5


def test_a_table_may_start_anywhere_in_its_sheet(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Orders"], [], ["Order", "Happy", "Slow", "Lost"], ["paid", "Y", None, "N"]):
        book.active.append([None, *row])
    for row in (["stock", "Y", "N", "-"], ["do", "ship", "wait", "cancel"]):
        book.active.append([None, *row])
    book.active.merge_cells("C4:D4")
    book.save(tmp_path / "t.xlsx")
    assert answer(lt.load(tmp_path / "t.xlsx"), paid="N", stock="N") == "cancel"


def test_an_action_may_be_taken_by_every_rule_or_have_no_value_in_one(loaded):
    assert answer(loaded(",R1,R2\npaid,Y,N\nlog,X,X\nship,*,\n", target="log"), paid="N") is True
    rules = loaded(",R1,R2\npaid,Y,N\nActions,,\nblock,,X\nprice,5,\n", target="price")
    assert [answer(rules, paid=each) for each in "YN"] == [5, None]


def test_check_counts_rules_in_columns_from_the_left(loaded):
    report = str(lt.check(loaded("Conditions,R1,R2\npaid,Y,-\nstock,-,N\naction,ship,wait\n")))
    assert "rules 1 and 2 overlap" in report
    assert "add the rule" in report
    with pytest.raises(ModelError, match="in rule 2, row age: if `18-25`"):
        loaded("Conditions,R1,R2\nage,<18,18-25\nfee,0,5\n")


def test_a_workbook_may_merge_an_entry_across_its_rules(tmp_path):
    book = openpyxl.Workbook()
    for row in ([None, "R1", "R2", "R3"], ["paid", "Y", None, "N"], ["stock", "Y", "N", None]):
        book.active.append(row)
    book.active.append(["action", "ship", "wait", "cancel"])
    book.active.merge_cells("B2:C2")
    book.save(tmp_path / "t.xlsx")
    assert answer(lt.load(tmp_path / "t.xlsx"), paid="N", stock="N") == "cancel"


def test_a_page_may_give_the_actions_a_table_of_their_own(loaded):
    page = (
        "|Conditions|R1|R2|\n|-|-|-|\n|paid|T|F|\n\n|Actions|R1|R2|\n|-|-|-|\n|ship|✓||\n|hold||✓|"
    )
    assert lt.equivalent(loaded(page, ".md", target="hold"), lt.parse_rules("not paid"))


@pytest.mark.parametrize("outputs", [None, "ship,hold"])
@pytest.mark.parametrize("mark", ["X", "x", "✓"])
def test_a_mark_is_true_and_a_blank_false(loaded, outputs, mark):
    text = (CASES / "56_marks.csv").read_text().replace("X", mark)
    for target, expected in (("ship", [True, False]), ("hold", [False, True])):
        rules = loaded(text, outputs=outputs, target=target)
        assert [answer(rules, paid="Y", stock=each) for each in "YN"] == expected


def test_a_yes_among_empty_cells_marks_an_action_below_rules_in_columns(loaded):
    rules = loaded("Conditions,R1,R2\npaid,T,F\nship,Y,\nremind,,Y\n", target="ship")
    assert lt.equivalent(rules, lt.parse_rules("paid"))


def test_bands_need_the_name_of_their_input():
    with pytest.raises(ModelError, match='Name it, as in input="score"'):
        lt.load(CASES / "56_bands.csv")
    rules = lt.load(CASES / "56_bands.csv", input="mark")
    marks = (-1, 0, 49, 49.5, 50, 60, 100, 101)
    expected = [None, "fail", "fail", None, "pass", "pass", "merit", None]
    assert [answer(rules, mark=each) for each in marks] == expected
    assert lt.check(rules).ok
    with pytest.raises(OptionError, match="no From and To"):
        lt.load(CASES / "56_marks.csv", input="mark")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("min_age,max_age,fee\n,17,low\n18,,full\n", None),
        ("Age From,Age To,fee\n0,17,low\n18,and over,full\n", "age"),
        ("ageMin,ageMax,fee\n0,17,low\n18,∞,full\n", None),
        ("age >=,age <,fee\n0,18,low\n18,-,full\n", None),
        ("From (years),To < ,fee\n0,18,low\n18,,full\n", "age"),
        ("At least,But less than,fee\n0,18,low\n18,,full\n", "age"),
        ("Over,But not over,fee\n0,17,low\n17,,full\n", "age"),
        ("fee,Min,Max\nlow,0,17\nfull,18,120\n", "age"),
        ("Conditions,R1,R2\nmin age,0,18\nmax age,17,99\nfee,low,full\n", None),
    ],
)
def test_bands_go_by_many_names(loaded, text, name):
    rules = loaded(text, input=name)
    assert [answer(rules, age=age) for age in (3, 17, 18, 70)] == ["low", "low", "full", "full"]
    assert lt.check(rules).ok


def test_bands_that_share_an_end_give_it_no_answer(loaded):
    rules = loaded("From,To,rate\n0,100,a\n100,200,b\n", input="pay")
    assert [answer(rules, pay=pay) for pay in (99.5, 100, 100.5)] == ["a", None, "b"]


def test_columns_that_only_sound_like_bands_are_inputs(loaded):
    assert (
        answer(loaded("From,To,way\nOslo,Rome,air\nOslo,Bergen,rail\n"), From="Oslo", To="Rome")
        == "air"
    )
    assert list(loaded("min_temp,max_temp,y\n<0,>30,a\n>=0,-,b\n").schema) == [
        "min_temp",
        "max_temp",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ((CASES / "56_drools.csv").read_text(), "a Drools sheet"),
        ("RuleTable Fees\nCONDITION,ACTION\nage > $1,fee($1);\n5,3\n", "a Drools sheet"),
        ("Rules String fee(Integer age)\nC1,RET1\nage < a,r\n18,low\n", "an OpenL Tablets sheet"),
        ("SimpleRules Double fee (String tier),\nTier,Fee\ngold,1\n", "an OpenL Tablets sheet"),
        ("kg,UK,EU,World\n<=1,3,5,9\n>1,4,7,15\n", "price grid"),
        (",<=1,(1..5],>5\neu,3,5,9\nus,4,7,15\n", "price grid"),
        ("zone,1,2,3\neu,3,5,9\nus,4,7,15\n", "price grid"),
        ("Odds\\Harm,minor,major\nrare,low,mid\noften,mid,high\n", "grid"),
        ("min_x,max_x,grade,points\n0,49,fail,0\n50,99,pass,1\n", "grade is determined"),
        ("|Conditions|R1|R2|\n|-|-|-|\n|paid|T|F|\n\n|Actions|||\n|ship|X||", "stand apart"),
        ("TC3,TC2,TC1,Condition\nN,Y,Y,paid\na,b,c,action\n", "no first column names"),
        ("min_x,max_x,y\nabout 0,4,a\n5,9,b\n", "`about 0` is text"),
        ("kg,UK,EU\n1,3,4\n2,4,6\n5,5,8\n", "price grid"),
        ("What,good,slow,lost\npaid,Y,Y,N\nstock,Y,N,N\nship,Y,N,N\n", "in rows or in columns"),
        (",00,01,11,10\n0,1,0,0,1\n1,0,1,1,0\n", "Karnaugh map"),
        ("grade,min_mark,max_mark\nA,50,99\nB,0,49\n", "may give bands or be the outputs"),
        ("zone,eu,us,uk\npaid,Y,Y,N\nresult,a,b,c\n", "may name the rules"),
        (",R1,R2,R3\npaid,Y,Y,N\nstock,Y,N,I\ndo,a,b,c\n", "`I` means any value"),
        ("sel,out\n000,a\n1XX,b\n", "a bit pattern"),
        ("a,b,y\nY,Y\n", "line 2 has 2 cells"),
        ("a,y\ngold, tin,low\nlead,high\n", "line 2 has 3 cells"),
    ],
)
def test_what_is_not_read_is_refused_by_name(loaded, text, cause):
    with pytest.raises(ModelError, match=cause):
        loaded(text, ".md" if text.startswith("|") else ".csv")


def test_a_truth_table_is_a_boolean_function(loaded):
    text = (CASES / "57_truth.md").read_text()
    for rules in (loaded(text, ".md"), loaded(text.replace("0", "F").replace("1", "T"), ".md")):
        assert lt.equivalent(rules, lt.parse_rules("A or B and C"))
        assert lt.to_formula(rules, notation="algebra") == "A + BC"
        assert answer(rules, A=0, B=1, C=1) is True


def test_dont_cares_shorten_the_formula_and_are_no_gap():
    rules = lt.load(CASES / "57_dont_care.csv")
    assert lt.to_formula(rules) == "not R"
    assert lt.check(rules).ok
    assert answer(rules, P=0, Q=1, R=0) is None


def test_a_column_that_others_determine_is_offered_as_an_output(cli, loaded):
    path = CASES / "57_two_outputs.md"
    assert "--outputs Diff,Borrow" in cli("check", path).err
    assert lt.equivalent(lt.load(path, target="Diff"), lt.parse_rules("A xor B"))
    encoder = "D2,D1,D0,A1,A0,V\n0,0,0,X,X,0\n0,0,1,0,0,1\n0,1,X,0,1,1\n1,X,X,1,0,1\n"
    with pytest.raises(ModelError, match="A1 is determined"):
        loaded(encoder)
    assert lt.to_formula(loaded(encoder, target="A1")) == "D2"


@pytest.mark.parametrize("seed", range(8))
def test_random_truth_tables_give_their_own_rows(loaded, seed):
    rng = random.Random(seed)
    rows = [[*bits, rng.choice("0011x-")] for bits in itertools.product("01", repeat=3)]
    rng.shuffle(rows)
    lines = [["A", "B", "C", "F"], *rows]
    rules = loaded("\n".join(map(",".join, zip(*lines, strict=True) if seed % 2 else lines)))
    for *bits, value in rows:
        row = dict(zip("ABC", map(int, bits), strict=True))
        assert answer(rules, **row) == {"0": False, "1": True}.get(value)


@pytest.mark.parametrize(
    "text",
    [
        "m,A,B,F\n0,0,0,0\n1,0,1,1\n2,1,0,1\n3,1,1,1\n",
        "Digit,A,B,F\n0,0,0,0\n1,0,1,1\n2,1,0,1\n3,1,1,1\n",
        "A,B,Minterm,F\n0,0,A'B',0\n0,1,A'B,1\n1,0,AB',1\n1,1,AB,1\n",
        "|$A$|$B$|$F$|\n|-|-|-|\n|$F$|$F$|$F$|\n|$F$|$T$|$T$|\n|$T$|-|$T$|\n",
    ],
)
def test_a_truth_table_may_have_minterms_and_latex(loaded, text):
    rules = loaded(text, ".md" if text.startswith("|") else ".csv")
    assert lt.equivalent(rules, lt.parse_rules("A or B"))


def test_bit_strings_are_codes():
    assert answer(lt.load(CASES / "57_bits.md"), sel="10") == "c"


def test_an_open_document_sheet_loads_as_a_workbook_does(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>"
        for line in ORDERS.splitlines()
    )
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="Orders">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert answer(lt.load(tmp_path / "t.ods"), paid="Y", stock="N") == "wait"


@pytest.mark.slow
def test_a_table_past_the_limit_is_refused(loaded):
    with pytest.raises(LimitError, match="10,000 columns"):
        loaded("|" + "c|" * 10_001 + "\n|" + "-|" * 10_001, ".md")
