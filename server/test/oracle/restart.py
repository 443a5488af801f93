"""Runs jobs in one Spark session: restart.py RUNS.json OUTCOMES.json

Each run gives a job's text and its INPUT and CHECKPOINT, may add a file to the input first, and may start
from a copy of another checkpoint. Its outcome is "fails", or the number of rows that it emitted.
"""

import json
import shutil
import sys
from pathlib import Path

from pyspark.sql import SparkSession

PROVIDER = "spark.sql.streaming.stateStore.providerClass"


def perform(spark, run):
    for path, text in run.get("files", {}).items():
        Path(path).write_text(text)
    if "copyOf" in run:
        shutil.copytree(run["copyOf"], run["CHECKPOINT"])
    spark.conf.set("spark.sql.shuffle.partitions", 2)
    spark.conf.unset(PROVIDER)
    names = {"spark": spark, **run}
    try:
        exec(run["job"], names)
        names["query"].awaitTermination()
    except Exception as error:
        return {"outcome": "fails", "error": str(error)[:400]}
    return {"outcome": sum(batch.sink().numOutputRows() for batch in names["query"]._jsq.recentProgress())}


def main():
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    builder = builder.config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
    spark = builder.config("spark.sql.streaming.noDataMicroBatches.enabled", "false").getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    runs = json.loads(Path(sys.argv[1]).read_text())
    Path(sys.argv[2]).write_text(json.dumps([perform(spark, run) for run in runs]))


main()
