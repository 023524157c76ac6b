"""One local Spark for a whole test run. Import the fixture into each module that uses it."""

import os
import sys
import tempfile
from functools import cache

import pytest


@cache
def _session():
    """Each module that imports a fixture gets its own copy, so the one start is kept here."""
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    scratch = tempfile.TemporaryDirectory(prefix="logictree-spark-", ignore_cleanup_errors=True)
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": scratch.name,
    }
    builder = SparkSession.builder.master("local[2]").appName("logictree-tests")
    session = builder.config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    return session, scratch


@pytest.fixture(scope="session")
def spark():
    """A SparkSession that listens only on 127.0.0.1. Tests that use it are marked `service`."""
    session, scratch = _session()
    yield session
    session.stop()
    scratch.cleanup()
