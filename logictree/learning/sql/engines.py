"""DuckDB and Spark behind one small interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from logictree.model.errors import DataError, OptionError


def double(number: float) -> str:
    """A literal that both engines read as exactly this double."""
    return f"CAST('{float(number)!r}' AS DOUBLE)"


MISSING = double(np.inf)


def spark_array(numbers: NDArray[Any], kind: str = "INT") -> str:
    """A constant array written as one text, which Spark plans far faster than its many items."""
    return f"CAST(split('{' '.join(map(repr, numbers.tolist()))}', ' ') AS ARRAY<{kind}>)"


class Engine(ABC):
    """A connection, and the few pieces of SQL in which the engines differ."""

    name: str
    days: str
    """A date `{}` as days from 1970-01-01."""
    position: str
    """The place of `{value}` among `{listed}`, from 1."""
    quantiles: str
    row_hash: str
    """A 64-bit hash of the values `{}`."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    @abstractmethod
    def _column_types(self, query: str) -> list[tuple[str, str]]: ...

    @abstractmethod
    def _run(self, query: str) -> Any:
        """All rows, as tuples."""

    @abstractmethod
    def array(self, items: Sequence[str]) -> str: ...

    @abstractmethod
    def unpivoted(self, kept: str, items: Sequence[str], source: str, where: str = "true") -> str:
        """A query with a row for each item: the kept columns, its `place` from 0 and its `cell`."""

    def _columns(self, query: str) -> list[Any]:
        return list(zip(*self._run(query), strict=True))

    def text(self, text: str) -> str:
        return exp.Literal.string(text).sql(self.name.lower())

    def quoted(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name.lower())

    def relation(self, table: str) -> str:
        """A table's name as SQL. Dots qualify it, unless some table has them in its own name."""
        whole = self.quoted(table)
        if "." not in table:
            return whole
        try:
            self.column_types(whole)
        except DataError:
            return ".".join(map(self.quoted, table.split(".")))
        return whole

    def column_types(self, relation: str) -> list[tuple[str, str]]:
        """Each column's name and its type in capitals, without any length or precision."""
        with self._errors_named():
            types = self._column_types(f"SELECT * FROM {relation}")
        return [(name, kind.upper().partition("(")[0]) for name, kind in types]

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with self._errors_named():
            return [tuple(row) for row in self._run(query)]

    def columns(self, query: str, count: int) -> list[NDArray[Any]]:
        """A large result of numbers, as one array for each of its `count` columns."""
        with self._errors_named():
            return [np.asarray(column) for column in self._columns(query) or [()] * count]

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A lost connection surfaces as all sorts of exception.
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            cause = str(error).strip().split("\n\n")[0].partition(";\n")[0][:500]
            raise DataError(f"{self.name} could not read the table. {cause}") from error


class DuckDB(Engine):
    name = "DuckDB"
    days = "date_diff('day', DATE '1970-01-01', {})"
    position = "list_position({listed}, {value})"
    quantiles = "approx_quantile({value}, CAST({shares} AS FLOAT[]))"
    row_hash = "hash({})"

    def _column_types(self, query: str) -> list[tuple[str, str]]:
        return [row[:2] for row in self._run(f"DESCRIBE {query}")]

    def _run(self, query: str) -> Any:
        return self.connection.execute(query).fetchall()

    def _columns(self, query: str) -> list[Any]:
        return list(self.connection.execute(query).fetchnumpy().values())

    def array(self, items: Sequence[str]) -> str:
        return f"[{', '.join(items)}]"

    def unpivoted(self, kept: str, items: Sequence[str], source: str, where: str = "true") -> str:
        places = self.array([str(place) for place in range(len(items))])
        cells = f"unnest({places}) AS place, unnest({self.array(items)}) AS cell"
        return f"SELECT {kept}, {cells} FROM {source} WHERE {where}"


class Spark(Engine):
    name = "Spark"
    days = "unix_date({})"
    position = "array_position({listed}, {value})"
    quantiles = "percentile_approx({value}, {shares})"
    row_hash = "xxhash64({})"

    def _column_types(self, query: str) -> list[tuple[str, str]]:
        return list(self._session.sql(query).dtypes)

    def _run(self, query: str) -> Any:
        return self._session.sql(query).collect()

    @property
    def _session(self) -> Any:
        if getattr(getattr(self.connection, "_sc", None), "_jsc", True) is None:
            raise ConnectionError("The session has been stopped.")
        return self.connection

    def text(self, text: str) -> str:
        # As bytes, no setting for escapes or for ${variables} can change it.
        return f"CAST(X'{text.encode().hex()}' AS STRING)"

    def array(self, items: Sequence[str]) -> str:
        return f"array({', '.join(items)})"

    def unpivoted(self, kept: str, items: Sequence[str], source: str, where: str = "true") -> str:
        # Spark would push a WHERE down, and work out each column anew wherever it is mentioned.
        cells = f"posexplode(IF({where}, {self.array(items)}, NULL)) AS (place, cell)"
        return f"SELECT {kept}, {cells} FROM {source}"


def engine_for(connection: object) -> Engine:
    kinds = {kind.__name__ for kind in type(connection).__mro__}
    if "DuckDBPyConnection" in kinds:
        return DuckDB(connection)
    if "SparkSession" in kinds:
        return Spark(connection)
    raise OptionError(
        f"Expected a DuckDB connection or a SparkSession, not {type(connection).__name__}."
    )
