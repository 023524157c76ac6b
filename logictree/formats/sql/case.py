"""One CASE expression as rules.

It is read twice: once to survey how it uses its columns, and once to make its conditions. Alone,
its domain is whatever an opening `WHEN ... THEN NULL` and its query's WHERE let through. Beside
another model it is all that the model accepts, so that `diff` compares what an engine would do.
"""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import Any

from sqlglot import exp

from logictree.formats.branches import Branch, answering, may_hold, split_default
from logictree.formats.domains import widened
from logictree.formats.queries import QueryRules
from logictree.formats.sql.columns import markers_of
from logictree.formats.sql.domains import UNPADDED, Domains, narrowest_attribute
from logictree.formats.sql.operands import idioms, operand, shape
from logictree.formats.sql.predicates import Predicates
from logictree.formats.sql.script import Node, Script, line_of, spelt, too_deep, unreadable
from logictree.formats.sql.selects import Names, Output, is_choice, whens
from logictree.formats.sql.survey import Survey, Uses, inferred_attribute, with_literals
from logictree.model.condition import Condition, anything
from logictree.model.expression import with_operands
from logictree.model.formula import (
    FALSE,
    TRUE,
    Compound,
    Formula,
    all_of,
    any_of,
    conditions_in,
    negation,
)
from logictree.model.limits import MAX_CLASSES
from logictree.model.reading import Reading
from logictree.model.rules import Rule
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import Outcome, name_text, plain_text
from logictree.runtime.errors import ModelError


class Case:
    """An output of a query. Its columns are spelt as `names` are, where letter case is free."""

    def __init__(
        self, script: Script, name: str, output: Output, names: Iterable[str] = ()
    ) -> None:
        self.script, self.name, self.output = script, name, output
        if script.has_template(output.node):
            remedy = "Load what `dbt compile` makes of the file."
            raise ModelError(f"the CASE of {name_text(name)} holds a template.", remedy)
        if not is_choice(output.node) and any(map(is_choice, output.node.walk())):
            cause = "has a CASE inside another expression"
            raise unreadable(output.node, cause, "Select the CASE itself.")
        self._names = Names(output.scope, script.grammar, names)
        self._survey = Survey(self._names, script)
        self.uses = self._survey.uses
        self._filters: list[Node] = []
        surveying = Predicates(script, self._survey)
        try:
            self._outcomes = [branch.outcome for branch in self._branches(surveying)]
            self._filters = list(self._own_filters())
        except RecursionError:
            raise too_deep() from None
        for test in self._filters:
            surveying.read(test)

    def rules(self, like: Schema | None = None) -> QueryRules:
        """The rules alone or, given another model's schema, over the attributes that it has."""
        try:
            rules = self._rules(like)
            if like is not None:
                return rules
            # `predict` reads only tested columns, so any other's `THEN NULL` must stay a test.
            untested = self.uses.keys() - rules.schema.only(rules.tested).keys()
            return self._rules(None, untested) if untested else rules
        except RecursionError:
            raise too_deep() from None

    def _rules(self, like: Schema | None, kept_wide: Container[str] = ()) -> QueryRules:
        """As `rules`. No `THEN NULL` narrows the domain of a column that is `kept_wide`."""
        columns = self._attributes(like)
        for name, accepted in self._accepted(columns).items():
            if name in kept_wide:
                continue
            if like is None:
                keep_kind = any(self.uses[name].kinds)
                columns[name] = narrowest_attribute(accepted, keep_kind=keep_kind)
            elif name not in like or not like[name].declared:
                columns[name] = replace(accepted.attribute, nullable=accepted.missing)
        domains = Domains(columns, self._names)
        possible = (
            b for b in self._branches(Predicates(self.script, domains)) if may_hold(b.formula)
        )
        branches, default = split_default(answering(possible))
        tested = (test.attribute for test in conditions_in(*(each.formula for each in branches)))
        attributes = with_operands([*columns.values(), *(e for e in tested if e.expression)])
        target = _target(self.name, self._outcomes, None if like is None else like.target)
        if any(each.name == target.name for each in attributes):
            target = replace(target, name=unused_name(target.name, [e.name for e in attributes]))
        rules = tuple(
            Rule(branch.formula, _as_outcome(branch.outcome, target), tier, branch.line)
            for tier, branch in enumerate(branches)
        )
        premises = [*self.output.scope.premises(self.name, columns), *domains.premises]
        if any(each.reading.dates_only for each in columns.values()):
            premises.append("on dates with no time of day")
        if any(each.reading.unpadded_only for each in columns.values()):
            premises.append(UNPADDED)
        return QueryRules(
            Schema(tuple(attributes), target),
            rules,
            default and _as_outcome(default.outcome, target),
            case=self,
            premises=tuple(premises),
        )

    def _attributes(self, like: Schema | None) -> dict[str, Attribute]:
        """Each column's attribute: that of `like` if it fits, with its default written out."""
        given: dict[str, Attribute] = {}
        for own in like.columns if like else ():
            if own.name in self.uses and (own.declared or own.values or own.is_ordered):
                guarded = self.uses[own.name].guarded_kind.replace("day", "date")
                if guarded in ("", own.kind) or (guarded, own.kind) == ("number", "integer"):
                    given[own.name] = own
        kinds = self._survey.kinds({name: own.kind for name, own in given.items()})
        for own in like.columns if like else ():
            # Text that is only compared with other text lists no values, yet says how it is read.
            if kinds.get(own.name) == own.kind == "category":
                given[own.name] = own
        return {
            name: _as_an_engine_sees(given[name], uses)
            if name in given
            else inferred_attribute(name, kinds[name], uses, self.script.engine)
            for name, uses in self.uses.items()
        }

    def _own_filters(self) -> Iterator[Node]:
        """The parts of its query's WHERE that test only the columns that the CASE tests."""
        where = self.output.scope.where
        if not where or self.script.has_control_tags:
            return
        whole = where.this.unnest()
        for test in whole.flatten() if isinstance(whole, exp.And) else [whole]:
            if "_" * 5 in spelt(test):  # It holds what stands in for a template.
                continue
            trial = Survey(Names(self.output.scope, self.script.grammar, self.uses), self.script)
            try:
                Predicates(self.script, trial).read(test)
            except ModelError:
                continue  # A verdict says that it is about the rows that the WHERE keeps.
            if trial.uses and trial.uses.keys() <= self.uses.keys():
                yield test

    def _accepted(self, columns: dict[str, Attribute]) -> dict[str, Condition]:
        """What each column's tests in the WHERE and the opening `THEN NULL`s let through."""
        predicates = Predicates(self.script, Domains(columns, self._names))
        accepted = {name: anything(attribute) for name, attribute in columns.items()}
        refusals = [negation(predicates.read(test)) for test in self._filters]
        for test, result in whens(self.output.node) if is_choice(self.output.node) else ():
            if test is None or not isinstance(result.unnest(), exp.Null):
                break
            refusals.append(self._refused(test, predicates))
        for refused in refusals:
            is_or = isinstance(refused, Compound) and refused.connective == "or"
            for part in refused.operands if isinstance(refused, Compound) and is_or else [refused]:
                if isinstance(part, Condition) and part.attribute.name in accepted:
                    accepted[part.attribute.name] -= part
        return accepted

    def _refused(self, test: Node, predicates: Predicates) -> Formula:
        """Where a WHEN that gives NULL holds. Our own tests of a cell's type hold on no value."""
        test = test.unnest()
        guards = idioms(self.script.grammar).guards
        if kind := None if isinstance(test, exp.Or) else guards.get(shape(test)):
            uses = self._survey.of(test.find(exp.Column))
            if kind == "unpadded":
                uses.computed_trims |= {False, True}
            elif uses.guarded_kind not in ("integer", "day"):
                uses.guarded_kind = kind
            return FALSE
        if not isinstance(test, exp.And | exp.Or):
            return predicates.read(test)
        parts = [self._refused(part, predicates) for part in test.flatten()]
        if isinstance(test, exp.Or):
            return any_of(parts) if any(part is not FALSE for part in parts) else FALSE
        return FALSE if any(part is FALSE for part in parts) else all_of(parts)

    def _branches(self, predicates: Predicates) -> Iterator[Branch]:
        """Each THEN and ELSE, in order, with the WHENs that lead to it."""
        for test in self._filters:
            yield Branch(negation(predicates.read(test)), None, line_of(test) or 1)
        pending: list[tuple[Node, Formula, int | None]] = [(self.output.node, TRUE, None)]
        while pending:
            node, path, line = pending.pop()
            node = node.unnest()
            if not is_choice(node):
                yield Branch(path, self._constant_result(node), line)
                continue
            ways = []
            for test, result in whens(node):
                if test is None:
                    ways.append((result, path, line))
                    continue
                if isinstance(result, exp.Null):
                    holds = self._refused(test, predicates)
                else:
                    holds = predicates.read(test)
                ways.append((result, all_of([path, holds]), line_of(test) or 1))
            pending += reversed(ways)

    def _constant_result(self, node: Node) -> Outcome | None:
        result = operand(node, self.script)
        if result is None or result.column:
            is_quoted = isinstance(node, exp.Column) and node.this.args.get("quoted")
            remedy = "If it is text, put it in single quotes." if is_quoted else ""
            raise unreadable(node, "is not a constant, as each THEN and ELSE must be", remedy)
        value = result.value
        return value if value is None or isinstance(value, str | int | float) else plain_text(value)


