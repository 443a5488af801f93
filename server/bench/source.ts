import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { formatCount } from '../src/base/wording';
import { CACHE, CLI, ROOT } from './built';
import { LspSession } from './lsp-session';
import { median, printRow, repeat } from './table';

const FOLDER = join(CACHE, 'source');
const EDITS = 41;

export async function run(): Promise<void> {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  printRow(['Edit to marks', 'Lines', 'Queries', 'Start to first marks, ms', 'Median edit, ms', 'Slowest edit, ms']);
  printRow(['---', '---:', '---:', '---:', '---:', '---:']);
  for (const queries of [1, 16, 160]) await timeEdits(queries);
  console.log();
  printRow(['`streamlens check`', 'Seconds']);
  printRow(['---', '---:']);
  await timeCheck('One job', 'examples/dedup_orders.py');
  await timeCheck('One plan', 'examples/udf-fallback.plan');
  await timeCheck('1,000 files: 400 jobs, 300 plans, 300 other Python files', thousandFiles());
}

/** From a keystroke to the diagnostics and the hints of the whole file, through `streamlens lsp`. */
async function timeEdits(queries: number): Promise<void> {
  const text = jobText(queries, 'lake');
  const lines = text.split('\n').length;
  const uri = pathToFileURL(join(FOLDER, 'job.py')).href;
  const started = performance.now();
  const session = await LspSession.start({ initializationOptions: { extension: true } });
  const marked = async (start: number, change: Promise<{ diagnostics: unknown[] }>): Promise<number> => {
    const { diagnostics } = await change;
    const range = { start: { line: 0, character: 0 }, end: { line: lines, character: 0 } };
    const hints = await session.request<unknown[]>('inlayHint', uri, { range });
    if (diagnostics.length < queries || hints.length < queries) throw new Error('The job was not marked.');
    return performance.now() - start;
  };
  const opening = await marked(started, session.open(uri, 'python', text));
  const edits = await repeat(EDITS, () => marked(performance.now(), session.type(uri, 0, 1, 'x')));
  session.stop();
  const figures = [lines, queries, opening, median(edits, (time) => time), Math.max(...edits)];
  printRow(['PySpark job', ...figures.map((figure) => formatCount(Math.round(figure)))]);
}

async function timeCheck(title: string, path: string): Promise<void> {
  const times = await repeat(5, async () => {
    const start = performance.now();
    const { status } = spawnSync(process.execPath, [CLI, 'check', path], { cwd: ROOT, stdio: 'ignore' });
    if (status !== 0 && status !== 1) throw new Error(`check ${path} exited with ${status}.`);
    return (performance.now() - start) / 1000;
  });
  printRow([title, median(times, (time) => time).toFixed(2)]);
}

function thousandFiles(): string {
  const plan = readFileSync(join(ROOT, 'examples/udf-fallback.plan'));
  const plain = `import os\n\n${'def join(a, b):\n    return os.path.join(a, b)\n\n\n'.repeat(50)}`;
  for (let i = 0; i < 1000; i++) {
    const folder = join(FOLDER, `team${i % 20}`);
    mkdirSync(folder, { recursive: true });
    if (i < 400) writeFileSync(join(folder, `job${i}.py`), jobText(1 + (i % 3), `lake${i}`));
    else if (i < 700) writeFileSync(join(folder, `query${i}.plan`), plan);
    else writeFileSync(join(folder, `util${i}.py`), plain);
  }
  return FOLDER;
}

/** A file of about 30 lines a query, with nothing but Spark code in it. */
function jobText(queries: number, lake: string): string {
  const query = (n: number): string => `
def clean_${n}(messages):
    parsed = messages.select(F.from_json(F.col("value").cast("string"), SCHEMA).alias("event"))
    return (
        parsed.select("event.*")
        .where("id IS NOT NULL AND amount > ${n}")
        .withColumn("country", F.upper(F.trim("country")))
        .withColumn("at", F.to_timestamp("at", "yyyy-MM-dd HH:mm:ss"))
        .withColumn("band", F.when(F.col("amount") > 100, "high").otherwise("low"))
    )


raw_${n} = (
    spark.readStream.format("kafka")
    .options(**KAFKA)
    .option("subscribe", "topic${n}")
    .load()
)
unique_${n} = (
    raw_${n}.transform(clean_${n})
    .withWatermark("at", "10 minutes")
    .dropDuplicates(["id"])
    .join(regions, "country", "left")
)
(
    unique_${n}.writeStream.format("delta")
    .option("checkpointLocation", f"{LAKE}/checkpoints/${n}")
    .trigger(availableNow=True)
    .start(f"{LAKE}/tables/${n}")
)
`;
  return `# Cleans each topic into a table.
import os

from pyspark.sql import SparkSession, functions as F

LAKE = os.environ.get("LAKE", "s3a://${lake}")
KAFKA = {"kafka.bootstrap.servers": "broker.example.com:9092", "startingOffsets": "earliest"}
SCHEMA = "id STRING, country STRING, amount DOUBLE, at STRING"

spark = SparkSession.builder.getOrCreate()
regions = spark.read.schema("country STRING, region STRING").parquet(f"{LAKE}/regions")

${Array.from({ length: queries }, (_, n) => query(n)).join('\n')}`;
}
