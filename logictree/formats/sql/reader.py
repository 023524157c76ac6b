"""A CASE expression, bare or in a SELECT, as rules.

SQL declares no domains. Loaded alone, a column takes any value of its kind, and NULL, but for what
an opening `WHEN ... THEN NULL` refuses. Beside another model it is read again, over all that the
model accepts, so that `diff` compares what an engine would really compute.
"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sqlglot
from sqlglot import exp

from logictree.formats.branches import Branch, answering, may_hold, split_default
from logictree.formats.domains import widened
from logictree.formats.outputs import loading, picked_outputs
from logictree.formats.sql.domains import (
    inferred_attribute,
    narrowed,
    passing,
    with_literals,
)
from logictree.formats.sql.operands import Node, idioms, line_of, operand, shape, unreadable
from logictree.formats.sql.predicates import Atom, Predicates
from logictree.formats.sql.query_rules import QueryRules
from logictree.model.condition import Condition, anything
from logictree.model.formula import FALSE, TRUE, Compound, Formula, all_of, any_of
from logictree.model.limits import MAX_CLASSES
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import Outcome, name_text, plain_text
from logictree.runtime.errors import LimitError, ModelError, note

MAX_SQL_LENGTH = 20_000_000

# The first to parse decides. DuckDB's CASE reads as PostgreSQL's does.
_DIALECTS = ("postgres", "sqlite", "spark", "duckdb")
_NAMED_DIALECT = re.compile(rf"(?:--|/\*) *dialect: *({'|'.join(_DIALECTS)})", re.IGNORECASE)
_UNKNOWN = Attribute("", "category", open=True, nullable=True)


def read_sql(content: bytes, source: str, target: str | None = None) -> list[RuleSet]:
    """The rules of each CASE in a file of SQL, or of just the one named `target`."""
    from logictree.api.storage import decoded

    text = decoded(content, source)
    with loading(source):
        query = Query(text)
        if query.has_where:
            note("The query's WHERE is passed over, so its CASE is read for every row.")
        names = list(query.cases)
        first, *others = [name.rstrip("_") for name in names] or [""]
        if target is None and first == "prediction" and set(others) <= {"probability", "rule"}:
            target = names[0]  # The others are those that `to_sql` can add.
        return [query.rules(names[at]) for at in picked_outputs(names, target)]


class Query:
    """The CASE expressions of a file of SQL, by the names of their outputs."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_SQL_LENGTH:
            raise LimitError(f"it is past the limit for SQL, {MAX_SQL_LENGTH:,} characters.")
        self.text = text
        self.dialect, statement = _parsed(text)
        self.cases = _cases(statement)
        self.has_where = statement.find(exp.Where) is not None

    def rules(self, output: str, like: Schema | None = None) -> QueryRules:
        """The rules of an output. With `like`, its columns are read as that schema's attributes."""
        try:
            found = _Case(self.cases[output], self.dialect).rules(output, like)
        except RecursionError:
            raise _too_deep() from None
        return QueryRules(found.schema, found.rules, found.otherwise, text=self.text, output=output)


def _too_deep() -> LimitError:
    return LimitError("its brackets or its CASEs nest deeper than can be parsed, about 50 levels.")


def _parsed(text: str) -> tuple[str, Node]:
    named = _NAMED_DIALECT.search(text)
    faults: list[Exception] = []
    for dialect in [named[1].lower()] if named else _DIALECTS:
        try:
            statements = _statements(text, dialect)
        except sqlglot.errors.SqlglotError as error:
            if isinstance(error.__cause__, RecursionError):  # As newer versions report it.
                raise _too_deep() from None
            faults.append(error)
            continue
        if len(statements) != 1:
            raise ModelError(f"it holds {len(statements)} statements, and needs just one.")
        if not named and dialect == "sqlite":
            _require_plain_strings(statements[0], text)
        return dialect, statements[0]
    places = [each for fault in faults for each in getattr(fault, "errors", [])[:1]]
    place = max(places, key=lambda each: (each["line"], each["col"]), default=None)
    where = f"at line {place['line']}, near `{place['highlight']}`" if place else "up to its end"
    raise ModelError(f"it cannot be read as SQL {where}.")


