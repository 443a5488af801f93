"""The Spark side of record-formats.ts. It reads cases from standard input, and makes the Parquet files if need be."""

import datetime
import json
import shutil
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

FIXTURES = Path(__file__).resolve().parent.parent / "test/fixtures/formats"
MICROS = {"timestampFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS", "timestampNTZFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS"}
ENCODINGS = {"latin1": "latin-1", "utf16le": "utf-16-le"}

SPARK_COLUMNS = {
    "flag": "id % 3 = 0",
    "tiny": "tinyint(id - 6)",
    "big": "(id - 6) * 1234567890123456789",
    "real": "float(id / 3)",
    "s": "repeat('é', id % 4)",
    "bin": "unhex(repeat('ff', id % 3))",
    "dec9": "cast((id - 6) / 8 as decimal(9,3))",
    "dec18": "cast((id - 6) * 1e9 / 8 as decimal(18,3))",
    "dec38": "cast(concat(id - 6, repeat('7', 25), '.5') as decimal(38,10))",
    "day": "date_from_unix_date((id - 6) * 1000)",
    "ts": "timestamp_micros((id - 6) * 123456789012345)",
    "ntz": "cast(timestamp_micros(id * 123456789012345) as timestamp_ntz)",
    "nested": "named_struct('x', nullif(id % 2, 0), 'y', array_repeat(nullif(id % 4, 2), id % 3))",
    "structs": "array_repeat(if(id = 7, null, named_struct('a', id, 'b', string(id))), id % 3)",
    "lists": "array(array_repeat(id, id % 2), null)",
    "lookup": "map(string(id), array('v', null), 'none', null)",
}


def write_spark_files(spark, scratch):
    columns = [f"if((id + {n}) % 5 = 0, null, {sql}) {name}" for n, (name, sql) in enumerate(SPARK_COLUMNS.items())]
    rows = spark.range(12).selectExpr("int(id) id").selectExpr("id", *columns)
    for style in ["snappy", "zstd", "lz4", "legacy", "v2"]:
        spark.conf.set("spark.sql.parquet.writeLegacyFormat", style == "legacy")
        options = {"v2": {"parquet.writer.version": "v2"}, "legacy": {}}.get(style, {"compression": style})
        rows.write.options(**options).parquet(str(scratch / style))
        shutil.copy(next((scratch / style).glob("*.parquet")), FIXTURES / f"spark-{style}.parquet")
    # A page that Hadoop cuts into several LZ4 blocks.
    spark.sql("select repeat('ab', 300000) s").write.option("compression", "lz4").parquet(str(scratch / "long"))
    shutil.copy(next((scratch / "long").glob("*.parquet")), FIXTURES / "spark-lz4-long.parquet")


def write_arrow_files():
    def write(style, table, **options):
        pq.write_table(table, FIXTURES / f"arrow-{style}.parquet", store_schema=False, **options)

    ids = range(40)
    table = pa.table({
        "i": pa.array([None if n % 7 == 3 else (n - 20) * 99999999 for n in ids], pa.int32()),
        "l": [(-3) ** n for n in ids],
        "d": [n / 8 for n in ids],
        "s": [None if n % 9 == 0 else f"key-{n // 3}" for n in ids],
        "t": [str(n) for n in ids],
        "b": [None if n == 5 else n % 3 == 0 for n in ids],
        "a": [None if n % 11 == 0 else list(range(n % 4)) for n in ids],
    })  # fmt: skip
    small_pages = {"row_group_size": 25, "data_page_size": 1, "write_batch_size": 8, "write_statistics": False}
    write("gzip", table, compression="gzip", dictionary_pagesize_limit=30, **small_pages)
    write("brotli", table, compression="brotli")
    write("lz4", table, compression="lz4")
    write("v2", table, data_page_version="2.0", write_page_checksum=True, **small_pages)
    deltas = dict.fromkeys("il", "DELTA_BINARY_PACKED") | {"s": "DELTA_BYTE_ARRAY", "t": "DELTA_LENGTH_BYTE_ARRAY"}
    write("delta", table, use_dictionary=False, column_encoding=deltas | {"b": "RLE"}, compression="none")
    write("split", table.select(["d"]), use_dictionary=False, use_byte_stream_split=True)
    required = pa.list_(pa.field("element", pa.int64(), False))
    schema = pa.schema([pa.field("l", pa.int64(), False), pa.field("a", required, False)])
    write("required", pa.table([[1, 2, 3], [[], [1], [2, 3]]], schema=schema))

    moment = datetime.datetime(1969, 12, 31, 23, 59, 58, 123000)
    values = {
        "i8": (-5, pa.int8()), "u8": (200, pa.uint8()), "i32": (-70000, pa.int32()), "u32": (2**32 - 1, pa.uint32()),
        "i64": (-(2**40), pa.int64()), "u64": (2**64 - 1, pa.uint64()), "f32": (0.1, pa.float32()),
        "f64": (0.1, pa.float64()), "text": ("12", pa.string()), "fixed": (b"ab", pa.binary(2)),
        "dec": (Decimal("-1.25"), pa.decimal128(9, 2)), "dec_wide": (Decimal("-1.25"), pa.decimal128(22, 2)),
        "day": (moment.date(), pa.date32()), "millis": (moment, pa.timestamp("ms", "UTC")),
        "local": (moment, pa.timestamp("us")), "nanos": (moment, pa.timestamp("ns")),
        "time": (moment.time(), pa.time64("us")), "nothing": (None, pa.null()),
    }  # fmt: skip
    write("types", pa.table({name: pa.array([value, None], kind) for name, (value, kind) in values.items()}))


def as_json(frame):
    return [row[0] for row in frame.select(F.to_json(F.struct("*"), MICROS)).collect()]


def answer(spark, case, folder):
    options = case.get("options", {})
    source = folder / "input"
    if "fromJson" in case:
        inputs = spark.range(1).select(F.explode(F.lit(case["inputs"])).alias("text"))
        return {"rows": as_json(inputs.select(F.from_json("text", case["fromJson"], options).alias("value")))}
    if "write" in case:
        source.write_bytes(case["rows"].encode())
        rows = spark.read.schema(case["schema"]).json(str(source))
        rows.write.format(case["write"]).options(**options).save(str(folder / "out"))
        return {"text": next((folder / "out").glob("part-*")).read_bytes().decode()}
    if "file" in case:
        source = FIXTURES / f"{case['file']}.parquet"
    else:
        source.write_bytes(case["text"].encode(ENCODINGS.get(case.get("encoding"), "utf-8")))
    frame = spark.read.load(str(source), case["read"], case.get("schema"), **options)
    inferred = {} if "schema" in case else {"schema": frame.schema.simpleString()}
    return inferred | {"rows": as_json(frame.select(case.get("select", "*")))}


def record(spark, cases):
    """An answer is null where Spark fails."""
    answers = {}
    with tempfile.TemporaryDirectory() as scratch:
        if not list(FIXTURES.glob("*.parquet")):
            write_spark_files(spark, Path(scratch))
            write_arrow_files()
        for name, case in cases.items():
            try:
                answers[name] = answer(spark, case, Path(tempfile.mkdtemp(dir=scratch)))
            except Exception as error:
                print(f"{name}: {str(error)[:200]!r}")
                answers[name] = None
    return answers


def save(answers):
    entries = [f"{json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}" for name, value in answers.items()]
    (FIXTURES / "spark-answers.json").write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    session = SparkSession.builder.master("local[1]").config("spark.sql.session.timeZone", "UTC").getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    save(record(session, json.load(sys.stdin.buffer)))
