import functools
import itertools
import operator
import random

import pytest

import logictree as lt
from logictree.logic.minimise import budgets, outcome_dnf, outcomes
from tests.support.brute_force import all_rows, holds, outcome_of, telling_values
from tests.support.logic_benchmarks import cover_rows, pla_formula
from tests.support.paths import DATA, RESTAURANT, TRUE_DECISION, case, needs_data, table
from tests.support.random_models import random_rules, random_schema, random_tree


def size(rules, outcome):
    terms = [rule.conditions for rule in rules.rules if rule.outcome == outcome]
    return len(terms), sum(map(len, terms))


def every_term(schema, rows):
    """The rows, as bits, and the number of conditions of each conjunction that there is."""
    choices = []
    for name, attribute in schema.items():
        cells = [
            sum(1 << at for at, row in enumerate(rows) if row[name] == value)
            for value in telling_values(attribute)
        ]
        counts = range(1, len(cells) + 1)
        subsets = [each for count in counts for each in itertools.combinations(cells, count)]
        choices.append([(sum(subset), len(subset) < len(cells)) for subset in subsets])
    for term in itertools.product(*choices):
        yield functools.reduce(operator.and_, (bits for bits, _ in term)), sum(n for _, n in term)


def least_size(terms, wanted, free=0):
    """The fewest terms, then conditions, that cover the wanted rows and else only free ones."""
    inside = {(bits & wanted, cost) for bits, cost in terms if not bits & ~wanted & ~free}
    widest = []
    for bits, cost in sorted(inside, key=lambda term: (term[1], -term[0].bit_count())):
        if not any(bits | other == other for other, _ in widest):
            widest.append((bits, cost))
    cheapest = {wanted: 0}
    count = 0
    while 0 not in cheapest:
        following = {}
        for (left, paid), (bits, cost) in itertools.product(cheapest.items(), widest):
            if bits & left & -left:
                following[left & ~bits] = min(following.get(left & ~bits, 999), paid + cost)
        cheapest, count = following, count + 1
    return count, cheapest[0]


def small_model(seed):
    rng = random.Random(seed)
    kinds = ["boolean"] if seed % 3 == 0 else ["boolean", "category", "integer", "date"]
    schema = random_schema(rng, 4 if seed % 3 == 0 else 3, kinds, finite=True)
    return random_tree(rng, schema) if seed % 2 else random_rules(rng, schema, 6)


def assert_prime_and_irredundant(model, rules):
    rows = all_rows(model.schema)
    outcomes = [outcome_of(model, row) for row in rows]
    assert [outcome_of(rules, row) for row in rows] == outcomes
    matches = [[holds(rule.formula, row) for row in rows] for rule in rules.rules]
    for rule, matched in zip(rules.rules, matches, strict=True):
        assert any(hit and sum(each[at] for each in matches) == 1 for at, hit in enumerate(matched))
        others = [row for row, given in zip(rows, outcomes, strict=True) if given != rule.outcome]
        for kept in itertools.combinations(rule.conditions, max(len(rule.conditions) - 1, 0)):
            assert not rule.conditions or any(all(holds(t, row) for t in kept) for row in others)


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 300), marks=pytest.mark.slow)])
def test_rules_are_as_short_as_brute_force_finds(seeds):
    for seed in seeds:
        model = small_model(seed)
        rows = all_rows(model.schema)
        terms = list(every_term(model.schema, rows))
        full, short = lt.to_rules(model, use_else=False), lt.to_rules(model)
        least = {}
        for outcome in model.schema.classes:
            wanted = sum(
                1 << at for at, row in enumerate(rows) if outcome_of(model, row) == outcome
            )
            least[outcome] = least_size(terms, wanted)
            assert size(full, outcome) == least[outcome], seed
            assert len(outcome_dnf(model, outcome)) == least[outcome][0]
            assert size(short, outcome) == (
                (0, 0) if outcome == short.otherwise else least[outcome]
            )
        assert least[short.otherwise] == max(least.values())
        assert full.proven
        assert short.proven
        assert_prime_and_irredundant(model, full)