def _statements(text: str, dialect: str) -> list[Node]:
    logger = logging.getLogger("sqlglot")  # It logs what it cannot parse, and we say so ourselves.
    was_disabled, logger.disabled = logger.disabled, True
    try:
        found = sqlglot.parse(text, dialect)
    except RecursionError:
        raise _too_deep() from None
    finally:
        logger.disabled = was_disabled
    return [each for each in found if each and not isinstance(each, exp.Semicolon)]


def _require_plain_strings(statement: Node, text: str) -> None:
    """With names in backticks, a backslash is an escape to Spark and a character to SQLite."""
    if "`" in text and not re.search(r"COLLATE (?:NOCASE|BINARY)|TYPEOF\(.*\* 0", text):
        for literal in statement.find_all(exp.Literal):
            if literal.is_string and "\\" in literal.name:
                raise unreadable(
                    literal,
                    "has a backslash, which engines read differently. Open the file with "
                    "`-- dialect: spark` or `-- dialect: sqlite`",
                )


def _cases(statement: Node) -> dict[str, Node]:
    statement = statement.expression if isinstance(statement, exp.Create) else statement
    columns = [statement.unnest()] if statement else []
    if isinstance(select := columns and columns[0], exp.Select):
        # A query inside could give a column another meaning under the same name.
        renamings = (each for each in select.find_all(exp.TableAlias) if each.columns)
        queries = (each for each in select.find_all(exp.Select) if each is not select)
        if inner := next(queries, None) or next(renamings, None):
            raise unreadable(inner, "is a query or a renaming inside the query, which is not read")
        columns = select.expressions
    cases: dict[str, Node] = {}
    for column in columns:
        value = column.unalias().unnest()
        is_constant = isinstance(
            value,
            exp.Literal | exp.Boolean | exp.Neg | exp.Cast | exp.ByteString | exp.Div | exp.Mul,
        )
        is_answer = len(columns) == 1 or column.alias.startswith("prediction")
        if isinstance(value, exp.Case | exp.If) or (is_constant and is_answer):
            cases[unused_name(column.alias or "outcome", cases)] = value
        elif value.find(exp.Case):
            raise unreadable(value, "has a CASE inside another expression. Select the CASE itself")
    if not cases:
        raise ModelError("it holds no CASE expression, bare or among the columns of a SELECT.")
    return cases


