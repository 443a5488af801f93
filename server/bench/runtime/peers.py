"""Spark and DuckDB, for the runtime's benchmark.

Each line of standard input is a call, {"name": ..., "args": {...}}, and its result is a line of standard output.
"""

import contextlib
import functools
import json
import runpy
import sys
import time
from pathlib import Path

from events import open_duckdb, write_events
from pyspark.sql import SparkSession

STREAMING = "org.apache.spark.sql.execution.streaming"

BASE_SETTINGS = {"spark.driver.memory": "6g", "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
# Beside these, a job sets its own partitions and keeps the default state store, which is Spark's faster one here.
FASTEST_SETTINGS = {
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.streaming.checkpoint.fileChecksum.enabled": "false",
    "spark.sql.streaming.checkpointFileManagerClass": f"{STREAMING}.checkpointing.FileSystemBasedCheckpointFileManager",
}


@functools.cache
def session() -> SparkSession:
    builder = SparkSession.builder.master("local[*]").config("spark.driver.host", "127.0.0.1")
    spark = builder.config(map=BASE_SETTINGS | (FASTEST_SETTINGS if sys.argv[1] == "tuned" else {})).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def run_spark(job: str) -> dict:
    jvm = session()._jvm
    start = time.perf_counter()
    query = runpy.run_path(job, run_name="__main__")["query"]
    seconds = time.perf_counter() - start
    # Otherwise Spark would keep the state, and work on it while another engine is timed.
    functools.reduce(getattr, f"{STREAMING}.state.StateStore".split("."), jvm).stop()
    jvm.System.gc()
    return {"seconds": seconds, "progress": [json.loads(batch.json()) for batch in query._jsq.recentProgress()]}


def run_duckdb(statements: list[str]) -> float:
    start = time.perf_counter()
    with open_duckdb() as database:
        for statement in statements:
            database.execute(statement)
    return time.perf_counter() - start


def describe_output(folder: str) -> dict:
    """The size of the tables in a folder, and a digest of their rows that ignores order and division into files."""
    tables = sorted(Path(folder).iterdir())
    files = {table.name: [str(file) for file in table.glob("*.parquet")] for table in tables}
    digests = {
        name: open_duckdb().execute("SELECT count(*), sum(hash(t)) FROM read_parquet(?) t", [paths]).fetchone()
        for name, paths in files.items()
    }
    return {"digest": str(digests), "bytes": sum(Path(path).stat().st_size for paths in files.values() for path in paths)}


CALLS = {call.__name__: call for call in (write_events, run_spark, run_duckdb, describe_output)}

for line in sys.stdin:
    call = json.loads(line)
    with contextlib.redirect_stdout(sys.stderr):
        result = CALLS[call["name"]](**call["args"])
    print(json.dumps(result), flush=True)
