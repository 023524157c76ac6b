"""Any model as a decision table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple

from logictree.audit.check.search import require_sound
from logictree.formats.branches import conjuncts
from logictree.formats.decision_tables.spelling import cell_of, condition_cell, listing
from logictree.formats.decision_tables.table import (
    ANY,
    Column,
    DecisionTable,
    Row,
    TableRules,
    Test,
)
from logictree.logic.minimise import DEFAULT_TIME_LIMIT, minimal_rules, outcome_dnf
from logictree.logic.paths import path_rules
from logictree.model.condition import Condition
from logictree.model.formula import all_of
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema
from logictree.model.statistics import Population
from logictree.model.tree import Model, Tree
from logictree.model.values import Outcome, Value, name_text
from logictree.runtime.errors import LimitError, ModelError, note
from logictree.study.rule_table import RuleTable, rule_table_of, training_statistics

MAX_ROWS = 100_000


class _Line(NamedTuple):
    tests: tuple[Condition, ...]
    outcomes: tuple[Outcome | None, ...]
    comment: str = ""


def table_of(models: Sequence[Model], data: Population | None = None) -> DecisionTable:
    """One table with an output for each model. Several models must share their attributes.

    With `data` or a tree's counts, the rules are those of the rule table, with its figures. Any
    other tree gives its shortest rules. A rule that is no conjunction takes a row for each term
    of its DNF, and the `else` is the default output.
    """
    measured = rule_table_of(models[0], data) if is_measured(models, data) else None
    by_leaf = measured is not None and isinstance(models[0], Tree)
    flattened = [_flat(model, by_leaf) for model in models]
    rule_sets = [rules for rules, _ in flattened]
    first = rule_sets[0]
    if any(each.schema.attributes != first.schema.attributes for each in rule_sets):
        raise ModelError("The outputs accept different inputs. Export each with --target.")
    lines, hit = _joined(rule_sets)
    tested = {test.attribute.name for line in lines for test in line.tests}
    is_table = isinstance(models[0], TableRules)
    attributes = [each for each in first.schema.attributes if is_table or each.name in tested]
    for attribute in attributes:
        if attribute.reading.missing or attribute.reading.percent == "points":
            note(
                f"{name_text(attribute.name)} is read with {attribute.reading}, which a decision "
                "table does not record. Give it plain numbers, and blanks for what is missing."
            )
    cell, rows = cache(condition_cell), []
    for number, line in enumerate(lines, 1):
        tests = {test.attribute.name: test for test in line.tests}
        cells = tuple(cell(tests[each.name]) if each.name in tests else ANY for each in attributes)
        rows.append(Row(number, cells, line.outcomes, line.comment))
    outputs = [_output_column(each) for each in rule_sets]
    comments: list[Value | None] = [row.comment for row in rows]
    comments += [first.otherwise_comment] * any(each.default is not None for each in outputs)
    annotations = {} if measured is None else _figures(measured, flattened[0][1])
    annotations |= {"comment": comments} if any(comments) else {}
    inputs = list(map(input_column, attributes))
    return DecisionTable("", "unique" if by_leaf else hit, inputs, outputs, rows, annotations)


def is_measured(models: Sequence[Model], data: Population | None) -> bool:
    """Whether there are rows to count under each rule."""
    return data is not None or (len(models) == 1 and bool(training_statistics(models[0])))


def _figures(measured: RuleTable, sources: list[int]) -> dict[str, list[Value | None]]:
    """Each row's id and, beside a rule's first row only so that they add up, its figures."""
    firsts = [at == 0 or source != sources[at - 1] for at, source in enumerate(sources)]
    return {
        name: [
            measured[source][name] if is_first or name == "id" else None
            for source, is_first in zip(sources, firsts, strict=True)
        ]
        for name in measured[0]
        if name not in ("rule", "outcome")
    }


def rounded(figure: Value | None) -> Value | None:
    """A figure with no more decimals than a reader of text wants."""
    if not isinstance(figure, float):
        return figure
    return round(figure, 4) if abs(figure) >= 1 else float(f"{figure:.4g}")


def input_column(attribute: Attribute) -> Column:
    """A column that declares all of an attribute's domain."""
    null: list[None] = [None] * attribute.nullable
    if attribute.kind == "category":
        values = listing([*attribute.values, *null], others=attribute.open)
    elif attribute.low is None and attribute.high is None:
        values = ANY if attribute.nullable else listing([None], negated=True)
    else:
        ends = ((">=", attribute.low), ("<=", attribute.high))
        bounds: Test = tuple(end for end in ends if end[1] is not None)
        values = cell_of([bounds, *listing(null).tests])
    return Column(attribute.name, _kind(attribute), values, default=attribute.default)


