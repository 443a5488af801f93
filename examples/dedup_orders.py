"""Keep one row per order. The shop's checkout retries, so an order can arrive several times."""

from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

HERE = Path(__file__).parent
SCHEMA = "order_id STRING, customer_id BIGINT, country STRING, total DECIMAL(10,2), placed_at TIMESTAMP"

spark = (
    SparkSession.builder.appName("dedup-orders")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.shuffle.partitions", "2")
    .getOrCreate()
)

orders = (
    spark.readStream.schema(SCHEMA)
    .option("maxFilesPerTrigger", 1)
    .json(str(HERE / "orders"))
    .where(F.col("order_id").isNotNull())
    .withColumn("country", F.upper(F.trim("country")))
    .withWatermark("placed_at", "10 minutes")
    .dropDuplicatesWithinWatermark(["order_id"])
)

query = (
    orders.writeStream.format("parquet")
    .option("checkpointLocation", str(HERE / "out" / "checkpoint"))
    .trigger(availableNow=True)
    .start(str(HERE / "out" / "orders"))
)
query.awaitTermination()
