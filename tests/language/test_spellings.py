"""What people type, from SQL, code, logic courses and LaTeX, against its plain spelling."""

import csv
import random
from itertools import product

import pytest

import logictree as lt
from tests.support.brute_force import all_rows, outcome_of
from tests.support.paths import case

with case(55).open(encoding="utf-8") as stream:
    GIVEN = [tuple(row) for row in csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)][1:]

KIN = [
    ("x not in ('a', 'b') and n in (1, 5)", "x not in {a, b} and n in {1, 5}"),
    ("x NOT BETWEEN 1 AND 5 AND y", "(x < 1 or x > 5) and y"),
    ("d between '2024-01-01' and DATE '2024-12-31'", "2024-01-01 <= d <= 2024-12-31"),
    ("name = 'O''Brien' or 'admin' == role", 'name = "O\'Brien" or role = admin'),
    (
        "x IS NULL or y is not None or z != null",
        "x is missing or not (y is missing and z is missing)",
    ),
    ("x in {a, missing}", "x = a or x is missing"),
    ("flag is true and sky is not sunny", "flag and sky != sunny"),
    ("x !== 3 && y === 1_000 || z =< 2.5%", "x != 3 and y = 1000 or z <= 0.025"),
    (
        "attribute r: float read with percent points; r > 45%",
        "attribute r: number read with percent points\nr > 45",
    ),
    ("x ∈ [0, 1) ∧ y ∉ {2}", "0 <= x < 1 and y != 2"),
    ("s like 'a%' or s not like '%b%'", 's starts with "a" or not s contains "b"'),
    ('s.endsWith("a") and "b" not in s', 's ends with "a" and s does not contain "b"'),
    ("P v ~P", "P or not P"),
    ("P V Q ^ R", "P or Q and R"),
    ("p ^ q", "p xor q"),
    ("-p v -(q & r)", "not p or not (q and r)"),
    ("{p • q} ⊃ r", "p and q implies r"),
    ("p · q -> r", "p and q implies r"),
    ("(p ↑ q) ==> (p ↓ r)", "(p nand q) implies (p nor r)"),
    ("p & 1 | q & 0", "p or q and false"),
    ("p if and only if q only if r", "p iff (q implies r)"),
    ("(p -> q) == (r or q)", "(p implies q) iff (r or q)"),
    ("(p or q)' or r'", "not (p or q) or not r"),
    ("AB'", "A and not B"),
    ("(AB)' + C", "not (A and B) or C"),
    ("A·B", "A and B"),
    ("A.B + C", "A and B or C"),
    ("a + bc", "a or b and c"),
    ("F = A + B", "A or B"),
    ("A + AB = B", "A or A and B iff B"),
    ("A'B + C -> D", "not A and B or C implies D"),
    ("F = A and B", "A and B"),
    ("f(p, q) = p -> q", "p implies q"),
    ("Sum = A ⊕ B ⊕ Cin", "A xor B xor Cin"),
    ("F(A,B,C) = ΠM(0, 1, 2, 3, 6)", "A and (not B or C)"),
    (r"$$F = \overline{AB} \cdot C_{in}$$", "not (A and B) and Cin"),
    (r"\(\neg \text{rain} \equiv \mathit{dry\_grass}\)", "not rain iff dry_grass"),
    ("if x > 5:\n  return 'a'\nelif y:\n  return 'b'\nelse:\n  return 'c'", GIVEN[3][1]),
    ('if (x > 5) { return "a"; } else if (y) { return "b"; } else { return "c"; }', GIVEN[3][1]),
    ("x > 5 ? 'a' : y ? 'b' : 'c'", GIVEN[3][1]),
    ("'a' if x > 5 else 'b' if y else 'c'  # Python", GIVEN[3][1]),
    ("WHERE (P & Q)vR;", "P and Q or R"),
    ("CASE WHEN x > 5 THEN 'a' WHEN y THEN 'b' ELSE 'c' END", GIVEN[3][1]),
    ("if x > 5, then a elseif y then b otherwise c end if", GIVEN[3][1]),
    ("if x > 5:\n  return 'a'\nif y:\n  return 'b'\nreturn 'c'", GIVEN[3][1]),
    ('if (x > 5) return "a"; else if (y) return "b"; return "c";', GIVEN[3][1]),
    (
        "if x > 5: return a\nif y:\n if z: return b\n return b\nreturn c",
        "if x > 5 then a elif y then b else c",
    ),
    ('ifelse(x > 5, "a", ifelse(y, "b", "c"))', GIVEN[3][1]),
    ("=IF(NOT(x > 5), IF(y, b, c), a)", GIVEN[3][1]),
    ('AND(A1 > 5, OR(B1 = "x", ISBLANK(B1)))', "A1 > 5 and (B1 = x or B1 is missing)"),
    ("Implies(Xor(p, q), r) and(s)", "(p xor q implies r) and s"),
    ('x %in% c("a", "b") & !is.na(y)', "x in {a, b} and y is not missing"),
    ('"Order Status" = \'Paid\' AND 5 < "Qty"', "`Order Status` = Paid and Qty > 5"),
    ('"n" BETWEEN 1 AND 3 OR "n" IS NULL', "1 <= n <= 3 or n is missing"),
    ("s ILIKE '%b%'", 's contains "b"'),
    ("Pv~Q", "P or not Q"),
    ("Pv(Q . R)", "P or Q and R"),
    ("n is at least 2 and n less than or equal to 4", "2 <= n <= 4"),
    ("kg / m^2 > 30 or kg / m ** 2 < 18", "kg / (m * m) > 30 or kg / (m * m) < 18"),
    ("-(x + 1)² > -4", "-((x + 1) * (x + 1)) > -4"),
    (r"1 / \frac{a + 1}{b} > 2", "1 / ((a + 1) / b) > 2"),
    (
        "attribute b: text; x = null and a = b and p or x = null and a = b and q",
        "attribute b: text; x is missing and a = `b` and (p or q)",
    ),
    ("not x = 1 and y = 2 and z", "x!=1 && y=2 && z"),
    ("p or x between 1 and 2 and y = 2 and z", "p || 1<=x<=2 && y=2 && z"),
    ("x > $50,000 or x < £9.50 or y is blank", "x > 50000 or x < 9.5 or y is missing"),
    ("If x > 5 then a\nOtherwise, b", "if x > 5 then a else b"),
    ("let N = 3\n1 < x <= 2 and y > N and z", "x>1 && x<=2 && y>3 && z"),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("typed", "means"), GIVEN + KIN, ids=lambda text: ascii(text[:30]))