@pytest.mark.parametrize("time_limit", [0, 0.001, 10])
@pytest.mark.parametrize("classes", [3, 0])
def test_rules_are_right_prime_and_irredundant_on_any_budget(time_limit, classes):
    for seed in range(6):
        rng = random.Random(seed)
        schema = random_schema(rng, classes=classes)
        model = random_tree(rng, schema) if seed % 2 else random_rules(rng, schema)
        rules = lt.to_rules(model, use_else=seed % 3 > 0, time_limit=time_limit)
        assert_prime_and_irredundant(model, rules)
        assert list(rules.schema) == rules.tested


def lines(rules):
    return [str(rule) for rule in rules.rules]


def test_textbook_sizes():
    learned = lt.to_rules(lt.learn(RESTAURANT), use_else=False)
    true = lt.to_rules(lt.load(TRUE_DECISION), use_else=False)
    assert [size(learned, "Yes"), size(learned, "No")] == [(3, 8), (4, 8)]
    assert [size(true, "Yes"), size(true, "No")] == [(8, 24), (5, 17)]
    assert learned.proven
    assert true.proven


def test_rules_read_in_the_order_of_the_tree_with_the_plainest_conditions():
    rules = lt.to_rules(lt.learn(RESTAURANT))
    assert lines(rules) == [
        "if Patrons = Some then Yes",
        "if Patrons = Full and Hungry = Yes and Type in {Burger, French} then Yes",
        "if Patrons = Full and Hungry = Yes and Type = Thai and `Fri/Sat` = Yes then Yes",
    ]
    assert rules.otherwise == "No"
    assert list(rules.schema) == ["Fri/Sat", "Hungry", "Patrons", "Type"]


def test_impossible_terms_go():
    assert lines(lt.to_rules(lt.parse_rules(case(19).read_text()))) == [
        "if hue = green and load > 5 then true"
    ]
    never = lt.to_rules(lt.parse_rules("hue = red and hue = blue"))
    assert (never.rules, never.otherwise, never.proven) == ((), False, True)
    assert len(lt.parse(str(never))) == 1


@pytest.mark.parametrize("form", ["minimal", "paths"])
@pytest.mark.parametrize("text", ["else pass", "if true then pass", "if a or not a then pass"])
def test_a_single_outcome_has_a_rule_that_is_always_true(form, text):
    for model in (lt.parse(text), lt.parse_rules(text)):
        assert lines(lt.to_rules(model, form, use_else=False)) == ["if true then pass"]
        assert outcome_dnf(model, "pass") == [()]


@pytest.mark.slow
def test_a_short_dnf_needs_no_tree():
    wide = case(18).read_text()
    for text, outcome in [(wide, False), (f"not ({wide})", True)]:
        rules = lt.to_rules(lt.parse_rules(text))
        assert lines(rules) == [
            f"if a{at} != on and b{at} != on then {str(outcome).lower()}" for at in range(1, 21)
        ]
        assert rules.otherwise is not outcome
        assert rules.proven
    with pytest.raises(lt.LimitError, match=r"DNF for true.*1,000,000 terms.*let that outcome"):
        lt.to_rules(lt.parse_rules(wide), use_else=False)


def test_more_time_is_advised_only_where_it_can_help(monkeypatch):
    def pairs(count):
        return lt.parse_rules(" and ".join(f"(a{at} or b{at})" for at in range(count)))

    monkeypatch.setattr(budgets, "STEPS_PER_SECOND", 2_000)
    with pytest.raises(lt.LimitError, match="Raise time_limit"):
        lt.to_formula(pairs(14), time_limit=0)
    with pytest.raises(lt.LimitError, match="Keep the rules as they are written"):
        lt.to_formula(pairs(40), time_limit=0)


def test_a_short_limit_is_not_stretched(monkeypatch):
    model = lt.parse_rules(" and ".join(f"(a{at} or b{at})" for at in range(6)))
    monkeypatch.setattr(budgets, "STEPS_PER_SECOND", 2_000)
    monkeypatch.setattr(outcomes, "_STEPS_FOR_A_SHORT_DNF", 0)
    assert len(lt.to_rules(model, use_else=False).rules) == 2**6 + 6
    with pytest.raises(lt.LimitError, match="limit of 1 seconds"):
        lt.to_rules(model, use_else=False, time_limit=0)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
