"""A model as one CASE expression."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

from logictree.formats.clauses import Clause, joined
from logictree.formats.comments import opening_comments, sql_comment
from logictree.formats.decision_list import Step, steps_of
from logictree.formats.sql.columns import literals_of, sql_column
from logictree.formats.sql.dialects import Dialect
from logictree.model.condition import Condition
from logictree.model.formula import SCORES, Compound, Formula, fold_nodes, whole_numbers
from logictree.model.reading import PERCENT_SCALES
from logictree.model.scores import COMPARISONS
from logictree.model.tree import Model
from logictree.model.values import Outcome, name_text, value_key
from logictree.runtime.errors import ModelError, note

INDENT = "  "
_INT_LIMIT = 2**31


class CaseWriter:
    """Spells the decision of one model, and numbers that come from the same columns."""

    def __init__(self, model: Model, dialect: Dialect) -> None:
        self._model, self._dialect = model, dialect
        self._columns = {name: sql_column(model.schema[name], dialect) for name in model.tested}
        attributes = [column.attribute for column in self._columns.values()]
        self._meets_null = any(each.nullable or each.default is not None for each in attributes)
        self._condition = cache(self._spelt_condition)
        self._named: dict[Compound, Any] = {}
        self._require_distinct_names()

    def outcome_lines(self) -> list[str]:
        literals = literals_of(self._model.schema.target, self._dialect)

        def spelt(outcome: Outcome) -> str:
            return (
                literals[value_key(outcome)] if literals else self._dialect.double(float(outcome))
            )

        first, *rest = self._case(steps_of(self._model, inline_names=True), spelt)
        comments = [*opening_comments(self._model, with_formulas=True), *self._scales()]
        return [first, *(INDENT + sql_comment(text) for text in comments if text), *rest]

    def _scales(self) -> list[str]:
        """SQL sees only numbers, so it says which scale of percentages they must be in."""
        attributes = [column.attribute for column in self._columns.values()]
        return [
            f"{each.name}: {PERCENT_SCALES[each.reading.percent]}"
            for each in (*attributes, self._model.schema.target)
            if each.reading.percent
        ]

    def number_lines(self, other: Model, spelt: Callable[[float], str]) -> list[str]:
        """The outcome of a model that gives numbers from the same columns."""
        return self._case(steps_of(other, inline_names=True), lambda number: spelt(float(number)))

    def _case(self, steps: list[Step], spelt: Callable[[Outcome], str]) -> list[str]:
        lines = self._refusals()
        if not lines and len(steps) == 1 and steps[0].outcome is not None:
            return [spelt(steps[0].outcome)]
        for level, test, outcome, (above, beside) in steps:
            indent, result = INDENT * level, "CASE" if outcome is None else spelt(outcome)
            opening = "ELSE" if test is None else f"WHEN {self._formula(test).text} THEN"
            lines += [f"{indent}{INDENT}{sql_comment(text)}" for text in above if text]
            remark = f"  {sql_comment(beside)}" if beside else ""
            lines.append(f"{indent}{INDENT}{opening} {result}{remark}")
            lines += [f"{indent}END"] * (test is None)
        return ["CASE", *lines]

    def _refusals(self) -> list[str]:
        refused = [tests for column in self._columns.values() if (tests := column.refused())]
        lines = [f"{INDENT}WHEN {joined('OR', tests).text} THEN NULL" for tests in refused]
        if not lines:
            return []
        return [
            f"{INDENT}/* Cells that the model does not accept */",
            *lines,
            f"{INDENT}/* The decision */",
        ]

    def _formula(self, formula: Formula) -> Clause:
        clause: Clause = fold_nodes(formula, self._condition, self._node, known=self._named)
        return clause

    def _node(self, node: Compound, parts: list[Any]) -> Any:
        """A node's clause or, for a score, those of its terms."""
        if node.connective in SCORES:
            return parts
        if node.connective == "let":  # One expression cannot define a name, so it is a comment.
            return Clause(f"{sql_comment(node.name)} ({parts[0].text})")
        if node.connective in COMPARISONS:
            return self._comparison(node, parts[0])
        return self._compound(node.connective, parts)

    def _comparison(self, node: Compound, terms: list[Clause]) -> Clause:
        """Points are added as integers, since SQL's decimals may be doubles."""
        points, bound, scale = whole_numbers(node)
        is_long = sum(map(abs, points)) >= _INT_LIMIT
        numbers = [self._dialect.cast(str(each), "bigint") if is_long else each for each in points]
        cases = [
            f"CASE WHEN {term.text} THEN {number} ELSE 0 END"
            for term, number in zip(terms, numbers, strict=True)
        ]
        name = cast(Compound, node.operands[0]).name
        label = f"{name or 'points'}, times {scale}" if scale > 1 else name
        total = f"{sql_comment(label)} " * bool(label) + f"({joined('+', cases or ['0']).text})"
        return Clause(f"{total} {node.connective.replace('!=', '<>')} {bound}")

    def _spelt_condition(self, condition: Condition) -> Clause:
        return self._columns[condition.attribute.name].test(condition)

    def _compound(self, connective: str, parts: list[Clause]) -> Clause:
        if connective in ("and", "or"):
            return joined(connective.upper(), parts or [self._dialect.boolean(connective == "and")])
        # Under AND and OR a NULL acts as FALSE; any other connective must be told so.
        false = self._dialect.boolean(False)
        truths = [
            f"COALESCE({text}, {false})" if self._meets_null else f"({text})" for text, _ in parts
        ]
        if connective == "not":
            return Clause(f"NOT {truths[0]}")
        if connective == "implies":
            return joined("OR", [f"NOT {truths[0]}", parts[1]])
        if connective == "iff":
            return Clause(" = ".join(truths))
        if len(parts) == 2:
            return Clause(" <> ".join(truths))
        ones = [self._dialect.cast(truth, "int") for truth in truths]
        return Clause(f"({joined('+', ones or ['0']).text}) % 2 = 1")

    def _require_distinct_names(self) -> None:
        dialect = self._dialect
        tested = {dialect.name_key(name): name for name in self._columns}
        for name in self._model.schema:
            if (other := tested.get(dialect.name_key(name), name)) != name:
                clash = (
                    f"{dialect.title} takes {name_text(name)} and {name_text(other)} for one name"
                )
                if name in self._columns:
                    raise ModelError(f"{clash}, and the model tests both. Rename one.")
                note(f"{clash}. The query needs {name_text(other)}, so leave the other out.")
