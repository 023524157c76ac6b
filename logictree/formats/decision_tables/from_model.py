"""Any model as a decision table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import product, starmap
from typing import NamedTuple

from logictree.formats.branches import conjuncts
from logictree.formats.decision_tables.feel import computation, feel_expression
from logictree.formats.decision_tables.figures import Figures
from logictree.formats.decision_tables.spelling import (
    cell_of,
    condition_cell,
    listing,
    output_text,
    tests_text,
    with_null,
)
from logictree.formats.decision_tables.table import (
    ANY,
    Cell,
    Column,
    DecisionTable,
    Row,
    TableRules,
    Test,
)
from logictree.logic.core.soundness import require_no_conflict
from logictree.logic.minimise import DEFAULT_TIME_LIMIT, minimal_rules, outcome_dnf
from logictree.logic.trees.paths import path_rules
from logictree.model.condition import Condition
from logictree.model.expression import with_operands
from logictree.model.formula import Formula, all_of
from logictree.model.prediction import tested_attributes
from logictree.model.rules import Rule, RuleSet, require_settled_words
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Model, Tree
from logictree.model.values import Outcome, Value
from logictree.runtime.errors import LimitError, ModelError
from logictree.runtime.phrases import Option, Phrase

MAX_ROWS = 100_000


class _Line(NamedTuple):
    tests: tuple[Condition, ...]
    outcomes: tuple[Outcome | None, ...]
    comment: str = ""
    dont_cares: tuple[int, ...] = ()


def table_of(models: Sequence[Model], figures: Figures | None = None) -> DecisionTable:
    """One table with an output for each model. Several models must share their attributes.

    With `figures`, the rules are those that they count, so a tree gives a row for each leaf. Any
    other tree gives its shortest rules. A rule that is no conjunction takes a row for each term
    of its DNF, and the `else` is the default output.
    """
    for model in models:
        require_settled_words(tested_attributes(model))
    by_leaf = figures is not None and isinstance(models[0], Tree)
    flattened = [_as_conjunctions(model, by_leaf) for model in models]
    rule_sets = [rules for rules, _ in flattened]
    first = rule_sets[0]
    if any(each.schema.columns != first.schema.columns for each in rule_sets):
        remedy = Phrase("Export each with {}.", Option("target"))
        raise ModelError("The outputs accept different inputs.", remedy)
    lines, hit = _joined(rule_sets)
    attributes = _shown_attributes(first.schema, lines, isinstance(models[0], TableRules))
    cell, rows = cache(_cell), []
    for number, line in enumerate(lines, 1):
        tests = {test.attribute.name: test for test in line.tests}
        cells = tuple(cell(tests[each.name]) if each.name in tests else ANY for each in attributes)
        rows.append(Row(number, cells, line.outcomes, line.comment, line.dont_cares))
    outputs = [_output_column(each) for each in rule_sets]
    comments: list[Value | None] = [row.comment for row in rows]
    sources: list[int | None] = [*flattened[0][1], *[None] * (len(rows) - len(flattened[0][1]))]
    if any(each.default is not None for each in outputs):
        comments.append(first.otherwise_comment)
        sources.append(len(models[0].rules) if isinstance(models[0], RuleSet) else None)
    annotations = {} if figures is None else _annotations(figures, sources)
    annotations |= {"comment": comments} if any(comments) else {}
    inputs = list(map(input_column, attributes))
    return DecisionTable("", "unique" if by_leaf else hit, inputs, outputs, rows, annotations)


def _shown_attributes(schema: Schema, lines: Sequence[_Line], keeps_all: bool) -> list[Attribute]:
    """The table's inputs: the columns that it reads, or all, and then computed attributes."""
    tested = list(dict.fromkeys(test.attribute for line in lines for test in line.tests))
    read = {each.name for each in with_operands(tested)}
    columns = [each for each in schema.columns if keeps_all or each.name in read]
    return columns + [each for each in tested if each.expression]


def _cell(test: Condition) -> Cell:
    """A condition's cell. In FEEL, a comparison with a blank is null where ours is false."""
    attribute = test.attribute
    if attribute.expression and attribute.kind == "boolean" and False in test and not test.is_full:
        has_null = any(getattr(each, "nullable", False) for each in attribute.expression.operands)
        return listing(with_null([False], has_null))
    return condition_cell(test)


def _annotations(figures: Figures, sources: Sequence[int | None]) -> dict[str, list[Value | None]]:
    """Each row's id and, beside a rule's first row only so that they add up, its figures."""
    names = [name for name in figures.lines[0] if name not in ("rule", "outcome")]
    columns: dict[str, list[Value | None]] = {name: [] for name in names}
    for at, source in enumerate(sources):
        line = {} if source is None else figures.lines[source]
        is_first = at == 0 or source != sources[at - 1]
        for name in names:
            columns[name].append(line.get(name) if is_first or name == "id" else None)
    return columns


def rounded(figure: Value | None) -> Value | None:
    """A figure with no more decimals than a reader of text wants."""
    if not isinstance(figure, float):
        return figure
    return round(figure, 4) if abs(figure) >= 1 else float(f"{figure:.4g}")


