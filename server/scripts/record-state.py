"""Records what Spark 4.1's `statestore` reader gives for every committed batch of the test checkpoints.

    python record-state.py server/test/fixtures/checkpoints/*.zip

Each zip holds a `checkpoint` folder, and gets `expected/BATCH.jsonl` in the form that docs/state.md describes.
"""

from __future__ import annotations

import base64
import json
import math
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

JOIN_STORES = (
    "left-keyToNumValues",
    "left-keyWithIndexToValue",
    "right-keyToNumValues",
    "right-keyWithIndexToValue",
)
TIME_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"


@dataclass(frozen=True)
class Store:
    """One thing that the `statestore` source can read, and the options that select it."""

    operator: int
    name: str
    shape: Literal["plain", "list", "map", "timers"] = "plain"
    options: Mapping[str, str] = field(default_factory=dict)


def start_spark() -> SparkSession:
    """A small local Spark that listens on loopback only."""
    settings = {
        "spark.master": "local[2]",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "2",
    }
    spark = SparkSession.builder.config(map=dict(settings)).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def numbered(directory: Path) -> list[int]:
    """The numbers that name entries of a directory, ascending."""
    if not directory.is_dir():
        return []
    return sorted(int(entry.name) for entry in directory.iterdir() if entry.name.isdigit())


def _operator_metadata(operator_dir: Path, batch: int) -> dict[str, Any] | None:
    versions = [n for n in numbered(operator_dir / "_metadata" / "v2") if n <= batch]
    path = operator_dir / "_metadata" / (f"v2/{versions[-1]}" if versions else "metadata")
    if not path.is_file():
        return None
    metadata: dict[str, Any] = json.loads(path.read_text("utf-8").split("\n", 1)[1])
    return metadata


def _variable_store(operator: int, variable: Mapping[str, Any]) -> Store | None:
    name, kind = variable["stateName"], variable["stateVariableType"]
    if kind == "TimerState":
        if not name.endswith("_keyToTimestamp"):
            return None
        return Store(operator, name, "timers", {"readRegisteredTimers": "true"})
    if name.startswith("$"):
        return None
    if kind == "ListState":
        return Store(
            operator, name, "list", {"stateVarName": name, "flattenCollectionTypes": "false"}
        )
    return Store(operator, name, "map" if kind == "MapState" else "plain", {"stateVarName": name})


def _stores(checkpoint: Path, batch: int) -> Iterator[Store]:
    for operator in numbered(checkpoint / "state"):
        directory = checkpoint / "state" / str(operator)
        metadata = _operator_metadata(directory, batch) or {}
        properties = json.loads(metadata.get("operatorPropertiesJson") or "{}")
        is_join = metadata.get("operatorInfo", {}).get("operatorName") == "symmetricHashJoin"
        if is_join or (directory / "0" / JOIN_STORES[0]).is_dir():
            for name in JOIN_STORES:
                yield Store(operator, name, options={"storeName": name})
        elif "stateVariables" in properties:
            for variable in properties["stateVariables"]:
                if store := _variable_store(operator, variable):
                    yield store
        else:
            yield Store(operator, "default")


def _repoint_schema_paths(checkpoint: Path) -> None:
    """Operator metadata v2 names its schema files by absolute URI: aim them at this copy."""
    for path in checkpoint.glob("state/*/_metadata/v2/[0-9]*"):
        text = re.sub(
            r'"[^"]*(/state/\d+/_stateSchema/[^"]*)"',
            lambda match: json.dumps(f"file:{checkpoint}{match[1]}"),
            path.read_text("utf-8"),
        )
        path.write_text(text, "utf-8")
        path.with_name(f".{path.name}.crc").unlink(missing_ok=True)


def _declare_session_prefix(checkpoint: Path) -> None:
    """Spark 3.5 leaves no operator metadata, and 4.1 needs it to split session-window keys."""
    for schema in checkpoint.glob("state/*/0/_metadata/schema"):
        operator_dir = schema.parents[2]
        content = schema.read_bytes()
        if (operator_dir / "_metadata").exists() or b'"sessionStartTime"' not in content:
            continue
        text = content[content.index(b'{"type"') :].decode("utf-8", "replace")
        fields = json.JSONDecoder().raw_decode(text)[0]["fields"]
        if fields[-1]["name"] != "sessionStartTime":
            continue
        metadata = {
            "operatorInfo": {
                "operatorId": int(operator_dir.name),
                "operatorName": "sessionWindowStateStoreSaveExec",
            },
            "stateStoreInfo": [
                {
                    "storeName": "default",
                    "numColsPrefixKey": len(fields) - 1,
                    "numPartitions": len(numbered(operator_dir)),
                }
            ],
        }
        (operator_dir / "_metadata").mkdir()
        (operator_dir / "_metadata" / "metadata").write_text("v1\n" + json.dumps(metadata))


