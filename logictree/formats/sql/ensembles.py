"""A sum of trees as SQL: a CASE for each tree, added in the model's own order."""

from logictree.formats.sql.columns import literals_of
from logictree.formats.sql.dialects import Dialect
from logictree.formats.sql.statements import INDENT, CaseWriter
from logictree.model.ensemble import Ensemble
from logictree.model.probabilities import chosen_class, is_wanted
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import value_key

MAX_LEAVES = 200_000
_LONGEST_SUM = 400
"""Engines parse a sum as a tree as deep as it is long, and stop at 1,000."""
_LARGEST_EXPONENT = 700
"""Past this, PostgreSQL's EXP raises an error."""


def ensemble_columns(model: Ensemble, dialect: Dialect, proba: object) -> dict[str, list[str]]:
    """The lines of `prediction` and, if `proba` asks for it, of `probability`."""
    model.require_at_most(MAX_LEAVES // model.members[0].points.shape[1], "SQL")
    writer = _SumWriter(model, dialect)
    columns = {"prediction": writer.guarded(writer.outcome())}
    if is_wanted(proba):
        chosen = value_key(model.schema.classes[chosen_class(model.schema, proba)])
        index = [value_key(each) for each in model.link.classes].index(chosen)
        columns["probability"] = writer.guarded(writer.value(index))
    return columns


class _SumWriter:
    def __init__(self, model: Ensemble, dialect: Dialect) -> None:
        self._model, self._link, self._dialect = model, model.link, dialect
        self._cases = CaseWriter(model, dialect)
        self._greatest, self._least = dialect.extremes["max"], dialect.extremes["min"]
        self._totals = [self._total(index) for index in range(len(model.base))]
        self._names = [unused_name(f"score_{at}", model.schema) for at in range(len(model.base))]

    def guarded(self, lines: list[str]) -> list[str]:
        """An expression that is NULL on the rows that the model does not accept."""
        if not (refusals := self._cases.refusal_lines()):
            return lines
        return ["CASE", *refusals, *(INDENT + line for line in _enclosed("ELSE ", lines)), "END"]

    def outcome(self) -> list[str]:
        link = self._link
        if not link.classes:
            return self.value(0)
        literals = literals_of(self._model.schema.target, self._dialect)
        classes = [literals[value_key(each)] for each in link.classes]
        if link.function == "logistic":
            test = f" >= {self._dialect.double(link.threshold)}"
            ending = f"{test} THEN {classes[1]} ELSE {classes[0]} END"
            return _enclosed("CASE WHEN ", self._totals[0], ending)
        if len(classes) == 1:
            return classes
        if len(classes) == 2:
            ending = f" THEN {classes[1]} ELSE {classes[0]} END"
            return _enclosed("CASE WHEN ", self._score(1)) + _enclosed("> ", self._score(0), ending)
        choices = " ".join(map("WHEN {} THEN {}".format, self._names, classes))
        return self._from_scores(f"CASE {self._greatest}({', '.join(self._names)}) {choices} END")

    def value(self, index: int) -> list[str]:
        """The number that the model predicts, or the probability of one of the link's classes."""
        function = self._link.function
        opening = f"EXP({self._least}({_LARGEST_EXPONENT}, {self._greatest}(-{_LARGEST_EXPONENT}, "
        if function == "identity":
            return self._score(index)
        if function == "exp":
            return _enclosed(opening, self._score(0), ")))")
        if function == "logistic":
            sign = "" if self._link.classes and index == 0 else "-"
            return _enclosed(f"(1 / (1 + {opening}{sign}", self._score(0), ")))))")
        odds = (f"{opening}{name} - {self._names[index]})))" for name in self._names)
        return self._from_scores(f"1 / ({' + '.join(odds)})")

    def _from_scores(self, expression: str) -> list[str]:
        """An expression of the scores by name, so that each is written once."""
        lines = [f"(SELECT {expression} FROM (SELECT"]
        for index, name in enumerate(self._names):
            comma = "," if name != self._names[-1] else ""
            lines += _enclosed("", self._score(index), f" AS {name}{comma}")
        return [*lines, ") AS scores)"]

    def _score(self, index: int) -> list[str]:
        if self._link.divisor == 1:
            return self._totals[index]
        divisor = self._dialect.double(self._link.divisor)
        return _enclosed("(", self._totals[index], f" / ({divisor}))")

    def _total(self, index: int) -> list[str]:
        model, double = self._model, self._dialect.double
        schema = Schema(model.schema.attributes, Attribute(model.schema.target.name, "number"))
        terms = []
        for number, member in enumerate(model.members):
            if 0 <= (column := index - member.first) < member.points.shape[1]:
                tree = model.member_tree(member, schema, member.points[:, column].tolist())
                terms.append(_enclosed(f"/* tree {number} */ ", self._cases.number_lines(tree, [])))
        groups = [terms[at : at + _LONGEST_SUM] for at in range(0, len(terms), _LONGEST_SUM)]
        first, *rest = groups or [[]]
        return _sum_lines([[double(model.base[index])], *first, *map(_sum_lines, rest)])


def _sum_lines(terms: list[list[str]]) -> list[str]:
    lines = [*terms[0], *(line for term in terms[1:] for line in _enclosed("+ ", term))]
    return ["(", *(INDENT + line for line in lines), ")"]


def _enclosed(before: str, lines: list[str], after: str = "") -> list[str]:
    lines = [before + lines[0], *lines[1:]]
    lines[-1] += after
    return lines
