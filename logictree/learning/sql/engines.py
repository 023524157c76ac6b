"""Running queries on a DuckDB connection or a SparkSession."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.formats.sql import dialects
from logictree.formats.sql.dialects import double
from logictree.runtime.errors import DataError, OptionError, note

__all__ = ["CHANGED", "MISSING", "DuckDB", "Engine", "Spark", "double", "engine_for"]

MISSING = double(np.inf)
CHANGED = "The table changed while it was being read. Learn from a fixed copy."
_SPARK_SETTINGS = {
    # Java only interprets a method of over 8,000 bytes, and twenty columns make one.
    "spark.sql.codegen.hugeMethodLimit": "8000",
    # Under a hash of many renamed columns, the planner's work would double with each.
    "spark.sql.constraintPropagation.enabled": "false",
}


def _unique_name() -> str:
    return f"logictree_{uuid.uuid4().hex}"


def _in_thread(work: Callable[[], Any], stop: Callable[[], object]) -> Any:
    """The work's result. On Ctrl-C, `stop` is called until it has ended, so that none goes on."""
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        try:
            while wait([running], timeout=0.1).not_done:
                pass
        finally:
            while wait([running], timeout=0.01).not_done:
                stop()
        return running.result()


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

    @abstractmethod
    def _store(self, name: str, query: str) -> None: ...

    @abstractmethod
    def _drop(self, name: str) -> None: ...

    @contextmanager
    def tuned(self) -> Iterator[None]:
        """A block in which the engine has the settings that learning needs."""
        yield

    def _columns(self, query: str) -> list[Any]:
        return list(zip(*self._run(query), strict=True))

    def text(self, text: str) -> str:
        return self.dialect.text(text)

    def lookup(self, numbers: NDArray[Any], index: str) -> str:
        """SQL for `numbers[index]`. They are one text, which plans far faster than many items."""
        kind = "DOUBLE" if numbers.dtype.kind == "f" else "INT"
        array = self.dialect.split_array.format(
            text=" ".join(map(repr, numbers.tolist())), kind=kind
        )
        return f"{array}[{index} + {self.dialect.first_index}]"

    def chance(self, values: str, bits: int = 52) -> str:
        """SQL for a number from 0 up to 1, which seems random but depends only on the values."""
        return f"({self.dialect.row_hash.format(values)} & {2**bits - 1}) / {double(2**bits)}"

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
    def stored(self, query: str) -> Iterator[str]:
        """The query's rows as a relation, which the engine keeps until the block ends."""
        relation = name = _unique_name()
        try:
            try:
                with self._errors_named():
                    self._store(name, query)
            except DataError as error:
                note(
                    f"{self.dialect.title} could not keep the binned rows, so each level reads the "
                    f"table again. {_first_lines(error.__cause__)}"
                )
                relation = f"({query})"
            yield relation
        finally:
            # This fails only with the session or the transaction, which take the rows with them.
            with suppress(DataError), self._errors_named():
                self._drop(name)

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        """A block in which any failure of the engine becomes a DataError."""
        try:
            yield
        except Exception as error:  # A lost connection surfaces as all sorts of exception.
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            cause = _first_lines(error)
            raise DataError(f"{self.dialect.title} could not read the table. {cause}") from error


def _first_lines(error: BaseException | None) -> str:
    return str(error).strip().split("\n\n")[0].partition(";\n")[0][:500]


class DuckDB(Engine):
    dialect = dialects.DuckDB()

    def _column_types(self, query: str) -> list[tuple[str, str]]:
        return [row[:2] for row in self._run(f"DESCRIBE {query}")]

    def _run(self, query: str) -> Any:
        return self._fetch_result(query, "fetchall")

    def _columns(self, query: str) -> list[Any]:
        return list(self._fetch_result(query, "fetchnumpy").values())

    def _fetch_result(self, query: str, method: str) -> Any:
        # Left to itself, DuckDB finishes its threads' tasks on Ctrl-C, then raises another error.
        return _in_thread(
            lambda: getattr(self.connection.execute(query), method)(), self.connection.interrupt
        )

    def _store(self, name: str, query: str) -> None:
        self._run(f"CREATE TEMPORARY TABLE {name} AS {query}")

    def _drop(self, name: str) -> None:
        self._run(f"DROP TABLE IF EXISTS temp.main.{name}")


class Spark(Engine):
    dialect = dialects.Spark()

    def _column_types(self, query: str) -> list[tuple[str, str]]:
        types = self._cancellable(lambda: self._session.sql(query).dtypes)
        return [(name, kind.partition(" collate ")[0]) for name, kind in types]

    def _run(self, query: str) -> Any:
        return self._cancellable(lambda: self._session.sql(query).collect())

    def _cancellable(self, work: Callable[[], Any]) -> Any:
        """The work's result. Ctrl-C cancels its jobs, which would go on and hold the cache."""
        from pyspark import inheritable_thread_target

        session, tag = self._session, _unique_name()
        add_tag, cancel = session.addTag, session.interruptTag
        # The jobs that fill a cache belong to a copy of the session, and so lack its tags.
        if context := getattr(session, "_sc", None):
            add_tag, cancel = context.addJobTag, context.cancelJobsWithTag

        def tagged() -> Any:
            add_tag(tag)
            return work()

        inheriting = inheritable_thread_target(session)
        return _in_thread(inheriting(tagged), lambda: cancel(tag))

    def _store(self, name: str, query: str) -> None:
        """The rows are cached when they are first read."""

        def cache() -> None:
            self._session.sql(query).createTempView(name)
            self._session.catalog.cacheTable(name)

        self._cancellable(cache)

    def _drop(self, name: str) -> None:
        self._session.catalog.dropTempView(name)

    @contextmanager
    def tuned(self) -> Iterator[None]:
        with ExitStack() as stack:
            for key, value in _SPARK_SETTINGS.items():
                with suppress(DataError), self._errors_named():  # Some hosts allow no settings.
                    if self._session.conf.get(key, None) is None:
                        stack.callback(self._unset, key)
                        self._session.conf.set(key, value)
            yield

    def _unset(self, key: str) -> None:
        with suppress(DataError), self._errors_named():
            self._session.conf.unset(key)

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
