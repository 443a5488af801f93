import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { CancellationTokenSource, NotificationType, RequestType } from 'vscode-jsonrpc';
import { folderWith, ROOT } from '../../server/test/helpers';
import { Cancelled, WorkerProcess } from '../src/worker/worker-process';

function buildWorker() {
  const outfile = join(folderWith(), 'worker.cjs');
  buildSync({
    entryPoints: [join(ROOT, 'client/test/fixtures/test-worker.ts')],
    outfile,
    bundle: true,
    platform: 'node',
  });
  return outfile;
}

function startWorker(graceMs = 60_000) {
  const worker = new WorkerProcess(buildWorker(), { graceMs });
  onTestFinished(() => worker.dispose());
  const source = new CancellationTokenSource();
  return {
    worker,
    cancel: () => source.cancel(),
    ask: (name: string, params = {}) => worker.request(new RequestType(name), params),
    askCancellably: (name: string) => worker.request(new RequestType(name), {}, source.token),
  };
}

test('an error keeps its message and its place', async () => {
  const span = { file: 'job.py', start: { line: 3, character: 0 }, end: { line: 3, character: 9 } };
  await expect(startWorker().ask('refuse', { span })).rejects.toMatchObject({ message: 'No such column.', span });
});

test('a request that heeds its cancellation still answers, and its process lives on', async () => {
  const { ask, askCancellably, cancel } = startWorker();
  const waiting = askCancellably('wait');
  const pid = await ask('pid');
  cancel();
  expect(await waiting).toBe('stopped in good order');
  expect(await ask('pid')).toBe(pid);
});

test('synchronous work is cancelled by force, and the requests behind it move to a new process', async () => {
  const { worker, ask, askCancellably, cancel } = startWorker(10);
  const spinning = askCancellably('spin');
  const pid = await new Promise((resolve) => worker.onNotification(new NotificationType('spinning'), resolve));
  const queued = ask('pid');
  cancel();
  await expect(spinning).rejects.toBeInstanceOf(Cancelled);
  expect(await queued).not.toBe(pid);
});

test('a crash is explained, and the next request starts a new process', async () => {
  const { ask } = startWorker();
  await expect(ask('crash')).rejects.toThrow('stopped unexpectedly (exit code 7)');
  expect(await ask('pid')).toBeTypeOf('number');
});

test('a process that cannot start is explained', async () => {
  const worker = new WorkerProcess(buildWorker(), { cwd: join(folderWith(), 'gone') });
  await expect(worker.request(new RequestType('pid'), {})).rejects.toThrow('could not start');
});

test('the process dies with its parent, even in the midst of synchronous work', async () => {
  const script = `
    const child = require('node:child_process').fork(process.argv[1], { execArgv: [], stdio: [0, 1, 2, 'ipc'] });
    child.send({ jsonrpc: '2.0', id: 1, method: 'spin', params: {} });
    child.on('message', () => process.kill(process.pid, 'SIGKILL'));`;
  const parent = spawn(process.execPath, ['-e', script, buildWorker()]);
  // The worker shares the parent's output, which closes only when both are gone.
  expect(await once(parent, 'close')).toEqual([null, 'SIGKILL']);
});