def _as_an_engine_sees(own: Attribute, uses: Uses) -> Attribute:
    """Another model's attribute with no default and no markers, but all that they stand for."""
    wide = widened(own)
    markers: Any = () if wide.is_ordered or wide.kind == "boolean" else markers_of(own)
    # A typed column cannot hold a word such as NA, which is NULL by the time that a query runs.
    words = [
        text
        for text in own.reading.missing
        if wide.is_ordered and not replace(own, reading=Reading(missing=(text,))).blanks
    ]
    wide = replace(
        wide,
        values=(*wide.values, *markers),
        declared=True,
        unquoted=(),
        reading=replace(own.reading, missing=tuple(words)),
    )
    return with_literals(wide, uses.atoms)


def _target(name: str, outcomes: list[Any], like: Attribute | None) -> Attribute:
    """The attribute that holds a CASE's results, with the types of `like` where they fit."""
    given = [each for each in outcomes if each is not None]
    types = set(map(type, given))
    if not given:
        raise ModelError(f"{name_text(name)} is NULL on every row.")
    if types == {bool} or (like and like.kind == "boolean" and set(given) <= {0, 1}):
        return Attribute(name, "boolean")
    if types <= {int, float} and (float in types or len(set(given)) > MAX_CLASSES):
        return Attribute(name, "number")
    # One column has one type, so classes of several types are written as text.
    is_mixed = like is not None and len(set(map(type, like.values))) > 1
    classes = {plain_text(each): each for each in like.values} if like and is_mixed else {}
    values = (plain_text(each) if isinstance(each, float) else each for each in given)
    return Attribute(name, "category", tuple(classes.get(each, each) for each in values))


def _as_outcome(value: Any, target: Attribute) -> Outcome:
    if target.kind != "category":
        return bool(value) if target.kind == "boolean" else float(value)
    if target.index_of(value) is not None:
        return value  # type: ignore[no-any-return]
    return next(each for each in target.values if plain_text(each) == plain_text(value))
