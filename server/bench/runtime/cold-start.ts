import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { WorkerProcess } from '../../../client/src/worker/worker-process';
import { prepareRunRequest, type RunRequest, runJobRequest } from '../../src/protocol/run';
import { median, printRow, repeat } from '../table';
import { SMALL } from './cases';
import { type Engines, ROOT } from './engines';
import { sparkPython } from './peers';

const RUNS = 5;

/** A job of 1,000 rows, from starting a process to its end. */
export async function timeColdStart(engines: Engines): Promise<void> {
  const byCommand = (partitions: number) => async () => (await engines.streamlens({ ...SMALL, partitions })).seconds;

  // What Run Job does in the editor: it starts the worker, prepares, and runs in scratch with a trace.
  async function byPalette(): Promise<number> {
    const { job, run } = await engines.prepare(SMALL);
    const request: RunRequest = {
      file: job,
      cwd: run,
      mode: 'scratch',
      trace: true,
      scratchRoot: join(run, 'scratch'),
    };
    const start = performance.now();
    const worker = new WorkerProcess(join(ROOT, 'dist', 'worker.js'));
    await worker.request(prepareRunRequest, request);
    await worker.request(runJobRequest, request);
    const seconds = (performance.now() - start) / 1000;
    worker.dispose();
    return seconds;
  }

  async function onSpark(): Promise<number> {
    const { job, run } = await engines.prepare(SMALL);
    const start = performance.now();
    execFileSync(sparkPython(), [job], { cwd: run, stdio: 'ignore' });
    return (performance.now() - start) / 1000;
  }

  console.log('| 1,000 rows from a cold start | Seconds |\n| --- | ---: |');
  for (const [way, time, runs] of [
    ['`streamlens run`', byCommand(SMALL.partitions), RUNS],
    ['`streamlens run`, 200 partitions', byCommand(200), RUNS],
    ["The editor's worker", byPalette, RUNS],
    ['Spark', onSpark, 1],
  ] as const) {
    printRow([way, median(await repeat(runs, time), (seconds) => seconds).toFixed(2)]);
  }
}
