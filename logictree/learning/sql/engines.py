"""Running queries on a DuckDB connection or a SparkSession."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.formats.sql import dialects
from logictree.formats.sql.dialects import double
from logictree.model.errors import DataError, OptionError

__all__ = ["MISSING", "DuckDB", "Engine", "Spark", "double", "engine_for", "spark_array"]

MISSING = double(np.inf)


def spark_array(numbers: NDArray[Any], kind: str = "INT") -> str:
    """A constant array written as one text, which Spark plans far faster than its many items."""
    return f"CAST(split('{' '.join(map(repr, numbers.tolist()))}', ' ') AS ARRAY<{kind}>)"


class Engine(ABC):
    """A connection, whose failures become DataErrors."""

    dialect: dialects.CountingDialect

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    @abstractmethod
    def _column_types(self, query: str) -> list[tuple[str, str]]: ...

    @abstractmethod
    def _run(self, query: str) -> Any:
        """All rows, as tuples."""

    def _columns(self, query: str) -> list[Any]:
        return list(zip(*self._run(query), strict=True))

    def text(self, text: str) -> str:
        return self.dialect.text(text)

    def relation(self, table: str) -> str:
        """A table's name as SQL. Dots qualify it, unless some table has them in its own name."""
        whole = self.dialect.quoted(table)
        if "." not in table:
            return whole
        try:
            self.column_types(whole)
        except DataError:
            return ".".join(map(self.dialect.quoted, table.split(".")))
        return whole

    def column_types(self, relation: str) -> list[tuple[str, str]]:
        """Each column's name and its type in capitals, without any length or precision."""
        with self._errors_named():
            types = self._column_types(f"SELECT * FROM {relation}")
        return [(name, kind.upper().partition("(")[0].removesuffix("_NS")) for name, kind in types]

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
            raise DataError(f"{self.dialect.title} could not read the table. {cause}") from error


class DuckDB(Engine):
    dialect = dialects.DuckDB()

    def _column_types(self, query: str) -> list[tuple[str, str]]:
        return [row[:2] for row in self._run(f"DESCRIBE {query}")]

    def _run(self, query: str) -> Any:
        return self.connection.execute(query).fetchall()

    def _columns(self, query: str) -> list[Any]:
        return list(self.connection.execute(query).fetchnumpy().values())


class Spark(Engine):
    dialect = dialects.Spark()

    def _column_types(self, query: str) -> list[tuple[str, str]]:
        types = self._session.sql(query).dtypes
        return [(name, kind.partition(" collate ")[0]) for name, kind in types]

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


def engine_for(connection: object) -> Engine:
    kinds = {kind.__name__ for kind in type(connection).__mro__}
    if "DuckDBPyConnection" in kinds:
        return DuckDB(connection)
    if "SparkSession" in kinds:
        return Spark(connection)
    raise OptionError(
        f"Expected a DuckDB connection or a SparkSession, not {type(connection).__name__}."
    )
