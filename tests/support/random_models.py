"""Seeded random schemas, formulas, rule sets and trees. `rng` is a `random.Random`."""

from datetime import date, time
from decimal import Decimal

from logictree.model.computed import computed
from logictree.model.condition import anything, compare, is_missing, nothing, one_of
from logictree.model.expression import Expression, with_operands
from logictree.model.formula import Compound, all_of
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import narrowed
from logictree.model.validation import checked_tree

ALL_KINDS = ("category", "boolean", "number", "integer", "date", "time")
# Every bound that a random condition uses, so that brute force knows where to look.
BOUNDS = {
    "number": [-1.5, 0.0, 0.3, 2.0],
    "integer": [1, 2, 3, 4],
    "date": [date(2024, 2, 28), date(2024, 2, 29), date(2024, 3, 1)],
    "time": [time(9, 29, 59), time(9, 30), time(9, 30, 1)],
}
CONSTANTS = ["2", "3", "-1", "0.5", "0.1"]
WORDS = ["a", "b", "c", "d"]
AWKWARD_WORDS = ["it's", 'say "x"', "back\\", "</b>&", "not", "007", "thé", "a and b", "%_"]
AWKWARD_NAMES = ["order", "size (cm)", "size-cm", "not", "a`b", 'q"r', "région", "class", "x'y"]


def random_attribute(rng, name, kinds=ALL_KINDS, *, finite=False, awkward=False):
    """With `finite`, the domain can be counted: no numbers, no open ends."""
    kind = rng.choice([kind for kind in kinds if not (finite and kind == "number")])
    options = {"nullable": rng.random() < 0.3}
    if kind == "category":
        words = rng.choice([AWKWARD_WORDS, [2, 9, 10, -1]]) if awkward else WORDS
        usable = options["values"] = tuple(rng.sample(words, rng.randint(2, 4)))
        options["open"] = not finite and rng.random() < 0.25
        options["ranked"] = rng.random() < 0.35
    elif kind == "boolean":
        usable = [False, True]
    else:
        usable = BOUNDS[kind]
        if finite or rng.random() < 0.3:
            options.update(low=usable[0], high=usable[-1])
    return Attribute(name, kind, default=rng.choice([None, rng.choice(usable)]), **options)


def random_schema(rng, size=3, kinds=ALL_KINDS, *, finite=False, awkward=False, classes=None):
    """`classes` is their number; 0 makes a regression schema."""
    names = rng.sample(AWKWARD_NAMES, size) if awkward else [f"x{index}" for index in range(size)]
    classes = rng.choice([2, 2, 3]) if classes is None else classes
    labels = tuple((AWKWARD_WORDS if awkward else ["no", "yes", "maybe", "later"])[:classes])
    target = Attribute("y", "category", labels) if classes else Attribute("y", "number")
    attributes = [
        random_attribute(rng, name, kinds, finite=finite, awkward=awkward) for name in names
    ]
    return Schema(tuple(attributes), target)


def random_arithmetic(rng, operands, depth=2):
    """An expression that reads some of the operands, and perhaps constants."""

    def side():
        return (
            random_arithmetic(rng, operands, depth - 1)
            if depth > 1 and rng.random() < 0.35
            else rng.choice(operands)
        )

    operator = rng.choice(["+", "-", "*", "/", "/", "min", "max", "abs", "negative"])
    if operator in ("abs", "negative"):
        return Expression(operator, (side(),))
    sides = [side(), Decimal(rng.choice(CONSTANTS)) if rng.random() < 0.25 else side()]
    return Expression(operator, tuple(rng.sample(sides, 2)))


