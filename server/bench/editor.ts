import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import { ROOT, startCodeServer } from '../../client/test/editor/code-server';
import { openWindow } from '../../client/test/editor/window';
import type { Workbench } from '../../client/test/editor/workbench';

const ROUNDS = 5;
const LARGE_KEYS = 5_000_000;

const JOB = `from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "8").getOrCreate()
events = spark.readStream.schema("id STRING, n BIGINT").json("events").dropDuplicates(["id"])
events.writeStream.option("checkpointLocation", "checkpoint").trigger(availableNow=True).start("out")
`;

/** Runs in every frame. The times are taken there, since Playwright notices a change only when it next looks. */
const STOPWATCH = `
  for (const type of ['click', 'keydown']) addEventListener(type, () => { window.askedAt = Date.now(); }, true);
  new MutationObserver(() => {
    if (document.querySelector('.outcome .codicon-pass, [role="gridcell"]')) window.shownAt ??= Date.now();
  }).observe(document, { childList: true, subtree: true, attributes: true });`;

/** Times what a user waits for in a real editor: from the last click or key to the result on the page. */
export async function run(): Promise<void> {
  const checkpoint = largeCheckpoint();
  const server = await startCodeServer();
  try {
    const window = await openWindow(server.url, { initScript: STOPWATCH });
    try {
      const editor = window.workbench;
      editor.write({ 'job.py': JOB, 'events/0.json': events(1000) });
      console.log('| In the editor | First time, ms | Median of the next 5, ms |\n| --- | ---: | ---: |');
      await report(editor, 'A 1,000-row job, from the palette to a new report', 'run', async () => {
        await editor.open('job.py');
        await editor.command('Streamlens: Reset Scratch and Run Job');
      });
      await report(editor, 'The first page of a checkpoint of 5 million keys', 'state', async () => {
        await editor.command('Streamlens: Open Checkpoint');
        await editor.answer('Open Checkpoint', join(checkpoint, '/'));
      });
    } finally {
      await window.close();
    }
  } finally {
    server.stop();
  }
}

async function report(editor: Workbench, title: string, page: string, ask: () => Promise<void>): Promise<void> {
  const times: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    await ask();
    times.push(
      (await stamp(await editor.webview(page), 'shownAt')) - (await stamp(editor.page.mainFrame(), 'askedAt')),
    );
    await editor.reset();
  }
  const [first, ...rest] = times;
  console.log(`| ${title} | ${first} | ${rest.sort((a, b) => a - b)[ROUNDS >> 1]} |`);
}

async function stamp(frame: Frame, name: string): Promise<number> {
  for (;;) {
    const time = await frame.evaluate<number | undefined>(`window.${name}`);
    if (time) return time;
    await frame.waitForTimeout(200);
  }
}

function largeCheckpoint(): string {
  const folder = join(ROOT, '.cache', 'editor-bench');
  if (!existsSync(join(folder, 'checkpoint', 'commits', '0'))) {
    mkdirSync(join(folder, 'events'), { recursive: true });
    for (let file = 0; file < 10; file++)
      writeFileSync(join(folder, 'events', `${file}.json`), events(LARGE_KEYS / 10));
    writeFileSync(join(folder, 'job.py'), JOB);
    execFileSync(process.execPath, [join(ROOT, 'dist', 'cli.js'), 'run', 'job.py', '--in-place'], {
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
