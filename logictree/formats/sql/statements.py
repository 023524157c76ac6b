"""A model as one CASE expression."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, cast

from logictree.formats.clauses import Clause, joined
from logictree.formats.comments import opening_comments, sql_comment
from logictree.formats.decision_list import Step, steps_of
from logictree.formats.sql.columns import literals_of, sql_column
from logictree.formats.sql.computed import ComputedColumn
from logictree.formats.sql.dialects import Dialect
from logictree.model.condition import Condition
from logictree.model.expression import with_operands
from logictree.model.formula import SCORES, Compound, Formula, fold_nodes, whole_numbers
from logictree.model.reading import PERCENT_SCALES
from logictree.model.scores import COMPARISONS
from logictree.model.tree import Model
from logictree.model.values import Outcome, name_text, value_key
from logictree.runtime.errors import ModelError

INDENT = "  "
_INT_LIMIT = 2**31


class CaseWriter:
    """Spells the decision of one model, and numbers that come from the same columns."""

    def __init__(self, model: Model, dialect: Dialect) -> None:
        self._model, self._dialect = model, dialect
        self._needed = with_operands(model.schema[name] for name in model.tested)
        columns = model.schema.only(model.tested).columns
        self._columns = {each.name: sql_column(each, dialect) for each in columns}
        self._meets_null = any(each.nullable or each.default is not None for each in columns)
        self._condition = cache(self._spelt_condition)
        self._named: dict[Compound, Any] = {}
        self._require_distinct_names()

    def outcome_lines(self) -> list[str]:
        """The model's own expression, with its author's comments."""
        target = self._model.schema.target
        literals = literals_of(target, self._dialect)

        def spelt(outcome: Outcome) -> str:
            if literals:
                return literals[value_key(outcome)]
            return self._dialect.double(float(outcome))

        comments = opening_comments(self._model, with_formulas=True)
        comments += [
            f"let {each}" for each in self._needed if each.expression and not each.is_unnamed
        ]
        # SQL sees only numbers, so it says which scale of percentages they must be in.
        comments += [
            f"{each.name}: {PERCENT_SCALES[each.reading.percent]}"
            for each in (*self._needed, target)
            if each.reading.percent
        ]
        steps = steps_of(self._model, inline_names=True)
        return self._case(steps, spelt, self.refusal_lines(), comments)

    def number_lines(self, other: Model, refusals: list[str], label: str = "") -> list[str]:
        """The expression of another model that gives numbers from the same columns."""
        steps, double = steps_of(other, inline_names=True), self._dialect.double
        return self._case(steps, lambda number: double(float(number)), refusals, [label])

    def rule_number_lines(self) -> list[str]:
        steps = steps_of(self._model, inline_names=True, rule_numbers=True)
        return self._case(steps, lambda number: str(int(number)), self.refusal_lines())

    def refusal_lines(self) -> list[str]:
        """The opening WHENs, which give NULL for the cells that `predict` refuses."""
        refused = [tests for column in self._columns.values() if (tests := column.refused())]
        lines = [f"{INDENT}WHEN {joined('OR', tests).text} THEN NULL" for tests in refused]
        if not lines:
            return []
        return [
            f"{INDENT}/* Cells that the model does not accept */",
            *lines,
            f"{INDENT}/* The decision */",
        ]

    def _case(
        self,
        steps: list[Step],
        spelt: Callable[[Outcome], str],
        refusals: list[str],
        comments: Sequence[str] = (),
    ) -> list[str]:
        """The lines of a CASE: its comments, the WHENs that refuse cells, and then the steps."""
        remarks = [INDENT + sql_comment(text) for text in comments if text]
        lines = ["CASE", *remarks, *refusals]
        for level, test, outcome, (above, beside), opens_block in steps:
            result = "CASE" if opens_block else "NULL" if outcome is None else spelt(outcome)
            if len(steps) == 1 and not refusals:
                return [result, *remarks]
            indent = INDENT * level
            opening = "ELSE" if test is None else f"WHEN {self._formula(test).text} THEN"
            lines += [f"{indent}{INDENT}{sql_comment(text)}" for text in above if text]
            remark = f"  {sql_comment(beside)}" if beside else ""
            lines.append(f"{indent}{INDENT}{opening} {result}{remark}")
            if test is None:
                lines.append(f"{indent}END")
        return lines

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
        """A score against its bound, scaled to integers since SQL's decimals may be doubles."""
        points, bound, scale = whole_numbers(node)
        is_long = sum(map(abs, points)) >= _INT_LIMIT
        numbers = [self._dialect.cast(str(each), "bigint") if is_long else each for each in points]
        cases = [
            f"CASE WHEN {term.text} THEN {number} ELSE 0 END"
            for term, number in zip(terms, numbers, strict=True)
        ]
        name = cast(Compound, node.operands[0]).name
        label = f"{name or 'points'}, times {scale}" if scale > 1 else name
        total = f"({joined('+', cases or ['0']).text})"
        if label:
            total = f"{sql_comment(label)} {total}"
        return Clause(f"{total} {node.connective.replace('!=', '<>')} {bound}")

    def _spelt_condition(self, condition: Condition) -> Clause:
        if condition.attribute.expression:
            return ComputedColumn(condition.attribute, self._columns, self._dialect).test(condition)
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
        """Refuse a tested column that an engine would take for an earlier one."""
        first_named: dict[object, str] = {}
        for attribute in self._model.schema.columns:
            name = attribute.name
            earlier = first_named.setdefault(self._dialect.name_key(name), name)
            if earlier != name and name in self._columns:
                raise ModelError(
                    f"{self._dialect.title} takes {name_text(earlier)} and {name_text(name)} for "
                    "one name, so the query could read the wrong column.",
                    "Rename one.",
                )
