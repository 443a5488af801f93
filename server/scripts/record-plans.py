"""Records what Spark prints for queries with subqueries, caches and reuse, in every explain mode.

Usage: python server/scripts/record-plans.py server/test/fixtures/plans
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession, functions as F

folder = tempfile.mkdtemp()
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.sql.shuffle.partitions", 2)
    .config("spark.sql.warehouse.dir", folder)
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.ui.enabled", False)
    .getOrCreate()
)
spark.range(40).selectExpr("id", "id % 4 AS shop", "date_add(date'2025-01-01', int(id)) AS day").write.partitionBy(
    "shop"
).saveAsTable("sales")
spark.range(4).selectExpr("id AS shop", "concat('s', id) AS name").write.saveAsTable("shops")
sales = spark.table("sales")
totals = sales.groupBy("shop").agg(F.sum("id").alias("total"))

QUERIES = {
    "subqueries": lambda: spark.sql(
        """SELECT id, (SELECT max(shop) FROM shops) AS most FROM sales
           WHERE id > (SELECT avg(id) FROM sales WHERE id > (SELECT min(shop) FROM shops))
             AND id <> (SELECT max(shop) FROM shops)"""
    ),
    "pruning": lambda: spark.sql("SELECT id FROM sales JOIN shops USING (shop) WHERE name = 's1'"),
    "reuse": lambda: totals.hint("merge").join(totals.withColumnRenamed("total", "again"), "shop"),
    "cache": lambda: sales.groupBy("day").count().cache().filter("count > 0").join(sales, "day"),
    "window": lambda: spark.sql(
        """SELECT * FROM (SELECT shop, row_number() OVER (PARTITION BY shop ORDER BY id) AS n FROM sales) WHERE n = 1
           UNION ALL SELECT shop, count(*) FROM sales GROUP BY ROLLUP (shop)"""
    ),
    "dates": lambda: sales.selectExpr("explode(sequence(day, day + 3)) AS each").distinct(),
    "struct-in": lambda: sales.filter("(id, shop) IN ((1L, 1L), (2L, 2L))"),
    "wide": lambda: sales.select(*[(F.col("id") + n).alias(f"c{n}") for n in range(30)]),
    "command": lambda: spark.sql("CREATE OR REPLACE TEMP VIEW big AS SELECT id FROM sales WHERE id > 3"),
}


def explain(frame, modes):
    text = lambda mode: spark._jvm.PythonSQLUtils.explainString(frame._jdf.queryExecution(), mode)
    return {mode: re.sub(r"file:/[^\s,\]]*", "file:/data", text(mode)) for mode in modes}


recorded = {}
for name, query in QUERIES.items():
    frame = query()
    recorded[name] = explain(frame, ["simple", "extended", "cost", "formatted"])
    frame.collect()
    recorded[f"{name}, after running"] = explain(frame, ["simple", "formatted"])
version = ".".join(spark.version.split(".")[:2])
Path(sys.argv[1], f"batch-spark-{version}.json").write_text(json.dumps(recorded, indent=1) + "\n")
