"""A verdict that could reassure wrongly says so."""

import pickle
import random

import pytest

import logictree as lt
from logictree.model.formula import Compound
from tests.support.auditing import random_model, without_defaults
from tests.support.brute_force import all_rows, holds
from tests.support.paths import CASES, EXAMPLES, case
from tests.support.random_models import random_condition, random_formula, random_schema

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
AGE = "attribute age: integer from 0 to 120\n"
SCORED = """attribute age: integer from 0 to 120 default 38
attribute a: boolean
attribute b: boolean
let ADULT = 18
let minor = age < ADULT
let points = count(a, b)
if minor then no
else if points >= 1 then yes
else no
"""


@pytest.mark.parametrize(
    ("claim", "vacuous"),
    [
        ("savings < 0 implies award = full", True),
        ("age > 70 and age < 60 implies award = full", True),
        ("age > 70 implies (age < 60 implies award = full)", True),
        ("award = refer and age < 18 implies student", True),
        ("not (savings < 0 and award = none)", True),
        ("savings >= 0 or award = full", True),
        ("(savings < 0 implies award = full) and (age > 120 implies award = none)", True),
        ("(savings < 0 implies award = full) and (age < 18 implies award = none)", False),
        ("savings > 16000 implies award = none", False),
        ("not (age < 18 and award = full)", False),
        ("age >= 18 or award = none", False),
        ("award = refer implies age >= 66", False),
        ("not (age < 18 and student and age > 66)", False),
        ("true", False),
    ],
)
def test_vacuous_claims(claim, vacuous):
    verdict = lt.verify(lt.load(case(38)), claim)
    assert verdict.holds
    assert verdict.vacuous is verdict.to_dict()["vacuous"] is vacuous
    assert ("vacuous" in str(verdict)) == vacuous


def test_a_vacuous_part_of_a_claim_is_noted():
    claim = "(savings < 0 implies award = full) and (age < 18 implies award = none)"
    verdict = lt.verify(lt.load(case(38)), claim)
    assert "1 of its 2 parts, given savings: number from 0" in str(verdict)


@pytest.mark.parametrize("seed", range(40))
def test_vacuity_matches_enumeration(seed):
    rng = random.Random(seed)
    schema = without_defaults(random_schema(rng, 2, classes=2))
    model, premise = random_model(rng, schema), random_formula(rng, schema, 2)
    claim = Compound("implies", (premise, random_condition(rng, schema.target)))
    is_met = any(holds(premise, row) for row in all_rows(schema))
    assert lt.verify(model, str(claim)).vacuous == (not is_met)


@pytest.mark.parametrize("read", [lt.parse_rules, lt.parse])
@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("age is missing implies outcome = no", False),
        ("age is missing or minor implies outcome = no", False),
        ("outcome = yes implies age >= 18", False),
        ("age is missing and a implies outcome = yes and not minor", True),
        ("age < ADULT implies outcome = no", True),
    ],
)
def test_a_claim_covers_the_blanks_that_a_default_stands_for(read, claim, holds):
    verdict = lt.verify(read(SCORED), claim)
    assert (verdict.holds, verdict.vacuous) == (holds, False)
    if not holds:
        assert verdict.counterexample["age"] is None
        assert "a blank age is read as its default, 38" in str(verdict)


def test_an_intruder_is_no_admin():
    claim = "role != admin implies access = deny"
    assert lt.verify(lt.learn(case(40), prune="none"), claim).ok
    lenient = lt.learn(case(40), unknown="default", prune="none")
    verdict = lt.verify(lenient, claim)
    assert verdict.counterexample["role"] not in ("admin", "guest")
    assert lt.predict(lenient, [verdict.counterexample]).tolist() == ["allow"]
    named = lt.verify(lenient, 'role = "intruder" implies access = deny')
    assert named.counterexample == {"role": "intruder"}


def test_a_claim_may_name_a_column_whose_values_were_not_kept():
    tree = lt.learn({"note": ["p", "q", "p", "q"], "x": [1, 1, 9, 9], "y": list("aabb")})
    assert lt.verify(tree, 'note = "r" and x > 8 implies y = b').ok
    assert lt.verify(tree, 'note = "r" implies y = b').counterexample["note"] == "r"


@pytest.mark.parametrize("read", [lt.parse_rules, lt.parse])
def test_a_claim_may_compute(read):
    policy = read(case(53).read_text())
    assert lt.verify(policy, "loan > price implies outcome = decline").ok
    assert lt.verify(policy, "debt > income implies outcome = decline").ok
    assert lt.verify(policy, "dti > 1 and debt < income implies outcome = approve").vacuous
    row = lt.verify(policy, "debt >= 0.45 * income implies outcome = decline").counterexample
    assert row["debt"] / row["income"] == pytest.approx(0.45)
    assert lt.predict(policy, [row]).tolist() != ["decline"]
    fees = read("attribute kg: number from 1\nif kg > 10 then 20.0 else 2.5")
    assert lt.verify(fees, "outcome <= 2.5 * kg").ok
    assert lt.verify(fees, "outcome / kg < 2.5").counterexample == {"kg": 1}


def test_what_a_claim_computes_is_missing_on_a_blank_that_the_model_fills():
    rules = lt.parse_rules("attribute a: number default 1\nlet d = a * 2\nd > 1")
    for claim in ("outcome implies a * 2 > 1", "outcome implies d > 1"):
        assert lt.verify(rules, claim).counterexample == {"a": None}


