"""A model as SQL for SQLite, DuckDB, PostgreSQL or Spark."""

from logictree.formats.sql.statements import sql_expression, sql_select

__all__ = ["sql_expression", "sql_select"]
