"""Tables as UCI, Weka, Orange, R and accounts save them, and advice that works when followed."""

import gzip
import random
import re
import warnings
from datetime import date

import pytest

import logictree as lt
from logictree.api.reading import read_examples
from tests.support.paths import ROOT
from tests.tables.helpers import cells, csv_text, noted

CASES = ROOT / "tests" / "cases"


def columns(examples):
    return {each.name: cells(each) for each in (*examples.inputs.values(), examples.target)}


def test_nearly_unique_text_is_left_out():
    with noted("booking has 299 different values in 300"):
        tree = lt.learn(CASES / "21_nearly_unique_text.csv")
    assert str(tree.edges[0, 1]["condition"]) == "age <= 50.5"
    assert (
        "booking"
        in read_examples(CASES / "21_nearly_unique_text.csv", categorical="booking").inputs
    )


def test_tickets_and_cabins_are_left_out_but_not_towns(saved):
    rng = random.Random(0)
    tickets = [f"{'PC ' * (n % 8 == 0)}{17000 + n}" for n in range(500)]
    rows = [
        [rng.choice(tickets), f"C{rng.randrange(120)}" * (n % 4 == 0), f"t{n % 90}", n % 2]
        for n in range(400)
    ]
    with noted("ticket has", "cabin has"):
        examples = read_examples(saved(csv_text([["ticket", "cabin", "town", "alive"], *rows])))
    assert list(examples.inputs) == ["town"]


def test_a_count_of_the_rows_under_another_name_is_noted():
    with noted("visit counts the rows"):
        read_examples({"visit": list(range(1, 41)), "y": [0, 1] * 20})
    read_examples({"year": list(range(1980, 2020)), "y": [0, 1] * 20})


def test_a_table_with_no_inputs_gives_one_leaf():
    with noted("guest is different", "No column but the target"):
        assert len(lt.learn(CASES / "23_no_inputs.csv")) == 1


def test_bracketed_amounts_are_negative():
    tree = lt.learn(CASES / "26_bracketed_negatives.csv")
    assert (tree.tested, len(tree.leaves)) == (["balance"], 2)
    assert all(0 in tree.nodes[leaf]["counts"] for leaf in tree.leaves)


def test_a_total_of_amounts_is_no_row(saved):
    with pytest.raises(lt.LogicTreeError, match="totals"):
        read_examples(saved("a,b,y\nn,$5.00,p\ns,($2.00),q\nn,$4.00,p\nTotal,$7.00,-\n"))


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "27_no_header.data").read_text(),
        "low,high,go\nlow,high,go\nhigh,low,stop\nlow,high,stop\nhigh,low,go\n",
        "ant,1,0,,7\nbee,0,0,3,2\ncat,1,1,4,7\ndog,0,1,3,2\n",
        "39, Private, 77516, <=50K\n50, Private, 83311, >50K\n38, State, 215646, <=50K\n",
    ],
)
def test_a_file_with_no_header(text, saved):
    path = saved(text, "table.data")
    with pytest.raises(lt.LogicTreeError, match=r"line 1 looks like data.*header=False"):
        read_examples(path)
    examples, lines = read_examples(path, header=False), text.splitlines()
    assert list(columns(examples)) == [f"x{at}" for at in range(lines[0].count(",") + 1)]
    assert examples.rows == len(lines)


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("n road y\n1 dry a\n2 wet b\n", ["spaces"]),
        ("  n  road  y \n  1   dry\ta\n  2   wet\tb\n", ["spaces"]),
        ('"n" "road" "y"\n"p, q" 1 "dry" "a"\n"r, s" 2 "wet" "b"\n', ["spaces", "no name"]),
        ("n road y\n1 1 dry a\n2 2 wet b\n", ["spaces", "no name"]),
        ("n\troad\ty\nfirst\t1\tdry\ta\nnext\t2\twet\tb\n", ["no name"]),
        ('"n","road","y"\n"1",1,"dry","a"\n"2",2,"wet","b"\n', ["no name"]),
    ],
)
def test_spaces_and_the_row_names_of_r(text, notes, saved):
    with noted(*notes):
        read = columns(read_examples(saved(text)))
    assert read == {"n": [1, 2], "road": ["dry", "wet"], "y": ["a", "b"]}


