"""Declarations, tiers, inference, and files as editors and word processors save them."""

import unicodedata
from datetime import date

import pytest
from lark import Lark

import logictree as lt
from logictree.language.grammar import grammar_text
from logictree.language.parser import parse_claim
from logictree.model.values import RESERVED_WORDS
from tests.support.paths import TRUE_DECISION

RULES = """\
# Who waits for a table
attribute Patrons: {Full, None, Some} default Full
attribute région: {"Île de France", Rhône, ...}
attribute `Fri/Sat`: {No, Yes}
attribute bill: number from -5 or missing
attribute guests: integer from 1 to 20 default 2
attribute booked: date
attribute member: boolean
target WillWait: {No, Yes}

if Patrons = Some then Yes  # at once
if Patrons ≠ Some and région in {"Île de France", Rhône} and 2 < guests <= 6 then Yes
else if member and (bill <= 40.5 or bill is missing)
    and booked >= 2024-03-01 then Yes
if `Fri/Sat` = Yes then Yes
else No # otherwise leave
"""


def test_every_part_of_a_rules_file():
    rules = lt.parse_rules(RULES)
    assert rules.schema.attributes == (
        lt.Attribute("Patrons", "category", ("Full", "None", "Some"), default="Full"),
        lt.Attribute("région", "category", ("Île de France", "Rhône"), open=True),
        lt.Attribute("Fri/Sat", "category", ("No", "Yes")),
        lt.Attribute("bill", "number", low=-5, nullable=True),
        lt.Attribute("guests", "integer", low=1, high=20, default=2),
        lt.Attribute("booked", "date"),
        lt.Attribute("member", "boolean"),
    )
    assert [(rule.tier, rule.line, rule.comment) for rule in rules.rules] == [
        (0, 11, "at once"),
        (0, 12, ""),
        (1, 13, ""),
        (1, 15, ""),
    ]
    assert (rules.otherwise, rules.otherwise_line) == ("No", 16)
    assert rules.otherwise_comment == "otherwise leave"
    assert date(2024, 3, 1) in rules.rules[2].conditions[2]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda text: "\ufeff" + text, id="byte-order mark"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="CR"),
        pytest.param(lambda text: text.replace("\n", " \t\n"), id="trailing spaces"),
        pytest.param(lambda text: text.rstrip(), id="no last line end"),
        pytest.param(lambda text: text.replace(" and ", "\tand\t").replace(": ", ":\t"), id="tabs"),
        pytest.param(lambda text: text.replace(" ", "\u00a0"), id="non-breaking spaces"),
        pytest.param(lambda text: text.replace("{", "\u200b{"), id="zero-width spaces"),
        pytest.param(lambda text: text.replace('"Î', "“Î").replace('e"', "e”"), id="curly quotes"),
        pytest.param(lambda text: text.replace('"Î', "„Î").replace('e"', "e“"), id="German quotes"),
        pytest.param(lambda text: text.replace("...", "…").replace("-5", "−5"), id="typeset signs"),
        pytest.param(lambda text: unicodedata.normalize("NFD", text), id="decomposed accents"),
        pytest.param(
            lambda text: text.replace("\nif ", "\nIF ").replace("from", "From"), id="case"
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:A non-breaking space")
def test_a_file_as_users_save_it(change, tmp_path):
    path = tmp_path / "wait.rules"
    path.write_bytes(change(RULES).encode())
    clean = lt.parse_rules(RULES)
    for rules in (lt.load(path), lt.parse_rules(change(RULES))):
        assert str(rules) == str(clean)
        assert [rule.line for rule in rules.rules] == [rule.line for rule in clean.rules]


@pytest.mark.parametrize(
    ("text", "declaration"),
    [
        ("x", "x: boolean"),
        ("x or x = false", "x: boolean"),
        ("x in {1, 2}", "x: number"),
        ("2024-01-01 <= x", "x: date"),
        ('x = b or x in {a, "7"}', 'x: {"7", a, b, ...}'),
        ("x > 1 or x is not missing", "x: number or missing"),
        ("x is missing", "x: {...} or missing"),
    ],
)
def test_an_undeclared_attribute_takes_its_kind_from_its_use(text, declaration):
    attribute = lt.parse_rules(text).schema["x"]
    assert (str(attribute), attribute.declared) == (declaration, False)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("a", "outcome: boolean"),
        ("outcome and Outcome_", "outcome__: boolean"),
        ("if a then true", "outcome: boolean"),
        ("if a then 2 else 10", "outcome: {2, 10}"),
        ("if a then 2 else 0.5", "outcome: number"),
        ('if a then 1 if b then true else "1"', 'outcome: {true, 1, "1"}'),
        ("else pass", "outcome: {pass}"),
        ("target ok: boolean\na", "ok: boolean"),
    ],
)
def test_the_target(text, target):
    assert str(lt.parse_rules(text).schema.target) == target


