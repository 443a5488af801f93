"""Records the physical plan that Spark 4.1 makes for each case of the planner's test. It needs protobuf beside pyspark."""

import json
import os
import re
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

FIXTURES = Path(__file__).resolve().parents[1] / "test" / "fixtures" / "planner"
ROWS = {
    "clicks": {"event_id": "e", "user": "cy", "page": "/", "amount": 20, "price": 1, "ts": "2026-01-01T10:00:00Z"},
    "views": {"viewer": "cy", "campaign": "c", "tags": ["t"], "shown": "2026-01-01T10:00:00Z"},
    "messages": {"value": "{}"},
    "users": {"user": "cy", "region": "EU"},
}
SETTINGS = {
    "spark.master": "local[1]",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.streaming.noDataMicroBatches.enabled": "false",
    "spark.sql.streaming.stateStore.providerClass": "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider",
}


def outline(explained: str) -> list[str]:
    """Each operator's name at its depth."""
    lines = [re.match(r"([ :+-]*)[!*]?(?:\(\d+\) )?(\w+)", line) for line in explained.splitlines()[1:] if line]
    return [" " * (len(line[1]) // 3) + line[2] for line in lines]


def event_times(plan) -> list[bool]:
    """For each streaming dedup, from the top: whether its input has an event-time column."""
    children = [plan.children().apply(i) for i in range(plan.children().size())]
    own = [" -T" in re.sub(r"#\d+L?", " ", children[0].output().toString())] if plan.nodeName().startswith("StreamingDedup") else []
    return own + [seen for child in children for seen in event_times(child)]


def main() -> None:
    cases = json.loads((FIXTURES / "cases.json").read_text())
    SparkSession.builder.config(map=SETTINGS).getOrCreate().sparkContext.setLogLevel("ERROR")
    for name, row in ROWS.items():
        Path(name).mkdir()
        Path(name, "0.json").write_text(json.dumps(row))
    names: dict = {}
    exec((FIXTURES / "prelude.py").read_text(), names)
    for case in cases:
        query = eval(case["stream"], names).writeStream.format("noop").outputMode(case["mode"]).start()
        query.processAllAvailable()
        case["operators"] = outline(query._jsq.explainInternal(False))
        case["eventTimes"] = event_times(query._jsq.streamingQuery().lastExecution().executedPlan())
        query.stop()
    (FIXTURES / "cases.json").write_text("[\n" + ",\n".join(json.dumps(case) for case in cases) + "\n]\n")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