def test_one_column_is_never_learned_from_in_silence(saved):
    with noted("spaces"):
        assert list(columns(read_examples(CASES / "28_spaces.txt"))) == ["wind", "road", "choice"]
    with pytest.raises(lt.LogicTreeError, match="separator"):
        read_examples(saved("town size\nLe Mans small\nRome big\n"))
    path = saved("a:y\n1:p\n2:q\n")
    with noted("only one column.*separator"):
        read_examples(path)
    assert columns(read_examples(path, separator=":")) == {"a": [1, 2], "y": ["p", "q"]}


def test_one_column_to_predict_from_keeps_its_spaces(saved):
    rules = lt.parse_rules('`home town` = "Le Mans"')
    assert lt.predict(rules, saved("home town\nLe Mans\nNew York\n")).tolist() == [True, False]


ARFF = r"""% A comment
@RELATION	'a test'
@ATTRIBUTE	'the wind'	{calm, 'very gusty', gale}  % unused values count
@attribute legs{2,4}
@attribute size integer [0,9]
@attribute day date "dd/MM/yyyy HH:mm"
@attribute since DATE
@attribute 'it\'s' string
@attribute y {Aa,aa}
@DATA
'very gusty' , 4, 2.5, "03/04/2024 00:00", 2024-01-02T00:00:00, '50\% off, now', aa % why
?	2 ? ? ? 007 Aa
{3 '05/04/2024 00:00', 4 ?, 5 7}
"""


def test_arff_reads_as_weka_reads_it(saved):
    commute = read_examples(CASES / "29_commute.arff")
    assert (commute.rows, commute.inputs["wind"].values) == (4, ("calm", "gale", "gusty"))
    path = saved(ARFF, "table.arff")
    assert columns(read_examples(path)) == {
        "the wind": ["very gusty", None, "calm"],
        "legs": [4, 2, 2],
        "size": [2.5, None, 0],
        "day": [date(2024, 4, 3), None, date(2024, 4, 5)],
        "since": [date(2024, 1, 2), None, None],
        "it's": ["50% off, now", "007", "7"],
        "y": ["aa", "Aa", "Aa"],
    }
    tree = lt.learn(path)
    assert tree.schema["the wind"].values == ("calm", "gale", "very gusty")
    assert lt.predict(tree, path).tolist() == ["aa", "Aa", "Aa"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 007 Aa", " 007 AA", "line 12 has a value that its attribute does not declare"),
        (" 007 Aa", " 007", "line 12 does not have one value"),
        (" 007 Aa", " 007 Aa, {5}", "line 12 gives its row a weight"),
        ("2.5", "big", "line 11 has text"),
        ("03/04/2024", "2024-04-03", "line 11 has a date"),
        ("since DATE", "since relational", "line 7 declares no"),
        ("@DATA", "", "not valid ARFF"),
    ],
)
def test_faults_in_arff_are_placed(old, new, message, saved):
    with pytest.raises(lt.LogicTreeError, match=message):
        read_examples(saved(ARFF.replace(old, new), "table.arff"))


def test_oranges_header_gives_kinds_and_roles(saved):
    text = "y\tlegs\tmass\tname\nno yes\td\tc\tstring\nclass\nno\t2\t1.5\tant\nyes\t?\t?\tbee\n"
    with noted("marks name as no input"):
        examples = read_examples(saved(text, "zoo.tab"))
    assert columns(examples) == {"legs": [2, None], "mass": [1.5, None], "y": ["no", "yes"]}
    assert examples.inputs["legs"].kind == "category"
    assert "name" in read_examples(saved(text), categorical="name").inputs
    with noted("marks name as no input"):
        assert columns(read_examples(saved(text.replace("\n", "\n\n")))) == columns(examples)
    letters = "a\ty\nd\td\n\t\np\tq\nq\tp\n"
    assert [read_examples(saved(letters, name)).rows for name in ("a.tab", "a.tsv")] == [2, 3]


@pytest.mark.parametrize(
    "extra", ["Which sky?,Did you go?\n", "Which sky?,Did you go?\nQID1,QID2\n", "string,factor\n"]
)
def test_extra_header_rows_over_text_are_refused_with_advice_that_works(extra, saved):
    path = saved("sky,y\n" + extra + "clear,yes\ngrey,no\n" * 5)
    with pytest.raises(lt.LogicTreeError, match="second header") as raised:
        read_examples(path)
    lines = list(map(int, re.search(r"skip_lines=\[?([\d, ]*\d)", str(raised.value))[1].split(",")))
    assert read_examples(path, skip_lines=lines).rows == 10
    with warnings.catch_warnings(action="ignore"):
        assert read_examples(path, keep_lines=lines).rows == 10 + len(lines)


