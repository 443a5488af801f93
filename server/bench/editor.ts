import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCodeServer } from '../../client/test/editor/code-server';
import { openWindow } from '../../client/test/editor/window';
import { PATIENCE, type Workbench } from '../../client/test/editor/workbench';
import { CACHE, CLI } from './built';
import { median, printRow, repeat } from './table';

const ROUNDS = 5;
const LARGE_KEYS = 5_000_000;

const JOB = `from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "8").getOrCreate()
events = spark.readStream.schema("id STRING, n BIGINT").json("events").dropDuplicates(["id"])
events.writeStream.option("checkpointLocation", "checkpoint").trigger(availableNow=True).start("out")
`;

/** Times what a user waits for in a real editor: from the last click or key to the result on the page. */
export async function run(): Promise<void> {
  const checkpoint = largeCheckpoint();
  const server = await startCodeServer();
  const window = await openWindow(server.url);
  try {
    const editor = window.workbench;
    const runJob = (): Promise<number> =>
      time(editor, '[role="tablist"]', () => editor.command('Streamlens: Reset Scratch and Run Job'));
    editor.write({ 'job.py': JOB, 'events/0.json': events(1000) });
    printRow(['In the editor', 'First time, ms', `Median of the next ${ROUNDS}, ms`]);
    printRow(['---', '---:', '---:']);
    await report('A 1,000-row job, from the palette to a new report', async () => {
      await editor.reset();
      await (await editor.open('job.py')).getByText('Run Job').waitFor();
      return runJob();
    });
    await report('The same, with its report already open', runJob);
    await report('The first page of a checkpoint of 5 million keys', async () => {
      await editor.reset();
      await editor.command('Streamlens: Open Checkpoint');
      return time(editor, '[role="gridcell"]', () => editor.answer('Open Checkpoint', join(checkpoint, '/')));
    });
  } finally {
    await window.close();
    server.stop();
  }
}

async function report(title: string, measure: () => Promise<number>): Promise<void> {
  const first = await measure();
  const typical = median(await repeat(ROUNDS, measure), Number);
  printRow([title, String(first), String(typical)]);
}

/** Until a page has a new element of this kind. The browser keeps the time, since Playwright looks too seldom. */
async function time(editor: Workbench, selector: string, ask: () => Promise<void>): Promise<number> {
  const stopwatch = `new Promise((resolve, reject) => {
    let askedAt;
    for (const type of ['click', 'keydown']) addEventListener(type, () => { askedAt = Date.now(); }, true);
    const find = () => document.querySelector('iframe.webview')?.contentDocument
      ?.getElementById('active-frame')?.contentDocument?.querySelector('${selector}');
    const old = find();
    const timer = setInterval(() => {
      if (!find() || find() === old) return;
      clearInterval(timer);
      resolve(Date.now() - askedAt);
    }, 5);
    setTimeout(() => reject(new Error('Nothing was shown.')), ${PATIENCE});
  })`;
  const [elapsed] = await Promise.all([editor.page.evaluate<number>(stopwatch), ask()]);
  return elapsed;
}

function largeCheckpoint(): string {
  const folder = join(CACHE, 'editor-bench');
  if (!existsSync(join(folder, 'checkpoint', 'commits', '0'))) {
    mkdirSync(join(folder, 'events'), { recursive: true });
    for (let file = 0; file < 10; file++)
      writeFileSync(join(folder, 'events', `${file}.json`), events(LARGE_KEYS / 10));
    writeFileSync(join(folder, 'job.py'), JOB);
    execFileSync(process.execPath, [CLI, 'run', 'job.py', '--in-place'], {
      cwd: folder,
      stdio: 'pipe',
    });
    for (const name of ['events', 'out']) rmSync(join(folder, name), { recursive: true });
  }
  return join(folder, 'checkpoint');
}

function events(count: number): string {
  return Array.from({ length: count }, (_, n) => `{"id":"${randomUUID()}","n":${n}}\n`).join('');
}
