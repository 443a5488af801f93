export interface RestartCase {
  readonly name: string;
  readonly before: string;
  readonly after: string;
  /** A line that comes before the changed query. */
  readonly setting?: string;
  /** `severity code`, and part of the message. Without it, there is nothing to report. */
  readonly verdict?: readonly [string, string];
  /** What Spark does: it fails, or it emits this many rows, where 1 is right for a dedup. */
  readonly spark: 'fails' | number;
  readonly spark35?: 'fails' | number;
  /** The version that runs `before`, if Spark 4.1 then runs `after`. */
  readonly writtenBy?: '3.5';
}

const ERROR = 'error incompatible-checkpoint';
const DOUBT = 'warning incompatible-checkpoint';
const IGNORED = 'warning overridden-setting';

const STATELESS = 'events';
const DEDUP = 'events.dropDuplicates(["a", "b"])';
const MIXED = 'events.dropDuplicates(["a", "n"])';
const TIMED = 'events.dropDuplicates(["a", "ts"])';
const WATERMARKED = 'events.withWatermark("ts", "1 hour")';
const WITHIN = `${WATERMARKED}.dropDuplicatesWithinWatermark(["a", "b"])`;
const NEVER_NULL = 'events.withColumn("a", F.coalesce("a", F.lit(""))).dropDuplicates(["a", "b"])';
const COUNTS = 'events.groupBy("a").count()';
const FIVE_KEYS = 'events.dropDuplicates(["a", "b", "c", "d", "h"])';
const ROCKSDB = 'org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider';

// biome-ignore format: one case a line
export const RESTART_CASES: readonly RestartCase[] = [
  { name: 'nothing changed', before: DEDUP, after: DEDUP, spark: 1 },
  { name: 'other columns changed', before: DEDUP, after: 'events.where("n > 0").withColumn("x", F.lit(1)).drop("c").dropDuplicates(["a", "b"])', spark: 1 },
  { name: 'watermark added', before: TIMED, after: `${WATERMARKED}.dropDuplicates(["a", "ts"])`, spark: 1 },
  { name: 'delay changed', before: WITHIN, after: WITHIN.replace('1 hour', '2 hours'), spark: 1 },
  { name: 'key added', before: DEDUP, after: 'events.dropDuplicates(["a", "b", "n"])', verdict: [ERROR, "key is (a string, b string); the code's is (a string, b string, n int)"], spark: 'fails' },
  { name: 'key removed', before: DEDUP, after: 'events.dropDuplicates(["a"])', verdict: [ERROR, 'Spark refuses'], spark: 'fails' },
  { name: 'key widened', before: MIXED, after: 'events.withColumn("n", F.col("n").cast("long")).dropDuplicates(["a", "n"])', verdict: [ERROR, 'n bigint'], spark: 'fails' },
  { name: 'key may now be null', before: NEVER_NULL, after: DEDUP, verdict: [ERROR, 'a string not null'], spark: 'fails' },
  { name: 'key can no longer be null', before: DEDUP, after: NEVER_NULL, spark: 1 },
  { name: 'keys of two types swapped', before: MIXED, after: 'events.dropDuplicates(["n", "a"])', verdict: [ERROR, 'Spark refuses'], spark: 'fails' },
  { name: 'keys of one type swapped', before: DEDUP, after: 'events.dropDuplicates(["b", "a"])', verdict: [ERROR, 'wrong results'], spark: 3 },
  { name: 'key replaced by another column', before: DEDUP, after: 'events.dropDuplicates(["a", "c"])', verdict: [ERROR, 'wrong results'], spark: 3 },
  { name: 'key renamed', before: DEDUP, after: 'events.withColumnRenamed("b", "z").dropDuplicates(["a", "z"])', verdict: [DOUBT, 'renamed'], spark: 1 },
  { name: 'column added under distinct', before: 'events.select("a", "b").distinct()', after: 'events.select("a", "b", "c").distinct()', verdict: [ERROR, 'Spark refuses'], spark: 'fails' },
  { name: 'five keys', before: FIVE_KEYS, after: FIVE_KEYS, spark: 1 },
  { name: 'five keys from Spark 3.5', writtenBy: '3.5', before: FIVE_KEYS, after: FIVE_KEYS, verdict: [DOUBT, 'order of Spark 3.5. Spark 4.1 would let duplicates through'], spark: 3 },
  { name: 'operator added to a stateless query', before: STATELESS, after: DEDUP, verdict: [ERROR, '1 batch and no state; the code needs state for dropDuplicates'], spark: 'fails' },
  { name: 'second operator added', before: DEDUP, after: `${MIXED}.dropDuplicates(["a", "b"])`, verdict: [ERROR, 'dropDuplicates, then dropDuplicates'], spark: 'fails' },
  { name: 'operator removed', before: DEDUP, after: STATELESS, verdict: [ERROR, 'the code needs no state'], spark: 'fails', spark35: 3 },
  { name: 'operator swapped', before: DEDUP, after: WITHIN, verdict: [ERROR, 'the code needs state for dropDuplicatesWithinWatermark'], spark: 'fails' },
  { name: 'dedup swapped for an aggregation', before: DEDUP, after: COUNTS, verdict: [ERROR, 'state for an aggregation'], spark: 'fails' },
  { name: 'aggregation unchanged', before: COUNTS, after: COUNTS, spark: 3 },
  { name: 'group added', before: COUNTS, after: 'events.groupBy("a", "b").count()', verdict: [ERROR, 'Spark refuses'], spark: 'fails' },
  { name: 'source added', before: DEDUP, after: 'events.union(read()).dropDuplicates(["a", "b"])', verdict: [ERROR, 'offsets for 1 source; the code reads 2'], spark: 'fails' },
  { name: 'source removed', before: 'events.union(read())', after: STATELESS, verdict: [ERROR, 'offsets for 2 sources; the code reads 1'], spark: 'fails' },
  { name: 'one source used twice', before: DEDUP, after: 'events.union(events).dropDuplicates(["a", "b"])', verdict: [ERROR, 'the code reads 2'], spark: 'fails' },
  { name: 'partitions changed', before: DEDUP, after: DEDUP, setting: 'spark.conf.set("spark.sql.shuffle.partitions", 5)', verdict: [IGNORED, 'partitions = 2, and the code sets 5'], spark: 1 },
  { name: 'partitions of a stateless query changed', before: STATELESS, after: STATELESS, setting: 'spark.conf.set("spark.sql.shuffle.partitions", 5)', verdict: [IGNORED, 'partitions = 2'], spark: 3 },
  { name: 'provider changed', before: DEDUP, after: DEDUP, setting: `spark.conf.set("spark.sql.streaming.stateStore.providerClass", "${ROCKSDB}")`, verdict: [IGNORED, 'HDFSBackedStateStoreProvider'], spark: 1 },
];

/** A job that reads the folder INPUT and keeps its checkpoint in CHECKPOINT. */
export function restartJob(chain: string, setting = '') {
  return `from pyspark.sql import functions as F
def read():
    return spark.readStream.schema("a STRING, b STRING, c STRING, d STRING, h STRING, n INT, ts TIMESTAMP").json(INPUT)
${setting}
events = read()
writer = ${chain}.writeStream.format("noop").outputMode("${chain.includes('groupBy') ? 'update' : 'append'}")
query = writer.option("checkpointLocation", CHECKPOINT).trigger(availableNow=True).start()
`;
}
