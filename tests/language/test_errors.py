"""Each mistake is shown at its place, in plain words, with the likely fix."""

import re
from pathlib import Path

import pytest

import logictree as lt
from tests.support.paths import case

DECLARED = """\
attribute Patrons: {Full, None, Some}
attribute Type: {Thai, ...}
attribute age: integer
attribute booked: date
target wait: {No, Yes}
"""
# ‸ marks where the caret belongs.
MISTAKES = [
    ("‸", "Expected a formula or rules"),
    ("x >‸", "Expected a value or a name, but the text ends here"),
    ("a and\n  ‸(b or c", "This ( is never closed"),
    ("if (a ‸then b", "A ( before it is still open"),
    ("a and b‸)", "No ( is open"),
    ('x = ‸"abc', "not closed"),
    ('x = "C:‸\\dir"', "write two"),
    ('x = "‸\\U99999999"', "not an escape"),
    ("x = ‸$$", '"$$"'),
    ("x = ‸0-10", '"0-10"'),
    ("x = ‸5more", '"5more"'),
    ("x = ‸007", '"007"'),
    ("x > 1‸,5", "decimal point"),
    ("let limit = 5\nx > ‸limt", "Did you mean limit?"),
    ("let R = {a‸, b}\nx in R", "name the test"),
    ("let Home = north\nregion = ‸Home", 'let Home = "north"'),
    ("attribute region: {north}\nlet Home = north\nregion in {‸Home}", 'let Home = "north"'),
    ("let OK = approve\nif a then ‸OK else no", 'let OK = "approve"'),
    ("let s = count(a, b)\nif c then ‸s else 0", "s is a score"),
    ("let s = count(a, b)\nx = ‸s", "s is a score"),
    ("let f = a or b\nif c then ‸f else false", "goes before 'then'"),
    ("sum(a‸, b) > 1", "A sum adds points"),
    ("sum(3 if a ‸else 1, 2 if b) > 2", "1 if not a"),
    ("count(2 ‸if a, 1 if b) > 1", "For points"),
    ("count(a‸; b) > 1", "commas"),
    ("a xnor b ‸xnor c", "Expected 'or' or the end"),
    ("x > ‸1e999", "too large"),
    ("x > ‸" + "9" * 5000, "too large"),
    ("x = ‸9007199254740993", "more digits than a number holds"),
    ("d > ‸2024-02-30", "not in the calendar"),
    ("d > ‸01/03/2024", "year-month-day"),
    ("‸Fri/Sat = Yes", "`Fri/Sat`"),
    ('‸"Fri/Sat" = Yes', "`Fri/Sat`"),
    ("wait ‸time > 3", "`wait time`"),
    ("city = New ‸York", '"New York"'),
    ("a = 1 ‸order = 2", "Join conditions"),
    ('x > ‸"5"', "no quotes"),
    ("‸1 < 2", "needs a name"),
    ("1 < x ‸> 0", "one way"),
    ("x‸^0.5 > 4", "A power is a whole number"),
    ("x ‸% 2 = 0", "Arithmetic has"),
    ("sqrt‸(x) > 2", "no such function"),
    ("x > 5 ‸-- the limit", "A comment starts with #"),
    ("p ‸<- q", "points to the right"),
    ("age ‸over 5", "Write <"),
    ("x ‸=> 1", "Write >="),
    ("(a and b‸]", "Expected )"),
    ("name = O'‸Brien", "Brien"),
    ("attribute x: ‸[0, 100]\nx = 0", "from 0 to 100"),
    ("attribute x: number read with ‸color red\nx = 0", "not a setting"),
    ("target y: {a, b} positive ‸c\nelse a", "not a class of y"),
    ("if a then p = 1 else ‸q = 2", "one target"),
    ("if a then 0.1 ‸* y else 0", "one value"),
    ("x like ‸'a%b'", "starts with"),
    ("x == 1 or ‸0", "List several values"),
    ("if (a) { if (b) return 1; } ‸return 2;", "fall through"),
    ("a ‸\u200e and b", "U+200E"),
    ("target ‸= 3", "`target`"),
    ("x = ‸in", '"in"'),
    ("‸model.rules", "a file's name"),
    ("x = 1 or x = ‸a", "as a category here, but as a number before"),
    ("a ‸then b", "starts with 'if'"),
    ("else ‸if a then b", "plain 'if'"),
    ("if a = b ‸than c", "Did you mean then?"),
    ("if a then b else c ‸if d then e", "Nothing comes after"),
    ("if a then ‸1.5 else b", '"1.5"'),
    ("if a then b\n‸attribute a: boolean", "Declarations come first"),
    ("atribute ‸x: number", "Did you mean attribute?"),
    ("attribute x: number ‸if x > 1 then a", "new line"),
    ("attribute x: number default 2 ‸or missing", "The order is"),
    ("attribute x: {red, blue} default ‸bleu\ntrue", "Did you mean blue?"),
    ("attribute x: integer from 5 to ‸1\ntrue", "range is empty"),
    ("attribute x: date\nattribute ‸x: date\ntrue", "declared twice"),
    ("target x: boolean\ntarget ‸y: boolean\ntrue", "a target already"),
    ("target ‸y: date\ntrue", "closed set of classes"),
    ('attribute x: {"1", "2"}\nx = ‸1', 'Did you mean "1"?'),
    (DECLARED + "if ‸Patron = Full then Yes", "Did you mean Patrons?"),
    (DECLARED + "if ‸aeg > 3 then Yes", "Did you mean age?"),
    (DECLARED + "if Patrons = ‸full then Yes", "Did you mean Full?"),
    (DECLARED + "if Patrons in {Full, ‸Busy} then Yes", "It lists Full, None, Some."),
    (DECLARED + "if Type = ‸Sushi then Yes", "add it to the declaration"),
    (DECLARED + "if Patrons = Full or ‸Some then Yes", "Did you mean Patrons = Some?"),
    (DECLARED + "if ‸Patrons then Yes", "needs a comparison"),
    (DECLARED + "if Patrons > ‸3 then Yes", "is a category"),
    (DECLARED + "if age = ‸old then Yes", "with a number"),
    (DECLARED + "if booked > ‸5 then Yes", "with a date"),
    (DECLARED + "if age > 3 then ‸yes", "Did you mean Yes?"),
    (DECLARED + "if ‸wait = No then Yes", "is the target"),
    (DECLARED + "‸age > 3", "Write it as a rule"),
]