@pytest.mark.parametrize("test", ["start < end", "end > start", "not start >= end"])
def test_a_default_time_is_covered_where_two_times_are_compared(test):
    text = "attribute start: time default {}\nattribute end: time default 09:30\n" + test
    early, late = (lt.parse_rules(text.format(each)) for each in ("09:00", "10:00"))
    assert lt.verify(early, "start is missing and not end <= 09:00 implies outcome").ok
    assert not lt.verify(early, "start is missing implies outcome")
    (region,) = lt.diff(early, late).regions
    assert region.example["start"] is None
    assert [lt.predict(each, [region.example])[0] for each in (early, late)] == [True, False]


def test_a_formula_with_no_claim_must_always_hold():
    assert str(lt.verify(lt.parse("p or not p"))) == "The formula holds on every input: p or not p"
    assert lt.verify(lt.parse_rules("p implies q")).counterexample == {"p": True, "q": False}


def test_a_verdict_says_what_it_leaves_out():
    verdict = lt.verify(lt.load(CASES / "57_dont_care.csv"), "F iff not R")
    assert str(verdict).startswith("The claim holds on every input, apart from the don't-care")
    assert lt.verify(lt.load(CASES / "57_dont_care.csv"), decreasing="R", independent="P,Q")
    timed = lt.verify(lt.load(CASES / "43_timestamp.sql"), "m = jan implies created < 2024-02-01")
    assert "no time of day" in str(timed).splitlines()[0]
    assert "columns of b" in str(lt.verify(lt.load(CASES / "58_dbt.sql"), "len > 9 -> size = big"))


@pytest.mark.parametrize("read", [lt.parse_rules, lt.parse])
def test_claims_use_the_models_names(read, tmp_path):
    lt.save(read(SCORED), tmp_path / "model.json")
    model = lt.load(tmp_path / "model.json")
    assert lt.verify(model, "age >= ADULT and points = 2 implies outcome = yes")
    assert lt.verify(model, "points = 2 implies outcome = yes").counterexample["age"] < 18


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("if age > 650 or age < 18 then a else b", [(2, "no row can meet age > 650")]),
        ("if p or\n age > 65 and q and age < 18 then a else b", [(3, "age > 65 and age < 18")]),
        ("if p or 65 < age < 18 then a else b", [(2, "no row can meet 65 < age < 18")]),
        ("if p and (age > 18 or age < 65) then a else b", [(2, "every row meets age > 18 or")]),
        ("if p and age < 650 then a else b", [(2, "every row meets age < 650")]),
        ("let OLD = 650\nlet old = age > OLD\nif old or p then a else b", [(3, "age > OLD")]),
        ("if p or count(q, r) > 2 then a else b", [(2, "no row can meet count(q, r) > 2")]),
        ("let y = age < 9\nlet o = age > 9\nif p or y and o then a else b", [(4, "y and o")]),
        (
            "if p and age < 650 and q then a\nif r and age < 650 and s then a\nelse b",
            [(2, "age < 650"), (3, "age < 650")],
        ),
        ("target y: {a, b, c}\nif p then a else b", [(None, "no rule gives c")]),
        ("if 0 <= age < 18 or 65 <= age <= 120 then a else b", []),
        ("let unused = age > 5 and (age < 7 or z) and (age < 7 or not z)\nif p then a else b", []),
    ],
)
def test_check_notes_slips_and_stays_ok(text, notes):
    report = lt.check(pickle.loads(pickle.dumps(lt.parse_rules(AGE + text))))
    assert report.ok
    assert [note.line for note in report.notes] == [line for line, _ in notes]
    assert all(words in str(note) for note, (_, words) in zip(report.notes, notes, strict=True))


def test_a_dead_condition_leaves_the_exit_code(cli):
    finished = cli("check", case(32))
    assert finished.code == 0
    assert "Note on line 2: no row can meet age > 650" in finished.out


def test_a_dead_rule_is_quoted_as_written_even_from_json(tmp_path):
    lt.save(lt.parse_rules(AGE + "if age > 650 then a\nif age < 18 then b"), tmp_path / "m.json")
    rules = lt.load(tmp_path / "m.json")
    report = lt.check(rules)
    assert "if age > 650 then a" in str(report)
    assert not report.notes
    assert "if age < 18 then b" in str(lt.explain(rules, {"age": 3}))


def test_diff_says_when_only_probabilities_differ():
    def learned(labels):
        return lt.learn({"x": ["u"] * 4 + ["v"] * 4, "y": list(labels)})

    one, other = learned("aaaabbbb"), learned("aaabbbbb")
    found = lt.diff(one, other)
    assert not found
    assert found.probabilities == ("a", 1.0, 0.75, {"x": "u"})
    assert "probabilities differ" in str(found)
    assert lt.diff(one, one).probabilities is lt.diff(one, lt.to_rules(one)).probabilities is None


def test_probabilities_without_counts_come_with_a_note(cli, tmp_path):
    tree, table = lt.to_tree(lt.load(EXAMPLES / "loans.rules")), EXAMPLES / "loans.csv"
    with pytest.warns(lt.LogicTreeWarning, match="no counts"):
        lt.predict_proba(tree, table)
    lt.save(tree, tmp_path / "tree.json")
    assert "no counts" in cli("predict", tmp_path / "tree.json", table, "--proba").err


def test_equivalent_can_keep_case():
    lower, upper = (lt.parse_rules(f'hue = "{word}"') for word in ("red", "Red"))
    assert lt.equivalent(lower, upper)
    assert not lt.equivalent(lower, upper, keep_case=True)
