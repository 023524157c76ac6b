"""Exports run for real. Each runner gives one outcome per row, and None where a row is refused."""

import math
import sqlite3
import warnings
from contextlib import closing
from datetime import date, time

import pyarrow as pa

import logictree as lt

_ARROW_TYPES = {
    "text": pa.string(),
    "bigint": pa.int64(),
    "boolean": pa.bool_(),
    "double precision": pa.float64(),
    "real": pa.float32(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "time": pa.time64("us"),
}


def column_types(schema):
    """The SQL type of each attribute. Integers are doubles, so that a cell can be fractional."""
    plain = {"boolean": "boolean", "date": "date", "time": "time"}
    types = {}
    for attribute in schema.columns:
        name = attribute.name
        if attribute.kind == "category":
            is_coded = attribute.values and type(attribute.values[0]) is int
            types[name] = "bigint" if is_coded else "text"
        else:
            types[name] = plain.get(attribute.kind, "double precision")
    return types


def arrow_table(types, rows):
    columns = {
        name: pa.array([row[name] for row in rows], _ARROW_TYPES[kind])
        for name, kind in types.items()
    }
    return pa.table({**columns, "_row": range(len(rows))})


def _definitions(types):
    quoted = {'"' + name.replace('"', '""') + '"': kind for name, kind in types.items()}
    return ", ".join([*(f"{name} {kind}" for name, kind in quoted.items()), "_row bigint"])


def _query(model, dialect, options):
    return f"SELECT {lt.to_sql(model, dialect, **options)} FROM cells ORDER BY _row"


def in_sqlite(model, types, rows, **options):
    def stored(cell):
        return cell.isoformat() if isinstance(cell, date | time) else cell

    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE cells ({_definitions(types)})")
        connection.executemany(
            f"INSERT INTO cells VALUES ({'?, ' * len(types)}?)",
            ([*(stored(row[name]) for name in types), at] for at, row in enumerate(rows)),
        )
        found = [outcome for (outcome,) in connection.execute(_query(model, "sqlite", options))]
    if model.schema.target.kind == "boolean":
        return [{0: False, 1: True, None: None}[outcome] for outcome in found]
    return found


def in_duckdb(connection):
    def run(model, types, rows, **options):
        connection.from_arrow(arrow_table(types, rows)).to_table("cells")
        try:
            return [
                each for (each,) in connection.execute(_query(model, "duckdb", options)).fetchall()
            ]
        finally:
            connection.execute("DROP TABLE cells")

    return run


def in_postgres(connection):
    def run(model, types, rows, **options):
        with connection.transaction(force_rollback=True), connection.cursor() as cursor:
            cursor.execute(f"CREATE TABLE cells ({_definitions(types)})")
            with cursor.copy("COPY cells FROM STDIN") as copy:
                for at, row in enumerate(rows):
                    copy.write_row([*(row[name] for name in types), at])
            return [outcome for (outcome,) in cursor.execute(_query(model, "postgres", options))]

    return run


def in_spark(session):
    def run(model, types, rows, **options):
        # Before Spark 4.1 a time of day can only be text.
        times = [name for name, kind in types.items() if kind == "time"]
        rows = [row | {name: row[name] and str(row[name]) for name in times} for row in rows]
        types = types | dict.fromkeys(times, "text")
        # Spread over partitions, the rows meet compiled code, as a real table's would.
        frame = session.createDataFrame(arrow_table(types, rows)).repartition(2)
        frame.createOrReplaceTempView("cells")
        query = f"SELECT _row, {lt.to_sql(model, 'spark', **options)} FROM cells"
        return [outcome for _, outcome in sorted(map(tuple, session.sql(query).collect()))]

    return run


def exported_predict(model, **options):
    module = {}
    exec(lt.to_python(model, **options), module)
    return module["predict"]


def in_python(model, _types, rows, **options):
    predict = exported_predict(model, **options)

    def outcome(row):
        try:
            return predict(row)
        except ValueError:
            return None

    return list(map(outcome, rows))


def in_logictree(model, _types, rows, **options):
    """`predict` refuses a whole table for one row, so it is halved until that row is alone."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", lt.LogicTreeWarning)
            return lt.predict(model, rows, **options).tolist()
    except lt.LogicTreeError:
        if len(rows) == 1:
            return [None]
    half = math.ceil(len(rows) / 2)
    parts = (rows[:half], rows[half:])
    return [each for part in parts for each in in_logictree(model, _types, part, **options)]


def assert_same(found, expected, rows):
    """Equal in value and in type, naming the first row that is not."""
    for outcome, wanted, row in zip(found, expected, rows, strict=True):
        assert (type(outcome), outcome) == (type(wanted), wanted), row
