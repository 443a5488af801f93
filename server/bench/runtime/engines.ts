import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Case, Events } from './cases';
import { duckdbStatements, type Folders, jobText, tablesOf } from './jobs';
import type { Peers, Progress } from './peers';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const CACHE = join(ROOT, '.cache', 'runtime');
const STATE_COUNTERS = ['numRowsTotal', 'numRowsUpdated', 'numRowsRemoved', 'numRowsDroppedByWatermark'];

export interface Run {
  readonly seconds: number;
  /** Of the rows that it wrote. */
  readonly digest: string;
  readonly bytes: number;
  readonly counters?: string;
}

export interface OwnRun extends Run {
  readonly cpuSeconds: number;
  readonly peakBytes: number;
}

/** Runs a case on each engine, from an empty checkpoint every time. */
export class Engines {
  constructor(private readonly peers: Peers) {}

  async streamlens(bench: Case, ...options: string[]): Promise<OwnRun> {
    const { run, job } = await this.prepare(bench);
    const progress = join(run, 'progress.jsonl');
    const command = [join(ROOT, 'dist', 'cli.js'), 'run', job, '--in-place', '--progress', progress, ...options];
    const start = performance.now();
    const { status, stderr, output } = spawnSync(
      process.execPath,
      ['--require', fileURLToPath(new URL('usage.cjs', import.meta.url)), ...command],
      { stdio: ['ignore', 'ignore', 'pipe', 'pipe'], encoding: 'utf8' },
    );
    const seconds = (performance.now() - start) / 1000;
    if (status !== 0) throw new Error(`Streamlens failed on ${bench.name}:\n${stderr}`);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]!) as NodeJS.ResourceUsage;
    const lines = readFileSync(progress, 'utf8').trim().split('\n');
    const batches = lines.map((line) => JSON.parse(line) as Progress);
    const usage = { cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakBytes: maxRSS * 1024 };
    return { seconds, ...usage, counters: countersOf(bench, batches), ...(await this.outputOf(run)) };
  }

  async spark(bench: Case): Promise<Run> {
    const { run, job } = await this.prepare(bench);
    const { seconds, progress } = await this.peers.call('run_spark', { job });
    return { seconds, counters: countersOf(bench, progress), ...(await this.outputOf(run)) };
  }

  async duckdb(bench: Case): Promise<Run> {
    const folders = await this.prepare(bench);
    for (const [table] of tablesOf(bench)) mkdirSync(join(folders.run, 'out', table), { recursive: true });
    const seconds = await this.peers.call('run_duckdb', { statements: duckdbStatements(bench, folders) });
    return { seconds, ...(await this.outputOf(folders.run)) };
  }

  async prepare(bench: Case): Promise<Folders & { readonly job: string }> {
    const folders = { data: await this.dataFor(bench.events), run: join(CACHE, 'run') };
    this.clean();
    mkdirSync(folders.run, { recursive: true });
    const job = join(folders.run, 'job.py');
    writeFileSync(job, jobText(bench, folders));
    // No run should pay for writing what the one before it left in the page cache.
    spawnSync('sync', ['-f', CACHE]);
    return { ...folders, job };
  }

  clean(): void {
    rmSync(join(CACHE, 'run'), { recursive: true, force: true });
  }

  private outputOf(run: string): Promise<{ digest: string; bytes: number }> {
    return this.peers.call('describe_output', { folder: join(run, 'out') });
  }

  private async dataFor(events: Events): Promise<string> {
    const folder = join(CACHE, Object.values(events).join('-'));
    if (existsSync(folder)) return folder;
    const unfinished = join(CACHE, 'unfinished');
    rmSync(unfinished, { recursive: true, force: true });
    await this.peers.call('write_events', { ...events, folder: unfinished });
    renameSync(unfinished, folder);
    return folder;
  }
}

/** Spark counts its input again for each write of a `foreachBatch` that doesn't persist the batch. */
function countersOf(bench: Case, batches: readonly Progress[]): string {
  return JSON.stringify(
    batches.map(({ numInputRows, stateOperators }) => [
      bench.tables ? null : numInputRows,
      stateOperators.map((operator) => STATE_COUNTERS.map((name) => operator[name])),
    ]),
  );
}
