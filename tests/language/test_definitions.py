import pickle

import pytest

import logictree as lt
from tests.support.paths import ROOT, case

POLICY = """\
# Pneumonia triage
attribute age: integer from 0 to 120  # in years
let LIMIT = 65  # from the guideline
let low_bp = sbp < 90
    or dbp <= 60
# One point each
let curb = count(confusion, urea > 7,
                 low_bp, age >= LIMIT)
let wells = sum(3 if leg_signs, 1.5 if pulse > 100, -2 if other_cause)

# Either score admits
if curb >= 3 or wells > 4 then admit  # s.1
else if age < 18 and 1 <= curb <= 2 then refer
else home
# The end
"""


def same(one, other, **options):
    return lt.equivalent(lt.parse_rules(one, **options), lt.parse_rules(other))


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("let L = 5\nx > L", "x > 5"),
        ("let L = 5\nlet H = 9\nlet M = H\nL < x <= M", "5 < x <= 9"),
        ('let HOME = "UK"\nland in {HOME, "IE"}', 'land in {"UK", "IE"}'),
        ("let START = 2024-03-01\nday >= START", "day >= 2024-03-01"),
        ("let TOP = 9\nattribute n: integer from 0 to TOP\nn > 8", "n = 9"),
        ("let RATE = 1.5\nif a then RATE else 0.0", "if a then 1.5 else 0.0"),
        ("let p = a or b\nlet q = not p\nq = false and c", "(a or b) and c"),
        ("let p = a\n(b or p)", "a or b"),
        ("let p = a\nnot p", "not a"),
        ("let p = a and\n b\np", "a and b"),
        ("let high = x > 5\nif high then high else low", "if x > 5 then high else low"),
        ("count(a, b, c) >= 2", "a and b or a and c or b and c"),
        ("2 > count(a, b)", "not (a and b)"),
        ("count(a, b, c) in {1, 3}", "a xor b xor c"),
        ("let n = count(a, b)\nlet m = n\nm not in {0, 2}", "a xor b"),
        ("count(a, count(b, c) = 2) = 1", "a xor (b and c)"),
        ("sum(0.1 if a, 0.2 if b) > 0.3", "false"),
        ("sum(0.1 if a, 0.2 if b) = 0.3", "a and b"),
        ("let W = -2\nsum(W if a, 1 if b) < 0", "a"),
    ],
)
def test_a_definition_or_a_score_means_its_expansion(written, plain):
    assert same(written, plain)
    assert same(str(lt.parse_rules(written)), plain)


@pytest.mark.parametrize("word", ["let", "count", "sum", "time", "nor", "nand", "xnor", "Let"])
def test_the_newer_words_are_still_names_and_values(word):
    for text in ("{0}", "{0} = 3", "a and {0}", "{0} or x = 1", "{0} in {{1}}", "{0} is missing"):
        assert word in lt.parse_rules(text.format(word)).schema
    rules = lt.parse_rules(f"attribute {word}: {{{word}, b}} default {word}\n({word} = {word})")
    assert lt.predict(rules, {word: [word, "b"]}).tolist() == [True, False]
    assert lt.parse_rules(f"if {word} then {word} else b").rules[0].outcome == word


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("let p = ‸q\nlet q = a\np", "q is used before its let"),
        ("let p = x = ‸L\nlet L = 1\np", "L is used before its let"),
        ("let p = x > ‸L\nlet L = 1\np", "L is used before its let"),
        ("let p = a or ‸p\np", "p is used in its let"),
        ("let L = 1\nlet ‸L = 2\nx > L", "L is defined twice"),
        ("attribute p: boolean\nlet ‸p = a\np", "p is declared too"),
        ("let hi = 1\nattribute b: {lo, ‸hi}\nb = hi", "hi is a constant too"),
        ("sum(1 if a) = ‸high", "compared with a number, not with high"),
        ('let s = count(a)\ns > ‸"2"', 'compared with a number, not with "2"'),
        ("count(a) > ‸count(b)", "compared with a number"),
        ("let s = count(a)\n‸s and b", "needs a comparison, such as s >= 1"),
        ("let p = a\n‸p > 1", "p is a formula"),
        ("sum(‸age if a) > 1", "Points are a number"),
        ("if a then x\n‸let p = a", "own line above the rules"),
        ("a nand b ‸nand c", "Add brackets"),
        ("a nor b ‸or c", "Add brackets"),
        ("age ‸=> 18", "Write >="),
        ("if age ‸=> 18 then a", "Write >="),
    ],
)
def test_a_mistake_gets_a_caret(marked, message):
    before = marked.partition("‸")[0]
    with pytest.raises(lt.LogicTreeError, match=message) as caught:
        lt.parse_rules(marked.replace("‸", ""))
    place = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    assert (caught.value.line, caught.value.column) == place
    assert "backticks" not in str(caught.value)


def test_scores_that_double_at_each_level_are_refused():
    text = "a"
    for _ in range(40):
        text = f"1 <= count({text}, b) <= 1"
    with pytest.raises(lt.LimitError, match="Name its inner scores"):
        lt.parse_rules(text)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("through_json", [False, True])