def test_typed_text_decides_as_its_plain_spelling(typed, means):
    rules, plain = lt.parse_rules(typed), lt.parse_rules(means)
    assert {*plain.schema} <= {*rules.schema}
    assert lt.equivalent(rules, plain)
    assert str(lt.parse_rules(str(rules))) == str(rules)


@pytest.mark.parametrize(
    ("doubtful", "spellings", "settled"),
    [
        (case(31).with_suffix(".rules").read_text(), '"approver_id" .* `approver_id`', None),
        ("a != b", '"b" .* `b`', "a != `b`"),
        ("x1 = x2", "`x2`", 'x1 = "x2"'),
        ("owner = user and user = bob", "`user`", 'owner = "user" and user = bob'),
        ("email != None", "email is not missing", 'email != "None"'),
        ("region = NA", "region is missing", "attribute region: {EU, NA}\nregion = NA"),
        ("tank is empty", "tank is missing", 'tank is "empty"'),
        ("~(PvQ)", "P v Q, or `PvQ`", "~(P v Q)"),
        ("p and T", "true .* `T`", "p and `T`"),
        ("x ^ 2 < y", "power, or xor", "x^2 < y"),
        ("S = A ⊕ B\nC = AB", "one equation", "S = A ⊕ B  # C = AB"),
        ("F = AB + AB' = A", "one equation", "F = AB + AB' <=> A"),
        ("length(x) = 0", "no function length", "f(x) = 0"),
        ("F = A + B\nC + D", "second formula or a factor", "(A + B)\n(C + D)\n+ E"),
        ("A = A + AB", "both sides", "A <=> A + AB"),
        ("E or F", "false .* `F`", "E or `F`"),
        ("F = A", r"F\(A, ...\) =", "F(A) = A"),
        ("(pvq) ^ r", "p v q, or `pvq`", "(p v q) ^ r"),
        ("A2 = B2", "`B2`", "A2 = `B2`"),
        ("color = red or blue", "color in {red, blue} .* `blue`", "color = red or `blue`"),
        ("if pet = cat or dog then a elif pet in {dog} then b", "pet in {cat, dog}", None),
        ("fruit = (apple or fig)", "fruit in {apple, fig} .* `apple`", "fruit = (`apple` or fig)"),
        ("fruit != (apple || fig)", "fruit not in {apple, fig}", "p != (q || r)"),
        ("land = US || CA", "land in {US, CA}", "land in {US, CA}"),
        ("if pet = cat or dog then a elif pet = dog then b", "`dog`", None),
        ("CASE WHEN a THEN 'x' ELSE NULL END", '"NULL" .* leave out', "CASE WHEN a THEN 'x' END"),
        ("if a: return 1\nelse: return None", '"None"', "if a then Some else None"),
        (
            "attribute age: int; attribute income: int; age > 5 and salary > 3",
            "income is declared but never used",
            "attribute age: int; attribute income: int; age > 5 and salary > income",
        ),
        ("p ^ q -> r", "'and' or 'xor'", "p xor q -> r"),
        ("A·B or C", "A and B, or `A·B`", "`A·B` or C"),
        ("f = a and b", r"f\(a, ...\) =", "f(a, b) = a and b"),
        ("let low_bp = x < 5\nlow_pb", "Did you mean low_bp", "let low_bp = x < 5\nlow_bp"),
        ("age > 18 and Age < 65", "two attributes", "age > 18 and `Age` < 65"),
        ("tier = gold or tier = Gold", "two values of tier", 'tier in {gold, "Gold"}'),
        ("if a then Yes else yes", "two outcomes", 'if a then Yes else "yes"'),
        ("capital-gain > 5", "`capital-gain` .* capital - gain", "capital - gain > 5"),
        ("work = Self-emp", '"Self-emp"', 'work = "Self-emp"'),
        ("x = n/a", '"n/a"', "x = n / a"),
        ("age in [18, 65]", "in {18, 65} .* between 18 and 65", "age in [18, 19]"),
        ("F = Σm(1, 3)", "how many variables", "F(A, B) = Σm(1, 3)"),
        ("A\u0305B\u0305 + C", r"\(AB\)' or A'B'", "A\u0305 B\u0305 + C"),
        (case(41).read_text(), "Add 'or missing'", None),
    ],
    ids=lambda text: ascii(str(text)[:20]),
)
@pytest.mark.filterwarnings("error")
def test_text_with_two_meanings_stops_and_shows_both(doubtful, spellings, settled):
    with pytest.raises(lt.LogicTreeError, match=spellings):
        lt.parse_rules(doubtful)
    assert settled is None or lt.parse_rules(settled).rules


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("AB", ["AB"]),
        ("where in {here}", ["where"]),
        ("D + E + F", ["D", "E", "F"]),
        ("hue = red or member", ["hue", "member"]),
        ("Grade = A", ["Grade"]),
        ("X = A & Y = B", ["X", "Y"]),
        ("Patrons = None or Type = Thai", ["Patrons", "Type"]),
        ("X = PRICE + TAX", ["X", "PRICE", "TAX"]),
        ("A = B + 10", ["A", "B"]),
        ("col·lecció or v", ["col·lecció", "v"]),
        ("attribute age: number\nage > 5 and adult", ["age", "adult"]),
        ("let AGE = 18\nage >= AGE", ["age"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_plain_names_stay_names(text, names):
    assert [each.name for each in lt.parse_rules(text).schema.columns] == names


@pytest.mark.parametrize(
    "text",
    [
        "age over 5",
        "x mod 2 = 0",
        "p unless q",
        "∀x",
        "p ⊢ q",
        "x⁴ > 1",
        "a and and b",
        "f(x)",
    ],
)
def test_no_hint_puts_backticks_on_what_is_no_name(text):
    with pytest.raises(lt.LogicTreeError) as raised:
        lt.parse_rules(text)
    assert "`" not in str(raised.value)


def test_minterms_maxterms_and_dont_cares_number_the_rows_from_the_first_variable():
    chance = random.Random(0)
    for sign in ["Σm", "ΠM", r"\sum m", "∏"] * 3:
        listed, free = (sorted(chance.sample(range(start, 16, 2), 3)) for start in (0, 1))
        rules = lt.parse_rules(f"F(D, A, C, B) = {sign}{tuple(listed)} + d{tuple(free)}")
        is_sum = "m" in sign
        expected = ["-" if row in free else (row in listed) == is_sum for row in range(16)]
        for model in (rules, lt.parse_rules(str(rules))):
            assert [row["F"] for row in lt.truth_table(model)] == expected


def test_dont_cares_shorten_a_formula():
    rules = lt.parse_rules("F(A, B, C) = Σm(1, 3) + d(5, 7)")
    assert lt.to_formula(rules, notation="algebra") == "C"


def test_a_formula_marks_the_letters_that_could_be_constants():
    assert lt.to_formula(lt.parse_rules("Y = EF + T'")) == "(E and `F`) or not `T`"


def test_a_claim_may_be_in_algebra():
    rules = lt.parse_rules("F = AB + C'C")
    assert lt.verify(rules, "AB -> F")
    assert lt.verify(rules, "(AB)' + C").counterexample == {"A": True, "B": True, "C": False}


AWKWARD = r"""
attribute T: boolean
attribute p: boolean
attribute P: boolean
attribute `Fri/Sat {x}`: {"007", "a\\b_%", "and", null, "x", "1e-07", ...} or missing
attribute x: number or missing
attribute d: date
attribute e: date
attribute s: {...}
attribute t: {...}
let ratio = abs(x - 2) / 3
"""


@pytest.mark.parametrize("notation", ["plain", "symbols", "latex"])
@pytest.mark.parametrize(
    "formula",
    [
        "T and not p or P",
        '`Fri/Sat {x}` in {"007", "a\\\\b_%", "and"} or x < -1e-07',
        "`Fri/Sat {x}` = null and d > 2024-01-01 or x is missing",
        's ends with "¬ and" or not s contains "2" or s != `t`',
        "ratio > 0.5 and min(x, 1) * 2 < x",
    ],
)
def test_our_own_notations_parse_back(formula, notation):
    rules = lt.parse_rules(AWKWARD + formula)
    text = lt.to_formula(rules, notation=notation)
    back = lt.parse_rules(text)
    declarations = "\n".join(f"attribute {each}" for each in rules.schema.columns)
    lets = [f"let {each}" for each in back.schema.computed if not each.is_unnamed]
    again = lt.parse_rules("\n".join([declarations, *lets, back.rules[0].words]))
    assert lt.equivalent(again, rules), text


@pytest.mark.parametrize("names", [("A", "b", "c"), ("A", "Cin", "x1"), ("o", "r", "v")])
def test_our_own_algebra_parses_back(names):
    for signs in product(["", "not "], repeat=3):
        first, second, third = (sign + name for sign, name in zip(signs, names, strict=True))
        rules = lt.parse_rules(f"{first} and {second} and {third} or not ({first} or {third})")
        for form in ("dnf", "cnf"):
            back = lt.parse_rules(lt.to_formula(rules, form=form, notation="algebra"))
            assert all(outcome_of(back, r) == outcome_of(rules, r) for r in all_rows(rules.schema))


@pytest.mark.parametrize(
    "band",
    [
        "t between 22:00 and 06:00",
        "t between '22:00' and '06:00'",
        "t in [22:00, 06:00)",
        "p and 22:00 <= t < 06:00",
        "06:00 > t >= 22:00",
    ],
)
def test_between_two_times_does_not_pass_midnight_in_silence(band):
    with pytest.raises(lt.LogicTreeError, match=r"passes midnight"):
        lt.parse(f"if {band} then night else day")
    with pytest.raises(lt.LogicTreeError, match=r"passes midnight"):
        lt.verify(lt.parse("p and t < 12:00"), f"not ({band})")


def test_an_ordered_category_of_times_may_pass_midnight():
    head = 'attribute t: {"18:00" < "22:00" < "06:00"}\n'
    assert lt.equivalent(
        lt.parse(f'{head}t between "22:00" and "06:00"'), lt.parse(f'{head}t != "18:00"')
    )