def test_a_declaration_ends_at_a_line_end_outside_braces():
    rules = lt.parse_rules(
        "attribute to: {\n a, # 1st\n b,\n} default a\nattribute date: number\nfrom > 1 or default"
    )
    assert [str(each) for each in rules.schema.attributes] == [
        "to: {a, b} default a",
        "date: number",
        "from: number",
        "default: boolean",
    ]


@pytest.mark.parametrize("name", ["x2", "weight", "min_age", "size"])
def test_a_new_name_beside_declared_ones_is_not_taken_for_a_slip(name):
    declared = "".join(f"attribute {each}: number\n" for each in ["x1", "height", "max_age", "sex"])
    assert name in lt.parse_rules(f"{declared}{name} > 1").schema


def test_missing_on_an_attribute_that_lacks_it_is_false_with_a_note():
    with pytest.warns(lt.LogicTreeWarning, match="x is never missing"):
        rules = lt.parse_rules("attribute x: number\nx is missing")
    assert rules.rules[0].formula.is_empty


def test_a_non_breaking_space_inside_quotes_gets_a_note_unless_it_is_escaped():
    with pytest.warns(lt.LogicTreeWarning, match='non-breaking space in "10 km"') as notes:
        rules = lt.parse_rules('x in {"10\u00a0km", "20\u00a0km", "30\\u00a0km"}')
    assert (rules.schema["x"].values, len(notes)) == (("10 km", "20 km", "30\u00a0km"), 1)


def test_a_claim_may_name_the_target_and_nothing_unknown():
    schema = lt.load(TRUE_DECISION).schema
    claim = "Patrons = None implies WillWait = No"
    assert str(parse_claim(claim, schema)) == claim
    for text, message in [
        ("Willwait = No", "no attribute Willwait. Did you mean WillWait?"),
        ("FriSat = No", "Did you mean `Fri/Sat`?"),
        ("WillWait = no", "Did you mean No?"),
        ("", "Expected a condition"),
        ("if Bar = No then Yes", "a implies b"),
    ]:
        with pytest.raises(lt.LogicTreeError) as raised:
            parse_claim(text, schema)
        assert message in str(raised.value)


@pytest.mark.parametrize("word", sorted(RESERVED_WORDS))
def test_the_grammar_reserves_the_words_that_printing_quotes(word):
    with pytest.raises(lt.LogicTreeError):
        lt.parse_rules(f"attribute {word.title()}: number\ntrue")
    assert list(lt.parse_rules(f"{word}s and _{word} and {word}é and `{word}`").schema)[-1] == word


def test_the_grammar_stands_alone():
    parser = Lark(grammar_text("rules"), parser="lalr", start="rule_file")
    assert len(list(parser.parse(RULES).find_data("rule"))) == 4


def test_the_positive_class_is_written_and_read():
    rules = lt.parse_rules(
        "target s: {default, paid} positive default\nif a then default else paid"
    )
    assert lt.parse_rules(str(rules)).schema.positive == "default"


def test_rules_and_rule_sets_check_their_arguments():
    rules, other = lt.parse_rules("if x > 1 then a else b"), lt.parse_rules("x")
    formula, schema = rules.rules[0].formula, rules.schema
    for build, message in [
        (lambda: lt.Rule("x > 1", "a"), "parse_rules"),
        (lambda: lt.Rule(formula, None), "An outcome"),
        (lambda: lt.Rule(formula, "a", -1), "A tier"),
        (lambda: lt.RuleSet(schema, "if x then a"), "a list of Rules"),
        (lambda: lt.RuleSet(schema, [lt.Rule(formula, "c")]), "not an outcome"),
        (lambda: lt.RuleSet(schema, [], "c"), "not an outcome"),
        (lambda: lt.RuleSet(schema, [lt.Rule(formula, "a", 1), lt.Rule(formula, "b")]), "order"),
        (lambda: lt.RuleSet(schema, [lt.Rule(other.rules[0].formula, "a")]), "x: boolean"),
    ]:
        with pytest.raises(lt.LogicTreeError, match=message):
            build()