def error_of(text):
    with pytest.raises(lt.LogicTreeError) as raised:
        lt.parse_rules(text)
    return raised.value


@pytest.mark.parametrize(("marked", "words"), MISTAKES, ids=lambda text: ascii(text[-30:]))
def test_a_mistake(marked, words):
    lines = marked.partition("‸")[0].split("\n")
    error = error_of(marked.replace("‸", ""))
    assert words in str(error)
    assert (error.line, error.column) == (len(lines), len(lines[-1]) + 1)
    assert not re.search(r"[A-Z_]{4,}|Token", str(error).split("\n")[0])


def test_the_whole_message(cli):
    finished = cli("parse", case(20))
    assert (finished.code, finished.out) == (2, "")
    assert finished.err == (
        f"error: {case(20)}, line 1, column 40: Expected a condition or a name, but found '<='.\n"
        "  wind > 12 and (sky in {grey, black} or <= 4)\n"
        "                                         ^\n"
    )


def test_the_caret_allows_for_wide_characters_tabs_and_accents():
    assert str(error_of("歯車\t= e\u0301 and >")).split("\n")[1:] == [
        "  歯車 = e\u0301 and >",
        "               ^",
    ]


def test_a_long_line_is_cut_around_the_mistake():
    _, shown, caret = str(error_of("a and " * 500 + "> " + "and b " * 500)).split("\n")
    assert len(shown) < 140
    assert shown[caret.index("^")] == ">"


def test_control_codes_do_not_reach_the_terminal():
    assert "\x1b" not in str(error_of('x = "\x1b[2J" \x1b[2J'))


def test_a_mistake_after_repeated_tests_has_its_own_place():
    error = error_of("if a and b and c and d then x\nif a and b and c and > then y")
    assert (error.line, error.column) == (2, 22)


@pytest.mark.parametrize("given", [None, b"a and b", Path("a.rules"), 3])
def test_only_text_is_parsed(given):
    with pytest.raises(lt.LogicTreeError, match="Expected rule text"):
        lt.parse(given)


def test_a_name_may_still_be_an_outcome_or_a_listed_value():
    for text in (
        "let high = x > 5\nif high then high else low",
        "target t: {high, low}\nlet high = count(x > 5)\nif high = 1 then high else low",
        'let high = count(x > 5)\nif high = 1 then "high" else low',
    ):
        rules = lt.parse_rules(str(lt.parse_rules(text)))
        assert lt.predict(rules, {"x": [6, 5]}).tolist() == ["high", "low"]