def _positional(kind: T.DataType) -> T.DataType:
    """The same type with fields named by position, because state schemas may repeat a name."""
    if isinstance(kind, T.StructType):
        return T.StructType(
            [T.StructField(f"f{i}", _positional(f.dataType)) for i, f in enumerate(kind.fields)]
        )
    if isinstance(kind, T.ArrayType):
        return T.ArrayType(_positional(kind.elementType))
    if isinstance(kind, T.MapType):
        return T.MapType(_positional(kind.keyType), _positional(kind.valueType))
    return kind


def _portable(column: Column, kind: T.DataType) -> Column:
    """Let Spark render what Python would distort: times, and the order of map entries."""
    if isinstance(kind, T.StructType):
        if not kind.fields:
            return column
        parts = [_portable(column[f"f{i}"], f.dataType) for i, f in enumerate(kind.fields)]
        named = [part.alias(f"f{i}") for i, part in enumerate(parts)]
        return F.when(column.isNotNull(), F.struct(*named))
    if isinstance(kind, T.ArrayType):
        element_type = kind.elementType
        return F.transform(column, lambda element: _portable(element, element_type))
    if isinstance(kind, T.MapType):
        key_type, value_type = kind.keyType, kind.valueType
        return F.transform(
            F.map_entries(column),
            lambda entry: F.struct(
                _portable(entry["key"], key_type).alias("key"),
                _portable(entry["value"], value_type).alias("value"),
            ),
        )
    if isinstance(kind, T.TimestampType):
        return F.date_format(column, TIME_PATTERN + "'Z'")
    if isinstance(kind, T.TimestampNTZType):
        return F.date_format(column, TIME_PATTERN)
    if isinstance(kind, (T.NumericType, T.BooleanType, T.BinaryType, T.NullType)):
        return column
    return column.cast("string")


def _distinct_names(names: list[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}_{seen[name]}"


def _encode(value: Any, kind: T.DataType) -> Any:
    if value is None:
        return None
    if isinstance(kind, T.StructType):
        return {
            name: _encode(item, part.dataType)
            for name, item, part in zip(_distinct_names(kind.names), value, kind.fields)
        }
    if isinstance(kind, T.ArrayType):
        return [_encode(item, kind.elementType) for item in value]
    if isinstance(kind, T.MapType):
        return [
            {"key": _encode(key, kind.keyType), "value": _encode(item, kind.valueType)}
            for key, item in value
        ]
    if isinstance(kind, T.DecimalType):
        return format(value, "f")
    if isinstance(kind, T.BinaryType):
        return base64.b64encode(value).decode("ascii")
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value


def _key_and_value(store: Store, row: Mapping[str, Any]) -> tuple[Any, Any]:
    if store.shape == "list":
        return row["key"], {"list_value": row["list_value"]}
    if store.shape == "map":
        return {"key": row["key"], "userKey": row["user_map_key"]}, row["user_map_value"]
    if store.shape == "timers":
        return {"key": row["key"], "expiryTimestampMs": row["expiration_timestamp_ms"]}, {}
    return row["key"], row["value"]


def _read(spark: SparkSession, checkpoint: Path, batch: int, store: Store) -> list[str]:
    frame = (
        spark.read.format("statestore")
        .options(batchId=str(batch), operatorId=str(store.operator), **store.options)
        .load(str(checkpoint))
    )
    columns = [
        _portable(F.col(f.name).cast(_positional(f.dataType)), f.dataType).alias(f.name)
        for f in frame.schema.fields
    ]
    lines = []
    for collected in frame.select(*columns).collect():
        row = _encode(collected, frame.schema)
        key, value = _key_and_value(store, row)
        entry = {
            "operator": store.operator,
            "store": store.name,
            "partition": row["partition_id"],
            "key": key,
            "value": value,
        }
        lines.append(json.dumps(entry, ensure_ascii=False, separators=(",", ":")))
    return lines


def dump_state(spark: SparkSession, checkpoint: Path, batch: int) -> list[str]:
    """The state after a batch, as sorted JSON lines."""
    # Spark refuses a commit log whose version differs from the configured checkpoint format.
    version = (checkpoint / "commits" / str(batch)).read_text("utf-8").split()[0]
    spark.conf.set("spark.sql.streaming.stateStore.checkpointFormatVersion", version[1:])
    _ = spark.streams.active  # starts the state store coordinator, which the reader calls
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(checkpoint, Path(scratch) / "checkpoint"))
        _repoint_schema_paths(copy)
        _declare_session_prefix(copy)
        return sorted(
            line for store in _stores(copy, batch) for line in _read(spark, copy, batch, store)
        )


def record(spark: SparkSession, archive: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(archive, scratch)
        checkpoint, expected = Path(scratch, "checkpoint"), Path(scratch, "expected")
        expected.mkdir(exist_ok=True)
        for batch in numbered(checkpoint / "commits"):
            lines = dump_state(spark, checkpoint, batch)
            (expected / f"{batch}.jsonl").write_text("".join(f"{line}\n" for line in lines), "utf-8")
        shutil.make_archive(str(archive.with_suffix("")), "zip", scratch)


if __name__ == "__main__":
    session = start_spark()
    for name in sys.argv[1:]:
        record(session, Path(name).resolve())