def _output_column(rules: RuleSet) -> Column:
    target = rules.schema.target
    values = listing(target.values) if target.kind == "category" else None
    return Column(target.name, _kind(target), values, default=rules.otherwise)


def _kind(attribute: Attribute) -> str:
    return "ordered" if attribute.ranked else attribute.kind


def _flat(model: Model, by_leaf: bool) -> tuple[RuleSet, list[int]]:
    """The model as conjunctions, and the index of the rule that each, and any `else`, is from."""
    if isinstance(model, Tree):
        if by_leaf:
            _require_few(len(model.leaves))
        model = path_rules(model, use_else=False) if by_leaf else minimal_rules(model)
    rules: list[Rule] = []
    sources: list[int] = []
    for source, rule in enumerate(model.rules):
        rules += (replace(rule, formula=all_of(term)) for term in _terms(rule, model.schema))
        sources += [source] * (len(rules) - len(sources))
        _require_few(len(rules))
    sources += [len(model.rules)] * (model.otherwise is not None)
    return replace(model, rules=tuple(rules)), sources


def _terms(rule: Rule, schema: Schema) -> Iterator[tuple[Condition, ...]]:
    parts = conjuncts(all_of([rule.formula]))
    tests = tuple(part for part in parts if isinstance(part, Condition))
    if len(tests) < len(parts):
        holds = replace(schema, target=Attribute(schema.target.name, "boolean"))
        alone = RuleSet(holds, (Rule(rule.formula, True),), False)
        yield from map(tuple, outcome_dnf(alone, True, DEFAULT_TIME_LIMIT))
    elif not any(test.is_empty for test in tests):
        yield tests


def _joined(rule_sets: Sequence[RuleSet]) -> tuple[list[_Line], str]:
    """The rows that give all the outputs at once, and their hit policy."""
    lists = [
        [_Line(rule.conditions or (), (rule.outcome,), rule.comment) for rule in each.rules]
        for each in rule_sets
    ]
    is_ordered = any(len({rule.tier for rule in each.rules}) > 1 for each in rule_sets)
    are_alike = len({tuple(line.tests for line in lines) for lines in lists}) == 1
    if is_ordered or not are_alike:
        for each in rule_sets:
            require_no_conflict(each)
    if are_alike:
        lines = [
            each[0]._replace(outcomes=tuple(line.outcomes[0] for line in each))
            for each in zip(*lists, strict=True)
        ]
        is_unique = all(isinstance(e, TableRules) and e.table.hit == "unique" for e in rule_sets)
        is_unique = is_unique and len({rule.line for rule in rule_sets[0].rules}) == len(lines)
        return lines, "first" if is_ordered else "unique" if is_unique else "any"
    # In the order of a product, the first row that matches joins the first match of each list.
    lines = [_Line((), ())]
    for rules, others in zip(rule_sets, lists, strict=True):
        _require_few(len(lines) * (len(others) + 1))
        pairs = product(lines, [*others, _Line((), (rules.otherwise,))])
        lines = [line for pair in pairs if (line := _meet(*pair))]
    return lines[:-1], "first"


def _meet(one: _Line, other: _Line) -> _Line | None:
    parts = conjuncts(all_of([*one.tests, *other.tests]))
    tests = tuple(part for part in parts if isinstance(part, Condition) and not part.is_empty)
    return _Line(tests, one.outcomes + other.outcomes) if len(tests) == len(parts) else None


def require_no_conflict(rules: RuleSet) -> None:
    """Refuse rules with a conflict, which the order of a table's rows would settle in silence."""
    if rules.rules:
        require_sound(replace(rules, otherwise=rules.rules[0].outcome))


def _require_few(rows: int) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"The decision table would pass the limit of {MAX_ROWS:,} rows.")