def test_codes_that_differ_in_case_stay_apart():
    with noted("parent: letter case seems to matter"):
        tree = lt.learn(CASES / "30_case_matters.csv")
    assert (tree.schema["parent"].values, len(tree.leaves)) == (("AA", "Aa", "aa"), 3)


def test_a_dataframes_classes_are_never_merged():
    assert read_examples({"x": [1, 2], "y": ["Yes", "yes"]}).target.values == ("Yes", "yes")


def test_a_categorical_target_is_read_as_it_is_spelt(saved):
    path = saved("x,y\n1,True\n2,true\n3,NA\n4,null\n")
    target = read_examples(path, categorical="y", keep_case=True).target
    assert cells(target) == ["True", "true", "NA", "null"]


@pytest.mark.parametrize("stray", ["accept.", "ａｃｃｅｐｔ", "acept"])
def test_a_stray_spelling_of_a_class_is_noted(stray):
    with noted(f"{stray}.* is a class of its own, beside accept"):
        read_examples({"x": [0] * 22, "y": ["accept", "reject"] * 10 + [stray, "defer"]})


def test_a_class_for_each_row_gets_a_hint_that_works():
    prices = {"x": [1, 2] * 4, "y": [120, 135, 150, 171, 180, 199, 240, 310]}
    with noted("8 classes in 8 rows.*task=.regression"):
        read_examples(prices)
    assert read_examples(prices, task="regression").target.kind == "number"
    with noted("10 rows. If it is not the column to predict"):
        read_examples({"x": [1, 2] * 5, "y": list("abcdefghij")})


def test_a_decision_table_is_noted_but_not_binned_data(saved):
    with noted("looks like a decision table"):
        read_examples(CASES / "39_decision_table.csv")
    read_examples(saved("age,student,y\n<=30,no,p\n31..40,no,q\n>40,yes,q\n"))
    read_examples(CASES / "61_survey.csv")
    answers = "".join(f"{n}.5,{'-<'[n % 2]},{'-a'[n % 2]},p\n" for n in range(30))
    read_examples(saved("weight,q1,q2,y\n" + answers))


def test_two_digit_years_in_arff(saved):
    head = '@relation r\n@attribute born date "dd/MM/yy"\n@attribute y {a}\n@data\n'
    born = read_examples(saved(head + "14/03/60,a\n14/03/29,a\n", "t.arff")).inputs["born"]
    assert [day.year for day in cells(born)] == [1960, 2029]
    with pytest.raises(lt.LogicTreeError, match=r"line 5.*1900s or in the 2000s"):
        read_examples(saved(head + "14/03/45,a\n", "t.arff"))


def test_oranges_weight_column_weighs_the_rows(saved):
    path = saved("sky\ty\tw\nd\td\tc\n\tclass\tweight\nsun\tp\t1\nsun\tp\t1\nsun\tq\t5\n", "t.tab")
    examples = read_examples(path)
    assert (list(examples.inputs), examples.weights.tolist()) == (["sky"], [1, 1, 5])
    assert lt.predict(lt.learn(path), {"sky": "sun"}).tolist() == ["q"]
    assert read_examples(path, ignore="w").weights is None


def test_a_row_number_is_left_out():
    with noted("No is different in every row"):
        assert list(read_examples(CASES / "22_row_number.csv").inputs) == ["height"]


@pytest.mark.parametrize("name", ["broken.csv.gz", "book.xlsx.gz"])
def test_a_packed_file_that_is_no_text_is_refused(name, saved):
    with pytest.raises(lt.LogicTreeError, match=f"Cannot read .*{name}"):
        read_examples(saved(gzip.compress(b"a,y\n1,p\n")[:-9], name))


@pytest.mark.parametrize("name", ["15_spreadsheet_export.csv", "29_commute.arff"])
def test_a_packed_file_reads_as_the_file_does(name, saved):
    packed = saved(gzip.compress((CASES / name).read_bytes()), f"{name}.gz")
    assert columns(read_examples(packed)) == columns(read_examples(CASES / name))
