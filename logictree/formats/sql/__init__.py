"""A model as SQL for SQLite, DuckDB, PostgreSQL or Spark. `reader` goes the other way."""

from logictree.formats.sql.statements import sql_columns, sql_expression, sql_select

__all__ = ["sql_columns", "sql_expression", "sql_select"]
