"""Spark's side of the state benchmark.

    state.py make FOLDER KEYS    writes a dedup checkpoint for each provider that FOLDER lacks
    state.py time FOLDER         prints {provider: seconds} for a full export by the statestore reader
"""

import json
import shutil
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

STORE = "spark.sql.streaming.stateStore."
CLASSES = "org.apache.spark.sql.execution.streaming.state."
PROVIDERS = {
    "hdfs": ("HDFSBackedStateStoreProvider", "false"),
    "rocksdb-sst": ("RocksDBStateStoreProvider", "false"),
    "rocksdb-changelog": ("RocksDBStateStoreProvider", "true"),
}
BATCHES = 5


def make(spark: SparkSession, folder: Path, keys: int) -> None:
    events = str(folder / "input")
    rows = spark.range(0, keys, 1, BATCHES)
    rows.selectExpr("uuid() AS event_id", "timestamp_micros(1740823200000000 + id * 1237) AS ts").write.parquet(
        events, mode="ignore"
    )
    for name, (provider, changelogs) in PROVIDERS.items():
        if (folder / name).exists():
            continue
        unfinished = folder / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        spark.conf.set(STORE + "providerClass", CLASSES + provider)
        spark.conf.set(STORE + "rocksdb.changelogCheckpointing.enabled", changelogs)
        stream = spark.readStream.schema("event_id string, ts timestamp").option("maxFilesPerTrigger", 1)
        unique = stream.parquet(events).withWatermark("ts", "1 day").dropDuplicates(["event_id", "ts"])
        writer = unique.writeStream.format("noop").option("checkpointLocation", str(unfinished))
        writer.trigger(availableNow=True).start().awaitTermination()
        unfinished.rename(folder / name)


def time_export(spark: SparkSession, checkpoint: Path) -> float:
    started = time.perf_counter()
    state = spark.read.format("statestore").load(str(checkpoint))
    state.write.json(f"{checkpoint}-by-spark", mode="overwrite")
    return time.perf_counter() - started


def main() -> None:
    command, folder = sys.argv[1], Path(sys.argv[2]).resolve()
    settings = {
        "spark.master": "local[*]",
        "spark.driver.memory": "6g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "2",
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    if command == "make":
        make(spark, folder, int(sys.argv[3]))
        return
    _ = spark.streams.active  # Starts the state store coordinator, which the reader calls.
    # The first of each pair warms the JVM.
    print(json.dumps({name: min(time_export(spark, folder / name) for _ in range(2)) for name in PROVIDERS}))


main()
