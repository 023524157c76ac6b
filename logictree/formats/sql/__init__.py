"""SQL for SQLite, DuckDB, PostgreSQL and Spark: `writer` exports, and `reader` loads."""
