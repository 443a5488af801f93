"""Reads each Parquet file in a folder with no schema given, copies it, and notes its schema in answers.json."""

import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[1]").config("spark.sql.session.timeZone", "UTC").getOrCreate()
spark.sparkContext.setLogLevel("OFF")
folder = Path(sys.argv[1])
answers = {}
for path in folder.glob("*.parquet"):
    frame = spark.read.parquet(str(path))
    frame.coalesce(1).write.parquet(str(folder / "copies" / path.name))
    answers[path.name] = frame.schema.simpleString()
(folder / "answers.json").write_text(json.dumps(answers))