def input_column(attribute: Attribute) -> Column:
    """A column that declares all of an attribute's domain, or else how it is computed."""
    if attribute.expression:
        found = computation(feel_expression(attribute))
        return Column(attribute.name, attribute.kind, computation=found)
    if attribute.kind == "category":
        values = listing(with_null(attribute.values, attribute.nullable), others=attribute.open)
    elif attribute.low is None and attribute.high is None:
        values = ANY if attribute.nullable else listing([None], negated=True)
    else:
        ends = ((">=", attribute.low), ("<=", attribute.high))
        bounds: Test = tuple(end for end in ends if end[1] is not None)
        values = cell_of([bounds, *listing(with_null([], attribute.nullable)).tests])
    column = Column(attribute.name, _kind(attribute), values)
    return replace(column, default=attribute.default, reading=attribute.reading)


def _output_column(rules: RuleSet) -> Column:
    target = rules.schema.target
    values = None
    if target.kind == "category":
        values = listing(target.values)
        values = values._replace(text=tests_text(values, output_text))
    column = Column(target.name, _kind(target), values, default=rules.otherwise)
    return replace(column, reading=target.reading, positive=rules.schema.positive)


def _kind(attribute: Attribute) -> str:
    return "ordered" if attribute.ranked else attribute.kind


def _as_conjunctions(model: Model, by_leaf: bool) -> tuple[RuleSet, list[int]]:
    """The model as conjunctions, and the index of the rule that each is from."""
    if isinstance(model, Tree):
        if by_leaf:
            _require_row_limit(len(model.leaves))
        model = path_rules(model, use_else=False) if by_leaf else minimal_rules(model)
    rules: list[Rule] = []
    sources: list[int] = []
    for source, rule in enumerate(model.rules):
        rules += (
            replace(rule, formula=all_of(term)) for term in _dnf_terms(rule.formula, model.schema)
        )
        sources += [source] * (len(rules) - len(sources))
        _require_row_limit(len(rules))
    return replace(model, rules=tuple(rules)), sources


def _dnf_terms(formula: Formula, schema: Schema) -> Iterator[tuple[Condition, ...]]:
    parts = conjuncts(all_of([formula]))
    tests = tuple(part for part in parts if isinstance(part, Condition))
    if len(tests) < len(parts):
        holds = Schema(schema.attributes, Attribute(schema.target.name, "boolean"))
        alone = RuleSet(holds, (Rule(formula, True),), False)
        yield from map(tuple, outcome_dnf(alone, True, DEFAULT_TIME_LIMIT))
    elif not any(test.is_empty for test in tests):
        yield tests


def _joined(rule_sets: Sequence[RuleSet]) -> tuple[list[_Line], str]:
    """The rows that give all the outputs at once, and their hit policy."""
    lists = list(map(_lines, rule_sets))
    is_ordered = any(len({rule.tier for rule in each.rules}) > 1 for each in rule_sets)
    are_alike = len({tuple(line.tests for line in lines) for lines in lists}) == 1
    if is_ordered or not are_alike:
        for each in rule_sets:
            require_no_conflict(each)
    if are_alike:
        lines = [reduce(_with_outputs_of, each) for each in zip(*lists, strict=True)]
        is_unique = all(isinstance(e, TableRules) and e.table.hit == "unique" for e in rule_sets)
        is_unique = is_unique and len({rule.line for rule in rule_sets[0].rules}) == len(lines)
        return lines, "first" if is_ordered else "unique" if is_unique else "any"
    # In the order of a product, the first row that matches joins the first match of each list.
    lines = [_Line((), ())]
    for rules, others in zip(rule_sets, lists, strict=True):
        _require_row_limit(len(lines) * (len(others) + 1))
        pairs = product(lines, [*others, _Line((), (rules.otherwise,))])
        *met, last = filter(None, starmap(_intersection, pairs))
        # A line with the same tests as an earlier one would never decide.
        firsts: dict[frozenset[Condition], _Line] = {}
        for line in met:
            firsts.setdefault(frozenset(line.tests), line)
        lines = [*firsts.values(), last]
    return lines[:-1], "first"


def _lines(rules: RuleSet) -> list[_Line]:
    """A line for each rule, and then for each term of the rows where any outcome will do."""
    lines = [_Line(rule.conditions or (), (rule.outcome,), rule.comment) for rule in rules.rules]
    if rules.dont_care is not None:
        terms = _dnf_terms(rules.dont_care, rules.schema)
        lines += (_Line(term, (None,), dont_cares=(0,)) for term in terms)
    return lines


def _with_outputs_of(one: _Line, other: _Line) -> _Line:
    """One line, with the outputs of another after its own."""
    dont_cares = one.dont_cares + tuple(len(one.outcomes) + at for at in other.dont_cares)
    return one._replace(outcomes=one.outcomes + other.outcomes, dont_cares=dont_cares)


def _intersection(one: _Line, other: _Line) -> _Line | None:
    """The line for the rows that match both, with the outputs of both; None if none do."""
    parts = conjuncts(all_of([*one.tests, *other.tests]))
    tests = tuple(part for part in parts if isinstance(part, Condition) and not part.is_empty)
    return _with_outputs_of(one, other)._replace(tests=tests) if len(tests) == len(parts) else None


def _require_row_limit(rows: int) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"The decision table would pass the limit of {MAX_ROWS:,} rows.")