@pytest.mark.parametrize("text", [POLICY, case(38).read_text(encoding="utf-8"), "not x > 5\n"])
def test_a_file_saved_again_is_the_same_file(text, through_json, tmp_path):
    rules = lt.parse_rules(text)
    if through_json:
        lt.save(rules, tmp_path / "rules.json")
        rules = lt.load(tmp_path / "rules.json")
    lt.save(rules, tmp_path / "again.rules")
    assert (tmp_path / "again.rules").read_text(encoding="utf-8") == text


def test_printing_keeps_names_comparisons_and_comments():
    lines = str(pickle.loads(pickle.dumps(lt.parse_rules(POLICY)))).splitlines()
    assert lines[:2] == POLICY.splitlines()[:2]
    assert (
        lines[-10:]
        == [
            "let LIMIT = 65  # from the guideline",
            "let low_bp = sbp < 90 or dbp <= 60",
            "# One point each",
            "let curb = count(confusion, urea > 7, low_bp, age >= LIMIT)",
            *POLICY.splitlines()[-7:],
        ][-10:]
    )


def test_some_of_the_rules_print_with_the_definitions_that_they_need():
    rules = lt.parse_rules(POLICY)
    text = str(lt.RuleSet(rules.schema, rules.rules[1:], "home"))
    assert "let curb = count(confusion, urea > 7, low_bp, age >= 65)" in text
    assert "wells" not in text
    assert str(lt.parse_rules(text)) == text


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("a && b || !c", "a and b or not c"),
        ("p => q <=> r", "p implies q iff r"),
        ("p ⇒ q ⇔ ⊤ ∨ ⊥", "p implies q iff true or false"),
        ("a nand b", "not (a and b)"),
        ("not a nor b and c", "not (not a or b and c)"),
        ("a XNOR b or c", "not (a xor b) or c"),
        (r"\neg p \land q \lor r \to s", "not p and q or r implies s"),
        (r"\lnot\left(p \oplus q\right) \leftrightarrow \top", "not (p xor q) iff true"),
        (r"x \leq 5 \wedge y \ne 2", "x <= 5 and y != 2"),
        ("x₁ ∧ x₁₂", "x1 and x12"),
        ("gas = CO₂", 'gas = "CO₂"'),
    ],
)
def test_other_signs_mean_the_plain_words(written, plain):
    assert str(lt.parse_rules(written).rules[0].formula) == str(
        lt.parse_rules(plain).rules[0].formula
    )


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("F = A'B + A·C + (B + C)'", "not A and B or A and C or not (B or C)"),
        ("A’B + AB′", "A xor B"),
        ("f(x₁, x₂) = x₁x₂' ⊕ 1", "not (x1 and not x2)"),
        ("ĀB + A B\u0305 + 0", "A xor B"),
        ("(a + b)(a' + c)''", "(a or b) and (not a or c)"),
    ],
)
def test_algebra_means_the_plain_words(written, plain):
    assert same(written, plain, notation="algebra")


def test_algebra_names_the_target_and_orders_the_variables():
    schema = lt.parse_rules("Y = x10 x2 + B A", notation="algebra").schema
    assert (list(schema), schema.target.name) == (["A", "B", "x2", "x10"], "Y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("F(A) = A + B", "B is not an argument of F"),
        ("A + ", "the text ends here"),
    ],
)
def test_a_mistake_in_algebra_is_named(text, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.parse(text, notation="algebra")


@pytest.mark.parametrize("suffix", ["rules", "json"])
def test_files_of_version_2_keep_names_scores_and_wording(suffix, tmp_path):
    saved = ROOT / "tests" / "saved"
    rules = lt.load(saved / f"scores-v2.{suffix}")
    rows = {
        "band": ["low", "mid", "high", "low", "low"],
        "arrived": ["12:00", "12:00", "12:00", "22:00", "06:00"],
        "age": [65, 64, 17, 65, 65],
        "fever": [True, True, True, False, False],
        "chest pain": [True, True, False, False, False],
    }
    assert lt.predict(rules, rows).tolist() == ["now", "later", "soon", "soon", "later"]
    assert lt.verify(rules, "queue = now iff signs = 3")
    lt.save(rules, again := tmp_path / "again.rules")
    assert again.read_text("utf-8") == (saved / "scores-v2.rules").read_text("utf-8")


@pytest.mark.slow
def test_a_long_chain_that_doubles_at_each_step_has_short_rules():
    steps = [f"let f{at + 1} = f{at} and a or f{at} and not a" for at in range(500)]
    rules = lt.parse_rules("\n".join(["let f0 = b", *steps, "f500"]))
    assert lt.to_formula(rules) == "b"
    assert len(lt.to_rules(rules).rules) == 1


def test_the_page_lists_rules_that_have_scores():
    page = lt.to_html(lt.load(ROOT / "tests/saved/scores-v2.rules"))
    assert "if risk > 0.3 then now" in page