class _Case:
    def __init__(self, node: Node, dialect: str) -> None:
        self._node, self._dialect = node, dialect
        self._names: dict[tuple[str, bool], str] = {}
        self._tables: dict[str, str] = {}
        self._atoms: dict[str, list[Atom]] = {}
        self._guarded_kinds: dict[str, str] = {}
        self._attributes: dict[str, Attribute] = {}
        self._like: dict[str, Attribute] = {}

    def rules(self, output: str, like: Schema | None) -> RuleSet:
        self._like = dict(like or {})
        outcomes = [
            branch.outcome for branch in self._branches(Predicates(self._dialect, self._note))
        ]
        self._attributes = {name: self._attribute(name) for name in self._atoms}
        predicates = Predicates(self._dialect, self._passing)
        for name, accepted in self._accepted(predicates).items():
            own = self._like.get(name)
            if like is None:
                self._attributes[name] = narrowed(accepted)
            elif own is None or not own.declared:
                self._attributes[name] = replace(accepted.attribute, nullable=accepted.missing)
        target = _target(output, outcomes, None if like is None else like.target)
        possible = (b for b in self._branches(predicates) if may_hold(b.formula))
        branches, default = split_default(answering(possible))
        rules = [
            Rule(branch.formula, _outcome(branch.outcome, target), tier, branch.line)
            for tier, branch in enumerate(branches)
        ]
        if target.name in self._attributes:
            target = replace(target, name=unused_name(target.name, self._attributes))
        schema = Schema(tuple(self._attributes.values()), target)
        return RuleSet(schema, tuple(rules), default and _outcome(default.outcome, target))

    def _name(self, column: Node) -> str:
        """A column's one name. Its letter case counts only in PostgreSQL's double quotes."""
        key = column.name, bool(column.this.args.get("quoted")) and self._dialect == "postgres"
        if key not in self._names:
            known = [*self._like, *self._names.values()]
            alike = [name for name in known if name.lower() == key[0].lower() and not key[1]]
            self._names[key] = key[0] if key[0] in known or not alike else alike[0]
        name = self._names[key]
        if column.table and self._tables.setdefault(name, column.table) != column.table:
            raise unreadable(
                column, f"has the name of a column of {self._tables[name]}. Rename one"
            )
        return name

    def _note(self, atom: Atom) -> Condition:
        self._atoms.setdefault(self._name(atom.subject.column), []).append(atom)
        return anything(_UNKNOWN)

    def _passing(self, atom: Atom) -> Condition:
        return passing(atom, self._attributes[self._name(atom.subject.column)])

    def _attribute(self, name: str) -> Attribute:
        atoms, guarded = self._atoms[name], self._guarded_kinds.get(name, "")
        own = self._like.get(name)
        kinds = {"number": ("number", "integer"), "": (own and own.kind,)}.get(guarded, (guarded,))
        if (
            own is None
            or own.kind not in kinds
            or not (own.declared or own.values or own.is_ordered)
        ):
            return inferred_attribute(name, atoms, guarded)
        own = replace(
            widened(own), nullable=widened(own).nullable or not own.declared, declared=True
        )
        return with_literals(own, atoms)

    def _accepted(self, predicates: Predicates) -> dict[str, Condition]:
        """What each column's tests in the opening `WHEN ... THEN NULL`s let through."""
        accepted = {name: anything(attribute) for name, attribute in self._attributes.items()}
        for test, result in _whens(self._node):
            if test is None or not isinstance(result.unnest(), exp.Null):
                break
            refused = self._refused(test, predicates)
            is_or = isinstance(refused, Compound) and refused.connective == "or"
            for part in refused.operands if isinstance(refused, Compound) and is_or else [refused]:
                if isinstance(part, Condition):
                    accepted[part.attribute.name] -= part
        return accepted

    def _refused(self, test: Node, predicates: Predicates) -> Formula:
        """Where a WHEN that gives NULL holds. Our own tests of a cell's type hold on no value."""
        test = test.unnest()
        kind = None if isinstance(test, exp.Or) else idioms(self._dialect).guards.get(shape(test))
        if kind:
            name = self._name(test.find(exp.Column))
            self._atoms.setdefault(name, [])
            if self._guarded_kinds.get(name) != "integer":
                self._guarded_kinds[name] = kind
            return FALSE
        if not isinstance(test, exp.And | exp.Or):
            return predicates.truth(test).true
        parts = [self._refused(part, predicates) for part in test.flatten()]
        if isinstance(test, exp.Or):
            return any_of(parts) if any(part is not FALSE for part in parts) else FALSE
        return FALSE if any(part is FALSE for part in parts) else all_of(parts)

    def _branches(self, predicates: Predicates) -> Iterator[Branch]:
        """Each THEN and ELSE, in order, with the WHENs that lead to it."""
        pending: list[tuple[Node, Formula, int | None]] = [(self._node, TRUE, None)]
        while pending:
            node, path, line = pending.pop()
            node = node.unnest()
            if isinstance(node, exp.Case | exp.If):
                ways = []
                for test, result in _whens(node):
                    if test is None:
                        ways.append((result, path, line))
                        continue
                    if isinstance(result, exp.Null):
                        holds = self._refused(test, predicates)
                    else:
                        holds = predicates.truth(test).true
                    ways.append((result, all_of([path, holds]), line_of(test) or 1))
                pending += reversed(ways)
                continue
            result = operand(node, self._dialect)
            if result.column:
                raise unreadable(node, "is not a constant, as each THEN and ELSE must be")
            value = result.value
            is_outcome = value is None or isinstance(value, str | int | float)
            outcome: Any = value if is_outcome else plain_text(value)
            yield Branch(path, outcome, line)


def _whens(node: Node) -> Iterator[tuple[Node | None, Node]]:
    """Each WHEN's condition and result, and then no condition with the ELSE's."""
    if not isinstance(node, exp.Case | exp.If):
        return
    subject = node.this if isinstance(node, exp.Case) else None
    for when in node.args.get("ifs", [node]):
        test = exp.EQ(this=subject.copy(), expression=when.this.copy()) if subject else when.this
        yield test, when.args["true"]
    yield None, node.args.get("default") or node.args.get("false") or exp.null()


def _target(name: str, outcomes: list[Any], like: Attribute | None) -> Attribute:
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


def _outcome(value: Any, target: Attribute) -> Outcome:
    if target.kind != "category":
        return bool(value) if target.kind == "boolean" else float(value)
    if target.index_of(value) is not None:
        return value  # type: ignore[no-any-return]
    return next(each for each in target.values if plain_text(each) == plain_text(value))
