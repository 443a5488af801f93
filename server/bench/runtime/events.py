"""Writes the benchmark's input: events in rising time, of which a share are copies of recent ones."""

import os
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

# Events are 10 ms apart, so a copy comes at most 500 s after its original: within the jobs' watermark.
FARTHEST_COPY = 50_000
START_SECONDS = 1_772_359_200
USERS = 100_000
REGIONS = 200

IDS = {
    "uuid": "md5(n::VARCHAR)::UUID::VARCHAR",
    "long": "(hash(n) >> 1)::BIGINT",
    "url": "'https://shop.example/catalog/' || repeat(md5(n::VARCHAR), 1 + (hash(n, 5) % 5)::INT)",
}
TIME_TEXT = "strftime(ts, '%Y-%m-%dT%H:%M:%S.%gZ') AS ts"


def open_duckdb() -> duckdb.DuckDBPyConnection:
    """It downloads no extension, and so has no time zones: every time is in UTC."""
    return duckdb.connect(config={"autoinstall_known_extensions": False})


def write_events(folder: str, rows: int, files: int, format: str, ids: str, duplicates: float, nulls: float) -> None:
    def or_null(value: str, salt: int) -> str:
        return f"CASE WHEN hash(n, {salt}) % 1000 >= {nulls * 1000} THEN {value} END"

    # Every column follows from the event's number, so the output is the same whichever copy an engine keeps.
    query = f"""
        SELECT {or_null(IDS[ids], 10)} AS id,
               {or_null(f"(hash(n, 1) % {USERS})::BIGINT", 11)} AS user_id,
               make_timestamp({START_SECONDS} * 1000000::BIGINT + n * 10000) AS ts,
               {or_null("(hash(n, 2) % 10000000) / 100", 12)} AS amount,
               {or_null("['view', 'click', 'search', 'cart', 'purchase'][1 + (hash(n, 3) % 5)::INT]", 13)} AS kind
        FROM numbers"""
    database = open_duckdb()
    random = np.random.default_rng(7)
    newest = 0
    Path(folder, "events").mkdir(parents=True)
    for index in range(files):
        is_new = random.random(rows // files) >= duplicates
        rising = newest + np.cumsum(is_new)
        newest = rising[-1]
        numbers = np.where(is_new, rising, np.maximum(1, rising - random.integers(0, FARTHEST_COPY, len(rising))))
        database.register("numbers", pa.table({"n": numbers}))
        path = Path(folder, "events", f"{index:03}.{format}")
        if format == "parquet":
            table = database.sql(query).to_arrow_table()
            pq.write_table(table.set_column(2, "ts", table["ts"].cast(pa.timestamp("us", "UTC"))), path)
        else:
            database.execute(f"COPY (SELECT * REPLACE ({TIME_TEXT}) FROM ({query})) TO ? (FORMAT {format})", [str(path)])
        # Engines take files in the order of their times.
        os.utime(path, (START_SECONDS + index,) * 2)

    tables = {
        "users": f"SELECT range AS user_id, 'user-' || range AS name, (range % {REGIONS})::INT AS region FROM range({USERS})",
        "regions": f"SELECT range::INT AS region, 'region-' || range AS label FROM range({REGIONS})",
    }
    for name, table in tables.items():
        Path(folder, name).mkdir()
        pq.write_table(database.sql(table).to_arrow_table(), Path(folder, name, "all.parquet"))
