"""Learning inside DuckDB as the rows grow, and inside Spark beside MLlib."""

import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from itertools import product

import duckdb

import logictree as lt
from benchmarks.harness import print_table, timed

COLUMNS = [f"x{index}" for index in range(20)]
DEPTH, BINS, SPARK_ROWS = 6, 64, 1_000_000


def write_table(rows, path):
    """Uniform columns, and a class that depends on five of them and on noise."""
    inputs = ", ".join(f"random() AS {name}" for name in COLUMNS)
    answer = "CAST(x0 + x1 * x2 - x3 * x4 + random() / 2 > 0.75 AS INT)"
    with duckdb.connect(config={"threads": 1, "memory_limit": "500MB"}) as connection:
        connection.execute("SET enable_progress_bar = false; SELECT setseed(0)")
        table = f"SELECT *, {answer} AS y FROM (SELECT {inputs} FROM range({rows}))"
        connection.execute(f"COPY ({table}) TO '{path}'")


def command_seconds_and_megabytes(*arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, "-m", "logictree", *arguments], **quiet)
    seconds, (_, status, usage) = timed(partial(os.wait4, child.pid, 0))
    assert status == 0
    return seconds, usage.ru_maxrss * 1024 / 1e6


def scan(path):
    """The least that an engine does with a file: it reads each cell once."""
    with duckdb.connect(config={"memory_limit": "1GB"}) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"SELECT sum(COLUMNS(*)) FROM '{path}'").fetchall()


def duckdb_rows(folder):
    for suffix, rows in product(("parquet", "csv"), (2_000_000, 20_000_000)):
        write_table(rows, path := f"{folder}/rows.{suffix}")
        flags = ["--engine", "duckdb", "--max-depth", str(DEPTH), "--prune", "none"]
        seconds, peak = command_seconds_and_megabytes("learn", path, *flags)
        yield f"{rows:,} × 20, {suffix}", seconds, seconds / timed(partial(scan, path))[0], peak


def spark_rows(folder):
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    write_table(SPARK_ROWS, path := f"{folder}/rows.parquet")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False}
    settings |= {"spark.sql.shuffle.partitions": 2, "spark.driver.memory": "2g"}
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    rows = spark.read.parquet(path)
    rows.createOrReplaceTempView("rows")
    peer = DecisionTreeClassifier(labelCol="y", impurity="entropy", maxDepth=DEPTH, maxBins=BINS)
    features = VectorAssembler(inputCols=COLUMNS, outputCol="features").transform(rows)
    options = {"max_depth": DEPTH, "max_bins": BINS, "prune": "none"}
    rows.summary("max").collect()  # So that neither side pays for Spark's start.
    # Java compiles as it goes, so each run is quicker than the last.
    for turn in ("first", "second", "third"):
        theirs = timed(partial(peer.fit, features))[0]
        ours = timed(partial(lt.learn_sql, spark, "rows", **options))[0]
        yield f"{SPARK_ROWS:,} × 20, {turn} run", ours, theirs, ours / theirs


def main():
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    with tempfile.TemporaryDirectory() as folder:
        if "spark" not in sys.argv:
            header = ["DuckDB, depth 6", "Seconds", "Times one scan", "Peak memory, MB"]
            print_table(header, duckdb_rows(folder))
        if "duckdb" not in sys.argv:
            print_table(["Spark, depth 6", "logictree, s", "MLlib, s", "Ratio"], spark_rows(folder))


if __name__ == "__main__":
    main()
