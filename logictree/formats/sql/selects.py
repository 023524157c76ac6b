"""Where a file's CASE expressions stand, and what the names in each of them stand for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlglot import exp

from logictree.formats.sql.script import Node, Script, unreadable
from logictree.model.schema import unused_name
from logictree.model.values import name_text, some_of
from logictree.runtime.errors import ModelError

_CONSTANTS = exp.Literal | exp.Boolean | exp.Neg | exp.Cast | exp.ByteString | exp.Div | exp.Mul
_CHOICES = ("IFF", "IIF", "DECODE")


class Output(NamedTuple):
    """An expression that holds a CASE, and the SELECT or UPDATE that has it as a column."""

    node: Node
    query: Node | None = None

    @property
    def sources(self) -> list[Node]:
        """The tables and subqueries that its own query reads."""
        if self.query is None:
            return []
        parts = [
            each for each in self.query.iter_expressions() if isinstance(each, exp.From | exp.Join)
        ]
        updated = [self.query.this] if isinstance(self.query, exp.Update) else []
        return [*updated, *(part.this for part in parts)]

    def premises(self, name: str, columns: Iterable[str]) -> Iterator[str]:
        """What a verdict on it leaves out of the query around it, given the columns it tests."""
        if self.query is None:
            return
        if self.query.find_ancestor(exp.Select, exp.SetOperation, exp.CTE):
            cte = self.query.find_ancestor(exp.CTE)
            part = name_text(cte.alias) if cte else "one SELECT"
            yield f"for {name_text(name)} as {part} gives it, inside the query"
        statement = self.query.root()
        defined = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
        inner = [
            name_text(each.name or each.alias) if each.name or each.alias else "a subquery"
            for each in self.sources
            if not isinstance(each, exp.Table)
            or each.name.lower() in defined
            or each.alias_column_names
        ]
        if inner:
            aliases = (
                each for each in statement.find_all(exp.Alias) if each.parent is not self.query
            )
            made = {each.alias.lower() for each in aliases}
            computed = [name_text(each) for each in columns if each.lower() in made]
            remark = f" (the query itself computes {some_of(computed)})" if computed else ""
            yield f"with the columns of {some_of(inner)} as inputs{remark}"
        if self.query.args.get("where"):
            yield "on the rows that the query's WHERE keeps"


def outputs_in(script: Script) -> dict[str, Output]:
    """Each column that holds a CASE, by its name, with those of outer queries first."""
    outputs: dict[str, Output] = {}
    for statement in script.statements:
        for name, output in _columns(statement):
            outputs[unused_name(name or "outcome", outputs)] = output
    if not outputs:
        raise ModelError("it holds no CASE expression, bare or among the columns of a SELECT.")
    return outputs


def is_choice(node: Node) -> bool:
    """Whether a node is a CASE, or a function that stands for one."""
    if isinstance(node, exp.Anonymous):
        return node.name.upper() in _CHOICES
    # With two arguments, DECODE reads bytes as text.
    is_decode = isinstance(node, exp.Decode) and node.args.get("replace")
    return isinstance(node, exp.Case | exp.If | exp.DecodeCase | exp.Nvl2) or bool(is_decode)


def whens(node: Node) -> Iterator[tuple[Node | None, Node]]:
    """Each WHEN's condition and result, and then no condition with the ELSE's."""
    if isinstance(node, exp.Case | exp.If):
        subject = node.this if isinstance(node, exp.Case) else None
        for when in node.args.get("ifs", [node]):
            test = (
                exp.EQ(this=subject.copy(), expression=when.this.copy()) if subject else when.this
            )
            yield test, when.args["true"]
        yield None, node.args.get("default") or node.args.get("false") or exp.null()
        return
    first, *rest = list(node.iter_expressions()) or [exp.null()]
    is_decode = isinstance(node, exp.Decode | exp.DecodeCase) or node.name.upper() == "DECODE"
    if len(rest) < 2 or not (is_decode or len(rest) == 2):
        raise unreadable(node, "has the wrong number of arguments")
    if isinstance(node, exp.Nvl2):
        first = exp.Not(this=exp.Is(this=first.copy(), expression=exp.null()))
    if not is_decode:
        yield from [(first, rest[0]), (None, rest[1])]
        return
    for value, result in zip(rest[::2], rest[1::2], strict=False):
        # Unlike CASE, DECODE finds a NULL.
        yield exp.NullSafeEQ(this=first.copy(), expression=value.copy()), result
    yield None, rest[-1] if len(rest) % 2 else exp.null()


def _columns(statement: Node) -> Iterator[tuple[str, Output]]:
    if isinstance(statement, exp.Condition | exp.Alias):
        value = statement.unalias().unnest()
        if isinstance(value, _CONSTANTS) or _holds_case(value):
            yield statement.alias, Output(value)
    for query in statement.find_all(exp.Select, exp.Update):
        for column in query.expressions:
            name, value = column.alias, column.unalias().unnest()
            if isinstance(query, exp.Update) and isinstance(column, exp.EQ):
                name, value = column.this.name, column.expression.unnest()
            # A model with one leaf is exported as a constant.
            is_answer = query is statement and (
                len(query.expressions) == 1 or name.startswith("prediction")
            )
            if _holds_case(value) or (is_answer and isinstance(value, _CONSTANTS)):
                yield name, Output(value, query)


def _holds_case(node: Node) -> bool:
    return any(map(is_choice, node.walk(prune=lambda part: isinstance(part, exp.Select))))


class Names:
    """Gives each column one name, however the query qualifies it and in whatever letter case."""

    def __init__(self, output: Output, grammar: str, preferred: Iterable[str]) -> None:
        self._grammar = grammar
        self._tables = {each.alias_or_name.lower() for each in output.sources}
        # A table that a template names could be called anything.
        self._knows_tables = bool(self._tables) and all(each.strip("_") for each in self._tables)
        self._names = {(name, False): name for name in preferred}
        self._by_lower_case = {name.lower(): name for name, _ in reversed(self._names)}
        self._table_of: dict[str, str] = {}

    def of(self, column: Node) -> str:
        """A column's name without its table. A struct's field keeps its path, as in `a.b.c`."""
        parts = [part.name for part in column.parts]
        table = ""
        if len(parts) > 1:
            places = [at for at, part in enumerate(parts[:-1]) if part.lower() in self._tables]
            if places or (len(parts) == 2 and not self._knows_tables):
                at = places[0] if places else 0
                table, parts = parts[at].lower(), parts[at + 1 :]
        # Letter case counts only in PostgreSQL's double quotes.
        key = ".".join(parts), bool(column.this.args.get("quoted")) and self._grammar == "postgres"
        if key not in self._names:
            usual = self._by_lower_case.setdefault(key[0].lower(), key[0])
            self._names[key] = key[0] if key[1] else usual
        name = self._names[key]
        if table and self._table_of.setdefault(name, table) != table:
            cause = f"has the name of a column of {self._table_of[name]}"
            raise unreadable(column, cause, "Rename one in an inner SELECT.")
        return name