def test_a_chain_of_names_that_doubles_at_each_step_is_multiplied_out_once():
    steps = [f"let f{at + 1} = f{at} and a{at} or f{at} and b{at}" for at in range(60)]
    rules = lt.to_rules(lt.parse_rules("\n".join(["let f0 = start", *steps, "f60"])), time_limit=0)
    assert size(rules, False) == (61, 121)


def test_rules_with_no_small_tree_are_still_shortened():
    pairs = " or ".join(f"a{at} and b{at}" for at in range(20))
    rules = lt.to_rules(
        lt.parse_rules(f"{pairs} or s and x > 1 or not s and x > 1 or a0 and x > 2")
    )
    assert size(rules, True) == (21, 41)
    assert lines(rules)[0] == "if x > 1 then true"


def test_a_cover_found_without_search_is_not_called_proven():
    cyclic = lt.parse_rules("not (a and b and c) and (a or b or c)")
    assert not lt.to_rules(cyclic, use_else=False, time_limit=0).proven
    assert size(lt.to_rules(cyclic, use_else=False), True) == (3, 6)


def test_classes_that_python_takes_for_equal_stay_apart():
    rules = lt.parse_rules('target y: {1, true, "1"}\nif a then 1 else if b then true else "1"')
    shortest = lt.to_rules(rules, use_else=False)
    assert sorted(repr(rule.outcome) for rule in shortest.rules) == ["'1'", "1", "True"]


def test_comments_give_coverage_and_precision():
    rules = lt.parse_rules("if a then p if b and c then p else q")
    cells = {"a": "10000", "b": "11110", "c": "01110"}
    data = {name: [bit == "1" for bit in bits] for name, bits in cells.items()} | {"y": [*"ppqpq"]}
    assert str(lt.to_rules(rules, data=data)).splitlines()[-3:] == [
        "if b and c then p  # covers 3 rows (60%), precision 66.7%",
        "if a then p  # covers 1 row (20%), precision 100%",
        "else q  # covers 1 row (20%), precision 100%",
    ]


def test_comments_on_regression_give_the_error():
    rules = lt.parse_rules("if x > 1 then 2.5 else 0")
    found = lt.to_rules(rules, use_else=False, data={"x": [2, 3], "y": [0.5, 4.5]})
    assert [rule.comment for rule in found.rules] == [
        "covers 2 rows (100%), RMSE 2",
        "covers 0 rows",
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"form": "short"},
        {"use_else": "no"},
        {"time_limit": -1},
        {"time_limit": "1"},
        {"max_nodes": 10**7},
        {"target": "y"},
        {"time_limt": 1},
    ],
)
def test_wrong_options_are_named(options):
    with pytest.raises(lt.LogicTreeError, match=next(iter(options))):
        lt.to_rules(lt.parse("a"), **options)


@pytest.mark.slow
@needs_data
def test_berkeley_functions_come_to_their_exact_minimum():
    for row in cover_rows(DATA / "logic"):
        model = lt.parse_rules(
            pla_formula(DATA / "logic" / f"{row['name']}.pla", int(row["output"]))
        )
        terms = outcome_dnf(model, True)
        exact = int(row["exact_terms"]), int(row["exact_literals"])
        assert (len(terms), sum(map(len, terms))) == exact, row["name"]


@pytest.mark.slow
@needs_data
@pytest.mark.parametrize("name", ["car", "diabetes", "kr-vs-kp", "titanic", "auto-mpg", "servo"])
def test_rules_of_learned_trees_parse_back_to_small_equivalent_trees(name):
    tree = lt.learn(table(name))
    back = lt.parse(str(lt.to_rules(tree)))
    assert lt.equivalent(tree, back)
    assert len(back.leaves) <= 1.25 * len(tree.leaves)
