"""Where a file's CASE expressions stand, and what the names in each of them stand for."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sqlglot import exp

from logictree.formats.sql.script import Node, Script, unreadable
from logictree.model.schema import unused_name
from logictree.model.values import name_text, some_of
from logictree.runtime.errors import LimitError, ModelError

MAX_OUTPUTS = 1_000

_CONSTANTS = exp.Literal | exp.Boolean | exp.Neg | exp.Cast | exp.ByteString | exp.Div | exp.Mul
_CHOICES = ("IFF", "IIF", "DECODE")


class Scope(NamedTuple):
    """A SELECT or an UPDATE, and where its rows come from."""

    query: Node | None = None
    tables: frozenset[str] = frozenset()
    """The name or the alias of each table and subquery that it reads, in lower case."""
    inner_queries: tuple[str, ...] = ()
    """Those that are defined in the same statement."""
    computed: frozenset[str] = frozenset()
    """The names that the statement's other queries give to columns, in lower case."""

    @property
    def where(self) -> Node | None:
        return self.query and self.query.args.get("where")

    def premises(self, name: str, columns: Collection[str]) -> Iterator[str]:
        """What a verdict on the output `name` leaves out, given the columns that it tests."""
        if self.query and self.query.find_ancestor(exp.Select, exp.SetOperation, exp.CTE):
            cte = self.query.find_ancestor(exp.CTE)
            part = name_text(cte.alias) if cte else "one SELECT"
            yield f"for {name_text(name)} as {part} gives it, inside the query"
        if self.inner_queries:
            computed = [name_text(each) for each in columns if each.lower() in self.computed]
            remark = f" (the query itself computes {some_of(computed)})" if computed else ""
            yield f"with the columns of {some_of(self.inner_queries)} as inputs{remark}"
        own = {each.alias.lower() for each in self.query.expressions} if self.query else set()
        if beside := [name_text(each) for each in columns if each.lower() in own - {name.lower()}]:
            yield f"with {some_of(beside)} as input, though the same SELECT gives that name a value"
        if self.where:
            yield "on the rows that the query's WHERE keeps"


class Output(NamedTuple):
    """An expression that holds a CASE, and the query that has it as a column."""

    node: Node
    scope: Scope = Scope()


def outputs_in(script: Script) -> dict[str, Output]:
    """Each column that holds a CASE, by its name, with those of outer queries first."""
    found = [each for statement in script.statements for each in _outputs_of(statement)]
    if not found:
        raise ModelError("it holds no CASE expression, bare or among the columns of a SELECT.")
    if len(found) > MAX_OUTPUTS:
        raise LimitError(
            f"it has {len(found):,} columns with a CASE; the limit is {MAX_OUTPUTS:,}."
        )
    outputs: dict[str, Output] = {}
    for name, output in found:
        outputs[unused_name(name or "outcome", outputs)] = output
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


def with_cast_results(node: Node) -> Node:
    """`CAST(CASE ... END AS type)` as a CASE of cast results. Any other node is left as it is."""
    if not (isinstance(node, exp.Cast) and is_choice(node.this.unnest())):
        return node
    case = exp.Case()
    for test, result in whens(node.this.unnest()):
        if not isinstance(result, exp.Null):
            result = with_cast_results(exp.Cast(this=result.copy(), to=node.to.copy()))
        if test is None:
            case.set("default", result)
        else:
            case.append("ifs", exp.If(this=test.copy(), true=result))
    return case


def _outputs_of(statement: Node) -> Iterator[tuple[str, Output]]:
    if isinstance(statement, exp.Condition | exp.Alias):
        value = statement.unalias().unnest()
        if isinstance(value, _CONSTANTS) or _holds_case(value):
            yield statement.alias, Output(with_cast_results(value))
    parts = list(statement.find_all(exp.Select, exp.Update, exp.CTE, exp.Alias))
    ctes = {each.alias.lower() for each in parts if isinstance(each, exp.CTE)}
    aliases = [each for each in parts if isinstance(each, exp.Alias)]
    for query in (each for each in parts if isinstance(each, exp.Select | exp.Update)):
        if columns := list(_deciding_columns(query, is_outermost=query is statement)):
            scope = _scope(query, ctes, aliases)
            yield from ((name, Output(with_cast_results(value), scope)) for name, value in columns)


def _deciding_columns(query: Node, *, is_outermost: bool) -> Iterator[tuple[str, Node]]:
    """The name and the expression of each column of a query that is a model."""
    for column in query.expressions:
        name, value = column.alias, column.unalias().unnest()
        if isinstance(query, exp.Update) and isinstance(column, exp.EQ):
            name, value = column.this.name, column.expression.unnest()
        # A model with one leaf is exported as a constant.
        is_answer = is_outermost and (len(query.expressions) == 1 or name.startswith("prediction"))
        if _holds_case(value) or (is_answer and isinstance(value, _CONSTANTS)):
            yield name, value


def _scope(query: Node, ctes: set[str], aliases: list[Node]) -> Scope:
    sources = [e.this for e in query.iter_expressions() if isinstance(e, exp.From | exp.Join)]
    if isinstance(query, exp.Update):
        sources.append(query.this)
    inner = []
    for source in sources:
        is_table = isinstance(source, exp.Table) and source.name.lower() not in ctes
        if not is_table or source.alias_column_names:
            name = source.name or source.alias
            inner.append(name_text(name) if name else "a subquery")
    computed = frozenset(each.alias.lower() for each in aliases if each.parent is not query)
    tables = frozenset(each.alias_or_name.lower() for each in sources)
    return Scope(query, tables, tuple(inner), computed)


def _holds_case(node: Node) -> bool:
    return any(map(is_choice, node.walk(prune=lambda part: isinstance(part, exp.Select))))


class Names:
    """Gives each column one name, however the query qualifies it and in whatever letter case."""

    def __init__(self, scope: Scope, grammar: str, preferred: Iterable[str]) -> None:
        self._grammar = grammar
        self._tables = scope.tables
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
                table, parts = ".".join(parts[: at + 1]).lower(), parts[at + 1 :]
        # Letter case counts only in PostgreSQL's double quotes.
        key = ".".join(parts), bool(column.this.args.get("quoted")) and self._grammar == "postgres"
        if key not in self._names:
            usual = self._by_lower_case.setdefault(key[0].lower(), key[0])
            self._names[key] = key[0] if key[1] else usual
        name = self._names[key]
        # With no FROM to go by, `billing.country` may be another column than `country`.
        is_telling = table or not self._knows_tables
        if is_telling and self._table_of.setdefault(name, table) != table:
            cause = f"may or may not be the column {f'{self._table_of[name]}.{name}'.lstrip('.')}"
            raise unreadable(column, cause, "Rename one, or write both alike.")
        return name