def random_computed_schema(rng, size=3, *, others=True, classes=None):
    """A schema with `size` computed attributes, whose columns `all_rows` can list in full.

    They are arithmetic over small integers and, with `others`, sometimes also dates or text.
    """

    def column(name, kind, *values, **domain):
        return Attribute(name, kind, values, nullable=rng.random() < 0.3, **domain)

    extra = rng.choice([None, None, "date", "text"]) if others else None
    numbers = [column(name, "integer", low=-1, high=3) for name in ("ab" if extra else "abc")]
    columns, expressions = list(numbers), []
    if extra == "date":
        low, _, high = BOUNDS["date"]
        columns += (days := tuple(column(name, "date", low=low, high=high) for name in "de"))
        numbers.append(Expression("-", days))
        expressions.append(Expression(rng.choice(["<", "=", "-"]), days))
    if extra == "text":
        own = column("s", "category", "ab", "B", open=rng.random() < 0.5)
        columns += [own, other := column("t", "category", "AB", "ba")]
        tests = [("starts with", "a"), ("ends with", "B"), ("contains", "ab"), ("=", other)]
        expressions += [Expression(sign, (own, text)) for sign, text in rng.sample(tests, 2)]
    attributes = list(map(computed, expressions))
    for index in range(max(size - len(expressions), 1)):
        expression = random_arithmetic(rng, numbers)
        if rng.random() < 0.35:
            sides = expression, rng.choice(numbers)
            attributes.append(computed(Expression(rng.choice(["<", "<=", "=", ">"]), sides)))
        else:
            attributes.append(computed(expression, rng.choice([None, f"r{index}"])))
            numbers.append(attributes[-1])
    target = random_schema(rng, 0, classes=classes).target
    return Schema(tuple(with_operands(columns + attributes)), target)


def random_condition(rng, attribute):
    condition = nothing(attribute)
    for _ in range(rng.choice([1, 1, 2])):
        if attribute.is_ordered:
            operator = rng.choice(["<", "<=", "<=", ">", ">=", "="])
            condition |= compare(attribute, operator, rng.choice(BOUNDS[attribute.kind]))
        elif attribute.ranked and rng.random() < 0.7:
            operator = rng.choice(["<", "<=", ">", ">="])
            condition |= compare(attribute, operator, rng.choice(attribute.values))
        else:
            condition |= one_of(attribute, [rng.choice(attribute.values)])
    if rng.random() < 0.3:
        condition |= is_missing(attribute)
    return ~condition if rng.random() < 0.4 else condition


def random_formula(rng, schema, depth=3):
    if depth == 0 or rng.random() < 0.15:
        return random_condition(rng, rng.choice(schema.attributes))
    connective = rng.choice(["and", "and", "or", "or", "not", "xor", "implies", "iff"])
    count = {"not": 1, "implies": 2, "iff": 2}.get(connective) or rng.randint(2, 3)
    return Compound(connective, tuple(random_formula(rng, schema, depth - 1) for _ in range(count)))


def random_outcome(rng, schema):
    return rng.choice(schema.classes or [-2.5, 0.1, 3.0, 1e-7])


def random_rules(rng, schema, size=4, *, sound=True):
    """With `sound` there is no gap and no conflict; without, there may be both."""
    rules, tier = [], 0
    for index in range(size):
        outcome = random_outcome(rng, schema)
        tier += bool(rules) and (rng.random() < 0.3 or (sound and outcome != rules[-1].outcome))
        tested = rng.sample(
            schema.attributes, rng.randint(1, 3 if schema.computed else len(schema))
        )
        formula = all_of(random_condition(rng, attribute) for attribute in tested)
        if rng.random() < 0.3:
            formula = random_formula(rng, schema, 2)
        rules.append(Rule(formula, outcome, tier, line=index + 1))
    otherwise = random_outcome(rng, schema) if sound or rng.random() < 0.5 else None
    return RuleSet(schema, tuple(rules), otherwise)


def random_tree(rng, schema, depth=4):
    nodes, edges = [], []

    def grow(region, depth):
        node = len(nodes)
        attribute = rng.choice(schema.attributes)
        parts = [region.get(attribute.name) or anything(attribute)]
        for _ in range(rng.choice([1, 2, 2, 3]) if depth else 0):
            cut = random_condition(rng, attribute)
            parts[-1:] = [part for part in (parts[-1] & cut, parts[-1] - cut) if not part.is_empty]
        if len(parts) == 1:
            nodes.append({"outcome": random_outcome(rng, schema)})
            return
        nodes.append({"attribute": attribute.name})
        for part in parts:
            edges.append((node, part))
            grow(narrowed(region, part), depth - 1)

    grow({}, depth)
    return checked_tree(schema, nodes, edges)
